"""Where calendar entries took place, and what the clocks said there."""

import re
from collections.abc import Mapping
from copy import copy
from functools import cache
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import numpy as np

from segue.domains import Catalogue
from segue.log.events import Precision
from segue.log.store import View
from segue.log.store.view import wall_clock
from segue.storage import Mask
from segue.vocabulary import without_qualifier

if TYPE_CHECKING:
    from segue.matching import Gazetteer, Place

_NUMBERS = re.compile(r"[^\s,]*\d[^\s,]*")  # of houses, and postcodes
_SURE_TOWN = 50_000  # inhabitants: a smaller town's name alone may be a room's or a pub's


def entry_places(view: View, catalogue: Catalogue, gazetteer: "Gazetteer") -> dict[int, "Place"]:
    """By subject: from an entry's coordinates, else its location, else the title of a whole-day one."""

    @cache
    def addressed(location: str) -> "Place | None":
        parts = _NUMBERS.sub("", location).split(",")
        for start in range(len(parts)):
            place = gazetteer.find(",".join(parts[start:]))
            if place and (place.population >= _SURE_TOWN or start < len(parts) - 1):
                return place
        return None

    @cache
    def titled(node: int) -> "Place | None":
        place = gazetteer.find(without_qualifier(catalogue.name(node)))
        return place if place and place.article(catalogue.vocabulary) == node else None

    entries, events = view.of_kind("event"), view.events
    whole_days = view.subject_mask(view.subjects[entries & (events["precision"] == Precision.DAY)])
    mentions = view.mentions[whole_days[view.mentions["subject"]]]
    nodes = view.store.names.nodes(catalogue)[mentions["name"]].tolist() if len(mentions) else []
    named = zip(mentions["subject"].tolist(), nodes, strict=True)
    located = events[entries & ~np.isnan(events["latitude"])][["subject", "latitude", "longitude"]]
    at = cache(gazetteer.at)
    found = [
        *((subject, titled(node)) for subject, node in named if node >= 0),
        *((subject, addressed(venue)) for subject, venue in view.store.subjects.calendar_venues()),
        *((subject, at(latitude, longitude)) for subject, latitude, longitude in located.tolist()),
    ]
    return {subject: place for subject, place in found if place}


def on_trips(view: View, trips: Mapping[str, Mask]) -> View:
    """The view, with all that happened during the events given for a time zone on the clock of that zone."""
    local = view
    for zone, anchors in trips.items():
        there = on_clock(view, zone)
        away = during(view, anchors) | during(there, anchors)
        local = copy(local)
        local.starts = np.where(away, there.starts, local.starts)
        local.ends = np.where(away, there.ends, local.ends)
    return local


def on_clock(view: View, zone: str) -> View:
    """The view with all its moments on a time zone's clock. Dates and zoneless times are as they were."""
    moments = view.dated & (view.events["precision"] == Precision.SECOND)
    shift = np.zeros(len(view.events), np.int64)
    shift[moments] = wall_clock(view.events["time"][moments], ZoneInfo(zone)) - view.starts[moments]
    there = copy(view)
    there.starts, there.ends = view.starts + shift, view.ends + shift
    return there


def during(view: View, anchors: Mask, *, gap: int = 0) -> Mask:
    """The anchors, and all that overlaps them. Anchors less than `gap` apart form one interval."""
    timed = (anchors & view.dated).nonzero()[0]
    if not len(timed):
        return anchors
    timed = timed[view.starts[timed].argsort()]
    starts, reach = view.starts[timed], np.maximum.accumulate(view.ends[timed])
    first = np.append(True, starts[1:] - reach[:-1] >= gap)
    starts, ends = starts[first], reach[np.append(first[1:], True)]
    latest = starts.searchsorted(view.ends, "right") - 1
    mask: Mask = anchors | (view.dated & (latest >= 0) & (view.starts <= ends[latest]))
    return mask
