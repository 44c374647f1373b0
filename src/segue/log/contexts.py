"""A context: a filter that picks part of a log, and how one is read from what a person types."""

import re
from calendar import monthrange
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from math import isfinite

from segue.errors import SegueError, UnknownNameError

Words = str | Iterable[str] | None

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY_GROUPS = {"weekend": (5, 6), "weekday": (0, 1, 2, 3, 4), "workday": (0, 1, 2, 3, 4)}
_DATE = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")
_AGO = re.compile(r"(\d{1,4}) ?(d|w|m|y)(?:ays?|eeks?|onths?|ears?)?(?: ago)?")
_AGO_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}
_POSITION = re.compile(r"([-+]?\d+(?:\.\d+)?)°?\s*[,; ]\s*([-+]?\d+(?:\.\d+)?)°?")
_RADIUS = re.compile(r"(\d*\.?\d+)\s*(km|m|mi|)")
_KILOMETRES = {"": 1, "km": 1, "m": 0.001, "mi": 1.609344}


@dataclass(frozen=True, kw_only=True)
class Context:
    """An event must pass every filter that is set. Within one filter, any value will do."""

    sources: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    without: tuple[str, ...] = ()  # sources or kinds to leave out
    since: datetime | None = None  # with no zone, on the local clock
    until: datetime | None = None  # the last second that counts
    weekdays: tuple[int, ...] = ()  # Monday is 0
    near: str | tuple[float, float] | None = None  # a place's name, or a latitude and longitude
    radius: float | None = None  # in kilometres
    person: str = ""  # a name or an address
    event: str = ""  # words in the title of a calendar entry
    category: str = ""  # of calendar entries
    sparql: str = ""  # a SELECT query whose results are events

    def __post_init__(self) -> None:
        if self.since and self.until and clock_seconds(self.since) > clock_seconds(self.until):
            interval = f"from {self.since.date()} to {self.until.date()}"
            raise SegueError(f"The interval {interval} ends before it starts. Swap the two.")
        if self.radius and not self.near:
            raise SegueError("A radius needs a place.", "radius-without-place")

    @classmethod
    def parse(
        cls,
        *,
        source: Words = None,
        kind: Words = None,
        without: Words = None,
        since: str | None = None,
        until: str | None = None,
        weekday: Words = None,
        near: str | None = None,
        radius: str | float | None = None,
        person: str | None = None,
        event: str | None = None,
        category: str | None = None,
        sparql: str | None = None,
    ) -> "Context":
        """Read a context as people write one, in any interface. A year, month or day counts whole."""
        return cls(
            sources=_words(source),
            kinds=_words(kind),
            without=_words(without),
            since=_period(since)[0] if since else None,
            until=_period(until)[1] if until else None,
            weekdays=tuple(sorted({day for word in _words(weekday) for day in _weekdays(word)})),
            near=_place(near.strip()) if near else None,
            radius=None if radius in (None, "") else _radius(str(radius)),
            person=(person or "").strip(),
            event=(event or "").strip(),
            category=(category or "").strip(),
            sparql=(sparql or "").strip(),
        )

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def __str__(self) -> str:
        parts = {
            "source": " or ".join(self.sources),
            "kind": " or ".join(self.kinds),
            "without": " or ".join(self.without),
            "since": self.since and self.since.date(),
            "until": self.until and self.until.date(),
            "on": " or ".join(WEEKDAYS[day].title() for day in self.weekdays),
            "near": ",".join(map(str, self.near)) if isinstance(self.near, tuple) else self.near,
            "within": self.radius and f"{self.radius:g} km",
            "with": self.person,
            "during": self.event,
            "in category": self.category,
            "by": self.sparql and "a SPARQL query",
        }
        return ", ".join(f"{label} {value}" for label, value in parts.items() if value) or "the whole log"


WHOLE_LOG = Context()


def _words(given: Words) -> tuple[str, ...]:
    text = given if isinstance(given, str) else ",".join(given or ())
    return tuple(word.strip().lower() for word in text.split(",") if word.strip())


def _period(text: str) -> tuple[datetime, datetime]:
    """The first and last second of a year, month or day, or else one moment twice."""
    text = text.strip()
    try:
        if ago := _AGO.fullmatch(text.lower()):
            start = datetime.now() - timedelta(days=int(ago[1]) * _AGO_DAYS[ago[2]])
        elif date := _DATE.fullmatch(text):
            year, month, day = (int(part or 1) for part in date.groups())
            start = datetime(year, month, day)
            last_month = month if date[2] else 12
            last_day = day if date[3] else monthrange(year, last_month)[1]
            return start, datetime(year, last_month, last_day, 23, 59, 59)
        else:
            start = _on_local_clock(datetime.fromisoformat(text))
    except (ValueError, OverflowError):
        forms = "2024, 2024-06, 2024-06-30, 2024-06-30T18:00, or 30d for thirty days ago"
        raise SegueError(f"{text!r} is not a date. Write {forms}.") from None
    return start, start


def _on_local_clock(when: datetime) -> datetime:
    return when.astimezone().replace(tzinfo=None) if when.tzinfo else when


def clock_seconds(when: datetime) -> int:
    """A reading of the local clock, counted as `View.starts` counts."""
    return int(_on_local_clock(when).replace(tzinfo=UTC).timestamp())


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


def _place(text: str) -> str | tuple[float, float]:
    if not (position := _POSITION.fullmatch(text)):
        return text
    latitude, longitude = map(float, position.groups())
    if abs(latitude) > 90 or abs(longitude) > 180:
        raise SegueError(f"{text!r} is not on Earth. Give the latitude, then the longitude: 38.72,-9.14.")
    return latitude, longitude


def _radius(text: str) -> float:
    given = _RADIUS.fullmatch(text.strip().lower())
    if not given or not isfinite(size := float(given[1])) or not size:
        raise SegueError(f"{text!r} is not a radius. Write it as 10 (kilometres), 500m or 3mi.")
    return size * _KILOMETRES[given[2]]
