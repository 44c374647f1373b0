"""A sparse matrix that needs only NumPy to be read, so that answering never loads SciPy."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from segue.storage import Arrays, Floats, Ints, Ragged

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Matrix: TypeAlias = "csr_array[Any]"  # what fitting works on


@dataclass(frozen=True)
class Sparse:
    """Rows of column numbers, with a value for each."""

    rows: Ragged
    values: Floats

    @classmethod
    def of(cls, matrix: Matrix) -> Sparse:
        return cls(Ragged(matrix.indptr, matrix.indices), matrix.data.astype(np.float32, copy=False))

    @classmethod
    def load(cls, name: str, arrays: Arrays) -> Sparse:
        return cls(Ragged.load(name, arrays), arrays[f"{name}/data"])

    def save(self, name: str) -> Arrays:
        return self.rows.save(name) | {f"{name}/data": self.values}

    def matrix(self, width: int) -> Matrix:
        return self.rows.matrix(width, self.values)

    def entries(self, rows: Ints) -> tuple[Ints, Ints, Floats]:
        """For every entry of the given rows: its place in `rows`, its column and its value."""
        owners, positions = self.rows.positions(rows)
        return owners, self.rows.values.take(positions), self.values.take(positions)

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
