"""Rows back into events."""

from collections.abc import Iterator
from hashlib import blake2b
from sqlite3 import Connection, Cursor, Row
from typing import Any, NamedTuple

import orjson

from segue.log.events import Event, Person, Precision, Stance

_STORED_AS_GIVEN = ("slot", "time", "end", "rating", "rated", "repeats", "latitude", "longitude")


class StoredEvent(NamedTuple):
    id: int
    subject: int
    event: Event


def read_events(connection: Connection, audience: int) -> Iterator[StoredEvent]:
    """Every event that an audience may see, subject by subject."""
    rows = named_rows(
        connection,
        """SELECT events.*, sources.name, kind, key, title, about
           FROM events CROSS JOIN subjects ON subjects.id = subject JOIN sources ON sources.id = source
           WHERE visibility >= :audience AND NOT (private AND :audience)
           ORDER BY subject, max(stance, 2), slot""",
        {"audience": audience},
    )
    current, about = None, {}
    for row in rows:
        if row["subject"] != current:
            current, about = row["subject"], subject_fields(row)
        yield StoredEvent(row["id"], row["subject"], event_of(row, about))


def named_rows(connection: Connection, query: str, parameters: Any) -> Cursor:
    rows = connection.cursor()
    rows.row_factory = Row
    return rows.execute(query, parameters)


def subject_fields(row: Row) -> dict[str, Any]:
    about: dict[str, Any] = orjson.loads(row["about"])
    about |= {name: tuple(about.get(name, ())) for name in ("tags", "mentions")}
    about["people"] = tuple(Person(*person) for person in about.get("people", ()))
    return about | {"source": row["name"], "kind": row["kind"], "key": row["key"], "title": row["title"]}


def event_of(row: Row, about: dict[str, Any]) -> Event:
    return Event(
        **about,
        **{name: row[name] for name in _STORED_AS_GIVEN},
        stance=Stance(row["stance"]),
        precision=Precision.SECOND if row["time"] is None else Precision(row["precision"]),
        private=bool(row["private"]),
        earlier=tuple(orjson.loads(row["earlier"])) if row["earlier"] else (),
    )


def digest(source: str, key: str, stance: int, slot: int) -> int:
    """A one-way mark of an event's identity, by which a sync knows one that was forgotten."""
    identity = f"{source}\0{key}\0{max(stance, Stance.SEEN):d}\0{slot}".encode()
    return int.from_bytes(blake2b(identity, digest_size=8).digest(), signed=True)
