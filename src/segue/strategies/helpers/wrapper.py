"""A strategy that changes what goes into another, or what comes out of it, and fits nothing of its own."""

from dataclasses import dataclass, field

from segue.domains import Catalogue
from segue.storage import Arrays
from segue.strategies.base import Strategy
from segue.strategies.registry import DEFAULT, strategy_named


@dataclass(frozen=True, kw_only=True)
class Wrapper(Strategy):
    of: Strategy = field(default_factory=lambda: strategy_named(DEFAULT))

    def fit(self, catalogue: Catalogue) -> Arrays:
        return self.of.fit(catalogue)
