"""All the SQL of the live store. It holds what cannot be made again, and no build empties it."""

import hashlib
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence, Set
from concurrent.futures import Future
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from segue.domains.domain import Watermark
from segue.domains.fields import Cell
from segue.domains.listings import Changes
from segue.domains.live.database import FOLDER, SQLITE, TABLES, Connection, StoreError, file_of, url_file_of
from segue.domains.ratings import MOST_SHARDS, shard_of
from segue.errors import DamagedError, SegueError
from segue.storage import Home, Mask
from segue.storage.atomic import atomic_write
from segue.text import before

_PAGE = 100_000  # rows that are read at once
_READING, _WRITING = 2, 5  # seconds that a request waits for a statement
_EVENT = "SELECT member, item, rating, seconds FROM segue_events"


class NewEvent(NamedTuple):
    domain: str
    user: str
    id: str | None
    item: str
    rating: float | None
    time: int


StoredEvent = tuple[str, str, float | None, int]
"""Its user, item, rating and time: plain, since a build reads millions."""


class _Batch(NamedTuple):
    events: Sequence[NewEvent]
    new: Future[int]


def digest_of(user: str) -> str:
    """What the store keeps of an erased user, so that other servers can erase them too."""
    return f"{shard_of(user, MOST_SHARDS)}:{hashlib.sha256(user.encode()).hexdigest()}"


def in_shard(digests: Set[str], shard: int, shards: int) -> set[str]:
    """A digest starts with its user's shard, so that the members of the others need not be hashed."""
    return {digest for digest in digests if int(before(digest, ":")) % shards == shard}


def are_among(users: Iterable[str], digests: Set[str]) -> Mask:
    return np.array([digest_of(user) in digests for user in users], bool)


