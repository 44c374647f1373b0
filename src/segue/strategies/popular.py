"""The most liked items, the same for everyone: the baseline that any strategy has to beat."""

from dataclasses import dataclass

import numpy as np

from segue.domains import Catalogue
from segue.errors import CannotServeError
from segue.storage import Arrays, Floats
from segue.strategies.base import Model, Query, Strategy


@dataclass(frozen=True)
class Popular(Strategy):
    name = "popular"

    def fit(self, catalogue: Catalogue) -> Arrays:
        return {}  # the catalogue already counts likes

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return _PopularModel()


class _PopularModel(Model):
    def score(self, query: Query) -> Floats:
        if not query.domain.likes.any():
            raise CannotServeError(
                f"popular needs ratings, and {query.domain.name} has none. Use bridge.", "no-ratings"
            )
        return query.domain.likes.astype(np.float32)
