"""From what each like adds to each result, to the few reasons that are worth giving."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import TypeVar

import numpy as np

from segue.describing.subjects import Subject
from segue.describing.ties import LOOSE, RANKS, Thing, Tie, Ties
from segue.storage import Floats, Ints
from segue.strategies.base import PAGE, Evidence
from segue.strategies.bridge import Bridge
from segue.strategies.bridge.newcomers import REMEMBERED, Reception
from segue.strategies.bridge.reading import Key, Summands
from segue.strategies.bridge.target import Target
from segue.strategies.helpers.reasons import REASONS

_COMMUNITY = Tie(kind="community")
_CONSIDERED = REASONS + 1  # of the likes that add most. One that adds under a part in this many is no reason

Result = TypeVar("Result")


class Explainer:
    def __init__(
        self, ties: Ties, reception: Reception, targets: Collection[Target], settings: Bridge
    ) -> None:
        self._ties, self._reception, self._targets, self._settings = ties, reception, targets, settings
        self.thing = lru_cache(REMEMBERED)(self._find_thing)
        self._tie = lru_cache(REMEMBERED * PAGE)(self._find_tie)
        self._affinity = lru_cache(REMEMBERED * PAGE)(self._find_affinity)
        self._nearest = lru_cache(REMEMBERED)(self._find_nearest)
        self._partners = lru_cache(REMEMBERED)(self._find_partners)

    def of_items(self, reading: Summands, items: Ints) -> list[list[Evidence]]:
        slots = (items + (reading.target.span.start + 1)).tolist()
        return _best(reading, *reading.contributions(items), slots, self._tie, self._affinity)

    def of_things(self, reading: Summands, added: Floats, results: Sequence[Thing]) -> list[list[Evidence]]:
        def tie(like: Key, result: Thing) -> Tie | None:
            return self._ties.between(self.thing(like), result)

        def affinity(like: Key, result: Thing) -> Tie:
            return self._ties.affinity(self.thing(like), result)

        return _best(reading, added, np.zeros_like(added), results, tie, affinity)

    def _find_thing(self, key: Key) -> Thing:
        if isinstance(key, int) and key > 0:
            return self._ties.item(key - 1)
        return self._reception.known_by(key).thing

    def _find_tie(self, like: Key, slot: int) -> Tie | None:
        return self._ties.between(self.thing(like), self.thing(slot))

    def _find_affinity(self, like: Key, slot: int) -> Tie:
        """At best, through an *anchor*: an item with a direct tie to the like, whose fans like the result."""
        target = next(each for each in self._targets if each.span.start < slot <= each.span.stop)
        thing, near = self.thing(like), self._nearest(target, like)
        for anchor in filter(near.__contains__, self._partners(target, slot)):
            if anchor != like and self._ties.direct(thing, self.thing(anchor)):
                return Tie(kind="fans", topic=target.domain.title(anchor - target.span.start - 1))
        return self._ties.affinity(thing, self.thing(slot))

    def _find_nearest(self, target: Target, like: Key) -> frozenset[int]:
        """The slots of the target's items that a like lifts."""
        if isinstance(like, Subject) or like < 0:
            near = self._reception.known_by(like).near[target.domain.name]
        else:
            near = target.likes(np.array(like)).near
        return frozenset((near.items[near.values > 0] + (target.span.start + 1)).tolist())

    def _find_partners(self, target: Target, slot: int) -> list[int]:
        """The slots of those that are alike to an item, since fans of anything like the hits too."""
        slots = target.partners(slot - target.span.start - 1) + (target.span.start + 1)
        meanings = self._reception.meanings
        alike: list[int] = slots[meanings[slots - 1].dot(meanings[slot - 1]) > self._settings.alike].tolist()
        return alike


def _best(
    reading: Summands,
    added: Floats,
    answers: Floats,
    results: Sequence[Result],
    tie_between: Callable[[Key, Result], Tie | None],
    affinity: Callable[[Key, Result], Tie],
) -> list[list[Evidence]]:
    """For each column of `added`, the likes that add most, those with the most convincing tie first.

    `answers` is the community's part. Where no like has a tie, the best of their affinities stands in.
    """
    added[reading.disliked()] = 0  # being unlike a dislike is no reason
    order = (-added.T).argsort(kind="stable")[:, :_CONSIDERED]
    cells = order * len(results) + np.arange(len(results))[:, None]
    strongest = order.tolist(), added.take(cells).tolist(), answers.take(cells).tolist()
    nodes, keys, explained = reading.nodes.tolist(), reading.like_keys(), []
    for result, rows, shares, answered in zip(results, *strongest, strict=True):
        least, reasons, untied = shares[0] / _CONSIDERED, [], []
        for row, share, answer in zip(rows, shares, answered, strict=True):
            if share <= least:
                break
            if tie := tie_between(keys[row], result) or (answer > 0 and _COMMUNITY):
                reasons.append(Evidence(nodes[row], share, *tie))
            else:
                untied.append(keys[row])
        if len(reasons) > 1:
            reasons.sort(key=_rank)
        elif untied and not reasons:
            best, place = LOOSE, 0
            for each, like in enumerate(untied):
                if RANKS[(tie := affinity(like, result)).kind] < RANKS[best.kind]:
                    best, place = tie, each
            reasons.append(Evidence(nodes[rows[place]], shares[place], *best))
        explained.append(reasons[:REASONS])
    return explained


def _rank(reason: Evidence) -> tuple[int, bool]:
    """A direct link comes first, by whatever name, and the sooner if the two have something in common."""
    return 0 if len(reason.path) == 2 else RANKS[reason.kind], not reason.topic
