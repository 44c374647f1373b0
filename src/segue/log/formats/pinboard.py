"""Pinboard's JSON. It shares a source with HTML bookmarks, since Pinboard writes those too."""

from collections.abc import Iterator
from typing import Any

from segue.log.events import Event
from segue.log.reading import File, Format, Outcome, Reading, values
from segue.log.reading.pages import bookmark


def read(file: File, reading: Reading) -> Iterator[Event]:
    return reading.each(file, reading.records(file), _bookmark)


def _bookmark(record: Any) -> Outcome:
    return bookmark(
        "bookmarks",
        record["href"],
        record.get("description") or "",
        tags=values.split(record.get("tags"), " "),
        time=values.written_time(record.get("time")),
        private=record.get("shared") == "no",
    )


FORMATS = [Format("Pinboard", lambda file: file.has_keys("href", "description", "tags"), read)]
