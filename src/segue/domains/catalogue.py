"""The catalogue: every domain's items, tied to one vocabulary. It is what strategies are fitted on."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import marisa_trie
import numpy as np

from segue.domains.ratings import Mapper, Ratings, Scale, Shard, Shards
from segue.errors import UnknownNameError
from segue.storage import Arrays, Ints, Part, PartWriter, Ragged, Strings, prefixed, scoped
from segue.vocabulary import NameIndex, Vocabulary, clean_title
from segue.vocabulary.graph import open_trie


@dataclass(frozen=True, slots=True)
class Item:
    """Something recommendable, after matching."""

    article: str  # its article's title or, if it has no article of its own, its own name or URL
    title: str = ""  # what to call it, where that is not `article`
    matched: bool = True  # whether `article` is a Wikipedia title, even one that the vocabulary lacks
    year: int = 0
    creator: str = ""
    tags: Sequence[str] = ()  # with repeats, where several people gave one tag
    tag_articles: Sequence[int] = ()  # what its tags mean: these stand in for an article of its own
    text: str = ""


@dataclass(frozen=True)
class Domain:
    """A named list of items, known by their place in it. Fields from `names` to `likes` go by item."""

    name: str
    names: Strings  # `Item.article`
    titles: Strings
    years: Ints
    creators: Strings
    texts: Strings
    tags: Ragged  # places in `tag_names`, with repeats
    articles: Ragged  # the item's own article, or else those of its tags
    nodes: Ints
    likes: Ints
    tag_names: Strings
    about: About
    # What follows is there to fit on, and is left out of a stored build.
    ratings: Shards | None = None
    attributes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by user id

    def __len__(self) -> int:
        return len(self.nodes)

    def title(self, item: int) -> str:
        return self.titles[item] or self.names[item]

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
        arrays: Arrays = {name: getattr(self, name) for name in ("years", "nodes", "likes")}
        for name in (*_STRINGS, *_RAGGED):
            arrays |= getattr(self, name).save(name)
        return arrays

    @classmethod
    def load(cls, name: str, about: About, arrays: Arrays) -> Domain:
        columns: dict[str, Any] = {key: arrays[key] for key in ("years", "nodes", "likes")}
        columns |= {key: Strings.load(key, arrays) for key in _STRINGS}
        columns |= {key: Ragged.load(key, arrays) for key in _RAGGED}
        return cls(name, about=about, **columns)


_STRINGS = ("names", "titles", "creators", "texts", "tag_names")
_RAGGED = ("tags", "articles")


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
    """A matched domain that has not yet joined a catalogue. No two items have the same `article`."""

    name: str
    items: Sequence[Item]
    about: About = About()
    ratings: Shards | None = None
    attributes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    def run_by(self, mapper: Mapper) -> Draft:
        """The same draft, with the work on its shards given to `mapper`."""
        return replace(self, ratings=self.ratings and replace(self.ratings, mapper=mapper))


class Catalogue:
    """Domains over one vocabulary.

    A *node* is anything that a profile can hold. The vocabulary's articles are the nodes below
    `len(vocabulary)`; the items that have no article there follow, so that their ratings still count.
    """

    def __init__(self, vocabulary: Vocabulary, domains: Iterable[Domain], arrays: Arrays) -> None:
        self.vocabulary = vocabulary
        self.domains = {domain.name: domain for domain in domains}
        self.names = NameIndex.load("names", arrays)  # the items of all domains, numbered by node
        self._arrays = arrays
        self._articles = len(vocabulary)
        self._others = open_trie(arrays["others"])

    @classmethod
    def of(cls, vocabulary: Vocabulary, drafts: Sequence[Draft]) -> Catalogue:
        drafts = _tell_apart(drafts)
        found = [[vocabulary.exact(i.article) if i.matched else None for i in d.items] for d in drafts]
        others = marisa_trie.Trie(
            item.article
            for draft, articles in zip(drafts, found, strict=True)
            for item, article in zip(draft.items, articles, strict=True)
            if article is None
        )
        domains = [_number(d, own, others, len(vocabulary)) for d, own in zip(drafts, found, strict=True)]
        spellings = sorted(
            {
                (name, node)
                for domain in domains
                for names in (domain.names, domain.titles)
                for name, node in zip(names, domain.nodes.tolist(), strict=True)
                if name
            }
        )
        index = NameIndex.of(name for name, _ in spellings)
        nodes = np.array([node for _, node in spellings], np.int32)
        arrays = NameIndex(index.keys, nodes[index.numbers]).save("names")
        return cls(vocabulary, domains, arrays | {"others": np.frombuffer(others.tobytes(), np.uint8)})

    @classmethod
    def load(cls, vocabulary: Vocabulary, part: Part) -> Catalogue:
        domains = (
            Domain.load(name, About(**about), scoped(f"domain/{name}", part.arrays))
            for name, about in part.meta["domains"].items()
        )
        return cls(vocabulary, domains, scoped("all", part.arrays))

    def save(self, part: PartWriter) -> None:
        part.meta["domains"] = {name: vars(domain.about) for name, domain in self.domains.items()}
        part.add(prefixed("all", self._arrays))
        for name, domain in self.domains.items():
            part.add(prefixed(f"domain/{name}", domain.save()))

    def __reduce__(self) -> tuple[type[Catalogue], tuple[Vocabulary, list[Domain], Arrays]]:
        return type(self), (self.vocabulary, list(self.domains.values()), self._arrays)

    def with_domains(self, domains: Iterable[Domain]) -> Catalogue:
        """The same nodes, with only these domains."""
        return Catalogue(self.vocabulary, domains, self._arrays)

    def domain(self, name: str) -> Domain:
        domain = self.domains.get(name if name in self.domains else name.strip().lower())
        if domain is None:
            raise UnknownNameError.among("domain", name, self.domains)
        return domain

    @property
    def size(self) -> int:
        """The number of nodes."""
        return self._articles + len(self._others)

    def name(self, node: int) -> str:
        if node < self._articles:
            return self.vocabulary.title(node)
        name: str = self._others.restore_key(node - self._articles)
        return name

    def exact(self, name: str) -> int | None:
        """The node with exactly this name or redirect. An item wins over an article that it is not."""
        other: int | None = self._others.get(name)
        return self.vocabulary.exact(name) if other is None else self._articles + other

    def find(self, text: str) -> int | None:
        """The node for an exact name, a redirect or a URL."""
        for name in (text, clean_title(text)):
            if (node := self.exact(name)) is not None:
                return node
        return self.vocabulary.find(text)

    @cached_property
    def is_item(self) -> np.typing.NDArray[np.bool_]:
        """For each node, whether some domain lists it."""
        known = np.zeros(self.size, bool)
        for domain in self.domains.values():
            known[domain.nodes] = True
        return known

    def listings(self, node: int) -> list[tuple[Domain, int]]:
        """The domains that list a node, each with its item."""
        places = ((domain, int(domain.items_at(np.array([node]))[0])) for domain in self.domains.values())
        return [(domain, item) for domain, item in places if item >= 0]

    def articles_of(self, nodes: Ints) -> tuple[Ints, Ints]:
        """The articles that nodes stand for, as pairs of a place in `nodes` and an article."""
        own = nodes < self._articles
        owners: list[Ints] = [own.nonzero()[0]]
        articles = [nodes[own]]
        for domain in () if own.all() else self.domains.values():
            items = domain.items_at(nodes)
            places = (~own & (items >= 0)).nonzero()[0]
            place, article = domain.articles.pairs(items[places])
            owners.append(places[place])
            articles.append(article)
        return np.concatenate(owners), np.concatenate(articles)


def _tell_apart(drafts: Sequence[Draft]) -> list[Draft]:
    """An unmatched band named like a film is not that film, so its name gains its kind: `Heat (music)`."""
    meanings: dict[str, set[str | None]] = {}
    for draft in drafts:
        for item in draft.items:
            meanings.setdefault(item.article, set()).add(None if item.matched else draft.about.kind)

    def distinct(item: Item, draft: Draft) -> Item:
        if item.matched or len(meanings[item.article]) == 1:
            return item
        name = f"{item.article} ({draft.about.kind or draft.name})"
        return replace(item, article=name, title=item.title or item.article)

    return [replace(draft, items=[distinct(item, draft) for item in draft.items]) for draft in drafts]


def _number(draft: Draft, found: Sequence[int | None], others: Any, first_other: int) -> Domain:
    """Lay a draft out as arrays. `found` is each item's own article."""
    pairs = list(zip(draft.items, found, strict=True))
    tag_names = sorted({tag for item in draft.items for tag in item.tags})
    tag_number = {tag: number for number, tag in enumerate(tag_names)}
    likes: Ints = np.zeros(len(pairs), np.int64)
    if draft.ratings is not None:
        likes = sum(draft.ratings.map(_count_likes), likes)
    return Domain(
        draft.name,
        names=Strings.of(item.article for item in draft.items),
        titles=Strings.of(item.title for item in draft.items),
        years=np.array([item.year for item in draft.items], np.int32),
        creators=Strings.of(item.creator for item in draft.items),
        texts=Strings.of(item.text for item in draft.items),
        tags=Ragged.of([[tag_number[tag] for tag in item.tags] for item in draft.items]),
        articles=Ragged.of([sorted(set(i.tag_articles)) if own is None else [own] for i, own in pairs]),
        nodes=np.array(
            [first_other + others[i.article] if own is None else own for i, own in pairs], np.int32
        ),
        likes=likes,
        tag_names=Strings.of(tag_names),
        about=draft.about,
        ratings=draft.ratings,
        attributes=draft.attributes,
    )


def _count_likes(shard: Shard) -> Ints:
    return shard.load().likes()
