"""Events into rows."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain
from sqlite3 import Connection
from typing import Any, NamedTuple

import numpy as np
import orjson

from segue.log.batches import BATCH, OWN_FIELDS, EventTable, in_batches
from segue.log.events import Event, Stance
from segue.log.names import Name, Role, names_of
from segue.log.store.columns import expect_inserts, last_id
from segue.log.store.events import event_of, named_rows, subject_fields
from segue.log.store.tellings import COLUMNS, TellingTable, times_as_json
from segue.storage import Ints

_ROWS = (BATCH, 100, 1)  # to a statement: many are several times faster than one
_MOST_VALUES = 32_766  # that SQLite takes in a statement
_ABOUT = ("creator", "year", "url", "identifier", "tags", "people", "mentions", "details")
# Kinds whose old names no longer apply: the person has changed them, or a series was taken for a film.
_EDITABLE = ("event", "photo", "page", "series")

_DEFAULTS = {  # as SQL
    name: f"{default:d}" if isinstance(default := Event._field_defaults[name], int) else "NULL"
    for name in OWN_FIELDS
}

_PATCH = """kind = excluded.kind, title = iif(excluded.title = '', title, excluded.title),
    about = json_patch(about, excluded.about)"""
_RECORD_DESCRIPTIONS = (
    """DELETE FROM described WHERE NOT EXISTS (SELECT 1 FROM descriptions WHERE subject = described.subject)
           AND (kind, title, about)
               = (SELECT kind, title, about FROM subjects WHERE id = described.subject)""",
    """WITH fresh AS (
           SELECT events.id, events.subject, events.import, subjects.kind, subjects.title, subjects.about
           FROM described CROSS JOIN subjects ON subjects.id = described.subject
               CROSS JOIN events ON events.subject = subjects.id
           WHERE NOT EXISTS (SELECT 1 FROM descriptions WHERE subject = subjects.id))
       INSERT INTO descriptions SELECT subject, import, kind, title, about FROM fresh
       UNION SELECT subject, retold.import, kind, title, about FROM fresh JOIN retold ON event = id""",
    f"INSERT INTO descriptions SELECT * FROM described WHERE true ON CONFLICT DO UPDATE SET {_PATCH}",
    "DELETE FROM described",
)
_PUT_SUBJECTS = f"""
    INSERT INTO subjects VALUES {{}} ON CONFLICT (id) DO UPDATE SET {_PATCH}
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


class _Rows:
    """Values that wait for one statement, row after row in a flat list."""

    def __init__(self, statement: str, row: str) -> None:
        self.values: list[Any] = []
        self._width = row.count("?")
        self._statement, self._row = statement, row

    def flush(self, connection: Connection) -> int:
        """Run the statement, and return how many rows it changed."""
        start = changed = 0
        for count in _ROWS:
            step = count * self._width
            if step <= _MOST_VALUES and (starts := range(start, len(self.values) - step + 1, step)):
                statement = self._statement.format(",".join([self._row] * count))
                rows = (self.values[place : place + step] for place in starts)
                changed += connection.executemany(statement, rows).rowcount
                start += len(starts) * step
        self.values.clear()
        return changed


