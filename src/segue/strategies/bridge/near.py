"""Nearness: how close two things are in meaning, plus the concepts that they share."""

from functools import cached_property

import numpy as np

from segue.storage import Arrays, Floats, Ints
from segue.storage.lists import Lists
from segue.storage.sparse import Sparse
from segue.storage.threads import Mapper
from segue.strategies.bridge import Bridge
from segue.vocabulary.features import Vectors

_CELLS = 1 << 20  # pairs that are compared at a time: about one processor cache
ROUNDING = np.finfo(np.float16).resolution  # what unrelated things can come to


class Nearness:
    """Finds the nearest of some items to anything that has been described."""

    def __init__(self, arrays: Arrays, meanings: Floats, settings: Bridge, *, latent: bool) -> None:
        """`latent` meanings come from the concepts, not from an encoder, and broad ones rule them."""
        self._postings = Sparse.load("postings", arrays)  # concepts × items, weighted
        self._reach: Ints = arrays["reach"]  # the items that are compared by meaning too
        self._meanings, self._settings = meanings, settings
        self._length = min(settings.length, len(self._reach))
        self.weight = np.float32(settings.guess if latent else 1)  # of meanings

    def lists(self, concepts: Vectors, meanings: Floats, *, mapper: Mapper = map) -> Lists:
        """For each of some things, its nearest items. `concepts` is in order of owner."""
        size = max(_CELLS // len(self._reach), self._length)

        def block(start: int) -> Lists:
            return self._block(concepts.between(start, start + size), meanings[start : start + size])

        return Lists.join(mapper(block, range(0, len(meanings), size)))

    def _block(self, concepts: Vectors, meanings: Floats) -> Lists:
        entries, items, values = self._postings.entries(concepts.concepts)
        if not len(items) and not meanings.any():
            return Lists.empty(len(meanings), self._length)
        candidates, nearness = self._reach, (meanings * self.weight) @ self._in_reach
        if len(candidates) < len(self._meanings):  # a shared concept reaches any item
            columns = np.full(len(self._meanings), -1, np.int32)
            columns[items] = 0
            columns[candidates] = -1
            candidates = np.concatenate([candidates, (columns == 0).nonzero()[0].astype(np.int32)])
            columns[candidates] = np.arange(len(candidates))
            items = columns[items]
            nearness = np.pad(nearness, [(0, 0), (0, len(candidates) - len(self._reach))])
        cells = concepts.owners.take(entries) * len(candidates) + items
        # Pages also share what says nothing of them, such as a list of prize winners.
        backing = self._settings.close + nearness.take(cells).clip(min=0)
        np.add.at(nearness.ravel(), cells, values * concepts.weights.take(entries) * backing)
        places, values = Lists.of_rows(nearness, length=self._length)
        return Lists(candidates.take(places), values * (values > ROUNDING))

    @cached_property
    def _in_reach(self) -> Floats:
        return (self._meanings if len(self._reach) == len(self._meanings) else self._meanings[self._reach]).T


def facing(meanings: Floats, axes: Floats) -> Floats:
    """Meanings along a domain's axes, at length one, or less for those that it has little of.

    Such likes then agree less, and leave more of the list to what is widely liked.
    """
    along = meanings @ axes
    scaled: Floats = along / np.maximum(np.sqrt(np.vecdot(along, along)), 1)[..., None]
    return scaled
