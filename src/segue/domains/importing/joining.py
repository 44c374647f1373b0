"""Joining the items that ratings name to those that the table of items lists."""

from typing import NamedTuple

import polars as pl

from segue.domains.importing.datasets import Dataset
from segue.domains.importing.inputs import THINGS
from segue.domains.importing.items import as_listed, name_as_id, title_with_year
from segue.domains.importing.partitions import BY, Columns
from segue.domains.importing.report import LeftOut
from segue.errors import SegueError
from segue.text import counted, shown


class Joined(NamedTuple):
    items: pl.DataFrame  # with their numbers of `ratings`
    keys: pl.DataFrame  # the `item` that each `key` means
    left_out: list[LeftOut]


def join_rated(items: pl.DataFrame, rated: pl.DataFrame, columns: Columns, dataset: Dataset) -> Joined:
    """A title or article that is not listed becomes an item. An id that is not listed is left out.

    `rated` has each `key` of the ratings, its `first` row and its number of `ratings`.
    """
    keys = _keys_of(items, rated["key"], by_id=columns.key == "item")
    unlisted = rated.join(keys, on="key", how="anti").sort("first", "key")
    source, heading, left_out = dataset.ratings[0].name, columns.headings[columns.key], []
    if not _are_ids(rated["key"], columns, listed=dataset.items is not None):
        added = _as_items(unlisted, columns)
        new = added.join(items, on="item", how="anti").unique("item", keep="first")
        items = pl.concat([items, as_listed(new)], how="diagonal")
        keys = pl.concat([keys, added.select("key", "item")])
    elif dataset.items is None:
        raise SegueError(f"The {heading} column of {source} holds ids.", "ids-without-items", column=heading)
    elif unlisted.height:
        first = f"{heading} {shown(unlisted['key'][0])}, row {unlisted['first'][0]}"
        if unlisted.height == rated.height:
            problem = f"No {heading} of {source} is in {dataset.items.name} (first: {first})."
            raise SegueError(problem, "no-common-ids")
        reason = f"{counted(unlisted.height, 'item')} not in {dataset.items.name}"
        left_out.append(LeftOut(reason, int(unlisted["ratings"].sum()), first))
    counts = keys.join(rated, on="key").group_by("item").agg(pl.sum("ratings"))
    items = items.drop("ratings").join(counts, on="item", how="left", maintain_order="left")
    return Joined(as_listed(items), keys, left_out)


def _as_items(keys: pl.DataFrame, columns: Columns) -> pl.DataFrame:
    if "creator" not in columns.headings:
        named = "title" if columns.key == "item" else columns.key
        return keys.select("key", pl.col("key").alias(named), item="key")
    parts = pl.col("key").str.splitn(BY, 2).struct.rename_fields(["title", "creator"]).struct.unnest()
    rows = keys.select("key", parts, year=None, article=None, url=None)
    return rows.with_columns(item=name_as_id())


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
