"""The first half of an import: each table of ratings is read, tallied and spilled to disk by user.

`spill_partition` depends only on its argument and gives the same files each time, so a cluster can run
it anywhere that shares the folder, and again if a worker dies. It holds one batch at a time.
"""

import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from segue.domains.importing.inputs import (
    ARTICLE,
    CREATOR,
    ITEM,
    TIME,
    TITLE,
    URL,
    USER,
    YEAR,
    Input,
    notes_on,
)
from segue.domains.importing.items import title_with_year
from segue.domains.importing.report import LeftOut
from segue.domains.opinions import RatingStats, rating_column, rating_values
from segue.domains.ratings import LARGEST_RATING, MOST_SHARDS
from segue.errors import SegueError
from segue.storage.atomic import atomic_write
from segue.storage.tables import ROW, Table
from segue.storage.tables.writer import disk_errors

BUCKETS = MOST_SHARDS
_BITS = (BUCKETS - 1).bit_length()
_ROW_GROUP = 1 << 14
ZERO = "zero"
BY = "\x1f"  # between the title and the creator in a key
_KEYS = {"article": ARTICLE, "item": ITEM, "title": TITLE, "url": URL}
# A member's shard is the low bits of a hash. With those bits reversed, every shard is one run of
# buckets however many shards there turn out to be, which is not known until all rows are read.
_BUCKET_OF_HASH = np.array([int(f"{low:0{_BITS}b}"[::-1], 2) for low in range(BUCKETS)], np.uint16)


