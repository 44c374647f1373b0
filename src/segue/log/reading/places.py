"""Events for places."""

from collections.abc import Iterable, Iterator
from typing import Any

from segue.log.events import Event, Stance

_PAUSE = 3600  # seconds
_STEP = 0.01  # degrees: about a kilometre


def visit(source: str, position: dict[str, Any], time: int | None, title: str = "", **fields: Any) -> Event:
    """Being somewhere. Positions within about a hundred metres share a subject."""
    key = f"{title}@{position['latitude']:.3f},{position['longitude']:.3f}"
    return Event(source, "place", key, title, slot=time or 0, time=time, **position, **fields)


def fix(source: str, position: dict[str, Any], time: int | None) -> Event:
    return Event(source, "place", "route", stance=Stance.FIX, slot=time or 0, time=time, **position)


def thinned(fixes: Iterable[Event]) -> Iterator[Event]:
    """Enough of a route to tell where the person was: a point every hour or kilometre, and the last."""
    kept = latest = None
    for latest in (point for point in fixes if point.time):
        if kept is None or _far_apart(kept, latest):
            yield (kept := latest)
    if latest is not None and latest is not kept:
        yield latest


def _far_apart(one: Any, other: Any) -> bool:
    moved = abs(one.latitude - other.latitude) + abs(one.longitude - other.longitude)
    return bool(moved >= _STEP or abs(one.time - other.time) >= _PAUSE)
