"""One item, as a record."""

from collections.abc import Sequence
from typing import NamedTuple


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
