"""Events into rows, and rows back into events."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b
from itertools import islice
from operator import attrgetter
from sqlite3 import Connection, Row
from typing import Any, NamedTuple

import numpy as np
import orjson

from segue.log.events import Event, Person, Precision, Stance
from segue.log.names import Name, Role, names_of
from segue.log.store.columns import expect_inserts, last_id
from segue.storage import Ints

_BATCH = 2_000
_ROWS = 100  # to a statement, which is several times faster than one
_ABOUT = ("creator", "year", "url", "identifier", "tags", "people", "mentions", "details")
_STORED_AS_GIVEN = ("slot", "time", "end", "rating", "repeats", "latitude", "longitude")
_EDITABLE = ("event", "photo", "page")  # whose old names no longer apply once the person changes them
_particulars = attrgetter("end", "precision", "rating", "repeats", "latitude", "longitude", "private")
_PLAIN = _particulars(Event("", "", ""))

# Exports come in any order, so the later telling of an event wins, not the later import. An entry
# with an end can be moved either way.
_LATER = "(time IS NULL OR excluded.time >= time OR excluded.end IS NOT NULL)"
_CHANGING = "(stance, time, end, precision, rating, repeats, private)"
_MERGED = f"""(
    max(stance, excluded.stance), iif({_LATER}, excluded.time, time), coalesce(excluded.end, end),
    iif({_LATER}, excluded.precision, precision),
    iif({_LATER}, coalesce(excluded.rating, rating), coalesce(rating, excluded.rating)),
    max(repeats, excluded.repeats), max(private, excluded.private)
)"""
_PUT_EVENTS = f"""
    INSERT INTO events VALUES {{}} ON CONFLICT (subject, max(stance, 2), slot)
    DO UPDATE SET {_CHANGING} = {_MERGED} WHERE {_CHANGING} IS NOT {_MERGED}
"""
_PUT_SUBJECTS = """
    INSERT INTO subjects VALUES {} ON CONFLICT (id) DO UPDATE
    SET kind = excluded.kind, title = iif(excluded.title = '', title, excluded.title),
        about = json_patch(about, excluded.about)
    WHERE (kind, title, about) != (excluded.kind, excluded.title, excluded.about)
