"""Gathering articles from a wiki, and adding them to a home's vocabulary."""

import logging
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from typing import Self

import numpy as np
import polars as pl

from segue.errors import SegueError
from segue.progress import duration, progress_bar
from segue.storage import Home, HomeLike, Snapshot
from segue.vocabulary.api.cache import Cache, Page
from segue.vocabulary.api.queries import TITLES_AT_ONCE, Queries
from segue.vocabulary.api.wikitext import Site, stored_title
from segue.vocabulary.assembly import Assembly
from segue.vocabulary.graph import Vocabulary
from segue.vocabulary.http import ANONYMOUS_RATE, RATE, Client, address
from segue.vocabulary.titles import clean_category, clean_title

log = logging.getLogger(__name__)

API_URL = "https://en.wikipedia.org/w/api.php"
_CONNECTIONS = 3  # the most that Wikimedia allows
_CHECKED_TARGETS = 15_000  # 300 requests


class Wikipedia:
    """Articles gathered from one wiki. The vocabulary changes only on `save`.

    Replies are cached in the home, so nothing is asked twice, even by a later run. `url` is the address
    of `api.php` (default: `SEGUE_API_URL`, else English Wikipedia's).
    """

    def __init__(self, home: HomeLike, client: Client, *, url: str | None = None) -> None:
        self.home = Home(home)
        self.url = address(url, "SEGUE_API_URL", API_URL)
        self.client = client
        self._queries = Queries(client, self.url)
        self._cache = Cache(self.home, self.url)
        self._read: dict[str, Page] = {}
        self._asked: set[str] = set()
        self._members: dict[str, dict[str, list[str]]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._cache.close()

    def __len__(self) -> int:
        """The number of articles gathered."""
        return len(self._read)

    @cached_property
    def site(self) -> Site:
        if (siteinfo := self._cache.reply("siteinfo")) is None:
            self._cache.add_reply("siteinfo", siteinfo := self._queries.siteinfo())
        site = Site.of(siteinfo)
        self.home.read(partial(self._stored, language=site.language))  # better to refuse now than on saving
        if self.client.rate(self.url) == ANONYMOUS_RATE and not self.client.contact:
            log.warning(
                "With no contact, Wikimedia allows %d requests a minute instead of %d. "
                "Give your email address with --contact or SEGUE_CONTACT.",
                ANONYMOUS_RATE,
                RATE,
            )
        return site

    def fetch(self, titles: Iterable[str], *, label: str = "Articles") -> dict[str, str]:
        """Gather articles by title or URL. For each, return the article that it leads to, if any."""
        spelled = {title: self.site.article(clean_title(title)) for title in titles}
        wanted = set(spelled.values()) - {""}
        pages = self._look_up(wanted, label, text=True)
        self._asked |= wanted
        self._read |= {title: page for title, page in pages.items() if page.links is not None}
        return {title: pages[name].article if name else "" for title, name in spelled.items()}

    def fetch_category(self, name: str, *, depth: int = 2, limit: int = 20_000) -> list[str]:
        """Gather the articles in a category and in `depth` levels of subcategories, nearest first.

        No further category is opened once `limit` articles have been found.
        """
        root = self.site.category(clean_title(name)) or stored_title(clean_category(name))
        levels = {root: 0} if root else {}
        queue = list(levels)
        articles: set[str] = set()
        with progress_bar("Categories", None) as advance:
            for category in queue:
                if len(articles) >= limit:
                    log.warning("Stopped after %s articles. Raise --limit for more.", f"{len(articles):,}")
                    break
                members = self._members[category] = self._category(category)
                articles.update(members["articles"])
                for child in members["subcategories"] if levels[category] < depth else ():
                    if child not in levels:
                        levels[child] = levels[category] + 1
                        queue.append(child)
                advance(1)
        if not articles:
            remedy = (
                "Raise --depth." if root and self._members[root]["subcategories"] else "Check its exact name."
            )
            raise SegueError(f"The category {name!r} has no articles at {self.url}. {remedy}")
        return sorted(set(self.fetch(articles).values()) - {""})

    def save(self) -> Vocabulary:
        """Add what has been gathered to the home's vocabulary, keeping all that is there already."""
        if not self._read:
            raise SegueError(
                f"None of the articles was found at {self.url}. Check that it is the right wiki."
            )
        targets = _exploded(self._read.values(), "links")["links"].value_counts(name="count")
        commonest = targets.sort("count", "links", descending=True)["links"].head(_CHECKED_TARGETS)
        self._look_up(set(commonest), "Link targets", text=False)
        return self.write(self.home)

    def write(self, home: Home) -> Vocabulary:
        """Add what has been gathered to any home's vocabulary, with no further request."""
        assembly = self._assembly()
        with home.edit() as edit:
            if (stored := self._stored(edit, language=self.site.language)) is not None:
                assembly.add_vocabulary(stored)
            with edit.write("vocabulary") as part:
                assembly.write(part)
            return Vocabulary(edit.open("vocabulary"))

    def _stored(self, snapshot: Snapshot, *, language: str) -> Vocabulary | None:
        stored = Vocabulary(snapshot.open("vocabulary")) if "vocabulary" in snapshot else None
        if stored is not None and stored.language != language:
            raise SegueError(
                f"The vocabulary's language is {stored.language!r}, but that of {self.url} is {language!r}. "
                "Name the right wiki with --api-url, or use another --home."
            )
        return stored

    def _category(self, name: str) -> dict[str, list[str]]:
        members: dict[str, list[str]] | None = self._cache.reply(f"Category:{name}")
        if members is None:
            self._cache.add_reply(f"Category:{name}", members := self._queries.members(name))
        return members

    def _known(self, titles: Iterable[str]) -> dict[str, Page]:
        """What the cache has on these titles, and on the articles that they lead to."""
        pages = self._cache.pages(titles)
        return pages | self._cache.pages({page.article for page in pages.values()} - pages.keys())

    def _look_up(self, titles: set[str], label: str, *, text: bool) -> dict[str, Page]:
        known = self._known(titles)

        def answered(title: str) -> bool:
            page = known.get(title)
            return page is not None and not (text and page.article and known[page.article].links is None)

        self._ask(sorted(title for title in titles if not answered(title)), label, text=text)
        return self._known(titles)

    def _ask(self, titles: Sequence[str], label: str, *, text: bool) -> None:
        batches = [titles[start : start + TITLES_AT_ONCE] for start in range(0, len(titles), TITLES_AT_ONCE)]
        if not batches:
            return
        least = duration(60 * len(batches) / self.client.rate(self.url))
        log.info("%s: asking about %s (at least %s)", label, f"{len(titles):,}", least)
        connections = ThreadPoolExecutor(_CONNECTIONS)
        try:
            with progress_bar(label, len(batches)) as advance:
                for pages in connections.map(
                    partial(self._queries.pages, site=self.site, text=text), batches
                ):
                    self._cache.add(pages)
                    advance(1)
        finally:
            connections.shutdown(wait=False, cancel_futures=True)

    def _assembly(self) -> Assembly:
        read = self._read.values()
        links = _exploded(read, "links")
        known = self._known(self._asked.union(links["links"].unique())).values()
        articles = [page for page in known if page.article == page.title]
        leading = [page for page in known if page.article not in ("", page.title)]
        red_links = pl.Series([page.title for page in known if not page.article], dtype=pl.String)

        assembly = Assembly(self.site.language)
        assembly.add_articles(
            (page.title for page in articles),
            disambiguation=np.array([page.disambiguation for page in articles], bool),
            wikidata=np.array([page.wikidata for page in articles], np.uint32),
        )
        assembly.add_links(*links.filter(~pl.col("links").is_in(red_links.implode())))
        targets = (f"{page.article}#{page.section}".rstrip("#") for page in leading)
        assembly.add_redirects((page.title for page in leading), targets)
        redirect = pl.col("redirects")
        assembly.add_redirects(
            *_exploded(read, "redirects").select(
                redirect.str.replace("#.*", ""), pl.col("title") + redirect.str.replace("^[^#]*", "")
            )
        )
        assembly.add_categories(*_exploded(read, "categories"))
        for category, members in self._members.items():
            filed = [title for title in members["articles"] if title in self._read]
            assembly.add_categories(filed, [category] * len(filed))
            assembly.add_subcategories([category] * len(members["subcategories"]), members["subcategories"])
        return assembly


def _exploded(pages: Iterable[Page], field: str) -> pl.DataFrame:
    """A row of `title` and `field` for every entry in one of the pages' lists."""
    rows = [(page.title, getattr(page, field)) for page in pages if getattr(page, field)]
    lists = pl.DataFrame(rows, schema={"title": pl.String, field: pl.String}, orient="row")
    return lists.with_columns(pl.col(field).str.split("|")).explode(field)
