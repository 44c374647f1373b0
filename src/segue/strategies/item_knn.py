"""Amazon's item-to-item method (Linden, Smith and York, 2003): each item's nearest items, precomputed."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from segue.storage import Arrays, Floats, Ints, Ragged
from segue.storage.sparse import Matrix, Sparse, reciprocal, rows_of, sum_by
from segue.strategies.helpers.collaborative import Collaborative, CollaborativeModel, Community, Rated
from segue.strategies.helpers.grouped import Group
from segue.strategies.helpers.settings import Count, NonNegative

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

    def _nearest(self, sources: Matrix, targets: Matrix) -> Matrix:
        """The best cosines between one domain's items and another's, a block of items at a time."""
        from scipy.sparse import vstack

        from segue.storage.threads import on_threads

        same = sources is targets
        targets = _unit_columns(targets, self.shrink if same else self.cross_shrink)
        by_item = (targets if same else _unit_columns(sources, self.cross_shrink)).T.tocsr()
        pairs = sum_by(sources.indices, np.diff(targets.indptr)[rows_of(sources)], sources.shape[1])
        blocks = np.minimum(pairs, targets.shape[1]).cumsum() // BLOCK
        edges = [*np.diff(blocks, prepend=-1).nonzero()[0], len(blocks)]

        def block(rows: tuple[int, int]) -> Matrix:
            cosines = by_item[slice(*rows)] @ targets
            if same:  # no item is its own neighbour
                selves = np.arange(*rows, dtype=np.int32).repeat(np.diff(cosines.indptr))
                cosines.data[cosines.indices == selves] = 0
            return _best_of_rows(cosines, self.neighbours)

        return vstack(list(on_threads(block, list(pairwise(edges)))), format="csr")

    def open_group(self, group: Group, arrays: Arrays) -> CollaborativeModel:
        return _Model(self, group, arrays)


def _unit_columns(ratings: Matrix, shrink: float) -> Matrix:
    unit = ratings.copy()
    lengths = np.sqrt(sum_by(unit.indices, unit.data**2, unit.shape[1]) + shrink)
    unit.data *= reciprocal(lengths).astype(np.float32)[unit.indices]
    return unit


def _best_of_rows(cosines: Matrix, count: int) -> Matrix:
    """The highest positive values of each row."""
    lengths, values = np.diff(cosines.indptr), cosines.data
    kept = (lengths <= count).repeat(lengths)
    long = (lengths > count).nonzero()[0]
    for start, end in zip(cosines.indptr[long].tolist(), cosines.indptr[long + 1].tolist(), strict=True):
        kept[start:end][values[start:end].argpartition(-count)[-count:]] = True  # they need no order
    places = (kept & (values > 0)).nonzero()[0]
    rows = Ragged(places.searchsorted(cosines.indptr), cosines.indices[places])
    return rows.matrix(cosines.shape[1], values[places])


class _Model(CollaborativeModel):
    def score_span(self, rated: Rated, span: slice) -> Floats:
        nearest = Sparse.load("nearest", self.arrays)
        return nearest.combine(rated.columns, rated.weights, self.group.width)[span]

    def terms(self, rated: Rated, columns: Ints) -> Floats:
        return rated.weights[:, None] * Sparse.load("nearest", self.arrays).block(rated.columns, columns)
