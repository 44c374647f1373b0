"""Short lists of items, all of one length, so that a profile's lists are gathered by one indexing."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from segue.storage import Arrays, Floats, Ints, Ragged
from segue.strategies.helpers.sparse import Matrix


class Lists(NamedTuple):
    """A row of items and a row of their values for each owner, padded with values of zero."""

    items: Ints
    values: Floats

    @classmethod
    def strongest(cls, owners: Ints, items: Ints, values: Floats, *, size: int, length: int) -> Lists:
        """Each owner's largest values. `owners` is sorted, and the values are positive."""
        # Positive floats sort as their bits do, so one integer sort orders by owner and then by value.
        order = np.argsort(
            (owners.astype(np.int64) << 32) - values.astype(np.float32).view(np.int32), stable=True
        )
        places = np.arange(len(owners)) - owners.searchsorted(np.arange(size))[owners]
        kept = (places < length).nonzero()[0]
        lists = cls(np.zeros((size, length), np.int32), np.zeros((size, length), np.float32))
        lists.items[owners[kept], places[kept]] = items[order[kept]]
        lists.values[owners[kept], places[kept]] = values[order[kept]]
        return lists

    @classmethod
    def of(cls, matrix: Matrix, *, length: int, above: float = 0.0) -> Lists:
        """The largest values in each row of a matrix."""
        kept = (matrix.data > above).nonzero()[0]
        owners = np.arange(matrix.shape[0]).repeat(np.diff(kept.searchsorted(matrix.indptr)))
        return cls.strongest(
            owners, matrix.indices[kept], matrix.data[kept], size=matrix.shape[0], length=length
        )

    @classmethod
    def load(cls, name: str, arrays: Arrays) -> Lists:
        return cls(arrays[f"{name}/items"], arrays[f"{name}/values"])

    def save(self, name: str) -> Arrays:
        return {f"{name}/items": self.items, f"{name}/values": self.values}

    def take(self, rows: Ints) -> Lists:
        return Lists(self.items.take(rows, axis=0), self.values.take(rows, axis=0))

    def matrix(self, width: int) -> Matrix:
        used = self.values > 0
        offsets = np.concatenate([[0], used.sum(axis=1).cumsum()])
        return Ragged(offsets, self.items[used]).matrix(width, self.values[used])

    def block(self, items: Ints) -> Floats:
        """Each owner's value for each of some items."""
        values: Floats = np.einsum("ol,oli->oi", self.values, self.items[:, :, None] == items)
        return values
