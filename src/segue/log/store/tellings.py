"""What each import told of an event, so that the order of imports does not matter and any can be undone.

An event's row names the import that brought it, and `retold` lists the others that told of it. While they
all agree, that is all. Once two disagree, `tellings` holds what each one said, and the row is their merger.
"""

import json
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from operator import attrgetter
from sqlite3 import Connection
from typing import Any, NamedTuple

from segue.log.events import FEEDBACK, Precision
from segue.log.store.imports import BY_HAND, ImportTable, StoredImport


class Telling(NamedTuple):
    """The columns of an event on which imports may differ."""

    stance: int
    time: int | None
    end: int | None
    precision: int
    rating: float | None
    repeats: int
    latitude: float | None
    longitude: float | None
    private: int
    rated: int | None
    earlier: str | None  # times, as JSON


class _Told(NamedTuple):
    by: StoredImport
    newest: int | None  # the time of that import's newest event, which shows when it was exported
    telling: Telling


COLUMNS = ", ".join(Telling._fields)
AMONG = "IN (SELECT value FROM json_each(:ids))"

_OLD, _NEW, _KEPT = (
    ", ".join(f"{table}.{name}" for name in Telling._fields) for table in ("events", "told", "tellings")
)
_PAIRS = """told CROSS JOIN events ON events.subject = told.subject
    AND max(events.stance, 2) = max(told.stance, 2) AND events.slot = told.slot"""
_DISPUTED = "EXISTS (SELECT 1 FROM tellings WHERE event = events.id)"
_INSERT = f"INSERT INTO tellings (event, import, {COLUMNS})"
_RECORD_CLASHES = (
    f"""WITH fresh AS (
            SELECT DISTINCT events.* FROM {_PAIRS} WHERE ({_OLD}) IS NOT ({_NEW}) AND NOT {_DISPUTED})
        {_INSERT} SELECT id, import, {COLUMNS} FROM fresh
        UNION ALL SELECT id, retold.import, {COLUMNS} FROM fresh JOIN retold ON event = id""",
    f"""INSERT OR IGNORE INTO retold SELECT events.id, told.import FROM {_PAIRS}
        WHERE events.import != told.import""",
    f"""DELETE FROM tellings WHERE id IN (
            SELECT tellings.id FROM {_PAIRS} CROSS JOIN tellings ON event = events.id
            WHERE tellings.import = told.import AND ({_KEPT}) IS ({_NEW}))""",
    f"{_INSERT} SELECT events.id, told.import, {_NEW} FROM {_PAIRS} WHERE {_DISPUTED}",
    "DELETE FROM told",
)
_NEWEST = f"""
    WITH own AS (
        SELECT events.id, source, import, time, {_DISPUTED} AS disputed
        FROM subjects CROSS JOIN events ON subject = subjects.id WHERE source {AMONG})
    SELECT source, import, max(time) FROM (
        SELECT source, import, time FROM own WHERE NOT disputed
        UNION ALL SELECT source, retold.import, time FROM own JOIN retold ON event = id WHERE NOT disputed
        UNION ALL SELECT source, tellings.import, tellings.time FROM own JOIN tellings ON event = own.id)
    WHERE time <= :now GROUP BY source, import
"""


