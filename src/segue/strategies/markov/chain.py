"""The chain of leaves, items and articles, and its stationary distribution (sections 5.2 and 5.2.1)."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from segue.domains import Ratings, Shard, Shards
from segue.storage import Floats, Ints, Ragged
from segue.storage.sparse import Matrix, reciprocal, sum_by

PRECISION = 1e-6  # the relative change that two more steps may still make to the average item's prior
ARNOLDI_STEPS = 60  # before a restart; each keeps one number an item
RESTARTS = 3


@dataclass(frozen=True)
class Leaves:
    """Leaves of the community. Row l of `amounts`, times `scales[l]`, is P(r | l) of equation 5.13."""

    amounts: Matrix
    scales: Floats
    sizes: Floats  # members

    @classmethod
    def of_members(cls, ratings: Matrix) -> Leaves:
        """A leaf for each member."""
        totals = ratings @ np.ones(ratings.shape[1])
        return cls(ratings, reciprocal(totals), (totals > 0).astype(np.float64))

    def merged(self, groups: Sequence[Ints]) -> Leaves:
        members = np.concatenate(groups)
        rows = Ragged(np.cumsum([0, *map(len, groups)]), members)
        sizes = rows.matrix(len(members), self.sizes[members]).sum(axis=1)
        return Leaves(
            rows.matrix(len(members), self.scales[members]) @ self.amounts, reciprocal(sizes), sizes
        )

    def census(self) -> Floats:
        """Two rows by item: the leaves that rate it, and the members' worth of ratings that it gets."""
        raters = sum_by(self.amounts.indices, self.amounts.data > 0, self.amounts.shape[1])
        return np.stack([raters, (self.sizes * self.scales) @ self.amounts])

    def round_trip(self, mass: Floats) -> Floats:
        """For each item r, Σ |l| · P(r | l) · P(s | l) · mass[s], over leaves l and items s."""
        returned: Floats = ((self.amounts @ mass) * self.sizes * self.scales**2) @ self.amounts
        return returned


OverLeaves = Callable[[Callable[[Leaves], Floats]], Iterable[Floats]]
"""Applies a function to each block of a community's leaves, wherever the blocks lie."""


def amounts(ratings: Ratings) -> Matrix:
    """The ratings as the chain takes them. One at or below zero cannot be a probability, and is no edge."""
    return ratings.items.matrix(ratings.size, np.maximum(ratings.values, 0, dtype=np.float64))


def in_shards(shards: Shards) -> OverLeaves:
    """A leaf for each member. Every pass reads the shards again, so memory is that of one shard."""
    return lambda function: shards.map(partial(_on_shard, function))


def _on_shard(function: Callable[[Leaves], Floats], shard: Shard) -> Floats:
    return function(Leaves.of_members(amounts(shard.load())))


class Stationary(NamedTuple):
    items: Floats  # P(r)
    articles: Floats  # P(f)
    steps: Floats  # P(f | r) by item, which is the same for each of its articles (5.18)


def stationary(community: OverLeaves, links: Matrix) -> Stationary:
    """Where the chain spends its time. `links` is items × articles, with a 1 for each edge.

    The chain has period 2, so this solves for its two steps from item to item, where half the mass lies.
    """
    size = links.shape[0]
    leaves, worth = sum(community(Leaves.census), np.zeros((2, size)))
    # Bayes' rule would never lead to an unrated item, so it starts with half of the least rated one's worth.
    worth[worth == 0] = worth[worth > 0].min(initial=1) / 2
    edges = leaves + np.diff(links.indptr)
    steps = reciprocal(edges)
    from_articles = reciprocal((steps * worth) @ links)

    def two_steps(lift: Floats) -> Floats:
        """The mass is `lift` times the first estimate (5.21), so rare items are as precise as popular."""
        by_leaves = sum(community(partial(Leaves.round_trip, mass=lift * leaves * steps)), np.zeros(size))
        by_articles = steps * (links @ (((lift * worth * steps) @ links) * from_articles))
        return np.where(edges > 0, by_leaves / worth + by_articles, lift)

    items = _fixed_point(two_steps, size) * worth
    items /= 2 * items.sum()
    return Stationary(items, (items * steps) @ links, steps)


def _fixed_point(step: Callable[[Floats], Floats], size: int) -> Floats:
    """The limit of repeating a linear step from all ones.

    GMRES, an Arnoldi method like the thesis's, needs far fewer passes over the ratings than repetition
    does. It combines the same iterates, so parts of the graph that are not connected keep their mass.
    """
    from scipy.sparse.linalg import LinearOperator, gmres

    start = np.ones(size)
    change = LinearOperator((size, size), lambda lift: lift - step(lift), dtype=np.float64)
    correction, unfinished = gmres(
        change, -(change @ start), rtol=0, atol=PRECISION * size**0.5, restart=ARNOLDI_STEPS, maxiter=RESTARTS
    )
    if unfinished:
        logging.getLogger(__name__).info("markov's chain mixes slowly, so its prior is approximate")
    return step(np.maximum(start + correction, PRECISION))
