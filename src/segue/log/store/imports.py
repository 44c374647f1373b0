"""The record of each import: what was read, when, and with which options."""

import json
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from sqlite3 import Connection
from typing import Any

from segue.errors import SegueError

BY_HAND = 0  # stands for the import of what the person said themselves, such as feedback


@dataclass(kw_only=True)
class StoredImport:
    """The files of one format in one archive or folder, or one loose file."""

    name: str
    format: str = ""  # unknown for what a log held before it listed its imports
    place: str = ""  # the file, archive or folder
    roots: Sequence[str] = ()  # the paths that the person named. An upload has none.
    files: Sequence[str] = ()  # their names, by which some readers go
    fingerprint: str = ""  # of their content
    options: dict[str, Any] = field(default_factory=dict)
    synced: bool = False  # whether syncs add to it
    backup: bool = False  # an exported log, whose opinions are older than its reading
    shared_by: str = ""  # whose it is, if it is not the log owner's
    id: int | None = None
    time: int = 0  # when it was last read, in Unix nanoseconds


class ImportTable:
    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def all(self) -> dict[int, StoredImport]:
        """By id, in the order of their reading."""
        rows = self._execute("SELECT id, time, about FROM imports ORDER BY time, id")
        return {number: StoredImport(**json.loads(about), id=number, time=at) for number, at, about in rows}

    def numbered(self, number: int) -> StoredImport:
        if (found := self.all().get(number)) is None:
            raise SegueError(f"The log has no import {number}.", "unknown-import")
        return found

    def put(self, record: StoredImport) -> int:
        """Store an import as the one read last, and return its id."""
        (latest,) = self._execute("SELECT coalesce(max(time), 0) FROM imports").fetchone()
        record.time = max(time.time_ns(), latest + 1)
        about = json.dumps({key: value for key, value in asdict(record).items() if key not in ("id", "time")})
        query = "REPLACE INTO imports VALUES (?, ?, ?) RETURNING id"
        [(number,)] = self._execute(query, (record.id, record.time, about))
        record.id = number
        return int(number)

    def remove(self, number: int) -> None:
        self._execute("DELETE FROM imports WHERE id = ?", [number])

    def retold(self) -> Counter[tuple[int, int]]:
        """By import and source id, how many events it told of that another import had brought."""
        rows = self._execute(
            """SELECT retold.import, source, count(*)
               FROM retold CROSS JOIN events ON events.id = event CROSS JOIN subjects ON subjects.id = subject
               GROUP BY 1, 2"""
        )
        return Counter({(number, source): count for number, source, count in rows})

    def shared_by(self) -> str:
        """Who shared what this log holds, if it is not its owner's."""
        return next((record.shared_by for record in self.all().values() if record.shared_by), "")
