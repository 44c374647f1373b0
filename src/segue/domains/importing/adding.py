"""One import, from its tables to the parts of a domain."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import polars as pl

from segue.domains.domain import About
from segue.domains.importing.datasets import Dataset
from segue.domains.importing.inputs import Input
from segue.domains.importing.items import Listed, add_tags, as_listed, read_listed, read_users
from segue.domains.importing.joining import join_rated
from segue.domains.importing.matches import count_matches, match_items
from segue.domains.importing.partitions import ZERO, Columns, Tally, spill_partition, write_scratch
from segue.domains.importing.report import DomainReport, LeftOut, counted
from segue.domains.importing.shards import Spilled, shard_count, write_shard
from segue.domains.layout import StoredDomain, matched_against, vocabulary_in, write_frame
from segue.domains.opinions import names_counts
from segue.domains.ratings import NO_VERDICT, Mapper, Scale
from segue.errors import DamagedError, Note, SegueError, UnknownNameError
from segue.progress import progress_bar
from segue.storage import Edit, Home

_NOTED_TABLES = 10  # a folder may hold thousands of parts, all alike


@dataclass
class DomainImport:
    home: Home
    edit: Edit
    name: str
    scratch: Path
    mapper: Mapper
    wordnet: Path | None
    keep_zeros: bool
    notes: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    def run(self, dataset: Dataset, about: About, scale: Scale | None) -> DomainReport:
        key, tally, heading = f"domain/{self.name}", Tally(), ""
        listed = read_listed(dataset.items) if dataset.items else Listed(pl.DataFrame(), [], {})
        items = self._noted(as_listed(listed.items), listed.notes)
        users = self._noted(*read_users(dataset.users)) if dataset.users else None
        if dataset.ratings:
            columns = Columns.of(dataset.ratings[0], with_items=dataset.items is not None)
            tally, heading = self._spill(dataset.ratings, columns), columns.headings.get("rating", "")
            about = replace(about, scale=scale or self._detect_scale(tally, heading))
            kept, rated = self._counted_rows(tally, about.scale)
            items, keys, unlisted = join_rated(items, rated, columns, dataset)
            self.left_out += unlisted
        if dataset.tags:
            items = self._noted(*add_tags(items, dataset.tags))
        items, matches = self._match(self._keep_corrections(items), about.kind)

        replaced = key in self.edit
        self.edit.drop(key)
        if dataset.ratings:
            about = self._write_shards(items, keys, tally, kept, about)
        if users is not None:
            write_frame(self.edit, f"{key}/users", users)
        against = matched_against(items, vocabulary_in(self.edit), self.home)
        write_frame(self.edit, f"{key}/matches", matches, against=against)
        spread = tally.spread
        span = spread.span(about.scale, heading)
        write_frame(
            self.edit,
            key,
            items,
            about=vars(about),
            span=span,
            headings=listed.headings,
            wordnet=str(self.wordnet or ""),
        )
        low = min(spread.low, 0) if spread.zeros and not self._drops_zeros(tally, about.scale) else spread.low
        return DomainReport(
            self.name,
            about,
            count_matches(matches),
            replaced=replaced,
            rows=tally.rows,
            column=heading,
            span=(low, spread.high) if spread.count and low != NO_VERDICT else None,
            top=span[1] if about.scale == "stars" else None,
            repeated=int(items["ratings"].sum()) - about.ratings,
            left_out=self.left_out,
            notes=self.notes,
        )

    def _noted(self, table: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
        self.notes += notes
        return table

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

    def _detect_scale(self, tally: Tally, heading: str) -> Scale:
        scale = tally.spread.scale(heading)
        if scale == "counts" and not names_counts(heading):
            self.notes.append(Note(f"The {heading} column looks like counts.", "guessed-counts"))
        return scale

    def _drops_zeros(self, tally: Tally, scale: Scale) -> bool:
        return tally.spread.zero_is_unrated(scale) and not self.keep_zeros

    def _counted_rows(self, tally: Tally, scale: Scale) -> tuple[pl.Expr, pl.DataFrame]:
        """Which of the spilled rows count as ratings, and how many each key has."""
        if not tally.spread.count:
            kept, ratings, spared = pl.lit(True), pl.col("rows"), {"rating"}
        elif self._drops_zeros(tally, scale):
            kept, ratings, spared = pl.col("rating") != 0, pl.col("valued") - pl.col("zeros"), set()
            self.notes.append(Note("Among stars, 0 was read as not rated.", "unrated-zeros"))
        else:
            kept, ratings, spared = pl.col("rating").is_not_null(), pl.col("valued"), {ZERO}
        self.left_out += [rows for column, rows in tally.blanks.items() if column not in spared]
        return kept, tally.keys.select("key", "first", ratings=ratings)

    def _keep_corrections(self, items: pl.DataFrame) -> pl.DataFrame:
        """Corrections outlive a new import, for items that still have their id and title."""
        with suppress(UnknownNameError, DamagedError):
            earlier = StoredDomain(self.edit, self.name).items.select("item", "title", "correction")
            items = items.drop("correction").join(
                earlier, on=["item", "title"], how="left", nulls_equal=True, maintain_order="left"
            )
        if kept := items["correction"].count():
            self.notes.append(f"Kept {counted(kept, 'earlier correction')}.")
        return items

    def _match(self, items: pl.DataFrame, kind: str) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The items and their matches in a draft's order, so that loading a shard need not sort it."""
        vocabulary = vocabulary_in(self.edit)
        if vocabulary is None:
            note = "There is no vocabulary yet. The next build with one will match the items."
            self.notes.append(Note(note, "no-vocabulary"))
        elif items.height > 10_000:
            logging.getLogger(__name__).info("Matching %s", counted(items.height, "item"))
        matches = match_items(items, kind, vocabulary, home=self.home, wordnet=self.wordnet)
        order = items.select(pl.arg_sort_by(matches["name"], "item")).to_series()
        return items[order], matches[order]

    def _write_shards(
        self, items: pl.DataFrame, keys: pl.DataFrame, tally: Tally, kept: pl.Expr, about: About
    ) -> About:
        numbers = keys.join(items.select("item").with_row_index("number"), on="item").drop("item")
        write_scratch(numbers, path := self.scratch / "keys.parquet")
        spilled = Spilled(tally.files, path, about.scale, kept, shard_count(tally.rows))
        paths = [self.edit.reserve(f"domain/{self.name}/ratings/{n}") for n in range(spilled.shards)]
        with progress_bar("Sorting ratings", len(paths)) as advance:
            for members, ratings in self.mapper(partial(write_shard, spilled), list(enumerate(paths))):
                about = replace(about, members=about.members + members, ratings=about.ratings + ratings)
                advance(1)
        return about
