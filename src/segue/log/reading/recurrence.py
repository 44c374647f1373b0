"""The occurrences of a calendar entry. Rules run on the entry's own clock, so 8 pm stays 8 pm in summer."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import islice, takewhile
from typing import Any

from dateutil.rrule import rrulestr

MAX_REPEATS = 40_000  # daily for a century


def listed(entry: Any, name: str) -> list[Any]:
    """A property that may be absent or repeated."""
    value = entry.get(name, [])
    return value if isinstance(value, list) else [value]


def local_time(when: date, zone: tzinfo | None) -> datetime:
    """As a zone's clock shows it, without the zone."""
    if not isinstance(when, datetime):
        return datetime.combine(when, time())
    return (when.astimezone(zone) if zone and when.tzinfo else when).replace(tzinfo=None)


def occurrences(entry: Any, start: datetime, zone: tzinfo | None, replaced: Iterable[date]) -> list[datetime]:
    """Up to tomorrow, less those that are excluded or that another entry replaces."""
    found = {start, *(local_time(when, zone) for when in _dates(entry, "RDATE"))}
    for rule in listed(entry, "RRULE"):
        found.update(_expand(rule, start, zone))
    gone = [*_dates(entry, "EXDATE"), *replaced]
    days = {when for when in gone if not isinstance(when, datetime)}
    found -= {local_time(when, zone) for when in gone}
    return sorted(when for when in found if when.date() not in days)


def _dates(entry: Any, name: str) -> Iterator[date]:
    given = (value.dt for values in listed(entry, name) for value in values.dts)
    return (when[0] if isinstance(when, tuple) else when for when in given)


def _expand(rule: Any, start: datetime, zone: tzinfo | None) -> list[datetime]:
    parts = dict(part.split("=") for part in rule.to_ical().decode().upper().split(";"))
    end = datetime.now() + timedelta(days=2)
    if parts.pop("UNTIL", None):
        until = rule["UNTIL"][0]
        end = min(
            end, local_time(until if isinstance(until, datetime) else datetime.combine(until, time.max), zone)
        )
    within_a_day = parts["FREQ"] in ("SECONDLY", "MINUTELY", "HOURLY")
    if int(parts.get("INTERVAL", 1)) < 1 or (within_a_day and any(name.startswith("BY") for name in parts)):
        raise ValueError("its rule may never end, so it is refused")
    # A rule that nothing satisfies, such as 30 February, is searched up to the year 9999. The calendar
    # repeats every 400 years, so the search is moved to where that is near.
    shift = (9999 - max(end.year, start.year)) // 400 * 400
    text = ";".join(f"{name}={value}" for name, value in parts.items() if not name.startswith("X-"))
    shifted = rrulestr(text, dtstart=start.replace(year=start.year + shift))
    times = (when.replace(year=when.year - shift) for when in shifted)
    found = list(islice(takewhile(lambda when: when <= end, times), MAX_REPEATS + 1))
    if len(found) > MAX_REPEATS:
        raise ValueError(f"it repeats past the limit of {MAX_REPEATS:,} times, so it is refused")
    return found
