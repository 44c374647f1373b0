"""A domain's items: as records in a draft, and as arrays once they have joined a catalogue."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from segue.domains.ratings import Mapper, Ratings, Scale, Shards
from segue.storage import Arrays, Ints, Ragged, Strings


class Item(NamedTuple):
    """Something recommendable: one row of the owner's table, or several that nothing tells apart."""

    article: str  # its article's title or, if it has none, its own name or URL
    title: str = ""  # the owner's, where that is not `article`
    matched: bool = True  # whether `article` is a Wikipedia title, even one that the vocabulary lacks
    year: int = 0
    creator: str = ""
    tags: Sequence[str] = ()  # with repeats, where several people gave one tag
    taggers: Sequence[str] = ()  # who gave each of `tags`, where that is known. The owner is ""
    tag_articles: Sequence[int] = ()  # what its tags mean: these stand in for an article of its own
    text: str = ""
    ids: Sequence[str] = ()  # the owner's, of each of its rows. Results carry the first, or else its name
    identifiers: Sequence[str] = ()  # in other catalogues, as `matching.identifier` spells them
    aliases: Sequence[str] = ()  # its other titles: as the owner wrote them, and in the original language
    own_name: str = ""  # for an item that its article describes, but that is not the article's node

    @property
    def name(self) -> str:
        return self.own_name or self.article

    @property
    def is_article(self) -> bool:
        return self.matched and not self.own_name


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


@dataclass(frozen=True)
class Draft:
    """A matched domain that has not yet joined a catalogue. No two items have the same `name`."""

    name: str
    items: Sequence[Item]
    about: About = About()
    ratings: Shards | None = None
    attributes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    def run_by(self, mapper: Mapper) -> Draft:
        """The same draft, with the work on its shards given to `mapper`."""
        return replace(self, ratings=self.ratings and replace(self.ratings, mapper=mapper))


@dataclass(frozen=True)
class IdIndex:
    """Ids in order, each with its item."""

    keys: Strings
    items: Ints

    @classmethod
    def of(cls, ids_by_item: Sequence[Sequence[str]]) -> IdIndex:
        from segue.vocabulary.columns import column, in_order

        keys, places = in_order(column(chain.from_iterable(ids_by_item)))
        return cls(
            keys, np.arange(len(ids_by_item), dtype=np.int32).repeat(list(map(len, ids_by_item)))[places]
        )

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
    likes: Ints
    tag_names: Strings
    by_id: IdIndex  # every row of the owner's table
    by_identifier: IdIndex
    about: About
    # What follows is there to fit on, and is left out of a stored build.
    ratings: Shards | None = None
    attributes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by user id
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

    def item_with_id(self, key: str) -> int | None:
        return self.by_id.get(key)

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
    def load(cls, name: str, about: About, arrays: Arrays) -> Domain:
        columns: dict[str, Any] = {key: arrays[key] for key in _PLAIN}
        columns |= {key: packing.load(key, arrays) for key, packing in _PACKED.items()}
        return cls(name, about=about, **columns)


_PLAIN = ("years", "own", "nodes", "likes")
_PACKED: dict[str, type[Strings | Ragged | IdIndex]] = {
    **dict.fromkeys(("ids", "names", "titles", "aliases", "shared_articles"), Strings),
    **dict.fromkeys(("creators", "texts", "tag_names"), Strings),
    **dict.fromkeys(("tags", "articles"), Ragged),
    **dict.fromkeys(("by_id", "by_identifier"), IdIndex),
}
