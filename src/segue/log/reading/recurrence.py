"""The occurrences of calendar entries. The library expands any rule that it is given, so some are refused."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta
from math import prod
from typing import Any, NamedTuple

from segue.log.events import DAY
from segue.log.reading import values

MAX_REPEATS = 40_000  # daily for a century

_PLACE = "X-SEGUE-PLACE"
_MOST_POSITIONS = 8
_SECONDS = {"SECONDLY": 1, "MINUTELY": 60, "HOURLY": 3600}


def listed(entry: Any, name: str) -> list[Any]:
    """A property that may be absent or repeated."""
    value = entry.get(name, [])
    return value if isinstance(value, list) else [value]


def as_time(when: date) -> datetime:
    return when if isinstance(when, datetime) else datetime.combine(when, time())


class Occurrence(NamedTuple):
    place: int  # of its entry in the series
    start: date
    end: date
    due: date  # its start before anyone moved it


def occurrences(series: Sequence[Any]) -> Iterator[Occurrence]:
    """Each time that some entries with one UID were due, up to tomorrow."""
    import recurring_ical_events
    from icalendar import Calendar

    calendar, end = Calendar(), datetime.now(UTC) + timedelta(days=2)
    for place, entry in enumerate(series):
        for rule in listed(entry, "RRULE"):
            _prepare(rule, entry["DTSTART"].dt, end.date())
        entry[_PLACE] = place
        calendar.add_component(entry)
    query: Any = recurring_ical_events.of(calendar)
    found = query.occurrences_between(datetime(1600, 1, 1, tzinfo=UTC), end)
    if len(found) > MAX_REPEATS:
        raise _too_often()
    usual = None
    for one in found:
        if one.recurrence_ids:
            changed = one.as_component(keep_recurrence_attributes=False)
            yield Occurrence(changed[_PLACE], one.start, one.end, changed["RECURRENCE-ID"].dt)
        else:  # making an entry takes long, and all that are unchanged come from the same one
            usual = usual or one.as_component(keep_recurrence_attributes=False)
            yield Occurrence(usual[_PLACE], one.start, one.end, one.start)


def _prepare(rule: Any, start: date, end: date) -> None:
    """Refuse a rule that would take long, and put right what the library would misread."""
    for name in [name for name in rule if name.startswith("X-")]:
        del rule[name]
    for until in listed(rule, "UNTIL"):
        end = min(end, as_time(until).date())
        if isinstance(start, datetime):  # the last day counts whole, and on the entry's own clock
            until = until if isinstance(until, datetime) else datetime.combine(until, time(23, 59, 59))
            until = until.replace(tzinfo=start.tzinfo and (until.tzinfo or start.tzinfo))
            rule["UNTIL"] = [until.astimezone(UTC) if until.tzinfo else until]
    frequency, interval = str(rule["FREQ"][0]).upper(), int(rule.get("INTERVAL", [1])[0])
    picks = len(listed(rule, "BYSETPOS")) > (0 if frequency == "DAILY" else _MOST_POSITIONS)
    if interval < 1 or picks or (frequency in _SECONDS and any(name.startswith("BY") for name in rule)):
        raise ValueError("its rule may never end, so it is refused")
    each_day: float = prod(len(listed(rule, name)) or 1 for name in ("BYHOUR", "BYMINUTE", "BYSECOND"))
    each_day *= DAY / _SECONDS[frequency] / interval if frequency in _SECONDS else 1
    days = (values.seconds_of(as_time(end)) - values.seconds_of(as_time(start))) / DAY + 1
    if each_day > 1 and min([each_day * days, *listed(rule, "COUNT")]) > MAX_REPEATS:
        raise _too_often()


def _too_often() -> ValueError:
    return ValueError(f"it repeats past the limit of {MAX_REPEATS:,} times, so it is refused")
