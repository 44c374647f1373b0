"""A person's review of a domain's matches."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import polars as pl

from segue.domains.corrections import save_corrections
from segue.domains.importing.items import NO_ARTICLE
from segue.domains.importing.matches import count_matches
from segue.domains.importing.report import MatchCounts
from segue.domains.layout import StoredDomain
from segue.errors import SegueError
from segue.storage import Home, HomeLike, Snapshot
from segue.storage.tables import ROW, Column, Source, Table, TableError, write_table
from segue.text import shown
from segue.vocabulary.graph import stored_vocabulary

_CORRECTIONS = [Column("item", type="id"), Column("article"), Column("status", required=False)]


class Corrected(NamedTuple):
    changed: int
    unknown: list[str]  # articles that the vocabulary lacks: perhaps misspelled
    matches: MatchCounts


def review_domain(home: HomeLike, name: str, *, everything: bool = False) -> pl.DataFrame:
    """The items that need a person's eye, most rated first, with an `article` column to fill in."""

    def read(snapshot: Snapshot) -> pl.DataFrame:
        domain = StoredDomain(snapshot, name)
        return domain.items.hstack(domain.matches(stored_vocabulary(snapshot)))

    rows = Home(home).read(read)
    if not everything:
        rows = rows.filter(pl.col("status") != "matched", pl.col("correction").is_null())
    return rows.sort("ratings", descending=True, maintain_order=True).select(
        *("item", "title", "year", "creator", "ratings"),
        pl.col("status").cast(pl.String),
        _current_article().alias("article"),
        "candidates",
        "reason",
    )


def write_review(home: HomeLike, name: str, rows: pl.DataFrame, path: Path) -> None:
    """Write a review. It replaces a file only if that is an earlier review with nothing still to apply."""

    def is_spent(snapshot: Snapshot) -> bool:
        try:
            table = Table(path, _CORRECTIONS)
            is_review = set(table.header) <= set(rows.columns)
            return is_review and not _chosen(StoredDomain(snapshot, name), table).count()
        except TableError:
            return False

    path = path.expanduser()
    if path.is_file() and path.stat().st_size and not Home(home).read(is_spent):
        problem = f"{path} holds work that would be lost. Apply it as corrections, or name another file."
        raise SegueError(problem, "would-overwrite")
    write_table(path, rows)


def correct_domain(home: HomeLike, name: str, corrections: Source) -> Corrected:
    """Give items the articles in a table of `item` and `article`. `-` means that an item has none."""
    table = Table(corrections, _CORRECTIONS)
    with Home(home).edit() as edit:
        domain = StoredDomain(edit, name)
        chosen = _chosen(domain, table)
        domain.items = domain.items.with_columns(correction=chosen.fill_null(domain.items["correction"]))
        edit.afterwards.append(partial(save_corrections, domain.items, domain.home, domain.name))
        matches = domain.matches(stored_vocabulary(edit))
    unknown = matches["found"].filter((matches["status"] != "matched") & (chosen != NO_ARTICLE))
    return Corrected(chosen.count(), unknown.to_list(), count_matches(matches))


def _chosen(domain: StoredDomain, table: Table) -> pl.Series:
    """For each item, the article that the table gives it, if that is a change."""
    rows = table.read()
    table.require(rows, "item")
    emptied = pl.when(pl.col("status") == "matched").then(pl.lit(NO_ARTICLE))
    rows = rows.select("item", ROW, chosen=pl.col("article").fill_null(emptied)).drop_nulls("chosen")
    for item, row, _ in rows.join(domain.items, on="item", how="anti").sort(ROW).head(1).rows():
        raise table.error(row, f"{domain.name} has no item {shown(item)}. Keep the ids of the review.")
    listed = domain.items.hstack(domain.matches(stored_vocabulary(domain.snapshot)))
    both = listed.join(rows.unique("item", keep="last"), on="item", how="left", maintain_order="left")
    chosen = pl.col("chosen")
    is_change = chosen.ne_missing(_current_article()) & chosen.ne_missing(pl.col("correction"))
    return both.select(pl.when(is_change).then("chosen")).to_series()


def _current_article() -> pl.Expr:
    refused = pl.when(pl.col("correction") == NO_ARTICLE).then("correction")
    return pl.when(pl.col("status").is_in(["matched", "unlinked"])).then("found").otherwise(refused)
