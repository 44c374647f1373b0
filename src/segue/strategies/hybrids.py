"""Hybrids whose parts work side by side (Burke, 2002; the Tagora review, section 2.3).

A part that cannot serve a request is left out of it. The hybrid refuses only when all its parts do.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from segue.domains import Catalogue
from segue.errors import CannotServeError, SegueError
from segue.storage import Arrays, Floats, Ints, prefixed, scoped
from segue.strategies.base import Evidence, Model, Query, Strategy
from segue.strategies.content import Content
from segue.strategies.helpers.ranking import best_unseen
from segue.strategies.helpers.reasons import merged
from segue.strategies.helpers.settings import Positive, Whole
from segue.strategies.item_knn import ItemKnn


@dataclass(frozen=True, kw_only=True)
class _Parallel(Strategy):
    parts: tuple[Strategy, ...] = (ItemKnn(), Content())

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.parts) < 2:
            raise SegueError(f"{self.name} needs two or more parts, as in parts=ease+content.")

    def _one_for_each_part(self, setting: str) -> None:
        if (given := len(getattr(self, setting))) not in (0, len(self.parts)):
            raise SegueError(
                f"{self.name} has {len(self.parts)} parts but {given} {setting}. Give one for each."
            )

    def fit(self, catalogue: Catalogue) -> Arrays:
        arrays: Arrays = {}
        for number, part in enumerate(self.parts):
            arrays |= prefixed(str(number), part.fit(catalogue))
        return arrays

    def _models(self, catalogue: Catalogue, arrays: Arrays) -> list[Model]:
        return [part.open(catalogue, scoped(str(number), arrays)) for number, part in enumerate(self.parts)]


def _served(models: Sequence[Model], query: Query) -> Iterator[tuple[int, Floats]]:
    """The number and scores of each model that can serve the query."""
    lacks = []
    for number, model in enumerate(models):
        try:
            yield number, model.score(query)
        except CannotServeError as lack:
            lacks.append(str(lack))
    if len(lacks) == len(models):
        raise CannotServeError(" ".join(["No part of this hybrid can answer.", *dict.fromkeys(lacks)]))


@dataclass(frozen=True, kw_only=True)
class Weighted(_Parallel):
    """The weighted sum of the parts' scores, each first scaled to mean 0 and deviation 1."""

    name = "weighted"

    weights: tuple[Positive, ...] = ()  # equal, if none are given

    def __post_init__(self) -> None:
        super().__post_init__()
        self._one_for_each_part("weights")

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return _WeightedModel(self._models(catalogue, arrays), self.weights or [1.0] * len(self.parts))


@dataclass(frozen=True)
class _WeightedModel(Model):
    models: Sequence[Model]
    weights: Sequence[float]

    def _scaled(self, query: Query) -> Iterator[tuple[Model, float, Floats]]:
        for number, scores in _served(self.models, query):
            yield (
                self.models[number],
                self.weights[number] / (float(scores.std()) or 1),
                scores - scores.mean(),
            )

    def score(self, query: Query) -> Floats:
        return sum((scale * scores for _, scale, scores in self._scaled(query)), np.zeros(len(query.domain)))

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        reasons: list[list[Evidence]] = [[] for _ in items]
        for model, scale, _ in self._scaled(query):
            for kept, more in zip(reasons, model.explain(query, items), strict=True):
                kept += [reason._replace(share=scale * reason.share) for reason in more]
        return [merged(each) for each in reasons]


@dataclass(frozen=True, kw_only=True)
class Switching(_Parallel):
    """The first part that can serve the request, and for which the profile is long enough."""

    name = "switching"

    min_likes: tuple[Whole, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        self._one_for_each_part("min_likes")

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return _SwitchingModel(self._models(catalogue, arrays), self.min_likes or [0] * len(self.parts))


@dataclass(frozen=True)
class _SwitchingModel(Model):
    models: Sequence[Model]
    min_likes: Sequence[int]

    def _choose(self, query: Query) -> tuple[Model, Floats]:
        likes = np.count_nonzero(query.profile.weights > 0)
        models = [model for model, least in zip(self.models, self.min_likes, strict=True) if likes >= least]
        if not models:
            raise CannotServeError(f"This hybrid needs {min(self.min_likes)} likes, and was given {likes}.")
        number, scores = next(_served(models, query))
        return models[number], scores

    def score(self, query: Query) -> Floats:
        return self._choose(query)[1]

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        return self._choose(query)[0].explain(query, items)


@dataclass(frozen=True, kw_only=True)
class Mixed(_Parallel):
    """The parts' lists, dealt out in turn. An item in several lists takes its earliest place."""

    name = "mixed"

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return _MixedModel(self._models(catalogue, arrays))


@dataclass(frozen=True)
class _MixedModel(Model):
    models: Sequence[Model]

    def _places(self, query: Query) -> Ints:
        """Each item's turn: its rank times the number of parts, plus the part that offers it."""
        size, parts = len(query.domain), len(self.models)
        places = np.full(size, size * parts)
        for number, scores in _served(self.models, query):
            ranked = best_unseen(scores, query, size)
            places[ranked] = np.minimum(places[ranked], np.arange(len(ranked)) * parts + number)
        return places

    def score(self, query: Query) -> Floats:
        return 1 / (1 + self._places(query))

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        places = self._places(query)[items]
        offered = places < len(query.domain) * len(self.models)
        reasons: dict[int, list[Evidence]] = {}
        for number, model in enumerate(self.models):
            if len(own := items[offered & (places % len(self.models) == number)]):
                reasons.update(zip(own.tolist(), model.explain(query, own), strict=True))
        return [reasons.get(item, []) for item in items.tolist()]