"""
_PUT_NAMES = "INSERT INTO names (id, kind, text, creator, year, identifier, alias) VALUES {}"


class Written(NamedTuple):
    """The distinct events of one file."""

    subjects: Ints
    stances: Ints
    duplicates: int
    new: int  # of those that count as events
    sources: set[str]


class StoredEvent(NamedTuple):
    id: int
    subject: int
    event: Event


class _Rows:
    """Values that wait for one statement, row after row in a flat list."""

    def __init__(self, statement: str, row: str) -> None:
        self.values: list[Any] = []
        self._width = row.count("?")
        self._single, self._many = (statement.format(",".join([row] * count)) for count in (1, _ROWS))

    def flush(self, connection: Connection) -> None:
        start = 0
        for statement, step in ((self._many, _ROWS * self._width), (self._single, self._width)):
            starts = range(start, len(self.values) - step + 1, step)
            connection.executemany(statement, (self.values[place : place + step] for place in starts))
            start += len(starts) * step
        self.values.clear()


class Writer:
    """Adds events within a transaction. An event that is there already is brought up to date."""

    def __init__(self, connection: Connection) -> None:
        expect_inserts(connection)
        self.created: set[str] = set()  # sources that the log did not have
        self._connection = connection
        self._sources: dict[str, tuple[int, dict[str, int]]] = {}  # each one's id, and subjects by key
        names = connection.execute("SELECT id, kind, text, creator, year, identifier, alias FROM names")
        self._name_ids: dict[tuple[Any, ...], int] = {tuple(fields): number for number, *fields in names}
        self._last_name = last_id(connection, "names")
        self._last_subject = last_id(connection, "subjects")
        self._subjects = _Rows(_PUT_SUBJECTS, "(?, ?, ?, ?, ?, ?)")
        self._edited = _Rows("DELETE FROM mentions WHERE subject IN ({})", "?")
        self._names = _Rows(_PUT_NAMES, "(?, ?, ?, ?, ?, ?, ?)")
        self._mentions = _Rows("INSERT OR IGNORE INTO mentions VALUES {}", "(NULL, ?, ?, ?)")
        self._people = _Rows("INSERT OR IGNORE INTO people VALUES {}", "(?, ?, ?)")
        self._events = _Rows(_PUT_EVENTS, "(NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
        # Plays and visits, which come by the million, have nothing but a time.
        self._plays = _Rows(_PUT_EVENTS, "(NULL, ?, ?, ?, ?, NULL, 0, NULL, 1, NULL, NULL, 0)")

    def write(self, events: Iterable[Event], progress: Callable[[int], None]) -> Written:
        before, events = last_id(self._connection, "events"), iter(events)
        described: dict[str, dict[str, int]] = {}  # subjects by source and key
        identities, plays, source = array("q"), self._plays.values, None
        while batch := list(islice(events, _BATCH)):
            for event in batch:
                if event.source != source:
                    source, subjects = event.source, described.setdefault(event.source, {})
                if (subject := subjects.get(event.key)) is None:
                    subject = subjects[event.key] = self._describe(event)
                identity = (subject, int(event.stance), event.slot)
                identities.extend(identity)
                if (particulars := _particulars(event)) == _PLAIN:
                    plays += identity
                    plays.append(event.time)
                else:
                    self._events.values += (*identity, event.time, *particulars)
            self._flush()
            progress(len(batch))
        query = f"SELECT count(*) FROM events WHERE id > ? AND stance <= {Stance.SEEN:d}"
        (new,) = self._connection.execute(query, (before,)).fetchone()
        return Written(*_distinct(np.asarray(identities).reshape(-1, 3)), new, set(described))

    def add_name(self, name: Name) -> int:
        number = self._name_id(name)
        self._flush()
        return number

    def add_mentions(self, found: Iterable[tuple[int, Name]]) -> None:
        for subject, name in found:
            self._mentions.values += (subject, self._name_id(name), int(Role.MENTION))
        self._flush()

    def _name_id(self, name: Name) -> int:
        if (number := self._name_ids.get(name)) is None:
            number = self._name_ids[name] = self._last_name = self._last_name + 1
            self._names.values += (number, *name)
        return number

    def _open_source(self, name: str) -> tuple[int, dict[str, int]]:
        execute = self._connection.execute
        if execute("INSERT OR IGNORE INTO sources (name) VALUES (?)", (name,)).rowcount:
            self.created.add(name)
        (source,) = execute("SELECT id FROM sources WHERE name = ?", (name,)).fetchone()
        self._sources[name] = source, dict(execute("SELECT key, id FROM subjects WHERE source = ?", [source]))
        return self._sources[name]

    def _describe(self, event: Event) -> int:
        """Store an event's subject, and return its id."""
        source, subjects = self._sources.get(event.source) or self._open_source(event.source)
        if (subject := subjects.get(event.key)) is None:
            subject = subjects[event.key] = self._last_subject = self._last_subject + 1
        elif event.kind in _EDITABLE and event.title:
            self._edited.values.append(subject)
        about = {field: value for field in _ABOUT if (value := getattr(event, field))}
        packed = orjson.dumps(about, default=tuple).decode()
        self._subjects.values += (subject, source, event.key, event.kind, event.title, packed)
        for name, role in names_of(event):
            self._mentions.values += (subject, self._name_id(name), int(role))
        for person in event.people:
            self._people.values += (*person, subject)
        return subject

    def _flush(self) -> None:
        about = (self._subjects, self._edited, self._names, self._mentions, self._people)
        for rows in (*about, self._events, self._plays):
            rows.flush(self._connection)


def _distinct(identities: Ints) -> tuple[Ints, Ints, int]:
    """The subjects and stances of distinct events, and how many others there were."""
    subjects, stances, slots = identities.T
    keys = np.stack([slots, subjects << 3 | np.maximum(stances, Stance.SEEN)])
    order = np.lexsort(keys)
    kept = order[np.diff(keys[:, order], prepend=-1).any(axis=0)]
    duplicates = np.count_nonzero(stances != Stance.FIX) - np.count_nonzero(stances[kept] != Stance.FIX)
    return subjects[kept], stances[kept], int(duplicates)


def read_events(connection: Connection, audience: int) -> Iterator[StoredEvent]:
    """Every event that an audience may see, subject by subject."""
    rows = connection.cursor()
    rows.row_factory = Row
    rows.execute(
        """SELECT events.*, sources.name, kind, key, title, about
           FROM events CROSS JOIN subjects ON subjects.id = subject JOIN sources ON sources.id = source
           WHERE visibility >= :audience AND NOT (private AND :audience)
           ORDER BY subject, max(stance, 2), slot""",
        {"audience": audience},
    )
    current, about = None, {}
    for row in rows:
        if row["subject"] != current:
            current, about = row["subject"], orjson.loads(row["about"])
            about |= {name: tuple(about.get(name, ())) for name in ("tags", "mentions")}
            about["people"] = tuple(Person(*person) for person in about.get("people", ()))
            about |= {"source": row["name"], "kind": row["kind"], "key": row["key"], "title": row["title"]}
        event = Event(
            **about,
            **{name: row[name] for name in _STORED_AS_GIVEN},
            stance=Stance(row["stance"]),
            precision=Precision.SECOND if row["time"] is None else Precision(row["precision"]),
            private=bool(row["private"]),
        )
        yield StoredEvent(row["id"], row["subject"], event)


def digest(source: str, key: str, stance: int, slot: int) -> int:
    """A one-way mark of an event's identity, by which a sync knows one that was forgotten."""
    identity = f"{source}\0{key}\0{max(stance, Stance.SEEN):d}\0{slot}".encode()
    return int.from_bytes(blake2b(identity, digest_size=8).digest(), signed=True)
