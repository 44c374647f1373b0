"""The first half of an import: each table of ratings is read, tallied and spilled to disk by user.

`spill_partition` depends only on its argument and gives the same files each time, so a cluster can run
it anywhere that shares the folder, and again if a worker dies. It holds one batch at a time.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from segue.domains.importing.inputs import ARTICLE, ITEM, RATING, TIME, TITLE, URL, USER, YEAR, Input
from segue.domains.importing.items import title_with_year
from segue.domains.importing.report import LeftOut
from segue.domains.importing.scales import Spread
from segue.errors import SegueError
from segue.storage.atomic import atomic_write
from segue.storage.tables import ROW, Table
from segue.storage.tables.writer import disk_errors

Key = Literal["item", "article", "title", "url"]
"""The column by which ratings name their items."""

BUCKETS = 4096
_LARGEST_RATING = 1e20  # so that sums of them fit in 32-bit floats
_KEYS = {"article": ARTICLE, "item": ITEM, "title": TITLE, "url": URL}
# A member's shard is the low bits of a hash. With those bits reversed, every shard is one run of
# buckets however many shards there turn out to be, which is not known until all rows are read.
_BUCKET_OF_HASH = np.array([int(f"{low:012b}"[::-1], 2) for low in range(BUCKETS)], np.uint16)


def buckets_of(shard: int, shards: int) -> range:
    first = int(_BUCKET_OF_HASH[shard])
    return range(first, first + BUCKETS // shards)


class Columns(NamedTuple):
    """Which columns the ratings have, under their own headings."""

    key: Key
    headings: dict[str, str]

    @classmethod
    def of(cls, ratings: Input, *, with_items: bool) -> "Columns":
        table = ratings.open([replace(USER, required=False), *_KEYS.values(), RATING, TIME, YEAR])
        if "user" not in table:
            remedy = "Name the right one with --column user=NAME, or give a list with no ratings as --items."
            raise table.missing("'user'", f"{remedy} If it has no header row, use --header.")
        order = [*ratings.columns, *(["item"] if with_items else []), *_KEYS]
        key = next((name for name in order if name in _KEYS and name in table), None)
        if key is None:
            raise table.missing("'article' or 'item'", "Name the right one with --column article=NAME.")
        kept = ("user", key, "rating", "timestamp", *(["year"] if key == "title" else []))
        return cls(key, {name: table.found[name] for name in kept if name in table})  # type: ignore[arg-type]

    def open(self, ratings: Input) -> Table:
        """Every partition must have the columns of the first."""
        columns = [USER, _KEYS[self.key], RATING, TIME, *([YEAR] if self.key == "title" else [])]
        needed = [replace(column, required=column.name in self.headings) for column in columns]
        chosen = {c.name: ratings.columns[c.name] for c in columns if c.name in ratings.columns}
        table = replace(ratings, columns=chosen).open(needed)
        if "rating" in table and "rating" not in self.headings:
            raise SegueError(
                f"{table.name} has ratings, but the first table has none. Give all or none of them."
            )
        return table


class Partition(NamedTuple):
    ratings: Input
    columns: Columns
    stem: Path  # its files are this path plus a number


def _no_keys() -> pl.DataFrame:
    return pl.DataFrame(schema={"key": pl.String, "rows": pl.Int64, "valued": pl.Int64, "first": pl.UInt32})


@dataclass
class Tally:
    """What some partitions held. It grows with the number of items, never with that of ratings."""

    rows: int = 0
    spread: Spread = field(default_factory=Spread)
    keys: pl.DataFrame = field(default_factory=_no_keys)  # each item's rows, those with a value, the first
    blanks: dict[str, LeftOut] = field(default_factory=dict)  # by column
    files: list[Path] = field(default_factory=list)

    def add(self, other: "Tally") -> None:
        self.rows += other.rows
        self.spread += other.spread
        self.files += other.files
        both = pl.concat([self.keys, other.keys])
        self.keys = both.group_by("key").agg(pl.sum("rows", "valued"), pl.first("first"))
        for column, blank in other.blanks.items():
            earlier = self.blanks.get(column, blank._replace(rows=0))
            self.blanks[column] = earlier._replace(rows=earlier.rows + blank.rows)


def spill_partition(partition: Partition) -> Tally:
    table, key = partition.columns.open(partition.ratings), partition.columns.key
    tally = Tally()
    for number, batch in enumerate(table.batches()):
        path = partition.stem.with_name(f"{partition.stem.name}.{number}.parquet")
        for row in batch[ROW].filter(batch["rating"].abs() > _LARGEST_RATING).head(1):
            raise table.error(row, f"the {table.found['rating']} is impossibly large. Correct it.")
        rows, blanks = batch.height, {}
        for column in ("user", key, "rating"):
            if column in table and (count := batch[column].null_count()):
                where = f"{table.name}, row {batch[ROW].filter(batch[column].is_null())[0]}"
                blanks[column] = LeftOut(f"no {table.found[column]}", count, where)
                if column != "rating":  # if all ratings are blank, the rows are plain likes
                    batch = batch.drop_nulls(column)
        batch = batch.with_columns(key=title_with_year() if key == "title" else key)
        _write_by_bucket(batch, path)
        keys = batch.group_by("key").agg(
            rows=pl.len().cast(pl.Int64), valued=pl.count("rating").cast(pl.Int64), first=pl.first(ROW)
        )
        tally.add(Tally(rows, Spread.of(batch["rating"]), keys, blanks, [path]))
    return tally


def _write_by_bucket(batch: pl.DataFrame, path: Path) -> None:
    users = batch["user"].unique()
    hashes = np.fromiter(map(zlib.crc32, users.cast(pl.Binary).to_list()), np.uint32, len(users))
    buckets = _BUCKET_OF_HASH[hashes % BUCKETS][positions(batch["user"], users)]
    rows = batch.select("user", "key", pl.col("rating").cast(pl.Float32), "timestamp", bucket=buckets)
    write_scratch(rows[buckets.argsort(kind="stable")], path)


def write_scratch(rows: pl.DataFrame, path: Path) -> None:
    """Write Parquet in row groups small enough that a shard reads little of the others' rows."""
    with atomic_write(path) as draft, disk_errors(path):
        rows.write_parquet(draft, compression="lz4", row_group_size=1 << 14)


def positions(values: pl.Series, among: pl.Series) -> np.typing.NDArray[np.int32]:
    """The place of each value among distinct ones, or -1."""
    places = values.cast(pl.Enum(among), strict=False).to_physical()
    return places.cast(pl.Int32).fill_null(-1).to_numpy()


def partitions_of(ratings: Sequence[Input], columns: Columns, folder: Path) -> list[Partition]:
    return [Partition(table, columns, folder / str(number)) for number, table in enumerate(ratings)]
