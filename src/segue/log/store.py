"""Events into rows, and rows back into events."""

from collections.abc import Iterable, Iterator
from hashlib import blake2b
from sqlite3 import Connection
from typing import Any

import orjson

from segue.log.columns import last_id
from segue.log.events import Event, Person, Precision, Stance
from segue.log.names import Name, names_of

_BATCH = 20_000
_ABOUT = ("creator", "year", "url", "identifier", "tags", "people", "mentions", "details")
_EDITABLE = ("event", "photo", "page")  # whose old names no longer apply once the person changes them

_PUT_SUBJECT = """
    INSERT INTO subjects VALUES (?, ?, ?, ?, ?, CAST(? AS TEXT)) ON CONFLICT (id) DO UPDATE
    SET kind = excluded.kind, title = iif(excluded.title = '', title, excluded.title),
        about = json_patch(about, excluded.about)
    WHERE (kind, title, about) != (excluded.kind, excluded.title, excluded.about)
"""
# Exports come in any order, so the later telling of an event wins, not the later import. An entry
# with an end can be moved either way. Python binds None slowly, hence the empty strings.
_LATER = "(time IS NULL OR excluded.time >= time OR excluded.end IS NOT NULL)"
_MERGED = f"""(
    max(stance, excluded.stance), iif({_LATER}, excluded.time, time), coalesce(excluded.end, end),
    iif({_LATER}, excluded.precision, precision),
    iif({_LATER}, coalesce(excluded.rating, rating), coalesce(rating, excluded.rating)),
    max(repeats, excluded.repeats), max(private, excluded.private)
)"""
_CHANGING = "(stance, time, end, precision, rating, repeats, private)"
_PUT_EVENT = f"""
    INSERT INTO events VALUES (
        NULL, ?, ?, ?, nullif(?, ''), nullif(?, ''), ?, nullif(?, ''), ?, nullif(?, ''), nullif(?, ''), ?
    )
    ON CONFLICT (subject, max(stance, 2), slot) DO UPDATE
    SET {_CHANGING} = {_MERGED} WHERE {_CHANGING} IS NOT {_MERGED}
"""


class Writer:
    """Adds events within a transaction. An event that is there already is brought up to date."""

    def __init__(self, connection: Connection) -> None:
        self.created: set[str] = set()  # sources that the log did not have
        self._connection = connection
        self._sources: dict[str, tuple[int, dict[str, int]]] = {}  # each one's id, and subjects by key
        self._names: dict[Name, int] = {
            Name(*row[1:]): row[0]
            for row in connection.execute(
                "SELECT id, kind, text, creator, year, identifier, alias FROM names"
            )
        }
        self._last_name = last_id(connection, "names")
        self._last_subject = last_id(connection, "subjects")
        self._described: set[int] = set()
        self._rows: dict[str, list[tuple[Any, ...]]] = {statement: [] for statement in _STATEMENTS}

    def write(self, events: Iterable[Event]) -> Iterator[tuple[int, Event]]:
        """Store events, yielding each with its subject's id. They are all stored once this is exhausted."""
        rows, described = self._rows[_PUT_EVENT], self._described
        described.clear()  # another file may know more of a subject
        for event in events:
            source, subjects = self._sources.get(event.source) or self._open_source(event.source)
            subject = subjects.get(event.key, 0)
            if subject not in described:
                subject = subjects[event.key] = self._describe(event, source, subject)
            stance, slot, time, end, precision, rating, repeats, latitude, longitude, private = event[12:]
            rows.append(
                (
                    subject, int(stance), slot, "" if time is None else time, "" if end is None else end,
                    int(precision), "" if rating is None else rating, repeats,
                    "" if latitude is None else latitude, "" if longitude is None else longitude,
                    int(private),
                )
            )  # fmt: skip
            if len(rows) >= _BATCH:
                self._flush()
            yield subject, event
        self._flush()

    def name_id(self, name: Name) -> int:
        if (number := self._names.get(name)) is None:
            number = self._names[name] = self._last_name = self._last_name + 1
            self._connection.execute(_PUT_NAME, (number, *name))
        return number

    def _open_source(self, name: str) -> tuple[int, dict[str, int]]:
        execute = self._connection.execute
        if execute("INSERT OR IGNORE INTO sources (name) VALUES (?)", (name,)).rowcount:
            self.created.add(name)
        (source,) = execute("SELECT id FROM sources WHERE name = ?", (name,)).fetchone()
        self._sources[name] = source, dict(execute("SELECT key, id FROM subjects WHERE source = ?", [source]))
        return self._sources[name]

    def _describe(self, event: Event, source: int, subject: int) -> int:
        if not subject:
            subject = self._last_subject = self._last_subject + 1
        elif event.kind in _EDITABLE and event.title:
            self._rows[_CLEAR_MENTIONS].append((subject,))
        self._described.add(subject)
        about = {field: value for field, value in zip(_ABOUT, event[4:12], strict=True) if value}
        packed = orjson.dumps(about, default=tuple)
        self._rows[_PUT_SUBJECT].append((subject, source, event.key, event.kind, event.title, packed))
        for name, role in names_of(event):
            self._rows[_PUT_MENTION].append((subject, self.name_id(name), int(role)))
        for person in event.people:
            self._rows[_PUT_PERSON].append((*person, subject))
        return subject

    def _flush(self) -> None:
        for statement, rows in self._rows.items():
            self._connection.executemany(statement, rows)
            rows.clear()


_PUT_NAME = "INSERT INTO names (id, kind, text, creator, year, identifier, alias) VALUES (?,?,?,?,?,?,?)"
_CLEAR_MENTIONS = "DELETE FROM mentions WHERE subject = ?"
_PUT_MENTION = "INSERT OR IGNORE INTO mentions VALUES (NULL, ?, ?, ?)"
_PUT_PERSON = "INSERT OR IGNORE INTO people VALUES (?, ?, ?)"
_STATEMENTS = (_PUT_SUBJECT, _CLEAR_MENTIONS, _PUT_MENTION, _PUT_PERSON, _PUT_EVENT)


def read_events(connection: Connection, audience: int) -> Iterator[tuple[int, int, Event]]:
    """Every event that an audience may see, subject by subject, after its own id and its subject's."""
    rows = connection.execute(
        """SELECT events.id, subject, sources.name, kind, key, title, about, stance, slot, time, end,
                  precision, rating, repeats, latitude, longitude, private
           FROM events CROSS JOIN subjects ON subjects.id = subject JOIN sources ON sources.id = source
           WHERE visibility >= :audience AND NOT (private AND :audience)
           ORDER BY subject, max(stance, 2), slot""",
        {"audience": audience},
    )
    current, described = None, ()
    for number, subject, source, kind, key, title, about, stance, slot, time, end, precision, *rest in rows:
        if subject != current:
            fields = orjson.loads(about)
            fields |= {name: tuple(fields.get(name, ())) for name in ("tags", "mentions")}
            fields["people"] = tuple(Person(*person) for person in fields.get("people", ()))
            current, described = subject, Event(source, kind, key, title, **fields)[:12]
        happening = (Stance(stance), slot, time, end, Precision(precision), *rest[:-1], bool(rest[-1]))
        yield number, subject, Event._make((*described, *happening))


def digest(source: str, key: str, stance: int, slot: int) -> int:
    """A one-way mark of an event's identity, by which a sync knows one that was forgotten."""
    identity = f"{source}\0{key}\0{max(stance, Stance.SEEN):d}\0{slot}".encode()
    return int.from_bytes(blake2b(identity, digest_size=8).digest(), signed=True)
