"""The tables of one target domain, and the sums that make its scores.

    score = prior − fame × focus + taste · place + nearness + log(1 + community's answer)

Arrays may have a first axis of profiles, so that one profile, its several tastes and a batch share this code.
"""

from typing import NamedTuple

import numpy as np

from segue.domains import Domain
from segue.storage import Arrays, Floats, Ints
from segue.storage.lists import Lists
from segue.storage.sparse import locate, reciprocal
from segue.strategies.bridge import Bridge
from segue.strategies.bridge.near import Nearness


class Likes(NamedTuple):
    """What each like of a profile holds for one target."""

    slots: Ints  # an item's row plus one, and 0 for what is no item
    tastes: Floats
    meanings: Floats  # along the axes in which the target's items differ most
    likeness: Floats  # what tells how far two likes agree: those same columns, unless there are further ones
    familiar: Floats  # how well the target's own community knows it, from 0 to 1
    near: Lists


class Weights(NamedTuple):
    """How much each like counts."""

    shares: Floats  # in taste, and in the community's answer
    pulls: Floats  # in nearness
    focus: Floats  # of the whole profile
    familiar: Floats  # likewise


class Target:
    def __init__(self, domain: Domain, arrays: Arrays, meanings: Floats, settings: Bridge) -> None:
        self.domain = domain
        self.span = slice(*arrays["span"].tolist())  # its items' rows
        self.prior: Floats = arrays["prior"]
        self.usual: Floats = arrays["usual"]  # what each item lends
        self.nearness = Nearness(arrays, meanings[self.span], settings)
        self._places: Floats = arrays["places"]  # a column for each item in reach: taste, meaning, then fame
        self._reach: Ints = arrays["reach"]
        self._likes: Floats = arrays["likes"]  # by slot
        self._near = Lists.load("near", arrays)  # by slot
        self._community = Lists.load("community", arrays)  # by item, between two blank rows
        self._factors, self._inside = settings.factors, settings.inside
        end = self._factors + self.nearness.axes.shape[1]
        start = end if self.nearness.is_latent else self._factors
        self._columns = np.s_[..., : self._factors], np.s_[..., self._factors : end], np.s_[..., start:-1]

    def likes(self, slots: Ints) -> Likes:
        table, (tastes, meanings, likeness) = self._likes.take(slots, axis=0), self._columns
        return Likes(
            slots, table[tastes], table[meanings], table[likeness], table[..., -1], self._near.take(slots)
        )

    def scores(self, likes: Likes, weights: Weights) -> Floats:
        tastes, pulls, focus = weights.shares, weights.pulls, weights.focus
        if inside := np.count_nonzero(weights.familiar):
            kept = self.kept(weights)
            tastes, pulls, focus = tastes * kept, pulls * kept, focus * kept
        parts = np.vecmat(tastes, likes.tastes), np.vecmat(pulls, likes.meanings), focus
        scores = self._with_prior(np.concatenate(parts, axis=-1).dot(self._places))
        _add(scores, likes.near, pulls)
        if inside:
            answers = np.zeros(scores.shape, np.float32)
            _add(answers, self.community(likes), weights.shares)
            scores += _signed_log(answers)
        return scores

    def contributions(
        self, likes: Likes, weights: Weights, items: Ints, *, summed: bool = True
    ) -> tuple[Floats, Floats]:
        """Likes × items: what each adds to each, and the part of that which is the community's answer.

        A column sums to the item's score, less the terms of its popularity. Without `summed`, each like
        is a profile of its own.
        """
        shares = weights.shares[:, None]
        added = (weights.pulls * self.kept(weights))[:, None] * likes.near.block(items)
        found, columns = locate(self._reach, items)
        added[:, found] += self.weighted(likes, weights) @ self._places[:-1, columns]
        if not weights.familiar:
            return added, np.zeros_like(added)
        answers: Floats = shares * self.community(likes).block(items)
        answers = logged_parts(answers) if summed else _signed_log(answers)
        return added + answers, answers * (self.domain.likes[items] > 0)  # the others' are only lent

    def weighted(self, likes: Likes, weights: Weights) -> Floats:
        """Each like's taste and meaning, as an item's place is multiplied by them."""
        parts = weights.shares[:, None] * likes.tastes, weights.pulls[:, None] * likes.meanings
        weighted: Floats = np.concatenate(parts, axis=1) * self.kept(weights)
        return weighted

    def places(self, items: Ints) -> Floats:
        """Some items' places in the taste space. Those out of reach are at its centre."""
        places = np.zeros((len(items), self._factors), np.float32)
        found, columns = locate(self._reach, items)
        places[found] = self._places[: self._factors, columns].T
        return places

    def community(self, likes: Likes) -> Lists:
        return self._community.take(likes.slots - self.span.start)  # other domains' fall on the blank rows

    def kept(self, weights: Weights) -> Floats:
        """Taste and nearness give way to the community as far as it knows the profile."""
        return 1 - weights.familiar * (1 - self._inside)

    def _with_prior(self, reached: Floats) -> Floats:
        if len(self._reach) == len(self.prior):
            reached += self.prior
            return reached
        scores = np.tile(self.prior, (*reached.shape[:-1], 1))
        scores[..., self._reach] += reached
        return scores


def logged_parts(answers: Floats) -> Floats:
    """The logarithm of each column's sum, shared out among its rows."""
    totals = answers.sum(axis=0)
    return answers * (_signed_log(totals) * reciprocal(totals))


def _add(scores: Floats, lists: Lists, weights: Floats) -> None:
    places, values = lists.items, lists.values * weights[..., None]
    if scores.ndim > 1:
        places = places + np.arange(0, scores.size, scores.shape[1])[:, None, None]
    np.add.at(scores.ravel(), places.ravel(), values.ravel())


def _signed_log(values: Floats) -> Floats:
    signed: Floats = np.copysign(np.log(np.abs(values) + 1), values)
    return signed
