"""Strategies by name, and their settings as JSON. A strategy's module is loaded only when it is used."""

from collections.abc import Mapping
from dataclasses import asdict
from importlib import import_module
from typing import Any

from segue.errors import UnknownNameError
from segue.strategies.base import Strategy

DEFAULT = "bridge"
STRATEGIES = {
    "bridge": "bridge:Bridge",
    "popular": "popular:Popular",
}


def strategy_named(name: str, settings: Mapping[str, Any] | None = None) -> Strategy:
    if name not in STRATEGIES:
        raise UnknownNameError.among("strategy", name, STRATEGIES)
    module, _, attribute = STRATEGIES[name].partition(":")
    strategy: Strategy = getattr(import_module(f"segue.strategies.{module}"), attribute)(**settings or {})
    return strategy


def to_spec(strategy: Strategy) -> dict[str, Any]:
    """The strategy as JSON: its name under `strategy`, beside its settings."""
    return {"strategy": strategy.name, **asdict(strategy)}  # type: ignore[call-overload]


def from_spec(spec: Mapping[str, Any]) -> Strategy:
    return strategy_named(spec["strategy"], {key: spec[key] for key in spec if key != "strategy"})
