"""How alike two people's ratings are: the Tagora review's equations 2.1, 2.3 and 2.4."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from segue.storage import Arrays, Floats, Ints
from segue.storage.sparse import Matrix, Sparse, reciprocal, rows_of, sum_by

Similarity = Literal["cosine", "pearson"]
Moment = Callable[[int, int], Floats]
"""Σ xᵃ·yᵇ over the items that a person (x) and each member (y) both rated, given a and b."""

NO_SPREAD = 1e-10  # of a sum of squares: less is what rounding leaves of equal ratings


@dataclass(frozen=True)
class Measure:
    similarity: Similarity
    overlap_only: bool
    shrink: float

    @property
    def centred(self) -> bool:
        return self.similarity == "pearson"

    def of(self, moment: Moment, lengths: Callable[[], Floats]) -> Floats:
        """The similarities. `lengths` gives the products of the two sides' whole squared lengths."""
        products = moment(1, 1)
        if not self.centred:
            squares = moment(2, 0) * moment(0, 2) if self.overlap_only else lengths()
        elif self.overlap_only:
            share, mine, theirs = reciprocal(moment(0, 0)), moment(1, 0), moment(0, 1)
            products -= share * mine * theirs
            squares = _spread(moment(2, 0), share * mine**2) * _spread(moment(0, 2), share * theirs**2)
        else:
            squares = moment(2, 0) * moment(0, 2)
        if self.shrink:
            common = moment(0, 0)
            products *= common / (common + self.shrink)
        return products * reciprocal(np.sqrt(squares))


def _spread(squares: Floats, of_mean: Floats) -> Floats:
    return np.where(squares - of_mean > NO_SPREAD * squares, squares - of_mean, 0)


class Raters:
    """Ratings by item, so that a person is compared only with those who rated something that they did."""

    @staticmethod
    def fit(ratings: Matrix) -> Arrays:
        counts, members = np.diff(ratings.indptr), rows_of(ratings)
        return Sparse.of(ratings.T.tocsr()).save("by_item") | {
            "means": sum_by(members, ratings.data, len(counts)) / np.maximum(counts, 1),
            "squares": sum_by(members, ratings.data**2, len(counts)),
        }

    def __init__(self, measure: Measure, arrays: Arrays) -> None:
        self._measure = measure
        self._squares: Floats = arrays["squares"]
        self.by_item = Sparse.load("by_item", arrays)
        self.means: Floats = arrays["means"]
        self._origins = self.means * measure.centred

    def _own(self, ratings: Floats) -> Floats:
        ratings = ratings.astype(np.float64)
        return ratings - ratings.sum() / len(ratings) if self._measure.centred else ratings

    def similarities(self, items: Ints, ratings: Floats) -> Floats:
        """Each member's similarity to a person with these ratings."""
        owners, members, values = self.by_item.entries(items)
        own = self._own(ratings)
        theirs = values - self._origins.take(members)

        def moment(a: int, b: int) -> Floats:
            return sum_by(members, (own**a).take(owners) * theirs**b, len(self.means))

        return self._measure.of(moment, lambda: own @ own * self._squares)

    def similarities_of_many(self, people: list[tuple[Ints, Floats]]) -> Floats:
        """`similarities`, a row for each person. SciPy's products are faster, but slow to import."""
        from scipy.sparse import csr_array

        own = np.concatenate([self._own(ratings) for _, ratings in people])
        items = np.concatenate([items for items, _ in people], dtype=np.int32)
        offsets = np.cumsum([0, *(len(items) for items, _ in people)], dtype=np.int32)

        def mine(power: int) -> Matrix:
            return csr_array((own**power, items, offsets), shape=(len(people), len(self.by_item.rows)))

        return self._measure.of(
            lambda a, b: (mine(a) @ self._powers[b]).toarray(),
            lambda: np.outer(mine(2).sum(axis=1), self._squares),
        )

    @cached_property
    def _powers(self) -> list[Matrix]:
        theirs = self.by_item.values - self._origins.take(self.by_item.rows.values)
        return [self.by_item.rows.matrix(len(self.means), theirs**power) for power in range(3)]

    def agreements(self, items: Ints, ratings: Floats, members: Ints) -> Floats:
        """Items × members: the terms of each similarity's numerator."""
        theirs = self.by_item.block(items, members, missing=np.nan) - self._origins[members]
        if self._measure.centred and self._measure.overlap_only:
            theirs -= np.nanmean(theirs, axis=0)
        return self._own(ratings)[:, None] * np.nan_to_num(theirs)
