"""From a query to its likes, their weights and its tastes."""

from collections.abc import Mapping
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from segue.describing.subjects import Subject
from segue.domains import Catalogue
from segue.errors import CannotServeError
from segue.storage import Floats, Ints, Mask
from segue.strategies.base import ABOUT, PAGE, Query
from segue.strategies.bridge import Bridge
from segue.strategies.bridge.newcomers import Reception
from segue.strategies.bridge.target import Likes, Target, Weights
from segue.strategies.bridge.tastes import TasteRows, may_be_several, tastes_in
from segue.strategies.bridge.weighing import Scales
from segue.vocabulary.features import specificity

Key = int | Subject
"""What a like is known by: an item by its slot, an article below zero, and the rest as it is."""


class Summands(NamedTuple):
    """A query, ready to be summed."""

    query: Query
    target: Target
    nodes: Ints  # those that count, and `ABOUT`
    likes: Likes
    weights: Weights  # with a row for each taste, if there are several
    tastes: Floats | None = None  # then each one's scores, less its level
    levels: Floats | None = None

    def each_taste(self) -> list[Weights]:
        if self.tastes is None:
            return [self.weights]
        return [Weights(*row) for row in zip(*self.weights, strict=True)]

    def disliked(self) -> Mask:
        shares = self.weights.answers
        return (shares if self.tastes is None else shares.sum(axis=0)) < 0

    def like_keys(self) -> list[Key]:
        pairs = zip(self.likes.slots.tolist(), self.nodes.tolist(), strict=True)
        return [slot or (self.query.subject(node) if node <= ABOUT else -1 - node) for slot, node in pairs]

    def contributions(self, items: Ints) -> tuple[Floats, Floats]:
        """As `Target.contributions`. With several tastes, an item's are those of the taste that chose it."""
        if self.tastes is None:
            return self.target.contributions(self.likes, self.weights, items)
        chosen = self.tastes[:, items].argmax(axis=0)
        each = np.array([self.target.contributions(self.likes, taste, items) for taste in self.each_taste()])
        ((added, answers),) = np.take_along_axis(each, chosen[None, None, None, :], axis=0)
        return added, answers


