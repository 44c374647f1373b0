"""The connection to the live store: an SQLite file in the home, or PostgreSQL by its URL.

Both get the same SQL through Python's database API. All that differs is in `Dialect`.
"""

import importlib
import os
import re
import secrets
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

from segue.errors import SegueError, require
from segue.storage import Home
from segue.storage.journal import write_ahead
from segue.storage.threads import batched

FORMAT = 1
VARIABLE = "SEGUE_STORE"
FOLDER = "live"
TABLES = {
    # Its one row numbers every write. Writers take turns on that row, so the numbers are in commit order.
    "segue_store": "format INTEGER NOT NULL, id BIGINT NOT NULL, last BIGINT NOT NULL",
    "segue_events": "sequence {whole} PRIMARY KEY, domain TEXT NOT NULL, member TEXT NOT NULL, id TEXT,"
    " item TEXT NOT NULL, rating DOUBLE PRECISION, seconds BIGINT NOT NULL, UNIQUE (domain, member, id)",
    "segue_cells": "sequence {whole} PRIMARY KEY, domain TEXT NOT NULL, item TEXT NOT NULL,"
    " name TEXT NOT NULL, cell TEXT, UNIQUE (domain, item, name)",
    "segue_erasures": "sequence {whole} PRIMARY KEY, domain TEXT NOT NULL, digest TEXT NOT NULL",
}
_PRAGMAS = (
    # Each event changes another page of the index, so small pages and rare checkpoints write far less.
    "page_size = 1024",
    "wal_autocheckpoint = 30000",
    "cache_size = -65536",
    "temp_store = MEMORY",  # or each statement copies those pages to a journal of its own, in a file
    "synchronous = FULL",
    "fullfsync = ON",
    "secure_delete = ON",
)
_ROWS_AT_ONCE = 2000
_LOCK_TIMEOUT = 10  # seconds that SQLite waits for another writer
_NETWORK_TIMEOUT = 2  # and that a server may take to answer a connection or a packet
_LONG_TIMEOUT = 600  # or a statement, where no request waits for it


class StoreError(SegueError):
    """The live store cannot be used just now, so nothing was acknowledged."""


class Dialect(NamedTuple):
    driver: str
    connect: Callable[[Any, str, int], Any]
    spelled: Callable[[str], str]  # a statement, given `?` for each value
    whole: str  # the type of a 64-bit key
    has_tables: str  # gives a row if there are any
    alone: str  # begins a transaction that waits for any other that would create the tables
    wipe: str  # leaves no trace of deleted rows in the files


def _connect_sqlite(driver: Any, path: str, _timeout: int) -> Any:
    connection = driver.connect(path, _LOCK_TIMEOUT, isolation_level=None, check_same_thread=False)
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
    write_ahead(connection)  # last, since it fixes the size of a page
    return connection


def _connect_postgres(driver: Any, url: str, timeout: int) -> Any:
    timeouts = {"connect_timeout": _NETWORK_TIMEOUT, "tcp_user_timeout": 1000 * _NETWORK_TIMEOUT}
    connection = driver.connect(url, autocommit=True, client_encoding="utf8", **timeouts)
    connection.cursor_factory = driver.RawCursor  # the usual one parses each long statement anew
    # A frozen server's kernel still takes packets, so only a deadline on this side notices it.
    connection.wait = partial(connection.wait, timeout=timeout)
    # The server in turn must not wait for ever on a frozen client, which may hold the writers' lock.
    limits = f"SET lock_timeout = '{timeout}s'; SET idle_in_transaction_session_timeout = '{timeout}s'"
    connection.execute(f"{limits}; SET synchronous_commit = on")
    return connection


@lru_cache
def _numbered(sql: str) -> str:
    numbers = count(1)
    return re.sub(r"\?", lambda _: f"${next(numbers)}", sql)


SQLITE = Dialect(
    driver="sqlite3",
    connect=_connect_sqlite,
    spelled=str,
    whole="INTEGER",
    has_tables="SELECT 1 FROM sqlite_master WHERE name = 'segue_store'",
    alone="BEGIN IMMEDIATE",
    wipe="PRAGMA wal_checkpoint(TRUNCATE)",
)
POSTGRES = Dialect(
    driver="psycopg",
    connect=_connect_postgres,
    spelled=_numbered,
    whole="BIGINT",
    has_tables="SELECT 1 WHERE to_regclass('segue_store') IS NOT NULL",
    alone="BEGIN; SELECT pg_advisory_xact_lock(hashtext('segue_store'))",
    wipe="VACUUM segue_events",
)


def file_of(home: Home) -> Path:
    return home.path / FOLDER / "store.sqlite"


def url_file_of(home: Home) -> Path:
    return home.path / FOLDER / "store.url"


def url_of(home: Home) -> str:
    """PostgreSQL's URL if the environment or the home gives one, or else nothing."""
    saved = url_file_of(home)
    return os.environ.get(VARIABLE) or (saved.read_text("utf-8").strip() if saved.exists() else "")


def _was_slow(started: float) -> bool:
    return time.monotonic() - started > _NETWORK_TIMEOUT / 2


