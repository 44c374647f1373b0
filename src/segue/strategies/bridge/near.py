"""Nearness: how close two things are in meaning, plus the concepts that they share."""

from functools import cached_property

import numpy as np

from segue.storage import Arrays, Floats, Ints
from segue.storage.lists import Lists
from segue.storage.sparse import Sparse
from segue.strategies.bridge import Bridge
from segue.vocabulary.features import Vectors

_CELLS = 1 << 20  # pairs that are compared at a time: about one processor cache
_ROUNDING = np.finfo(np.float16).resolution  # what unrelated things can come to


class Nearness:
    """Finds one domain's nearest items to anything that has been described."""

    def __init__(self, arrays: Arrays, meanings: Floats, settings: Bridge) -> None:
        self._postings = Sparse.load("postings", arrays)  # concepts × items, weighted
        self._reach: Ints = arrays["reach"]
        self.axes: Floats = arrays["axes"]  # along which its items' meanings differ most
        self.is_latent: bool = arrays["is_latent"].item()
        self._native = settings.same * arrays["usual_length"].item()
        self._meanings, self._settings = meanings, settings

    def facing(self, meanings: Floats) -> Floats:
        """Meanings along the domain's axes, at length one, or less for those that it has little of.

        Such likes then agree less, and leave more of the list to what is widely liked.
        """
        along = meanings @ self.axes
        scaled: Floats = along / np.maximum(np.sqrt(np.vecdot(along, along)), self._native)[..., None]
        return scaled

    def likeness(self, meanings: Floats) -> Floats:
        """What tells how far two likes agree.

        Too little of a latent meaning faces another domain for that, so it counts whole, but shorter.
        """
        facing = self.facing(meanings)
        if not self.is_latent:
            return facing
        lengths = np.sqrt(np.vecdot(facing, facing)).clip(min=self._settings.same)
        shortened: Floats = meanings * lengths[..., None]
        return shortened

    def lists(self, concepts: Vectors, meanings: Floats, familiar: Floats | None = None) -> Lists:
        """For each of some things, its nearest items. `concepts` is in order of owner.

        `familiar` is how well the domain's own community knows each.
        """
        size = max(_CELLS // len(self._reach), self._settings.length)
        blocks = []
        for start in range(0, len(meanings), size):
            rows = slice(start, start + size)
            known = None if familiar is None else familiar[rows, None]
            blocks.append(self._block(concepts.between(start, start + size), meanings[rows], known))
        return Lists.join(blocks)

    def _block(self, concepts: Vectors, meanings: Floats, familiar: Floats | None) -> Lists:
        entries, items, values = self._postings.entries(concepts.concepts)
        if not len(items) and not meanings.any():
            return Lists.empty(len(meanings), min(self._settings.length, len(self._reach)))
        candidates, theirs = self._reach, self._in_reach
        if len(candidates) < len(self._meanings):  # a shared concept reaches any item
            candidates = np.union1d(candidates, items)
            items, theirs = candidates.searchsorted(items), self._meanings[candidates]
        if familiar is not None:  # inside one domain all meanings are close, and concepts tell more
            meanings = meanings * (1 - familiar * np.float32(1 - self._settings.inside**0.5))
        nearness = meanings @ theirs.T
        cells = concepts.owners.take(entries) * len(candidates) + items
        np.add.at(nearness.ravel(), cells, values * concepts.weights.take(entries))
        if familiar is not None:  # and so many concepts are shared that half is enough
            nearness *= 1 - familiar / 2
        places, values = Lists.of_rows(nearness, length=min(self._settings.length, len(self._reach)))
        return Lists(candidates.take(places), values * (values > _ROUNDING))

    @cached_property
    def _in_reach(self) -> Floats:
        return self._meanings if len(self._reach) == len(self._meanings) else self._meanings[self._reach]
