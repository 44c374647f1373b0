"""iCalendar: an event for each occurrence that has begun."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from segue.errors import SegueError
from segue.log.events import Event, Person, Precision
from segue.log.reading import File, Format, Reading, values
from segue.log.reading.formats import RECORD_ERRORS
from segue.log.reading.recurrence import Occurrence, as_time, listed, occurrences

MAX_OCCURRENCES = 500_000
MAX_EXPANDING = 20.0  # seconds of computing, for rules that search long and find little

_BLOCK = r"(?ims)^BEGIN:{0}\s*$.*?(?:^END:{0}|(?=^BEGIN:{0})|\Z)"
_ODD_ZONE_RULE = re.compile(r"(?i)FREQ=(?!YEARLY)|BY(?:HOUR|MINUTE|SECOND)")


def read(file: File, reading: Reading) -> Iterator[Event]:
    unfolded = re.sub(rb"\r?\n[ \t]", b"", file.read())  # a fold can fall inside a character
    text = "\n".join(map(str.rstrip, reading.text(replace(file, content=unfolded)).split("\n")))
    named = re.search(r"(?im)^X-WR-TIMEZONE[^:\n]*:(\S+)", text)
    zone = ZoneInfo(named[1]) if named and named[1] in available_timezones() else None
    by_uid: dict[object, list[Any]] = defaultdict(list)
    for entry in _entries(file, reading, text):
        by_uid[_first(entry, "UID") or id(entry)].append(entry)
    count, spent = 0, 0.0
    for series in by_uid.values():
        began = time.thread_time()
        try:
            events = list(_events(series, zone, reading))
        except RECORD_ERRORS as error:
            reading.damaged(file, f"entry {_first(series[0], 'SUMMARY')[:40]!r}", error)
            events = []
        count += len(events)
        if any("RRULE" in entry for entry in series):
            spent += time.thread_time() - began
            reading.unfinished = True
        if count > MAX_OCCURRENCES or spent > MAX_EXPANDING:
            limits = f"{MAX_OCCURRENCES:,} occurrences or {MAX_EXPANDING:.0f} seconds"
            raise SegueError(f"its entries repeat past the limit of {limits}. Export fewer of them.")
        yield from events


def _entries(file: File, reading: Reading, text: str) -> Iterator[Any]:
    """Parsed one by one, so that a damaged entry costs only itself. The library remembers the zones."""
    from icalendar import Component

    zones = [zone for zone in re.findall(_BLOCK.format("VTIMEZONE"), text) if not _ODD_ZONE_RULE.search(zone)]
    for number, block in enumerate([*zones, *re.findall(_BLOCK.format("VEVENT"), text)], 1 - len(zones)):
        try:
            entry: Any = Component.from_ical(block + "\r\n")
            if number > 0:
                _ = entry["DTSTART"].dt, entry.get("RECURRENCE-ID", entry["DTSTART"]).dt
                yield entry
        except RECORD_ERRORS as error:
            reading.damaged(file, f"entry {number}" if number > 0 else "a time zone", error)


def _events(series: list[Any], zone: tzinfo | None, reading: Reading) -> Iterator[Event]:
    """The past occurrences of an entry and of those that change it. `zone` is for times that name none."""
    past, now = defaultdict(list), time.time()
    for occurrence in occurrences(series):
        if _seconds(occurrence.start, zone) <= now:
            past[occurrence.place].append(occurrence)
    for place, entry in enumerate(series):
        reading.unfinished |= "RDATE" in entry
        if str(entry.get("STATUS")).upper() == "CANCELLED":
            reading.skipped["cancelled"] += 1
        elif past[place]:
            template = _describe(entry)
            repeats = "UID" not in entry or any(name in entry for name in ("RRULE", "RDATE", "RECURRENCE-ID"))
            yield from (_timed(template, occurrence, zone, repeats) for occurrence in past[place])
        elif _seconds(entry["DTSTART"].dt, zone) > now:
            reading.skipped["still to come"] += 1
            reading.unfinished = True
        else:
            reading.skipped["replaced by another entry"] += 1


def _timed(event: Event, occurrence: Occurrence, zone: tzinfo | None, repeats: bool) -> Event:
    if isinstance(occurrence.start, datetime):
        zone = occurrence.start.tzinfo or zone
        precision = Precision.SECOND if zone else Precision.LOCAL
    else:
        zone, precision = None, Precision.DAY
    begins, ends = _seconds(occurrence.start, zone), _seconds(occurrence.end, zone)
    # An occurrence is known by when it was first due, so that moving it does not make another.
    key = f"{event.key} {_seconds(occurrence.due, zone)}" if repeats else event.key
    return event._replace(key=key, time=begins, end=max(begins, ends), precision=precision)


def _seconds(when: date, zone: tzinfo | None) -> int:
    moment = as_time(when)
    return values.seconds_of(moment if moment.tzinfo else moment.replace(tzinfo=zone))


def _first(entry: Any, key: str) -> str:
    """A property that should be there once may be missing, or repeated."""
    return values.text(str(next(iter(listed(entry, key)), "")))


def _describe(entry: Any) -> Event:
    from segue.matching import find_names

    title, location = _first(entry, "SUMMARY"), _first(entry, "LOCATION")
    categories = (values.text(name) for names in listed(entry, "CATEGORIES") for name in names.cats)
    people = (
        Person(values.text(person.params.get("CN")), re.sub("^mailto:", "", values.text(person).lower()))
        for person in (*listed(entry, "ORGANIZER"), *listed(entry, "ATTENDEE"))
        if person.params.get("CUTYPE") not in ("ROOM", "RESOURCE")
        and person.params.get("PARTSTAT") != "DECLINED"
    )
    geo = entry.get("GEO")
    return Event(
        "calendar",
        "event",
        values.text(entry.get("UID")) or title,
        title,
        tags=tuple(name for name in categories if name and "schemas.google.com" not in name),
        people=tuple(dict.fromkeys(people)),
        mentions=tuple(find_names(location)),
        details={"location": location} if location else {},
        private=str(entry.get("CLASS")).upper() in ("PRIVATE", "CONFIDENTIAL"),
        **(values.position(geo.latitude, geo.longitude) if hasattr(geo, "latitude") else {}),
    )


FORMATS = [Format("iCalendar", lambda file: file.head[:15].upper() == "BEGIN:VCALENDAR", read)]
