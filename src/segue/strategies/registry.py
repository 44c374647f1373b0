"""Strategies by name, as text, and as JSON or TOML. A strategy's module is loaded only when it is used."""

import re
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from segue.errors import SegueError, UnknownNameError
from segue.strategies.base import Strategy
from segue.strategies.helpers.settings import check, declared

DEFAULT = "bridge"
WRAPPERS = {
    "weighted": "hybrids:Weighted",
    "switching": "hybrids:Switching",
    "mixed": "hybrids:Mixed",
    "cascade": "chains:Cascade",
    "augmented": "chains:Augmented",
    "meta-level": "chains:MetaLevel",
    "discounted": "discounting:Discounted",
    "diversified": "diversity:Diversified",
}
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
    **WRAPPERS,
}


def strategy_named(name: str, settings: Mapping[str, Any] | None = None) -> Strategy:
    """A strategy with its defaults, or with settings given as values or as text."""
    place = STRATEGIES.get(name.strip().lower().replace("_", "-"))
    if place is None:
        raise UnknownNameError.among("strategy", name, STRATEGIES)
    module, _, attribute = place.partition(":")
    kind: type[Strategy] = getattr(import_module(f"segue.strategies.{module}"), attribute)
    return kind(**check(kind, settings or {}))


def settings_of(name: str) -> dict[str, Any]:
    """A strategy's settings, with their defaults."""
    return _settings(strategy_named(name))


def to_spec(strategy: Strategy) -> dict[str, Any]:
    """The strategy as JSON: its name under `strategy`, beside its settings."""
    return {"strategy": strategy.name, **_settings(strategy)}


def from_spec(spec: Mapping[str, Any]) -> Strategy:
    if not isinstance(spec.get("strategy"), str):
        raise SegueError('Each table of settings must name its strategy, as in strategy = "weighted".')
    return strategy_named(spec["strategy"], {key: spec[key] for key in spec if key != "strategy"})


def from_text(text: str) -> Strategy:
    """The strategy written as `name` or `name:setting=value,setting=value`."""
    name, _, listed = text.partition(":")
    settings = {}
    for pair in filter(str.strip, listed.split(",")):
        setting, equals, value = pair.partition("=")
        if not equals:
            raise SegueError(f"{pair.strip()!r} in {text!r} is not setting=value. Join a list with +.")
        settings[setting] = value
    return strategy_named(name, settings)


def parse(text: str) -> tuple[str, Strategy]:
    """What `--strategy` names, with the label that its model is stored under.

    The text is as for `from_text`, labelled by the strategy's name, or the path of a TOML file,
    labelled by its `name` or else by the file's.
    """
    if not text.lower().endswith(".toml"):
        strategy = from_text(text)
        return strategy.name, strategy
    import tomllib

    from segue.storage.tables import decode

    path = Path(text).expanduser()
    try:
        spec = tomllib.loads(decode(path.read_bytes()))
        label = str(spec.pop("name", path.stem))
        strategy = from_spec(spec)
        return _label(label, strategy), strategy
    except OSError as error:
        raise SegueError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except tomllib.TOMLDecodeError as error:
        raise SegueError(f"{path} is not valid TOML: {error}.") from None
    except SegueError as error:
        raise SegueError(f"{path}: {error}") from None


def _label(name: str, strategy: Strategy) -> str:
    label = "-".join(name.lower().split())
    if not re.fullmatch(r"[\w-]{1,60}", label):
        raise SegueError(f'{name!r} cannot be a label. Set name = "..." to letters, digits and hyphens.')
    if label in STRATEGIES and label != strategy.name:
        raise SegueError(f'{label} is the name of another strategy. Set name = "..." to something else.')
    return label


def _settings(strategy: Strategy) -> dict[str, Any]:
    return {setting: _plain(getattr(strategy, setting)) for setting in declared(type(strategy))}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    return to_spec(value) if isinstance(value, Strategy) else value
