"""What the person said that a name means. Of several corrections the latest holds, in `names`."""

import json
import time
from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from segue.log.references import Reference
from segue.log.store.imports import BY_HAND


class Correction(NamedTuple):
    meaning: Reference | None  # None means that the name has no article
    time: int = 0  # Unix seconds, where that is known


class CorrectionTable:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    def make(self, names: Iterable[int], meaning: Reference | None, *, withdrawn: bool = False) -> None:
        """Correct names by hand, or take their corrections back: later than any other, whatever the clock."""
        for name in (names := list(names)):
            query = "SELECT coalesce(max(time), 0) FROM corrections WHERE name = ?"
            (latest,) = self._execute(query, [name]).fetchone()
            self._put(name, BY_HAND, Correction(meaning, max(int(time.time()), latest + 1)), withdrawn)
        self._apply(names)

    def restore(self, corrections: dict[int, Correction], number: int) -> None:
        """Store those that an import brought, by name."""
        for name, correction in corrections.items():
            self._put(name, number, correction, False)
        self._apply(list(corrections))

    def withdraw(self, number: int) -> None:
        self._apply(self._names("DELETE FROM corrections WHERE import = ? RETURNING name", number))

    def spread(self) -> None:
        """A correction holds too for a new name that differs only in its ids."""
        query = """INSERT OR IGNORE INTO corrections
                   SELECT new.id, import, time, corrections.article, corrections.item, withdrawn
                   FROM corrections CROSS JOIN names AS old ON old.id = name
                       JOIN names AS new USING (kind, text, creator, year)
                   WHERE new.same IS NULL AND new.id NOT IN (SELECT name FROM corrections) RETURNING name"""
        self._apply(self._names(query))

    def times(self) -> dict[int, int]:
        """By name, when its latest correction was made."""
        return dict(self._execute("SELECT name, max(time) FROM corrections GROUP BY name"))

    def _put(self, name: int, number: int, correction: Correction, withdrawn: bool) -> None:
        article, item = correction.meaning or (None, "")
        row = (name, number, correction.time, article, item, withdrawn)
        self._execute("REPLACE INTO corrections VALUES (?, ?, ?, ?, ?, ?)", row)

    def _apply(self, names: list[int]) -> None:
        rows = self._execute(
            f"""SELECT name, article, item, withdrawn FROM corrections
                WHERE name IN (SELECT value FROM json_each(?)) ORDER BY time, import = {BY_HAND}, import""",
            [json.dumps(names)],
        )
        latest = {name: None if withdrawn else (article, item) for name, article, item, withdrawn in rows}
        for name in names:
            if meaning := latest.get(name):
                change = "status = 'corrected', article = ?, item = ?, reason = ''"
                self._execute(f"UPDATE names SET {change} WHERE id = ?", (*meaning, name))
            else:
                change = "status = 'pending', article = NULL, item = '', same = NULL"
                self._execute(f"UPDATE names SET {change} WHERE id = ? AND status = 'corrected'", [name])

    def _names(self, query: str, *parameters: int) -> list[int]:
        return [name for (name,) in self._execute(query, parameters)]
