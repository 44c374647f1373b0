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
    cross_shrink: NonNegative = 1000.0  # the same between two domains, where most coincidences are chance

    def fit_community(self, community: Community) -> Arrays:
        from scipy.sparse import hstack, vstack

        domains = [community.signed[:, span] for span in community.group.spans.values()]
        rows = [hstack([self._nearest(source, target) for target in domains]) for source in domains]
        return Sparse.of(vstack(rows, format="csr")).save("nearest")

    def _nearest(self, sources: csr_array[Any], targets: csr_array[Any]) -> csr_array[Any]:
        """The best cosines between one domain's items and another's, a block of items at a time."""
        from scipy.sparse import vstack

        same = sources is targets
        targets = _unit_columns(targets, self.shrink if same else self.cross_shrink)
        by_item = (targets if same else _unit_columns(sources, self.cross_shrink)).T.tocsr()
        pairs = sum_by(
            sources.indices, np.diff(targets.indptr).repeat(np.diff(sources.indptr)), sources.shape[1]
        )
        blocks = np.minimum(pairs, targets.shape[1]).cumsum() // BLOCK
        edges = [*np.diff(blocks, prepend=-1).nonzero()[0], len(blocks)]

        def block(rows: tuple[int, int]) -> csr_array[Any]:
            cosines = by_item[slice(*rows)] @ targets
            if same:  # no item is its own neighbour, which is quicker to see to among the few best
                cosines = _best_of_rows(cosines, self.neighbours + 1)
                cosines.data[cosines.indices == np.arange(*rows).repeat(np.diff(cosines.indptr))] = 0
                cosines.eliminate_zeros()
            return _best_of_rows(cosines, self.neighbours)

        with ThreadPoolExecutor(THREADS) as threads:  # SciPy's product releases the interpreter's lock
            return vstack(list(threads.map(block, pairwise(edges))), format="csr")

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return GroupedModel(catalogue, arrays, partial(_Model, self))


def _unit_columns(ratings: csr_array[Any], shrink: float) -> csr_array[Any]:
    unit = ratings.copy()
    lengths = np.sqrt(sum_by(unit.indices, unit.data**2, unit.shape[1]) + shrink)
    unit.data *= reciprocal(lengths).astype(np.float32)[unit.indices]
    return unit


def _best_of_rows(cosines: csr_array[Any], count: int) -> csr_array[Any]:
    """The highest positive values of each row."""
    from scipy.sparse import csr_array

    lengths, values = np.diff(cosines.indptr), cosines.data
    kept = (lengths <= count).repeat(lengths)
    long = (lengths > count).nonzero()[0]
    starts, ends = cosines.indptr[long], cosines.indptr[long + 1]
    best = np.empty((len(long), count), np.intp)
    for row, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
        best[row] = values[start:end].argpartition(-count)[-count:]
    kept[starts[:, None] + best] = True
    places = kept.nonzero()[0]
    places = places[values[places] > 0]
    offsets = places.searchsorted(cosines.indptr).astype(np.int32)
    return csr_array((values[places], cosines.indices[places], offsets), shape=cosines.shape)


class _Model(CollaborativeModel):
    def __init__(self, strategy: ItemKnn, group: Group, arrays: Arrays) -> None:
        super().__init__(strategy, group, arrays)
        self._nearest = Sparse.load("nearest", arrays)

    def score_span(self, taste: Taste, span: slice) -> Floats:
        return self._nearest.combine(taste.columns, taste.weights, self.group.width)[span]

    def terms(self, taste: Taste, columns: Ints) -> Floats:
        return taste.weights[:, None] * self._nearest.block(taste.columns, columns)
