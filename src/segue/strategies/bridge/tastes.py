"""The distinct tastes among a profile's likes, each of which is scored apart."""

from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np

from segue.storage import Floats, Ints, Mask, top_of_rows
from segue.strategies.base import PAGE
from segue.strategies.bridge import Bridge
from segue.strategies.bridge.target import Likes

_SAMPLE = 256  # likes that are enough to show where a profile's main tastes are. It bounds the time
_ZERO = np.array(0, np.float32)  # with which NumPy is quicker than with a number


def tastes_in(
    settings: Bridge, likes: Likes, weights: Floats, kept: Floats, agreeing: Floats
) -> list[Floats]:
    """The weights of each taste of a profile that is best served apart, or else none.

    `kept` is its weights in taste. A community that knows most of it serves it better than a split would.
    """
    if len(weights) < 2 or not np.count_nonzero(kept):
        return []
    tastes = _distinct_tastes(likes.likeness, weights, agreeing, settings)
    if not tastes and 0 < np.count_nonzero(likes.fans) < len(weights):
        tastes = _foreign_and_known(likes, weights, settings)
    if tastes or len(weights) < settings.tastes * PAGE or np.abs(kept).sum() < 1 / 2:
        return tastes
    return _main_tastes(likes, weights, settings)


def may_be_several(settings: Bridge, likes: Likes, weights: Floats, agreeing: Floats) -> Mask:
    """For many profiles at once, false where `tastes_in` would find none: a quick look at the first taste."""
    if weights.shape[1] >= settings.tastes * PAGE:
        return np.ones(len(weights), bool)
    meanings, liked = likes.likeness, weights.clip(min=0)
    leaders = meanings[np.arange(len(liked)), (agreeing * liked).argmax(axis=1)]
    first = liked * (np.matvec(meanings, leaders) > settings.alike)
    mass, rest = first.sum(axis=1), (liked - first).sum(axis=1)
    several: Mask = np.minimum(mass, rest) >= (mass + rest) / settings.tastes
    several &= _are_apart(np.vecmat(first, meanings), np.vecmat(liked - first, meanings), settings)
    several &= (np.count_nonzero(first, axis=1) > 1) | (mass >= rest) | (weights.shape[1] == 2)
    several |= likes.fans.any(axis=1) & ~likes.fans.all(axis=1)
    return several


def _are_apart(ours: Floats, theirs: Floats, settings: Bridge) -> Mask:
    """Whether two sums of meanings have nothing to do with each other."""
    lengths = (np.vecdot(ours, ours) * np.vecdot(theirs, theirs)) ** 0.5
    apart: Mask = np.vecdot(ours, theirs) < settings.close * lengths
    return apart


def _distinct_tastes(meanings: Floats, weights: Floats, agreeing: Floats, settings: Bridge) -> list[Floats]:
    """Those of a profile that is nearly all made of two or more.

    A taste is the most agreed like that is left and those close to it, if they are a minority or more.
    """
    left = np.maximum(weights, _ZERO)
    rest = total = sum(left.tolist())
    least, tastes = total / settings.tastes, list[Floats]()
    while rest > least:
        taste = left * (meanings.dot(meanings[(agreeing * left).argmax()]) > settings.alike)
        mass = sum(taste.tolist())
        if not least < mass <= total - least:
            return []
        tastes.append(taste)
        left, rest = left - taste, rest - mass
        if rest > least:
            # Among three likes or more, one that stands alone may be a stray.
            is_lone = len(weights) > 2 and min(np.count_nonzero(taste), np.count_nonzero(left)) == 1
            if is_lone and (len(tastes) > 1 or mass < rest):
                return []
            if not _are_apart(taste.dot(meanings), theirs := left.dot(meanings), settings):
                return []
            agreeing = meanings.dot(theirs)
    return tastes if len(tastes) > 1 else []


def _foreign_and_known(likes: Likes, weights: Floats, settings: Bridge) -> list[Floats]:
    """A clear taste from other domains, and the likes that the target's community knows.

    Its answer to one of those would otherwise take the whole list.
    """
    liked, meanings = np.maximum(weights, _ZERO), likes.likeness
    foreign = liked * (likes.fans == 0)
    leader = meanings[(meanings.dot(foreign.dot(meanings)) * foreign).argmax()]
    taste, known = foreign * (meanings.dot(leader) > settings.alike), liked - foreign
    is_clear = np.count_nonzero(taste) > 1 and taste.sum() > foreign.sum() / 2
    is_large = taste.sum() > liked.sum() / settings.tastes
    if is_clear and is_large and _are_apart(taste.dot(meanings), known.dot(meanings), settings):
        return [taste, known]
    return []


def _main_tastes(likes: Likes, weights: Floats, settings: Bridge) -> list[Floats]:
    """A long profile's densest groups of likes, if it has two or more.

    Its mean is much like everyone's, and would give the charts.
    """
    step, left, tastes = len(weights) // _SAMPLE + 1, np.maximum(weights, _ZERO), list[Floats]()
    meanings, closest = likes.likeness, likes.near.values.max(axis=1)
    leaders = meanings[::step]
    is_close = (leaders @ meanings.T > settings.same).astype(np.float32)
    while len(tastes) < settings.tastes:
        densities = is_close @ (left * closest) * (left[::step] > 0)
        taste = left * (meanings @ leaders[densities.argmax()] > settings.alike)
        if np.count_nonzero(taste) <= settings.few:
            break
        tastes.append(taste)
        left = left - taste
    return tastes if len(tastes) > 1 else []


class TasteRows(NamedTuple):
    """A row for each taste of some profiles of one length."""

    profiles: Ints  # whose it is, in order
    shares: Floats  # of its profile
    weights: Floats  # with that share of the dislikes
    strays: Mask  # the likes of no taste, which sway all

    @classmethod
    def of(cls, tastes: Mapping[int, list[Floats]], weights: Floats) -> "TasteRows":
        """`tastes` has those of some rows of `weights`."""
        profiles = np.repeat(list(tastes), list(map(len, tastes.values())))
        rows = np.array(list(chain.from_iterable(tastes.values())))
        sizes, assigned = rows.sum(axis=1), np.zeros_like(weights)
        np.add.at(assigned, profiles, rows)
        shares = sizes / assigned.sum(axis=1)[profiles]
        rows += shares[:, None] * np.minimum(weights[profiles], 0)
        return cls(profiles, shares, rows, ((assigned == 0) & (weights > 0))[profiles])

    def levels(self, scores: Floats, seen: Ints) -> Floats:
        """What to take from each taste's scores, so that it fills its share of a page of their best.

        `seen` has a row of items for each or for all, filled out with -1.
        """
        unseen = np.pad(scores, [(0, 0), (0, 1)])
        lowest = scores.min(axis=1, keepdims=True)
        unseen[:, -1:] = unseen[np.arange(len(scores))[:, None], seen] = lowest
        best = top_of_rows(unseen, PAGE).scores
        last = best[np.arange(len(best)), np.round(self.shares * PAGE).astype(int).clip(1, best.shape[1]) - 1]
        means = np.bincount(self.profiles, last)[self.profiles] / np.bincount(self.profiles)[self.profiles]
        levels: Floats = (last - means).astype(np.float32)[:, None]
        return levels
