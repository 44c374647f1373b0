"""A domain as it lies in the home.

    domain/NAME             its description, and its items as listed, with the user's corrections
    domain/NAME/matches     what those items matched, and in which vocabulary
    domain/NAME/ratings/N   one shard of ratings, by listed item
    domain/NAME/users       users' attributes, if there are any

Only the matches depend on the vocabulary, so a new vocabulary costs a new matching and no new import.
Tables are kept as Parquet inside a part, which gives them its checksum.
"""

import io
import logging
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from segue.domains.domain import About, Draft
from segue.domains.importing.items import as_listed
from segue.domains.importing.listing import cells_of, embeddings_of
from segue.domains.importing.matches import match_items, merge_items
from segue.domains.importing.shards import StoredShard
from segue.domains.ratings import Shard, Shards
from segue.errors import DamagedError, SegueError, UnknownNameError
from segue.matching.identifiers import IdentifierCache
from segue.matching.records import EDITION
from segue.storage import Edit, Home, Part, Snapshot
from segue.vocabulary import Vocabulary

FORMAT = 1


def write_frame(edit: Edit, key: str, frame: pl.DataFrame, **meta: Any) -> None:
    file = io.BytesIO()
    frame.write_parquet(file)
    with edit.write(key) as part:
        part.meta |= meta | {"format": FORMAT}
        part.add({"table": np.frombuffer(file.getbuffer(), np.uint8)})


def _read_frame(part: Part) -> pl.DataFrame:
    return pl.read_parquet(part.arrays["table"].tobytes())


def vocabulary_in(snapshot: Snapshot) -> Vocabulary | None:
    return Vocabulary(snapshot.open("vocabulary")) if "vocabulary" in snapshot else None


def matched_against(items: pl.DataFrame, vocabulary: Vocabulary | None, home: Home) -> list[str | int]:
    """What matches depend on: the rules, the vocabulary's file, and how many ids have been looked up."""
    if not vocabulary:
        return [EDITION]
    cache, ids = IdentifierCache(home), items["ids"].explode().drop_nulls()
    looked_up = sum(bool(cache.title(key, vocabulary.language)) for key in ids)
    return [EDITION, vocabulary.part.path.name, looked_up]


def known_name(snapshot: Snapshot, name: str) -> str:
    if f"domain/{name.strip().lower()}" not in snapshot or "/" in name:
        raise UnknownNameError.among("domain", name, snapshot.under("domain"))
    return name.strip().lower()


class StoredDomain:
    def __init__(self, snapshot: Snapshot, name: str) -> None:
        self.name = known_name(snapshot, name)
        self._snapshot = snapshot
        self._key = f"domain/{self.name}"
        self._part = snapshot.open(self._key)
        if self._part.meta["format"] > FORMAT:
            raise SegueError(f"The domain {self.name} was added by a newer Segue. Upgrade Segue to use it.")
        self.about = About(**self._part.meta["about"])

    @cached_property
    def items(self) -> pl.DataFrame:
        return as_listed(_read_frame(self._part))  # with the columns that were added since it was stored

    def replace_items(self, edit: Edit, items: pl.DataFrame) -> None:
        """Store the same items, in the same order, with other corrections."""
        write_frame(edit, self._key, items, **self._part.meta)
        edit.drop(f"{self._key}/matches")
        self.items = items

    def matches(self, vocabulary: Vocabulary | None) -> pl.DataFrame:
        """The stored matches if they are current. New ones are stored if the home is being edited."""
        key, home = f"{self._key}/matches", Home(self._snapshot.folder.parent)
        against = matched_against(self.items, vocabulary, home)
        try:
            if key in self._snapshot and (part := self._snapshot.open(key)).meta["against"] == against:
                return _read_frame(part)
        except DamagedError:
            pass  # they can be worked out again
        logging.getLogger(__name__).info("Matching the items of %s again", self.name)
        wordnet = self._part.meta["wordnet"]
        matches = match_items(
            self.items, self.about.kind, vocabulary, home=home, wordnet=Path(wordnet) if wordnet else None
        )
        if isinstance(self._snapshot, Edit):
            write_frame(self._snapshot, key, matches, against=against)
        return matches

    def draft(self, vocabulary: Vocabulary | None) -> Draft:
        items, rows = merge_items(self.items, self.matches(vocabulary), self.about.kind)
        places, headings = (
            rows.select("row", "place").sort("row")["place"].to_numpy(),
            self._part.meta.get("headings", {}),
        )
        draft = Draft(
            self.name,
            items,
            self.about,
            columns=cells_of(rows, headings),
            headings=headings,
            embeddings=embeddings_of(rows, len(items)),
        )
        numbers = sorted(self._snapshot.under(f"{self._key}/ratings"), key=int)
        parts = [self._snapshot.open(f"{self._key}/ratings/{number}") for number in numbers]
        if not parts:
            return draft
        moved = None if np.array_equal(places, np.arange(len(places))) else places
        span, timed = tuple(self._part.meta["span"]), any("times" in part.arrays for part in parts)
        shards = Shards(
            [StoredShard(part, moved, len(items), self.about.scale, span, timed) for part in parts]
        )
        about = self.about
        if len(items) < len(places):
            about = replace(about, ratings=sum(shards.map(_count_ratings)))
        return replace(draft, about=about, ratings=shards, attributes=self._attributes())

    def _attributes(self) -> dict[str, dict[str, str]]:
        if f"{self._key}/users" not in self._snapshot:
            return {}
        users = _read_frame(self._snapshot.open(f"{self._key}/users"))
        return {
            user: {name: value for name, value in zip(users.columns[1:], values, strict=True) if value}
            for user, *values in users.iter_rows()
        }


def _count_ratings(shard: Shard) -> int:
    return len(shard.load().values)
