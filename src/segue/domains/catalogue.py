"""The catalogue: every domain's items, tied to one vocabulary. It is what strategies are fitted on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

import marisa_trie
import numpy as np

from segue.domains.domain import Domain, Draft
from segue.encoding import Encoder
from segue.errors import UnknownNameError
from segue.matching.names import index_titles, parse_name
from segue.storage import Arrays, Ints, Part, PartWriter, prefixed, scoped
from segue.vocabulary import (
    NameIndex,
    Vocabulary,
    clean_title,
    qualifier_of,
    without_qualifier,
)
from segue.vocabulary.graph import open_trie


class Catalogue:
    """Domains over one vocabulary.

    A *node* is anything that a profile can hold. The vocabulary's articles are the nodes below
    `len(vocabulary)`; the items that have no article there, or only share one, follow. Each node has a
    name that no other has.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        domains: Iterable[Domain],
        arrays: Arrays,
        encoder: Encoder | None = None,
    ) -> None:
        self.vocabulary = vocabulary
        self.encoder = encoder
        self.domains = {domain.name: domain for domain in domains}
        self._arrays = arrays
        self._articles = len(vocabulary)
        self._others = open_trie(arrays["others"])

    @classmethod
    def of(cls, vocabulary: Vocabulary, drafts: Sequence[Draft], encoder: Encoder | None = None) -> Catalogue:
        from segue.domains.arranging import lay_out, tell_apart

        drafts = tell_apart(drafts, vocabulary)
        found = [[vocabulary.exact(i.article) if i.matched else None for i in d.items] for d in drafts]
        others = marisa_trie.Trie(
            item.name
            for draft, articles in zip(drafts, found, strict=True)
            for item, article in zip(draft.items, articles, strict=True)
            if article is None or item.own_name
        )
        node_of = {name: len(vocabulary) + number for name, number in others.iteritems()}
        domains = [lay_out(draft, own, node_of, vocabulary) for draft, own in zip(drafts, found, strict=True)]
        return cls(vocabulary, domains, {"others": np.frombuffer(others.tobytes(), np.uint8)}, encoder)

    @classmethod
    def load(cls, vocabulary: Vocabulary, part: Part, encoder: Encoder | None = None) -> Catalogue:
        domains = (
            Domain.load(name, meta, scoped(f"domain/{name}", part.arrays))
            for name, meta in part.meta["domains"].items()
        )
        return cls(vocabulary, domains, scoped("all", part.arrays), encoder)

    def save(self, part: PartWriter) -> None:
        part.meta["domains"] = {
            name: {"about": vars(domain.about), "basis": domain.basis}
            for name, domain in self.domains.items()
        }
        part.add(prefixed("all", self._arrays | self.names.save("names")))
        for name, domain in self.domains.items():
            part.add(prefixed(f"domain/{name}", domain.save()))

    def __reduce__(self) -> tuple[type[Catalogue], tuple[Vocabulary, list[Domain], Arrays, Encoder | None]]:
        return type(self), (self.vocabulary, list(self.domains.values()), self._arrays, self.encoder)

    def with_domains(self, domains: Iterable[Domain]) -> Catalogue:
        """The same nodes, with only these domains."""
        return Catalogue(self.vocabulary, domains, self._arrays, self.encoder)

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
        namesakes = dict.fromkeys(self.names.named(without_qualifier(title)))
        return [n for n in namesakes if any(domain.title(item) == title for domain, item in self.listings(n))]

    def label(self, domain: Domain, item: int) -> str:
        """What to print so that it can be typed back: the title, unless that may mean another item."""
        title, node = domain.title(item), int(domain.nodes[item])
        meanings = {node, *self.titled(title)}
        if not qualifier_of(title):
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
