"""Gathering articles from a wiki, and adding them to a home's vocabulary."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from segue.errors import Note, SegueError
from segue.progress import Advance, duration, progress_bar
from segue.storage import Home, HomeLike
from segue.storage.threads import batched
from segue.vocabulary.api.cache import Cache
from segue.vocabulary.api.queries import TITLES_AT_ONCE, Extent, Members, Page, Queries
from segue.vocabulary.api.wikitext import Site, stored_title
from segue.vocabulary.api.works import Works
from segue.vocabulary.assembly import Assembly
from segue.vocabulary.graph import Vocabulary, stored_vocabulary
from segue.vocabulary.http import ANONYMOUS_RATE, RATE, Client, identifies
from segue.vocabulary.titles import clean_category, clean_title

log = logging.getLogger(__name__)

_CHECKED_TARGETS = 15_000  # 300 requests
_LEAD = "|lead|"


class Wikipedia:
    """Articles gathered from the wiki at the client's `api` address. The vocabulary changes only on `save`.

    Replies are cached in the home for a month, so nothing is asked twice, even by a later run.
    """

    def __init__(self, home: HomeLike, client: Client) -> None:
        self.home, self.client, self.url = Home(home), client, client.addresses["api"]
        self._queries, self._cache = Queries(client, self.url), Cache(self.home, self.url)
        self.works = Works(self._queries, self._cache)
        self._read: dict[str, Page] = {}
        self._asked: set[str] = set()
        self._members: dict[str, Members] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._read.clear()

    def __len__(self) -> int:
        """The number of articles gathered."""
        return len(self._read)

    @cached_property
    def site(self) -> Site:
        site = Site.of(self._cache.remember("|siteinfo", self._queries.siteinfo))
        if (stored := self.home.read(stored_vocabulary)) is not None:  # better to refuse now than on saving
            stored.require_language(site.language, self.url)
        if self.client.rate(self.url) == ANONYMOUS_RATE and not identifies(self.client.contact):
            allowance = f"Wikimedia allows {ANONYMOUS_RATE} requests a minute instead of {RATE}"
            log.warning(Note(f"Without an email or web address of your own, {allowance}.", "no-contact"))
        return site

    def fetch(self, titles: Iterable[str], *, label: str = "Articles") -> dict[str, str]:
        """Gather articles by title or URL. For each, return the article that it leads to, if any."""
        spelled = {title: self.site.article(clean_title(title)) for title in titles}
        wanted = set(spelled.values()) - {""}
        pages = self._look_up(wanted, label, "whole")
        self._asked |= wanted
        self._read |= {title: page for title, page in pages.items() if page.links is not None}
        return {title: pages[name].article if name else "" for title, name in spelled.items()}

    def category_named(self, name: str) -> str:
        return self.site.category(clean_title(name)) or stored_title(clean_category(name))

    def fetch_category(self, name: str, *, depth: int = 2, limit: int = 20_000) -> list[str]:
        """Gather the articles in a category and in `depth` levels of subcategories, nearest first.

        No further category is opened once `limit` articles have been found.
        """
        with progress_bar("Categories", None) as advance:
            listings = self.works.in_category(self.category_named(name), advance, depth=depth, most=limit)
        self._members |= listings
        articles = {work.title for listing in listings.values() for work in listing.works}
        if articles:
            return sorted(set(self.fetch(articles).values()) - {""})
        problem = f"The category {name!r} has no articles at {self.url}"
        if any(listing.subcategories for listing in listings.values()):
            raise SegueError(f"{problem} within {depth} levels of subcategories.", "too-shallow")
        raise SegueError(f"{problem}. Check its exact name.")

    def identify(self, titles: Iterable[str], label: str) -> None:
        """Find out which of these titles are articles, which are redirects, and which are nothing."""
        self._look_up(set(titles), label, "title")

    def outdated(self, revisions: Mapping[str, int]) -> list[str]:
        """The titles whose leads have not been fetched at these revisions, in the order given."""
        held = {page.title: page.revision for page in self.leads(revisions)}
        return [title for title, revision in revisions.items() if held.get(title, -1) < revision]

    def fetch_leads(self, titles: Sequence[str], advance: Advance) -> None:
        """Cache what stands before each article's first heading, and its redirects, until it changes."""
        # A reply holds 500 redirects, and the most read have the most. So each batch gets its share of those.
        count = -(-len(titles) // TITLES_AT_ONCE)
        for batch in (titles[start::count] for start in range(count)):
            pages = self._queries.pages(batch, self.site, "lead")
            self._cache.put({_LEAD + page.title: page for page in pages}, expires=False)
            advance(1)

    def leads(self, titles: Iterable[str]) -> list[Page]:
        """Those that have been fetched, by this run or any other."""
        return [Page(*fields) for fields in self._cache.get(_LEAD + title for title in titles).values()]

    def save(self) -> Vocabulary:
        """Add what has been gathered to the home's vocabulary, keeping all that is there already."""
        if not self._read:
            raise SegueError(f"None of the articles is at {self.url}. Check that it is the right wiki.")
        self.identify(commonest_targets(self._read.values()).head(_CHECKED_TARGETS), "Link targets")
        return self.write(self.home)

    def write(self, home: Home) -> Vocabulary:
        """Add what has been gathered to any home's vocabulary, with no further request."""
        assembly = Assembly(self.site.language)
        self.add_to(assembly, self._read.values(), self._asked)
        for category, members in self._members.items():
            filed = [work.title for work in members.works if work.title in self._read]
            assembly.add_categories(filed, [category] * len(filed))
            assembly.add_subcategories([category] * len(members.subcategories), members.subcategories)
        return assembly.save(home)

    def _known(self, titles: Iterable[str]) -> dict[str, Page]:
        """What the cache has on these titles, and on the articles that they lead to."""
        pages = {title: Page(*fields) for title, fields in self._cache.get(titles).items()}
        ends = self._cache.get({page.article for page in pages.values()} - pages.keys())
        return pages | {title: Page(*fields) for title, fields in ends.items()}

    def _look_up(self, titles: set[str], label: str, extent: Extent) -> dict[str, Page]:
        """Ask about the titles that the cache cannot answer for."""
        known, text = self._known(titles), extent != "title"
        enough = {"", *(title for title, page in known.items() if not text or page.links is not None)}
        wanted = sorted(title for title in titles if title not in known or known[title].article not in enough)
        if not wanted:
            return known
        batches = list(batched(wanted, TITLES_AT_ONCE))
        least = duration(60 * len(batches) / self.client.rate(self.url))
        log.info("%s: asking about %s (at least %s)", label, f"{len(wanted):,}", least)
        with progress_bar(label, len(batches)) as advance:
            for batch in batches:
                pages = {page.title: page for page in self._queries.pages(batch, self.site, extent)}
                kept = {} if text else self._cache.get(pages)  # these may have been read
                self._cache.put({title: page for title, page in pages.items() if title not in kept})
                advance(1)
        return self._known(titles)

    def add_to(self, assembly: Assembly, read: Collection[Page], others: Iterable[str]) -> None:
        """Add pages that have been read, and what the cache has on their links and on other titles."""
        links = _exploded(read, "links")
        by_title = self._known({*others, *links["links"].unique()}) | {page.title: page for page in read}
        known = by_title.values()
        articles = [page for page in known if page.article == page.title]
        leading = [page for page in known if page.article not in ("", page.title)]
        red_links = pl.Series([page.title for page in known if not page.article], dtype=pl.String)

        assembly.add_articles(
            (page.title for page in articles),
            disambiguation=np.array([page.disambiguation for page in articles], bool),
            wikidata=np.array([page.wikidata for page in articles], np.uint32),
        )
        assembly.add_links(*links.filter(~pl.col("links").is_in(red_links.implode())))
        redirects = {
            title: (page.title, section) for page in read for title, section in page.redirects.items()
        }
        redirects |= {page.title: (page.article, page.section) for page in leading}
        assembly.add_redirects(redirects, ("#".join(filter(None, target)) for target in redirects.values()))
        assembly.add_categories(*_exploded(read, "categories"))
        assembly.add_texts(
            (page.title for page in articles),
            descriptions=(page.description for page in articles),
            texts=(page.text for page in articles),
        )


def commonest_targets(pages: Iterable[Page]) -> pl.Series:
    """The titles that these pages link to, most linked first."""
    counts = _exploded(pages, "links")["links"].value_counts(name="count")
    return counts.sort("count", "links", descending=True)["links"]


def _exploded(pages: Iterable[Page], field: str) -> pl.DataFrame:
    """A row of `title` and `field` for every entry in one of the pages' lists."""
    rows = [(page.title, getattr(page, field)) for page in pages if getattr(page, field)]
    lists = pl.DataFrame(rows, schema={"title": pl.String, field: pl.String}, orient="row")
    return lists.with_columns(pl.col(field).str.split("|")).explode(field)
