"""What a name can turn out to mean: a vocabulary's articles and, where there is a catalogue, its items."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, Self

from segue.matching.kinds import kind_name
from segue.matching.names import parse_name, shortenings
from segue.matching.names.spellings import spelled_out
from segue.vocabulary import NameIndex, Vocabulary, fold, qualifier_of

if TYPE_CHECKING:
    from segue.domains import Catalogue


class Listed(NamedTuple):
    """What one domain says of an item."""

    kind: str = ""
    year: int = 0
    creator: str = ""
    titles: tuple[str, ...] = ()
    share: float = 0  # of the domain's community that likes it
    views: int = 0


class Popularity(NamedTuple):
    views: int
    share: float
    links: int


class Entity(NamedTuple):
    """An article, an item, or both."""

    node: int
    name: str
    qualifier: str  # of its name
    article: int | None
    listed: tuple[Listed, ...] = ()

    def listed_as(self, kind: str) -> Listed | None:
        """What the first domain of this kind says of it, or of any kind if none is given."""
        for listed in self.listed:
            if listed.kind == kind or not kind:
                return listed
        return None


class Known:
    """Articles, and items. An item is found by its own titles, whether or not it has an article."""

    def __init__(self, vocabulary: Vocabulary, catalogue: "Catalogue | None" = None) -> None:
        self.vocabulary, self.catalogue = vocabulary, catalogue
        self.find = (catalogue or vocabulary).find
        domains = catalogue.domains if catalogue else {}
        self.kind_of = {name: kind_name(domain.about.kind or name) for name, domain in domains.items()}
        self.kinds = frozenset(self.kind_of.values())
        self.articles = len(vocabulary)
        self.article_names = vocabulary.names
        self._item_names: NameIndex | None = None
        self.entity = lru_cache(1 << 16)(self._read_entity)

    @classmethod
    def of(cls, catalogue: "Catalogue") -> Self:
        return cls(catalogue.vocabulary, catalogue)

    def expect_many(self) -> None:
        """Spend a few milliseconds now to speed up every look-up."""
        if not self.article_names.skip_keys:
            self.article_names = self.article_names.with_skip_keys()
            self._item_names = self.catalogue.names.with_skip_keys() if self.catalogue else None

    def name(self, node: int) -> str:
        return self.catalogue.name(node) if self.catalogue else self.vocabulary.title(node)

    def is_item(self, node: int) -> bool:
        return bool(self.catalogue and self.catalogue.is_item[node])

    def is_bare(self, article: int) -> bool:
        """Whether it is only a title that others link to, as a redirect is in a table of links."""
        return not (len(self.vocabulary.links_from[article]) or self.vocabulary.text(article))

    def _read_entity(self, node: int) -> Entity:
        name = self.name(node)
        qualifier = qualifier_of(name)
        if not (self.catalogue and self.is_item(node)):
            return Entity(node, name, qualifier, node if node < self.articles else None)
        listings = self.catalogue.listings(node)
        listed = tuple(
            Listed(
                self.kind_of[domain.name],
                int(domain.years[item]),
                domain.creators[item],
                (name, *domain.spellings(item)),
                int(domain.likes[item]) / max(domain.about.members, 1),
                int(domain.views[item]),
            )
            for domain, item in listings
        )
        article = max(int(domain.own[item]) for domain, item in listings)
        return Entity(node, name, qualifier, None if article < 0 else article, listed)

    def popularity(self, entity: Entity) -> Popularity:
        article, vocabulary, views, links = entity.article, self.vocabulary, 0, 0
        if article is not None:
            links = len(vocabulary.links_from[article]) + len(vocabulary.links_to[article])
            views = 0 if vocabulary.views is None else int(vocabulary.views[article])
        if not entity.listed:
            return Popularity(views, 0, links)
        return Popularity(
            max(one.views for one in entity.listed), max(one.share for one in entity.listed), links
        )

    def items_named(self, name: str) -> list[tuple[Entity, float]]:
        """The items with this name, each with the penalty for its being only a part of their title."""
        if not self.catalogue:
            return []
        key, nodes = fold(name), (self._item_names or self.catalogue.names).named(name)
        return [
            (item, min(_penalty(key, title, one) for one in item.listed for title in one.titles))
            for item in map(self.entity, dict.fromkeys(nodes))
            if item.listed
        ]


def _penalty(key: str, title: str, listed: Listed) -> float:
    if key == fold(title):
        return 0
    name = parse_name(title)
    if key in (fold(name.title), fold("".join(name.titles))):
        return 0
    if key == fold(spelled_out(name.title)):
        return 0.5
    if listed.kind == "book" or not listed.year:  # then brackets hold a series or a qualifier, not a title
        name = name._replace(titles=(name.title,))
    penalties = (shorter.penalty for shorter in shortenings(name, listed.kind) if fold(shorter.text) == key)
    return min(penalties, default=float("inf"))
