"""From scores to a list that a person would want: few of one creator, series in order, nothing stale."""

from collections.abc import Container, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from math import inf
from typing import Any

import numpy as np

from segue.domains import Domain
from segue.storage import Floats, Ragged, Ranked, top_indices, top_of_rows

PER_CREATOR = 2
PATIENCE = 2  # showings that a result may be ignored before it starts to give way
CANDIDATES = 3  # looked at first, for each place in the list
DEPTH = 10_000  # the most candidates that are passed over for the sake of variety

Ranking = tuple[list[int], list[float]]
"""Items, best first, and their scores."""


class Variety:
    """A domain's creators and series. `added` has the makers of the items since the build, in no series."""

    def __init__(self, domain: Domain, added: Sequence[int] = ()) -> None:
        self._domain, self._added = domain, added
        self.matters = max(domain.makers.max(initial=-1), domain.series.max(initial=-1), *added) >= 0
        self._volumes_of = lru_cache(4096)(self._read_volumes)

    def best(
        self,
        scores: Floats,
        count: int,
        limit: int,
        seen: Sequence[int],
        exempt: Container[int] = (),
        candidates: list[int] | None = None,
    ) -> Ranking:
        """The best `count` items, with at most `limit` of one creator or series unless too few are left.

        The first `candidates` may be given. A list is the start of any longer one, so pages never overlap.
        """
        depth = min(count * CANDIDATES, DEPTH)
        if candidates is None:
            candidates = top_indices(scores, depth).tolist()
        while True:
            (items, values), held = self._walk(candidates, scores.data, count, limit, seen, exempt)
            if len(items) == count:
                return items, values
            if len(candidates) < depth or depth == DEPTH:
                break
            depth = min(depth * 8, DEPTH)
            candidates = top_indices(scores, depth).tolist()
        items += held
        if count > DEPTH:
            listed = set(items)
            items += [item for item in top_indices(scores, count).tolist() if item not in listed]
        return items[:count], descending([*values, *scores[items[len(values) : count]].tolist()])

    def best_of_rows(self, scores: Floats, count: int, limit: int, seen: Ragged) -> Ranked:
        """`best` for every row, as `top_of_rows` gives them."""
        candidates = top_of_rows(scores, min(count * CANDIDATES, DEPTH)).items.tolist()
        shape = len(scores), min(count, scores.shape[1])
        ranked = Ranked(np.full(shape, -1, np.int32), np.full(shape, -np.inf, scores.dtype))
        for row, first in enumerate(candidates):
            first = first[: first.index(-1)] if first[-1] < 0 else first
            items, values = self.best(scores[row], count, limit, seen[row].tolist(), (), first)
            ranked.items[row, : len(items)], ranked.scores[row, : len(items)] = items, values
        return ranked

    def later_volumes(self, item: int) -> list[int]:
        _, series, volumes = self._columns
        if series[item] < 0 or not volumes[item]:
            return []
        return [later for later in self._volumes_of(series[item]) if volumes[later] > volumes[item]]

    def _walk(
        self,
        candidates: list[int],
        scores: "memoryview[Any]",
        count: int,
        limit: int,
        seen: Sequence[int],
        exempt: Container[int],
    ) -> tuple[Ranking, list[int]]:
        """The list so far, and what the limit held back. A first volume takes a later one's score."""
        makers, series_of, volumes = self._columns
        items: list[int] = []
        values: list[float] = []
        held: list[int] = []
        by_maker: dict[int, int] = {}
        by_series: dict[int, int] = {}
        read = {(series_of[item], volumes[item]) for item in seen}
        for candidate in candidates:
            item = candidate
            if (series := series_of[item]) >= 0 and volumes[item]:
                for item in [candidate] if candidate in exempt else self._volumes_of(series):
                    if (volume := (series, volumes[item])) not in read and scores[item] > -inf:
                        read.add(volume)
                        break
                else:
                    continue  # it is listed already, or another edition is read or listed
            maker = makers[item]
            of_maker, of_series = by_maker.get(maker, 0), by_series.get(series, 0)
            if item not in exempt:
                if of_maker == limit or of_series == limit:
                    held.append(item)
                    continue
                by_maker[maker], by_series[series] = of_maker + (maker >= 0), of_series + (series >= 0)
            items.append(item)
            values.append(scores[candidate])
            if len(items) == count:
                break
        return (items, values), held

    @cached_property
    def _columns(self) -> tuple[memoryview, memoryview, memoryview]:
        """Indexing a memoryview takes a third of the time of indexing an array."""
        domain, more = self._domain, (0, len(self._added))
        makers = np.append(domain.makers, np.array(self._added, np.int32))
        series = np.pad(domain.series, more, constant_values=-1)
        return makers.data, series.data, np.pad(domain.volumes, more).data

    @cached_property
    def _by_series(self) -> Ragged:
        series = self._domain.series
        numbered = ((series >= 0) & (self._domain.volumes > 0)).nonzero()[0]
        return Ragged.from_pairs(series[numbered], numbered, int(series.max()) + 1)

    def _read_volumes(self, series: int) -> list[int]:
        """In order and, of two editions, the better liked first."""
        items = self._by_series[series]
        ordered: list[int] = items[
            np.lexsort((-self._domain.likes[items], self._domain.volumes[items]))
        ].tolist()
        return ordered


def freshest(listed: Ranking, count: int, page: int, showings: Mapping[int, int]) -> Ranking:
    """The best of a longer list. Each ignored showing past `PATIENCE` moves an item half a page down."""
    items, scores = listed

    def moved(place: int) -> float:
        return place + max(showings.get(items[place], 0) - PATIENCE, 0) * (page + 1) / 2

    places = sorted(range(len(items)), key=moved)[:count]
    return [items[place] for place in places], descending([scores[place] for place in places])


def descending(scores: list[float]) -> list[float]:
    """An item that was moved down scores no more than the one above it."""
    return list(accumulate(scores, min))
