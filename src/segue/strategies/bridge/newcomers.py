"""Things that the build has no row for: other articles, free text, and items that came after it.

Each is described on the spot. It takes its taste, and its meaning if no encoder gives one, from the items
that are nearest to it.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from segue.describing.describer import Describer
from segue.describing.meaning import unit
from segue.describing.subjects import Subject, article_as_subject
from segue.describing.ties import Thing, Ties
from segue.storage import Floats, Ints
from segue.storage.lists import Lists
from segue.strategies.bridge.near import facing
from segue.strategies.bridge.target import Likes, Target
from segue.vocabulary import Vocabulary

REMEMBERED = 20_000  # things whose descriptions are kept


class Newcomer(NamedTuple):
    thing: Thing
    rows: Ints  # of the nearest items of each domain in turn
    nearness: Floats  # to each of those
    near: Mapping[str, Lists]  # the same by domain, as a row of `Likes.near`

    def enter(self, likes: Likes, place: int, target: Target) -> None:
        """Write it into a profile's likes."""
        near = self.near[target.domain.name]
        weight = target.nearness.weight * near.values.any()
        likes.tastes[place] = _blend(self.nearness, target.likes(self.rows + 1).tastes)
        likes.meanings[place] = facing(self.thing.meaning, target.axes / target.native) * weight
        if likes.likeness is not likes.meanings:
            likes.likeness[place] = self.thing.meaning * target.caution * near.values.any()
        likes.near.items[place], likes.near.values[place] = near

    def place(self, target: Target) -> Floats:
        """Where it would lie among the target's items."""
        near = self.near[target.domain.name]
        place, meaning = _blend(near.values, target.at(near.items).T), self.thing.meaning @ target.axes
        place[-len(meaning) :] = meaning
        return place


class Reception:
    """Describes newcomers, and remembers the latest."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        describer: Describer,
        ties: Ties,
        targets: Mapping[str, Target],
        meanings: Floats,
    ) -> None:
        self._vocabulary, self._describer, self._ties, self._targets = vocabulary, describer, ties, targets
        self.meanings = meanings  # of the items, by row
        self._articles: dict[int, Newcomer] = {}
        self.written = lru_cache(REMEMBERED)(self._introduce_text)

    def known_by(self, key: int | Subject) -> Newcomer:
        """An article's key counts down from -1."""
        return self.written(key) if isinstance(key, Subject) else self.articles([-1 - key])[0]

    def articles(self, articles: list[int]) -> list[Newcomer]:
        known = self._articles if len(self._articles) < REMEMBERED else {}
        if new := [article for article in articles if article not in known]:
            subjects = [article_as_subject(self._vocabulary, article) for article in new]
            known.update(zip(new, self.introduce(subjects, encode=False), strict=True))
        self._articles = known
        return [known[article] for article in articles]

    def _introduce_text(self, subject: Subject) -> Newcomer:
        return self.introduce([subject], encode=True)[0]

    def introduce(self, subjects: Sequence[Subject], *, encode: bool) -> list[Newcomer]:
        """Without `encode`, nothing heavier than NumPy is loaded."""
        concepts = self._describer.read(subjects)
        vectors = self._describer.vectors(concepts).by_owner()

        def nearest(meanings: Floats) -> tuple[dict[str, Lists], Ints, Floats]:
            near = {name: target.nearness.lists(vectors, meanings) for name, target in self._targets.items()}
            rows = np.hstack([lists.items + self._targets[name].span.start for name, lists in near.items()])
            return near, rows, np.hstack([lists.values for lists in near.values()])

        meanings = self._describer.meanings(concepts) if encode else None
        if meanings is None:
            _, rows, nearness = nearest(np.zeros((len(subjects), self.meanings.shape[1]), np.float32))
            meanings = unit(np.stack(list(map(_blend, nearness, map(self.meanings.__getitem__, rows)))))
        near, rows, nearness = nearest(meanings)
        return [
            Newcomer(
                thing, rows[n], nearness[n], {name: lists.take(np.array(n)) for name, lists in near.items()}
            )
            for n, thing in enumerate(self._ties.newcomers(concepts, meanings))
        ]


def _blend(nearness: Floats, vectors: Floats) -> Floats:
    """A mean in which the nearest count for much more than the rest."""
    weights = nearness**2
    mean: Floats = weights @ vectors / (weights.sum() or 1)
    return mean
