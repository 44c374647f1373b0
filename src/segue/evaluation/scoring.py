"""Asking a fitted strategy every question of a split, a chunk of test users at a time.

Each chunk is scored by a plain function of picklable arguments, so any `Mapper` gives the same answers.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from math import nan
from typing import NamedTuple

import numpy as np

from segue.domains import Catalogue, Domain, Profile
from segue.errors import CannotServeError
from segue.evaluation import metrics
from segue.evaluation.members import community_of
from segue.evaluation.protocols import Case, Split
from segue.evaluation.settings import DEFAULTS, Settings
from segue.recommender import Recommender, Request
from segue.recommender.plan import Plan
from segue.storage import Arrays, Floats, Ints, Mask, top_indices
from segue.storage.threads import batched
from segue.strategies import Model, Query, Strategy
from segue.strategies.helpers.ranking import liked_part, own_items
from segue.strategies.user_knn import UserKnnModel

HEAD = 100  # the long tail leaves out this many most liked items
CHARTS = 50  # the charts are this many most liked items
RELAYED = 50  # results in an intermediate domain that become the next profile, as in the thesis
_CHUNK_USERS = 128


@dataclass(frozen=True)
class Fitted:
    """A strategy with its arrays, ready to score here or to be sent to a worker."""

    catalogue: Catalogue
    strategy: Strategy
    arrays: Arrays

    @classmethod
    def of(cls, strategy: Strategy, train: Catalogue) -> Fitted:
        # A model is opened as a stored build is, with no ratings at hand. That also keeps it small to send.
        bare = (replace(each, ratings=None, attributes={}, taggers=()) for each in train.domains.values())
        return cls(train.with_domains(bare), strategy, strategy.fit(train))

    @cached_property
    def model(self) -> Model:
        return self.strategy.open(self.catalogue, self.arrays)

    def __reduce__(self) -> tuple[type[Fitted], tuple[Catalogue, Strategy, Arrays]]:
        return type(self), (self.catalogue, self.strategy, self.arrays)

    def answer(self, query: Query, route: Sequence[str] = ()) -> Floats:
        """Scores, once the profile has been replaced by its best results in each domain of the route."""
        for stop in map(self.catalogue.domain, route):
            scores = self.model.score(query._replace(domain=stop))
            scores[own_items(stop, query.profile)] = -np.inf
            relayed = stop.nodes[top_indices(scores, RELAYED)]
            query = query._replace(profile=Profile.of(dict.fromkeys(relayed.tolist(), 1)))
        return self.model.score(query)


class UserResult(NamedTuple):
    """How one test user fared. If the strategy could not serve them, all items tie and none is listed."""

    items: Ints  # their list
    item_scores: Floats
    withheld_scores: Floats
    ranks: Floats  # of the withheld likes
    predicted: Floats  # stars for the withheld ratings, or NaN
    figures: Mapping[str, float]
    refusal: CannotServeError | None


@dataclass(frozen=True)
class Performance:
    """One strategy's results on a split, in the order of its cases."""

    people: Sequence[UserResult]

    def each(self, metric: str) -> Floats:
        return np.array([person.figures[metric] for person in self.people], float)

    def mean(self, metric: str) -> float:
        return metrics.mean(self.each(metric))

    @property
    def lists(self) -> list[Ints]:
        return [person.items for person in self.people]

    @property
    def ranks(self) -> Floats:
        return np.concatenate([person.ranks for person in self.people])


def run(
    fitted: Fitted,
    split: Split,
    settings: Settings = DEFAULTS,
    *,
    route: Sequence[str] = (),
    full: bool = False,
) -> Performance:
    """Score a split, or raise `CannotServeError` if no test user is served. `full` also judges ratings."""
    scorer = _CaseScorer(fitted, split, settings, route, full)
    chunks = list(batched(split.cases, _CHUNK_USERS))
    people = list(chain.from_iterable(settings.mapper(scorer.all, chunks)))
    if people[0].refusal and all(person.refusal for person in people):
        raise people[0].refusal
    return Performance(people)


