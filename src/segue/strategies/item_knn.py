"""Amazon's item-to-item method (Linden, Smith and York, 2003): each item's nearest items, precomputed."""

from __future__ import annotations

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from segue.domains import Catalogue
from segue.storage import Arrays, Floats, Ints
from segue.strategies.base import Model
from segue.strategies.collaborative import Collaborative, CollaborativeModel, Community, Taste
from segue.strategies.grouped import Group, GroupedModel
from segue.strategies.settings import Count, NonNegative
from segue.strategies.sparse import Sparse, reciprocal, sum_by

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BLOCK = 2**20  # similarities that one thread holds at a time
THREADS = min(os.cpu_count() or 1, 8)


@dataclass(frozen=True, kw_only=True)
class ItemKnn(Collaborative):
    name = "item-knn"

    neighbours: Count = 100  # in each domain, so that a large one does not crowd out the others
    shrink: NonNegative = 10.0  # added to each item's squared length, to distrust rarely rated items

    def fit_community(self, community: Community) -> Arrays:
        from scipy.sparse import hstack

        unit = community.signed.copy()
        lengths = np.sqrt(sum_by(unit.indices, unit.data**2, unit.shape[1]) + self.shrink)
        unit.data *= reciprocal(lengths).astype(np.float32)[unit.indices]
        by_item = unit.T.tocsr()
        nearest = [
            self._nearest(by_item, unit[:, span], span.start) for span in community.columns.spans.values()
        ]
        return Sparse.of(hstack(nearest, format="csr")).save("nearest")

    def _nearest(self, by_item: csr_array[Any], targets: csr_array[Any], first: int) -> csr_array[Any]:
        """The best cosines between every item and one domain's, a block of items at a time."""
        from scipy.sparse import vstack

        pairs = by_item.astype(bool) @ np.diff(targets.indptr).astype(np.int64)
        blocks = np.minimum(pairs, targets.shape[1]).cumsum() // BLOCK
        edges = [*np.diff(blocks, prepend=-1).nonzero()[0], len(blocks)]

        def block(rows: tuple[int, int]) -> csr_array[Any]:
            return _best_of_rows(by_item[slice(*rows)] @ targets, self.neighbours, rows[0] - first)

        with ThreadPoolExecutor(THREADS) as threads:  # SciPy's product releases the interpreter's lock
            return vstack(list(threads.map(block, pairwise(edges))), format="csr")

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return GroupedModel(self.groups(catalogue), arrays, partial(_Model, self))


def _best_of_rows(cosines: csr_array[Any], count: int, diagonal: int) -> csr_array[Any]:
    """The highest positive values of each row, leaving out each item's cosine with itself."""
    from scipy.sparse import csr_array

    lengths, values = np.diff(cosines.indptr), cosines.data
    values[cosines.indices == (np.arange(len(lengths), dtype=np.int32) + diagonal).repeat(lengths)] = 0
    kept = (lengths <= count).repeat(lengths)
    for start, end in pairwise(cosines.indptr.tolist()):
        if end - start > count:
            kept[start:end][values[start:end].argpartition(-count)[-count:]] = True
    places = kept.nonzero()[0]
    places = places[values[places] > 0]
    offsets = places.searchsorted(cosines.indptr).astype(np.int32)
    return csr_array((values[places], cosines.indices[places], offsets), shape=cosines.shape)


class _Model(CollaborativeModel):
    def __init__(self, strategy: ItemKnn, group: Group, arrays: Arrays) -> None:
        super().__init__(strategy, group)
        self._nearest = Sparse.load("nearest", arrays)

    def score_span(self, taste: Taste, span: slice) -> Floats:
        return self._nearest.combine(taste.columns, taste.weights, self.columns.size)[span]

    def terms(self, taste: Taste, columns: Ints) -> Floats:
        return taste.weights[:, None] * self._nearest.block(taste.columns, columns)
