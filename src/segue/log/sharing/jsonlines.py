"""The log as JSON Lines. docs/privacy.md describes the format."""

import re
from collections.abc import Iterator
from typing import IO, Any

import orjson

from segue.log.events import KINDS, Event, Person, Precision, Stance, iso_time
from segue.log.names import Name
from segue.log.reading import values
from segue.log.store.database import VISIBILITIES
from segue.log.store.events import read_events
from segue.log.store.view import View

VERSION = 1


def write_lines(view: View, file: IO[bytes]) -> None:
    file.writelines(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE) for line in _lines(view))


def _lines(view: View) -> Iterator[dict[str, Any]]:
    """A header, the events, the corrections and, in a private export, what has been shown."""
    execute = view.connection.execute
    levels = execute("SELECT name, visibility FROM sources WHERE visibility >= ?", (view.audience,))
    yield {
        "segue_log": VERSION,
        "person": view.person,
        "audience": VISIBILITIES[view.audience],
        "sources": {name: VISIBILITIES[level] for name, level in levels},
    }
    articles = view.articles_of_subjects()
    for _, subject, event in read_events(view.connection, view.audience):
        yield record_of(event) | {"articles": articles.get(subject, [])}
    visible = set(view.mentions["name"].tolist())
    corrections = f"SELECT id, article, {', '.join(Name._fields)} FROM names WHERE status = 'corrected'"
    for number, article, *name in execute(corrections):
        if number in visible:
            yield {"correction": Name(*name)._asdict(), "article": article}
    for article, times, last in () if view.audience else execute("SELECT * FROM shown"):
        yield {"shown": article, "times": times, "last": last}


def record_of(event: Event) -> dict[str, Any]:
    """The fields that differ from their defaults."""
    record = {
        name: value for name, value in event._asdict().items() if value != Event._field_defaults.get(name)
    }
    record.pop("precision", None)  # the spelling of the time tells it
    record["stance"] = event.stance.name.lower()
    record |= {name: iso_time(record[name], event.precision) for name in ("time", "end") if name in record}
    return record | ({"people": [person._asdict() for person in event.people]} if event.people else {})


def event_from(record: Any) -> Event:
    """The inverse of `record_of`. The record may be anyone's, so every field is checked."""
    if record["kind"] not in KINDS or not re.fullmatch(r"[\w-]{1,40}", record["source"]):
        raise ValueError("its kind or source is not one that Segue writes")
    written = record.get("time", "Z")
    start, end = (None if name not in record else _seconds(record[name]) for name in ("time", "end"))
    if end is not None and (start is None or end < start):
        raise ValueError("it ends before it starts")
    details = {
        values.text(name): _texts(value) if name in ("all_artists", "folders") else values.text(value)
        for name, value in record.get("details", {}).items()
    }
    return Event(
        record["source"],
        record["kind"],
        record["key"].encode().decode(),
        title=values.text(record.get("title")),
        creator=values.text(record.get("creator")),
        url=values.web_address(record.get("url")),
        identifier=values.text(record.get("identifier")),
        year=values.year(record.get("year")),
        tags=_texts(record.get("tags", ())),
        people=tuple(Person(*_texts([one["name"], one["address"]])) for one in record.get("people", ())),
        mentions=_texts(record.get("mentions", ())),
        details=details,
        stance=Stance[record["stance"].upper()],
        slot=values.whole(record.get("slot", 0), least=-(2**62), most=2**62),
        time=start,
        end=end,
        precision=Precision.SECOND
        if "Z" in written
        else Precision.LOCAL
        if "T" in written
        else Precision.DAY,
        rating=values.rating(record.get("rating"), 1),
        repeats=values.whole(record.get("repeats", 1), least=0),
        private=bool(record.get("private")),
        **(values.position(record["latitude"], record["longitude"]) if "latitude" in record else {}),
    )


def _seconds(written: str) -> int:
    return values.written_time(written) or 0


def _texts(given: Any) -> tuple[str, ...]:
    return tuple(map(values.text, given))
