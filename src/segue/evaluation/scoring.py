"""Asking a fitted strategy every question of a split, a chunk of test users at a time.

Chunks depend on the catalogue's size alone, and each is scored by a plain function of picklable
arguments, so any `Mapper` gives the same answers.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from math import nan
from typing import NamedTuple, TypeAlias

import numpy as np

from segue.domains import Catalogue, Domain, Profile
from segue.errors import CannotServeError
from segue.evaluation import metrics
from segue.evaluation.members import community_of
from segue.evaluation.protocols import Case, Split
from segue.evaluation.settings import DEFAULTS, Settings
from segue.storage import Arrays, Floats, Ints, Mask, top_indices
from segue.strategies import Model, Query, Strategy
from segue.strategies.helpers.ranking import liked_part, own_items
from segue.strategies.user_knn import UserKnnModel

HEAD = 100  # the long tail leaves out this many most liked items
RELAYED = 50  # results in an intermediate domain that become the next profile, as in the thesis
_CHUNK_SCORES = 1 << 20
_CHUNK_USERS = 128

Answer: TypeAlias = Floats | CannotServeError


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

    def answer(self, queries: Sequence[Query]) -> list[Answer]:
        """Each query's scores, or why it has none."""
        try:
            return list(self.model.score_many(queries)) if queries else []
        except CannotServeError as error:
            return [error] if len(queries) == 1 else [self.answer([query])[0] for query in queries]


class UserResult(NamedTuple):
    """How one test user fared. If the strategy could not serve them, all items tie and none is listed."""

    items: Ints  # their list
    item_scores: Floats
    withheld_scores: Floats
    ranks: Floats  # of the withheld likes
    predicted: Floats  # stars for the withheld ratings, or NaN
    figures: Mapping[str, float]
    refusal: str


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


class _Task(NamedTuple):
    domain: str
    route: Sequence[str]
    barred: Ints
    in_head: Mask
    span: tuple[float, float] | None  # of the stars, where the domain has them
    settings: Settings
    ranking_only: bool


def run(
    fitted: Fitted,
    split: Split,
    settings: Settings = DEFAULTS,
    *,
    route: Sequence[str] = (),
    ranking_only: bool = False,
) -> Performance:
    """Score a split. `ranking_only` leaves out the slower figures about ratings.

    Raises `CannotServeError` when the strategy can serve none of the test users.
    """
    domain = split.target
    barred = np.empty(0, np.intp) if split.candidates is None else (~split.candidates).nonzero()[0]
    span = community_of(domain).shards[0].load().span if domain.about.scale == "stars" else None
    task = _Task(domain.name, route, barred, _head(domain), span, replace(settings, mapper=map), ranking_only)
    size = min(max(_CHUNK_SCORES // max(map(len, split.rest.domains.values())), 1), _CHUNK_USERS)
    chunks = [split.cases[at : at + size] for at in range(0, len(split.cases), size)]
    people = list(chain.from_iterable(settings.mapper(partial(judge_chunk, fitted, task), chunks)))
    if all(person.refusal for person in people):
        raise CannotServeError(people[0].refusal, "no-evidence")
    return Performance(people)


def judge_chunk(fitted: Fitted, task: _Task, cases: Sequence[Case]) -> list[UserResult]:
    domain = fitted.catalogue.domain(task.domain)
    queries = [Query(domain, case.profile, task.settings.adventure, case.attributes) for case in cases]
    answers = _answer_through(fitted, task.route, queries)
    return [_judge(fitted.model, task, *each) for each in zip(cases, queries, answers, strict=True)]


def _answer_through(fitted: Fitted, route: Sequence[str], queries: Sequence[Query]) -> list[Answer]:
    """Answer each query with its profile replaced by its best results in each domain of the route in turn."""
    if not route:
        return fitted.answer(queries)
    stop = fitted.catalogue.domain(route[0])
    answers = fitted.answer([query._replace(domain=stop) for query in queries])
    onward = [
        query._replace(profile=_relay(stop, scores, query.profile))
        for query, scores in zip(queries, answers, strict=True)
        if not isinstance(scores, CannotServeError)
    ]
    final: Iterator[Answer] = iter(_answer_through(fitted, route[1:], onward))
    return [answer if isinstance(answer, CannotServeError) else next(final) for answer in answers]


def _relay(domain: Domain, scores: Floats, profile: Profile) -> Profile:
    scores[own_items(domain, profile)] = -np.inf
    return Profile.of(dict.fromkeys(domain.nodes[top_indices(scores, RELAYED)].tolist(), 1))


def liked_items(domain: Domain, profile: Profile) -> Ints:
    """The profile's likes in a domain, strongest first."""
    return own_items(domain, liked_part(profile))


def _judge(model: Model, task: _Task, case: Case, query: Query, answer: Answer) -> UserResult:
    refusal = str(answer) if isinstance(answer, CannotServeError) else ""
    scores = np.zeros(len(query.domain), np.float32) if isinstance(answer, CannotServeError) else answer
    withheld, extent = scores[case.items], (scores.min(), scores.max())
    scores[own_items(query.domain, case.profile)] = -np.inf
    scores[task.barred] = -np.inf
    scores[case.items] = withheld  # a round trip, or a later period, may look for the profile's own items
    top = task.settings.top
    length = 0 if refusal else top
    items, ranks = top_indices(scores, length), metrics.ranks_of(scores, case.items)
    item_scores = scores[items]
    scores[task.in_head] = -np.inf
    tail = metrics.accuracy(top_indices(scores, length), case.wanted[~task.in_head[case.wanted]], top)
    figures = metrics.accuracy(items, case.wanted, top)._asdict() | {
        "tail_ndcg": tail.ndcg,
        "half_life": metrics.half_life(ranks, case.weights * case.liked),
        "profile_rank": metrics.mean(ranks[case.liked]),
        "top_rank": min(ranks[case.liked], default=nan),
        "served": float(not refusal),
    }
    predicted = np.full(len(case.items), nan)
    if refusal:
        withheld = predicted
    elif not task.ranking_only and task.span and not task.route:
        predicted = _predict(model, query, case.items)
    if not task.ranking_only:
        in_stars = task.span if np.isfinite(predicted).any() else None
        figures |= _about_ratings(case, predicted if in_stars else withheld, in_stars or extent)
    return UserResult(items, item_scores, withheld, ranks[case.liked], predicted, figures, refusal)


def _about_ratings(case: Case, predicted: Floats, span: tuple[float, float]) -> dict[str, float]:
    low, high = span
    if high <= low:
        return {"kendall_tau": nan, "boldness": nan}
    return {
        "kendall_tau": metrics.kendall_tau(predicted, case.values),
        "boldness": metrics.boldness((predicted - low) / (high - low)),
    }


def _predict(model: Model, query: Query, items: Ints) -> Floats:
    if isinstance(model, UserKnnModel) and len(items):
        with suppress(CannotServeError):
            return model.predict(query, items)
    return np.full(len(items), nan)


def _head(domain: Domain) -> Mask:
    """The most liked items. Of equally liked ones, the first by name."""
    floor = np.sort(domain.likes)[-HEAD:][0]
    contenders = (domain.likes >= max(floor, 1)).nonzero()[0].tolist()
    contenders.sort(key=lambda item: (-domain.likes[item], domain.names[item]))
    return np.isin(np.arange(len(domain)), contenders[:HEAD])
