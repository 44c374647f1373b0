"""An item that nobody has rated has no community and, as a rule, few links. Likes near it lend it theirs."""

from typing import NamedTuple

import numpy as np

from segue.describing.meaning import usual_length
from segue.storage import Floats, Ints
from segue.storage.lists import Lists


class Lenders(NamedTuple):
    """What each item of a domain can lend."""

    credit: Floats  # times a nearness squared, this is the community's answer
    close: Floats  # the nearness of its close neighbours

    @classmethod
    def of(cls, community: Lists, near: Lists, few: int) -> "Lenders":
        """What is as near as any item gets a close partner's answer."""
        nearest = near.values.max(axis=1)
        credit = _largest(community.values, few) / nearest.clip(min=usual_length(nearest)) ** 2
        return cls(credit, _largest(near.values, few) * (credit > 0))

    def take(self, items: Ints) -> "Lenders":
        return Lenders(self.credit[items], self.close[items])

    def lend(self, nearness: Floats, nearest: Floats) -> tuple[Floats, Floats]:
        """Lenders × borrowers: their nearness, and the community's answer.

        `nearest` is each borrower's nearness to its nearest rated item, whose close neighbour it becomes.
        """
        fits = np.minimum(nearness / nearest.clip(min=1), 1) ** 2
        nearness = np.maximum(nearness, self.close[:, None] * fits)
        return nearness, self.credit[:, None] * nearness**2


def _largest(values: Floats, place: int) -> Floats:
    """In each row, or zero."""
    largest: Floats = np.partition(np.pad(values, [(0, 0), (0, place)]), -place, axis=1)[:, -place]
    return largest
