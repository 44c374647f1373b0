"""Naive Bayes (thesis, section 2.5.2.1): each like is independent evidence for or against an item.

The score is log P(r) + Σ log (P(u | r) / P(u)) over the likes u. Smoothing pulls each P(u | r) towards P(u):

    P(u | r) = (likers of both + smoothing · P(u)) / (likers of r + smoothing)
"""

from dataclasses import dataclass

import numpy as np

from segue.storage import Arrays, Floats, Ints
from segue.storage.sparse import Sparse
from segue.strategies.helpers.collaborative import Collaborative, CollaborativeModel, Community, Rated
from segue.strategies.helpers.grouped import Group
from segue.strategies.helpers.memory import require_memory
from segue.strategies.helpers.settings import Positive

BYTES_PER_PAIR = 16  # a column number of up to 8 bytes, a value, and one temporary


@dataclass(frozen=True, kw_only=True)
class Bayes(Collaborative):
    name = "bayes"

    smoothing: Positive = 1000.0  # imaginary average likers of each item; at most the community's size

    def fit_community(self, community: Community) -> Arrays:
        likes = community.likes()
        likes.data[:] = 1
        members, items = likes.shape
        by_item = likes.T.tocsr()
        pairs = np.minimum(by_item @ np.diff(likes.indptr).astype(np.float64), items).sum()
        require_memory(
            BYTES_PER_PAIR * pairs, by=self.name, domains=f"the {items:,} items of {community.group}"
        )
        likers, smoothing = np.diff(by_item.indptr), min(self.smoothing, members)
        priors = (likers + 0.5) / (members + 1)
        # The ratio splits into a part for pairs that somebody likes, and a part that depends on r alone.
        together = by_item @ likes
        together.data /= (smoothing * priors).astype(np.float32).repeat(np.diff(together.indptr))
        np.log1p(together.data, out=together.data)
        apart = -np.log1p(likers / smoothing)
        return Sparse.of(together).save("together") | {"apart": apart, "log_priors": np.log(priors)}

    def open_group(self, group: Group, arrays: Arrays) -> CollaborativeModel:
        return _Model(self, group, arrays)


class _Model(CollaborativeModel):
    def __init__(self, strategy: Bayes, group: Group, arrays: Arrays) -> None:
        super().__init__(strategy, group, arrays)
        self._together = Sparse.load("together", arrays)
        self._apart: Floats = arrays["apart"]
        self._log_priors: Floats = arrays["log_priors"]

    def score_span(self, rated: Rated, span: slice) -> Floats:
        together = self._together.combine(rated.columns, rated.weights, self.group.width)[span]
        if not together.any():
            return together  # no evidence: the prior alone would be the popular list
        return self._log_priors[span] + together + float(rated.weights.sum()) * self._apart[span]

    def terms(self, rated: Rated, columns: Ints) -> Floats:
        return rated.weights[:, None] * (self._together.block(rated.columns, columns) + self._apart[columns])