class Connection:
    """One connection, made when first needed and again after any failure. Threads take turns on it.

    `url` overrides the home's own choice, and is empty for its file. A server has `timeout` seconds for
    each statement. One that fell silent is left alone for a moment, so that callers do not queue up to wait.
    """

    def __init__(self, home: Home, url: str | None = None, *, timeout: int | None = None) -> None:
        self._home, self._url, self._timeout = home, url, timeout or _LONG_TIMEOUT
        self._lock = threading.RLock()
        self._connection: Any = None
        self._process = 0
        self._failures: tuple[type[Exception], ...] = ()
        self._rests_until = 0.0
        self.dialect = SQLITE
        self.problem = ""  # with the last attempt, if it failed

    def exists(self) -> bool:
        """Whether there is anything to connect to. A home gets its file with the first write."""
        return bool(self._connection or self._url or url_of(self._home)) or file_of(self._home).exists()

    def read(self, sql: str, *values: object) -> list[Any]:
        """The rows of one statement, outside any transaction."""
        with self._turn():
            return list(self._open_with(sql, values).fetchall())

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """What `run` and `insert` do in the block is on the disk when it ends, or else undone."""
        with self._turn():
            self._open_with("BEGIN", ())
            yield
            self.run("COMMIT")

    def run(self, sql: str, *values: object) -> Any:
        return self._connection.execute(self.dialect.spelled(sql), values)

    def insert(self, table: str, rows: Iterable[Sequence[object]], *, conflict: str = "") -> int:
        """The number of rows that went in. A statement takes many, since each waits for Python's lock."""
        inserted = 0
        for some in batched(rows, _ROWS_AT_ONCE):
            blanks = ", ".join([f"({', '.join('?' * len(some[0]))})"] * len(some))
            cursor = self.run(f"INSERT INTO {table} VALUES {blanks} {conflict}", *chain.from_iterable(some))
            inserted += cursor.rowcount
        return inserted

    def wipe(self) -> None:
        with self._turn():
            outcome = self._open_with(self.dialect.wipe, ())
            if outcome.description and any(is_busy for is_busy, *_ in outcome.fetchall()):  # as SQLite says
                problem = "Another program is reading the live store, so traces may be left. Try again."
                raise StoreError(problem, "store-down")

    def close(self) -> None:
        with self._lock:
            connection, self._connection = self._connection, None
            if connection and self._process == os.getpid():
                connection.close()

    __del__ = close

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with self._lock:
            started = time.monotonic()
            if started < self._rests_until:
                raise StoreError(self.problem, "store-down", path=self._home.path)
            try:
                yield
                self.problem = ""
            except BaseException as error:
                self.close()  # which rolls back
                if isinstance(error, StoreError):
                    self.problem = str(error)
                if not isinstance(error, self._failures):
                    raise
                where = file_of(self._home) if self.dialect is SQLITE else "in PostgreSQL"
                self.problem = f"The live store {where} cannot be used: {' '.join(str(error).split())}"
                if _was_slow(started):
                    self._rests_until = time.monotonic() + _NETWORK_TIMEOUT
                raise StoreError(self.problem, "store-down", path=self._home.path) from error

    def _open_with(self, sql: str, values: Sequence[object]) -> Any:
        """Run a statement that is safe to repeat, since a restarted server shows only by failing it."""
        if self._connection and self._process == os.getpid():
            started = time.monotonic()
            try:
                return self.run(sql, *values)
            except self._failures:
                if _was_slow(started):
                    raise
                self.close()
        self._connect()
        return self.run(sql, *values)

    def _connect(self) -> None:
        url = url_of(self._home) if self._url is None else self._url
        if not url:
            self._home.folder(FOLDER)
        elif not url.startswith(("postgresql://", "postgres://")):
            raise StoreError("The URL of a live store must start with postgresql://", "store-down")
        elif self._url is None and file_of(self._home).exists():
            problem = "This home has live data that is not yet in PostgreSQL."
            raise StoreError(problem, "unmoved-store", path=self._home.path)
        else:
            require(POSTGRES.driver, extra="postgres")
        self.dialect = POSTGRES if url else SQLITE
        driver = importlib.import_module(self.dialect.driver)
        self._failures, self._process = (driver.Error,), os.getpid()
        self._connection = self.dialect.connect(driver, url or str(file_of(self._home)), self._timeout)
        if not self.run(self.dialect.has_tables).fetchall():
            self._create()
        if any(written > FORMAT for (written,) in self.run("SELECT format FROM segue_store").fetchall()):
            raise StoreError("The live store was written by a newer Segue. Upgrade Segue.", "store-down")

    def _create(self) -> None:
        self.run(self.dialect.alone)
        for table, columns in TABLES.items():
            self.run(f"CREATE TABLE IF NOT EXISTS {table} ({columns.format(whole=self.dialect.whole)})")
        first = "INSERT INTO segue_store SELECT ?, ?, 0 WHERE NOT EXISTS (SELECT 1 FROM segue_store)"
        self.run(first, FORMAT, 1 + secrets.randbits(52))
        self.run("COMMIT")
