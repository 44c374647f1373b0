"""Scoring items that came after the build, beside those that it has."""

from collections.abc import Sequence

import numpy as np

from segue.storage import Floats, Ints
from segue.storage.lists import Lists
from segue.storage.sparse import Sparse
from segue.strategies.bridge.loans import lenders
from segue.strategies.bridge.newcomers import Newcomer
from segue.strategies.bridge.target import Likes, Target, Weights, logged_parts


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
        near = Lists(*map(np.stack, zip(*(each.near[target.domain.name] for each in newcomers), strict=True)))
        near = near._replace(items=near.items + target.span.start + 1)
        self._lenders = lenders(np.arange(len(newcomers)), near, size=slots, length=len(newcomers))
        self._usual = np.zeros(slots, np.float32)
        self._usual[1:][target.span] = target.usual

    def contributions(self, likes: Likes, weights: Weights, meanings: Floats, items: Ints) -> Floats:
        """As `Target.contributions`, given each like's meaning in full."""
        near = np.maximum(self._near.block(likes.slots, items), meanings @ self._meanings[items].T)
        added = (weights.pulls * self._target.kept(weights))[:, None] * near
        added += self._target.weighted(likes, weights) @ self._places[:, items]
        lent = (weights.shares * self._usual[likes.slots])[:, None] * self._lenders.block(likes.slots, items)
        return added + logged_parts(lent)
