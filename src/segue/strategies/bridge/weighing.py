"""How much each like of a profile counts, by how far it agrees with the others.

Three films on one theme say what someone wants. A mixed bag of hits says little, and is better served by
what is widely liked, beside the few things that each is closely tied to.
"""

from functools import partial

import numpy as np

from segue.storage import Floats
from segue.strategies.base import DEFAULT_ADVENTURE
from segue.strategies.bridge import Bridge
from segue.strategies.bridge.target import Likes, Weights

_number = partial(np.array, dtype=np.float32)
_ONE = _number(1)


class Scales:
    """Weighs profiles at one adventure. Its numbers are arrays, with which NumPy is twice as quick."""

    def __init__(self, settings: Bridge, has_tastes: bool, adventure: float) -> None:
        self._most = _number(settings.focus * adventure / DEFAULT_ADVENTURE)
        self._slope = _number(1 / (settings.same - settings.alike))
        self._alike, self._nearness = _number(settings.alike), _number(settings.nearness)
        self._many = _number(np.log1p(settings.many))
        self._doubt, self._grip, self._has_tastes = settings.doubt, _number(settings.grip), has_tastes

    def weigh(self, likes: Likes, weights: Floats) -> tuple[Weights, Floats]:
        """Each like's weights, and its agreement: its mean cosine with the profile, itself included.

        Arrays may have a first axis of profiles.
        """
        sizes = np.abs(weights)
        mass = np.add.reduce(sizes, -1, keepdims=True, initial=self._doubt)
        shares = weights / mass
        kept = shares
        if np.count_nonzero(likes.fans):
            kept = shares * self.kept(likes, np.vecdot(sizes, likes.fans)[..., None])
            if not np.count_nonzero(kept):
                return Weights(kept, kept, shares, kept[..., :1].copy()), kept
        sizes = np.abs(shares)
        agreeing = np.matvec(likes.likeness, np.vecmat(sizes, likes.likeness))
        least = sizes * self._grip if self._has_tastes else _ONE  # then nearness is all there is
        focus = np.maximum((agreeing - self._alike) * self._slope, least)
        focus = np.minimum(focus, _ONE) * self._most
        whole = np.vecdot(kept, focus)[..., None]
        return Weights(kept, kept * (focus + self._nearness), shares, whole), agreeing

    def kept(self, likes: Likes, fans: Floats) -> Floats:
        """What is left of each like's taste and nearness, in a profile with so many fans in the target."""
        kept: Floats = _ONE - np.sign(likes.fans) * np.sqrt(np.minimum(np.log1p(fans) / self._many, _ONE))
        return kept
