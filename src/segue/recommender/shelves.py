"""Each domain as it stands now: the build's items, with the changes and additions since."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from segue.describing.subjects import Subject
from segue.domains import Catalogue, Domain
from segue.domains.listings import Listings
from segue.domains.series import Makers
from segue.errors import UnknownNameError
from segue.matching import Matcher
from segue.recommender.concepts import ConceptReader
from segue.recommender.rules import select
from segue.recommender.variety import Variety
from segue.storage import Ints

_DECODED = 20_000  # listings whose details are kept as Python's own strings
_SELECTIONS = 16  # sets of filters whose outcome is kept, at up to 12 bytes an item
_LINE = 160  # characters in the description of an added item


class Details(NamedTuple):
    """The fields of a `Result` that are the same in any list: those before its `rank`."""

    domain: str
    item: str
    article: str
    name: str
    title: str
    year: int | None
    creator: str
    url: str | None
    description: str


class Shelf:
    """It never changes. A *listing* is a row of the owner's table, and a group's variants are one *item*.

    Items that were added since the build are numbered on from the build's.
    """

    def __init__(self, domain: Domain, listings: Listings, matcher: Matcher, earlier: "Shelf | None") -> None:
        self.domain, self.listings = domain, listings
        self._makers: Makers = earlier._makers if earlier else Makers(domain, matcher.vocabulary)
        if earlier and earlier.listings.added is listings.added:
            self.variety: Variety = earlier.variety
        else:
            self.variety = Variety(domain, [self._makers.number(item.creator) for item in listings.added])
        self.concepts: ConceptReader = earlier.concepts if earlier else ConceptReader(domain, matcher)
        self.added = [Subject(i.text, tuple(i.tags), i.creator, i.title or i.name) for i in listings.added]
        self.size = len(domain) + len(self.added)
        self.details = lru_cache(_DECODED)(self._details)
        self.select = lru_cache(_SELECTIONS)(partial(select, self))
        self._wikipedia = f"https://{matcher.vocabulary.language}.wikipedia.org/wiki/"

    def listing_with(self, key: str | int) -> int | None:
        """By its id, with or without `DOMAIN:` before it."""
        key = str(key).strip().encode(errors="replace").decode()
        listing = self.listings.find(key)
        return self.listings.find(key.removeprefix(f"{self.domain.name}:")) if listing is None else listing

    def items_at(self, nodes: Ints) -> list[int]:
        """The items among some nodes."""
        return [item for item in self.domain.items_at(nodes).tolist() if item >= 0]

    def columns(self, names: Sequence[str]) -> list[str]:
        """The columns that were asked for, checked."""
        for name in names:
            if name != "*" and name not in self.listings:
                raise UnknownNameError.among("column", name, self.listings.names)
        return list(self.listings.names if "*" in names else names)

    def _details(self, listing: int) -> Details:
        domain, item, key = self.domain, self.listings.items.item(listing), self.listings.id(listing)
        if item >= len(domain):
            new = self.listings.added[item - len(domain)]
            line, _, _ = new.text[:_LINE].partition("\n")
            title, year = new.title or new.name, new.year or None
            return Details(domain.name, key, new.article, new.name, title, year, new.creator, None, line)
        article = domain.article(item)
        url = article if article.startswith(("https://", "http://")) else None
        if domain.own[item] >= 0:
            url = self._wikipedia + quote(article.replace(" ", "_"))
        name, year = domain.names[item], domain.years.item(item) or None
        title, creator = self._own_title(listing, item) or domain.title(item), domain.creators[item]
        return Details(domain.name, key, article, name, title, year, creator, url, domain.description(item))

    def _own_title(self, listing: int, item: int) -> str | None:
        """That of a variant, or one that has changed since the build."""
        built = self.domain.listings
        if "title" not in built or (self.listings is built and built.is_plain):
            return None
        title = self.listings.value("title", listing)
        is_usual = title == built.value("title", int(built.items.searchsorted(np.int32(item))))
        return None if is_usual or title is None else str(title)


class ItemRef(NamedTuple):
    """An item of some domain."""

    shelf: Shelf
    item: int

    @property
    def id(self) -> str:
        """That of its first listing."""
        return self.shelf.listings.id(int((self.shelf.listings.items == self.item).argmax()))

    @property
    def node(self) -> int | None:
        """An item that is new since the build has none."""
        return self.shelf.domain.nodes.item(self.item) if self.item < len(self.shelf.domain) else None

    @property
    def subject(self) -> Subject:
        """Of an item that is new since the build."""
        return self.shelf.added[self.item - len(self.shelf.domain)]


class Shelves:
    def __init__(self, catalogue: Catalogue, matcher: Matcher, listings: Callable[[str], Listings]) -> None:
        self.catalogue, self.matcher, self._listings = catalogue, matcher, listings
        self._latest: dict[str, Shelf] = {}

    def __getitem__(self, name: str) -> Shelf:
        domain = self.catalogue.domain(name)
        shelf, listings = self._latest.get(domain.name), self._listings(domain.name)
        if shelf is None or shelf.listings is not listings:
            shelf = self._latest[domain.name] = Shelf(domain, listings, self.matcher, shelf)
        return shelf

    def find(self, text: str, default: str = "") -> ItemRef | None:
        """The item that `DOMAIN:ID` names or, failing that, the one with this id in the default domain."""
        prefix, _, key = text.partition(":")
        for name, wanted in ((prefix.strip().lower(), key), (default, text)):
            if name in self.catalogue.domains and (listing := self[name].listing_with(wanted)) is not None:
                return ItemRef(self[name], self[name].listings.items.item(listing))
        return None