def buckets_of(shard: int, shards: int) -> range:
    first = int(_BUCKET_OF_HASH[shard])
    return range(first, first + BUCKETS // shards)


class Columns(NamedTuple):
    """Which columns the first table of ratings has, under its own headings. The others need the same."""

    key: str  # the one by which it names items: `item`, `article`, `title` or `url`
    headings: dict[str, str]

    @classmethod
    def of(cls, ratings: Input, *, with_items: bool) -> "Columns":
        table = ratings.open([replace(USER, required=False), *_KEYS.values(), TIME, YEAR, CREATOR])
        if "user" not in table:
            raise table.missing("'user'", "", "no-user-column")
        order = [*ratings.columns, *(["item"] if with_items else []), *_KEYS]
        key = next((name for name in order if name in _KEYS and name in table), None)
        if key is None:
            raise table.missing("'article' or 'item'", "", "no-item-column")
        kept = ["user", key, "timestamp"]
        if key == "title":  # a table of items tells its own namesakes apart
            kept += ["year"] if with_items else ["year", "creator"]
        headings = {name: table.found[name] for name in kept if name in table}
        if heading := rating_column(table, ratings.columns.get("rating")).heading:
            headings["rating"] = heading
        return cls(key, headings)

    def open(self, ratings: Input) -> Table:
        ratings.check_roles(["user", *_KEYS, "rating", "timestamp", "year", "creator"])
        columns = [USER, _KEYS[self.key], TIME, *([YEAR] if self.key == "title" else [])]
        columns += [CREATOR] if "creator" in self.headings else []
        needed = [replace(column, required=column.name in self.headings) for column in columns]
        rating = rating_column(ratings.open(needed), ratings.columns.get("rating"))
        if bool(rating.heading) != ("rating" in self.headings):
            has, other = ("ratings", "none") if rating.heading else ("no ratings", "some")
            raise SegueError(f"{ratings.name} has {has}, but the first table has {other}. Give all or none.")
        return ratings.open([*needed, rating])


_COUNTS = ("rows", "valued", "zeros")  # an item's rows, those with a rating, and those where that is 0
_KEY_COUNTS = pl.Schema({"key": pl.String(), **dict.fromkeys(_COUNTS, pl.Int64()), "first": pl.UInt32()})


@dataclass
class Tally:
    """What some partitions held. It grows with the number of items, never with that of ratings."""

    rows: int = 0
    stats: RatingStats = field(default_factory=RatingStats)
    keys: pl.DataFrame = field(default_factory=_KEY_COUNTS.to_frame)
    blanks: dict[str, LeftOut] = field(default_factory=dict)  # by column, and ZERO for ratings of 0
    files: list[Path] = field(default_factory=list)

    def add(self, other: "Tally") -> None:
        self.rows += other.rows
        self.stats += other.stats
        self.files += other.files
        both = pl.concat([self.keys, other.keys], how="vertical_relaxed")
        self.keys = both.group_by("key").agg(pl.sum(*_COUNTS), pl.first("first"))
        for column, blank in other.blanks.items():
            earlier = self.blanks.get(column, blank._replace(rows=0))
            self.blanks[column] = earlier._replace(rows=earlier.rows + blank.rows)


def spill_partition(columns: Columns, partition: tuple[Input, Path]) -> tuple[Tally, list[str]]:
    """Write a table to files that start with this path. It gives their tally, and notes for the report."""
    ratings, stem = partition
    table, key, tally = columns.open(ratings), columns.key, Tally()
    for number, batch in enumerate(table.batches()):
        path = stem.with_name(f"{stem.name}.{number}.parquet")
        batch = batch.with_columns(rating=rating_values(table, batch))
        for row in batch[ROW].filter(batch["rating"].abs() > LARGEST_RATING).head(1):
            raise table.error(row, f"the {table.found['rating']} is impossibly large. Correct it.")
        rows, blanks = batch.height, {}
        for column in ("user", key, "rating"):
            if column in table and batch[column].has_nulls():
                blanks[column] = _left_out(f"no {table.found[column]}", table, batch, batch[column].is_null())
                if column != "rating":  # if all ratings are blank, the rows are plain likes
                    batch = batch.drop_nulls(column)
        if (zero := batch["rating"] == 0).any():
            blanks[ZERO] = _left_out(f"{table.found['rating']} is 0", table, batch, zero)
        batch = batch.with_columns(key=title_with_year() if key == "title" else key)
        if "creator" in table:
            batch = batch.with_columns(key=pl.concat_str("key", "creator", separator=BY, ignore_nulls=True))
        _write_by_bucket(batch, path)
        keys = batch.group_by("key").agg(
            rows=pl.len(), valued=pl.count("rating"), zeros=pl.col("rating").eq(0).sum(), first=pl.first(ROW)
        )
        tally.add(Tally(rows, RatingStats.of(batch["rating"]), keys, blanks, [path]))
    return tally, notes_on(table)


def _left_out(reason: str, table: Table, batch: pl.DataFrame, where: pl.Series) -> LeftOut:
    rows = batch[ROW].filter(where)
    return LeftOut(reason, len(rows), f"{table.name}, row {rows[0]}")


def _write_by_bucket(batch: pl.DataFrame, path: Path) -> None:
    users = batch["user"].unique()
    hashes = np.fromiter(map(zlib.crc32, users.cast(pl.Binary).to_list()), np.uint32, len(users))
    buckets = _BUCKET_OF_HASH[hashes % BUCKETS][positions(batch["user"], users)]
    rows = batch.select("user", "key", pl.col("rating").cast(pl.Float32), "timestamp", bucket=buckets)
    write_scratch(rows[buckets.argsort(kind="stable")], path)


def write_scratch(rows: pl.DataFrame, path: Path) -> None:
    """Write Parquet in row groups small enough that a shard reads little of the others' rows."""
    with atomic_write(path, durable=False) as draft, disk_errors(path):
        rows.write_parquet(draft, compression="lz4", row_group_size=_ROW_GROUP)


def positions(values: pl.Series, among: pl.Series) -> np.typing.NDArray[np.int32]:
    """The place of each value among distinct ones, or -1."""
    places = values.cast(pl.Enum(among), strict=False).to_physical()
    return places.cast(pl.Int32).fill_null(-1).to_numpy()
