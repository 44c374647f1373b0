"""The Action API's queries and the shape of their replies (format version 2)."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import chain
from typing import Any, Literal, NamedTuple

from segue.text import after
from segue.vocabulary.api.wikitext import CATEGORIES, Site
from segue.vocabulary.http import Client, NetworkError

TITLES_AT_ONCE, WORKS_AT_ONCE = 50, 500
_ARTICLES = 0  # their namespace
_TIME = "%Y-%m-%dT%H:%M:%SZ"
_LONGEST_GET = 2000  # bytes of titles: percent-encoded, they stay under the usual 8 KB limit on a URL
_COMMON = {"action": "query", "format": "json", "formatversion": "2", "maxlag": "5"}
_PROPERTIES = {"prop": "pageprops", "ppprop": "disambiguation|wikibase_item|wikibase-shortdesc"}
_LISTED = _PROPERTIES | {"prop": "pageprops|info"}
# Each edited article once; then moves and deletions, also of drafts, since many articles start as one.
_CHANGES = ({"grcnamespace": "0", "grctoponly": "1"}, {"grcnamespace": "0|118", "grctype": "log"})
_IDENTITY = _PROPERTIES | {"redirects": "1"}
# Categories come from the text as well: `prop=categories` gives only 500 a request, for all titles together.
_WHOLE = _IDENTITY | {
    "prop": "pageprops|revisions|redirects",
    "rvprop": "content|ids",
    "rvslots": "main",
    "rdprop": "title|fragment",
    "rdnamespace": "0",
    "rdlimit": "max",
}
_EXTENTS = {"title": _IDENTITY, "lead": _WHOLE | {"rvsection": "0"}, "whole": _WHOLE}
Extent = Literal["title", "lead", "whole"]  # how much of an article is read


class Work(NamedTuple):
    """An article in a list."""

    title: str
    description: str
    revision: int
    length: int  # of its wikitext
    wikidata: int


class Members(NamedTuple):
    works: list[Work]
    subcategories: list[str]
    time: str  # by the wiki's clock
    continuation: dict[str, str]  # the parameters that ask for the rest


class Backlog(NamedTuple):
    requests: int
    time: str


class RecentChange(NamedTuple):
    work: Work
    templates: set[str]  # none if it is no article any more


class Page(NamedTuple):
    """What a title is. To save memory, lists are titles joined by `|`, which no title can contain."""

    title: str
    article: str = ""  # the title itself, or where its redirects end; empty if there is no such article
    section: str = ""  # of that article, if the title redirects to one
    disambiguation: bool = False
    wikidata: int = 0
    links: str | None = None  # None until its text has been read
    categories: str = ""
    redirects: Mapping[str, str] = {}  # to this article, each with its section
    revision: int = 0
    description: str = ""
    text: str = ""  # its opening paragraph
    creators: Sequence[str] = ()  # these three are as its infobox has them
    series: str = ""
    genres: Sequence[str] = ()


class Queries:
    def __init__(self, client: Client, url: str) -> None:
        self._client, self._url = client, url

    def siteinfo(self) -> dict[str, Any]:
        with self._reporting_bad_replies():
            facts = "general|namespaces|namespacealiases|interwikimap"
            siteinfo = next(self._replies({"meta": "siteinfo", "siprop": facts}))
            Site.of(siteinfo)  # so that nothing unusable is cached
            return siteinfo

    def template(self, name: str) -> str:
        """A template's real title, which a list of its uses has to be asked by."""
        with self._reporting_bad_replies():
            reply = next(self._replies({"titles": f"Template:{name}", "redirects": "1"}))
            return next((page["title"] for page in reply.get("pages", ())), f"Template:{name}")

    def listing(self, generator: Mapping[str, str]) -> Members:
        """One reply's worth of a list."""
        with self._reporting_bad_replies():
            reply = self._client.json(self._url, _COMMON | _LISTED | {"curtimestamp": "1", **generator})
            pages = [page for page in reply.get("query", {}).get("pages", ()) if not page.get("redirect")]
            return Members(
                [_work(page) for page in pages if page["ns"] == _ARTICLES],
                [after(page["title"], ":") for page in pages if page["ns"] == CATEGORIES],
                reply["curtimestamp"],
                dict(reply.get("continue", {})),
            )

    def backlog(self, since: datetime) -> Backlog:
        """What `changes` would take, to judge by the pace of the latest edits."""
        latest = {"list": "recentchanges", "rcnamespace": "0", "rcprop": "timestamp", "rclimit": "max"}
        with self._reporting_bad_replies():
            parameters = _COMMON | latest | {"rcend": since.strftime(_TIME), "curtimestamp": "1"}
            reply = self._client.json(self._url, parameters)
            time, edits = reply["curtimestamp"], reply["query"]["recentchanges"]
            if "continue" not in reply:
                return Backlog(len(_CHANGES), time)
            now, reached = datetime.fromisoformat(time), datetime.fromisoformat(edits[-1]["timestamp"])
        return Backlog(len(_CHANGES) + (now - since) // max(now - reached, timedelta(seconds=1)), time)

    def changes(self, since: datetime, templates: Iterable[str]) -> dict[str, RecentChange]:
        """The articles that were made, edited, moved or deleted, with which of the templates each has now."""
        parameters = _LISTED | {
            "generator": "recentchanges",
            "grcend": since.strftime(_TIME),
            "grclimit": "max",
            "redirects": "1",  # which leads from a moved page's old title to its new one
            "prop": "pageprops|info|templates",
            "tltemplates": "|".join(templates),
            "tllimit": "max",
        }
        found: dict[str, dict[str, Any]] = {}
        with self._reporting_bad_replies():
            for reply in chain.from_iterable(self._replies(parameters | kind) for kind in _CHANGES):
                for moved in reply.get("redirects", ()):
                    _merge(found, {"title": moved["from"]}, "templates")
                for page in reply.get("pages", ()):
                    if page.get("ns") == _ARTICLES:
                        _merge(found, page, "templates")
            return {
                title: RecentChange(_work(page), {template["title"] for template in page["templates"]})
                for title, page in found.items()
            }

    def pages(self, titles: Sequence[str], site: Site, extent: Extent) -> list[Page]:
        """A `Page` for each title and for each article that one leads to."""
        leads: dict[str, str] = {}
        sections: dict[str, str] = {}
        found: dict[str, dict[str, Any]] = {}
        with self._reporting_bad_replies():
            for reply in self._replies(_EXTENTS[extent] | {"titles": "|".join(titles)}):
                for step in (*reply.get("normalized", ()), *reply.get("redirects", ())):
                    leads[step["from"]] = "" if "tointerwiki" in step else step["to"]
                    sections[step["from"]] = step.get("tofragment", "")
                for page in reply.get("pages", ()):
                    if page.get("ns") == _ARTICLES and not page.get("missing"):
                        _merge(found, page, "redirects")
            articles = {t: _article(page, site, extent) for t, page in found.items() if t not in leads}
        pages = list(articles.values())
        for title in set(titles) - articles.keys():
            end, section = title, ""
            for _ in leads:  # no chain is longer, unless it loops
                end, section = leads.get(end, end), section or sections.get(end, "")
            pages.append(Page(title, end if end in articles else "", section=section))
        return pages

    def _replies(self, parameters: dict[str, str]) -> Iterator[dict[str, Any]]:
        """The `query` of each reply, for as long as the wiki says that there is more."""
        post = len(parameters.get("titles", "").encode()) > _LONGEST_GET
        continuations: list[dict[str, str]] = [{}]
        while True:
            reply = self._client.json(self._url, _COMMON | parameters | continuations[-1], post=post)
            yield reply.get("query", {}) if "generator" in parameters else reply["query"]
            if "continue" not in reply:
                return
            continuations.append(self.unrepeated(reply["continue"], continuations))

    def unrepeated(self, continuation: dict[str, str], earlier: Sequence[dict[str, str]]) -> dict[str, str]:
        if continuation in earlier:
            raise NetworkError(f"{self._url} keeps sending the same part of its answer. Try again later.")
        return continuation

    @contextmanager
    def _reporting_bad_replies(self) -> Iterator[None]:
        try:
            yield
        except (KeyError, TypeError, AttributeError) as error:
            remedy = "Its address usually ends in /w/api.php."
            raise NetworkError(f"{self._url} does not answer as MediaWiki's API does. {remedy}") from error


def _merge(found: dict[str, dict[str, Any]], page: dict[str, Any], continued: str) -> None:
    """Add what one reply says of a page, whose `continued` list may run over several replies."""
    before = found.get(page["title"], {})
    found[page["title"]] = before | page | {continued: before.get(continued, []) + page.get(continued, [])}


def _work(page: dict[str, Any]) -> Work:
    properties = page.get("pageprops", {})
    item = properties.get("wikibase_item", "").removeprefix("Q")
    return Work(
        page["title"],
        properties.get("wikibase-shortdesc", ""),
        int(page.get("lastrevid", 0)),
        int(page.get("length", 0)),
        int(item) if item.isdecimal() else 0,
    )


def _article(page: dict[str, Any], site: Site, extent: Extent) -> Page:
    work, flagged = _work(page), "disambiguation" in page.get("pageprops", {})
    article = Page(
        work.title, work.title, disambiguation=flagged, wikidata=work.wikidata, description=work.description
    )
    if extent == "title":
        return article
    revisions = page.get("revisions", ())
    # A revision that administrators have hidden comes with no content.
    content = site.read("".join(r["slots"]["main"].get("content", "") for r in revisions))
    return article._replace(
        disambiguation=article.disambiguation or content.disambiguation,
        links="|".join(content.links),
        categories="|".join(content.categories),
        redirects={redirect["title"]: redirect.get("fragment", "") for redirect in page["redirects"]},
        revision=max((revision.get("revid", 0) for revision in revisions), default=0),
        description=article.description or content.prose.description,
        text=content.prose.opening,
        creators=content.prose.values("creator", "director", "author", "authors", "developer", "designer"),
        series=next(iter(content.prose.values("series")), ""),
        genres=content.prose.values("genre", "genres"),
    )
