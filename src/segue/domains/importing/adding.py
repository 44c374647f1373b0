"""A first import, or one that replaces a domain: from its tables to its parts."""

import logging
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import polars as pl

from segue.domains.corrections import corrected
from segue.domains.domain import About
from segue.domains.importing.cells import tags_by, updated
from segue.domains.importing.columns import OWN
from segue.domains.importing.datasets import Dataset
from segue.domains.importing.items import ItemsTable, add_tags, as_listed, read_listed, read_users
from segue.domains.importing.matches import count_matches, match_items
from segue.domains.importing.reading import SpilledRatings, TableLoader
from segue.domains.importing.report import DomainReport, sizes
from segue.domains.importing.shards import shard_count
from segue.domains.layout import StoredDomain, matched_against, write_frame
from segue.domains.live.store import LiveStore
from segue.domains.ratings import NO_VERDICT, Scale, Span
from segue.errors import DamagedError, Note
from segue.storage import Home
from segue.text import counted
from segue.vocabulary.graph import stored_vocabulary

_USUAL_STARS = (1.0, 5.0)
_SLOW_TO_MATCH = 10_000  # items


class DomainImport:
    def __init__(self, loader: TableLoader, home: Home, name: str, wordnet: Path | None) -> None:
        self._loader, self._edit = loader, loader.edit
        self._home, self._name, self._wordnet = home, name, wordnet
        self._vocabulary = stored_vocabulary(self._edit)

    def run(self, dataset: Dataset, about: About, scale: Scale | None) -> DomainReport:
        loader, key, store = self._loader, f"domain/{self._name}", LiveStore(self._home)
        now, replaced = store.mark(), key in self._edit
        if replaced:
            self._note_replaced()
        if events := store.count_events(self._name):
            loader.notes.append(f"Kept {counted(events, 'live event')}.")

        listed = read_listed(dataset.items) if dataset.items else ItemsTable(pl.DataFrame(), [], {})
        items, rated = loader.noted(as_listed(listed.items), listed.notes), None
        users = loader.noted(*read_users(dataset.users)) if dataset.users else None
        if dataset.ratings:
            items, rated = loader.read_ratings(dataset, items, scale)
        if dataset.tags:
            items = loader.noted(*add_tags(items, dataset.tags))
        items = corrected(items, self._home, self._name)
        if dataset.beside:
            works = read_listed(dataset.beside).items
            items = corrected(_beside(*self._match(items, about.kind), works), self._home, self._name)
        if kept := items["correction"].count():
            loader.notes.append(f"Kept {counted(kept, 'earlier correction')}.")
        if self._vocabulary is None:
            note = "There is no vocabulary yet. The next build with one will match the items."
            loader.notes.append(Note(note, "no-vocabulary"))
        items, matches = self._match(items, about.kind)

        self._edit.drop(key)
        about = replace(about, scale=rated.scale if rated else scale or "likes")
        span = _USUAL_STARS if about.scale == "stars" else (0.0, 1.0)
        if rated:
            span = rated.tally.stats.span(about.scale, rated.heading)
            shards = shard_count(rated.tally.rows)
            members, ratings = loader.write_ratings(f"{key}/ratings", rated, items, span, shards)
            about = replace(about, members=members, ratings=ratings)
        if users is not None:
            write_frame(self._edit, f"{key}/users", users)
        against = matched_against(items, self._vocabulary, self._home)
        write_frame(self._edit, f"{key}/matches", matches, against=against)
        facts = {"about": vars(about), "span": span, "imported": now, "applied": now}
        wordnet = str(self._wordnet or "")
        write_frame(self._edit, key, items, headings=listed.headings, wordnet=wordnet, **facts)
        counts, left_out, notes = count_matches(matches), loader.left_out, loader.notes
        report = DomainReport(self._name, about, counts, replaced, left_out=left_out, notes=notes)
        return self._with_rows(report, rated, span, int(items["ratings"].sum())) if rated else report

    def _with_rows(self, report: DomainReport, rated: SpilledRatings, span: Span, kept: int) -> DomainReport:
        stats, (_, top) = rated.tally.stats, span
        has_zeros = stats.zeros and not self._loader.drops_zeros(stats, rated.scale)
        low = min(stats.low, 0) if has_zeros else stats.low
        return replace(
            report,
            rows=rated.tally.rows,
            column=rated.heading,
            span=(low, stats.high) if stats.count and low != NO_VERDICT else None,
            top=top if rated.scale == "stars" else None,
            repeated=kept - report.about.ratings,
        )

    def _note_replaced(self) -> None:
        with suppress(DamagedError):  # adding it again is the remedy
            earlier = StoredDomain(self._edit, self._name)
            note = f"This replaces {sizes(earlier.imported.height, earlier.about)}."
            self._loader.notes.append(Note(note, "replaced"))

    def _match(self, items: pl.DataFrame, kind: str) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The items and their matches in a draft's order, so that loading a shard need not sort it."""
        if self._vocabulary and items.height > _SLOW_TO_MATCH:
            logging.getLogger(__name__).info("Matching %s", counted(items.height, "item"))
        matches = match_items(items, kind, self._vocabulary, home=self._home, wordnet=self._wordnet)
        order = items.select(pl.arg_sort_by(matches["name"], "item")).to_series()
        return items[order], matches[order]


def _beside(items: pl.DataFrame, matches: pl.DataFrame, works: pl.DataFrame) -> pl.DataFrame:
    """Join works, listed by article. One that is an item already fills that item's blanks."""
    works, both = as_listed(works), items.with_columns(matches["found"], matches["name"])
    others = works.join(both, left_on="article", right_on="found", how="anti", maintain_order="left")
    is_taken = pl.col("item").is_in(items["item"].implode())  # as by the film `300`
    others = others.with_columns(item=pl.when(is_taken).then("wikipedia:" + pl.col("item")).otherwise("item"))
    filling = ["creator", "text", "year", *(name for name in works.columns if name.startswith(OWN))]
    both = pl.concat([both, works.clear()], how="diagonal").join(
        works.select("article", "tags", *filling), left_on="name", right_on="article"
    )
    if f"{OWN}series" in filling:  # a title that ends in `(Dune, #2)` knows better
        is_numbered = pl.col("title").str.contains("#").fill_null(False)
        both = both.with_columns(pl.when(~is_numbered).then(f"{OWN}series_right"))
    filled = both.select(
        "item",
        *(pl.col(name).fill_null(pl.col(f"{name}_right")) for name in filling),
        tags=tags_by(owner=True).list.concat("tags_right").list.unique(maintain_order=True),
    )
    return pl.concat([updated(items, filled), others], how="diagonal")
