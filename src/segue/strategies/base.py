"""The interface that every strategy implements.

A `Strategy` is a frozen dataclass of settings. `fit` turns a catalogue into plain arrays, and `open`
turns those arrays, fresh or memory-mapped, into a `Model` that scores. Ranking, filters, titles and
results are the recommender's job.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from types import MappingProxyType
from typing import ClassVar, NamedTuple

import numpy as np

from segue.describing.subjects import Subject
from segue.describing.ties import TieKind
from segue.domains import Catalogue, Domain, Profile
from segue.errors import CannotServeError
from segue.storage import Arrays, Floats, Ints
from segue.strategies.helpers.settings import Checked

DEFAULT_ADVENTURE = 0.5
PAGE = 10  # results in a list, unless more or fewer are asked for
ABOUT = -1
"""Stands for a query's free text, where a liked node would. Its `new` items are numbered on below this."""


class Query(NamedTuple):
    domain: Domain
    profile: Profile
    adventure: float = DEFAULT_ADVENTURE
    attributes: Mapping[str, str] = MappingProxyType({})  # of the person asking, such as age or country
    tags: Sequence[str] = ()  # what they are looking for
    about: str = ""  # the same, in their own words
    new: Sequence[tuple[Subject, float]] = ()  # items of the profile that the build lacks, with their weights

    def subject(self, node: int) -> Subject:
        """What `ABOUT`, or a number below it, stands for."""
        return Subject(self.about) if node == ABOUT else self.new[ABOUT - 1 - node][0]


class Evidence(NamedTuple):
    """What one node of the profile added to one item's score."""

    liked: int  # or ABOUT
    share: float
    path: Sequence[int] = ()  # linked articles from the liked node to the item; none for taste alone
    kind: TieKind = "taste"
    topic: str = ""  # the creator, theme or category that ties them


class Model(ABC):
    """A fitted strategy. It holds no state between queries, so threads may share it."""

    reads: frozenset[str] = frozenset()  # of a query's "about", "adventure", "attributes" and "tags"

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
        """For each item, the strongest terms of its score, the best reason first. None, by default."""
        return [[] for _ in items]

    def score_new(self, query: Query, subjects: Sequence[Subject]) -> Floats:
        """As `score`, for items that came after the build. By default they wait for the next, ruled out."""
        return np.full(len(subjects), -np.inf, np.float32)

    def explain_new(self, query: Query, subjects: Sequence[Subject], items: Ints) -> list[list[Evidence]]:
        """As `explain`, for some places in `subjects`."""
        return [[] for _ in items]

    def appeal(self, domain: Domain, item: int, source: Domain) -> Floats:
        """How far a like of each item of `source` speaks for one item. By default, each is asked in turn."""
        appeal = np.zeros(len(source), np.float32)
        for place, node in enumerate(source.nodes.tolist()):
            with suppress(CannotServeError):
                appeal[place] = self.score(Query(domain, Profile.of({node: 1})))[item]
        return appeal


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
