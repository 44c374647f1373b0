"""Settings are declared once, as a dataclass's typed fields, and checked against those types.

Values may come as text from a command line, as TOML or JSON, or from Python. Every query opens a strategy,
and importing Pydantic takes 50 ms, so the conversions are made here.
"""

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from segue.errors import SegueError, UnknownNameError


class Bounds(NamedTuple):
    low: float = -math.inf
    high: float = math.inf

    def __str__(self) -> str:
        if self.high < math.inf:
            return f" from {self.low:,} to {self.high:,}"
        return {-math.inf: "", math.ulp(0): " above 0"}.get(self.low, f", {self.low} or more")


Count = Annotated[int, Bounds(1)]
Whole = Annotated[int, Bounds(0)]
Positive = Annotated[float, Bounds(math.ulp(0))]
NonNegative = Annotated[float, Bounds(0)]
Share = Annotated[float, Bounds(0, 1)]

_WORDS = {int: "a whole number", float: "a number", bool: "true or false"}
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Checked:
    """A dataclass whose fields are checked, and converted to their declared types, when it is made."""

    def __post_init__(self) -> None:
        for setting, kind in declared(type(self)).items():
            object.__setattr__(self, setting, checked(setting, kind, getattr(self, setting)))


def declared(owner: type[Any]) -> dict[str, Any]:
    """The type of each setting."""
    if not is_dataclass(owner):
        return {}
    hints = get_type_hints(owner, include_extras=True)
    return {field.name: hints[field.name] for field in fields(owner) if field.init}


def spelled(name: str, owner: type[Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings under their declared names, given in any case and with hyphens or underscores."""
    known = declared(owner)
    settings = {key.strip().lower().replace("-", "_"): value for key, value in settings.items()}
    for key in settings.keys() - known.keys():
        if not known:
            raise SegueError(f"{name} has no settings. Remove {key!r}.", "unknown-setting", name=key)
        raise UnknownNameError.among(f"{name} setting", key, known)
    return settings


def checked(setting: str, kind: Any, value: Any) -> Any:
    """The value as that type."""
    try:
        return _convert(kind, value)
    except ValueError as wanted:
        message = f"{setting} is {value!r}, but it takes {wanted}."
        raise SegueError(message, "bad-setting", setting=setting) from None


def _convert(kind: Any, value: Any) -> Any:
    """Raises a ValueError that says what the type takes. A value of any other type is left as it is."""
    origin, arguments = get_origin(kind), get_args(kind)
    inner, *rest = arguments or [None]
    if origin in (Union, UnionType) and rest == [NoneType]:
        return None if value is None else _convert(inner, value)
    if origin is tuple and rest == [...]:
        values = value if isinstance(value, list | tuple) else str(value).split("+")
        return tuple(_convert(inner, each) for each in values)
    if origin is Literal:
        choices = {str(choice).lower(): choice for choice in arguments}
        if (text := str(value).strip().lower()) not in choices:
            raise ValueError(" or ".join(choices))
        return choices[text]
    if origin is Annotated and isinstance(rest[0], Bounds):
        return _number(str(value), *arguments)
    if kind in (int, float, bool):
        return _number(str(value), kind, Bounds())
    from segue.strategies.base import Strategy  # both import this module
    from segue.strategies.registry import as_strategy

    return as_strategy(value) if Strategy in getattr(kind, "__mro__", ()) else value


def _number(text: str, kind: type, bounds: Bounds) -> Any:
    try:
        number = _TRUTH[text.strip().lower()] if kind is bool else kind(text)
        if math.isfinite(number) and bounds.low <= number <= bounds.high:
            return number
    except (ValueError, KeyError, OverflowError):
        pass
    raise ValueError(f"{_WORDS[kind]}{bounds}")
