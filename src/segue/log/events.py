"""An event: one thing that a person did, in the words of the export that told of it."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from types import MappingProxyType
from typing import Any, NamedTuple

from segue.text import before

DAY = 86_400
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
FEEDBACK = "feedback"  # the source of likes, dislikes and "seen"
_WORKS = ("film", "series", "episode", "book", "track", "album", "artist", "game", "board game", "item")
KINDS = (*_WORKS, "page", "photo", "mail", "event", "place")


class Stance(IntEnum):
    """What an event says about taste. The numbers are stored, so they never change."""

    DID = 0  # watched, read, played, visited
    LIKE = 1
    SEEN = 2  # with no opinion. Stances up to this one are what reports count as events.
    DISLIKE = 3
    WISH = 4
    LISTED = 5
    FIX = 6  # a point along a route, kept only to tell where the person was


class Precision(IntEnum):
    """What a time means. The numbers are stored, so they never change."""

    SECOND = 0  # a moment in UTC
    DAY = 1  # a date, held as its midnight
    LOCAL = 2  # a clock reading with no zone, held as if it were UTC


class Person(NamedTuple):
    name: str
    address: str


class Event(NamedTuple):
    """The fields from `title` to `details` describe the *subject*, which events with one `key` share."""

    source: str
    kind: str
    key: str  # the same in every export of this source that tells of this subject
    title: str = ""
    creator: str = ""
    year: int | None = None
    url: str = ""
    identifier: str = ""  # such as "imdb:tt0078748". That of a track is its artist's.
    tags: tuple[str, ...] = ()
    people: tuple[Person, ...] = ()
    mentions: tuple[str, ...] = ()  # names found in a text that is not kept
    details: Mapping[str, Any] = MappingProxyType({})
    stance: Stance = Stance.DID
    slot: int = 0  # tells apart events of one subject, such as the plays of a track
    time: int | None = None  # Unix seconds
    end: int | None = None
    precision: Precision = Precision.SECOND
    rating: float | None = None  # as a share of the top of the scale
    repeats: int = 1  # viewings or plays
    latitude: float | None = None
    longitude: float | None = None
    private: bool = False  # so marked at its origin: never shared, whatever its source's visibility
    earlier: tuple[int, ...] = ()  # the times of earlier viewings or readings, which `repeats` counts too
    rated: int | None = None  # when the rating was given, if the export says so apart from `time`


def moment(seconds: int) -> datetime:
    """Like `datetime.fromtimestamp`, which fails before 1970 on Windows."""
    return EPOCH + timedelta(seconds=seconds)


def iso_time(seconds: int, precision: Precision) -> str:
    """ISO 8601, saying no more than is known: a date, a zoneless time, or a time in UTC."""
    reading = moment(seconds).isoformat().removesuffix("+00:00")
    if precision == Precision.DAY:
        return before(reading, "T")
    return f"{reading}Z" if precision == Precision.SECOND else reading
