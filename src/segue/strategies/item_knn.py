"""Amazon's item-to-item method (Linden, Smith and York, 2003): each item's nearest items, precomputed."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from segue.domains import Catalogue
from segue.storage import Arrays, Floats, Ints
from segue.strategies.base import Model
from segue.strategies.helpers.collaborative import Collaborative, CollaborativeModel, Community, Taste
from segue.strategies.helpers.grouped import Group, GroupedModel
from segue.strategies.helpers.settings import Count, NonNegative
from segue.strategies.helpers.sparse import Sparse, reciprocal, sum_by

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BLOCK = 2**20  # similarities that one thread holds at a time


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

        from segue.storage.threads import on_threads

        same = sources is targets
        targets = _unit_columns(targets, self.shrink if same else self.cross_shrink)
        by_item = (targets if same else _unit_columns(sources, self.cross_shrink)).T.tocsr()
        pairs = sum_by(
            sources.indices, np.diff(targets.indptr).repeat(np.diff(sources.indptr)), sources.shape[1]
        )
        blocks = np.minimum(pairs, targets.shape[1]).cumsum() // BLOCK
        edges = [*np.diff(blocks, prepend=-1).nonzero()[0], len(blocks)]

        def block(rows: tuple[int, int]) -> csr_array[Any]:
            selves = np.arange(*rows) if same else np.full(rows[1] - rows[0], -1)
            return _best_of_rows(by_item[slice(*rows)] @ targets, self.neighbours, selves)

        return vstack(list(on_threads(block, list(pairwise(edges)))), format="csr")

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return GroupedModel(catalogue, arrays, partial(_Model, self))


def _unit_columns(ratings: csr_array[Any], shrink: float) -> csr_array[Any]:
    unit = ratings.copy()
    lengths = np.sqrt(sum_by(unit.indices, unit.data**2, unit.shape[1]) + shrink)
    unit.data *= reciprocal(lengths).astype(np.float32)[unit.indices]
    return unit


def _best_of_rows(cosines: csr_array[Any], count: int, selves: Ints) -> csr_array[Any]:
    """The highest positive values of each row, outside its own column in `selves`."""
    from scipy.sparse import csr_array

    lengths, values = np.diff(cosines.indptr), cosines.data
    kept = (lengths <= count).repeat(lengths)
    long = (lengths > count).nonzero()[0]
    starts, ends = cosines.indptr[long], cosines.indptr[long + 1]
    # One more than is wanted, since it is quicker to look for an item itself among the few best.
    best = np.empty((len(long), count + 1), np.intp)
    for row, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
        best[row] = values[start:end].argpartition(-count - 1)[-count - 1 :]
    best += starts[:, None]
    spare = np.where(cosines.indices[best] == selves[long, None], -np.inf, values[best]).argmin(axis=1)
    kept[best] = True
    kept[best[np.arange(len(long)), spare]] = False
    places = kept.nonzero()[0]
    owners = selves.repeat(np.minimum(lengths, count))
    places = places[(values[places] > 0) & (cosines.indices[places] != owners)]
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
