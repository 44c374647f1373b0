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
from segue.log.store import columns
from segue.log.store.corrections import Correction, CorrectionTable
from segue.log.store.events import StoredEvent, read_events
from segue.log.store.imports import BY_HAND, ImportTable
from segue.log.store.names import NameTable
from segue.log.store.showings import Showing, ShowingTable
from segue.log.store.subjects import SubjectTable
from segue.log.store.synced import SyncTable
from segue.log.store.tellings import AMONG, TellingTable
from segue.log.store.writer import Writer, Written

VISIBILITIES = ("private", "friends", "public")  # stored by position

_ORPHANS = (
    "subjects WHERE NOT EXISTS (SELECT 1 FROM events WHERE subject = subjects.id)",
    "mentions WHERE subject NOT IN (SELECT id FROM subjects)",
    "people WHERE subject NOT IN (SELECT id FROM subjects)",
    "names WHERE id NOT IN (SELECT name FROM mentions)",
    "corrections WHERE name NOT IN (SELECT id FROM names)",
    "sources WHERE id NOT IN (SELECT source FROM subjects)",
    """imports WHERE NOT EXISTS (SELECT 1 FROM retold WHERE import = imports.id)
           AND NOT EXISTS (SELECT 1 FROM events WHERE import = imports.id)""",
    """descriptions WHERE subject NOT IN (SELECT id FROM subjects)
           OR import AND import NOT IN (SELECT id FROM imports)""",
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
    time: int


@dataclass
class Restored:
    """What an exported log holds besides events."""

    is_log: bool = False
    shared_by: str = ""  # whose it is, if it was exported for friends or the public
    visibilities: dict[str, str] = field(default_factory=dict)
    corrections: dict[Name, Correction] = field(default_factory=dict)
    showings: list[Showing] = field(default_factory=list)


class Transaction:
    """Its `sources`, `events` and `opinions` are those that the audience may see."""

    def __init__(self, connection: Connection, person: str, audience: str = "private") -> None:
        self.person = person
        self.audience = audience
        self.corrections = CorrectionTable(connection)
        self.names = NameTable(connection, self.corrections)
        self.subjects = SubjectTable(connection)
        self.showings = ShowingTable(connection)
        self.synced = SyncTable(connection)
        self.imports = ImportTable(connection)
        self.tellings = TellingTable(connection)
        self._connection = connection
        self._execute = connection.execute
        self._level = VISIBILITIES.index(audience)
        self._writer: Writer | None = None

    @property
    def is_open(self) -> bool:
        """A full disk ends a transaction."""
        return self._connection.in_transaction

    # Reading

    def sources(self) -> dict[str, StoredSource]:
        query = "SELECT name, id, visibility FROM sources WHERE visibility >= ? ORDER BY name"
        rows = self._execute(query, [self._level])
        return {name: StoredSource(number, VISIBILITIES[level]) for name, number, level in rows}

    def events(self) -> Iterator[StoredEvent]:
        overruled = set(self.overruled())
        return (stored for stored in read_events(self._connection, self._level) if stored.id not in overruled)

    def opinions(self, *, wishes: bool = False) -> list[StoredOpinion]:
        """The feedback given or else the `wishes` saved, newest first. Backups may give a name several."""
        rows = self._execute(
            f"""SELECT events.id, coalesce(article, title), stance, coalesce(time, 0)
                FROM sources CROSS JOIN subjects ON source = sources.id AND subjects.kind = 'item'
                    CROSS JOIN events ON events.subject = subjects.id
                    CROSS JOIN mentions ON mentions.subject = subjects.id
                    JOIN names ON names.id = mentions.name
                WHERE sources.name = ? AND visibility >= ? AND (stance = {Stance.WISH:d}) = ?
                ORDER BY time DESC, import = {BY_HAND} DESC, events.id DESC""",
            (FEEDBACK, self._level, wishes),
        )
        return [StoredOpinion(event, name, Stance(stance), time) for event, name, stance, time in rows]

    def overruled(self) -> list[int]:
        """The opinions that are kept only in case the import of a later one is undone."""
        opinions = self.opinions()
        standing = {given.name: given.event for given in reversed(opinions)}
        return [given.event for given in opinions if given.event != standing[given.name]]

    def earlier_times(self) -> list[tuple[int, int]]:
        """Each earlier viewing or reading, with its event."""
        query = """SELECT events.id, value FROM events, json_each(earlier)
                   WHERE earlier IS NOT NULL AND value < time"""
        return self._execute(query).fetchall()

    def array(self, table: str) -> columns.Rows:
        """All of `events`, `subjects` or `mentions`."""
        return columns.load(self._connection, table)

    def setting(self, name: str) -> str | None:
        stored = self._execute("SELECT value FROM settings WHERE name = ?", [name])
        return next((value for (value,) in stored.fetchall()), None)

    # Changing

    def set_setting(self, name: str, value: str) -> None:
        self._execute("REPLACE INTO settings VALUES (?, ?)", (name, value))

    def set_visibility(self, source: str, visibility: str) -> None:
        level = VISIBILITIES.index(visibility)
        self._execute("UPDATE sources SET visibility = ? WHERE name = ?", (level, source))

    def make_private(self) -> None:
        self._execute("UPDATE sources SET visibility = 0")

    def add(
        self,
        events: Iterable[Event],
        number: int = BY_HAND,
        progress: Callable[[int], None] = lambda count: None,
    ) -> Written:
        """Store the events of one file of an import. `progress` is told the size of each batch.

        After its last file, `tellings.settle` merges them with those that the log had.
        """
        written = self._open_writer().write(events, number, progress)
        if number == BY_HAND:  # which has no last file
            self.tellings.settle(number)
        return written

    def restore(self, restored: Restored, number: int) -> None:
        """Store what came with the events that were last added."""
        writer = self._open_writer()
        for source in writer.created & restored.visibilities.keys():  # an import never widens an older one
            self.set_visibility(source, restored.visibilities[source])
        writer.created.clear()
        corrections = {writer.add_name(name): correction for name, correction in restored.corrections.items()}
        self.corrections.restore(corrections, number)
        self.showings.restore(restored.showings, number)

    def add_mentions(self, found: Iterable[tuple[int, Name]]) -> None:
        """Give subjects further names that their texts hold."""
        self._open_writer().add_mentions(found)

    def stop_adding(self) -> None:
        """Free the tables of keys and names that adding needs, which are large."""
        self._writer = None

    def erase(self, events: Sequence[int], *, tidy: bool = True) -> dict[str, int]:
        """Delete events and, to be `tidy`, all that was kept only for their sake. Counts them by source."""
        self.stop_adding()
        given = {"ids": json.dumps(events)}
        query = f"""SELECT name, count(*)
                    FROM events CROSS JOIN subjects ON subjects.id = subject
                        JOIN sources ON sources.id = source
                    WHERE events.id {AMONG} GROUP BY source"""
        counts = dict(self._execute(query, given))
        for rows in ("events WHERE id", "retold WHERE event", "tellings WHERE event"):
            self._execute(f"DELETE FROM {rows} {AMONG}", given)
        for orphans in _ORPHANS if tidy else ():
            self._execute(f"DELETE FROM {orphans}")
        return counts

    def withdraw(self, number: int) -> tuple[dict[str, int], int]:
        """Take back all that an import brought. Counts the events that go, by source, and those that stay."""
        self.corrections.spread()  # while the names that are about to go can still pass theirs on
        self.corrections.withdraw(number)
        self.showings.withdraw(number)
        told = self.tellings.told_by(number)
        orphans = self.tellings.withdraw(number, told)
        query = "DELETE FROM descriptions WHERE import = ? RETURNING subject"
        for (subject,) in self._execute(query, [number]).fetchall():
            self._open_writer().describe_again(subject)
        return self.erase(orphans), len(told) - len(orphans)

    def drop_traces(self, title: str) -> None:
        """Leave a title neither as a candidate for other names, nor in what a subject used to be called."""
        self.names.drop_candidate(title)
        self._execute("DELETE FROM descriptions WHERE instr(lower(title || about), lower(?))", [title])

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """An error undoes what was done within, and nothing earlier."""
        self._execute("SAVEPOINT part")
        try:
            yield
        except Exception:
            self.stop_adding()
            if self.is_open:
                self._execute("ROLLBACK TO part")
                self._execute("RELEASE part")
            raise
        self._execute("RELEASE part")

    def _open_writer(self) -> Writer:
        self._writer = self._writer or Writer(self._connection)
        return self._writer
