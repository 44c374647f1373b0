"""From what each like adds to each result, to the few reasons that are worth giving."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import TypeVar

import numpy as np

from segue.describing.subjects import Subject
from segue.describing.ties import GOES, LOOSE, RANKS, Thing, Tie, Ties
from segue.storage import Floats, Ints, top_indices
from segue.storage.lists import Lists
from segue.strategies.base import PAGE, Evidence
from segue.strategies.bridge.newcomers import REMEMBERED, Reception
from segue.strategies.bridge.reading import Key, Summands
from segue.strategies.bridge.target import Target
from segue.strategies.helpers.reasons import REASONS

_COMMUNITY = Tie(kind="community")
_CONSIDERED = REASONS + 1  # of the likes that add most. One that adds under a part in this many is no reason
_ANCHORS = 16  # of a like's nearest items, among which those directly tied to it are sought
_PARTNERS = 24  # items that are said to be liked by an anchor's fans

Result = TypeVar("Result")


class Explainer:
    def __init__(self, ties: Ties, reception: Reception, targets: Collection[Target]) -> None:
        self._ties, self._reception, self._targets = ties, reception, targets
        self.thing = lru_cache(REMEMBERED)(self._find_thing)
        self._tie = lru_cache(REMEMBERED * PAGE)(self._find_tie)
        self._affinity = lru_cache(REMEMBERED * PAGE)(self._find_affinity)
        self._anchors = lru_cache(REMEMBERED)(self._find_anchors)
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
        target = next(each for each in self._targets if each.span.start < slot <= each.span.stop)
        if anchor := self._anchors(target, like).get(slot):
            return Tie(kind="fans", topic=anchor)
        return self._ties.affinity(self.thing(like), self.thing(slot))

    def _find_anchors(self, target: Target, key: Key) -> dict[int, str]:
        """For what its fans like, the title of each *anchor*: an item with a direct tie to the thing."""
        if not target.domain.about.ratings:
            return {}
        thing, near, first = self.thing(key), self._near(target, key), target.span.start + 1
        found: dict[int, str] = {}
        for anchor in near.items.take(top_indices(near.values, _ANCHORS)).tolist():
            if first + anchor != key and self._ties.direct(thing, self.thing(first + anchor)):
                found = self._partners(target, anchor) | found
        return found

    def _near(self, target: Target, like: Key) -> Lists:
        if isinstance(like, Subject) or like < 0:
            return self._reception.known_by(like).near[target.domain.name]
        return target.likes(np.array(like)).near

    def _find_partners(self, target: Target, anchor: int) -> dict[int, str]:
        """Fans of anything like the hits too, so what is better liked counts only if it is of one kind."""
        items, likes = target.partners(anchor, _PARTNERS), target.domain.likes
        meanings = self._reception.meanings[target.span]
        items = items[(likes.take(items) <= likes[anchor]) | (meanings[items].dot(meanings[anchor]) > GOES)]
        return dict.fromkeys((items + (target.span.start + 1)).tolist(), target.domain.title(anchor))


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


def _rank(reason: Evidence) -> int:
    return RANKS[reason.kind]
