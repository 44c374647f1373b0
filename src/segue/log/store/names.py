"""The distinct names in a log, and what each was matched to."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from sqlite3 import Connection
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from segue.domains import Catalogue
from segue.log.events import Stance
from segue.log.names import Name, Role
from segue.log.references import Reference
from segue.log.store.columns import last_id
from segue.log.store.corrections import Correction, CorrectionTable
from segue.storage import Ints, Mask

if TYPE_CHECKING:
    from segue.matching import Match

_BATCH = 50_000
_ALTERNATIVES = 5
_nodes_by_name = WeakKeyDictionary[Catalogue, dict[str, int]]()  # looking up is half the time of a query
_FIELDS = ", ".join(Name._fields)


@dataclass(frozen=True)
class NameMatch:
    id: int
    kind: str
    name: str
    creator: str
    year: int | None
    status: str  # "matched", "doubtful", "none" or "corrected"
    article: str | None
    reason: str
    alternatives: list[str]  # best first
    events: int


class Pending(NamedTuple):
    id: int
    name: Name
    latest: int  # the year of its first event, by which the work existed, or 0


class Phrase(NamedTuple):
    text: str
    article: str | None  # what it means by itself


class NameTable:
    def __init__(self, connection: Connection, corrections: CorrectionTable) -> None:
        self._connection = connection
        self._execute = connection.execute
        self._corrections = corrections

    def size(self) -> int:
        """The length of an array that goes by name."""
        return last_id(self._connection, "names") + 1

    # Matching

    def reopen(self) -> None:
        """Have every name matched again."""
        self._execute("UPDATE names SET same = NULL")

    def reopen_mentions(self) -> None:
        """Have the phrases that were linked to an article matched again."""
        self._execute("UPDATE names SET same = NULL WHERE kind = 'mention' AND status = 'matched'")

    def drop_senses(self) -> None:
        """Take from each text the names that were found only by reading it whole."""
        senses = "SELECT id FROM names WHERE kind = 'mention' AND identifier != ''"
        self._execute(f"DELETE FROM mentions WHERE name IN ({senses})")

    def phrases(self, names: list[int]) -> dict[int, Phrase]:
        """Those of some names that were found in running text, and that nobody has corrected."""
        plain = "kind = 'mention' AND identifier = '' AND alias = '' AND status != 'corrected'"
        return self._phrases(f"id IN (SELECT value FROM json_each(?)) AND {plain}", json.dumps(names))

    def pending(self, catalogue: Catalogue) -> Iterator[list[Pending]]:
        """The names to be matched, in batches. A corrected one is too, for the items that it may be."""
        self._date_works()
        self._follow_corrections(catalogue)
        query = f"SELECT id, latest, {_FIELDS} FROM names WHERE id > ? AND same IS NULL ORDER BY id LIMIT ?"
        last = 0
        while rows := self._execute(query, (last, _BATCH)).fetchall():
            batch = [Pending(number, _current(Name(*name), catalogue), year) for number, year, *name in rows]
            last = batch[-1].id
            yield batch

    def settle(self, matches: Mapping[int, "Match"], catalogue: Catalogue) -> None:
        """Store the matches of some names, by id. A correction stands."""
        rows = (
            {
                "id": number,
                "status": match.status,
                "article": match.article or None,
                "reason": match.reason,
                "alternatives": _json([t for t in match.candidates if t != match.article][:_ALTERNATIVES]),
                "same": _json([catalogue.name(node) for node in match.same if node != match.node]),
            }
            for number, match in matches.items()
        )
        self._connection.executemany(
            """UPDATE names SET same = :same, alternatives = :alternatives,
                   status = iif(status = 'corrected', status, :status),
                   article = iif(status = 'corrected', article, :article),
                   reason = iif(status = 'corrected', '', :reason)
               WHERE id = :id""",
            rows,
        )

    def _date_works(self) -> None:
        self._execute(
            f"""UPDATE names SET latest = first.year, same = NULL
                FROM (
                    SELECT name, CAST(strftime('%Y', min(time), 'unixepoch') AS INTEGER) AS year
                    FROM mentions CROSS JOIN names ON names.id = name CROSS JOIN events USING (subject)
                    WHERE role = {Role.SUBJECT:d} AND kind IN ('film', 'tv', 'book')
                      AND stance <= {Stance.SEEN:d}
                    GROUP BY name
                ) AS first
                WHERE id = first.name AND latest != first.year"""
        )

    def _follow_corrections(self, catalogue: Catalogue) -> None:
        """A correction holds for the same name under another id, and for its item under another name."""
        self._corrections.spread()
        for number, (_, (meaning, _)) in self.corrections().items():
            if meaning:
                row = (meaning.current_name(catalogue), number)
                self._execute("UPDATE names SET article = ? WHERE id = ?", row)

    # Reading

    def all(self, events: Ints) -> list[NameMatch]:
        """The names that occur in any event, by a count such as `View.events_of_names`. Commonest first."""
        columns = "id, kind, text, creator, nullif(year, 0), status, article, reason, alternatives"
        rows = self._execute(f"SELECT {columns} FROM names")
        found = (
            NameMatch(number, kind, text, creator, year, status, article, reason, json.loads(others), count)
            for number, kind, text, creator, year, status, article, reason, others in rows
            if (count := int(events[number]))
        )
        return sorted(found, key=lambda match: -match.events)

    def meanings(self) -> dict[int, Phrase]:
        """Of every name, by id."""
        return self._phrases("true")

    def corrections(self) -> dict[int, tuple[Name, Correction]]:
        times = self._corrections.times()
        rows = self._execute(f"SELECT id, article, item, {_FIELDS} FROM names WHERE status = 'corrected'")
        return {
            number: (Name(*name), Correction(Reference(article, item) if article else None, times[number]))
            for number, article, item, *name in rows
        }

    def nodes(self, catalogue: Catalogue) -> Ints:
        """Each name's node, or -1."""
        nodes, known = np.full(self.size(), -1, np.int64), _nodes_by_name.setdefault(catalogue, {})
        for number, article in self._execute("SELECT id, article FROM names WHERE article IS NOT NULL"):
            if article not in known:
                known[article] = -1 if (node := catalogue.exact(article)) is None else node
            nodes[number] = known[article]
        return nodes

    def same_items(self, catalogue: Catalogue) -> dict[int, list[int]]:
        """By name, the nodes of the items that it may well be, besides its own node."""
        found: dict[int, list[int]] = {}
        for number, title, corrected, article in self._execute(
            "SELECT names.id, value, status = 'corrected', article FROM names, json_each(same)"
            " WHERE same != '[]'"
        ):
            node = catalogue.exact(title)
            if node is not None and not (corrected and _overruled(node, article, catalogue)):
                found.setdefault(number, []).append(node)
        return found

    def outcomes(self) -> tuple[Mask, set[int]]:
        """By name, whether it has an article; and the names that are in doubt."""
        found = np.isin(np.arange(self.size()), self._ids("article IS NOT NULL"))
        return found, set(self._ids("status = 'doubtful'"))

    def text(self, name: int) -> str:
        (text,) = self._execute("SELECT text FROM names WHERE id = ?", [name]).fetchone()
        return str(text)

    def of_places(self, spellings: Iterable[str]) -> list[int]:
        """The phrases and tags that are spelled in one of these ways, or matched to such an article."""
        return self._ids(
            """kind IN ('mention', 'tag') AND (
                   article IN (SELECT value FROM json_each(?1))
                   OR status != 'corrected' AND text COLLATE NOCASE IN (SELECT value FROM json_each(?1)))""",
            _json(list(spellings)),
        )

    def towns(self) -> Iterable[tuple[int, str]]:
        """Each position, with the town that it is in."""
        return self._execute("SELECT id, reason FROM names WHERE kind = 'position'")

    def drop_candidate(self, title: str) -> None:
        """Leave no trace of a title among the alternatives for other names."""
        others = "SELECT json_group_array(value) FROM json_each(alternatives) WHERE value != ?1"
        holds = "alternatives != '[]' AND ?1 IN (SELECT value FROM json_each(alternatives))"
        self._execute(f"UPDATE names SET alternatives = ({others}) WHERE {holds}", [title])

    def _phrases(self, condition: str, *parameters: str) -> dict[int, Phrase]:
        rows = self._execute(f"SELECT id, text, article FROM names WHERE {condition}", parameters)
        return {number: Phrase(text, article) for number, text, article in rows}

    def _ids(self, condition: str, *parameters: str) -> list[int]:
        return [number for (number,) in self._execute(f"SELECT id FROM names WHERE {condition}", parameters)]


def _current(name: Name, catalogue: Catalogue) -> Name:
    """An opinion is on an item, whatever that is called now."""
    if name.kind != "article" or not name.identifier:
        return name
    return Name(name.kind, Reference(name.text, name.identifier).current_name(catalogue))


def _overruled(node: int, correction: str | None, catalogue: Catalogue) -> bool:
    """A correction rules out other items, unless it names no item and they have no article."""
    meant = catalogue.exact(correction) if correction else None
    return node < len(catalogue.vocabulary) or (meant is not None and bool(catalogue.is_item[meant]))


def _json(texts: list[str]) -> str:
    return json.dumps(texts, ensure_ascii=False) if texts else "[]"
