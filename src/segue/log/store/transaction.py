"""One transaction on a log. Events come in by `add` alone, and go by `erase` alone."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from sqlite3 import Connection
from typing import NamedTuple

from segue.errors import SegueError
from segue.log.events import FEEDBACK, Event, Stance
from segue.log.names import Name
from segue.log.references import Reference
from segue.log.store import columns
from segue.log.store.events import StoredEvent, Writer, Written, read_events
from segue.log.store.names import NameTable
from segue.log.store.showings import Showing, ShowingTable
from segue.log.store.subjects import SubjectTable
from segue.log.store.synced import SyncTable

VISIBILITIES = ("private", "friends", "public")  # stored by position

_ORPHANS = (
    "subjects WHERE NOT EXISTS (SELECT 1 FROM events WHERE subject = subjects.id)",
    "mentions WHERE subject NOT IN (SELECT id FROM subjects)",
    "people WHERE subject NOT IN (SELECT id FROM subjects)",
    "names WHERE id NOT IN (SELECT name FROM mentions)",
    "sources WHERE id NOT IN (SELECT source FROM subjects)",
)


def visibility_named(word: str) -> str:
    if (word := word.strip().lower()) not in VISIBILITIES:
        raise SegueError(f"{word!r} is no visibility. Choose from: {', '.join(VISIBILITIES)}.")
    return word


class StoredSource(NamedTuple):
    id: int
    visibility: str


class StoredOpinion(NamedTuple):
    event: int
    name: str  # of its node, when the names were last matched
    stance: Stance


@dataclass
class Restored:
    """What an exported log holds besides events."""

    shared_by: str = ""  # whose it is, if it was exported for friends or the public
    visibilities: dict[str, str] = field(default_factory=dict)
    corrections: dict[Name, Reference | None] = field(default_factory=dict)
    showings: list[Showing] = field(default_factory=list)


class Transaction:
    """Its `sources`, `events` and `opinions` are those that the audience may see."""

    def __init__(self, connection: Connection, person: str, audience: str = "private") -> None:
        self.person = person
        self.audience = audience
        self.names = NameTable(connection)
        self.subjects = SubjectTable(connection)
        self.showings = ShowingTable(connection)
        self.synced = SyncTable(connection)
        self._connection = connection
        self._execute = connection.execute
        self._level = VISIBILITIES.index(audience)
        self._writer: Writer | None = None

    # Reading

    def sources(self) -> dict[str, StoredSource]:
        query = "SELECT name, id, visibility FROM sources WHERE visibility >= ? ORDER BY name"
        rows = self._execute(query, [self._level])
        return {name: StoredSource(number, VISIBILITIES[level]) for name, number, level in rows}

    def events(self) -> Iterator[StoredEvent]:
        return read_events(self._connection, self._level)

    def opinions(self, *, wishes: bool = False) -> list[StoredOpinion]:
        """The feedback given or else the `wishes` saved, newest first."""
        rows = self._execute(
            """SELECT events.id, coalesce(article, title), stance
               FROM sources CROSS JOIN subjects ON source = sources.id
                   CROSS JOIN events ON events.subject = subjects.id
                   CROSS JOIN mentions ON mentions.subject = subjects.id
                   JOIN names ON names.id = mentions.name
               WHERE sources.name = ? AND visibility >= ? AND (stance = ?) = ? ORDER BY events.id DESC""",
            (FEEDBACK, self._level, Stance.WISH, wishes),
        )
        return [StoredOpinion(event, name, Stance(stance)) for event, name, stance in rows]

    def array(self, table: str) -> columns.Rows:
        """All of `events`, `subjects` or `mentions`."""
        return columns.load(self._connection, table)

    def setting(self, name: str) -> str | None:
        stored = self._execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
        return stored[0] if stored else None

    # Changing

    def set_setting(self, name: str, value: str) -> None:
        self._execute("REPLACE INTO settings VALUES (?, ?)", (name, value))

    def set_visibility(self, source: str, visibility: str) -> None:
        level = VISIBILITIES.index(visibility)
        self._execute("UPDATE sources SET visibility = ? WHERE name = ?", (level, source))

    def add(self, events: Iterable[Event], progress: Callable[[int], None] = lambda count: None) -> Written:
        """Store the events of one file. `progress` is told the size of each batch."""
        return self._open_writer().write(events, progress)

    def restore(self, restored: Restored) -> None:
        """Store what came with the events that were last added."""
        writer = self._open_writer()
        for source in writer.created & restored.visibilities.keys():  # an import never widens an older one
            self.set_visibility(source, restored.visibilities[source])
        writer.created.clear()
        for name, meaning in restored.corrections.items():
            self.names.correct([writer.add_name(name)], meaning)
        self.showings.restore(restored.showings)

    def add_mentions(self, found: Iterable[tuple[int, Name]]) -> None:
        """Give subjects further names that their texts hold."""
        self._open_writer().add_mentions(found)

    def stop_adding(self) -> None:
        """Free the tables of keys and names that adding needs, which are large."""
        self._writer = None

    def erase(self, events: Sequence[int], *, tidy: bool = True) -> None:
        """Delete events and, to be `tidy`, all that was kept only for their sake, such as their source."""
        self.stop_adding()
        self._execute("DELETE FROM events WHERE id IN (SELECT value FROM json_each(?))", [json.dumps(events)])
        for orphans in _ORPHANS if tidy else ():
            self._execute(f"DELETE FROM {orphans}")

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """An error undoes what was done within, and nothing earlier."""
        self._execute("SAVEPOINT part")
        try:
            yield
        except Exception:
            self.stop_adding()
            if self._connection.in_transaction:  # a full disk ends the whole of it
                self._execute("ROLLBACK TO part")
                self._execute("RELEASE part")
            raise
        self._execute("RELEASE part")

    def _open_writer(self) -> Writer:
        self._writer = self._writer or Writer(self._connection)
        return self._writer
