"""Arrays of page numbers, in which -1 stands for no page."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue.storage import Ints

Pairs = tuple[Ints, Ints]


class Clicks(NamedTuple):
    """Links, and how often each was followed."""

    sources: Ints
    targets: Ints
    counts: Ints

    def renumbered(self, numbers: Ints) -> "Clicks":
        """The links that still have both ends."""
        sources, targets = numbers[self.sources], numbers[self.targets]
        kept = (sources >= 0) & (targets >= 0)
        if kept.all():  # the usual case, and a month's copy takes 250 MB
            return Clicks(sources, targets, self.counts)
        return Clicks(sources[kept], targets[kept], self.counts[kept])


def follow(step: Ints) -> Ints:
    """Where each page's chain ends, or -1 if it loops or breaks.

    `step` holds a redirect's target, an article's own number, or -1 for a page that leads nowhere.
    """
    step = np.append(step, step.dtype.type(-1))  # so that -1 leads to -1
    end = step.copy()
    moving = (step[end] != end).nonzero()[0]
    for _ in range(len(moving).bit_length() + 1):  # each round doubles the distance covered
        end[moving] = end[end[moving]]
        moving = moving[step[end[moving]] != end[moving]]
    end[moving] = -1
    return end[:-1]


def passes(step: Ints, marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each page whose chain has an end, whether a page on the way there is marked."""
    return follow(np.where(marked, -1, step)) < 0


def renumber(kept: NDArray[np.bool_]) -> Ints:
    """Each kept entry's place among those kept, and -1 for the others. Looking up -1 gives -1."""
    places = np.full(len(kept) + 1, -1, np.int32)
    places[:-1][kept] = np.arange(np.count_nonzero(kept), dtype=np.int32)
    return places


def resolved(first: Ints, second: Ints) -> Pairs:
    """The pairs in which neither side is -1."""
    kept = (first >= 0) & (second >= 0)
    return first[kept], second[kept]


def joined(chunks: Iterable[Pairs]) -> Pairs:
    """Chunks of pairs as one."""
    firsts, seconds = zip((none(), none()), *chunks, strict=True)
    return np.concatenate(firsts), np.concatenate(seconds)


def link_keys(sources: Ints, targets: Ints) -> Ints:
    """One number for each link, which sorts by source and then by target."""
    keys: Ints = np.left_shift(sources, 32, dtype=np.int64)
    keys |= targets
    return keys


def scatter(size: int, places: Ints, values: NDArray[Any]) -> NDArray[Any]:
    """An array that holds the values at these places, and zeros elsewhere."""
    array = np.zeros(size, values.dtype)
    array[places] = values
    return array


def none() -> Ints:
    return np.empty(0, np.int32)
