"""Link vectors: a thing described by its articles, the articles linked with those, and their categories.

Articles and categories together are *concepts*. Categories are numbered on from the last article.
"""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from segue.storage import Floats, Ints, Ragged
from segue.vocabulary.graph import Vocabulary


class Vectors(NamedTuple):
    """Sparse rows, as an owner, a concept and a weight for each entry. Repeated entries add up."""

    owners: Ints
    concepts: Ints
    weights: Floats

    @classmethod
    def join(cls, parts: Iterable["Vectors"]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @classmethod
    def even(cls, owners: Ints, concepts: Ints, weight: float = 1) -> Self:
        return cls(owners, concepts, np.full(len(owners), weight, np.float32))

    def keys(self) -> Ints:
        """One number for each entry, which sorts by owner and then by concept."""
        return self.owners.astype(np.int64) << 32 | self.concepts

    def counted(self) -> "Vectors":
        """Each entry once, in order of owner and concept, weighing the number of times that it occurred."""
        keys, counts = np.unique(self.keys(), return_counts=True)
        return Vectors(keys >> 32, keys.astype(np.int32), counts.astype(np.float32))

    def by_owner(self) -> "Vectors":
        order = self.owners.argsort(stable=True)
        return Vectors(self.owners[order], self.concepts[order], self.weights[order])

    def between(self, start: int, stop: int) -> "Vectors":
        """Some rows, numbered from zero. The entries must be in order of owner."""
        span = slice(*self.owners.searchsorted([start, stop]))
        return Vectors(self.owners[span] - start, self.concepts[span], self.weights[span])

    def times(self, factors: Floats | float) -> "Vectors":
        return self._replace(weights=self.weights * factors)

    def unit(self) -> "Vectors":
        """Each row scaled so that the squares of its entries sum to one."""
        lengths = np.sqrt(np.bincount(self.owners, self.weights**2))
        lengths[lengths == 0] = 1
        return self._replace(weights=(self.weights / lengths[self.owners]).astype(np.float32))


def link_vectors(
    vocabulary: Vocabulary,
    owners: Ints,
    articles: Ints,
    *,
    own: float = 1,
    outward: float = 1,
    category: float = 1,
    limits: Ints | None = None,
) -> Vectors:
    """A row for each owner, given pairs of an owner and one of its articles.

    An article that links to one of those weighs 1. The keywords weigh the other entries, and 0 leaves them
    out. With `limits`, an article gives at most that many links each way, evenly spaced.
    """
    parts = [Vectors.even(owners, articles, own)] if own else []
    for links, weight in ((vocabulary.links_from, outward), (vocabulary.links_to, 1)):
        rows, linked = links.pairs(articles) if limits is None else _sample(links, articles, limits)
        parts.append(Vectors.even(owners[rows], linked, weight))
    if category:
        rows, categories = vocabulary.categories.pairs(articles)
        parts.append(Vectors.even(owners[rows], categories + len(vocabulary), category))
    return Vectors.join(parts)


def count_concepts(vocabulary: Vocabulary) -> int:
    return len(vocabulary) + len(vocabulary.category_names)


def information(vocabulary: Vocabulary, concepts: Ints) -> Floats:
    """`Vocabulary.information` for any concept. A category says less the more members it has."""
    is_article, amounts = concepts < len(vocabulary), np.empty(len(concepts), np.float32)
    amounts[is_article] = vocabulary.information(concepts[is_article])
    members = vocabulary.members.lengths(concepts[~is_article] - len(vocabulary))
    amounts[~is_article] = np.log1p(len(vocabulary) / (1 + members))
    return amounts


def specificity(vocabulary: Vocabulary, articles: Ints) -> Floats:
    """1 for an ordinary article, falling towards 0 for hubs: those linked with over √articles others."""
    share: Floats = np.minimum(vocabulary.information(articles) / (np.log(len(vocabulary) + 2) / 2), 1)
    return share


def _sample(links: Ragged, articles: Ints, limits: Ints) -> tuple[Ints, Ints]:
    lengths = links.lengths(articles)
    taken = np.minimum(lengths, limits)
    rows = np.arange(len(articles)).repeat(taken)
    steps = np.arange(len(rows)) - (taken.cumsum() - taken)[rows]
    return rows, links.values[links.offsets[articles][rows] + steps * lengths[rows] // taken[rows]]
