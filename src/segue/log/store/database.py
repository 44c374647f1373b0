"""A person's log as an SQLite file: its schema, its migrations and its transactions."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from segue.errors import DamagedError, SegueError
from segue.log.store import columns
from segue.storage import Home, HomeLike

DEFAULT_PERSON = "me"
VISIBILITIES = ("private", "friends", "public")  # stored by position
PATIENCE = 30.0  # seconds to wait for another command's transaction

_FOLDER = "logs"
_PERSON = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)\w[\w-]{0,39}")  # Windows reserves those names

# A log at version N has had the first N of these applied. Never edit one: add another.
MIGRATIONS = (
    """
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE sources (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, visibility INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE subjects (
        id INTEGER PRIMARY KEY, source INTEGER NOT NULL, key TEXT NOT NULL, kind TEXT NOT NULL,
        title TEXT NOT NULL, about TEXT NOT NULL
    );
    CREATE INDEX calendar_entries ON subjects (title) WHERE kind = 'event';
    CREATE TABLE events (
        id INTEGER PRIMARY KEY, subject INTEGER NOT NULL, stance INTEGER NOT NULL, slot INTEGER NOT NULL,
        time INTEGER, end INTEGER, precision INTEGER NOT NULL, rating REAL, repeats INTEGER NOT NULL,
        latitude REAL, longitude REAL, private INTEGER NOT NULL
    );
    -- Doing, liking and having seen are one event. A wish or a dislike is another.
    CREATE UNIQUE INDEX event_identity ON events (subject, max(stance, 2), slot);
    CREATE TABLE names (
        id INTEGER PRIMARY KEY, kind TEXT NOT NULL, text TEXT NOT NULL, creator TEXT NOT NULL,
        year INTEGER NOT NULL, identifier TEXT NOT NULL, alias TEXT NOT NULL,
        status TEXT NOT NULL DEFAULT 'pending', article TEXT, reason TEXT NOT NULL DEFAULT '',
        alternatives TEXT NOT NULL DEFAULT '[]'
    );
    CREATE TABLE mentions (
        id INTEGER PRIMARY KEY, subject INTEGER NOT NULL, name INTEGER NOT NULL, role INTEGER NOT NULL,
        UNIQUE (subject, name)
    );
    CREATE TABLE people (
        name TEXT NOT NULL, address TEXT NOT NULL, subject INTEGER NOT NULL,
        PRIMARY KEY (name, address, subject)
    ) WITHOUT ROWID;
    CREATE TABLE shown (article TEXT PRIMARY KEY, times INTEGER NOT NULL, last INTEGER NOT NULL);
    CREATE TABLE remembered (path TEXT PRIMARY KEY, options TEXT NOT NULL, state TEXT NOT NULL);
    CREATE TABLE forgotten (digest INTEGER PRIMARY KEY);
    CREATE TABLE blocks (origin TEXT NOT NULL, number INTEGER NOT NULL, data BLOB NOT NULL,
        PRIMARY KEY (origin, number));
    """,
)


def people(home: HomeLike = None) -> list[str]:
    """Everyone who has a log in this home."""
    return sorted(path.stem for path in (Home(home).path / _FOLDER).glob("*.sqlite"))


def visibility_level(word: str) -> int:
    if (word := word.strip().lower()) not in VISIBILITIES:
        raise SegueError(f"{word!r} is no visibility. Choose from: {', '.join(VISIBILITIES)}.")
    return VISIBILITIES.index(word)


class Database:
    """Opens a connection for each transaction, so threads may share it."""

    def __init__(self, home: Home, person: str) -> None:
        self.home = home
        self.person = person.strip().lower()
        if not _PERSON.fullmatch(self.person):
            raise SegueError(f"{person!r} cannot name a log. Use up to 40 letters, digits, - and _.")
        self.path = home.path / _FOLDER / f"{self.person}.sqlite"

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        """The log at one moment. One that does not exist reads as empty."""
        with self._connect(self.path if self.path.exists() else ":memory:", PATIENCE) as connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def write(self, *, patience: float = PATIENCE, erase: bool = False) -> Iterator[sqlite3.Connection]:
        """Change the log wholly or not at all. With `erase`, leave no trace of deleted rows in its files."""
        self.home.folder(_FOLDER)
        if not self.path.exists():  # closing any descriptor of an open database would drop its locks
            os.close(os.open(self.path, os.O_CREAT, 0o600))  # SQLite gives its side files the same mode
        with self._connect(self.path, patience) as connection:
            connection.executescript(
                "PRAGMA secure_delete = ON; PRAGMA cache_size = -32768; PRAGMA temp_store = MEMORY;"
                "BEGIN IMMEDIATE;"
            )
            with columns.kept_current(connection):
                yield connection
            connection.execute("COMMIT")
            if erase:
                connection.executescript("PRAGMA temp_store = DEFAULT; VACUUM;")
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _connect(self, path: Path | str, patience: float) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(path, timeout=patience, isolation_level=None)) as connection:
                self._migrate(connection)
                yield connection
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_BUSY:
                raise BusyError("Another command is changing the log. Try again when it ends.") from error
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                remedy = "Restore it from a backup, or move it away and add your exports again."
                raise DamagedError(f"{self.path} is damaged. {remedy}") from error
            if code in _DISK_FAULTS:
                remedy = "Nothing was changed. Check the free space and the permissions."
                raise SegueError(f"{self.path}: {error}. {remedy}") from error
            raise

    def _migrate(self, connection: sqlite3.Connection) -> None:
        if (found := _version(connection)) > len(MIGRATIONS):
            raise SegueError(f"{self.path} was written by a newer Segue. Upgrade Segue to open it.")
        if found == len(MIGRATIONS):
            return
        connection.execute("PRAGMA journal_mode = WAL")  # queries go on during an import
        connection.execute("BEGIN IMMEDIATE")
        for script in MIGRATIONS[_version(connection) :]:  # another command may have come first
            for statement in script.split(";"):
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        connection.execute("COMMIT")


class BusyError(SegueError):
    """Another command holds the log for writing."""


_DISK_FAULTS = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
