"""Things that the build has no row for: other articles, free text, and items that came after it.

Each is described on the spot. It takes its taste, and its meaning if no encoder gives one, from the items
that are nearest to it.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from segue.describing.describer import Describer
from segue.describing.meaning import unit
from segue.describing.subjects import Subject
from segue.describing.ties import Thing, Ties
from segue.storage import Floats, Ints
from segue.storage.lists import Lists
from segue.strategies.bridge.target import Likes, Target


class Newcomer(NamedTuple):
    thing: Thing
    rows: Ints  # of the nearest items of each domain in turn
    nearness: Floats  # to each of those
    near: Mapping[str, Lists]  # the same by domain, as a row of `Likes.near`

    def enter(self, likes: Likes, place: int, target: Target) -> None:
        """Write it into a profile's likes."""
        near = self.near[target.domain.name]
        likes.tastes[place] = _blend(self.nearness, target.likes(self.rows + 1).tastes)
        likes.meanings[place] = target.nearness.facing(self.thing.meaning) * near.values.any()
        likes.likeness[place] = target.nearness.likeness(self.thing.meaning) * near.values.any()
        likes.near.items[place], likes.near.values[place] = near

    def place(self, target: Target) -> Floats:
        """Where it would lie among the target's items."""
        near = self.near[target.domain.name]
        return np.concatenate(
            [_blend(near.values, target.places(near.items)), self.thing.meaning @ target.nearness.axes]
        )


class Reception(NamedTuple):
    """What it takes to describe newcomers."""

    describer: Describer
    ties: Ties
    targets: Mapping[str, Target]
    meanings: Floats  # of the items, by row

    def introduce(self, subjects: Sequence[Subject], *, encode: bool) -> list[Newcomer]:
        """Without `encode`, nothing heavier than NumPy is loaded."""
        concepts = self.describer.read(subjects)
        vectors = self.describer.vectors(concepts).by_owner()

        def nearest(meanings: Floats) -> tuple[dict[str, Lists], Ints, Floats]:
            near = {name: target.nearness.lists(vectors, meanings) for name, target in self.targets.items()}
            rows = np.hstack([lists.items + self.targets[name].span.start for name, lists in near.items()])
            return near, rows, np.hstack([lists.values for lists in near.values()])

        meanings = self.describer.meanings(concepts) if encode else None
        if meanings is None:
            _, rows, nearness = nearest(np.zeros((len(subjects), self.meanings.shape[1]), np.float32))
            meanings = unit(np.stack(list(map(_blend, nearness, map(self.meanings.__getitem__, rows)))))
        near, rows, nearness = nearest(meanings)
        return [
            Newcomer(
                thing, rows[n], nearness[n], {name: lists.take(np.array(n)) for name, lists in near.items()}
            )
            for n, thing in enumerate(self.ties.newcomers(concepts, meanings))
        ]


def _blend(nearness: Floats, vectors: Floats) -> Floats:
    """A mean in which the nearest count for much more than the rest."""
    weights = nearness**2
    mean: Floats = weights @ vectors / (weights.sum() or 1)
    return mean
