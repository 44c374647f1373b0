"""References to nodes that outlast a build: what an opinion, a correction or a showing is about.

A node's name alone does not. An item with no article may gain one, and the article of two items may pass
from one to the other.
"""

from typing import TYPE_CHECKING, NamedTuple, Self, cast
from urllib.parse import quote, unquote

from segue.domains import Catalogue
from segue.vocabulary import fold

if TYPE_CHECKING:
    from segue.matching import Match


class Reference(NamedTuple):
    name: str  # the node's, when the reference was made
    item: str = ""  # DOMAIN/ID/TITLE, if a domain listed the node

    @classmethod
    def to(cls, node: int, catalogue: Catalogue) -> Self:
        for domain, item in catalogue.listings(node):
            parts = (domain.name, domain.ids[item], domain.title(item))
            return cls(catalogue.name(node), "/".join(quote(part, safe="") for part in parts))
        return cls(catalogue.name(node))

    def node(self, catalogue: Catalogue) -> int | None:
        """The item with this id or, if there is none now, whatever has this name."""
        node = self._listed(catalogue) if self.item.count("/") == 2 else None
        return catalogue.exact(self.name) if node is None else node

    def current_name(self, catalogue: Catalogue) -> str:
        node = self.node(catalogue)
        return self.name if node is None else catalogue.name(node)

    def _listed(self, catalogue: Catalogue) -> int | None:
        name, identifier, title = map(unquote, self.item.split("/"))
        domain = catalogue.domains.get(name)
        if domain is None or (item := domain.item_with_id(identifier)) is None:
            return None
        # Another table under the same name may use the same id for something else.
        node, then, now = int(domain.nodes[item]), fold(title), fold(domain.title(item))
        return node if then in now or now in then or catalogue.name(node) == self.name else None


def node_meant(text: str, catalogue: Catalogue) -> int:
    return cast(int, read_title(text, catalogue).node)


def read_title(text: str, catalogue: Catalogue) -> "Match":
    """What a typed title means, as a like's is read."""
    from segue.matching import Matcher, Strictness

    return Matcher.of(catalogue).require(text, strictness=Strictness.FORGIVING)
