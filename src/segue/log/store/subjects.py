"""What the subjects of events say in words. Each answer goes by subject id, for a `View` to select by."""

import json
from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from segue.log.events import Person
from segue.log.store.columns import last_id

Texts = Iterable[tuple[int, str]]


class StoredSubject(NamedTuple):
    title: str
    creator: str
    year: int | None
    identifier: str


class SubjectTable:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    def size(self) -> int:
        """The length of an array that goes by subject."""
        return last_id(self._connection, "subjects") + 1

    def titles(self) -> Texts:
        return self._execute("SELECT id, title FROM subjects")

    def keys(self, source: str, kind: str) -> set[str]:
        query = "SELECT key FROM subjects JOIN sources ON sources.id = source WHERE name = ? AND kind = ?"
        return {key for (key,) in self._execute(query, (source, kind))}

    def described(self, subjects: list[int]) -> dict[int, StoredSubject]:
        rows = self._execute(
            """SELECT id, title, coalesce(json_extract(about, '$.creator'), ''),
                   json_extract(about, '$.year'), coalesce(json_extract(about, '$.identifier'), '')
               FROM subjects WHERE id IN (SELECT value FROM json_each(?))""",
            [json.dumps(subjects)],
        )
        return {subject: StoredSubject(*fields) for subject, *fields in rows}

    def calendar_titles(self) -> Texts:
        return self._execute("SELECT id, title FROM subjects WHERE kind = 'event'")

    def calendar_categories(self) -> Texts:
        return self._execute(
            "SELECT subjects.id, value FROM subjects, json_each(about, '$.tags') WHERE kind = 'event'"
        )

    def calendar_venues(self) -> Texts:
        return self._execute(
            "SELECT id, json_extract(about, '$.details.location') AS venue FROM subjects"
            " WHERE kind = 'event' AND venue IS NOT NULL"
        )

    def people(self) -> dict[Person, list[int]]:
        """Each correspondent and attendee, with their subjects."""
        rows = self._execute("SELECT name, address, group_concat(subject) FROM people GROUP BY name, address")
        return {Person(name, address): list(map(int, ids.split(","))) for name, address, ids in rows}

    def people_names(self) -> list[str]:
        rows = self._execute("SELECT DISTINCT name FROM people WHERE name != '' ORDER BY name")
        return [name for (name,) in rows]

    def articles(self) -> dict[int, list[str]]:
        articles: dict[int, list[str]] = {}
        for subject, article in self._execute(
            "SELECT DISTINCT subject, article FROM mentions JOIN names ON names.id = name"
            " WHERE article IS NOT NULL ORDER BY subject, role, article"
        ):
            articles.setdefault(subject, []).append(article)
        return articles
