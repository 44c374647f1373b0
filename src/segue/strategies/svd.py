"""Latent semantic indexing (thesis, section 2.5.1.2): a profile projected on singular vectors."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from segue.domains import Catalogue
from segue.errors import CannotServeError
from segue.storage import Arrays, Floats, Ints
from segue.strategies.base import Model
from segue.strategies.helpers.collaborative import Collaborative, CollaborativeModel, Community, Taste
from segue.strategies.helpers.grouped import Group, GroupedModel
from segue.strategies.helpers.settings import Count, Whole


@dataclass(frozen=True, kw_only=True)
class Svd(Collaborative):
    name = "svd"

    factors: Count = 32
    seed: Whole = 0

    def fit_community(self, community: Community) -> Arrays:
        from scipy.sparse.linalg import svds

        if min(community.signed.shape) < 2:
            raise CannotServeError(f"svd needs two members and two items in {community.group}.")
        # Near full rank a projection changes nothing, so it would only give the profile back.
        factors = min(self.factors, max(1, min(community.signed.shape) // 4))
        vectors: Floats = svds(community.signed, factors, rng=self.seed)[2]
        return {"vectors": np.ascontiguousarray(vectors.T, np.float32)}

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return GroupedModel(catalogue, arrays, partial(_Model, self))


class _Model(CollaborativeModel):
    def __init__(self, strategy: Svd, group: Group, arrays: Arrays) -> None:
        super().__init__(strategy, group, arrays)
        self._vectors: Floats = arrays["vectors"]

    def score_span(self, taste: Taste, span: slice) -> Floats:
        return self._vectors[span] @ (taste.weights @ self._vectors[taste.columns])

    def terms(self, taste: Taste, columns: Ints) -> Floats:
        return taste.weights[:, None] * self._vectors[taste.columns] @ self._vectors[columns].T
