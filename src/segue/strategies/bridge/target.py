"""The tables of one target domain, and the sums that make its scores.

    score = prior + taste · place + pull × nearness − focus × discount + log(1 + community's answer)

Arrays may have a first axis of profiles, so that one profile, its several tastes and a batch share this code.
"""

from typing import NamedTuple

import numpy as np

from segue.domains import Domain
from segue.storage import Arrays, Floats, Ints, scoped, top_indices
from segue.storage.lists import Lists
from segue.storage.sparse import locate, reciprocal
from segue.strategies.bridge import Bridge
from segue.strategies.bridge.loans import Lenders
from segue.strategies.bridge.near import ROUNDING, Nearness

_LEAST_ODDS = np.array(ROUNDING, np.float32)  # to which dislikes can cut an item's odds


class Likes(NamedTuple):
    """What each like of a profile holds for one target."""

    slots: Ints  # an item's row plus one, and 0 for what is no item
    tastes: Floats
    meanings: Floats  # along the axes in which the target's items differ most
    likeness: Floats  # what tells how far two likes agree: the same, unless meanings are latent
    fans: Floats  # how many of the target's own members like it
    near: Lists


class Weights(NamedTuple):
    """How much each like counts in each term."""

    tastes: Floats
    pulls: Floats  # in nearness
    answers: Floats  # in the community's answer
    focus: Floats  # of the whole profile


class Target:
    def __init__(
        self, domain: Domain, arrays: Arrays, meanings: Floats, settings: Bridge, *, latent: bool
    ) -> None:
        """`meanings` has a row for each item of the catalogue.

        Too little of a `latent` one faces another domain to tell how far two likes agree, so it counts whole.
        """
        self.domain = domain
        self.span = slice(*arrays["span"].tolist())  # its items' rows
        self.prior: Floats = arrays["prior"]
        self.new_discount: float = arrays["new_discount"].item()  # that of an item added since the build
        self.lenders = Lenders(**scoped("lenders", arrays))
        self.axes: Floats = arrays["axes"]  # along which its items' meanings differ most
        self.native: float = arrays["native"].item()  # the length along them of a meaning at home here
        self.nearness = Nearness(arrays, meanings[self.span], settings, latent=latent)
        self._places: Floats = arrays["places"]  # for each item in reach: taste, meaning, then discount
        self._reach: Ints = arrays["reach"]
        self._tastes, self._meanings, self._fans = arrays["tastes"], arrays["meanings"], arrays["fans"]
        self._likeness = meanings if latent else None
        self.caution = np.array(settings.native if domain.about.ratings else 1, np.float32)
        self.has_tastes: bool = arrays["has_tastes"].item()  # its own, or a borrowed space
        self._near = Lists.load("near", arrays)  # by slot, as those three are
        self._community = Lists.load("community", arrays)  # by item, between two blank rows

    def likes(self, slots: Ints) -> Likes:
        tastes, meanings = self._tastes.take(slots, 0), self._meanings.take(slots, 0)
        likeness = meanings if self._likeness is None else self._likeness.take(slots - 1, 0) * self.caution
        return Likes(slots, tastes, meanings, likeness, self._fans.take(slots), self._near.take(slots))

    def scores(self, likes: Likes, weights: Weights) -> Floats:
        tastes, pulls, answers, focus = weights
        scores = None
        if np.count_nonzero(tastes) or np.count_nonzero(pulls):
            parts = np.vecmat(tastes, likes.tastes), np.vecmat(pulls, likes.meanings), focus
            scores = self._with_prior(np.concatenate(parts, -1).dot(self._places))
            _add(scores, likes.near, pulls)
            if not np.count_nonzero(likes.fans):
                return scores
        odds = np.ones((*answers.shape[:-1], len(self.prior)), np.float32)
        _add(odds, self.community(likes.slots), answers)
        logs: Floats = _log(odds)
        logs += self.prior if scores is None else scores
        return logs

    def contributions(
        self, likes: Likes, weights: Weights, items: Ints, *, summed: bool = True
    ) -> tuple[Floats, Floats]:
        """Likes × items: what each adds to each, and the part of that which is the community's answer.

        A column sums to the item's score, less the terms of its popularity. Without `summed`, each like
        is a profile of its own.
        """
        added = np.zeros((len(likes.slots), len(items)), np.float32)
        if np.count_nonzero(weights.tastes) or np.count_nonzero(weights.pulls):
            added += weights.pulls[:, None] * likes.near.block(items)
            added += weighted(likes, weights) @ self.at(items)
        if not np.count_nonzero(likes.fans):
            return added, np.zeros_like(added)
        answers: Floats = weights.answers[:, None] * self.community(likes.slots).block(items)
        answers = logged_parts(answers) if summed else _log(answers + 1)
        return added + answers, answers * (self.domain.likes.take(items) > 0)  # the others' are only lent

    def at(self, items: Ints) -> Floats:
        """Some items' places, as columns. Those out of reach are at the centre."""
        if len(self._reach) == len(self.prior):
            return self._places[:-1].take(items, 1)
        places = np.zeros((len(self._places) - 1, len(items)), np.float32)
        found, columns = locate(self._reach, items)
        places[:, found] = self._places[:-1, columns]
        return places

    def community(self, slots: Ints) -> Lists:
        return self._community.take(slots - self.span.start)  # other domains' fall on the blank rows

    def partners(self, item: int) -> Ints:
        """The items that two or more members like with one, those that its fans like most first."""
        items, values = self._community.take(np.array(item + 1))
        answers = values * self.domain.likes.take(items)  # none for those that are only lent to
        return items.take(top_indices(np.where(answers > 0, answers, -np.inf), len(items)))

    def _with_prior(self, reached: Floats) -> Floats:
        if len(self._reach) == len(self.prior):
            reached += self.prior
            return reached
        scores = np.tile(self.prior, (*reached.shape[:-1], 1))
        scores[..., self._reach] += reached
        return scores


def weighted(likes: Likes, weights: Weights) -> Floats:
    """Each like's taste and meaning, as an item's place is multiplied by them."""
    return np.concatenate(
        (weights.tastes[:, None] * likes.tastes, weights.pulls[:, None] * likes.meanings), 1
    )


def logged_parts(answers: Floats) -> Floats:
    """The logarithm of one plus each column's sum, shared out among its rows."""
    totals = answers.sum(axis=0)
    return answers * (_log(totals + 1) * reciprocal(totals))


def _add(scores: Floats, lists: Lists, weights: Floats) -> None:
    places, values = lists.items, lists.values * weights[..., None]
    if scores.ndim > 1:
        places = places + np.arange(0, scores.size, scores.shape[1])[:, None, None]
    np.add.at(scores.ravel(), places.ravel(), values.ravel())


def _log(odds: Floats) -> Floats:
    """In place."""
    logs: Floats = np.log(np.maximum(odds, _LEAST_ODDS, out=odds), out=odds)
    return logs
