"""The interface that every strategy implements.

A `Strategy` is a frozen dataclass of settings. `fit` turns a catalogue into plain arrays, and `open`
turns those arrays, fresh or memory-mapped, into a `Model` that scores. Ranking, filters, titles and
results are the recommender's job.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import ClassVar, NamedTuple

import numpy as np

from segue.domains import Catalogue, Domain, Profile
from segue.storage import Arrays, Floats, Ints
from segue.strategies.helpers.settings import Checked

DEFAULT_ADVENTURE = 0.5


class Query(NamedTuple):
    domain: Domain
    profile: Profile
    adventure: float = DEFAULT_ADVENTURE
    attributes: Mapping[str, str] = MappingProxyType({})  # of the person asking, such as age or country
    tags: Sequence[str] = ()  # what they are looking for


class Evidence(NamedTuple):
    """What one node of the profile added to one item's score."""

    liked: int
    share: float
    path: Sequence[int] = ()  # linked articles from the liked node to the item; none for taste alone
    category: int | None = None  # one that both are in, where that counted and no path did


class Model(ABC):
    """A fitted strategy. It holds no state between queries, so threads may share it."""

    reads: frozenset[str] = frozenset()  # which of a query's "adventure", "attributes" and "tags" it heeds

    @abstractmethod
    def score(self, query: Query) -> Floats:
        """A new array with a finite score for each item of the domain. Higher is better.

        Raises `CannotServeError`, saying what is lacking, when the profile or domain gives it nothing
        to go on: it never passes off a popular list as a personal one.
        """

    def score_many(self, queries: Sequence[Query]) -> Floats:
        """A row of scores for each query, all for one domain. Override it where a batch can be faster."""
        return np.stack([self.score(query) for query in queries])

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        """For each item, the strongest terms of its score, strongest first. None, by default."""
        return [[] for _ in items]


class Strategy(Checked, ABC):
    """A way of scoring a domain's items for a profile, with its settings."""

    name: ClassVar[str] = "strategy"  # as messages call it

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        DEFINED[path_of(cls)] = cls

    @abstractmethod
    def fit(self, catalogue: Catalogue) -> Arrays: ...

    @abstractmethod
    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        """The model. A stored catalogue has no ratings, so `arrays` must hold all that it needs."""


DEFINED: dict[str, type[Strategy]] = {}
"""Every strategy class of this program, by path, so that a stored model can find its own again."""


def path_of(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"
