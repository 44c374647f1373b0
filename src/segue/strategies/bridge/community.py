"""What goes with what inside one domain, from its own members.

The most liked items, the *head*, get the full regression of EASE (Steck, 2019), with a penalty that grows
with an item's popularity. Its cost is cubic, so every item also gets a short list of neighbours.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from segue.domains import Domain, Shard
from segue.storage import Floats, Ints, top_indices
from segue.strategies.bridge.lists import Lists
from segue.strategies.bridge.sums import add_up
from segue.strategies.bridge.target import as_evidence
from segue.strategies.helpers.ridge import gram_of, precision
from segue.strategies.helpers.sparse import reciprocal

SMALLEST_HEAD, LARGEST_HEAD = 2500, 6000
NEIGHBOURS = 16
PAIRS = 40_000_000  # of a tail item and another item, counted in one shard: its lightest members first


class ItemModel(NamedTuple):
    head: Ints
    regression: Floats  # head × head: what a like of the row's item adds to the column's
    neighbours: Lists  # by cosine


def learn_community(domain: Domain, *, penalty: float) -> ItemModel:
    likes = domain.likes
    size = int(np.clip(2 * np.sqrt(likes.sum()), SMALLEST_HEAD, LARGEST_HEAD))
    head = top_indices(likes, min(size, int(np.count_nonzero(likes))))
    if domain.ratings is None or not len(head):
        return ItemModel(
            head[:0], np.zeros((0, 0), np.float32), Lists.of(csr_array((len(domain), 1)), length=1)
        )
    gram, tail, squares = add_up(domain.ratings.map(partial(_count_pairs, head)))
    return ItemModel(head, _regress(gram, penalty), _neighbours(head, gram, tail, squares))


def _count_pairs(head: Ints, shard: Shard) -> tuple[Floats, csr_array[Any], Floats]:
    """One shard's part of XᵀX: among the head in full, the largest for each other item, and the diagonal."""
    ratings = shard.load().signed()
    ratings.data = as_evidence(ratings.data)
    squares = np.bincount(ratings.indices, ratings.data**2, ratings.shape[1]).astype(np.float32)
    liked = ratings[:, head]
    gram = gram_of(liked.T.tocsr())

    lengths = np.diff(ratings.indptr).astype(np.int64)
    pairs = lengths * (lengths - np.diff(liked.indptr))
    lightest = np.argsort(lengths, stable=True)
    light = ratings[lightest[pairs[lightest].cumsum() <= PAIRS]]
    rare = light.copy()
    rare.data[np.isin(rare.indices, head)] = 0
    rare.eliminate_zeros()
    together = rare.T.tocsr() @ light
    together.data[together.data <= 1] = 0  # one member is an anecdote
    together.data /= np.sqrt(squares + 1)[together.indices]
    tail = Lists.of(together, length=2 * NEIGHBOURS).matrix(len(squares))
    tail.data *= np.sqrt(squares + 1)[tail.indices]
    return gram, tail, squares


def _regress(gram: Floats, penalty: float) -> Floats:
    size, counts = len(gram), gram.diagonal()
    inverse = precision(gram.copy(), penalty + 0.4 * counts)
    diagonal = inverse.diagonal().copy()
    inverse.flat[:: size + 1] = 0
    # A like of a rare item says more than a like of what everyone knows.
    inverse *= (((counts + 5) / (counts.mean() + 5)) ** -0.12)[:, None]
    inverse /= -diagonal
    return inverse


def _neighbours(head: Ints, gram: Floats, tail: csr_array[Any], squares: Floats) -> Lists:
    scales = reciprocal(np.sqrt(squares + 2))
    cosines = gram * scales[head]
    rows, columns = (cosines > (0.04 / scales[head])[:, None]).nonzero()
    values = gram[rows, columns]
    pairs = (tail + csr_array((values * (values > 1), (head[rows], head[columns])), shape=tail.shape)).tocoo()
    pairs.data *= scales[pairs.row] * scales[pairs.col] * (pairs.row != pairs.col)
    return Lists.of(pairs.tocsr(), length=NEIGHBOURS)
