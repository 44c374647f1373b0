"""Scoring items that came after the build, beside those that it has."""

from collections.abc import Sequence

import numpy as np

from segue.storage import Floats, Ints
from segue.storage.lists import Lists
from segue.storage.sparse import Sparse
from segue.strategies.bridge import Bridge
from segue.strategies.bridge.newcomers import Newcomer
from segue.strategies.bridge.target import Likes, Target, Weights, logged_parts, weighted


class Additions:
    """Some new items of one domain. Their prior is zero: that of an unrated item of usual standing."""

    def __init__(
        self, newcomers: Sequence[Newcomer], target: Target, rows_built: int, settings: Bridge
    ) -> None:
        self.newcomers, self._target, self._settings = newcomers, target, settings
        near = Lists(*map(np.stack, zip(*(each.near[target.domain.name] for each in newcomers), strict=True)))
        self._anchors = near._replace(values=near.values * (target.domain.likes[near.items] > 0)).largest(1)
        self._meanings = np.stack([newcomer.thing.meaning for newcomer in newcomers])
        self._places = np.stack([newcomer.place(target) for newcomer in newcomers], axis=1)
        # Nearness is symmetric, so the items that are nearest to a new one are the likes that lift it.
        rows = np.concatenate([newcomer.rows for newcomer in newcomers])
        nearness = np.concatenate([newcomer.nearness for newcomer in newcomers])
        items = np.arange(len(newcomers)).repeat([len(newcomer.rows) for newcomer in newcomers])
        self._near = Sparse.strongest(rows + 1, items, nearness, size=rows_built + 1, length=len(newcomers))

    def contributions(self, likes: Likes, weights: Weights, meanings: Floats, items: Ints) -> Floats:
        """As `Target.contributions`, given each like's meaning in full."""
        cosines = self._target.nearness.weight * meanings @ self._meanings[items].T
        near = np.maximum(self._near.block(likes.slots, items), cosines)
        own = (likes.fans > 0).nonzero()[0]
        lenders = self._target.lenders.take(likes.slots[own] - 1 - self._target.span.start)
        anchors, nearest = (each[items, 0] for each in self._anchors)
        distinct, places = np.unique(anchors, return_inverse=True)
        to_anchors = likes.near.take(own).block(distinct)[:, places]
        near[own], answers = lenders.lend(
            near[own], nearest, to_anchors, np.ones_like(nearest), self._settings
        )
        added = weights.pulls[:, None] * near + weighted(likes, weights) @ self._places[:, items]
        added[own] += logged_parts(weights.answers[own, None] * answers)
        return added
