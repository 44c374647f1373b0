"""A sparse matrix that needs only NumPy to be read, so that answering never loads SciPy."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from segue.storage.arrays import Arrays, Floats, Ints, Ragged

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Matrix: TypeAlias = "csr_array[Any]"  # what fitting works on


class Entries(NamedTuple):
    """Those of some rows."""

    owners: Ints  # places among those rows
    columns: Ints
    values: Floats


@dataclass(frozen=True)
class Sparse:
    """Rows of column numbers, with a value for each."""

    rows: Ragged
    values: Floats

    @classmethod
    def of(cls, matrix: Matrix) -> Sparse:
        return cls(Ragged(matrix.indptr, matrix.indices), matrix.data.astype(np.float32, copy=False))

    @classmethod
    def strongest(cls, owners: Ints, columns: Ints, values: Floats, *, size: int, length: int) -> Sparse:
        """`size` rows, each with its `length` largest positive values, largest first."""
        positive = (values > 0).nonzero()[0]
        # Positive floats sort as their bits do, so one integer sort orders by owner and then by value.
        keys = (owners[positive].astype(np.int64) << 32) - values[positive].astype(np.float32).view(np.int32)
        order = positive[keys.argsort(stable=True)]
        counts = np.bincount(owners[order], minlength=size)
        order = order[np.arange(len(order)) - (counts.cumsum() - counts).repeat(counts) < length]
        offsets = np.concatenate([[0], np.minimum(counts, length).cumsum()])
        return cls(Ragged(offsets, columns[order].astype(np.int32)), values[order].astype(np.float32))

    @classmethod
    def pruned(cls, matrix: Matrix, *, length: int) -> Sparse:
        """`strongest` of each row of a matrix."""
        return cls.strongest(
            rows_of(matrix), matrix.indices, matrix.data, size=matrix.shape[0], length=length
        )

    @classmethod
    def load(cls, name: str, arrays: Arrays) -> Sparse:
        return cls(Ragged.load(name, arrays), arrays[f"{name}/data"])

    def save(self, name: str) -> Arrays:
        return self.rows.save(name) | {f"{name}/data": self.values}

    def matrix(self, width: int) -> Matrix:
        return self.rows.matrix(width, self.values)

    def row(self, row: int) -> dict[int, float]:
        span = slice(*self.rows.offsets[row : row + 2].tolist())
        return dict(zip(self.rows.values[span].tolist(), self.values[span].tolist(), strict=True))

    def entries(self, rows: Ints) -> Entries:
        owners, positions = self.rows.positions(rows)
        return Entries(owners, self.rows.values.take(positions), self.values.take(positions))

    def combine(self, rows: Ints, weights: Floats, width: int) -> Floats:
        """The weighted sum of some rows."""
        owners, columns, values = self.entries(rows)
        return sum_by(columns, values * weights[owners], width)

    def block(self, rows: Ints, columns: Ints, *, missing: float = 0.0) -> Floats:
        """Some rows and columns, as a dense matrix."""
        distinct, order = np.unique(columns, return_inverse=True)
        owners, held, values = self.entries(rows)
        found, places = locate(distinct, held)
        block = np.full((len(rows), len(distinct)), missing)
        block[owners[found], places] = values[found]
        return block[:, order]


def sum_by(groups: Ints, values: NDArray[Any], size: int) -> Floats:
    """The sum of the values in each of `size` groups."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)  # empty input gives integers


def locate(known: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    """Where the two arrays meet: places in `wanted`, and the same values' places in sorted `known`."""
    places = known.searchsorted(wanted.astype(known.dtype, copy=False))
    inside = (places < len(known)).nonzero()[0]
    found = inside[known[places[inside]] == wanted[inside]]
    return found, places[found]


def reciprocal(values: Floats) -> Floats:
    """One over each value, and zero for zero: an empty row stays empty when it is normalised."""
    inverse: Floats = np.divide(1, values, out=np.zeros_like(values), where=values != 0)
    return inverse


def unit_rows(matrix: Matrix) -> Matrix:
    """The matrix with each row scaled to length one."""
    scaled: Matrix = matrix.astype(np.float32)
    scaled.data *= reciprocal(np.sqrt(scaled.power(2).sum(axis=1))).repeat(np.diff(scaled.indptr))
    return scaled


def rows_of(matrix: Matrix) -> Ints:
    """The row of each stored value."""
    return np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))
