"""Adding a domain to a home, wholly or not at all."""

import logging
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

import polars as pl

from segue.domains.domain import About
from segue.domains.importing.datasets import Dataset, open_dataset
from segue.domains.importing.inputs import Input
from segue.domains.importing.items import add_tags, as_listed, read_items, read_users
from segue.domains.importing.joining import join_rated
from segue.domains.importing.matches import count_matches, match_items
from segue.domains.importing.partitions import Columns, Tally, partitions_of, spill_partition, write_scratch
from segue.domains.importing.report import LeftOut, Report, counted
from segue.domains.importing.scales import Spread, names_counts
from segue.domains.importing.shards import ShardJob, Spilled, shard_count, write_shard
from segue.domains.layout import StoredDomain, matched_against, vocabulary_in, write_frame
from segue.domains.ratings import Mapper, Scale
from segue.errors import DamagedError, SegueError, UnknownNameError
from segue.matching import kind_name
from segue.progress import progress_bar
from segue.storage import Edit, Home, HomeLike
from segue.storage.tables import Source
from segue.storage.tables.columns import shown

Given = Input | Source

_NAME = re.compile(r"\w(?:[\w .-]{0,38}\w)?")
_KINDS_IN_NAMES = ("film", "music", "book", "tv", "album", "song", "bookmark")


def add_domain(
    home: HomeLike,
    name: str,
    ratings: Given | Sequence[Given] | None = None,
    *,
    items: Given | None = None,
    tags: Given | None = None,
    users: Given | None = None,
    kind: str = "",
    community: str = "",
    scale: Scale | None = None,
    credit: str = "",
    terms: str = "",
    wordnet: str | os.PathLike[str] | None = None,
    mapper: Mapper = map,
) -> Report:
    """Import a domain, replacing any of that name. It takes effect at the next build.

    `ratings` is one or more tables, a folder of Parquet files, or the folder or archive of a known data
    set. `mapper` runs the work on each table and each shard, so that a cluster can share it.
    """
    home, name = Home(home), name.strip().lower()
    if not _NAME.fullmatch(name):
        raise SegueError(f"{shown(name)} cannot name a domain. Use up to 40 letters, digits and hyphens.")
    if scale not in (None, *get_args(Scale)):
        raise UnknownNameError.among("scale", str(scale), get_args(Scale))
    sources: list[Any] = (
        list(ratings) if isinstance(ratings, list | tuple) else [ratings] * (ratings is not None)
    )
    if not sources and items is None:
        raise SegueError("There is nothing to add. Give a table of ratings, --items or --category.")

    with home.edit() as edit, _scratch(home) as scratch:
        found = open_dataset([Input.of(source, "the ratings") for source in sources], scratch)
        given = {"items": items, "tags": tags, "users": users}
        inputs: dict[str, Any] = {k: Input.of(v, f"the {k}") for k, v in given.items() if v is not None}
        dataset = replace(found, **inputs)
        about = About(
            kind=kind_name(kind) or found.about.kind or _kind_in(name),
            community=community.strip(),
            credit=credit or found.about.credit,
            terms=terms or found.about.terms,
        )
        job = _Import(edit, name, scratch, mapper, Path(wordnet).absolute() if wordnet else None)
        return job.run(dataset, about, scale or (found.about.scale if found.about.kind else None))


def _kind_in(name: str) -> str:
    return kind_name(name) if kind_name(name) in _KINDS_IN_NAMES else ""


@contextmanager
def _scratch(home: Home) -> Iterator[Path]:
    """Imports take turns, so whatever is in this folder was left by a killed one."""
    shutil.rmtree(home.path / "importing", ignore_errors=True)
    try:
        yield home.folder("importing")
    finally:
        shutil.rmtree(home.path / "importing", ignore_errors=True)


