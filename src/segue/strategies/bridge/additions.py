"""Scoring items that came after the build, beside those that it has."""

from collections.abc import Sequence

import numpy as np

from segue.storage import Floats, Ints
from segue.storage.sparse import Sparse
from segue.strategies.bridge.newcomers import Newcomer
from segue.strategies.bridge.target import Likes, Target, Weights


class Additions:
    """Some new items of one domain. Their prior is zero: that of an unrated item of usual standing."""

    def __init__(self, newcomers: Sequence[Newcomer], target: Target, slots: int) -> None:
        self.newcomers, self._target = newcomers, target
        self._meanings = np.stack([newcomer.thing.meaning for newcomer in newcomers])
        self._places = np.stack([newcomer.place(target) for newcomer in newcomers], axis=1)
        # Nearness is symmetric, so the items that are nearest to a new one are the likes that lift it.
        rows, nearness = (
            np.concatenate(part) for part in zip(*((n.rows, n.nearness) for n in newcomers), strict=True)
        )
        items = np.arange(len(newcomers)).repeat([len(newcomer.rows) for newcomer in newcomers])
        self._near = Sparse.strongest(rows + 1, items, nearness, size=slots, length=len(newcomers))

    def contributions(self, likes: Likes, weights: Weights, meanings: Floats, items: Ints) -> Floats:
        """As `Target.contributions`, given each like's meaning in full."""
        near = np.maximum(self._near.block(likes.slots, items), meanings @ self._meanings[items].T)
        near *= 1 - likes.familiar[:, None] * (1 - self._target.kept_if_unrated)
        added: Floats = (
            weights.pulls[:, None] * near + self._target.weighted(likes, weights) @ self._places[:, items]
        )
        return added
