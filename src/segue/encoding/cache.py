"""One model's vectors, kept by a hash of their text."""

import json
import logging
import sqlite3
from collections.abc import Collection, Mapping
from hashlib import blake2b
from pathlib import Path
from typing import Self


class VectorCache:
    """An SQLite file that only saves time: when it cannot be used, the texts are simply encoded again."""

    def __init__(self, folder: Path | None, model: str) -> None:
        self._path = folder and folder / f"{model}.sqlite"
        try:
            self._connection = _connect(self._path or ":memory:")
        except sqlite3.DatabaseError as error:
            self._abandon(error)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def get(self, texts: Collection[str]) -> dict[str, bytes]:
        by_key = {_key(text): text for text in texts}
        query = "SELECT key, vector FROM vectors WHERE key IN (SELECT value FROM json_each(?))"
        try:
            rows = self._connection.execute(query, [json.dumps(list(by_key))])
            return {by_key[key]: vector for key, vector in rows}
        except sqlite3.DatabaseError as error:
            self._abandon(error)
            return {}

    def put(self, vectors: Mapping[str, bytes]) -> None:
        rows = ((_key(text), vector) for text, vector in vectors.items())
        try:
            with self._connection:
                self._connection.executemany("REPLACE INTO vectors VALUES (?, ?)", rows)
        except sqlite3.DatabaseError as error:
            self._abandon(error)

    def _abandon(self, error: sqlite3.DatabaseError) -> None:
        logging.getLogger(__name__).warning("Not using %s (%s). It is safe to delete.", self._path, error)
        self._connection = _connect(":memory:")


def _connect(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(path)
    connection.execute("CREATE TABLE IF NOT EXISTS vectors (key INTEGER PRIMARY KEY, vector BLOB NOT NULL)")
    return connection


def _key(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)