@dataclass
class _Import:
    edit: Edit
    name: str
    scratch: Path
    mapper: Mapper
    wordnet: Path | None
    notes: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    def run(self, dataset: Dataset, about: About, scale: Scale | None) -> Report:
        key, tally = f"domain/{self.name}", Tally()
        items = self._read_items(dataset.items)
        users = read_users(dataset.users) if dataset.users else None
        if dataset.ratings:
            columns = Columns.of(dataset.ratings[0], with_items=dataset.items is not None)
            tally = self._spill(dataset.ratings, columns)
            items, keys, unlisted = join_rated(items, tally, columns, dataset)
            self.left_out += unlisted
            about = replace(
                about, scale=scale or self._detect_scale(tally.spread, columns.headings.get("rating", ""))
            )
        if dataset.tags:
            items, unused = add_tags(items, dataset.tags)
            if unused:
                self.notes.append(f"Left out {counted(unused, 'tag')} of items that are not listed.")
        items, matches = self._match(self._keep_corrections(items), about.kind)

        replaced = key in self.edit
        self.edit.drop(key)
        if dataset.ratings:
            about = self._write_shards(items, keys, tally, about)
        if users is not None:
            write_frame(self.edit, f"{key}/users", users)
        against = matched_against(items, vocabulary_in(self.edit), Home(self.edit.folder.parent))
        write_frame(self.edit, f"{key}/matches", matches, against=against)
        wordnet, span = str(self.wordnet or ""), tally.spread.span(about.scale)
        write_frame(self.edit, key, items, about=vars(about), span=span, wordnet=wordnet)
        return Report(
            self.name,
            about,
            count_matches(matches),
            replaced=replaced,
            rows=tally.rows,
            span=(tally.spread.low, tally.spread.high) if tally.spread.count else None,
            repeated=int(items["ratings"].sum()) - about.ratings,
            left_out=self.left_out,
            notes=self.notes,
        )

    def _read_items(self, source: Input | None) -> pl.DataFrame:
        if source is None:
            return as_listed(pl.DataFrame())
        items, repeats = read_items(source)
        if repeats:
            self.notes.append(f"Merged {counted(repeats, 'row')} that listed an item again.")
        return items

    def _spill(self, ratings: Sequence[Input], columns: Columns) -> Tally:
        tally = Tally()
        with progress_bar("Reading ratings", len(ratings)) as advance:
            for part in self.mapper(spill_partition, partitions_of(ratings, columns, self.scratch)):
                tally.add(part)
                advance(1)
        if tally.keys.is_empty():
            problem = "no row with both a user and an item" if tally.rows else "a header but no rows"
            raise SegueError(f"{ratings[0].label} has {problem}. Export it again.")
        self.left_out += [
            out for column, out in tally.blanks.items() if column != "rating" or tally.spread.count
        ]
        return tally

    def _detect_scale(self, spread: Spread, heading: str) -> Scale:
        scale = spread.scale(heading)
        if scale == "counts" and not names_counts(heading):
            self.notes.append(
                f"If the {heading} column holds stars, check its highest and use --scale stars."
            )
        return scale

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
            advice = "Import one with `segue vocab`, and `segue build` will match the items to it."
            self.notes.append(f"There is no vocabulary yet. {advice}")
        elif items.height > 10_000:
            logging.getLogger(__name__).info("Matching %s", counted(items.height, "item"))
        matches = match_items(
            items, kind, vocabulary, home=Home(self.edit.folder.parent), wordnet=self.wordnet
        )
        order = (
            pl.DataFrame([matches["name"], items["item"]]).select(pl.arg_sort_by("name", "item")).to_series()
        )
        return items[order], matches[order]

    def _write_shards(self, items: pl.DataFrame, keys: pl.DataFrame, tally: Tally, about: About) -> About:
        numbers = keys.join(items.select("item").with_row_index("number"), on="item").drop("item")
        write_scratch(numbers, path := self.scratch / "keys.parquet")
        spilled = Spilled(tally.files, path, about.scale, tally.spread.count > 0, shard_count(tally.rows))
        paths = (self.edit.reserve(f"domain/{self.name}/ratings/{n}") for n in range(spilled.shards))
        jobs = [ShardJob(spilled, number, path) for number, path in enumerate(paths)]
        with progress_bar("Sorting ratings", len(jobs)) as advance:
            for size in self.mapper(write_shard, jobs):
                about = replace(
                    about, members=about.members + size.members, ratings=about.ratings + size.ratings
                )
                advance(1)
        return about
