"""A domain's taste space, where every item and every concept has a place, and the bridge between two."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from segue.domains import Domain, Shard
from segue.storage import Floats
from segue.strategies.helpers.sparse import reciprocal, unit_rows

PASSES = 5  # over the ratings, to find their leading singular vectors
MANY_PASSES = 12  # for a small community, whose vectors barely stand out from noise
SPARE = 16  # further vectors that speed up that search and show where noise begins
FARTHEST = 2.3  # standard deviations: how far from the centre a place can be
TESTED = 24  # factors on which a bridge is compared with chance
FEW = 5  # likes: with this many, an item's ratings and its links count about equally


class Space(NamedTuple):
    places: Floats  # items × factors. Weighted by likes, they have mean zero and unit covariance
    plain: Floats  # the same before whitening, as the bridge takes them
    loadings: Floats  # a taste for `plain`, times this, is the same taste for `places`
    concepts: Floats  # concepts × factors: the sum of the places of the items around each
    measured: Floats  # the leading columns of `concepts`, from places that owe nothing to smoothing
    chance: Floats  # the same with the items shuffled: what links would show if they said nothing


def learn_space(domain: Domain, links: csr_array[Any], *, factors: int, smoothing: float) -> Space:
    """`links` is items × concepts. It stands in for ratings as far as those are lacking."""
    likes = domain.likes.astype(np.float32)
    rated = coverage(domain)
    parts = []
    if domain.ratings is not None and rated > 0:
        shards, times = domain.ratings, partial(_gram_times, (likes + FEW) ** np.float32(-0.45))
        parts.append(
            rated**0.5 * _embed(lambda block: sum(shards.map(partial(times, block))), likes + 3, factors)
        )
    if rated < 1:
        unit = unit_rows(links)
        parts.append(
            (1 - rated) ** 0.5 * _embed(lambda block: unit @ (unit.T @ block), np.ones_like(likes), factors)
        )

    weights = _shares((likes + (rated < 1)) ** 0.1)
    found = np.hstack(parts)
    placed = (found.any(axis=1) | (np.diff(links.indptr) > 0))[:, None]  # the rest must move no score
    found -= weights @ found
    found *= reciprocal(np.sqrt(_shares(np.sqrt(likes + 1)) @ np.square(found).sum(axis=1, keepdims=True)))
    weighted = found * weights[:, None]
    measured = links.T @ weighted
    chance = links.T @ np.random.default_rng(0).permutation(weighted[:, :TESTED])

    # Where the *other* items around an item's concepts lie is evidence too, the best there is of a rare one.
    others = links @ measured - weighted * links.power(2).sum(axis=1)[:, None]
    plain = found + (rated * smoothing * 2 * FEW / (likes + 2 * FEW))[:, None] * directions(others)
    places, loadings = _whiten(plain, _shares(likes + 1))
    concepts = links.T @ ((plain - weights @ plain) * weights[:, None])
    return Space(places * placed, plain * placed, loadings, concepts, measured[:, :TESTED].copy(), chance)


def bridge(source: Space, target: Space) -> tuple[Floats, float]:
    """The map from one space's places to tastes in another, and how far above chance it is, from 0 to 1."""
    cross_covariance = source.concepts.T @ target.concepts
    signal, *noise = (
        float(np.square(first.T @ second).sum())
        for first, second in (
            (source.measured, target.measured),
            (source.measured, target.chance),
            (source.chance, target.measured),
        )
    )
    if not signal or not cross_covariance.any():
        return cross_covariance, 0.0
    left, strengths, right = np.linalg.svd(cross_covariance, full_matrices=False)
    # The square root keeps the weaker correspondences, which carry the smaller tastes.
    return left * np.sqrt(strengths / strengths[0]) @ right, max(1 - sum(noise) / 2 / signal, 0) ** 0.25


def coverage(domain: Domain) -> float:
    """From 0 for a domain with no likes to 1 for one with a like an item, or more."""
    return min(1.0, float(domain.likes.mean()))


def directions(vectors: Floats) -> Floats:
    """Rows scaled to length one, but those that are only rounding error stay near zero."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    scaled: Floats = vectors * reciprocal(lengths + 1e-4 * lengths.max(initial=0))
    return scaled


def _shares(amounts: Floats) -> Floats:
    shares: Floats = (amounts / amounts.sum()).astype(np.float32)
    return shares


def _gram_times(scales: Floats, block: Floats, shard: Shard) -> Floats:
    """One shard's part of AᵀA · block, where A is members × items with every member of length one."""
    ratings = unit_rows(shard.load().signed())
    product: Floats = ratings.T @ (ratings @ (block * scales[:, None])) * scales[:, None]
    return product


def _embed(gram: Callable[[Floats], Any], counts: Floats, factors: int) -> Floats:
    """Items' places, by subspace iteration on a Gram matrix that is only known through its products."""
    size = len(counts)
    if size < 2:
        return np.zeros((size, 1), np.float32)
    passes = MANY_PASSES if counts.sum() < 200_000 else PASSES
    block = np.random.default_rng(0).standard_normal((size, min(size, factors + SPARE)), np.float32)
    for _ in range(passes):
        basis = _orthonormal(block)
        product = gram(basis)
        variances, rotation = np.linalg.eigh(basis.T @ product)
        # This centres the unwanted spectrum on zero, so that it fades faster.
        block = product - 0.5 * variances[0] * basis
    # The first vector is what everyone likes, which is the prior's business.
    variances, rotation = np.maximum(variances[-2::-1], 0), rotation[:, -2::-1]
    floor = variances[factors] if len(variances) > factors else 0
    places = basis @ rotation[:, :factors] * (variances[:factors] - floor) ** 0.4
    # Between each item's bare direction and its lift, which is noisy for rare items.
    lengths = np.linalg.norm(places, axis=1)
    scaled: Floats = places * reciprocal((lengths + 1e-3 * lengths.max()) ** 0.65 * counts**0.19)[:, None]
    return scaled


def _orthonormal(block: Floats) -> Floats:
    """A basis for the columns. Several times faster than QR on a tall block; spare columns become zero."""
    wide = block.astype(np.float64)
    variances, rotation = np.linalg.eigh(wide.T @ wide)
    variances[variances < 1e-10 * variances[-1]] = 0
    basis: Floats = wide @ (rotation * reciprocal(np.sqrt(variances)))
    return basis.astype(np.float32)


def _whiten(places: Floats, shares: Floats) -> tuple[Floats, Floats]:
    centred = places - shares @ places
    variances, rotation = np.linalg.eigh((centred.T * shares) @ centred)
    spreads = np.sqrt(np.maximum(variances, 1e-3 * variances[-1]))
    white = centred @ (rotation * reciprocal(spreads))
    # A tight clique lies far out, where a little taste would lift all of it over everything else.
    white *= 1.15 / np.sqrt(1 + np.square(white).mean(axis=1, keepdims=True) / FARTHEST**2)
    return white, rotation * spreads
