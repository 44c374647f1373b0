"""Settings are declared once, as a dataclass's typed fields, and checked against those types.

Values may come as text from a command line, as TOML or JSON, or from Python.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from segue.errors import SegueError, UnknownNameError
from segue.strategies.base import Strategy


class _Range(NamedTuple):
    low: float
    high: float
    words: str


Count = Annotated[int, _Range(1, math.inf, "a whole number, 1 or more")]
Whole = Annotated[int, _Range(0, math.inf, "a whole number, 0 or more")]
Positive = Annotated[float, _Range(math.ulp(0), math.inf, "a number above 0")]
NonNegative = Annotated[float, _Range(0, math.inf, "a number, 0 or more")]
Share = Annotated[float, _Range(0, 1, "a number from 0 to 1")]
Damping = Annotated[float, _Range(0.01, 0.99, "a number from 0.01 to 0.99")]

_WORDS = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True, kw_only=True)
class Checked(Strategy):
    """A strategy that checks its settings when it is made."""

    def __post_init__(self) -> None:
        for setting, value in check(type(self), vars(self)).items():
            object.__setattr__(self, setting, value)


def declared(strategy: type[Any]) -> dict[str, Any]:
    """The type of each setting."""
    hints = get_type_hints(strategy, include_extras=True)
    return {field.name: hints[field.name] for field in fields(strategy)}


def check(strategy: type[Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings, each converted to its declared type."""
    kinds, checked = declared(strategy), {}
    for key, value in settings.items():
        setting = key.strip().lower().replace("-", "_")
        if not kinds:
            raise SegueError(f"{strategy.name} has no settings. Remove {key!r}.")
        if setting not in kinds:
            raise UnknownNameError.among(f"{strategy.name} setting", key, kinds)
        try:
            checked[setting] = _convert(kinds[setting], value)
        except ValueError as wanted:
            raise SegueError(f"{strategy.name}: {setting} is {value!r}, but it takes {wanted}.") from None
    return checked


def _convert(kind: Any, value: Any) -> Any:
    """The value as that type, or a ValueError that says what the type takes."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):  # an optional setting
        return None if value is None else _convert(arguments[0], value)
    if origin is tuple:
        values = value if isinstance(value, list | tuple) else str(value).split("+")
        return tuple(_convert(arguments[0], each) for each in values)
    if kind is Strategy:
        return _strategy(value)
    text = str(value).strip()
    if origin is Literal:
        if text.lower() not in arguments:
            raise ValueError(" or ".join(arguments))
        return text.lower()
    kind, limits = arguments if origin is Annotated else (kind, _Range(-math.inf, math.inf, _WORDS[kind]))
    try:
        converted = _TRUTH[text.lower()] if kind is bool else kind(text)
        if kind is str or (math.isfinite(converted) and limits.low <= converted <= limits.high):
            return converted
    except (ValueError, KeyError, OverflowError):
        pass
    raise ValueError(limits.words)


def _strategy(value: Any) -> Strategy:
    from segue.strategies.registry import from_spec, from_text  # which import this module

    if isinstance(value, str):
        return from_text(value)
    if isinstance(value, Mapping):
        return from_spec(value)
    if isinstance(value, Strategy):
        return value
    raise ValueError("a strategy's name, or a table of its settings")
