"""The second half of an import, which gathers each shard's ratings into a part; and reading such parts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from segue.domains.importing.partitions import BUCKETS, buckets_of, positions
from segue.domains.ratings import NO_VERDICT, Ratings, Scale
from segue.storage import Floats, Ints, Part, PartWriter, Ragged, Strings
from segue.storage.atomic import atomic_write

SHARD_ROWS = 1 << 22
"""The most ratings in an average shard. Writing one takes about 600 MB."""


def shard_count(rows: int) -> int:
    return min(1 << ((rows - 1) // SHARD_ROWS).bit_length(), BUCKETS)


class Spilled(NamedTuple):
    """Everything that `spill_partition` wrote, and how to read it."""

    files: Sequence[Path]
    keys: Path  # a table of each `key` that the ratings may use, and its item's `number`
    scale: Scale
    kept: pl.Expr  # which rows count
    shards: int


def write_shard(spilled: Spilled, shard: tuple[int, Path]) -> tuple[int, int]:
    """Write the shard of this number to this path, and count its members and ratings.

    Like `spill_partition`, this can run on any worker, and more than once.
    """
    number, path = shard
    buckets = buckets_of(number, spilled.shards)
    rows = (
        pl.scan_parquet(list(spilled.files), glob=False, hive_partitioning=False)
        .filter(pl.col("bucket").is_between(buckets[0], buckets[-1]))
        .filter(spilled.kept)
        .join(pl.scan_parquet(spilled.keys, glob=False), on="key", maintain_order="left")
        .select("user", "number", pl.col("rating").fill_null(1), "timestamp")
        .collect()
    )
    users = rows["user"].unique().sort()
    timed = rows["timestamp"].count() > 0
    items, values, times = _one_per_pair(
        _Rows(
            positions(rows["user"], users),
            rows["number"].to_numpy(),
            rows["rating"].to_numpy(),
            rows["timestamp"].fill_null(0).to_numpy() if timed else None,
        ),
        len(users),
        spilled.scale,
    )
    # Named as a part, so that the home sweeps away what a killed worker leaves.
    with atomic_write(path, suffix=path.suffix) as draft, PartWriter(draft) as part:
        part.add(Strings.of(users.to_list()).save("users") | items.save("items") | {"values": values})
        if times is not None:
            part.add({"times": times})
    return len(users), len(values)


@dataclass(frozen=True)
class StoredShard:
    """A shard on disk. It holds ratings of the items as they were listed, and loads them as matched."""

    part: Part
    places: Ints | None  # each listed item's place among the matched ones, or None if it is the same
    size: int
    scale: Scale
    span: tuple[float, float]
    timed: bool  # whether any shard of the domain has times

    def load(self) -> Ratings:
        arrays = self.part.arrays
        items, values, times = Ragged.load("items", arrays), arrays["values"], arrays.get("times")
        if times is None and self.timed:
            times = np.zeros(len(values), np.int64)
        if self.places is not None:
            members = np.arange(len(items), dtype=np.int32).repeat(items.lengths())
            rows = _Rows(members, self.places[items.values], values, times)
            items, values, times = _one_per_pair(rows, len(items), self.scale)
        return Ratings(Strings.load("users", arrays), items, values, times, self.size, self.scale, self.span)


class _Rows(NamedTuple):
    members: Ints
    items: Ints
    values: Floats
    times: Ints | None


def _one_per_pair(rows: _Rows, members: int, scale: Scale) -> tuple[Ragged, Floats, Ints | None]:
    """Sort by member and item. Repeated counts add up, and else the latest verdict, then the last, wins."""
    pairs = rows.members.astype(np.int64) << 32 | rows.items
    values, times = rows.values, rows.times
    if (pairs[1:] < pairs[:-1]).any():
        order = pairs.argsort(kind="stable")
        pairs, values, times = pairs[order], values[order], None if times is None else times[order]
    firsts = np.diff(pairs, prepend=-1) != 0
    if not firsts.all():
        starts = firsts.nonzero()[0]
        candidates = np.arange(len(pairs))
        rank = np.zeros(len(pairs), np.int64) if times is None else times
        if scale == "likes":
            rank = np.where(values == NO_VERDICT, np.iinfo(np.int64).min, rank)
        candidates[rank < np.maximum.reduceat(rank, starts)[firsts.cumsum() - 1]] = 0
        if times is not None:
            times = np.maximum.reduceat(times, starts)
        if scale == "counts":
            values = np.add.reduceat(values, starts)
        else:
            values = values[np.maximum.reduceat(candidates, starts)]
        pairs = pairs[starts]
    offsets = pairs.searchsorted(np.arange(members + 1, dtype=np.int64) << 32)
    return Ragged(offsets, pairs.astype(np.int32)), values, times
