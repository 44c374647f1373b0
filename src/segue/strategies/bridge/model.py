"""Scoring with the bridge: from a query to its likes, their weights and its tastes."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from segue.describing.describer import Describer
from segue.describing.subjects import Subject, article_as_subject
from segue.describing.ties import Thing, Tie, Ties
from segue.domains import Catalogue, Domain
from segue.errors import CannotServeError
from segue.storage import Arrays, Floats, Ints, Mask, scoped
from segue.strategies.base import ABOUT, PAGE, Evidence, Model, Query
from segue.strategies.bridge import Bridge
from segue.strategies.bridge.additions import Additions
from segue.strategies.bridge.newcomers import Newcomer, Reception
from segue.strategies.bridge.reasons import best_reasons
from segue.strategies.bridge.target import Likes, Target, Weights
from segue.strategies.bridge.tastes import distinct_tastes, levels, may_be_several, weigh, weigh_apart
from segue.vocabulary.features import specificity

_REMEMBERED = 20_000  # newcomers, items' topics, and ties between two things


class _Profile(NamedTuple):
    """A query, ready to be summed."""

    target: Target
    nodes: Ints  # those that count, and `ABOUT`
    likes: Likes
    weights: Weights  # with a row for each taste, if there are several
    tastes: Floats | None = None  # the share of each

    def each_taste(self) -> list[Weights]:
        return (
            [self.weights]
            if self.tastes is None
            else [Weights(*row) for row in zip(*self.weights, strict=True)]
        )

    def keys(self, query: Query) -> list[int | Subject]:
        """What each like is known by: an item by its slot, an article below zero, and the rest as it is."""
        pairs = zip(self.likes.slots.tolist(), self.nodes.tolist(), strict=True)
        return [slot or (query.subject(node) if node <= ABOUT else -1 - node) for slot, node in pairs]

    def reasons(self, added: Floats, answers: Floats, tie: Callable[[int, int], Tie]) -> list[list[Evidence]]:
        liked = np.atleast_2d(self.weights.shares).max(axis=0) > 0  # being unlike a dislike is no reason
        return best_reasons(self.nodes.tolist(), added * liked[:, None], answers, tie)


class BridgeModel(Model):
    reads = frozenset({"adventure", "about"})

    def __init__(self, catalogue: Catalogue, arrays: Arrays, settings: Bridge) -> None:
        self._catalogue, self._settings = catalogue, settings
        meanings = arrays["meanings"]
        self._targets = {
            name: Target(domain, scoped(f"to/{name}", arrays), meanings, settings)
            for name, domain in catalogue.domains.items()
        }
        self._ties = Ties(catalogue.vocabulary, scoped("topics", arrays), meanings)
        self.topics = self._ties.topics
        describer = Describer(catalogue, scoped("describer", arrays))
        self._reception = Reception(describer, self._ties, self._targets, meanings)
        self._last: tuple[Query, _Profile] | None = None
        self._articles: dict[int, Newcomer] = {}
        self._additions: dict[str, tuple[Sequence[Subject], Additions, dict[Subject, Newcomer]]] = {}
        self._written = lru_cache(_REMEMBERED)(self._introduce_text)
        self._item = lru_cache(_REMEMBERED)(self._ties.item)
        self._tie = lru_cache(_REMEMBERED * PAGE)(self._find_tie)

    def score(self, query: Query) -> Floats:
        profile = self._read(query)
        if profile.tastes is None:
            return profile.target.scores(profile.likes, profile.weights)
        best: Floats = np.subtract(*_shared_out(profile, query)).max(axis=0)
        return best

    def score_many(self, queries: Sequence[Query]) -> Floats:
        """Profiles of one length are summed together. Those with more than items are left to `score`."""
        target, adventure = self._targets[queries[0].domain.name], queries[0].adventure
        scores = np.empty((len(queries), len(target.prior)), np.float32)
        lengths = np.array([len(query.profile.nodes) for query in queries])
        for length in np.unique(lengths):
            group = (lengths == length).nonzero()[0]
            asked = [queries[place] for place in group.tolist()]
            plain = np.array([length and not (query.about or query.new) for query in asked], bool)
            if plain.any():
                nodes = np.array([query.profile.nodes for query in asked])
                weights = np.array([query.profile.weights for query in asked], np.float32)
                scores[group], served = self._score_rows(target, nodes, weights, adventure)
                plain &= served
            for place in group[~plain].tolist():
                scores[place] = self.score(queries[place])
        return scores

    def _score_rows(
        self, target: Target, nodes: Ints, weights: Floats, adventure: float
    ) -> tuple[Floats, Mask]:
        """The scores of some profiles, and for which of them they hold."""
        settings, likes = self._settings, target.likes(self._slots(target, nodes))
        weighed, agreeing = weigh(likes, weights, adventure, settings)
        scores = target.scores(likes, weighed)
        if adventure and len(mixed := may_be_several(weighed, agreeing, settings).nonzero()[0]):
            owners, tastes = distinct_tastes(likes.likeness[mixed], weights[mixed], agreeing[mixed], settings)
            if len(owners := mixed[owners]):
                theirs = target.likes(likes.slots[owners])
                weighed, shares = weigh_apart(theirs, tastes, weights, owners, adventure, settings)
                apart = target.scores(theirs, weighed)
                apart -= levels(apart, shares, owners, target.domain.items_at(nodes[owners]))
                scores[owners] = -np.inf
                for owner, row in zip(owners.tolist(), apart, strict=True):
                    np.maximum(scores[owner], row, out=scores[owner])
        return scores, np.asarray((likes.slots * weights).all(axis=1) & agreeing.any(axis=1))

    def contributions(self, query: Query, items: Ints) -> tuple[Ints, Floats]:
        """The nodes that count and, as nodes × items, what each adds to each."""
        profile = self._read(query)
        return profile.nodes, _contributions(profile, query, items)[0]

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        profile = self._read(query)
        likes, results = profile.keys(query), (items + (profile.target.span.start + 1)).tolist()
        return profile.reasons(
            *_contributions(profile, query, items), lambda i, j: self._tie(likes[i], results[j])
        )

    def score_new(self, query: Query, subjects: Sequence[Subject]) -> Floats:
        profile = self._read(query)
        scores = self._added_to_new(profile, query, subjects, np.arange(len(subjects))).sum(axis=1)
        best: Floats = (scores if profile.tastes is None else scores - _shared_out(profile, query)[1]).max(
            axis=0
        )
        return best

    def explain_new(self, query: Query, subjects: Sequence[Subject], items: Ints) -> list[list[Evidence]]:
        profile = self._read(query)
        added = self._added_to_new(profile, query, subjects, items).max(axis=0)
        likes, new = profile.keys(query), self._new_items(profile.target, subjects).newcomers

        def tie(row: int, column: int) -> Tie:
            return self._ties.between(self._thing(likes[row]), new[items[column]].thing)

        return profile.reasons(added, np.zeros_like(added), tie)

    def appeal(self, domain: Domain, item: int, source: Domain) -> Floats:
        """Each like counts as one of a profile that agrees halfway, since no profile is read whole."""
        target, settings = self._targets[domain.name], self._settings
        likes, ones = target.likes(self._slots(target, source.nodes)), np.ones(len(source), np.float32)
        weights = Weights(
            ones, ones * (settings.nearness + settings.focus / 4), ones[:1], likes.familiar.max()[None]
        )
        return target.contributions(likes, weights, np.array([item]), summed=False)[0][:, 0]

    def things(self, nodes: Ints) -> list[Thing]:
        """What each of some items or articles is about."""
        slots = self._slot_by_node.take(nodes)
        articles = iter(self._introduce_articles(nodes[slots == 0].tolist()))
        return [self._item(slot - 1) if slot else next(articles).thing for slot in slots.tolist()]

    def _added_to_new(
        self, profile: _Profile, query: Query, subjects: Sequence[Subject], items: Ints
    ) -> Floats:
        """Tastes × likes × some of the new items."""
        additions = self._new_items(profile.target, subjects)
        meanings = np.stack([self._thing(key).meaning for key in profile.keys(query)])
        return np.stack(
            [additions.contributions(profile.likes, each, meanings, items) for each in profile.each_taste()]
        )

    def _new_items(self, target: Target, subjects: Sequence[Subject]) -> Additions:
        """The same sequence gives the same answer at once, and a changed one describes only what is new."""
        last, additions, known = self._additions.get(target.domain.name, ((), None, {}))
        if additions is None or subjects is not last:
            keys = [subject._replace(tags=tuple(subject.tags)) for subject in subjects]
            if new := [key for key in keys if key not in known]:
                known = known | dict(zip(new, self._reception.introduce(new, encode=True), strict=True))
            additions = Additions([known[key] for key in keys], target, len(self._reception.meanings) + 1)
            self._additions[target.domain.name] = subjects, additions, {key: known[key] for key in keys}
        return additions

    def _read(self, query: Query) -> _Profile:
        """The last query is remembered, since it is scored and then explained."""
        last = self._last
        if last is None or last[0] is not query:
            last = self._last = query, self._weigh(query)
        return last[1]

    def _weigh(self, query: Query) -> _Profile:
        target, settings = self._targets[query.domain.name], self._settings
        nodes, weights = query.profile.nodes, query.profile.weights
        slots = self._slots(target, nodes)
        if query.about or query.new or np.count_nonzero(slots * weights) < max(len(nodes), 1):
            nodes, likes, weights = self._with_newcomers(target, query)
        else:
            likes = target.likes(slots)
        weighed, agreeing = weigh(likes, weights, query.adventure, settings)
        if not any(map(np.count_nonzero, (agreeing, likes.familiar, likes.tastes, likes.near.values))):
            problem = f"Nothing links these likes to {target.domain.name}."
            raise CannotServeError(f"{problem} Name more that you like.", "nothing-linked")
        if query.about:  # what is asked for in so many words counts in full, whatever the adventure
            weighed.pulls[-1] = settings.focus / 2
            weighed.familiar[:] /= 2
        elif query.adventure and may_be_several(weighed, agreeing, settings):
            owners, tastes = distinct_tastes(likes.likeness[None], weights[None], agreeing[None], settings)
            if len(owners):
                apart = weigh_apart(likes, tastes, weights[None], owners, query.adventure, settings)
                return _Profile(target, nodes, likes, *apart)
        return _Profile(target, nodes, likes, weighed)

    def _slots(self, target: Target, nodes: Ints) -> Ints:
        return self._own_slots[target.domain.name].take(self._slot_by_node.take(nodes))

    @cached_property
    def _slot_by_node(self) -> Ints:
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
            own[name][self._slot_by_node[target.domain.nodes]] = np.arange(size)[1:][target.span]
        return own

    def _with_newcomers(self, target: Target, query: Query) -> tuple[Ints, Likes, Floats]:
        """The nodes that count, with all that has no row described."""
        counted = query.profile.weights != 0
        nodes, weights = query.profile.nodes[counted], query.profile.weights[counted]
        if not (len(nodes) or query.about or query.new):
            raise CannotServeError("There is nothing to recommend from. Name something that you like.")
        slots = self._slots(target, nodes)
        places = ((slots == 0) & (nodes < len(self._catalogue.vocabulary))).nonzero()[0]
        newcomers = self._introduce_articles(nodes[places].tolist())
        # A hub says little about anyone's taste, and an article that leads nowhere must not dilute the rest.
        weights[places] *= specificity(self._catalogue.vocabulary, nodes[places])
        weights[places] *= np.array([newcomer.nearness.any() for newcomer in newcomers], bool)
        written = {ABOUT - n: weight for n, (_, weight) in enumerate(query.new, 1) if weight}
        if query.about:  # it weighs as much as all the rest, and comes last
            written[ABOUT] = max(np.abs(weights).sum() + sum(map(abs, written.values())), 1)
        newcomers += [self._written(query.subject(node)) for node in written]
        places = np.append(places, np.arange(len(written)) + len(nodes))
        nodes, slots = np.append(nodes, np.array(list(written), np.intp)), np.pad(slots, (0, len(written)))
        weights = np.append(weights, np.array(list(written.values()), np.float32))
        likes = target.likes(slots)
        for place, newcomer in zip(places.tolist(), newcomers, strict=True):
            newcomer.enter(likes, place, target)
        return nodes, likes, weights

    def _introduce_articles(self, articles: list[int]) -> list[Newcomer]:
        known = self._articles if len(self._articles) < _REMEMBERED else {}
        if new := [article for article in articles if article not in known]:
            subjects = [article_as_subject(self._catalogue.vocabulary, article) for article in new]
            known.update(zip(new, self._reception.introduce(subjects, encode=False), strict=True))
        self._articles = known
        return [known[article] for article in articles]

    def _introduce_text(self, subject: Subject) -> Newcomer:
        return self._reception.introduce([subject], encode=True)[0]

    def _find_tie(self, like: int | Subject, result: int) -> Tie:
        return self._ties.between(self._thing(like), self._thing(result))

    def _thing(self, key: int | Subject) -> Thing:
        if isinstance(key, Subject):
            return self._written(key).thing
        return self._item(key - 1) if key > 0 else self._introduce_articles([-1 - key])[0].thing


def _shared_out(profile: _Profile, query: Query) -> tuple[Floats, Floats]:
    """Each taste's scores, and their `levels`."""
    assert profile.tastes is not None
    scores = profile.target.scores(profile.likes, profile.weights)
    seen = np.tile(query.domain.items_at(query.profile.nodes), (len(scores), 1))
    return scores, levels(scores, profile.tastes, np.zeros(len(scores), np.intp), seen)


def _contributions(profile: _Profile, query: Query, items: Ints) -> tuple[Floats, Floats]:
    """As `Target.contributions`. With several tastes, an item's are those of the taste that chose it."""
    target, likes = profile.target, profile.likes
    if profile.tastes is None:
        return target.contributions(likes, profile.weights, items)
    chosen = np.subtract(*_shared_out(profile, query))[:, items].argmax(axis=0)
    each = np.array([target.contributions(likes, weights, items) for weights in profile.each_taste()])
    added, answers = np.take_along_axis(each, chosen[None, None, None, :], axis=0)[0]
    return added, answers