class TellingTable:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    def record_clashes(self) -> None:
        """Take in the temporary table `told`: some events just read, of which the log had a part already."""
        for statement in _RECORD_CLASHES:
            self._execute(statement)

    def settle(self, number: int) -> None:
        """Merge again each event on which this import and another disagree."""
        self._merge(self._ids("SELECT DISTINCT event FROM tellings WHERE import = :number", number=number))

    def told_by(self, number: int) -> list[int]:
        query = """SELECT id FROM events WHERE import = :number
                   UNION ALL SELECT event FROM retold WHERE import = :number"""
        return self._ids(query, number=number)

    def withdraw(self, number: int, events: Sequence[int]) -> list[int]:
        """Take back what an import told of some events, and return those of which no other told."""
        given = {"number": number, "ids": json.dumps(events)}
        for statement in (
            f"DELETE FROM tellings WHERE import = :number AND event {AMONG}",
            f"DELETE FROM retold WHERE import = :number AND event {AMONG}",
            f"""UPDATE events SET import = heir
                FROM (SELECT event, min(import) AS heir FROM retold WHERE event {AMONG} GROUP BY event)
                WHERE id = event AND import = :number""",
            f"""DELETE FROM retold WHERE event {AMONG}
                AND import = (SELECT import FROM events WHERE id = event)""",
        ):
            self._execute(statement, given)
        self._merge(self._ids(f"SELECT DISTINCT event FROM tellings WHERE event {AMONG}", **given))
        return self._ids(f"SELECT id FROM events WHERE import = :number AND id {AMONG}", **given)

    def trim(self, events: Sequence[int], is_kept: Callable[[int, Precision], bool]) -> list[int]:
        """Erase some of the times at which these events were told to be, and return the events that changed.

        Each must have a time of its own that is kept.
        """
        given, changed = {"ids": json.dumps(events)}, set()
        before = set(self._execute(f"SELECT import, event FROM tellings WHERE event {AMONG}", given))
        for table, event, rest in (("events", "id", "AND earlier IS NOT NULL"), ("tellings", "event", "")):
            columns = f"id, {event}, time, precision, earlier"
            query = f"SELECT {columns} FROM {table} WHERE {event} {AMONG} AND time IS NOT NULL {rest}"
            for row, number, last, precision, earlier in self._execute(query, given).fetchall():
                times = [*json.loads(earlier or "[]"), last]
                kept = sorted(at for at in times if is_kept(at, Precision(precision)))
                if len(kept) < len(times):
                    changed.add(number)
                    self._keep_times(table, row, kept, len(times) - len(kept))
        after = set(self._execute(f"SELECT import, event FROM tellings WHERE event {AMONG}", given))
        silenced = sorted(before - after)
        for number in dict.fromkeys(by for by, _ in silenced):
            self.withdraw(number, [event for by, event in silenced if by == number])
        self._merge(list(changed))
        return list(changed)

    def _keep_times(self, table: str, row: int, kept: list[int], lost: int) -> None:
        if not kept:
            self._execute(f"DELETE FROM {table} WHERE id = ?", [row])
            return
        last = kept.pop()
        query = f"UPDATE {table} SET time = ?, earlier = ?, repeats = max(repeats - ?, 1) WHERE id = ?"
        self._execute(query, (last, times_as_json(kept), lost, row))

    def _merge(self, events: Sequence[int]) -> None:
        if not events:
            return
        rows = self._execute(
            f"""SELECT event, source, sources.name, tellings.import, {_KEPT}
                FROM tellings CROSS JOIN events ON events.id = event
                    CROSS JOIN subjects ON subjects.id = subject CROSS JOIN sources ON sources.id = source
                WHERE event {AMONG} ORDER BY event, tellings.id""",
            {"ids": json.dumps(events)},
        ).fetchall()
        sources = {"ids": json.dumps(list({source for _, source, *_ in rows})), "now": time.time()}
        newest = {(source, number): at for source, number, at in self._execute(_NEWEST, sources)}
        imports = ImportTable(self._connection).all() | {BY_HAND: StoredImport(name="", time=2**63)}
        told: dict[tuple[int, str], list[_Told]] = defaultdict(list)
        for event, source, name, number, *values in rows:
            told[event, name].append(_Told(imports[number], newest.get((source, number)), Telling(*values)))
        merged = [
            (*_merged(_oldest_first(versions), is_opinion=name == FEEDBACK), event)
            for (event, name), versions in told.items()
        ]
        places = ", ".join("?" * len(Telling._fields))
        self._connection.executemany(f"UPDATE events SET ({COLUMNS}) = ({places}) WHERE id = ?", merged)

    def _ids(self, query: str, **given: Any) -> list[int]:
        return [number for (number,) in self._execute(query, given)]


def times_as_json(times: Sequence[int]) -> str | None:
    return json.dumps(sorted(times)) if times else None


def _oldest_first(told: list[_Told]) -> list[Telling]:
    """By their own dates, then by when they were exported, then by when they were read: whichever all have.

    An entry with an end, as in a calendar, can be moved either way, so its dates show nothing.
    """
    movable = any(one.telling.end is not None for one in told)
    dated = not movable and all(one.telling.time is not None for one in told)
    aged = not movable and all(one.newest is not None for one in told)
    told.sort(
        key=lambda one: (dated and one.telling.time, aged and one.newest, not one.by.backup, one.by.time)
    )
    return [one.telling for one in told]


def _merged(tellings: list[Telling], *, is_opinion: bool) -> Telling:
    """The latest word on each point. Saying nothing of a rating or a heart does not take it back."""

    def latest(point: str) -> Telling:
        return next((one for one in reversed(tellings) if getattr(one, point) is not None), tellings[-1])

    ratings = [one for one in tellings if one.rating is not None] or tellings
    if all(one.rated is not None for one in ratings):
        ratings = sorted(ratings, key=attrgetter("rated"))
    return Telling(
        stance=tellings[-1].stance if is_opinion else max(one.stance for one in tellings),
        time=latest("time").time,
        end=latest("end").end,
        precision=latest("time").precision,
        rating=ratings[-1].rating,
        rated=ratings[-1].rated,
        repeats=max(one.repeats for one in tellings),
        latitude=latest("latitude").latitude,
        longitude=latest("latitude").longitude,
        private=max(one.private for one in tellings),
        earlier=latest("earlier").earlier,
    )
