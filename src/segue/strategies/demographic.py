"""Clusters of people by their attributes (thesis, section 2.1.3): a person gets what their cluster likes."""

import json
import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from segue.domains import Catalogue
from segue.errors import CannotServeError, UnknownNameError
from segue.storage import Arrays, Floats, Ragged, Strings
from segue.storage.sparse import unit_rows
from segue.strategies.base import Model, Query
from segue.strategies.helpers.clustering import k_means, membership
from segue.strategies.helpers.collaborative import (
    Collaborative,
    CollaborativeModel,
    Community,
    Rated,
    rated_in,
)
from segue.strategies.helpers.grouped import Group
from segue.strategies.helpers.settings import Count, Positive, Whole

BANDS = 6  # that a numeric attribute, such as age, is cut into
SHOWN = 8  # values listed in a message
NEARLY = 0.8  # of the nearest cluster's cosine, for another to count as well


@dataclass(frozen=True, kw_only=True)
class Demographic(Collaborative):
    name = "demographic"

    clusters: Count = 24
    smoothing: Positive = 10.0  # imaginary members of each cluster, whose taste is average
    seed: Whole = 0

    def fit_community(self, community: Community) -> Arrays:
        people = [_person(community.group, user) for user in community.users]
        described = [member for member, person in enumerate(people) if person]
        if not described:
            raise CannotServeError(
                f"demographic needs attributes of the people who rate {community.group}, such as "
                "age or country. Add the domain again with a table of users.",
                "no-attributes",
            )
        attributes, width = _attributes_of(people)
        traits = [[_trait(attributes, *pair) for pair in people[member].items()] for member in described]
        rows = Ragged.of(traits).matrix(width)
        belongs = membership(k_means(rows, clusters=self.clusters, seed=self.seed))
        likes, sizes = community.likes(), belongs.sum(axis=1)
        average = likes.sum(axis=0) / likes.shape[0]
        smoothed = (belongs @ likes[described]).toarray() + self.smoothing * average
        return Strings.of([json.dumps(attributes)]).save("attributes") | {
            "centres": unit_rows(belongs @ unit_rows(rows)).toarray().T,
            "liking": (smoothed.T / (sizes + self.smoothing)).astype(np.float32),
            "sizes": sizes,
        }

    def open_group(self, group: Group, arrays: Arrays) -> CollaborativeModel:
        return _Model(self, group, arrays)

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        model = super().open(catalogue, arrays)
        model.reads = frozenset({"attributes"})
        return model


def _person(group: Group, user: str) -> dict[str, str]:
    return _tidy(dict(pair for domain in group.domains for pair in domain.attributes.get(user, {}).items()))


def _tidy(attributes: Mapping[str, str]) -> dict[str, str]:
    pairs = ((key.strip().casefold(), str(value).strip().casefold()) for key, value in attributes.items())
    return {key: value for key, value in pairs if value}


def _number(text: str) -> float | None:
    try:
        return float(text) if math.isfinite(float(text)) else None
    except ValueError:
        return None


class _Attribute(NamedTuple):
    """An attribute as yes-or-no traits: one for each value that is no number, then one for each band."""

    first: int  # the number of its first trait
    values: list[str]  # sorted
    tops: list[float]  # of the bands


def _attributes_of(people: Sequence[Mapping[str, str]]) -> tuple[dict[str, _Attribute], int]:
    """The attributes by name, and the number of their traits."""
    attributes, traits = {}, 0
    for key in sorted({key for person in people for key in person}):
        given = [person[key] for person in people if key in person]
        numbers = [number for number in map(_number, given) if number is not None]
        values, tops = sorted(text for text in set(given) if _number(text) is None), sorted(set(numbers))
        if len(tops) > BANDS:
            tops = np.unique(np.quantile(numbers, np.arange(1, BANDS + 1) / BANDS)).tolist()
        attributes[key] = _Attribute(traits, values, tops)
        traits += len(values) + len(tops)
    return attributes, traits


def _trait(attributes: Mapping[str, _Attribute], key: str, value: str) -> int:
    if key not in attributes:
        raise UnknownNameError.among("attribute", key, attributes)
    first, values, tops = attributes[key]
    if tops and (number := _number(value)) is not None:
        return first + len(values) + min(bisect_left(tops, number), len(tops) - 1)
    place = bisect_left(values, value)
    if values[place : place + 1] != [value]:
        known = "a number" if tops else ", ".join(values[:SHOWN])
        raise CannotServeError(f"No member's {key} is {value!r}. Try {known}.", "unknown-attribute")
    return first + place


class _Model(CollaborativeModel):
    def __init__(self, strategy: Demographic, group: Group, arrays: Arrays) -> None:
        super().__init__(strategy, group, arrays)
        (text,) = Strings.load("attributes", arrays)
        self._attributes = {key: _Attribute(*fields) for key, fields in json.loads(text).items()}
        self._centres: Floats = arrays["centres"]  # traits × clusters
        self._liking: Floats = arrays["liking"]  # columns × clusters
        self._sizes: Floats = arrays["sizes"]

    def score(self, query: Query) -> Floats:
        span = self.span(query.domain)
        if person := _tidy(query.attributes):
            # Someone who gives only some attributes is about as near to several clusters, and gets them all.
            nearness = self._centres[[_trait(self._attributes, *pair) for pair in person.items()]].sum(axis=0)
            return self._blend(span, self._sizes * (nearness >= NEARLY * nearness.max()))
        if not (rated_in(self.group, query.profile).weights > 0).any():
            raise CannotServeError(
                f"demographic needs the person's {' or '.join(self._attributes)}, "
                f"or else likes in {self.group} to infer their cluster from.",
                "no-evidence",
            )
        return super().score(query)

    def score_span(self, rated: Rated, span: slice) -> Floats:
        """Without attributes, Bayes' rule gives the chance of each cluster from the likes."""
        chances = self._liking[rated.columns] / self._liking.sum(axis=0)
        evidence = np.log(self._sizes) + rated.weights @ np.log(chances)
        return self._blend(span, np.exp(evidence - evidence.max()))

    def _blend(self, span: slice, clusters: Floats) -> Floats:
        scores: Floats = self._liking[span] @ (clusters / clusters.sum())
        return scores
