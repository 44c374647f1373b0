"""Probabilistic latent semantic indexing (thesis, section 2.5.2.2): a person is a mixture of topics."""

from dataclasses import dataclass

import numpy as np

from segue.storage import Arrays, Floats, Ints
from segue.strategies.helpers.collaborative import Collaborative, CollaborativeModel, Community, Rated
from segue.strategies.helpers.grouped import Group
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

    def open_group(self, group: Group, arrays: Arrays) -> CollaborativeModel:
        return _Model(self, group, arrays)


def _normalised(amounts: Floats, *, axis: int) -> Floats:
    amounts = np.maximum(amounts, FLOOR)
    shares: Floats = amounts / amounts.sum(axis=axis, keepdims=True)
    return shares


class _Model(CollaborativeModel):
    """Its `topics` are P(item | topic), and its `shares` P(topic)."""

    def _fold_in(self, rated: Rated) -> Floats:
        """Likes × topics, summing to the person's mixture: the same iteration, with the topics held still."""
        weights = _normalised(rated.weights.astype(np.float64), axis=0)[:, None]
        topics, mixture = self.arrays["topics"][rated.columns], self.arrays["shares"]
        for _ in range(FOLDING_STEPS):
            parts: Floats = topics * mixture
            parts *= weights / parts.sum(axis=1, keepdims=True)
            mixture = np.maximum(parts.sum(axis=0), FLOOR)
        return parts

    def score_span(self, rated: Rated, span: slice) -> Floats:
        scores: Floats = self.arrays["topics"][span] @ self._fold_in(rated).sum(axis=0)
        return scores

    def terms(self, rated: Rated, columns: Ints) -> Floats:
        topics: Floats = self.arrays["topics"]
        return self._fold_in(rated) @ topics[columns].T