class _CaseScorer:
    """All that a worker needs to score cases. It holds none of the ratings."""

    def __init__(
        self, fitted: Fitted, split: Split, settings: Settings, route: Sequence[str], full: bool
    ) -> None:
        self.fitted, self.route, self.top, self.adventure = fitted, route, settings.top, settings.adventure
        self.domain, target = fitted.catalogue.domain(split.domain), split.target
        self.in_head, self.in_charts = _most_liked(target, HEAD), _most_liked(target, CHARTS)
        self.novelty = metrics.novelty(target.likes, target.about.members)
        self.barred = np.empty(0, np.intp) if split.candidates is None else (~split.candidates).nonzero()[0]
        self.full, self.span = full, community_of(target).shards[0].load().span

    def all(self, cases: Sequence[Case]) -> list[UserResult]:
        name = self.fitted.strategy.name
        request = Request(self.domain.name, top=self.top, adventure=self.adventure, strategy=name)
        plan = Recommender(self.fitted.catalogue, {name: self.fitted.model}).plan(request)
        return [self._one(case, plan) for case in cases]

    def _one(self, case: Case, plan: Plan) -> UserResult:
        query = Query(self.domain, case.profile, self.adventure, case.attributes)
        try:
            scores, refusal = self.fitted.answer(query, self.route), None
        except CannotServeError as error:
            scores, refusal = np.zeros(len(self.domain)), error.with_traceback(None)
        withheld, extent = scores[case.items], (scores.min(), scores.max())
        # A round trip, or a later period, may look for the profile's own items.
        seen = np.setdiff1d(case.profile.nodes, self.domain.nodes[case.items], assume_unique=True)
        listing = query._replace(profile=Profile(seen, np.ones(len(seen), np.float32)))
        scores[own_items(self.domain, listing.profile)] = -np.inf
        scores[self.barred] = -np.inf
        ranks = metrics.ranks_of(scores, case.items)
        if refusal:
            scores[:] = -np.inf
        items = _listed(plan, listing, scores)
        item_scores = scores[items]
        scores[self.in_head] = -np.inf
        tail, wanted_tail = _listed(plan, listing, scores), case.wanted[~self.in_head[case.wanted]]
        figures = metrics.accuracy(items, case.wanted, self.top)._asdict() | {
            "tail_ndcg": metrics.accuracy(tail, wanted_tail, self.top).ndcg,
            "novelty_gain": metrics.weighted_ndcg(items, case.wanted, self.novelty, self.top),
            "charts": metrics.mean(self.in_charts[items]),
            "half_life": metrics.half_life(ranks, case.weights * case.liked),
            "profile_rank": metrics.mean(ranks[case.liked]),
            "top_rank": min(ranks[case.liked], default=nan),
            "served": float(refusal is None),
        }
        predicted = np.full(len(withheld), nan)
        if refusal:
            withheld = predicted
        if self.full:
            if isinstance(self.fitted.model, UserKnnModel) and len(withheld) and not (refusal or self.route):
                with suppress(CannotServeError):
                    predicted, extent = self.fitted.model.predict(query, case.items), self.span
            foretold = predicted if np.isfinite(predicted).any() else withheld
            figures["kendall_tau"] = metrics.kendall_tau(foretold, case.values)
            figures["boldness"] = metrics.boldness((foretold - min(extent)) / (np.ptp(extent) or nan))
        return UserResult(items, item_scores, withheld, ranks[case.liked], predicted, figures, refusal)


def _listed(plan: Plan, query: Query, scores: Floats) -> Ints:
    """The list as users get it: with no hidden item, few of one creator, and series in order."""
    items, _ = plan.best(query, scores)
    return np.array(items, np.intp)


def liked_items(domain: Domain, profile: Profile) -> Ints:
    """The profile's likes in a domain, strongest first."""
    return own_items(domain, liked_part(profile))


def _most_liked(domain: Domain, count: int) -> Mask:
    """Of equally liked ones, the first by name."""
    floor = np.sort(domain.likes)[-count:][0]
    contenders = (domain.likes >= max(floor, 1)).nonzero()[0].tolist()
    contenders.sort(key=lambda item: (-domain.likes[item], domain.names[item]))
    return np.isin(np.arange(len(domain)), contenders[:count])
