"""The files and folders that a sync reads again, and the events that it must not bring back."""

import json
from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any, NamedTuple

from segue.log.store.events import digest


class SyncedPath(NamedTuple):
    path: str
    options: dict[str, Any]  # of its import
    stamps: dict[str, str]  # by file: what it looked like when it was read
    cursors: dict[str, Any]  # by file: how far it was read
    sources: Sequence[str]  # that it gave


class SyncTable:
    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def all(self) -> list[SyncedPath]:
        rows = self._execute("SELECT path, options, state FROM remembered ORDER BY path")
        return [SyncedPath(path, json.loads(options), **json.loads(state)) for path, options, state in rows]

    def paths(self) -> list[str]:
        return [synced.path for synced in self.all()]

    def put(self, synced: SyncedPath) -> None:
        state = {"stamps": synced.stamps, "cursors": synced.cursors, "sources": sorted(synced.sources)}
        row = (synced.path, json.dumps(synced.options), json.dumps(state))
        self._execute("REPLACE INTO remembered VALUES (?, ?, ?)", row)

    def remove(self, path: str) -> bool:
        """Stop syncing a path, and return whether it was synced."""
        removed = self._execute("DELETE FROM remembered WHERE path = ?", [path]).rowcount
        self._execute("DELETE FROM forgotten WHERE NOT EXISTS (SELECT 1 FROM remembered)")
        return removed > 0

    def forgotten(self) -> frozenset[int]:
        """The `digest` of each event that was erased from a synced source."""
        return frozenset(mark for (mark,) in self._execute("SELECT digest FROM forgotten"))

    def mark_forgotten(self, events: Sequence[int]) -> None:
        rows = self._execute(
            """SELECT sources.name, key, stance, slot
               FROM events JOIN subjects ON subjects.id = subject JOIN sources ON sources.id = source
               WHERE events.id IN (SELECT value FROM json_each(?))
                 AND sources.name IN (SELECT value FROM remembered, json_each(state, '$.sources'))""",
            [json.dumps(events)],
        )
        marks = json.dumps([digest(*row) for row in rows])
        self._execute("INSERT OR IGNORE INTO forgotten SELECT value FROM json_each(?)", [marks])
