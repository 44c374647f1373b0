"""Which strategies a build fits: those asked for, and the live build's with their settings."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from segue.errors import DamagedError, SegueError, UnknownNameError
from segue.recommender import kept
from segue.recommender.kept import RECORD
from segue.storage import Snapshot
from segue.strategies import DEFAULT, Strategy, from_spec, parse, settings_of, strategy_named, strategy_names

ALWAYS_BUILT = (DEFAULT, "popular")
# By layout, the defaults that have since changed. A build stores all settings, but nobody chose these.
_IN_2_AND_3 = {"names": 0.5, "smoothing": 1, "few": 3, "minority": 0.25, "length": 64}
_IN_2_AND_3 |= {"reach": 30_000, "budget": 30_000_000}
_PAST_DEFAULTS: dict[int, dict[str, dict[str, float]]] = {
    1: {"bridge": {"factors": 56, "taste": 1, "nearness": 1}},
    2: {
        "bridge": _IN_2_AND_3
        | {"words": 0.85, "passes": 6, "direct": 0.3, "links": 3.2, "factors": 32, "inside": 0.03}
        | {"focus": 44, "flatten": 2.8, "alike": 0.29, "same": 0.78}
    },
    3: {
        "bridge": _IN_2_AND_3
        | {"direct": 0.6, "links": 1.6, "inside": 0.3, "native": 0.78, "alike": 0.35, "same": 0.59}
    },
    4: {"bridge": {"direct": 0.1, "links": 1.8, "backing": 8, "same": 0.56}},
}
LEFT_OUT = "%s is no longer built: %s Its settings were %s"

_log = logging.getLogger(__name__)


class Lineup(NamedTuple):
    strategies: dict[str, Strategy]
    default: str
    required: set[str]  # any other is left out if it fails


def choose_lineup(
    snapshot: Snapshot, asked: Mapping[str, Strategy], drop: Iterable[str] = (), default: str | None = None
) -> Lineup:
    dropped = {_built_label(snapshot, name) for name in drop}
    for label in dropped.intersection(ALWAYS_BUILT):
        _log.warning("%s is always built, so only its settings are dropped.", label)
    chosen = {name: strategy_named(name) for name in ALWAYS_BUILT}
    chosen |= built_strategies(snapshot, but={*asked, *dropped})
    chosen |= asked
    if default is None:
        default = default_in(snapshot)
        if default not in chosen:
            _log.warning("%s was the default strategy. Now %s is.", default, DEFAULT)
            default = DEFAULT
    elif default.strip().lower() in chosen.keys() - {default}:
        default = default.strip().lower()
    elif default not in chosen:
        default, strategy = parse(default)
        chosen[default] = strategy
    return Lineup(chosen, default, {*asked, *ALWAYS_BUILT, default})


def default_in(snapshot: Snapshot) -> str:
    """The live build's default strategy."""
    try:
        return kept.record_of(snapshot).default if RECORD in snapshot else DEFAULT
    except DamagedError:
        _log.warning("The choice of a default strategy was lost with its damaged file.")
        return DEFAULT


def _built_label(snapshot: Snapshot, name: str) -> str:
    built = snapshot.under("build/model")
    label = name if name in built else name.strip().lower()
    if label not in built:
        raise UnknownNameError.among("built strategy", name, built)
    return label


def built_strategies(snapshot: Snapshot, *, but: Iterable[str] = ()) -> Iterator[tuple[str, Strategy]]:
    """Those of the live build, with their settings, as far as this Segue can make them."""
    for label in sorted({*snapshot.under("build/model")} - {*but}):
        try:
            spec = snapshot.open(f"build/model/{label}").meta["spec"]
            layout = kept.record_of(snapshot).layout if RECORD in snapshot else 1
            yield label, from_spec(_still_declared(spec, _PAST_DEFAULTS.get(layout, {})))
        except DamagedError:
            _log.warning("The settings of %s were lost with its damaged file.", label)
            if label in strategy_names():
                yield label, strategy_named(label)
        except SegueError as error:  # as when a plug-in has been uninstalled
            _log.warning(LEFT_OUT, label, error, spec)


def _still_declared(spec: Any, defaults: Mapping[str, Mapping[str, float]]) -> Any:
    """A stored spec, less the settings that a strategy in it has since lost, or had only as `defaults`."""
    if isinstance(spec, list):
        return [_still_declared(each, defaults) for each in spec]
    if not isinstance(spec, dict) or "strategy" not in spec:
        return spec
    declared = {"strategy", *settings_of(spec["strategy"])}
    unchosen = {key for key, value in defaults.get(spec["strategy"], {}).items() if spec.get(key) == value}
    for setting in spec.keys() - declared - unchosen:
        _log.warning("%s no longer has the setting %s, so it is dropped.", spec["strategy"], setting)
    declared -= unchosen
    return {key: _still_declared(value, defaults) for key, value in spec.items() if key in declared}
