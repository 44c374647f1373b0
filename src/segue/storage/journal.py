"""SQLite's write-ahead log, with which readers go on during a write."""

import sqlite3


def write_ahead(connection: sqlite3.Connection) -> None:
    """Where two connections switch a new file at once, SQLite refuses one without its usual wait."""
    try:
        connection.execute("PRAGMA journal_mode = WAL")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        connection.executescript("BEGIN IMMEDIATE; ROLLBACK; PRAGMA journal_mode = WAL")
