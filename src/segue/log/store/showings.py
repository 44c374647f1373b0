"""How often each result was shown, to no effect."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from segue.log.events import DAY
from segue.log.references import Reference

MEMORY = 30 * DAY  # how long after its last showing a count lapses


class Showing(NamedTuple):
    result: Reference
    times: int
    last: int  # Unix seconds


class ShowingTable:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def all(self) -> list[Showing]:
        rows = self._connection.execute("SELECT article, item, times, last FROM shown")
        return [Showing(Reference(name, item), times, last) for name, item, times, last in rows]

    def count(self, results: Iterable[Reference], now: int) -> None:
        self._connection.execute("DELETE FROM shown WHERE last < ?", [now - MEMORY])
        self._connection.executemany(
            "INSERT INTO shown (article, item, times, last) VALUES (?, ?, 1, ?)"
            " ON CONFLICT DO UPDATE SET times = times + 1, last = excluded.last",
            [(*result, now) for result in results],
        )

    def restore(self, showings: Iterable[Showing], number: int) -> None:
        """Store those that an import brought."""
        rows = [(*result, times, last, number) for result, times, last in showings]
        self._connection.executemany("INSERT OR IGNORE INTO shown VALUES (?, ?, ?, ?, ?)", rows)

    def withdraw(self, number: int) -> None:
        self._connection.execute("DELETE FROM shown WHERE import = ?", [number])

    def remove(self, results: Iterable[Reference]) -> None:
        self._connection.executemany("DELETE FROM shown WHERE (article, item) = (?, ?)", results)
