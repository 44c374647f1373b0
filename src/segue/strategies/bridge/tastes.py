"""How far a profile's likes agree, and the distinct tastes among them.

Three films on one theme say what someone wants. A mixed bag of hits says little, and is better served by
what is widely liked.
"""

import numpy as np

from segue.storage import Floats, Ints, Mask, top_of_rows
from segue.strategies.base import DEFAULT_ADVENTURE, PAGE
from segue.strategies.bridge import Bridge
from segue.strategies.bridge.target import Likes, Weights


def weigh(
    likes: Likes, weights: Floats, adventure: Floats | float, settings: Bridge
) -> tuple[Weights, Floats]:
    """Each like's weights, and its `agreement`. Arrays may have a first axis of profiles."""
    sizes = np.abs(weights)
    mass = np.add.reduce(sizes, axis=-1, keepdims=True, initial=0.5)  # so that one like says less than three
    sizes /= mass
    shares = weights / mass
    agreeing = agreement(likes.likeness, sizes, settings)
    focus = agreeing * agreeing * (adventure / DEFAULT_ADVENTURE)
    pulls = shares * (focus * settings.focus + settings.nearness)
    means = np.vecdot(sizes, focus)[..., None], np.vecdot(sizes, likes.familiar)[..., None]
    return Weights(shares, pulls, *means), agreeing


def agreement(meanings: Floats, sizes: Floats, settings: Bridge) -> Floats:
    """For each like, the share of the profile that agrees with it, itself included."""
    others = meanings
    if skipped := meanings.shape[-2] // (4 * settings.length):  # a sample will do, and keeps the cost linear
        others, sizes = meanings[..., :: skipped + 1, :], sizes[..., :: skipped + 1] * (skipped + 1)
    cosines = meanings @ others.mT
    cosines -= settings.alike
    span = settings.same - settings.alike
    np.minimum(np.maximum(cosines, 0, out=cosines), span, out=cosines)
    agreeing: Floats = np.matvec(cosines, sizes) / span
    return agreeing


def may_be_several(weights: Weights, agreeing: Floats, settings: Bridge) -> Mask:
    """Whether a profile agrees as far as a few tastes would, and not as one or none.

    A community that knows a long profile serves its tastes better than a split would.
    """
    mean = np.add.reduce(agreeing, axis=-1) / agreeing.shape[-1]
    is_mixed = (mean >= settings.minority) & (np.maximum.reduce(agreeing, axis=-1) <= 1 - settings.minority)
    several: Mask = is_mixed & (weights.familiar[..., 0] < 1 - 2 * settings.inside)
    return several


def distinct_tastes(
    meanings: Floats, weights: Floats, agreeing: Floats, settings: Bridge
) -> tuple[Ints, Floats]:
    """The tastes of those of some profiles that are nearly all made of two or more: whose, and its weights.

    A taste is the most agreed like that is left and those close to it, if they are a minority or more.
    """
    rows, left = np.arange(len(weights)), weights.clip(min=0)
    least, tastes = settings.minority * left.sum(axis=1), []
    going = np.ones(len(weights), bool)
    while True:
        free = left > 0
        leaders = meanings[rows, (agreeing * free).argmax(axis=1)]
        core = free & (np.matvec(meanings, leaders) > settings.alike)
        near = np.matvec(meanings, np.vecmat(core, meanings)) > settings.alike * core.sum(axis=1)[:, None]
        taste = left * (core | near)
        mass, count = taste.sum(axis=1), np.count_nonzero(taste, axis=1)
        # A lone like among several that are just as lone is a stray.
        going &= (mass > least) & ((count > 1) | (2 * mass >= left.sum(axis=1)))
        tastes.append(taste * going[:, None])
        left = left - tastes[-1]
        if not (going & (left.sum(axis=1) > least)).any():
            break
        agreeing = agreement(meanings, left, settings)
    found = np.stack(tastes, axis=1)
    has = found.any(axis=2)
    owners, places = (has & ((has.sum(axis=1) > 1) & (left.sum(axis=1) <= least))[:, None]).nonzero()
    return owners, found[owners, places]


def weigh_apart(
    likes: Likes, tastes: Floats, weights: Floats, owners: Ints, adventure: float, settings: Bridge
) -> tuple[Weights, Floats]:
    """The weights of each taste, which bears its share of its profile's dislikes; and those shares."""
    masses = tastes.sum(axis=1)
    shares = (masses / np.bincount(owners, masses)[owners]).astype(np.float32)[:, None]
    rows = tastes + shares * weights[owners].clip(max=0)
    return weigh(likes, rows, adventure * shares**0.5, settings)[0], shares[:, 0]


def levels(scores: Floats, shares: Floats, owners: Ints, seen: Ints) -> Floats:
    """What to take from each taste's scores, so that it fills its share of a page of its profile's best.

    `seen` has a row of items for each taste, and -1 for likes that are none.
    """
    unseen = scores.copy()
    rows, places = (seen >= 0).nonzero()
    unseen[rows, seen[rows, places]] = scores.min(axis=1)[rows] if len(rows) else 0
    best = top_of_rows(unseen, PAGE).scores
    last = best[np.arange(len(best)), np.rint(shares * best.shape[1]).astype(np.intp).clip(min=1) - 1]
    means = np.bincount(owners, last)[owners] / np.bincount(owners)[owners]
    taken: Floats = (last - means).astype(np.float32)[:, None]
    return taken
