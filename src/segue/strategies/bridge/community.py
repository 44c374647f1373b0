"""What goes with what inside one domain, from its own members.

The most liked items, the *head*, get the full regression of EASE (Steck, 2019), with a penalty that grows
with an item's popularity. Its cost is cubic, so the rest are regressed on one item at a time.
"""

from functools import partial
from math import isqrt

import numpy as np

from segue.domains import Domain, Shard
from segue.domains.ratings import add_up
from segue.storage import Floats, Ints, top_indices
from segue.storage.lists import Lists
from segue.storage.sparse import Matrix, Sparse, rows_of
from segue.strategies.bridge import Bridge
from segue.strategies.helpers.ridge import gram_of, precision

_PAIRS = 30_000_000  # of items, or of ratings, that are held at a time. It bounds the memory


def learn_community(domain: Domain, settings: Bridge) -> Lists:
    """For each item, what a like of it adds to others. Only two or more members can make that positive."""
    likes = domain.likes
    size = max(settings.head, isqrt(min(likes.sum(), _PAIRS)))  # it grows with the ratings
    head = top_indices(likes, min(size, int(np.count_nonzero(likes))))
    if domain.ratings is None or not len(head):
        return Lists.empty(len(domain), 0)
    gram, tail, counts = add_up(domain.ratings.map(partial(_count_pairs, head, settings)))
    tail.data /= settings.penalty + counts[rows_of(tail)] + counts[tail.indices]

    anecdotes = gram <= 1
    weights = regress(gram, settings)
    weights[anecdotes & (weights > 0)] = 0
    columns = Lists.of_rows(np.abs(weights), length=settings.length).items
    lists = Lists.of(Sparse.pruned(tail, length=columns.shape[1]), length=columns.shape[1])
    lists.items[head], lists.values[head] = head[columns], np.take_along_axis(weights, columns, axis=1)
    return lists


def regress(gram: Floats, settings: Bridge) -> Floats:
    """What a like of the row's item adds to the column's. It overwrites `gram`."""
    counts = gram.diagonal().copy()
    inverse = precision(gram, settings.penalty + counts)
    diagonal = inverse.diagonal().copy()
    np.fill_diagonal(inverse, 0)
    inverse *= (((counts + settings.few) / (counts.mean() + settings.few)) ** -settings.rarity)[:, None]
    inverse /= -diagonal
    return inverse


def _count_pairs(head: Ints, settings: Bridge, shard: Shard) -> tuple[Floats, Matrix, Floats]:
    """One shard's part of XᵀX: among the head in full, the largest for each other item, and the diagonal."""
    likes = shard.load().signed().copy()
    likes.data = np.sqrt(likes.data.clip(min=0))  # having chosen an item at all says much
    likes.eliminate_zeros()
    counts = np.bincount(likes.indices, likes.data**2, likes.shape[1]).astype(np.float32)
    in_head = likes[:, head]

    lengths = np.diff(likes.indptr).astype(np.int64)
    pairs = lengths * (lengths - np.diff(in_head.indptr))
    lightest = np.argsort(lengths, stable=True)
    light = likes[lightest[pairs[lightest].cumsum() <= _PAIRS]]
    rare = light.copy()
    rare.data[np.isin(rare.indices, head)] = 0
    rare.eliminate_zeros()
    together = rare.T.tocsr() @ light
    together.data[(together.data <= 1) | (together.indices == rows_of(together))] = 0
    popularity = settings.penalty + counts
    together.data /= popularity[together.indices]
    tail = Sparse.pruned(together, length=settings.length).matrix(len(counts))
    tail.data *= popularity[tail.indices]
    return gram_of(in_head.T.tocsr()), tail, counts
