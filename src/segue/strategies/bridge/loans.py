"""An item that nobody has rated has no community and, as a rule, few links. Likes near it lend it theirs."""

from typing import NamedTuple

import numpy as np

from segue.describing.meaning import usual_length
from segue.storage import Floats, Ints
from segue.storage.lists import Lists
from segue.storage.sparse import reciprocal
from segue.strategies.bridge import Bridge
from segue.strategies.helpers.shrinkage import known


class Lenders(NamedTuple):
    """What each item of a domain can lend."""

    credit: Floats  # times a nearness squared, this is the community's answer
    close: Floats  # the nearness of its close neighbours

    @classmethod
    def of(cls, community: Lists, near: Lists, few: int) -> "Lenders":
        """What is as near as any item gets a close partner's answer."""
        nearest = near.values.max(axis=1)
        credit = _largest(community.values, few).min(axis=1) / nearest.clip(min=usual_length(nearest)) ** 2
        return cls(credit, _largest(near.values, few).mean(axis=1) * (credit > 0))

    def take(self, items: Ints) -> "Lenders":
        return Lenders(self.credit[items], self.close[items])

    def lend(
        self, nearness: Floats, nearest: Floats, to_anchors: Floats, expected: Floats, settings: Bridge
    ) -> tuple[Floats, Floats]:
        """Lenders × borrowers: their nearness, and the community's answer.

        A borrower becomes a close neighbour of its *anchor*, the nearest rated item, and at a guess of the
        lenders that are close to the anchor. `nearest` is its own nearness to that. It gets as much of an
        answer as would be known of an item with the likes that are `expected` of it.
        """
        close = self.close[:, None]
        through = np.minimum(to_anchors * reciprocal(close), 1) * nearest
        fits = (nearness + settings.guess * (through - nearness).clip(min=0)) / nearest.clip(min=1)
        nearness = np.maximum(nearness, close * np.minimum(fits, 1))
        return nearness, self.credit[:, None] * nearness**2 * known(expected, settings.few)


def _largest(values: Floats, count: int) -> Floats:
    """In each row, filled out with zeros."""
    largest: Floats = np.partition(np.pad(values, [(0, 0), (0, count)]), -count, axis=1)[:, -count:]
    return largest
