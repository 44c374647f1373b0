"""A domain's items: as records in a draft, and as arrays once they have joined a catalogue."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from segue.domains.fields import Cell
from segue.domains.item import Item
from segue.domains.listings import Listings
from segue.domains.ratings import Ratings, Scale, Shards, Span
from segue.storage import Arrays, Floats, Ints, Ragged, Strings


@dataclass(frozen=True)
class About:
    """What a domain is and where it came from."""

    kind: str = ""
    community: str = ""  # user ids are joined only between domains that name the same one
    scale: Scale = "likes"
    members: int = 0
    ratings: int = 0
    credit: str = ""
    terms: str = ""

    def with_more(self, *, members: int, ratings: int) -> About:
        return replace(self, members=self.members + members, ratings=self.ratings + ratings)


class Watermark(NamedTuple):
    """A moment in one live store."""

    store: int = 0
    sequence: int = 0

    def within(self, now: Watermark) -> int:
        """How far into that store it is. Nothing of another store has been seen."""
        return self.sequence if self.store == now.store else 0


class Basis(NamedTuple):
    """What live data needs to know of the data that it adds to."""

    mark: Watermark = Watermark()  # live data up to here is already included
    span: Span = (0.0, 1.0)
    embedding: int = 0  # the length of the owner's vectors


@dataclass(frozen=True)
class Draft:
    """A matched domain that has not yet joined a catalogue. No two items have the same `name`."""

    name: str
    items: Sequence[Item]
    about: About = About()
    ratings: Shards | None = None
    attributes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    columns: Mapping[str, Sequence[Cell]] = field(default_factory=dict)  # a cell for each id of each item
    headings: Mapping[str, str] = field(default_factory=dict)  # the owner's, for columns named by a role
    embeddings: Floats | None = None  # by item
    basis: Basis = field(default_factory=Basis)


@dataclass(frozen=True)
class IdIndex:
    """Ids in order, each with its item."""

    keys: Strings
    items: Ints

    @classmethod
    def of(cls, ids_by_item: Sequence[Sequence[str]]) -> IdIndex:
        from segue.vocabulary.columns import column, in_order

        keys, places = in_order(column(chain.from_iterable(ids_by_item)))
        items = np.arange(len(ids_by_item), dtype=np.int32).repeat(list(map(len, ids_by_item)))
        return cls(keys, items[places])

    @classmethod
    def load(cls, name: str, arrays: Arrays) -> IdIndex:
        return cls(Strings.load(f"{name}/keys", arrays), arrays[f"{name}/items"])

    def save(self, name: str) -> Arrays:
        return self.keys.save(f"{name}/keys") | {f"{name}/items": self.items}

    def get(self, key: str) -> int | None:
        place = bisect_left(self.keys, key)
        return int(self.items[place]) if place < len(self.keys) and self.keys[place] == key else None


@dataclass(frozen=True)
class Domain:
    """A named list of items, known by their place in it. Fields from `ids` to `likes` go by item."""

    name: str
    ids: Strings  # the owner's
    names: Strings  # of their nodes
    titles: Strings
    aliases: Strings  # one a line
    shared_articles: Strings  # the title of an item's article, where that is not its name
    years: Ints
    creators: Strings
    texts: Strings
    tags: Ragged  # places in `tag_names`, with repeats
    own: Ints  # the item's own article, or -1
    articles: Ragged  # that article, or else those of its tags
    nodes: Ints
    views: Ints  # the owner's column, or else the article's in a month
    series: Ints  # a number for its series, or -1
    volumes: Ints  # its place there from 1, or 0
    makers: Ints  # a number for its first creator, or -1
    descriptions: Strings
    likes: Ints
    tag_names: Strings
    listings: Listings
    by_identifier: IdIndex
    about: About
    basis: Basis
    # What follows is there to fit on, and is left out of a stored build.
    ratings: Shards | None = None
    attributes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by user id
    embeddings: Floats | None = None  # the owner's own vectors, with zeros for an item that has none
    taggers: Sequence[str] = ()  # who gave each of `tags.values`. The owner is ""

    def __len__(self) -> int:
        return len(self.nodes)

    def title(self, item: int) -> str:
        return self.titles[item] or self.names[item]

    def spellings(self, item: int) -> list[str]:
        """Every title that the owner gave the item, starting with the one that is shown."""
        return [self.title(item), *self.aliases[item].splitlines()]

    def article(self, item: int) -> str:
        """The title of the item's article or, if it has none, its own name."""
        return self.shared_articles[item] or self.names[item]

    def description(self, item: int) -> str:
        """A line about the item, from the owner's text or else its article. It may be empty."""
        return self.descriptions[item]

    def item_with_id(self, key: str) -> int | None:
        listing = self.listings.find(key)
        return None if listing is None else self.listings.items.item(listing)

    def items_at(self, nodes: Ints) -> Ints:
        """The item that each node is, or -1."""
        return self._item_by_node.take(nodes, mode="clip")

    @cached_property
    def _item_by_node(self) -> Ints:
        items = np.full(int(self.nodes.max(initial=0)) + 2, -1, np.int32)
        items[self.nodes] = np.arange(len(self))
        return items

    def with_ratings(self, ratings: Ratings) -> Domain:
        """The same items with another community, such as the training part of a split."""
        return replace(self, ratings=Shards([ratings]), likes=ratings.likes())

    def save(self) -> Arrays:
        arrays: Arrays = {name: getattr(self, name) for name in _PLAIN}
        for name in _PACKED:
            arrays |= getattr(self, name).save(name)
        return arrays

    @classmethod
    def load(cls, name: str, meta: Mapping[str, Any], arrays: Arrays) -> Domain:
        mark, span, embedding = meta["basis"]
        columns: dict[str, Any] = {key: arrays[key] for key in _PLAIN}
        columns |= {key: packing.load(key, arrays) for key, packing in _PACKED.items()}
        return cls(
            name,
            about=About(**meta["about"]),
            basis=Basis(Watermark(*mark), tuple(span), embedding),
            **columns,
        )


_PLAIN = ("years", "own", "nodes", "views", "series", "volumes", "makers", "likes")
_PACKED: dict[str, type[Strings | Ragged | IdIndex | Listings]] = {
    **dict.fromkeys(("ids", "names", "titles", "aliases", "shared_articles"), Strings),
    **dict.fromkeys(("creators", "texts", "descriptions", "tag_names"), Strings),
    **dict.fromkeys(("tags", "articles"), Ragged),
    "by_identifier": IdIndex,
    "listings": Listings,
}
