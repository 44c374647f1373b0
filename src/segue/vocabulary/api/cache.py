"""What a wiki has already told us. It is only a cache: deleting it loses nothing but time."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from segue.errors import DamagedError, SegueError
from segue.storage import Home

_FORMAT = 2  # part of the file's name, so another release starts a file of its own
_SCHEMA = """
CREATE TABLE IF NOT EXISTS pages (
    title TEXT PRIMARY KEY, article TEXT NOT NULL, disambiguation INTEGER NOT NULL, wikidata INTEGER NOT NULL,
    links TEXT, categories TEXT NOT NULL, redirects TEXT NOT NULL, section TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS replies (question TEXT PRIMARY KEY, reply TEXT NOT NULL);
"""


class Page(NamedTuple):
    """What a title is. Lists are titles joined by `|`, which no title can contain."""

    title: str
    article: str = ""  # the title itself, or where its redirects end; empty if there is no such article
    disambiguation: bool = False
    wikidata: int = 0
    links: str | None = None  # None until its text has been read
    categories: str = ""
    redirects: str = ""  # each as `Redirect`, or as `Redirect#Section` if it leads to one
    section: str = ""  # of the article, if the title redirects to one


class Cache:
    """One SQLite file for each API address. Every reply is committed as it arrives."""

    def __init__(self, home: Home, url: str) -> None:
        self._path = (
            home.folder("cache") / f"api-{_FORMAT}-{hashlib.sha256(url.encode()).hexdigest()[:12]}.sqlite"
        )
        self._database = sqlite3.connect(self._path, timeout=60)
        with self._transaction() as database:
            database.executescript(_SCHEMA)

    def close(self) -> None:
        self._database.close()

    def pages(self, titles: Iterable[str]) -> dict[str, Page]:
        query = "SELECT * FROM pages WHERE title IN (SELECT value FROM json_each(?))"
        with self._transaction() as database:
            return {row[0]: Page(*row) for row in database.execute(query, [json.dumps(list(titles))])}

    def add(self, pages: Iterable[Page]) -> None:
        """Store pages, but never put an unread article in the place of the same one read."""
        query = """
            INSERT OR REPLACE INTO pages SELECT :title, :article, :disambiguation, :wikidata,
                :links, :categories, :redirects, :section
            WHERE :links IS NOT NULL OR NOT EXISTS (
                SELECT 1 FROM pages WHERE title = :title AND article = :article AND links IS NOT NULL
            )"""
        with self._transaction() as database:
            database.executemany(query, (page._asdict() for page in pages))

    def reply(self, question: str) -> Any:
        with self._transaction() as database:
            row = database.execute("SELECT reply FROM replies WHERE question = ?", [question]).fetchone()
        return None if row is None else json.loads(row[0])

    def add_reply(self, question: str, reply: object) -> None:
        with self._transaction() as database:
            database.execute("INSERT OR REPLACE INTO replies VALUES (?, ?)", [question, json.dumps(reply)])

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._database as database:
                yield database
        except sqlite3.OperationalError as error:
            raise SegueError(f"{self._path}: {error}. Check the disk's space and permissions.") from error
        except sqlite3.DatabaseError as error:
            raise DamagedError(f"{self._path} is damaged. It is only a cache: delete it.") from error
