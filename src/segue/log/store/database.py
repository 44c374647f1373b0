"""A person's log as an SQLite file: opening it, its transactions, and its care."""

import logging
import os
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from segue.errors import DamagedError, SegueError
from segue.log.store import columns, copies, schema
from segue.log.store.copies import Copies, error_code, is_sound
from segue.log.store.transaction import Transaction
from segue.storage import Home, HomeLike, ownership
from segue.storage.journal import write_ahead

DEFAULT_PERSON = "me"
LOCK_TIMEOUT = ContextVar("lock_timeout", default=30.0)  # seconds to wait for another command's transaction
UPLOADS = "uploads"  # the home's folder of uploaded files and their reports: `uploads/PERSON/JOB`

_FOLDER = "logs"
_PERSON = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)\w[\w-]{0,39}")  # Windows reserves those names
_DISK_FAULTS = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
_UNSCRUBBED = "unscrubbed"  # a setting, while the file may hold the text of erased events


class BusyError(SegueError):
    """Another command holds the log for writing."""


class Change(Enum):
    """How much care a change is given afterwards."""

    DERIVED = auto()  # matches and showings, which are no loss
    SMALL = auto()  # a good copy is made if that is cheap, or the last one is old
    LARGE = auto()  # a good copy is made
    ERASURE = auto()  # the old copies go too, and every other trace


class Repair(NamedTuple):
    copied: float | None  # when the restored copy was made, in Unix seconds. With none, the log is now empty.
    set_aside: Path | None  # the damaged file
    unshared: bool  # whether the copy may be older than a choice not to share, so that all is now private


def people(home: HomeLike = None, *, lost: bool = False) -> list[str]:
    """Everyone who has a log in this home or, with `lost`, even just a good copy of one."""
    path = Home(home).path
    names = {log.stem for log in path.glob(f"{_FOLDER}/*.sqlite")}
    copied = {folder.name for folder in path.glob(f"{copies.FOLDER}/*/")} if lost else set()
    return sorted(filter(_PERSON.fullmatch, names | copied))