class QueryReader:
    def __init__(
        self, catalogue: Catalogue, targets: Mapping[str, Target], reception: Reception, settings: Bridge
    ) -> None:
        self._catalogue, self._targets, self._reception = catalogue, targets, reception
        self._settings = settings
        self.scales = lru_cache(PAGE)(partial(Scales, settings))
        self._last: Summands | None = None

    def read(self, query: Query) -> Summands:
        """The last query is remembered, since it is scored and then explained."""
        last = self._last
        if last is None or last.query is not query:
            last = self._last = self._read(query)
        return last

    def score_rows(
        self, target: Target, nodes: Ints, weights: Floats, adventure: float
    ) -> tuple[Floats, Mask]:
        """The scores of profiles of one length, and for which they hold: those of items alone."""
        likes = target.likes(self.slots(target, nodes))
        weighed, agreeing = self.scales(target.has_tastes, adventure).weigh(likes, weights)
        scores = target.scores(likes, weighed)
        holds = np.asarray((likes.slots * weights).all(axis=1) & likes.meanings.any(axis=(1, 2)))
        if not adventure:
            return scores, holds
        rows = (holds & may_be_several(self._settings, likes, weights, agreeing)).nonzero()[0]
        profiles = map(target.likes, likes.slots[rows]), weights[rows], weighed.tastes[rows], agreeing[rows]
        found = map(partial(tastes_in, self._settings), *profiles)
        if tastes := {row: each for row, each in zip(rows.tolist(), found, strict=True) if each}:
            split = TasteRows.of(tastes, weights)
            likes, kept = target.likes(likes.slots[split.profiles]), weighed.tastes[split.profiles]
            _, apart, _ = self._apart(target, likes, kept, split, nodes[split.profiles], adventure)
            scores[split.profiles] = -np.inf
            for row, taste in zip(split.profiles.tolist(), apart, strict=True):
                np.maximum(scores[row], taste, out=scores[row])
        return scores, holds

    def slots(self, target: Target, nodes: Ints) -> Ints:
        return self._own_slots[target.domain.name].take(self.slot_by_node.take(nodes))

    @cached_property
    def slot_by_node(self) -> Ints:
        """A node that several domains list speaks for the largest community among them."""
        slots = np.zeros(self._catalogue.size, np.int32)
        for target in sorted(self._targets.values(), key=lambda target: target.domain.about.ratings):
            slots[target.domain.nodes] = np.arange(target.span.start, target.span.stop) + 1
        return slots

    @cached_property
    def _own_slots(self) -> dict[str, Ints]:
        """For each target, what turns those into its own slots for the nodes that it lists too."""
        size = len(self._reception.meanings) + 1
        own: dict[str, Ints] = {name: np.arange(size) for name in self._targets}
        for name, target in self._targets.items():
            own[name][self.slot_by_node[target.domain.nodes]] = np.arange(size)[1:][target.span]
        return own

    def _read(self, query: Query) -> Summands:
        target, nodes, weights = self._targets[query.domain.name], query.profile.nodes, query.profile.weights
        slots = self.slots(target, nodes)
        if (
            query.about
            or query.new
            or not 0 < len(nodes) == np.count_nonzero(slots) == np.count_nonzero(weights)
        ):
            nodes, likes, weights = self._with_newcomers(target, query)
        else:
            likes = target.likes(slots)
        if not any(map(np.count_nonzero, (likes.fans, likes.meanings, likes.tastes, likes.near.values))):
            problem = f"Nothing links these likes to {target.domain.name}."
            raise CannotServeError(f"{problem} Name more that you like.", "nothing-linked")
        weighed, agreeing = self.scales(target.has_tastes, query.adventure).weigh(likes, weights)
        kept = weighed.tastes
        if query.about:  # what is asked for in so many words counts as a lone like would, at any adventure
            weighed.pulls[-1] = self._settings.focus / (1 + self._settings.doubt)
            weighed.focus[:] = weighed.pulls.sum()
        elif query.adventure and (tastes := tastes_in(self._settings, likes, weights, kept, agreeing)):
            split, seen = TasteRows.of({0: tastes}, weights[None]), query.profile.nodes[None]
            apart = self._apart(target, likes, kept, split, seen, query.adventure)
            return Summands(query, target, nodes, likes, *apart)
        return Summands(query, target, nodes, likes, weighed)

    def _apart(
        self, target: Target, likes: Likes, kept: Floats, split: TasteRows, seen: Ints, adventure: float
    ) -> tuple[Weights, Floats, Floats]:
        """Each taste's weights, its scores less its level, and that level. `seen` holds nodes.

        A taste's likes agree because they were picked so, so their agreement is only a guess.
        """
        weighed, _ = self.scales(target.has_tastes, adventure * self._settings.guess).weigh(
            likes, split.weights
        )
        weighed = weighed._replace(tastes=weighed.tastes + kept * split.strays)
        scores = target.scores(likes, weighed)
        levels = split.levels(scores, target.domain.items_at(seen))
        scores -= levels
        return weighed, scores, levels

    def _with_newcomers(self, target: Target, query: Query) -> tuple[Ints, Likes, Floats]:
        """The nodes that count, with all that has no row described."""
        counted = query.profile.weights != 0
        nodes, weights = query.profile.nodes[counted], query.profile.weights[counted]
        if not (len(nodes) or query.about or query.new):
            raise CannotServeError("There is nothing to recommend from. Name something that you like.")
        slots, vocabulary = self.slots(target, nodes), self._catalogue.vocabulary
        if not (query.about or query.new) and slots.all():
            return nodes, target.likes(slots), weights
        places = ((slots == 0) & (nodes < len(vocabulary))).nonzero()[0]
        newcomers = self._reception.articles(nodes[places].tolist())
        # A hub says little about anyone's taste, and an article that leads nowhere must not dilute the rest.
        weights[places] *= specificity(vocabulary, nodes[places])
        weights[places] *= np.array([newcomer.nearness.any() for newcomer in newcomers], bool)
        written = {ABOUT - n: weight for n, (_, weight) in enumerate(query.new, 1) if weight}
        if query.about:  # it weighs as much as all the rest, and comes last
            written[ABOUT] = max(np.abs(weights).sum() + sum(map(abs, written.values())), 1)
        newcomers += [self._reception.written(query.subject(node)) for node in written]
        places = np.append(places, np.arange(len(written)) + len(nodes))
        nodes, slots = np.append(nodes, np.array(list(written), np.intp)), np.pad(slots, (0, len(written)))
        weights = np.append(weights, np.array(list(written.values()), np.float32))
        likes = target.likes(slots)
        for place, newcomer in zip(places.tolist(), newcomers, strict=True):
            newcomer.enter(likes, place, target)
        return nodes, likes, weights
