"""Strategies that are made of others (Burke, 2002; the Tagora review, section 2.3)."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from segue.domains import Catalogue
from segue.storage import Arrays, Ints, prefixed, scoped
from segue.strategies.base import Evidence, Model, Query, Strategy
from segue.strategies.registry import DEFAULT, strategy_named


class Hybrid(Strategy):
    @abstractmethod
    def components(self) -> Sequence[Strategy]: ...

    def fit(self, catalogue: Catalogue) -> Arrays:
        arrays: Arrays = {}
        for number, part in enumerate(self.components()):
            arrays |= prefixed(str(number), part.fit(catalogue))
        return arrays


@dataclass(frozen=True, kw_only=True)
class Wrapper(Hybrid):
    """It changes what goes into one other strategy, or what comes out of it."""

    of: Strategy = field(default_factory=lambda: strategy_named(DEFAULT))

    def components(self) -> Sequence[Strategy]:
        return [self.of]


H = TypeVar("H", bound=Hybrid)


class HybridModel(Model, Generic[H]):
    """A model for each component. The reasons are the first's, unless a subclass knows better."""

    def __init__(self, settings: H, catalogue: Catalogue, arrays: Arrays) -> None:
        self.settings, self.catalogue = settings, catalogue
        components = enumerate(settings.components())
        self.parts = [part.open(catalogue, scoped(str(number), arrays)) for number, part in components]
        self.reads = frozenset(option for part in self.parts for option in part.reads)

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        return self.parts[0].explain(query, items)
