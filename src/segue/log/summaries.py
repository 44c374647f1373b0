"""Overviews of a log."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np

from segue.domains import Catalogue
from segue.errors import UnknownNameError
from segue.log.events import DAY
from segue.log.profiles import Weigher
from segue.log.selection import categories
from segue.log.store.database import VISIBILITIES
from segue.log.store.view import View
from segue.storage import Ints, Mask

Period = Literal["day", "week", "month", "year"]
_UNITS = {"day": "D", "week": "D", "month": "M", "year": "Y"}
_VALUES = 100


@dataclass(frozen=True)
class SourceSummary:
    name: str
    visibility: str
    events: int
    first: int | None
    last: int | None


@dataclass(frozen=True)
class Interest:
    article: str
    weight: float  # within its source, where 1 is a plain like
    events: int


def sources(view: View) -> list[SourceSummary]:
    levels = dict(view.connection.execute("SELECT name, visibility FROM sources"))
    summaries = []
    for name in view.source_ids:
        own = view.from_source(name) & view.counted
        times = view.events["time"][own & view.dated]
        first, last = (int(times.min()), int(times.max())) if len(times) else (None, None)
        summaries.append(SourceSummary(name, VISIBILITIES[levels[name]], int(own.sum()), first, last))
    return summaries


def periods(view: View, period: Period) -> Ints:
    """For each dated event, the first day of its period, in days since 1970. Weeks start on Monday."""
    if period not in _UNITS:
        raise UnknownNameError.among("period", period, _UNITS)
    days: Ints = np.where(view.dated, view.starts // DAY, 0)
    if period == "week":
        return days - (days + 3) % 7
    return days.astype("M8[D]").astype(f"M8[{_UNITS[period]}]").astype("M8[D]").astype(np.int64)


def day_of(days: int) -> date:
    return date.fromordinal(date(1970, 1, 1).toordinal() + days)


def activity(view: View, period: Period) -> dict[str, dict[str, int]]:
    firsts, table = periods(view, period), {}
    for name in view.source_ids:
        days, counts = np.unique(
            firsts[view.from_source(name) & view.counted & view.dated], return_counts=True
        )
        table[name] = dict(zip((str(day_of(day)) for day in days.tolist()), counts.tolist(), strict=True))
    return table


def interests(view: View, catalogue: Catalogue, mask: Mask, top: int) -> dict[str, list[Interest]]:
    return {
        name: [
            Interest(
                catalogue.name(int(source.nodes[n])),
                round(float(source.weights[n]), 3),
                int(source.events[n]),
            )
            for n in np.lexsort((-source.times, -source.weights))[:top]
            if source.weights[n] > 0
        ]
        for name, source in Weigher(view, catalogue).by_source(mask).items()
    }


def context_values(view: View) -> dict[str, list[str]]:
    events, named, execute = view.tally(view.counted), view.events_of_names(), view.connection.execute
    pairs = {
        "kind": ((subject, view.kind_of[subject].decode()) for subject in events.nonzero()[0]),
        "person": execute("SELECT subject, iif(name = '', address, name) FROM people"),
        "event": execute("SELECT id, title FROM subjects WHERE kind = 'event'"),
        "category": categories(view),
        "near": execute("SELECT id, reason FROM names WHERE kind = 'position'"),
    }
    found = {"source": list(view.source_ids)}
    for name, values in pairs.items():
        counts, weights = Counter[str](), named if name == "near" else events
        for number, value in values:
            counts[value] += int(weights[number])
        found[name] = [value for value, count in counts.most_common(_VALUES) if value and count]
    return found
