"""Hybrids whose parts work side by side (Burke, 2002; the Tagora review, section 2.3).

A part that cannot serve a request is left out of it. The hybrid refuses only when all its parts do.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from segue.domains import Catalogue
from segue.errors import CannotServeError, SegueError
from segue.storage import Arrays, Floats, Ints
from segue.strategies.base import Evidence, Model, Query, Strategy
from segue.strategies.content import Content
from segue.strategies.helpers.hybrid import Hybrid, HybridModel
from segue.strategies.helpers.ranking import new_suggestions
from segue.strategies.helpers.reasons import merged
from segue.strategies.helpers.settings import Positive, Whole
from segue.strategies.item_knn import ItemKnn


@dataclass(frozen=True, kw_only=True)
class _Parallel(Hybrid):
    parts: tuple[Strategy, ...] = (ItemKnn(), Content())

    def __post_init__(self) -> None:
        super().__post_init__()
        if (count := len(self.parts)) < 2:
            raise SegueError(f"{self.name} needs two or more parts, as in parts=ease+content.", "bad-setting")
        for setting in ("weights", "min_likes"):
            if (given := len(getattr(self, setting, ()))) not in (0, count):
                message = f"{self.name} has {count} parts but {given} {setting}. Give one for each."
                raise SegueError(message, "bad-setting")

    def components(self) -> Sequence[Strategy]:
        return self.parts


def _served(models: Sequence[Model], query: Query) -> Iterator[tuple[int, Floats]]:
    """The number and scores of each model that can serve the query."""
    lacks = []
    for number, model in enumerate(models):
        try:
            yield number, model.score(query)
        except CannotServeError as lack:
            lacks.append(str(lack))
    if len(lacks) == len(models):
        reasons = " ".join(dict.fromkeys(lacks))
        raise CannotServeError(f"No part of this hybrid can answer. {reasons}", "no-evidence")


@dataclass(frozen=True, kw_only=True)
class Weighted(_Parallel):
    """The weighted sum of the parts' scores, each first scaled to mean 0 and deviation 1."""

    name = "weighted"

    weights: tuple[Positive, ...] = ()  # equal, if none are given

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return _WeightedModel(self, catalogue, arrays)


class _Scaled(NamedTuple):
    model: Model
    scale: float
    scores: Floats  # centred


class _WeightedModel(HybridModel[Weighted]):
    def _scaled(self, query: Query) -> Iterator[_Scaled]:
        for number, scores in _served(self.parts, query):
            weight = self.settings.weights[number] if self.settings.weights else 1
            yield _Scaled(self.parts[number], weight / (float(scores.std()) or 1), scores - scores.mean())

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

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return _SwitchingModel(self, catalogue, arrays)


class _SwitchingModel(HybridModel[Switching]):
    def _choose(self, query: Query) -> tuple[Model, Floats]:
        likes, needs = np.count_nonzero(query.profile.weights > 0), self.settings.min_likes
        models = [model for number, model in enumerate(self.parts) if not needs or likes >= needs[number]]
        if not models:
            raise CannotServeError(f"This hybrid needs {min(needs)} likes, and has {likes}.", "no-evidence")
        number, scores = next(_served(models, query))
        return models[number], scores

    def score(self, query: Query) -> Floats:
        _, scores = self._choose(query)
        return scores

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        model, _ = self._choose(query)
        return model.explain(query, items)


@dataclass(frozen=True, kw_only=True)
class Mixed(_Parallel):
    """The parts' lists, dealt out in turn. An item in several lists takes its earliest place."""

    name = "mixed"

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return _MixedModel(self, catalogue, arrays)


class _MixedModel(HybridModel[Mixed]):
    def _places(self, query: Query) -> Ints:
        """Each item's turn: its rank times the number of parts, plus the part that offers it."""
        size, parts = len(query.domain), len(self.parts)
        places = np.full(size, size * parts)
        for number, scores in _served(self.parts, query):
            ranked = new_suggestions(scores, query, size)
            places[ranked] = np.minimum(places[ranked], np.arange(len(ranked)) * parts + number)
        return places

    def score(self, query: Query) -> Floats:
        return 1 / (1 + self._places(query))

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        places = self._places(query)[items]
        offered = places < len(query.domain) * len(self.parts)
        reasons: dict[int, list[Evidence]] = {}
        for number, model in enumerate(self.parts):
            if len(own := items[offered & (places % len(self.parts) == number)]):
                reasons.update(zip(own.tolist(), model.explain(query, own), strict=True))
        return [reasons.get(item, []) for item in items.tolist()]
