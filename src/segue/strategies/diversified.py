"""List diversification by maximal marginal relevance (Carbonell and Goldstein, 1998)."""

from dataclasses import dataclass

import numpy as np

from segue.domains import Catalogue, Domain
from segue.storage import Arrays, Floats, Ints
from segue.strategies.base import Model, Query
from segue.strategies.helpers.hybrid import HybridModel, Wrapper
from segue.strategies.helpers.ranking import new_suggestions, promote
from segue.strategies.helpers.settings import Count, Share, checked
from segue.vocabulary.features import Vectors, count_concepts, link_vectors

STRENGTH = 0.5
POOL = 100


def diversify(
    scores: Floats, query: Query, catalogue: Catalogue, *, strength: float = STRENGTH, pool: int = POOL
) -> Floats:
    """New scores, with the best `pool` items reordered so that each differs from those above it.

    `strength` runs from 0, the order as it was, to 1, variety alone. A score of -inf stays so.
    """
    strength = checked("diversity", Share, strength)
    items = new_suggestions(scores, query, pool)
    if not strength or len(items) < 3:
        return scores.copy()
    # Ranks, since strategies' scores share no scale. Likeness is scaled to the same range.
    merits = (1 - strength) * np.linspace(1, 0, len(items))
    likeness = _cosines(catalogue, query.domain, items)
    likeness *= strength / (likeness.max() or 1)
    order, closest = [], np.zeros(len(items))
    for _ in items:
        order.append(pick := (merits - closest).argmax())
        merits[pick] = -np.inf
        np.maximum(closest, likeness[pick], out=closest)
    return promote(scores, items[order])


def _cosines(catalogue: Catalogue, domain: Domain, items: Ints) -> Floats:
    """Between different items' links, categories and tags, each weighted by its rarity among these items."""
    links = link_vectors(catalogue.vocabulary, *catalogue.articles_of(domain.nodes[items]))
    tagged, tags = domain.tags.pairs(items)
    held = Vectors.join([links, Vectors.even(tagged, tags + count_concepts(catalogue.vocabulary))]).counted()
    _, features, holders = np.unique(held.concepts, return_inverse=True, return_counts=True)
    owners, _, weights = Vectors(held.owners, features, np.log1p(len(items) / holders)[features]).unit()
    # Most features belong to one item, and add only to its length.
    shared, columns = holders[features] > 1, np.cumsum(holders > 1) - 1
    vectors = np.zeros((len(items), np.count_nonzero(holders > 1)), np.float32)
    vectors[owners[shared], columns[features[shared]]] = weights[shared]
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, 0)
    return cosines


@dataclass(frozen=True, kw_only=True)
class Diversified(Wrapper):
    name = "diversified"

    strength: Share = STRENGTH
    pool: Count = POOL

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return _Model(self, catalogue, arrays)


class _Model(HybridModel[Diversified]):
    def score(self, query: Query) -> Floats:
        strength, pool = self.settings.strength, self.settings.pool
        return diversify(self.parts[0].score(query), query, self.catalogue, strength=strength, pool=pool)
