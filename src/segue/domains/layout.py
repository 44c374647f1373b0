"""A domain as it lies in the home.

    domain/NAME                         its description, and its items as listed
    domain/NAME/matches                 what those items matched, and in which vocabulary
    domain/NAME/ratings/N               one shard of ratings, by listed item
    domain/NAME/appended/K/ratings/N    likewise, of each import that was appended since the last build
    domain/NAME/users                   users' attributes, if there are any

Only the matches depend on the vocabulary, so a new vocabulary costs a new matching and no new import.
Tables are kept as Parquet inside a part, which gives them its checksum.
"""

import io
import logging
import zlib
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from segue.domains.corrections import corrected, save_corrections
from segue.domains.domain import About, Watermark
from segue.domains.fields import Cell
from segue.domains.importing.cells import with_changes
from segue.domains.importing.items import as_listed
from segue.domains.importing.matches import match_items
from segue.domains.importing.shards import Layer, StoredShard, shard_count
from segue.domains.listings import Changes
from segue.domains.live.store import LiveStore
from segue.domains.ratings import Span, shard_parts
from segue.errors import DamagedError, SegueError, UnknownNameError
from segue.matching.identifiers import IdentifierCache
from segue.matching.records import EDITION
from segue.storage import Edit, Home, Part, Snapshot
from segue.text import heading_key
from segue.vocabulary import Vocabulary

FORMAT = 1
_MATCHED_BY = ("item", "title", "article", "url", "creator", "alias", "group", "year", "tags", "correction")


def write_frame(edit: Edit, key: str, frame: pl.DataFrame, **meta: Any) -> None:
    file = io.BytesIO()
    frame.write_parquet(file)
    with edit.write(key) as part:
        part.meta |= meta | {"format": FORMAT}
        part.add({"table": np.frombuffer(file.getbuffer(), np.uint8)})


def read_frame(part: Part) -> pl.DataFrame:
    return pl.read_parquet(part.arrays["table"].tobytes())


def matched_against(items: pl.DataFrame, vocabulary: Vocabulary | None, home: Home) -> list[str | int]:
    """What matches depend on: the rules, the items, the vocabulary's file, and the ids looked up."""
    listed = zlib.crc32(items.select(_MATCHED_BY).write_ndjson().encode())
    if not vocabulary:
        return [EDITION, listed]
    cache, ids = IdentifierCache(home), items["ids"].explode().drop_nulls()
    looked_up = sum(bool(cache.title(key, vocabulary.language)) for key in ids)
    return [EDITION, listed, vocabulary.part.path.name, looked_up]


def known_name(snapshot: Snapshot, name: str) -> str:
    if f"domain/{name.strip().lower()}" not in snapshot or "/" in name:
        raise UnknownNameError.among("domain", name, snapshot.under("domain"))
    return name.strip().lower()


class StoredDomain:
    def __init__(self, snapshot: Snapshot, name: str) -> None:
        self.name = known_name(snapshot, name)
        self.snapshot, self.home = snapshot, Home(snapshot.folder.parent)
        self.key = f"domain/{self.name}"
        self._part = snapshot.open(self.key)
        self.meta = dict(self._part.meta)
        if self.meta["format"] > FORMAT:
            raise SegueError(f"The domain {self.name} was added by a newer Segue. Upgrade Segue to use it.")
        self.store = LiveStore(self.home)

    @property
    def about(self) -> About:
        return About(**self.meta["about"])

    @property
    def span(self) -> Span:
        low, top = self.meta["span"]
        return low, top

    @cached_property
    def now(self) -> Watermark:
        """The moment up to which live data is read."""
        return self.store.mark()

    def sequence_at(self, moment: str) -> int:
        """How far the store had got when the items were `imported`, or its erasures last `applied`."""
        return Watermark(*self.meta.get(moment, ())).within(self.now)

    @cached_property
    def imported(self) -> pl.DataFrame:
        """The items as they are stored, with the user's corrections."""
        items = corrected(as_listed(read_frame(self._part)), self.home, self.name)
        if isinstance(self.snapshot, Edit):
            save_corrections(items, self.home, self.name)  # any that version 0.1 kept among the items
        return items

    @cached_property
    def items(self) -> pl.DataFrame:
        """The imported items with live changes, and then those that were added live."""
        since = self.sequence_at("imported")
        changes = self._not_superseded(self.store.changes(self.name, 0, since))
        for item, cells in self.store.changes(self.name, since, self.now.sequence).items():
            changes[item] = {**changes.get(item, {}), **cells}
        if not changes:
            return self.imported
        return corrected(with_changes(self.imported, changes), self.home, self.name)

    def _not_superseded(self, earlier: Changes) -> dict[str, dict[str, Cell]]:
        """An import overrules earlier changes, except to the items and columns that it lacks."""
        if not earlier:
            return {}
        listed = set(self.imported["item"])
        filled = [cells.name for cells in self.imported if cells.dtype != pl.List and cells.count()]
        filled += [name for name in ("tags", "embedding") if self.imported[name].list.len().sum()]
        restated = set(map(heading_key, [*filled, *self.meta.get("headings", ())]))

        def standing(cells: Mapping[str, Cell]) -> dict[str, Cell]:
            return {name: cell for name, cell in cells.items() if heading_key(name) not in restated}

        return {item: standing(cells) if item in listed else dict(cells) for item, cells in earlier.items()}

    def rewrite(self, edit: Edit, items: pl.DataFrame, **meta: Any) -> None:
        """Store other items or facts. Those that were listed must keep their places."""
        self.meta |= meta
        write_frame(edit, self.key, items, **self.meta)
        self.imported = items
        vars(self).pop("items", None)

    def matches(self, vocabulary: Vocabulary | None) -> pl.DataFrame:
        """The stored matches if they are current. New ones are stored if the home is being edited."""
        key, against = f"{self.key}/matches", matched_against(self.items, vocabulary, self.home)
        try:
            if key in self.snapshot and (part := self.snapshot.open(key)).meta["against"] == against:
                return read_frame(part)
        except DamagedError:
            pass  # they can be worked out again
        logging.getLogger(__name__).info("Matching the items of %s again", self.name)
        wordnet = Path(self.meta["wordnet"]) if self.meta["wordnet"] else None
        matches = match_items(self.items, self.about.kind, vocabulary, home=self.home, wordnet=wordnet)
        if isinstance(self.snapshot, Edit):
            write_frame(self.snapshot, key, matches, against=against)
        return matches

    @property
    def appended(self) -> list[str]:
        """The keys of the ratings that were appended, in order."""
        numbers = sorted(self.snapshot.under(f"{self.key}/appended"), key=int)
        return [f"{self.key}/appended/{number}/ratings" for number in numbers]

    def shards(self, *, more: int = 0) -> list[StoredShard]:
        """The imported ratings, by listed item, in enough shards to take `more`."""
        keys = [f"{self.key}/ratings", *self.appended]
        imports = list(filter(None, (shard_parts(self.snapshot, key) for key in keys)))
        count = max([*map(len, imports), shard_count(self.about.ratings + more) if more else 1])
        timed = not imports or any("times" in part.arrays for parts in imports for part in parts)

        def shard(number: int) -> StoredShard:
            layers = [Layer(parts[number % len(parts)], len(parts)) for parts in imports]
            return StoredShard(number, count, layers, 0, self.about.scale, self.span, timed)

        return list(map(shard, range(count)))

    def users(self) -> pl.DataFrame | None:
        key = f"{self.key}/users"
        return read_frame(self.snapshot.open(key)) if key in self.snapshot else None
