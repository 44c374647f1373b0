"""A person's log as an SQLite file: opening it, migrating it, and its transactions."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from segue.errors import DamagedError, SegueError
from segue.log.store import columns
from segue.log.store.schema import MIGRATIONS
from segue.log.store.transaction import Transaction
from segue.storage import Home, HomeLike

DEFAULT_PERSON = "me"
PATIENCE = 30.0  # seconds to wait for another command's transaction

_FOLDER = "logs"
_PERSON = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)\w[\w-]{0,39}")  # Windows reserves those names
_DISK_FAULTS = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)


class BusyError(SegueError):
    """Another command holds the log for writing."""


def people(home: HomeLike = None) -> list[str]:
    """Everyone who has a log in this home."""
    return sorted(path.stem for path in (Home(home).path / _FOLDER).glob("*.sqlite"))


class Database:
    """Opens a connection for each transaction, so threads may share it."""

    def __init__(self, home: Home, person: str) -> None:
        self.home = home
        self.person = person.strip().lower()
        if not _PERSON.fullmatch(self.person):
            raise SegueError(f"{person!r} cannot name a log. Use up to 40 letters, digits, - and _.")
        self.path = home.path / _FOLDER / f"{self.person}.sqlite"

    @contextmanager
    def read(self, audience: str = "private") -> Iterator[Transaction]:
        """What an audience may see of the log, at one moment. One that does not exist reads as empty."""
        with self._connect(self.path if self.path.exists() else ":memory:", PATIENCE) as connection:
            connection.execute("BEGIN")
            yield Transaction(connection, self.person, audience)

    @contextmanager
    def write(self, *, patience: float = PATIENCE, erase: bool = False) -> Iterator[Transaction]:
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
                yield Transaction(connection, self.person)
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


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
