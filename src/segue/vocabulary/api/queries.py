"""The Action API's queries and the shape of their replies (format version 2)."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from segue.vocabulary.api.wikitext import Site
from segue.vocabulary.http import Client, NetworkError

TITLES_AT_ONCE = 50
_LONGEST_GET = 2000  # bytes of titles: percent-encoded, they stay under the usual 8 KB limit on a URL
_COMMON = {"action": "query", "format": "json", "formatversion": "2", "maxlag": "5"}
_PROPERTIES = {"prop": "pageprops", "ppprop": "disambiguation|wikibase_item|wikibase-shortdesc"}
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
        with self._understanding():
            facts = "general|namespaces|namespacealiases|interwikimap"
            siteinfo = next(self._replies({"meta": "siteinfo", "siprop": facts}))
            Site.of(siteinfo)  # so that nothing unusable is cached
            return siteinfo

    def members(self, category: str) -> dict[str, list[str]]:
        """A category's `articles` and `subcategories`."""
        parameters = {"list": "categorymembers", "cmtitle": f"Category:{category}", "cmlimit": "max"}
        with self._understanding():
            members = [member for reply in self._replies(parameters) for member in reply["categorymembers"]]
            return {
                "articles": [member["title"] for member in members if member["ns"] == 0],
                "subcategories": [
                    member["title"].partition(":")[2] for member in members if member["ns"] == 14
                ],
            }

    def template(self, name: str) -> str:
        """A template's real title, which a list of its uses has to be asked by."""
        with self._understanding():
            reply = next(self._replies({"titles": f"Template:{name}", "redirects": "1"}))
            return next((page["title"] for page in reply.get("pages", ())), f"Template:{name}")

    def works(self, generator: Mapping[str, str]) -> dict[str, Any]:
        """One reply's `works` and `subcategories`, and the parameters with which to `continue`."""
        with self._understanding():
            reply = self._client.json(
                self._url, _COMMON | _PROPERTIES | {"prop": "pageprops|info", **generator}
            )
            pages = [page for page in reply.get("query", {}).get("pages", ()) if not page.get("redirect")]
            return {
                "works": [_work(page) for page in pages if page["ns"] == 0],
                "subcategories": [page["title"].partition(":")[2] for page in pages if page["ns"] == 14],
                "continue": dict(reply.get("continue", {})),
            }

    def pages(self, titles: Sequence[str], site: Site, extent: Extent) -> list[Page]:
        """A `Page` for each title and for each article that one leads to."""
        leads: dict[str, str] = {}
        sections: dict[str, str] = {}
        found: dict[str, dict[str, Any]] = {}
        with self._understanding():
            for reply in self._replies(_EXTENTS[extent] | {"titles": "|".join(titles)}):
                for step in (*reply.get("normalized", ()), *reply.get("redirects", ())):
                    leads[step["from"]] = "" if "tointerwiki" in step else step["to"]
                    sections[step["from"]] = step.get("tofragment", "")
                for page in reply.get("pages", ()):
                    if page.get("ns") == 0 and not page.get("missing"):
                        merged = found.setdefault(page["title"], {})
                        merged |= page | {
                            "redirects": merged.get("redirects", []) + page.get("redirects", [])
                        }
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
            yield reply["query"]
            if "continue" not in reply:
                return
            if reply["continue"] in continuations:
                raise NetworkError(f"{self._url} keeps sending the same part of its answer. Try again later.")
            continuations.append(reply["continue"])

    @contextmanager
    def _understanding(self) -> Iterator[None]:
        try:
            yield
        except (KeyError, TypeError, AttributeError) as error:
            remedy = "Its address usually ends in /w/api.php."
            raise NetworkError(f"{self._url} does not answer as MediaWiki's API does. {remedy}") from error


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
