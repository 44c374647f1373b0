"""A domain's taste space, and the bridge from any item to a taste in it."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import diags_array

from segue.describing.latent import eigenvectors
from segue.describing.meaning import unit
from segue.domains import Domain, Shard
from segue.storage import Floats, Ints
from segue.storage.sparse import Matrix, reciprocal
from segue.strategies.bridge import Bridge
from segue.strategies.helpers.shrinkage import known


class Features(NamedTuple):
    """One way of describing a domain's items: by their concepts, or by their meaning."""

    features: "Matrix | Floats"  # items × features
    loadings: Floats  # features × factors: where in the space each feature's items lie


class Space(NamedTuple):
    coordinates: Floats  # items × factors
    places: Floats  # the same whitened: weighted by likes, they have mean zero and unit covariance
    whitening: Floats  # a taste for `coordinates`, times this, is the same taste for `places`
    views: list[Features]
    shares: Floats  # each item's, of all likes
    trust: float  # from 0 to 1, since a small community places its items roughly


class Described(NamedTuple):
    """What a domain's items are about."""

    concepts: Matrix
    meanings: Floats
    shared: Ints  # the concepts that several domains hold, since only those can join two spaces


def learn_space(likes: Floats, found: Floats, items: Described, settings: Bridge) -> Space:
    """`found` is what `singular_vectors` gives."""
    concepts, meanings, shared = items
    rated = np.sign(likes)[:, None]
    rated /= rated.sum().clip(min=1)  # the weights of a mean over the liked items
    # A concept that many of a domain's items hold tells them apart less.
    holders = np.bincount(concepts.indices, minlength=concepts.shape[1]).astype(np.float32)
    concepts = (concepts @ diags_array(1 / (holders + settings.few))).tocsr()

    found = (found - (rated * found).sum(axis=0)) * (rated > 0)
    found *= reciprocal(np.sqrt((rated * found**2).sum(keepdims=True)))
    # Where the *other* items around an item's concepts lie is evidence too, the best there is of a rare one.
    weighted = rated * found
    others = concepts @ (concepts.T @ weighted) - weighted * concepts.power(2).sum(axis=1)[:, None]
    # An item with no likes may lie no farther out than a usual one, or many tastes would raise it.
    doubts = np.minimum(settings.smoothing * (1 - known(likes, settings.few)), 1)
    coordinates = found + doubts[:, None] * _directions(others)

    shares = (likes + 1) / (likes + 1).sum()
    centred = coordinates - shares @ coordinates
    variances, turn = np.linalg.eigh((centred.T * shares) @ centred)
    spreads = np.sqrt(variances.clip(min=variances.max(initial=0) / settings.many))
    weighted = rated * (coordinates - (rated * coordinates).sum(axis=0))
    views = [Features(features, features.T @ weighted) for features in (concepts[:, shared], meanings)]
    places = centred @ (turn * reciprocal(spreads)) * coordinates.any(axis=1, keepdims=True)
    return Space(coordinates, places, turn * spreads, views, shares, float(known(likes.sum(), settings.many)))


def borrow_space(lender: Space, expected: Floats, items: Described, settings: Bridge) -> Space:
    """For a domain with no ratings: each item lies where the lender's like it do."""
    by_concepts, by_meaning = lender.views
    found = _directions(items.concepts[:, items.shared] @ by_concepts.loadings)
    found += _directions(items.meanings @ by_meaning.loadings) * settings.guess
    return learn_space(expected, found, items, settings)._replace(trust=lender.trust * settings.guess)


def tastes_for(source: Space, target: Space, guess: float) -> Floats:
    """What a like of each source item adds to a taste in the target's space."""

    def typical(tastes: Floats) -> Floats:
        """Scaled so that a usual like's is one long."""
        scaled: Floats = tastes * reciprocal(np.sqrt(source.shares @ np.vecdot(tastes, tastes)[:, None]))
        return scaled

    def through(ours: Features, theirs: Features) -> Floats:
        """By what the item's audience likes, and by what the item itself is."""
        left, strengths, right = np.linalg.svd(ours.loadings.T @ theirs.loadings, full_matrices=False)
        # The root of the cross-covariance keeps the weaker correspondences, which are the small tastes.
        audience = source.coordinates @ (left * np.sqrt(strengths) @ right) @ target.whitening
        itself = _directions(ours.features @ theirs.loadings) @ target.whitening
        return source.trust * typical(audience) + guess * typical(itself)

    if source is target:
        return typical(source.coordinates @ source.whitening) * np.float32(target.trust)
    by_concepts, by_meaning = map(through, source.views, target.views)
    return (typical(by_concepts + guess * by_meaning) * target.trust).astype(np.float32)


def _directions(vectors: Floats) -> Floats:
    """Rows at length one, however small their scale. Those that are rounding error stay near zero."""
    return unit(vectors * reciprocal(np.abs(vectors).max(initial=0, keepdims=True)))


def singular_vectors(domain: Domain, settings: Bridge) -> Floats:
    """Each item's coordinates by the ratings alone. A member counts by the root of their ratings."""
    likes = domain.likes.astype(np.float32)
    coordinates = np.zeros((len(domain), settings.factors), np.float32)
    if domain.ratings is None or np.count_nonzero(likes) <= 2:
        return coordinates
    shards, scales = domain.ratings, (likes + settings.few) ** np.float32(-0.5)
    vectors, variances = eigenvectors(
        lambda block: sum(shards.map(partial(_gram_times, scales, block))),
        len(domain),
        settings.factors + 2,
    )
    # The first is what everyone likes, which is the prior's business. The last shows where noise begins.
    found = vectors[:, 1:-1] * np.sqrt(variances[1:-1] - variances[-1])
    # Halfway between each item's bare direction and its lift, which is noisy for rare items.
    lengths = np.linalg.norm(found, axis=1)
    coordinates[:, : found.shape[1]] = found * np.sqrt(reciprocal(lengths) * scales)[:, None]
    return coordinates


def _gram_times(scales: Floats, block: Floats, shard: Shard) -> Floats:
    """One shard's part of AᵀA · block, where A is members × items."""
    ratings = shard.load().signed()
    members = reciprocal(np.sqrt(ratings.power(2).sum(axis=1)))[:, None]
    product: Floats = ratings.T @ (ratings @ (block * scales[:, None]) * members) * scales[:, None]
    return product
