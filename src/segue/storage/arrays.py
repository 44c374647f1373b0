"""The highest scores of an array; and lists of strings or of lists as flat arrays, which can be mapped."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Arrays = dict[str, NDArray[Any]]
"""Named arrays. A slash in a name groups them, as folders do files."""

_LEAST_GROUPS = 256
_GROUPS_EACH = 4  # groups of scores for each position wanted


def prefixed(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    """The arrays, moved into a group."""
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def scoped(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    """The arrays of one group: the inverse of `prefixed`."""
    start = f"{prefix}/"
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}


class Ranked(NamedTuple):
    """The best of each row of scores, best first. A row that runs out is filled with item -1."""

    items: Ints
    scores: Floats


def top_indices(scores: NDArray[Any], count: int) -> Ints:
    """The positions of the highest scores, best first. Of equal scores the earliest wins.

    A score of minus infinity rules its position out. To avoid sorting everything, the scores are dealt
    into groups: the `count`-th largest of the groups' peaks is a floor that few but the best reach.
    """
    if 0 < count < len(scores):
        groups = max(_LEAST_GROUPS, _GROUPS_EACH * count)
        grouped = scores[: len(scores) // groups * groups].reshape(-1, groups)
        peaks = np.maximum.reduce(grouped) if len(grouped) else scores.copy()
        peaks.partition(-count)
        chosen: Ints = (scores >= peaks[-count]).nonzero()[0]
        best: Ints = chosen.take((-scores.take(chosen)).argsort(kind="stable")[:count])
    else:
        best = np.argsort(-scores, kind="stable")[:count]
    return best if not len(best) or scores.item(best.item(-1)) > -np.inf else best[scores[best] > -np.inf]


def top_of_rows(scores: Floats, count: int) -> Ranked:
    """`top_indices` for every row at once, with the scores. It is `count` wide, or as wide as `scores`."""
    size, width = scores.shape
    count = min(count, width)
    ranked = Ranked(np.full((size, count), -1, np.int32), np.full((size, count), -np.inf, scores.dtype))
    if not ranked.items.size:
        return ranked
    groups = min(width, max(_LEAST_GROUPS, _GROUPS_EACH * count))
    peaks = scores[:, : width - width % groups].reshape(size, -1, groups).max(axis=1)
    floor = np.maximum(np.partition(peaks, -count)[:, -count], np.finfo(scores.dtype).min)
    rows, items = np.divmod(np.flatnonzero(scores >= floor[:, None]), width)
    values = scores[rows, items]
    order = np.lexsort((-values, rows))
    places = np.arange(len(rows)) - rows.searchsorted(np.arange(size))[rows]
    kept = places < count
    ranked.items[rows[kept], places[kept]] = items[order[kept]]
    ranked.scores[rows[kept], places[kept]] = values[order[kept]]
    return ranked


def _offsets(lengths: Ints) -> Ints:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


@dataclass(frozen=True)
class Ragged:
    """Rows of integers of any length: row `i` is `values[offsets[i]:offsets[i + 1]]`."""

    offsets: Ints
    values: Ints

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> Ragged:
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        return cls(_offsets(lengths), np.fromiter(chain.from_iterable(rows), np.int32))

    @classmethod
    def from_pairs(cls, rows: Ints, values: Ints, size: int) -> Ragged:
        """`size` rows, each holding its distinct values in order."""
        keys = np.sort(rows.astype(np.int64) << 32 | values)
        keys = keys[np.diff(keys, prepend=-1) != 0]
        return cls(_offsets(np.bincount(keys >> 32, minlength=size)), keys.astype(np.int32))

    @classmethod
    def load(cls, name: str, arrays: Mapping[str, NDArray[Any]]) -> Ragged:
        return cls(arrays[f"{name}/offsets"], arrays[f"{name}/values"])

    def save(self, name: str) -> Arrays:
        return {f"{name}/offsets": self.offsets, f"{name}/values": self.values}

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> Ints:
        return self.values[self.offsets.item(row) : self.offsets.item(row + 1)]

    def holds(self, row: int, value: int) -> bool:
        """For rows that are in order. For one value, `bisect` is three times as quick as `searchsorted`."""
        values, end = self.values.data, self.offsets.item(row + 1)
        place = bisect_left(values, value, self.offsets.item(row), end)
        return place < end and values[place] == value

    def lengths(self, rows: Ints | None = None) -> Ints:
        return np.diff(self.offsets) if rows is None else self.offsets[rows + 1] - self.offsets[rows]

    def positions(self, rows: Ints) -> tuple[Ints, Ints]:
        """For every entry of the given rows: its place in `rows`, and its place in `values`."""
        lengths = self.lengths(rows)
        owners = np.arange(len(rows)).repeat(lengths)
        shift = self.offsets[rows] - (lengths.cumsum() - lengths)
        return owners, np.arange(len(owners)) + shift[owners]

    def pairs(self, rows: Ints) -> tuple[Ints, Ints]:
        """For every entry of the given rows: its place in `rows`, and its value."""
        owners, positions = self.positions(rows)
        return owners, self.values[positions]

    def gather(self, rows: Ints) -> Ints:
        """The values of the given rows, end to end."""
        _, positions = self.positions(rows)
        return self.values[positions]

    def owners(self) -> Ints:
        """The row of each value."""
        return np.arange(len(self), dtype=np.int64).repeat(self.lengths())

    def matrix(self, columns: int, weights: Floats | None = None) -> csr_array[Any]:
        """The rows as a sparse matrix. This loads SciPy, which is too slow for a query's path."""
        from scipy.sparse import csr_array

        data = np.ones(len(self.values), np.float32) if weights is None else weights
        offsets = self.offsets.astype(np.int32) if len(data) < 2**31 else self.offsets
        return csr_array((data, self.values, offsets), shape=(len(self), columns))


class Strings:
    """A read-only list of strings, decoded one at a time. When sorted, `bisect` can search it."""

    def __init__(self, offsets: Ints, text: NDArray[np.uint8]) -> None:
        self.offsets, self.text = offsets, text
        # Indexing a memoryview takes a third of the time of indexing an array.
        self._offsets, self._text = offsets.data, text.data

    @classmethod
    def of(cls, strings: Iterable[str]) -> Strings:
        encoded = [string.encode() for string in strings]
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        return cls(_offsets(lengths), np.frombuffer(b"".join(encoded), np.uint8))

    @classmethod
    def load(cls, name: str, arrays: Mapping[str, NDArray[Any]]) -> Strings:
        return cls(arrays[f"{name}/offsets"], arrays[f"{name}/text"])

    def save(self, name: str) -> Arrays:
        return {f"{name}/offsets": self.offsets, f"{name}/text": self.text}

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, index: int) -> str:
        return str(self._text[self._offsets[index] : self._offsets[index + 1]], "utf-8")

    def __iter__(self) -> Iterator[str]:
        text = self._text.tobytes()
        return (text[start:end].decode() for start, end in pairwise(self._offsets))

    def __reduce__(self) -> tuple[type[Strings], tuple[Ints, NDArray[np.uint8]]]:
        return type(self), (self.offsets, self.text)
