"""Latent semantic indexing (thesis, section 2.5.1.2): a profile projected on singular vectors."""

from dataclasses import dataclass

import numpy as np

from segue.errors import CannotServeError
from segue.storage import Arrays, Floats, Ints
from segue.strategies.helpers.collaborative import Collaborative, CollaborativeModel, Community, Rated
from segue.strategies.helpers.grouped import Group
from segue.strategies.helpers.settings import Count, Whole


@dataclass(frozen=True, kw_only=True)
class Svd(Collaborative):
    name = "svd"

    factors: Count = 32
    seed: Whole = 0

    def fit_community(self, community: Community) -> Arrays:
        from scipy.sparse.linalg import svds

        if min(community.signed.shape) < 2:
            raise CannotServeError(f"svd needs two members and two items in {community.group}.", "no-ratings")
        # Near full rank a projection changes nothing, so it would only give the profile back.
        factors = min(self.factors, max(1, min(community.signed.shape) // 4))
        _, _, vectors = svds(community.signed, factors, rng=self.seed)
        return {"vectors": np.ascontiguousarray(vectors.T, np.float32)}

    def open_group(self, group: Group, arrays: Arrays) -> CollaborativeModel:
        return _Model(self, group, arrays)


class _Model(CollaborativeModel):
    def score_span(self, rated: Rated, span: slice) -> Floats:
        vectors: Floats = self.arrays["vectors"]
        return vectors[span] @ (rated.weights @ vectors[rated.columns])

    def terms(self, rated: Rated, columns: Ints) -> Floats:
        vectors: Floats = self.arrays["vectors"]
        return rated.weights[:, None] * vectors[rated.columns] @ vectors[columns].T
