"""The catalogue: every domain's items, tied to one vocabulary. It is what strategies are fitted on."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import marisa_trie
import numpy as np

from segue.domains.domain import About, Domain, Draft, IdIndex, Item
from segue.domains.ratings import Shard
from segue.errors import UnknownNameError
from segue.matching.names import index_titles, parse_name
from segue.storage import Arrays, Ints, Part, PartWriter, Ragged, Strings, prefixed, scoped
from segue.vocabulary import NameIndex, Vocabulary, clean_title, split_qualifier
from segue.vocabulary.graph import open_trie


class Catalogue:
    """Domains over one vocabulary.

    A *node* is anything that a profile can hold. The vocabulary's articles are the nodes below
    `len(vocabulary)`; the items that have no article there, or only share one, follow. Each node has a
    name that no other has.
    """

    def __init__(self, vocabulary: Vocabulary, domains: Iterable[Domain], arrays: Arrays) -> None:
        self.vocabulary = vocabulary
        self.domains = {domain.name: domain for domain in domains}
        self._arrays = arrays
        self._articles = len(vocabulary)
        self._others = open_trie(arrays["others"])

    @classmethod
    def of(cls, vocabulary: Vocabulary, drafts: Sequence[Draft]) -> Catalogue:
        drafts = _tell_apart(drafts, vocabulary)
        found = [[vocabulary.exact(i.article) if i.matched else None for i in d.items] for d in drafts]
        others = marisa_trie.Trie(
            item.name
            for draft, articles in zip(drafts, found, strict=True)
            for item, article in zip(draft.items, articles, strict=True)
            if article is None or item.own_name
        )
        node_of = {name: len(vocabulary) + number for name, number in others.iteritems()}
        domains = [_lay_out(draft, own, node_of) for draft, own in zip(drafts, found, strict=True)]
        return cls(vocabulary, domains, {"others": np.frombuffer(others.tobytes(), np.uint8)})

    @classmethod
    def load(cls, vocabulary: Vocabulary, part: Part) -> Catalogue:
        domains = (
            Domain.load(name, About(**about), scoped(f"domain/{name}", part.arrays))
            for name, about in part.meta["domains"].items()
        )
        return cls(vocabulary, domains, scoped("all", part.arrays))

    def save(self, part: PartWriter) -> None:
        part.meta["domains"] = {name: vars(domain.about) for name, domain in self.domains.items()}
        part.add(prefixed("all", self._arrays | self.names.save("names")))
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

    @cached_property
    def names(self) -> NameIndex:
        """The items of all domains under every title, numbered by node. A build stores it."""
        if "names/numbers" in self._arrays:
            return NameIndex.load("names", self._arrays)
        titles: set[tuple[str, int]] = set()
        for domain in self.domains.values():
            nodes = domain.nodes.tolist()
            titles.update(zip(domain.names, nodes, strict=True), zip(domain.titles, nodes, strict=True))
            titles.update(
                (alias, node)
                for lines, node in zip(domain.aliases, nodes, strict=True)
                for alias in lines.splitlines()
            )
        spellings = sorted({(name, node) for title, node in titles if title for name in index_titles(title)})
        index = NameIndex.of(name for name, _ in spellings)
        return NameIndex(index.keys, np.array([node for _, node in spellings], np.int32)[index.numbers])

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
        """The node with exactly this name or redirect. An item wins over a redirect of its name."""
        other: int | None = self._others.get(name)
        return self.vocabulary.exact(name) if other is None else self._articles + other

    def find(self, text: str) -> int | None:
        """The node for an exact name, a redirect or a URL."""
        for name in (text, clean_title(text)):
            if (node := self.exact(name)) is not None:
                return node
        return self.vocabulary.find(text)

    def titled(self, title: str) -> list[int]:
        """The nodes of the items that have exactly this title."""
        namesakes = dict.fromkeys(self.names.named(split_qualifier(title)[0]))
        return [n for n in namesakes if any(domain.title(item) == title for domain, item in self.listings(n))]

    def label(self, domain: Domain, item: int) -> str:
        """What to print so that it can be typed back: the title, unless that may mean another item."""
        title, node = domain.title(item), int(domain.nodes[item])
        meanings = {node, *self.titled(title)}
        if not split_qualifier(title)[1]:
            meanings.update(self.names.named(parse_name(title).title))
        if (named := self.exact(title)) is not None and self.is_item[named]:
            meanings.add(named)
        return title if len(meanings) == 1 else domain.names[item]

    def with_identifier(self, identifier: str) -> list[int]:
        """The nodes of the items with this IMDb id, ISBN or the like, as `matching.identifier` spells it."""
        found = ((domain, domain.by_identifier.get(identifier)) for domain in self.domains.values())
        return [int(domain.nodes[item]) for domain, item in found if item is not None]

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


def _tell_apart(drafts: Sequence[Draft], vocabulary: Vocabulary) -> list[Draft]:
    """An unmatched band named like a film or an article is neither, so it gains its kind: `Heat (music)`."""
    articles = {item.name for draft in drafts for item in draft.items if item.is_article}
    names: dict[str, set[str]] = defaultdict(set)  # by kind: titles, and names with or without a qualifier
    for draft in drafts:
        for item in draft.items:
            names[draft.about.kind].update((item.title, name := item.name, split_qualifier(name)[0]))

    def is_shared(name: str, kind: str) -> bool:
        if name in articles or any(name in taken for other, taken in names.items() if other != kind):
            return True
        article = vocabulary.exact(name)
        return article is not None and vocabulary.title(article) == name

    def distinct(item: Item, draft: Draft) -> Item:
        if item.is_article or not is_shared(item.name, draft.about.kind):
            return item
        name = f"{item.name} ({draft.about.kind or draft.name})"
        if any(name in taken for taken in names.values()) or vocabulary.exact(name) is not None:
            name = f"{item.name} [{draft.name}]"  # no article's title has square brackets
        return item._replace(own_name=name, title=item.title or item.name)

    return [replace(draft, items=[distinct(item, draft) for item in draft.items]) for draft in drafts]


def _lay_out(draft: Draft, found: Sequence[int | None], node_of: Mapping[str, int]) -> Domain:
    """`found` is each item's own article, and `node_of` numbers the items that are not articles."""
    items = draft.items
    names = [item.name for item in items]
    ids = [item.ids or (item.name,) for item in items]
    articles = (
        sorted(set(i.tag_articles)) if own is None else [own] for i, own in zip(items, found, strict=True)
    )
    tag_names = sorted({tag for item in items for tag in item.tags})
    tag_number = {tag: number for number, tag in enumerate(tag_names)}
    likes: Ints = np.zeros(len(items), np.int64)
    if draft.ratings is not None:
        likes = sum(draft.ratings.map(_count_likes), likes)
    return Domain(
        draft.name,
        ids=Strings.of(own[0] for own in ids),
        names=Strings.of(names),
        titles=Strings.of(item.title for item in items),
        aliases=Strings.of("\n".join(item.aliases) for item in items),
        shared_articles=Strings.of(item.article if item.matched and item.own_name else "" for item in items),
        years=np.array([item.year for item in items], np.int32),
        creators=Strings.of(item.creator for item in items),
        texts=Strings.of(item.text for item in items),
        tags=Ragged.of([tuple(map(tag_number.__getitem__, item.tags)) for item in items]),
        own=np.array([-1 if own is None else own for own in found], np.int32),
        articles=Ragged.of(list(map(tuple, articles))),
        nodes=np.array(list(map(node_of.get, names, found)), np.int32),
        likes=likes,
        tag_names=Strings.of(tag_names),
        by_id=IdIndex.of(ids),
        by_identifier=IdIndex.of([item.identifiers for item in items]),
        about=draft.about,
        ratings=draft.ratings,
        attributes=draft.attributes,
        taggers=[user for item in items for user in item.taggers or [""] * len(item.tags)],
    )


def _count_likes(shard: Shard) -> Ints:
    return shard.load().likes()
