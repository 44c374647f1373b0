"""The table of doubtful and unmatched items, and the corrections that come back in it."""

from typing import NamedTuple

import polars as pl

from segue.domains.importing.items import NO_ARTICLE
from segue.domains.importing.matches import count_matches
from segue.domains.importing.report import MatchCounts
from segue.domains.layout import StoredDomain, vocabulary_in
from segue.storage import Home, HomeLike, Snapshot
from segue.storage.tables import ROW, Column, Source, Table
from segue.storage.tables.columns import shown

_COLUMNS = [Column("item", type="id"), Column("article"), Column("status", required=False)]


class Corrected(NamedTuple):
    changed: int
    unknown: list[str]  # articles that the vocabulary lacks: perhaps misspelled
    matches: MatchCounts


def review_domain(home: HomeLike, name: str, *, everything: bool = False) -> pl.DataFrame:
    """The items that need a person's eye, most rated first, with an `article` column to fill in."""

    def read(snapshot: Snapshot) -> pl.DataFrame:
        domain = StoredDomain(snapshot, name)
        return domain.items.hstack(domain.matches(vocabulary_in(snapshot)))

    rows = Home(home).read(read)
    if not everything:
        rows = rows.filter(pl.col("status") != "matched", pl.col("correction").is_null())
    return rows.sort("ratings", descending=True, maintain_order=True).select(
        *("item", "title", "year", "creator", "ratings"),
        pl.col("status").cast(pl.String),
        _current_article().alias("article"),
        pl.col("candidates").list.join(" | "),
        "reason",
    )


def correct_domain(home: HomeLike, name: str, corrections: Source) -> Corrected:
    """Give items the articles in a table of `item` and `article`. `-` means that an item has none."""
    table = Table(corrections, _COLUMNS)
    rows = table.read()
    table.require(rows, "item")
    emptied = pl.when(pl.col("status") == "matched").then(pl.lit(NO_ARTICLE))
    rows = rows.select("item", ROW, chosen=pl.col("article").fill_null(emptied)).drop_nulls("chosen")
    with Home(home).edit() as edit:
        domain, vocabulary = StoredDomain(edit, name), vocabulary_in(edit)
        for item, row, _ in rows.join(domain.items, on="item", how="anti").sort(ROW).head(1).rows():
            remedy = "Keep the ids that `segue domain review` wrote."
            raise table.error(row, f"{domain.name} has no item {shown(item)}. {remedy}")
        listed = domain.items.hstack(domain.matches(vocabulary))
        both = listed.join(rows.unique("item", keep="last"), on="item", how="left", maintain_order="left")
        changed = both.select(
            pl.col("chosen").is_not_null() & pl.col("chosen").ne_missing(_current_article())
        )
        chosen = both["chosen"].zip_with(changed.to_series(), both["correction"])
        if count := int(changed.to_series().sum()):
            domain.replace_items(edit, domain.items.with_columns(correction=chosen))
        matches = domain.matches(vocabulary)
    unknown = matches["found"].filter(
        changed.to_series() & (matches["status"] != "matched") & (chosen != NO_ARTICLE)
    )
    return Corrected(count, unknown.to_list(), count_matches(matches))


def _current_article() -> pl.Expr:
    refused = pl.when(pl.col("correction") == NO_ARTICLE).then("correction")
    return pl.when(pl.col("status").is_in(["matched", "unlinked"])).then("found").otherwise(refused)
