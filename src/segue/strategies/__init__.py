"""Ways of scoring a domain's items for a profile: one small interface, and one module a strategy."""

from segue.strategies.base import DEFAULT_ADVENTURE, Evidence, Model, Query, Strategy
from segue.strategies.discounted import discount
from segue.strategies.diversified import diversify
from segue.strategies.registry import (
    DEFAULT,
    STRATEGIES,
    WRAPPERS,
    MissingStrategyError,
    from_spec,
    parse,
    settings_of,
    storable_spec,
    strategy_named,
    strategy_names,
    to_spec,
)

__all__ = [
    "DEFAULT",
    "DEFAULT_ADVENTURE",
    "STRATEGIES",
    "WRAPPERS",
    "Evidence",
    "MissingStrategyError",
    "Model",
    "Query",
    "Strategy",
    "discount",
    "diversify",
    "from_spec",
    "parse",
    "settings_of",
    "storable_spec",
    "strategy_named",
    "strategy_names",
    "to_spec",
]
