"""iCalendar: an event for each occurrence that has begun."""

import re
import time
from collections.abc import Iterator
from datetime import date, datetime, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from segue.errors import SegueError
from segue.log.events import DAY, Event, Person, Precision
from segue.log.reading import File, Format, Reading, values
from segue.log.reading.formats import RECORD_ERRORS
from segue.log.reading.recurrence import listed, local_time, occurrences
from segue.storage.tables import decode

MAX_OCCURRENCES = 500_000
MAX_EXPANDING = 20.0  # seconds of computing, for rules that search long and find little

_BLOCK = r"(?ims)^BEGIN:{0}\s*$.*?(?:^END:{0}|(?=^BEGIN:{0})|\Z)"
_ODD_ZONE_RULE = re.compile(r"(?i)FREQ=(?!YEARLY)|BY(?:HOUR|MINUTE|SECOND)")


def read(file: File, reading: Reading) -> Iterator[Event]:
    text = decode(re.sub(rb"\r?\n[ \t]", b"", file.read()))  # a fold can fall inside a character
    text = "\n".join(map(str.rstrip, re.split(r"\r\n?|\n", text)))
    named = re.search(r"(?im)^X-WR-TIMEZONE[^:\n]*:(\S+)", text)
    zone = ZoneInfo(named[1]) if named and named[1] in available_timezones() else None
    entries = list(_entries(file, reading, text))
    replaced: dict[str, list[date]] = {}
    for entry in entries:
        if "RECURRENCE-ID" in entry:
            replaced.setdefault(str(entry.get("UID")), []).append(entry["RECURRENCE-ID"].dt)
    now, count, spent = time.time(), 0, 0.0
    for entry in entries:
        if str(entry.get("STATUS")).upper() == "CANCELLED":
            reading.skipped["cancelled"] += 1
            continue
        began = time.thread_time()
        try:
            events = list(_events(entry, replaced.get(str(entry.get("UID")), []), zone))
        except RECORD_ERRORS as error:
            reading.damaged(file, f"entry {_first(entry, 'SUMMARY')[:40]!r}", error)
            events = []
        count += len(events)
        spent += (time.thread_time() - began) * ("RRULE" in entry)
        if count > MAX_OCCURRENCES or spent > MAX_EXPANDING:
            limits = f"{MAX_OCCURRENCES:,} occurrences or {MAX_EXPANDING:.0f} seconds"
            raise SegueError(f"its entries repeat past the limit of {limits}. Export fewer of them.")
        past = [event for event in events if (event.time or 0) <= now]
        reading.unfinished |= "RRULE" in entry or len(past) < len(events)
        reading.skipped.update(["still to come"] * bool(events and not past))
        yield from past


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


def _events(entry: Any, replaced: list[date], default_zone: tzinfo | None) -> Iterator[Event]:
    first = entry["DTSTART"].dt
    if isinstance(first, datetime):
        zone = first.tzinfo or default_zone
        precision = Precision.SECOND if zone else Precision.LOCAL
    else:
        zone, precision = None, Precision.DAY
    start = local_time(first, zone)
    if "DTEND" in entry:
        length = local_time(entry["DTEND"].dt, zone) - start
    else:
        length = (
            entry["DURATION"].dt
            if "DURATION" in entry
            else timedelta(seconds=DAY * (precision == Precision.DAY))
        )
    template = _describe(entry)._replace(precision=precision)
    original = entry.get("RECURRENCE-ID")
    repeats = "RRULE" in entry or "RDATE" in entry
    for when in [start] if original else occurrences(entry, start, zone, replaced):
        begins = values.seconds_of(when.replace(tzinfo=zone))
        ends = values.seconds_of((when + length).replace(tzinfo=zone))
        # An occurrence is known by when it was first due, so that moving it does not make another.
        due = values.seconds_of(local_time(original.dt, zone).replace(tzinfo=zone)) if original else begins
        key = f"{template.key} {due}" if repeats or original or "UID" not in entry else template.key
        yield template._replace(key=key, time=begins, end=max(begins, ends))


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
