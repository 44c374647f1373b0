"""What a name can turn out to mean: a vocabulary's articles and, where there is a catalogue, its items."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, Self

from segue.matching.kinds import kind_name
from segue.matching.names import parse_name, shortenings
from segue.vocabulary import Vocabulary, fold, split_qualifier

if TYPE_CHECKING:
    from segue.domains import Catalogue

MOST_STARTING = 100  # names with one start that are looked at for a near title
_LONG_TITLE = 14  # characters
_MOST_SHARERS = 200  # a word in more titles than this leads to none of them


class Listed(NamedTuple):
    """What one domain says of an item."""

    kind: str
    year: int
    creator: str
    titles: tuple[str, ...]
    share: float  # of the domain's community that likes it


class Entity(NamedTuple):
    """An article, an item, or both."""

    node: int
    name: str
    article: int | None
    listed: tuple[Listed, ...] = ()


class Articles:
    """A vocabulary with no items."""

    kinds: frozenset[str] = frozenset()  # of the items

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    def find(self, text: str) -> int | None:
        """The node with exactly this title, redirect or URL."""
        return self.vocabulary.find(text)

    def name(self, node: int) -> str:
        return self.vocabulary.title(node)

    def is_item(self, node: int) -> bool:
        return False

    def entity(self, node: int) -> Entity:
        return Entity(node, self.name(node), node if node < len(self.vocabulary) else None)

    def fame(self, entity: Entity) -> tuple[float, int]:
        """The share of its community that likes it, and its number of links."""
        article, vocabulary = entity.article, self.vocabulary
        rows = () if article is None else (vocabulary.links_from[article], vocabulary.links_to[article])
        return max((listed.share for listed in entity.listed), default=0), sum(map(len, rows))

    def items_named(self, name: str) -> Iterator[tuple[Entity, float]]:
        """The items with this name, each with the penalty for its being only a part of their title."""
        return iter(())

    def namesakes(self, name: str) -> list[str]:
        """The items that are named like this, and then a qualifier."""
        return []

    def items_titled(self, title: str) -> list[int]:
        return []

    def items_with_id(self, identifier: str) -> list[int]:
        return []


class Known(Articles):
    """A catalogue's items. They are found by their own titles, whether or not they have an article."""

    def __init__(self, catalogue: "Catalogue") -> None:
        super().__init__(catalogue.vocabulary)
        self.catalogue = catalogue
        self._kinds = {name: kind_name(d.about.kind or name) for name, d in catalogue.domains.items()}
        self.kinds = frozenset(self._kinds.values())
        self._items = lru_cache(1 << 16)(self._read_item)
        self._word_index = lru_cache(None)(self._index_words)

    @classmethod
    def of(cls, catalogue: "Catalogue") -> Self:
        return cls(catalogue)

    def find(self, text: str) -> int | None:
        return self.catalogue.find(text)

    def name(self, node: int) -> str:
        return self.catalogue.name(node)

    def is_item(self, node: int) -> bool:
        return bool(self.catalogue.is_item[node])

    def entity(self, node: int) -> Entity:
        return self._items(node) if self.is_item(node) else super().entity(node)

    def _read_item(self, node: int) -> Entity:
        name, listings = self.catalogue.name(node), self.catalogue.listings(node)
        listed = tuple(
            Listed(
                self._kinds[domain.name],
                int(domain.years[item]),
                domain.creators[item],
                (name, *domain.spellings(item)),
                int(domain.likes[item]) / max(domain.about.members, 1),
            )
            for domain, item in listings
        )
        article = max(int(domain.own[item]) for domain, item in listings)
        return Entity(node, name, None if article < 0 else article, listed)

    def items_named(self, name: str) -> Iterator[tuple[Entity, float]]:
        key = fold(name)
        for node in dict.fromkeys(self.catalogue.names.named(name)):
            item = self.entity(node)
            if item.listed:
                yield item, min(_penalty(key, title, one) for one in item.listed for title in one.titles)

    def namesakes(self, name: str) -> list[str]:
        names = map(self.name, dict.fromkeys(self.catalogue.names.named(name)))
        return [other for other in names if other.startswith(f"{name} (")]

    def items_titled(self, title: str) -> list[int]:
        return self.catalogue.titled(title)

    def items_with_id(self, identifier: str) -> list[int]:
        return self.catalogue.with_identifier(identifier)

    @cached_property
    def keys(self) -> list[str]:
        """The items' folded names, in the order of the catalogue's index."""
        return list(self.catalogue.names.keys)

    def items_near(self, name: str) -> list[Entity]:
        """Those that end or start with a name, as David Bowie does with `Bowie`, then look-alikes."""
        from segue.matching.names.slips import resembling

        key, index = fold(name), self.catalogue.names
        ending = (int(index.numbers[at]) for at, other in enumerate(self.keys) if other.endswith(key))
        items = [
            item
            for item in map(self.entity, islice(ending, MOST_STARTING))
            if fold(split_qualifier(item.name)[0].rpartition(" ")[2]) == key
        ]
        if len(key) > 2:
            items += map(self.entity, index.numbers[index.span(key)][:MOST_STARTING].tolist())
        alike = [item for other in resembling(name, self.keys) for item, _ in self.items_named(other)]
        return sorted(items, key=self.fame, reverse=True) + alike

    def items_misspelt(self, name: str) -> Iterator[Entity]:
        """The items whose title is this long one but for a letter or two, or has lost its accents."""
        from segue.matching.names.slips import corrected_items

        for key in corrected_items(name, self.keys) if len(name) >= _LONG_TITLE else ():
            yield from (item for item, penalty in self.items_named(key) if not penalty)
        if not name.isascii():
            damaged = self.items_named(name.encode("ascii", "ignore").decode())
            yield from (item for item, _ in damaged if "\N{REPLACEMENT CHARACTER}" in item.name)

    def items_sharing_words(self, title: str, kind: str, fewest: int) -> Iterator[Entity]:
        """The items whose title is this one with words added or dropped, and at least `fewest` kept."""
        from segue.matching.names.slips import share_words, words_of

        words, index = words_of(title), self._word_index(kind)
        groups = (group for word in words if len(group := index.get(word, ())) <= _MOST_SHARERS)
        sharers = {sharer for group in groups for sharer in group}
        nodes = {node for node, others in sharers if share_words(words, others, fewest)}
        return map(self.entity, sorted(nodes))

    def _index_words(self, kind: str) -> dict[str, list[tuple[int, frozenset[str]]]]:
        from segue.matching.names.slips import words_of

        index = defaultdict(list)
        for domain in self.catalogue.domains.values():
            for item, node in enumerate(domain.nodes.tolist() if self._kinds[domain.name] == kind else ()):
                words = words_of(parse_name(domain.title(item)).title)
                for word in words:
                    index[word].append((node, words))
        return index


@lru_cache(1 << 14)
def _penalty(key: str, title: str, listed: Listed) -> float:
    name = parse_name(title)
    if key in (fold(name.title), fold(title), fold("".join(name.titles))):
        return 0
    if listed.kind == "book" or not listed.year:  # then brackets hold a series or a qualifier, not a title
        name = name._replace(titles=(name.title,))
    penalties = (shorter.penalty for shorter in shortenings(name, listed.kind) if fold(shorter.text) == key)
    return min(penalties, default=float("inf"))
