"""What a first import and an appended one share: reading the tables, and writing the ratings as shards."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import polars as pl

from segue.domains.importing.datasets import Dataset
from segue.domains.importing.inputs import Input
from segue.domains.importing.joining import join_rated
from segue.domains.importing.partitions import ZERO, Columns, Tally, spill_partition, write_scratch
from segue.domains.importing.report import LeftOut
from segue.domains.importing.shards import Spilled, write_shard
from segue.domains.opinions import RatingStats, names_counts
from segue.domains.ratings import Scale, Span
from segue.errors import Note, SegueError
from segue.progress import progress_bar
from segue.storage import Edit
from segue.storage.threads import Mapper
from segue.text import counted

_NOTED_TABLES = 10  # a folder may hold thousands of parts, all alike


class SpilledRatings(NamedTuple):
    """Ratings that have been read and spilled to disk."""

    tally: Tally
    heading: str  # of their values, if they have any
    scale: Scale
    kept: pl.Expr  # which rows count
    keys: pl.DataFrame  # the `item` that each `key` of theirs means


@dataclass
class TableLoader:
    edit: Edit
    scratch: Path
    mapper: Mapper
    keep_zeros: bool
    notes: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    def noted(self, table: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
        self.notes += notes
        return table

    def read_ratings(
        self, dataset: Dataset, items: pl.DataFrame, scale: Scale | None
    ) -> tuple[pl.DataFrame, SpilledRatings]:
        """The items, with any that only the ratings name, and each one's number of these `ratings`."""
        columns = Columns.of(dataset.ratings[0], with_items=dataset.items is not None)
        tally, heading = self._spill(dataset.ratings, columns), columns.headings.get("rating", "")
        scale = scale or self._detect_scale(tally.stats, heading)
        kept, counts = self._counted_rows(tally, scale)
        items, keys, unlisted = join_rated(items, counts, columns, dataset)
        self.left_out += unlisted
        return items, SpilledRatings(tally, heading, scale, kept, keys)

    def write_ratings(
        self, key: str, rated: SpilledRatings, items: pl.DataFrame, span: Span, shards: int
    ) -> tuple[int, int]:
        """Write shards under a key, and count their members and ratings."""
        numbers = rated.keys.join(items.select("item").with_row_index("number"), on="item").drop("item")
        write_scratch(numbers, path := self.scratch / "keys.parquet")
        spilled = Spilled(rated.tally.files, path, rated.scale, span, rated.kept, shards)
        jobs = [(number, self.edit.reserve(f"{key}/{number}")) for number in range(shards)]
        members = ratings = 0
        with progress_bar("Sorting ratings", shards) as advance:
            for more_members, more_ratings in self.mapper(partial(write_shard, spilled), jobs):
                members, ratings = members + more_members, ratings + more_ratings
                advance(1)
        return members, ratings

    def drops_zeros(self, stats: RatingStats, scale: Scale) -> bool:
        return stats.zero_is_unrated(scale) and not self.keep_zeros

    def _spill(self, ratings: Sequence[Input], columns: Columns) -> Tally:
        partitions = [(table, self.scratch / str(n)) for n, table in enumerate(ratings)]
        tally, noted = Tally(), []
        with progress_bar("Reading ratings", len(ratings)) as advance:
            for part, notes in self.mapper(partial(spill_partition, columns), partitions):
                tally.add(part)
                noted += [notes] if notes else []
                advance(1)
        if tally.keys.is_empty():
            problem = "no row with both a user and an item" if tally.rows else "a header but no rows"
            raise SegueError(f"{ratings[0].name} has {problem}. Export it again.")
        self.notes += [note for notes in noted[:_NOTED_TABLES] for note in notes]
        if more := len(noted[_NOTED_TABLES:]):
            self.notes.append(f"There are such notes on {counted(more, 'more table')}.")
        return tally

    def _detect_scale(self, stats: RatingStats, heading: str) -> Scale:
        scale = stats.scale(heading)
        if scale == "counts" and not names_counts(heading):
            self.notes.append(Note(f"The {heading} column looks like counts.", "guessed-counts"))
        return scale

    def _counted_rows(self, tally: Tally, scale: Scale) -> tuple[pl.Expr, pl.DataFrame]:
        """Which of the spilled rows count as ratings, and how many each key has."""
        if not tally.stats.count:
            kept, ratings, spared = pl.lit(True), pl.col("rows"), {"rating"}
        elif self.drops_zeros(tally.stats, scale):
            kept, ratings, spared = pl.col("rating") != 0, pl.col("valued") - pl.col("zeros"), set()
            self.notes.append(Note("Among stars, 0 was read as not rated.", "unrated-zeros"))
        else:
            kept, ratings, spared = pl.col("rating").is_not_null(), pl.col("valued"), {ZERO}
        self.left_out += [rows for column, rows in tally.blanks.items() if column not in spared]
        return kept, tally.keys.select("key", "first", ratings=ratings)
