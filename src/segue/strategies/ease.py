"""EASE (Steck, 2019): ridge regression of each item's ratings on those of all the others.

With H = XᵀX (XᵀX + λI)⁻¹, a like of item i adds H[i, j] / (1 − H[j, j]) to item j.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from segue.domains import Catalogue
from segue.errors import CannotServeError
from segue.storage import Arrays, Floats, Ints
from segue.strategies.base import Model
from segue.strategies.helpers.collaborative import Collaborative, CollaborativeModel, Community, Taste
from segue.strategies.helpers.grouped import Group, GroupedModel
from segue.strategies.helpers.memory import require_memory
from segue.strategies.helpers.settings import Positive

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BLOCK = 512  # rows of a Gram matrix that are held in sparse form at a time


@dataclass(frozen=True, kw_only=True)
class Ease(Collaborative):
    name = "ease"

    penalty: Positive = 200.0

    def fit_community(self, community: Community) -> Arrays:
        from scipy.linalg import blas, lapack

        ratings = community.signed
        members, items = ratings.shape
        side = min(members, items)
        # One matrix of single floats where there are more members than items, and two where there are fewer.
        cells = side * (side + 4 * BLOCK) + (members * items if members < items else 0)
        require_memory(4 * cells, by=self.name, domains=f"the {items:,} items of {community.group}")
        if members < items:
            # H = FᵀF, where F = L⁻¹X and LLᵀ = XXᵀ + λI (Woodbury), so nothing is items × items.
            factors = ratings.toarray(order="F")
            factors = blas.strsm(1.0, self._cholesky(ratings), factors, lower=True, overwrite_b=True).T
            return {"factors": factors, "leverages": np.einsum("ij,ij->i", factors, factors)}
        hat = lapack.spotri(self._cholesky(ratings.T.tocsr()), lower=True, overwrite_c=True)[0].T
        for start in range(0, items, BLOCK):  # LAPACK fills one triangle
            rows = slice(start, start + BLOCK)
            hat[rows, :start] = hat[:start, rows].T
            hat[rows, rows] += np.triu(hat[rows, rows], 1).T
        hat *= -self.penalty
        hat.flat[:: items + 1] += 1
        return {"hat": hat, "leverages": hat.diagonal().copy()}

    def _cholesky(self, rows: csr_array[Any]) -> Floats:
        """The lower factor of the rows' Gram matrix plus the penalty, in the Fortran order of LAPACK."""
        from scipy.linalg import lapack

        size, columns = rows.shape[0], rows.T.tocsr()
        gram = np.zeros((size, size), np.float32)
        for start in range(0, size, BLOCK):
            (rows[start : start + BLOCK] @ columns).toarray(out=gram[start : start + BLOCK])
        gram.flat[:: size + 1] += self.penalty
        lower, failed = lapack.spotrf(gram.T, lower=True, overwrite_a=True)
        if failed:
            raise CannotServeError(
                f"ease's penalty of {self.penalty:g} is too small for these ratings. Raise it."
            )
        return np.asarray(lower)

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return GroupedModel(catalogue, arrays, partial(_Model, self))


class _Model(CollaborativeModel):
    def __init__(self, strategy: Ease, group: Group, arrays: Arrays) -> None:
        super().__init__(strategy, group, arrays)
        self._factored = "factors" in arrays
        self._rows = arrays["factors" if self._factored else "hat"]
        self._leverages = arrays["leverages"]
        self._scales: Floats = 1 / np.maximum(1 - self._leverages, np.finfo(np.float32).eps)

    def score_span(self, taste: Taste, span: slice) -> Floats:
        scores: Floats = taste.weights @ self._rows[taste.columns]
        if self._factored:
            scores = self._rows @ scores
        scores[taste.columns] -= taste.weights * self._leverages[taste.columns]  # no item predicts itself
        return scores[span] * self._scales[span]

    def terms(self, taste: Taste, columns: Ints) -> Floats:
        rows = self._rows[taste.columns]
        hat = rows @ self._rows[columns].T if self._factored else rows[:, columns]
        terms: Floats = taste.weights[:, None] * hat * self._scales[columns]
        return terms