class LiveStore:
    """Reads have their own connection, so that none waits for a write to reach the disk.

    A store that is `serving` requests soon gives up on a silent server.
    """

    def __init__(self, home: Home, *, serving: bool = False) -> None:
        self._home = home
        self._reader = Connection(home, timeout=_READING if serving else None)
        self._writer = Connection(home, timeout=_WRITING if serving else None)
        self._waiting: deque[_Batch] = deque()
        self._committing = threading.Lock()

    @property
    def reachable(self) -> bool:
        """Whether it answered when it was last read."""
        return not (self._reader.problem and self._reader.exists())

    def mark(self) -> Watermark:
        """Now. All that is numbered up to it has been committed."""
        if not self._reader.exists():
            return Watermark()
        for store, last in self._reader.read("SELECT id, last FROM segue_store"):
            return Watermark(store, last)
        self._reader.close()
        raise _moved()

    def check(self) -> None:
        """Raise unless the store can be reached and, if it is the home's file, is whole."""
        self.mark()
        if self._reader.exists() and self._reader.dialect is SQLITE:
            ((verdict,), *_) = self._reader.read("PRAGMA integrity_check")
            if verdict != "ok":
                path = file_of(self._home)
                raise DamagedError(f"{path} is damaged. Restore it from a backup.", path=path)

    def events_of(self, domain: str, user: str, after: int) -> list[StoredEvent]:
        where = "WHERE domain = ? AND member = ? AND sequence > ? ORDER BY sequence"
        return self._reader.read(f"{_EVENT} {where}", domain, user, after)

    def events(self, domain: str, after: int, until: int) -> Iterator[list[StoredEvent]]:
        """In order, a page at a time."""
        return self._pages(_EVENT, domain, after, until)

    def count_events(self, domain: str) -> int:
        if not self._reader.exists():
            return 0
        [(count,)] = self._reader.read("SELECT count(*) FROM segue_events WHERE domain = ?", domain)
        return int(count)

    def changes(self, domain: str, after: int, until: int) -> Changes:
        """The latest value of each cell, if it was set in this stretch."""
        changes: dict[str, dict[str, Cell]] = {}
        for page in self._pages("SELECT item, name, cell FROM segue_cells", domain, after, until):
            for item, name, cell in page:
                changes.setdefault(item, {})[name] = cell
        return changes

    def erasures(self, domain: str, after: int, until: int) -> set[str]:
        pages = self._pages("SELECT digest FROM segue_erasures", domain, after, until)
        return {digest for page in pages for (digest,) in page}

    def _pages(self, select: str, domain: str, after: int, until: int) -> Iterator[list[Any]]:
        # The `||` keeps a planner from the index by domain, which would read all of it for each page.
        sql = f"{select} WHERE sequence > ? AND sequence <= ? AND domain || '' = ? ORDER BY sequence"
        for start in range(after, until, _PAGE):
            if page := self._reader.read(sql, start, min(start + _PAGE, until), domain):
                yield page

    def add_events(self, events: Sequence[NewEvent]) -> int:
        """How many were not there already. Batches that arrive during one commit share the next."""
        self._waiting.append(own := _Batch(events, Future()))
        with self._committing:
            if not own.new.done():
                batches = [self._waiting.popleft() for _ in range(len(self._waiting))]
                try:
                    for batch, new in zip(batches, self._commit(batches), strict=True):
                        batch.new.set_result(new)
                except BaseException as error:  # which each of their threads raises
                    for batch in batches:
                        batch.new.set_exception(error)
        return own.new.result()

    def _commit(self, batches: Sequence[_Batch]) -> list[int]:
        events = [event for batch in batches for event in batch.events]
        sizes = [len(batch.events) for batch in batches]
        with self._writer.transaction():
            first = self._number(len(events))
            rows = _numbered(events, first)
            if self._writer.insert("segue_events", rows, conflict="ON CONFLICT DO NOTHING") == len(events):
                return sizes
            count = "SELECT count(*) FROM segue_events WHERE sequence >= ? AND sequence < ?"
            stretches = pairwise(accumulate(sizes, initial=first))
            return [new for stretch in stretches for (new,) in self._writer.run(count, *stretch).fetchall()]

    def change(self, domain: str, changes: Changes) -> None:
        cells = [(domain, item, *cell) for item, given in changes.items() for cell in given.items()]
        replacing = "DO UPDATE SET sequence = excluded.sequence, cell = excluded.cell"
        with self._writer.transaction():
            self._insert("segue_cells", cells, f"ON CONFLICT (domain, item, name) {replacing}")

    def erase(self, domains: Sequence[str], user: str) -> int:
        """Delete a user's events, count them, and leave word for every server."""
        sql = "DELETE FROM segue_events WHERE domain = ? AND member = ?"
        with self._writer.transaction():
            self._insert("segue_erasures", [(name, digest_of(user)) for name in domains])
            erased: int = sum(self._writer.run(sql, name, user).rowcount for name in domains)
        return erased

    def wipe(self) -> None:
        """Leave no trace in the files of what has been deleted."""
        self._writer.wipe()

    def drop(self, domain: str) -> None:
        if self._writer.exists():
            with self._writer.transaction():
                self._number(1)
                for table in ("segue_events", "segue_cells"):
                    self._writer.run(f"DELETE FROM {table} WHERE domain = ?", domain)

    def _insert(self, table: str, rows: Sequence[Sequence[object]], conflict: str = "") -> int:
        return self._writer.insert(table, _numbered(rows, self._number(len(rows))), conflict=conflict)

    def _number(self, count: int) -> int:
        """Reserve numbers and give the first. Other writers now wait for this transaction."""
        sql = "UPDATE segue_store SET last = last + ? RETURNING last"
        for (last,) in self._writer.run(sql, count).fetchall():
            return int(last) - count + 1
        raise _moved()


def _numbered(rows: Sequence[Sequence[object]], first: int) -> list[tuple[object, ...]]:
    return [(number, *row) for number, row in enumerate(rows, first)]


def _moved() -> StoreError:
    return StoreError("The live store has just moved. Try again.", "store-down")


def use_postgres(home: Home, url: str) -> None:
    """Keep a home's live data in PostgreSQL from now on. What its own file holds moves there."""
    source, target = Connection(home, ""), Connection(home, url)
    target.read("SELECT 1")
    if file_of(home).exists():
        with source.transaction():
            _move(source, target)
        source.close()
    home.folder(FOLDER)
    with atomic_write(url_file_of(home), private=True) as draft:
        draft.write_text(url, "utf-8")
    for suffix in ("", "-wal", "-shm"):
        file_of(home).with_suffix(f".sqlite{suffix}").unlink(missing_ok=True)


def _move(source: Connection, target: Connection) -> None:
    """The store keeps its id and numbers, so builds still know what they have seen. The file is left shut."""
    if _is_used(source):
        with target.transaction():
            if _is_used(target):
                raise SegueError("Both this home and that database hold live data. Name an empty database.")
            target.run("DELETE FROM segue_store")
            for table in TABLES:
                target.insert(table, source.run(f"SELECT * FROM {table}"))
    source.run("DELETE FROM segue_store")


def _is_used(store: Connection) -> bool:
    """Whether anything was ever written to it. Other writers now wait for this transaction."""
    return any(last for (last,) in store.run("UPDATE segue_store SET last = last RETURNING last").fetchall())
