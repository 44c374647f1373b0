"""Joining the items that ratings name to those that the table of items lists."""

from typing import NamedTuple

import polars as pl

from segue.domains.importing.datasets import Dataset
from segue.domains.importing.inputs import THINGS
from segue.domains.importing.items import as_listed, title_with_year
from segue.domains.importing.partitions import Columns, Tally
from segue.domains.importing.report import LeftOut, counted
from segue.errors import SegueError
from segue.storage.tables.columns import shown


class Joined(NamedTuple):
    items: pl.DataFrame  # with their numbers of ratings
    keys: pl.DataFrame  # the `item` that each `key` of the ratings means
    left_out: list[LeftOut]


def join_rated(items: pl.DataFrame, tally: Tally, columns: Columns, dataset: Dataset) -> Joined:
    """A title or article that is not listed becomes an item. An id that is not listed is left out."""
    rated = tally.keys.select("key", "first", ratings="valued" if tally.spread.count else "rows")
    keys = _keys_of(items, rated["key"], by_id=columns.key == "item")
    unlisted = rated.join(keys, on="key", how="anti").sort("first", "key")
    source, heading, left_out = dataset.ratings[0].label, columns.headings[columns.key], []
    if not _are_ids(rated["key"], columns, listed=dataset.items is not None):
        named = {"title" if columns.key == "item" else columns.key: "key"}
        added = unlisted.select(item="key", **named).join(items, on="item", how="anti")
        items = pl.concat([items, as_listed(added)])
        keys = pl.concat([keys, unlisted.select("key", item="key")])
    elif dataset.items is None:
        remedy = f"Give their titles with --items or, if they are titles, use --column article={heading}."
        raise SegueError(f"The {heading} column of {source} holds ids. {remedy}")
    elif unlisted.height:
        first = f"{heading} {shown(unlisted['key'][0])}, row {unlisted['first'][0]}"
        if unlisted.height == rated.height:
            problem = f"No {heading} of {source} is in {dataset.items.label} (first: {first})."
            raise SegueError(f"{problem} Check the files, or name the ids with --items-column item=NAME.")
        reason = f"{counted(unlisted.height, 'item')} not in {dataset.items.label}"
        left_out.append(LeftOut(reason, int(unlisted["ratings"].sum()), first))
    counts = keys.join(rated, on="key").group_by("item").agg(pl.sum("ratings"))
    items = items.drop("ratings").join(counts, on="item", how="left", maintain_order="left")
    return Joined(as_listed(items), keys, left_out)


def _keys_of(items: pl.DataFrame, used: pl.Series, *, by_id: bool) -> pl.DataFrame:
    """The items' ids or, for ratings that use no ids, the column of the items that has most of their keys."""
    columns = [pl.col("item"), pl.col("article"), title_with_year(), pl.col("title"), pl.col("url")]
    choices = [items.select(column.alias("key"), "item") for column in columns[: 1 if by_id else None]]
    best = max(choices, key=lambda keys: used.is_in(keys["key"].implode()).sum())
    return best.drop_nulls("key").unique("key", keep="first")


def _are_ids(keys: pl.Series, columns: Columns, *, listed: bool) -> bool:
    """Whether the ratings name items by ids, such as `42` or `sku-42`, rather than by title or address."""
    heading = columns.headings[columns.key].lower()
    if columns.key != "item":
        return columns.key == "title" and heading in THINGS and keys.str.contains(r"^\d+$").all()
    if listed or heading.endswith("id"):
        return True
    return 2 * keys.str.contains(r"^[^\s/]*\d[^\s/]*$").sum() > len(keys)
