"""Merging like-minded members into leaves: z-scores and the mrkd-tree (sections 5.1.2 and 5.1.3)."""

import heapq
from collections.abc import Iterator

import numpy as np

from segue.storage import Ints
from segue.storage.sparse import Matrix, reciprocal, rows_of, sum_by


def z_scores(ratings: Matrix) -> Matrix:
    """Equation 5.7. A member whose ratings are all equal has none, and is given their mean, 0."""
    lengths, members = np.diff(ratings.indptr), rows_of(ratings)
    scores: Matrix = ratings.astype(np.float64)
    scores.data -= (sum_by(members, scores.data, len(lengths)) / np.maximum(lengths, 1))[members]
    variances = sum_by(members, scores.data**2, len(lengths)) / np.maximum(lengths - 1, 1)
    scores.data *= reciprocal(np.sqrt(variances))[members]
    return scores


def mrkd_leaves(points: Matrix, width: float) -> list[Ints]:
    """Groups of rows in which no column's values lie more than `width` apart. Missing values don't count."""
    leaves: list[Ints] = []
    nodes = [np.arange(points.shape[0])]
    while nodes:
        node = nodes.pop()
        *left_children, leaf = _split(points[node], width) if len(node) > 1 else [np.arange(1)]
        nodes += [node[child] for child in left_children]
        leaves.append(node[leaf])
    return leaves


def _split(points: Matrix, width: float) -> Iterator[Ints]:
    """Go down the right edge of a tree: each left child on the way, then the leaf at the bottom.

    Whoever has not rated an item goes right, so that edge is long and each step removes few members.
    Widths only shrink along it, so a heap of stale widths finds the widest without measuring them all.
    """
    order = np.argsort(points.indices, kind="stable")
    rows = rows_of(points)[order]
    values = points.data[order]
    starts = np.diff(points.indices[order], prepend=-1).nonzero()[0]
    ends = np.append(starts[1:], len(values))
    widths = np.maximum.reduceat(values, starts) - np.minimum.reduceat(values, starts)
    heap = sorted((-widths[column], starts[column], ends[column]) for column in (widths > width).nonzero()[0])
    remaining = np.ones(points.shape[0], bool)
    while heap:
        stale, start, end = heapq.heappop(heap)
        present = remaining[rows[start:end]]
        column = values[start:end][present]
        if len(column) < 2 or (widest := column.max() - column.min()) <= width:
            continue
        if widest == -stale:
            left = rows[start:end][present][column - column.min() < widest / 2]
            remaining[left] = False
            yield left
        heapq.heappush(heap, (-widest, start, end))
    yield remaining.nonzero()[0]
