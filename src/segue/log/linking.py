"""Matching the log's names to articles, each distinct name once."""

import json
import logging
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from segue import matching
from segue.domains import Catalogue
from segue.log.names import Name
from segue.storage import Home

_RULES = 1  # raise it when matching improves enough that logs should be matched again
_BATCH = 50_000
_SAMPLE = 1 << 20


class Outcome(NamedTuple):
    status: str  # "matched", "doubtful" or "none". A row can also be "pending" or "corrected".
    article: str | None = None
    reason: str = ""
    alternatives: Sequence[str] = ()


def is_current(connection: Connection, catalogue: Catalogue) -> bool:
    """Whether the names were matched against this catalogue, or there are none."""
    stored = connection.execute("SELECT value FROM settings WHERE name = 'matched against'").fetchone()
    return stored is None or stored[0] == _fingerprint(catalogue)


def match_names(connection: Connection, catalogue: Catalogue, home: Home) -> None:
    """Match new names or, if the catalogue has changed, all that the person has not corrected."""
    execute = connection.execute
    if not is_current(connection, catalogue):
        logging.getLogger(__name__).info("The catalogue has changed: matching the log again")
        execute("UPDATE names SET status = 'pending' WHERE status != 'corrected'")
    execute("REPLACE INTO settings VALUES ('matched against', ?)", (_fingerprint(catalogue),))

    people = [name for (name,) in execute("SELECT DISTINCT name FROM people WHERE name != '' ORDER BY 1")]
    circle = (str(zlib.crc32("\n".join(people).encode())),)
    if execute("SELECT value FROM settings WHERE name = 'people'").fetchone() != circle:
        # A name that passed for a famous person's may be that of a new correspondent.
        execute("UPDATE names SET status = 'pending' WHERE kind = 'mention' AND status = 'matched'")
        execute("REPLACE INTO settings VALUES ('people', ?)", circle)

    execute(  # a correction also holds for the same name under another id
        """UPDATE names SET status = 'corrected', article = fixed.article
           FROM (SELECT * FROM names WHERE status = 'corrected') AS fixed
           WHERE names.status = 'pending' AND (names.kind, names.text, names.creator, names.year)
                 = (fixed.kind, fixed.text, fixed.creator, fixed.year)"""
    )
    resolver, last = _Resolver(catalogue, home, people), 0
    query = f"SELECT id, {', '.join(Name._fields)} FROM names WHERE id > ? AND status = 'pending'"
    while pending := execute(f"{query} ORDER BY id LIMIT ?", (last, _BATCH)).fetchall():
        last = pending[-1][0]
        for kind, group in groupby(sorted(pending, key=itemgetter(1)), itemgetter(1)):
            rows = list(group)
            outcomes = resolver.resolve(kind, [Name(*row[1:]) for row in rows])
            connection.executemany(
                "UPDATE names SET status = ?, article = ?, reason = ?, alternatives = ? WHERE id = ?",
                (
                    (*outcome[:3], json.dumps(outcome.alternatives, ensure_ascii=False), row[0])
                    for row, outcome in zip(rows, outcomes, strict=True)
                ),
            )


def _fingerprint(catalogue: Catalogue) -> str:
    """Cheap enough for every query: the vocabulary's sizes, a sample of its titles, and the items."""
    vocabulary = catalogue.vocabulary
    checksum = zlib.crc32(vocabulary.part.arrays["titles"][:_SAMPLE].data)
    for name, domain in sorted(catalogue.domains.items()):
        for data in (f"{name} {domain.about.kind}".encode(), domain.nodes.tobytes(), domain.years.tobytes()):
            checksum = zlib.crc32(data, checksum)
    return json.dumps([_RULES, vocabulary.info(), checksum])


class _Resolver:
    """Sends each kind of name to the matcher for it."""

    def __init__(self, catalogue: Catalogue, home: Home, people: Sequence[str]) -> None:
        self._catalogue = catalogue
        self._vocabulary = catalogue.vocabulary
        self._home = home
        self._people = people

    def resolve(self, kind: str, names: Sequence[Name]) -> Iterator[Outcome]:
        if kind == "article":
            return (self._node(self._catalogue.find(name.text)) for name in names)
        if kind == "mention":
            return map(self._mention, names)
        return self._places(names) if kind == "position" else self._works(kind, names)

    def _node(self, node: int | None) -> Outcome:
        return Outcome("none") if node is None else Outcome("matched", self._catalogue.name(node))

    def _mention(self, name: Name) -> Outcome:
        found = self._linker.resolve([name.alias or name.text])
        if name.alias:
            found = [mention for mention in found[1:] if mention.text in name.text]
        return self._node(found[0].number if found else None)

    def _places(self, names: Sequence[Name]) -> Iterator[Outcome]:
        gazetteer = matching.Gazetteer.open(self._home)
        latitudes, longitudes = np.array([name.text.split(",") for name in names], float).T
        nearest = gazetteer.nearest(latitudes, longitudes).tolist()
        outcomes = {-1: Outcome("none")}
        for number in set(nearest) - {-1}:
            place = gazetteer.place(number)
            outcomes[number] = self._node(place.article(self._vocabulary))._replace(reason=place.name)
        return (outcomes[number] for number in nearest)

    def _works(self, kind: str, names: Sequence[Name]) -> Iterator[Outcome]:
        queries = [
            matching.Query(name.text, name.year, name.creator, ids=tuple(name.identifier.split()))
            for name in names
        ]
        for name, query, match in zip(names, queries, self._matcher.match_all(queries, kind), strict=True):
            if match.status != "matched" and name.alias:
                second = self._matcher.match(query._replace(name=name.alias), kind)
                match = match if second.status == "none" else second
            others = [title for title in match.candidates if title != match.article]
            yield Outcome(match.status, match.article or None, match.reason, others[:5])

    @cached_property
    def _linker(self) -> "matching.Linker":
        return matching.Linker(self._vocabulary, people=self._people)

    @cached_property
    def _matcher(self) -> "matching.Matcher":
        return matching.Matcher(self._vocabulary, matching.Known.of(self._catalogue), self._home)