class Writer:
    """Adds events within a transaction."""

    def __init__(self, connection: Connection) -> None:
        expect_inserts(connection)
        connection.execute(f"CREATE TEMP TABLE IF NOT EXISTS told (subject, slot, {COLUMNS}, import)")
        connection.execute("CREATE TEMP TABLE IF NOT EXISTS described (subject, import, kind, title, about)")
        self.created: set[str] = set()  # sources that the log did not have
        self._connection = connection
        self._sources: dict[str, tuple[int, dict[str, int]]] = {}  # each one's id, and subjects by key
        names = connection.execute("SELECT id, kind, text, creator, year, identifier, alias FROM names")
        self._name_ids: dict[tuple[Any, ...], int] = {tuple(fields): number for number, *fields in names}
        self._last_said: dict[int, int] = {}  # of each subject, hashed: an export's files repeat one another
        self._last_name = last_id(connection, "names")
        self._last_subject = last_id(connection, "subjects")
        self._described = _Rows("INSERT INTO described VALUES {}", "(?, ?, ?, ?, ?)")
        self._subjects = _Rows(_PUT_SUBJECTS, "(?, ?, ?, ?, ?, ?)")
        self._edited = _Rows("DELETE FROM mentions WHERE subject IN ({})", "?")
        self._names = _Rows(_PUT_NAMES, "(?, ?, ?, ?, ?, ?, ?)")
        self._mentions = _Rows("INSERT OR IGNORE INTO mentions VALUES {}", "(NULL, ?, ?, ?)")
        self._people = _Rows("INSERT OR IGNORE INTO people VALUES {}", "(?, ?, ?)")

    def write(self, events: Iterable[Event], number: int, progress: Callable[[int], None]) -> Written:
        """Each batch of events is stored on another thread while the next is read."""
        from concurrent.futures import ThreadPoolExecutor  # which a query does not need

        before = last_id(self._connection, "events")
        described: dict[str, dict[str, int]] = defaultdict(dict)  # subjects by source and key
        subjects, slots, stances = array("q"), array("q"), array("b")
        with ThreadPoolExecutor(1) as thread:
            storing = thread.submit(lambda: None)
            for batch in in_batches(events):
                for name in dict.fromkeys(event.source for event in batch.subjects):
                    if name not in self._sources:
                        storing.result()
                        self._open_source(name)
                ids = self._subjects_of(batch, described, number)
                subjects.extend(ids)
                slots.extend(batch.column("slot"))
                stances.extend(batch.column("stance"))
                storing.result()
                self._flush()
                storing = thread.submit(self._put_events, ids, batch, number)
                progress(len(batch))
            storing.result()
        query = f"SELECT count(*) FROM events WHERE id > ? AND stance <= {Stance.SEEN:d}"
        (new,) = self._connection.execute(query, (before,)).fetchone()
        return _written(np.asarray(subjects), np.asarray(slots), np.asarray(stances), new, set(described))

    def _subjects_of(self, batch: EventTable, described: dict[str, dict[str, int]], number: int) -> list[int]:
        """The first event of a subject in a file describes it."""
        ids = []
        for event in batch.subjects:
            if (subject := described[event.source].get(event.key)) is None:
                subject = described[event.source][event.key] = self._describe(event, number)
            ids.append(subject)
        return [ids[place] for place in batch.places.tolist()]

    def _put_events(self, subjects: list[int], batch: EventTable, number: int) -> None:
        """Where some are in the log already, what this import tells of them is recorded beside them."""
        given = {"subject": subjects, **batch.columns}
        if "earlier" in given:
            given["earlier"] = list(map(times_as_json, batch.columns["earlier"]))
        fixed = {name: default for name, default in _DEFAULTS.items() if name not in given}
        names = ", ".join([*given, *fixed, "import"])
        row = ", ".join([*"?" * len(given), *fixed.values(), str(number)])
        values = list(chain.from_iterable(zip(*given.values(), strict=True)))

        def insert(table: str) -> int:
            rows = _Rows(f"INSERT INTO {table} ({names}) VALUES {{}} ON CONFLICT DO NOTHING", f"({row})")
            rows.values += values
            return rows.flush(self._connection)

        if insert("events") < len(batch):
            insert("told")
            TellingTable(self._connection).record_clashes()

    def describe_again(self, subject: int) -> None:
        """Make a subject, its names and its people anew from what its remaining imports said of it."""
        descriptions = named_rows(
            self._connection,
            """SELECT first.*, sources.name, subjects.source, key,
                   descriptions.kind, descriptions.title, descriptions.about
               FROM (SELECT * FROM events WHERE subject = ? LIMIT 1) AS first
                   JOIN descriptions USING (subject) LEFT JOIN imports ON imports.id = descriptions.import
                   JOIN subjects ON subjects.id = subject JOIN sources ON sources.id = source
               ORDER BY imports.time""",
            [subject],
        ).fetchall()
        if descriptions:
            self._connection.execute("UPDATE subjects SET title = '', about = '{}' WHERE id = ?", [subject])
            for table in ("mentions", "people"):
                self._connection.execute(f"DELETE FROM {table} WHERE subject = ?", [subject])
        for row in descriptions:
            event = event_of(row, subject_fields(row))
            self._put_subject(subject, row["source"], event, row["about"], is_new=False)
            self._flush()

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

    def _open_source(self, name: str) -> None:
        execute = self._connection.execute
        if execute("INSERT OR IGNORE INTO sources (name) VALUES (?)", (name,)).rowcount:
            self.created.add(name)
        (source,) = execute("SELECT id FROM sources WHERE name = ?", (name,)).fetchone()
        self._sources[name] = source, dict(execute("SELECT key, id FROM subjects WHERE source = ?", [source]))

    def _describe(self, event: Event, number: int) -> int:
        """Store an event's subject, and return its id."""
        source, subjects = self._sources[event.source]
        fields = {field: value for field in _ABOUT if (value := getattr(event, field))}
        about = orjson.dumps(fields, default=tuple).decode()
        if is_new := event.key not in subjects:
            subjects[event.key] = self._last_subject = self._last_subject + 1
        subject, description = subjects[event.key], (number, event.kind, event.title, about)
        if self._last_said.get(subject) != (mark := hash(description)):
            self._last_said[subject] = mark
            if not is_new:
                self._described.values += (subject, *description)
            self._put_subject(subject, source, event, about, is_new=is_new)
        return subject

    def _put_subject(self, subject: int, source: int, event: Event, about: str, *, is_new: bool) -> None:
        if not is_new and event.kind in _EDITABLE and event.title:
            self._edited.values.append(subject)
        self._subjects.values += (subject, source, event.key, event.kind, event.title, about)
        for name, role in names_of(event):
            self._mentions.values += (subject, self._name_id(name), int(role))
        for person in event.people:
            self._people.values += (*person, subject)

    def _flush(self) -> None:
        if self._described.values:
            self._described.flush(self._connection)
            for statement in _RECORD_DESCRIPTIONS:
                self._connection.execute(statement)
        for rows in (self._subjects, self._edited, self._names, self._mentions, self._people):
            rows.flush(self._connection)


def _written(subjects: Ints, slots: Ints, stances: Ints, new: int, sources: set[str]) -> Written:
    """From all of a file's events, of which some may be the same."""
    keys = np.stack([slots, subjects << 3 | np.maximum(stances, Stance.SEEN)])
    order = np.lexsort(keys)
    kept = order[np.diff(keys[:, order], prepend=-1).any(axis=0)]
    duplicates = np.count_nonzero(stances != Stance.FIX) - np.count_nonzero(stances[kept] != Stance.FIX)
    return Written(subjects[kept], stances[kept], int(duplicates), new, sources)
