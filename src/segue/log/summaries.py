"""Overviews of a log."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np

from segue import matching
from segue.domains import Catalogue, Profile
from segue.errors import UnknownNameError
from segue.log.events import DAY, Stance
from segue.log.profiles import Weigher, as_profile
from segue.log.store import View
from segue.log.trips import entry_places
from segue.storage import Home, Ints, Mask

Period = Literal["day", "week", "month", "year"]
_UNITS = {"day": "D", "week": "D", "month": "M", "year": "Y"}
_VALUES = 100  # offered for each option of a context


@dataclass(frozen=True)
class SourceSummary:
    name: str
    visibility: str
    events: int
    first: int | None
    last: int | None
    negatives: int  # how many of the events are dislikes, which an import's report counts apart
    wishes: int


@dataclass(frozen=True)
class Interest:
    article: str
    weight: float  # within its source, where 1 is a plain like
    events: int


def sources(view: View) -> list[SourceSummary]:
    summaries = []
    for name, source in view.store.sources().items():
        held = view.from_source(name)
        own = held & view.counted
        times = view.events["time"][own & view.dated]
        first, last = (int(times.min()), int(times.max())) if len(times) else (None, None)
        stances = np.bincount(view.events["stance"][held & ~view.again], minlength=len(Stance)).tolist()
        events = int((own & ~view.again).sum())
        negatives, wishes = stances[Stance.DISLIKE], stances[Stance.WISH]
        summaries.append(SourceSummary(name, source.visibility, events, first, last, negatives, wishes))
    return summaries


def _periods(view: View, period: Period) -> Ints:
    """For each dated event, the first day of its period, in days since 1970. Weeks start on Monday."""
    if period not in _UNITS:
        raise UnknownNameError.among("period", period, _UNITS)
    days: Ints = np.where(view.dated, view.starts // DAY, 0)
    if period == "week":
        return days - (days + 3) % 7
    return days.astype("M8[D]").astype(f"M8[{_UNITS[period]}]").astype("M8[D]").astype(np.int64)


def _day_of(days: int) -> date:
    return date.fromordinal(date(1970, 1, 1).toordinal() + days)


def activity(view: View, period: Period) -> dict[str, dict[str, int]]:
    firsts, table = _periods(view, period), {}
    for name in view.source_ids:
        own = view.from_source(name) & view.counted & view.dated
        days, counts = np.unique(firsts[own], return_counts=True)
        table[name] = dict(zip((str(_day_of(day)) for day in days.tolist()), counts.tolist(), strict=True))
    return table


def profiles_by_source(view: View, catalogue: Catalogue) -> dict[str, Profile]:
    weights = Weigher(view, catalogue).by_source(view.counted)
    return {name: profile for name, source in weights.items() if len((profile := as_profile(source)).nodes)}


def profiles_by_period(view: View, catalogue: Catalogue, period: Period) -> dict[date, Profile]:
    weigher, firsts, dated = Weigher(view, catalogue), _periods(view, period), view.counted & view.dated
    found = {day: weigher.profile(dated & (firsts == day)) for day in np.unique(firsts[dated]).tolist()}
    return {_day_of(day): profile for day, profile in found.items() if len(profile.nodes)}


def interests(view: View, catalogue: Catalogue, mask: Mask, top: int) -> dict[str, list[Interest]]:
    found = {}
    for name, source in Weigher(view, catalogue).by_source(mask).items():
        strongest = source.ranked()[:top]
        columns = (column[strongest].tolist() for column in (source.nodes, source.weights, source.events))
        found[name] = [
            Interest(catalogue.name(node), round(weight, 3), events)
            for node, weight, events in zip(*columns, strict=True)
            if weight > 0
        ]
    return found


def context_values(view: View, catalogue: Catalogue, home: Home) -> dict[str, list[str]]:
    events, subjects = view.tally(view.counted), view.store.subjects
    kinds = ((subject, view.kind_of[subject].decode()) for subject in events.nonzero()[0].tolist())
    people = ((subject, one.name or one.address) for one, ids in subjects.people().items() for subject in ids)
    places = (
        entry_places(view, catalogue, matching.Gazetteer.open(home)) if "calendar" in view.source_ids else {}
    )
    towns = _commonest(view.store.names.towns(), view.events_of_names())
    venues = _commonest(((entry, _typed(place)) for entry, place in places.items()), events)
    return {
        "source": list(view.source_ids),
        "kind": _commonest(kinds, events),
        "person": _commonest(people, events),
        "event": _commonest(subjects.calendar_titles(), events),
        "category": _commonest(subjects.calendar_categories(), events),
        "near": list(dict.fromkeys(towns + venues)),
    }


def _typed(place: "matching.Place") -> str:
    """What to type for this very place."""
    return place.name if place.foremost else f"{place.name}, {place.region or place.country}"


def _commonest(values: Iterable[tuple[int, str]], events: Ints) -> list[str]:
    counts = Counter[str]()
    for number, value in values:
        counts[value] += int(events[number])
    return [value for value, count in counts.most_common(_VALUES) if value and count]
