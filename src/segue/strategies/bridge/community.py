"""What goes with what inside one domain, from its own members.

The most liked items, the *head*, get the full regression of EASE (Steck, 2019), with a penalty that grows
with an item's popularity. Its cost is cubic, so the rest are regressed on one item at a time.
"""

from functools import partial
from math import isqrt

import numpy as np
from scipy.sparse import diags_array

from segue.domains import Domain, Shard
from segue.domains.ratings import add_up
from segue.storage import Floats, Ints, top_indices
from segue.storage.lists import Lists
from segue.storage.sparse import Matrix, Sparse, reciprocal, rows_of
from segue.strategies.bridge import Bridge
from segue.strategies.bridge.loans import lenders
from segue.strategies.helpers.ridge import gram_of, precision


def learn_community(domain: Domain, settings: Bridge) -> Lists:
    """For each item, what a like of it adds to others. Only two or more members can make that positive."""
    likes = domain.likes
    head = top_indices(likes, min(max(settings.head, isqrt(likes.sum()) // 2), int(np.count_nonzero(likes))))
    if domain.ratings is None or not len(head):
        return Lists.empty(len(domain), 0)
    gram, tail, counts = add_up(domain.ratings.map(partial(_count_pairs, head, settings)))
    tail.data /= settings.penalty + counts[rows_of(tail)] + counts[tail.indices]

    anecdotes = gram <= 1
    weights = regress(gram, settings)
    weights[anecdotes & (weights > 0)] = 0
    columns = Lists.of_rows(np.abs(weights), length=settings.length * 4).items
    lists = Lists.of(Sparse.pruned(tail, length=columns.shape[1]), length=columns.shape[1])
    lists.items[head], lists.values[head] = head[columns], np.take_along_axis(weights, columns, axis=1)
    return lists


def usual_answers(community: Lists) -> Floats:
    """What a like of each item adds to one of the few items that it adds most to."""
    usual: Floats = np.partition(np.pad(community.values, [(0, 0), (0, 3)]), -3, axis=1)[:, -3]
    return usual


def with_loans(
    domain: Domain, community: Lists, near: Lists, raters: Ints, expected: Floats, settings: Bridge
) -> Lists:
    """The same answers, and some about the unrated items.

    A like of a lender counts for its borrower as for a close partner, and more for one of high standing.
    What raises the lenders' odds raises the borrower's by half as much, since that is a guess.
    """
    size, unrated = len(raters), (raters == 0).nonzero()[0]
    if not (len(unrated) and community.values.any()):
        return community
    items, values = near.take(unrated)
    places, values = Lists.of_rows(values * (raters[items] > 0), length=settings.length // 4 + 1)
    nearest = Lists(np.take_along_axis(items, places, axis=1), values)
    shares = lenders(unrated, nearest, size=size, length=settings.length).matrix(size)
    standing = np.minimum(expected / expected[unrated].mean(), settings.few)
    standing[domain.views > 0] = 1  # its prior is already that of a rated item
    direct = diags_array(usual_answers(community)) @ shares @ diags_array(standing)
    by_odds = community.matrix(size) @ shares @ diags_array(expected * reciprocal(expected @ shares) / 2)
    lent = Lists.of(
        Sparse.pruned(direct.maximum(by_odds).tocsr(), length=settings.length), length=settings.length
    )
    return Lists(np.hstack([community.items, lent.items]), np.hstack([community.values, lent.values]))


def regress(gram: Floats, settings: Bridge) -> Floats:
    """What a like of the row's item adds to the column's. It overwrites `gram`."""
    counts = gram.diagonal().copy()
    inverse = precision(gram, settings.penalty + counts / 2)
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
    light = likes[lightest[pairs[lightest].cumsum() <= settings.budget]]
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
