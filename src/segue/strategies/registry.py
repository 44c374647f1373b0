"""Strategies by name, as text, and as JSON or TOML.

A strategy's module is loaded only when it is used, and entry points are read only for a name that is not
Segue's own. A file never names a module to import: any other class must be one that the program has defined.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from inspect import isabstract, signature
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple, cast

from segue.errors import SegueError, UnknownNameError
from segue.strategies.base import DEFINED, Strategy, path_of
from segue.strategies.helpers.settings import declared, spelled

DEFAULT = "bridge"
ENTRY_POINTS = "segue.strategies"
STRATEGIES = {
    "bridge": "bridge:Bridge",
    "popular": "popular:Popular",
    "markov": "markov:Markov",
    "user-knn": "user_knn:UserKnn",
    "item-knn": "item_knn:ItemKnn",
    "content": "content:Content",
    "demographic": "demographic:Demographic",
    "folksonomy": "folksonomy:Folksonomy",
    "svd": "svd:Svd",
    "plsi": "plsi:Plsi",
    "bayes": "bayes:Bayes",
    "walk": "walk:Walk",
    "ease": "ease:Ease",
    "weighted": "hybrids:Weighted",
    "switching": "hybrids:Switching",
    "mixed": "hybrids:Mixed",
    "cascade": "chains:Cascade",
    "augmented": "chains:Augmented",
    "meta-level": "chains:MetaLevel",
    "discounted": "discounted:Discounted",
    "diversified": "diversified:Diversified",
}


class MissingStrategyError(UnknownNameError):
    """A plug-in that cannot be loaded, or a class that this program has not defined."""


def strategy_names() -> list[str]:
    """Segue's own strategies, and then those of installed plug-ins."""
    return [*STRATEGIES, *_plug_ins()]


def strategy_named(name: str, settings: Mapping[str, Any] | None = None) -> Strategy:
    """A strategy with its defaults, or with settings given as values or as text."""
    kind = _class_named(name)
    settings = spelled(name, kind, settings or {})
    try:
        signature(kind).bind(**settings)
    except TypeError as error:
        raise SegueError(f"{name} cannot be made from its settings: {error}.", "bad-setting") from None
    return kind(**settings)


def name_of(strategy: Strategy) -> str:
    """The name that finds exactly this class again: its registered one, or else its dotted path."""
    if strategy.name in STRATEGIES and _class_named(strategy.name) is type(strategy):
        return strategy.name
    for name in _plug_ins():
        with suppress(MissingStrategyError):
            if _class_named(name) is type(strategy):
                return name
    return path_of(type(strategy))


def _spelling(name: str) -> str:
    return name.strip().lower().replace("_", "-")


def _plug_ins() -> dict[str, str]:
    from importlib.metadata import entry_points

    places = {_spelling(point.name): point.value for point in entry_points(group=ENTRY_POINTS)}
    return {name: places[name] for name in sorted(places.keys() - STRATEGIES.keys())}


def _class_named(name: str) -> type[Strategy]:
    if name in DEFINED:
        return DEFINED[name]
    if place := STRATEGIES.get(_spelling(name)):
        return cast(type[Strategy], resolve_name(f"segue.strategies.{place}"))
    if (place := _plug_ins().get(_spelling(name))) is None:
        if "." not in name:
            raise UnknownNameError.among("strategy", name, strategy_names())
        message = f"This program has no class {name}. Import it first, or install it as a plug-in."
        raise MissingStrategyError(message, "missing-class", name=name)
    try:
        kind: type[Strategy] = resolve_name(place)
        if not issubclass(kind, Strategy) or isabstract(kind):
            raise TypeError("it is not a Strategy with fit and open")
    except Exception as error:  # importing another package's code can raise anything
        message = f"The plug-in {name} ({place}) cannot be loaded: {error}. Repair or uninstall it."
        raise MissingStrategyError(message, "broken-plug-in", name=name) from error
    return kind


def settings_of(name: str) -> dict[str, Any]:
    """A strategy's settings, with their defaults, or None where there is no plain one."""
    kind = _class_named(name)
    return {setting: _plain(getattr(kind, setting, None)) for setting in declared(kind)}


def to_spec(strategy: Strategy) -> dict[str, Any]:
    """The strategy as JSON: its name under `strategy`, beside its settings."""
    settings = {setting: _plain(getattr(strategy, setting)) for setting in declared(type(strategy))}
    return {"strategy": name_of(strategy), **settings}


def storable_spec(strategy: Strategy) -> dict[str, Any]:
    """`to_spec`, for a strategy that will have to be made again from it."""
    spec = to_spec(strategy)
    with suppress(TypeError):
        json.dumps(spec)
        if signature(type(strategy)).parameters.keys() == declared(type(strategy)).keys():
            return spec
    message = f"{spec['strategy']} cannot be stored. Make it a dataclass whose fields are numbers or text."
    raise SegueError(message, "unstorable-strategy")


def from_spec(spec: Mapping[str, Any]) -> Strategy:
    if not isinstance(spec.get("strategy"), str):
        raise SegueError('Each table of settings must name its strategy: strategy = "ease".', "bad-spec")
    return strategy_named(spec["strategy"], {key: spec[key] for key in spec if key != "strategy"})


def from_text(text: str) -> Strategy:
    """The strategy written as `name` or `name:setting=value,setting=value`."""
    name, _, listed = text.partition(":")
    settings = {}
    for pair in filter(str.strip, listed.split(",")):
        setting, equals, value = pair.partition("=")
        if not equals:
            message = f"{pair.strip()!r} in {text!r} is not setting=value. Join a list with +."
            raise SegueError(message, "bad-spec")
        settings[setting] = value
    return strategy_named(name, settings)


def as_strategy(value: object) -> Strategy:
    """A hybrid's part, in any of the forms that it may be given in."""
    if isinstance(value, Strategy):
        return value
    if isinstance(value, Mapping):
        return from_spec(value)
    if isinstance(value, str):
        return from_text(value)
    raise ValueError("a strategy's name, or a table of its settings")


class Labelled(NamedTuple):
    label: str
    strategy: Strategy


def parse(text: str) -> Labelled:
    """What `--strategy` names, with the label that its model is stored under.

    The text is as for `from_text`, labelled by the strategy's name, or the path of a TOML file,
    labelled by its `name` or else by the file's.
    """
    if not text.lower().endswith(".toml"):
        strategy = from_text(text)
        return Labelled(name_of(strategy), strategy)
    import tomllib

    from segue.storage.tables import decode

    path = Path(text).expanduser()
    try:
        spec = tomllib.loads(decode(path.read_bytes()))
        label = str(spec.pop("name", path.stem))
        strategy = from_spec(spec)
        return Labelled(_label(label, strategy), strategy)
    except OSError as error:
        raise SegueError(f"Cannot read {path}: {error.strerror}. Check the path.", "unreadable") from None
    except tomllib.TOMLDecodeError as error:
        raise SegueError(f"{path} is not valid TOML: {error}.", "bad-spec") from None
    except SegueError as error:
        raise SegueError(f"{path}: {error}", error.cause, **error.facts) from None


def _label(name: str, strategy: Strategy) -> str:
    label = "-".join(name.lower().split())
    if not re.fullmatch(r"[\w-]{1,60}", label):
        raise SegueError(f"{name!r} cannot be a label. Set name to letters, digits and hyphens.", "bad-label")
    if label in STRATEGIES and label != name_of(strategy):
        raise SegueError(f"{label} is the name of another strategy. Set name to something else.", "bad-label")
    return label


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    return to_spec(value) if isinstance(value, Strategy) else value
