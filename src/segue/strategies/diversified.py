"""List diversification by maximal marginal relevance (Carbonell and Goldstein, 1998)."""

from dataclasses import dataclass

import numpy as np

from segue.domains import Catalogue, Domain
from segue.errors import SegueError
from segue.storage import Arrays, Floats, Ints, Ragged
from segue.strategies.base import Evidence, Model, Query
from segue.strategies.helpers.features import count_link_features, link_features
from segue.strategies.helpers.ranking import best_unseen, promote
from segue.strategies.helpers.settings import Count, Share
from segue.strategies.helpers.sparse import reciprocal, sum_by
from segue.strategies.helpers.wrapper import Wrapper

STRENGTH = 0.5
POOL = 100


def diversify(
    scores: Floats, query: Query, catalogue: Catalogue, *, strength: float = STRENGTH, pool: int = POOL
) -> Floats:
    """New scores, with the best `pool` items reordered so that each differs from those above it.

    `strength` runs from 0, the order as it was, to 1, variety alone. A score of -inf stays so.
    """
    if not 0 <= strength <= 1:
        raise SegueError(f"The strength of diversification is {strength}, but it takes a number from 0 to 1.")
    items = best_unseen(scores, query, pool)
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
    owners, features = link_features(catalogue, domain.nodes[items])
    tagged, tags = domain.tags.pairs(items)
    features = np.append(features, tags + count_link_features(catalogue))
    rows = Ragged.from_pairs(np.append(owners, tagged), features, len(items))
    owners, features = rows.pairs(np.arange(len(items)))
    _, features, holders = np.unique(features, return_inverse=True, return_counts=True)
    weights = np.log1p(len(items) / holders)[features]
    weights *= reciprocal(np.sqrt(sum_by(owners, weights**2, len(items))))[owners]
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
        return _Model(self.of.open(catalogue, arrays), catalogue, self)


@dataclass(frozen=True)
class _Model(Model):
    inner: Model
    catalogue: Catalogue
    settings: Diversified

    def score(self, query: Query) -> Floats:
        strength, pool = self.settings.strength, self.settings.pool
        return diversify(self.inner.score(query), query, self.catalogue, strength=strength, pool=pool)

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        return self.inner.explain(query, items)
