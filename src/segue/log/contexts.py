"""A context: a filter that picks part of a log, and how one is read from what a person types."""

import re
from calendar import monthrange
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime, timedelta
from math import inf
from typing import Any, Self

from segue.errors import SegueError, UnknownNameError

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY_GROUPS = {"weekend": (5, 6), "weekday": (0, 1, 2, 3, 4), "workday": (0, 1, 2, 3, 4)}
_DATE = re.compile(r"(?P<year>\d{4})(?:[-/.](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?))?)?")
_AGO = re.compile(r"(?P<count>\d{1,4}) ?(?P<unit>d|w|m|y)(?:ays?|eeks?|onths?|ears?)?(?: ago)?")
_AGO_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}
_POSITION = re.compile(r"([-+]?\d+(?:\.\d+)?)°?\s*[,; ]\s*([-+]?\d+(?:\.\d+)?)°?")
_RADIUS = re.compile(r"(?P<length>\d*\.?\d+)\s*(?P<unit>km|m|mi|)")
_KILOMETRES = {"": 1, "km": 1, "m": 0.001, "mi": 1.609344}


def _option(metavar: str, description: str, *, several: bool = False) -> Any:
    return field(default=() if several else None, metadata={"metavar": metavar, "help": description})


@dataclass(frozen=True, kw_only=True)
class Context:
    """An event must pass every filter that is set. Within one filter, any value will do.

    Values are as people write them. Where there may be several, give a list or use commas.
    The command line makes its options from these fields.
    """

    source: Sequence[str] = _option("NAME", "Only this source, such as spotify.", several=True)
    kind: Sequence[str] = _option("KIND", "Only this kind: film, book, music, page, mail...", several=True)
    without: Sequence[str] = _option("NAME", "Leave out this source or kind.", several=True)
    since: str | None = _option("DATE", "From 2024, 2024-06, 2024-06-30, or 30d ago.")
    until: str | None = _option("DATE", "To the end of this year, month or day.")
    weekday: Sequence[str] = _option("DAY", "Only on sat, mon-thu, weekend...", several=True)
    near: str | None = _option("PLACE", "While at a place: Lisbon, or 38.72,-9.14.")
    radius: str | float | None = _option("KM", "How near: 10, 500m or 3mi.")
    person: str | None = _option("WHO", "With someone, by name or mail address.")
    event: str | None = _option("TITLE", "During calendar entries with these words.")
    category: str | None = _option("NAME", "During calendar entries of a category.")
    sparql: str | None = _option("QUERY", "Only the events that a query selects.")

    def __post_init__(self) -> None:
        for option in fields(self):
            given = getattr(self, option.name)
            tidy = _words(given) if option.default == () else given is not None and str(given).strip()
            object.__setattr__(self, option.name, tidy or option.default)
        (first, last), _, _ = self.interval, self.days, self.position  # each refuses what it cannot read
        if first > last:
            problem = f"The interval from {self.since} to {self.until} ends before it starts."
            raise SegueError(f"{problem} Swap the two.")
        if self.kilometres and not self.near:
            raise SegueError("A radius needs a place.", "radius-without-place")

    @classmethod
    def parse(cls, **options: Any) -> Self:
        """The same as the constructor."""
        return cls(**options)

    @property
    def interval(self) -> tuple[float, float]:
        """Its first and last second, as `View.starts` counts. A year, month or day counts whole."""
        first, _ = _period(self.since) if self.since else (-inf, inf)
        _, last = _period(self.until) if self.until else (-inf, inf)
        return first, last

    @property
    def days(self) -> list[int]:
        """Monday is 0."""
        return sorted({day for word in self.weekday for day in _weekdays(word)})

    @property
    def position(self) -> tuple[float, float] | None:
        """The latitude and longitude, if `near` gives them."""
        if not (position := _POSITION.fullmatch(self.near or "")):
            return None
        latitude, longitude = map(float, position.groups())
        if abs(latitude) > 90 or abs(longitude) > 180:
            raise SegueError(
                f"{self.near!r} is not on Earth. Give the latitude, then the longitude: 38.72,-9.14."
            )
        return latitude, longitude

    @property
    def kilometres(self) -> float | None:
        if self.radius is None:
            return None
        given = _RADIUS.fullmatch(str(self.radius).lower())
        if not given or not 0 < float(given["length"]) < inf:
            raise SegueError(f"{self.radius!r} is not a radius. Write it as 10 (kilometres), 500m or 3mi.")
        return float(given["length"]) * _KILOMETRES[given["unit"]]

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def __str__(self) -> str:
        given = {
            name: " or ".join(value) if isinstance(value, tuple) else value
            for name, value in vars(self).items()
        }
        return ", ".join(f"{name} {value}" for name, value in given.items() if value) or "the whole log"


def _words(given: Iterable[str] | None) -> tuple[str, ...]:
    text = given if isinstance(given, str) else ",".join(given or ())
    return tuple(word.strip().lower() for word in text.split(",") if word.strip())


def _period(text: str) -> tuple[float, float]:
    """The first and last second of a year, month or day, or else one moment twice, on the local clock."""
    try:
        if ago := _AGO.fullmatch(text.lower()):
            start = datetime.now() - timedelta(days=int(ago["count"]) * _AGO_DAYS[ago["unit"]])
        elif date := _DATE.fullmatch(text):
            year, month, day = (int(part or 1) for part in date.groups())
            start = datetime(year, month, day)
            last_month = month if date["month"] else 12
            _, length = monthrange(year, last_month)
            end = datetime(year, last_month, day if date["day"] else length, 23, 59, 59)
            return _clock_seconds(start), _clock_seconds(end)
        else:
            start = datetime.fromisoformat(text)
            start = start.astimezone() if start.tzinfo else start
    except (ValueError, OverflowError):
        forms = "2024, 2024-06, 2024-06-30, 2024-06-30T18:00, or 30d for thirty days ago"
        raise SegueError(f"{text!r} is not a date. Write {forms}.") from None
    return _clock_seconds(start), _clock_seconds(start)


def _clock_seconds(reading: datetime) -> int:
    return int(reading.replace(tzinfo=UTC).timestamp())


def _weekdays(word: str) -> Iterable[int]:
    if (group := _DAY_GROUPS.get(word.removesuffix("s"))) is not None:
        return group
    first, _, last = word.partition("-")
    start, end = _weekday(first), _weekday(last or first)
    return ((start + step) % 7 for step in range((end - start) % 7 + 1))


def _weekday(word: str) -> int:
    days = [day for day, name in enumerate(WEEKDAYS) if f"{name}s".startswith(word.strip())]
    if len(days) != 1:
        raise UnknownNameError.among("day", word, [*WEEKDAYS, "weekend", "weekday"])
    return days[0]


WHOLE_LOG = Context()
