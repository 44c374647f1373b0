"""A profile: the weighted articles that a strategy is asked about."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from segue.storage import Floats, Ints


class Profile(NamedTuple):
    """Distinct nodes of a `Catalogue`, each with a weight: 1 for a plain like, -1 for a plain dislike.

    A weight of 0 means seen, with no opinion. No node of a profile is ever recommended to it.
    """

    nodes: Ints
    weights: Floats
    stars: Floats | None = None  # the ratings as given, for strategies that predict ratings
    times: Ints | None = None  # Unix seconds, 0 where unknown, for discounting old likes
    ignored: Mapping[int, int] | None = None  # how often each node was lately shown, to no effect

    @classmethod
    def of(cls, weights: Mapping[int, float]) -> Profile:
        return cls(np.array(list(weights), np.intp), np.array(list(weights.values()), np.float32))