class Database:
    """Opens a connection for each transaction, so threads may share it."""

    def __init__(self, home: Home, person: str) -> None:
        self.home = home
        self.person = person.strip().lower()
        if not _PERSON.fullmatch(self.person):
            raise SegueError(f"{person!r} cannot name a log. Use up to 40 letters, digits, - and _.")
        self.path = home.path / _FOLDER / f"{self.person}.sqlite"
        self.copies = Copies(home, self.path)

    @property
    def read_only(self) -> bool:
        needed = (self.path, self.path.parent)
        return self.path.exists() and not all(os.access(path, os.W_OK) for path in needed)

    @contextmanager
    def read(self, audience: str = "private", *, check: bool = False) -> Iterator[Transaction]:
        """What an audience may see of the log, at one moment. One that does not exist reads as empty.

        One that is read-only is read from a copy in memory, which can be migrated and matched again.
        """
        with self._connect() as connection:
            self._migrate(connection)
            connection.execute("BEGIN")
            if check:
                self._check(connection)
            yield Transaction(connection, self.person, audience)

    @contextmanager
    def write(self, change: Change = Change.SMALL, *, timeout: float | None = None) -> Iterator[Transaction]:
        """Change the log wholly or not at all."""
        if self.read_only:
            raise SegueError(f"{self.path} is read-only. Nothing was changed.", "read-only", path=self.path)
        self.home.folder(_FOLDER)
        if not self.path.exists():  # closing any descriptor of an open database would drop its locks
            self.copies.retire()
            os.close(os.open(self.path, os.O_CREAT, 0o600))  # SQLite gives its side files the same mode
        with self._connect(timeout) as connection:
            self._migrate(connection)
            connection.executescript("PRAGMA secure_delete = ON; PRAGMA cache_size = -65536;")
            store = Transaction(connection, self.person)
            was_cut_short = store.setting(_UNSCRUBBED)  # an erasure
            if was_cut_short and change in (Change.SMALL, Change.LARGE):
                with suppress(SegueError):
                    self._scrub(connection)
            connection.executescript("PRAGMA temp_store = MEMORY; BEGIN IMMEDIATE;")
            if change == Change.ERASURE:
                self._check(connection)  # or its only good copies might be erased
            with columns.kept_current(connection):
                yield store
            if change == Change.ERASURE:
                store.set_setting(_UNSCRUBBED, "yes")
                self._erase_other_files()
            connection.execute("COMMIT")
            if change == Change.ERASURE:
                self._scrub(connection)
            self._copy(connection, change)

    def check(self) -> None:
        """Raise an error if the log is damaged, or an erasure was cut short. It is not even migrated."""
        if self.copies.existing() and not (self.path.exists() and self.path.stat().st_size):
            raise DamagedError(f"{self.path} is missing or empty.", "damaged-log", path=self.path)
        with self._connect() as connection:
            self._check(connection)
            if schema.version(connection) and Transaction(connection, self.person).setting(_UNSCRUBBED):
                raise SegueError(f"{self.path} may still hold the text of erased events.", "traces-left")

    def repair(self) -> Repair | None:
        """Set a damaged log aside and restore its last good copy. For a sound one, finish any erasure."""
        try:
            self.check()
        except DamagedError:
            return self._restore()
        except SegueError as error:
            if error.cause != "traces-left":
                raise
            with self.write(Change.ERASURE):
                pass
        return None

    def _restore(self) -> Repair:
        copy = self.copies.good()
        copied = copy.stat().st_mtime if copy else None
        repair = Repair(copied, self.copies.restore(copy), unshared=copy == self.copies.earlier)
        if repair.unshared:
            with self.write() as store:
                store.make_private()
        return repair

    def job_folders(self) -> list[Path]:
        """Those that Segue made for this person's uploads, by their names: the time, then a random part."""
        return sorted((self.home.path / UPLOADS / self.person).glob(ownership.RANDOM * 2))

    @contextmanager
    def _connect(self, timeout: float | None = None) -> Iterator[sqlite3.Connection]:
        try:
            with closing(self._open(timeout)) as connection:
                yield connection
        except (SegueError, OSError):
            raise
        except Exception as error:  # what is read from a damaged log can cause any error
            if error_code(error) == sqlite3.SQLITE_BUSY:
                problem = "Another command is changing the log. Try again when it ends."
                raise BusyError(problem, "locked-log") from error
            if self._is_damaged():
                raise self._damaged() from error
            if error_code(error) in _DISK_FAULTS:
                remedy = "Nothing was changed. Check the free space and the permissions."
                raise SegueError(f"{self.path}: {error}. {remedy}", "disk-fault", path=self.path) from error
            raise

    def _is_damaged(self) -> bool:
        try:
            with closing(self._open()) as connection:
                return not is_sound(connection)
        except sqlite3.DatabaseError as error:
            return error_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

    def _open(self, timeout: float | None = None) -> sqlite3.Connection:
        if self.path.exists() and not self.read_only:
            return sqlite3.connect(
                self.path,
                timeout=timeout or LOCK_TIMEOUT.get(),
                isolation_level=None,
                check_same_thread=False,
            )
        memory = sqlite3.connect(":memory:", isolation_level=None)
        if self.path.exists():
            with closing(copies.open_unchanged(self.path)) as file:
                file.backup(memory)
        return memory

    def _check(self, connection: sqlite3.Connection) -> None:
        if not is_sound(connection):
            raise self._damaged()

    def _damaged(self) -> DamagedError:
        return DamagedError(f"{self.path} is damaged.", "damaged-log", path=self.path)

    def _migrate(self, connection: sqlite3.Connection) -> None:
        if (found := schema.version(connection)) > len(schema.MIGRATIONS):
            problem = f"{self.path} was written by a newer Segue. Upgrade Segue to open it."
            raise SegueError(problem, "newer-home", path=self.path)
        if found == len(schema.MIGRATIONS):
            return
        if self.path.exists() and self.copies.existing() and not schema.version(connection):
            raise self._damaged()  # something has emptied it, for it has been copied
        write_ahead(connection)
        connection.execute("BEGIN IMMEDIATE")
        self._check(connection)  # new indexes would vouch for damaged rows
        schema.migrate(connection, len(schema.MIGRATIONS))
        connection.execute("COMMIT")

    def _erase_other_files(self) -> None:
        """Copies, uploads, their reports and the scratch files of killed imports all quote the log."""
        self.copies.erase()
        for folder in self.job_folders():
            shutil.rmtree(folder, ignore_errors=True)  # a job may be writing its state
            if folder.exists():
                shutil.rmtree(folder)
        self.home.sweep_scratch()

    def _scrub(self, connection: sqlite3.Connection) -> None:
        """Rewrite the file and empty its journal, which a reader of the log as it was can prevent."""
        try:
            connection.executescript("PRAGMA temp_store = DEFAULT; VACUUM;")
            is_read, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            obstacle = "another program is reading it" if is_read else ""
        except sqlite3.OperationalError as error:
            obstacle = str(error)
        if obstacle:
            problem = f"The events are erased, but their text may still be in the log's file: {obstacle}."
            raise SegueError(problem, "traces-left")
        with suppress(sqlite3.OperationalError):  # then it is only scrubbed once more
            connection.execute("DELETE FROM settings WHERE name = ?", [_UNSCRUBBED])

    def _copy(self, connection: sqlite3.Connection, change: Change) -> None:
        """The change is made whatever happens here. The lock keeps an erasure from passing a copy by."""
        if change == Change.DERIVED and self.copies.existing():
            return
        if change == Change.SMALL and not self.copies.are_due():
            return
        try:
            connection.execute("BEGIN IMMEDIATE")
            self.copies.keep()
        except (sqlite3.DatabaseError, OSError) as error:
            logging.getLogger(__name__).warning("The log is saved, but it could not be copied: %s", error)
