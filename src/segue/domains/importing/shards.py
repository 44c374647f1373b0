"""The second half of an import, which gathers each shard's ratings into a part; and reading such parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import polars as pl

from segue.domains.importing.partitions import BUCKETS, buckets_of, positions
from segue.domains.merging import gather, merge, times_of
from segue.domains.ratings import ItemRatings, Ratings, Scale, Shard, Span, no_verdict
from segue.storage import Ints, Part, PartWriter
from segue.storage.atomic import atomic_write

SHARD_ROWS = 1 << 22
"""The most ratings in an average shard. Writing one takes about 600 MB."""


def shard_count(rows: int) -> int:
    return min(1 << (max(rows - 1, 0) // SHARD_ROWS).bit_length(), BUCKETS)


class Spilled(NamedTuple):
    """Everything that `spill_partition` wrote, and how to read it."""

    files: Sequence[Path]
    keys: Path  # a table of each `key` that the ratings may use, and its item's `number`
    scale: Scale
    span: Span
    kept: pl.Expr  # which rows count
    shards: int


def write_shard(spilled: Spilled, shard: tuple[int, Path]) -> tuple[int, int]:
    """Write the shard of this number to this path, and count its members and ratings.

    Like `spill_partition`, this can run on any worker, and more than once.
    """
    number, path = shard
    buckets = buckets_of(number, spilled.shards)
    unrated = 1 if spilled.scale == "likes" else no_verdict(spilled.scale, spilled.span)
    rows = (
        pl.scan_parquet(list(spilled.files), glob=False, hive_partitioning=False)
        .filter(pl.col("bucket").is_between(buckets.start, buckets.stop, closed="left"))
        .filter(spilled.kept)
        .join(pl.scan_parquet(spilled.keys, glob=False), on="key", maintain_order="left")
        .select("user", "number", pl.col("rating").fill_null(unrated), "timestamp")
        .collect()
    )
    users = rows["user"].unique().sort()
    found = ItemRatings(
        rows["number"].to_numpy(),
        rows["rating"].to_numpy(),
        rows["timestamp"].fill_null(0).to_numpy() if rows["timestamp"].count() else None,
    )
    ratings = gather(users.to_list(), positions(rows["user"], users), found, 0, spilled.scale, spilled.span)
    return write_ratings((ratings, path))


def write_ratings(job: tuple[Shard, Path]) -> tuple[int, int]:
    """Write a shard as a part, and count its members and ratings."""
    shard, path = job
    ratings = shard.load()
    # Named as a part, so that the home sweeps away what a killed worker leaves.
    with atomic_write(path, suffix=path.suffix) as draft, PartWriter(draft) as part:
        part.add(ratings.save())
    return len(ratings.users), len(ratings.values)


class Layer(NamedTuple):
    """The part of one import that holds a shard's members."""

    part: Part
    shards: int  # of that import. With fewer than the domain has now, the part holds other members too


@dataclass(frozen=True)
class StoredShard:
    """A shard on disk. It holds ratings of the items as they were listed, and loads them as matched."""

    number: int
    shards: int
    layers: Sequence[Layer]  # the first import, and any that were appended
    size: int
    scale: Scale
    span: Span
    timed: bool  # whether any shard of the domain has times
    places: Ints | None = None  # each listed item's place among the matched ones, unless it is the same
    events: Sequence[Ratings] = ()

    @property
    def is_one_part(self) -> bool:
        """Whether a part holds it just as it loads."""
        is_whole = [layer.shards for layer in self.layers] == [self.shards]
        return is_whole and self.places is None and not self.events

    def opened(self) -> Iterator[Ratings]:
        for part, shards in self.layers:
            ratings = Ratings.open(part.arrays, self.size, self.scale, self.span)
            if shards < self.shards:
                ratings = ratings.select(ratings.shard_numbers(self.shards) == self.number)
            yield ratings

    def load(self) -> Ratings:
        if self.is_one_part:
            (ratings,) = self.opened()
            return replace(ratings, times=times_of(ratings)) if self.timed else ratings
        return merge([*self.opened(), *self.events], self.size, timed=self.timed, places=self.places)
