"""Ways of scoring a domain's items for a profile: one small interface, and one module a strategy."""

from segue.strategies.base import DEFAULT_ADVENTURE, Evidence, Model, Query, Strategy
from segue.strategies.discounting import discount
from segue.strategies.diversity import diversify
from segue.strategies.registry import (
    DEFAULT,
    STRATEGIES,
    WRAPPERS,
    from_spec,
    parse,
    settings_of,
    strategy_named,
    to_spec,
)

__all__ = [
    "DEFAULT",
    "DEFAULT_ADVENTURE",
    "STRATEGIES",
    "WRAPPERS",
    "Evidence",
    "Model",
    "Query",
    "Strategy",
    "discount",
    "diversify",
    "from_spec",
    "parse",
    "settings_of",
    "strategy_named",
    "to_spec",
]
