"""EASE (Steck, 2019): ridge regression of each item's ratings on those of all the others.

With H = XᵀX (XᵀX + λI)⁻¹, a like of item i adds H[i, j] / (1 − H[j, j]) to item j.
"""

from dataclasses import dataclass

import numpy as np

from segue.storage import Arrays, Floats, Ints
from segue.strategies.helpers.collaborative import Collaborative, CollaborativeModel, Community, Rated
from segue.strategies.helpers.grouped import Group
from segue.strategies.helpers.memory import require_memory
from segue.strategies.helpers.settings import Positive


@dataclass(frozen=True, kw_only=True)
class Ease(Collaborative):
    name = "ease"

    penalty: Positive = 200.0

    def fit_community(self, community: Community) -> Arrays:
        from scipy.linalg import blas

        from segue.strategies.helpers.ridge import BLOCK, cholesky, gram_of, precision

        ratings = community.signed
        members, items = ratings.shape
        side = min(members, items)
        # One matrix of single floats where there are more members than items, and two where there are fewer.
        cells = side * (side + 4 * BLOCK) + (members * items if members < items else 0)
        require_memory(4 * cells, by=self.name, domains=f"the {items:,} items of {community.group}")
        if members < items:
            # H = FᵀF, where F = L⁻¹X and LLᵀ = XXᵀ + λI (Woodbury), so nothing is items × items.
            lower = cholesky(gram_of(ratings), self.penalty)
            factors = blas.strsm(1.0, lower, ratings.toarray(order="F"), lower=True, overwrite_b=True).T
            return {"factors": factors, "leverages": np.einsum("ij,ij->i", factors, factors)}
        hat = precision(gram_of(ratings.T.tocsr()), self.penalty)
        hat *= -self.penalty
        hat.flat[:: items + 1] += 1
        return {"hat": hat, "leverages": hat.diagonal().copy()}

    def open_group(self, group: Group, arrays: Arrays) -> CollaborativeModel:
        return _Model(self, group, arrays)


class _Model(CollaborativeModel):
    def __init__(self, strategy: Ease, group: Group, arrays: Arrays) -> None:
        super().__init__(strategy, group, arrays)
        self._factored = "factors" in arrays
        self._rows = arrays["factors" if self._factored else "hat"]
        self._leverages = arrays["leverages"]
        self._scales: Floats = 1 / np.maximum(1 - self._leverages, np.finfo(np.float32).eps)

    def score_span(self, rated: Rated, span: slice) -> Floats:
        scores: Floats = rated.weights @ self._rows[rated.columns]
        if self._factored:
            scores = self._rows @ scores
        scores[rated.columns] -= rated.weights * self._leverages[rated.columns]  # no item predicts itself
        return scores[span] * self._scales[span]

    def terms(self, rated: Rated, columns: Ints) -> Floats:
        rows = self._rows[rated.columns]
        hat = rows @ self._rows[columns].T if self._factored else rows[:, columns]
        terms: Floats = rated.weights[:, None] * hat * self._scales[columns]
        return terms
