"""Probabilistic latent semantic indexing (thesis, section 2.5.2.2): a person is a mixture of topics."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from segue.domains import Catalogue
from segue.storage import Arrays, Floats, Ints
from segue.strategies.base import Model
from segue.strategies.helpers.collaborative import Collaborative, CollaborativeModel, Community, Taste
from segue.strategies.helpers.grouped import Group, GroupedModel
from segue.strategies.helpers.settings import Count, Whole

BLOCK = 2**13  # likes whose topics fit in the processor's cache
FOLDING_STEPS = 10  # few, so that a short profile keeps some of every topic that it might belong to
FLOOR = 1e-12  # keeps probabilities out of the subnormal range, where arithmetic is slow


@dataclass(frozen=True, kw_only=True)
class Plsi(Collaborative):
    name = "plsi"

    topics: Count = 8
    iterations: Count = 40
    seed: Whole = 0

    def fit_community(self, community: Community) -> Arrays:
        """Expectation-maximisation, arranged so that P(topic | member, item) is never stored."""
        likes = community.likes()
        random = np.random.default_rng(self.seed)
        mixtures = _normalised(random.random((likes.shape[0], self.topics), np.float32), axis=1)
        topics = _normalised(random.random((likes.shape[1], self.topics), np.float32), axis=0)
        members, ratios = likes.tocoo().row, likes.copy()
        for _ in range(self.iterations):
            for start in range(0, likes.nnz, BLOCK):
                block = slice(start, start + BLOCK)
                pairs = mixtures.take(members[block], axis=0), topics.take(likes.indices[block], axis=0)
                ratios.data[block] = likes.data[block] / np.einsum("ij,ij->i", *pairs)
            mixtures, topics = mixtures * (ratios @ topics), topics * (ratios.T @ mixtures)
            shares = topics.sum(axis=0)
            mixtures, topics = _normalised(mixtures, axis=1), _normalised(topics, axis=0)
        return {"topics": topics, "shares": _normalised(shares, axis=0)}

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return GroupedModel(catalogue, arrays, partial(_Model, self))


def _normalised(amounts: Floats, *, axis: int) -> Floats:
    amounts = np.maximum(amounts, FLOOR)
    shares: Floats = amounts / amounts.sum(axis=axis, keepdims=True)
    return shares


class _Model(CollaborativeModel):
    def __init__(self, strategy: Plsi, group: Group, arrays: Arrays) -> None:
        super().__init__(strategy, group, arrays)
        self._topics: Floats = arrays["topics"]  # P(item | topic)
        self._shares: Floats = arrays["shares"]  # P(topic)

    def _fold_in(self, taste: Taste) -> Floats:
        """Likes × topics, summing to the person's mixture: the same iteration, with the topics held still."""
        weights = _normalised(taste.weights.astype(np.float64), axis=0)[:, None]
        topics, mixture = self._topics[taste.columns], self._shares
        for _ in range(FOLDING_STEPS):
            parts: Floats = topics * mixture
            parts *= weights / parts.sum(axis=1, keepdims=True)
            mixture = np.maximum(parts.sum(axis=0), FLOOR)
        return parts

    def score_span(self, taste: Taste, span: slice) -> Floats:
        scores: Floats = self._topics[span] @ self._fold_in(taste).sum(axis=0)
        return scores

    def terms(self, taste: Taste, columns: Ints) -> Floats:
        return self._fold_in(taste) @ self._topics[columns].T
