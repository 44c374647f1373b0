"""How far a profile's likes agree, and the distinct tastes among them.

Three films on one theme say what someone wants. A mixed bag of hits says little, and is better served by
what is widely liked.
"""

import numpy as np

from segue.storage import Floats, Mask
from segue.strategies.base import DEFAULT_ADVENTURE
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
    if skipped := meanings.shape[-2] // settings.head:  # a sample is enough, and keeps the cost linear
        others, sizes = meanings[..., :: skipped + 1, :], sizes[..., :: skipped + 1] * (skipped + 1)
    cosines = meanings @ others.mT
    cosines -= settings.alike
    span = settings.same - settings.alike
    np.minimum(np.maximum(cosines, 0, out=cosines), span, out=cosines)
    agreeing: Floats = np.matvec(cosines, sizes) / span
    return agreeing


def may_be_several(meanings: Floats, agreeing: Floats, settings: Bridge) -> bool:
    """A quick test of whether a like that is far from the most agreed one has a following of its own."""
    leader = agreeing.argmax()
    if agreeing.item(leader) > 1 - settings.minority or sum(agreeing.tolist()) < settings.minority * len(
        agreeing
    ):
        return False
    rivals = agreeing[meanings @ meanings[leader] <= settings.alike]
    return max(rivals.tolist(), default=0) > settings.minority * (1 - settings.minority)


def distinct_tastes(meanings: Floats, weights: Floats, settings: Bridge) -> list[Mask]:
    """Groups of likes, each a minority of the whole or more, the most agreed first. Strays are in none."""
    left = weights.clip(min=0)
    least, tastes = settings.minority * left.sum(), []
    while left.sum() > least:
        free = left > 0
        leader = (agreement(meanings, left, settings) * free).argmax()
        core = free & (meanings @ meanings[leader] > settings.alike)
        members = core | (free & (meanings @ (core @ meanings) > settings.alike * core.sum()))
        mass = left @ members
        is_stray = members.sum() == 1 and 2 * mass < left.sum()  # one among several that are just as lone
        if mass <= least or is_stray:
            break
        tastes.append(members)
        left = left * ~members
    return tastes
