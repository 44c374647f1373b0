"""A domain's rows: as the columns of its draft, and with later changes."""

from typing import cast

import numpy as np
import polars as pl

from segue.domains.fields import SEPARATOR, Cell
from segue.domains.importing.columns import OWN, as_vectors
from segue.domains.importing.items import LISTED, as_listed
from segue.domains.listings import SHOWN, Changes
from segue.storage import Floats
from segue.text import heading_key


def tags_by(*, owner: bool, column: str = "tags") -> pl.Expr:
    """Each item's tags, or their `taggers`, that its owner gave, or else that others did."""
    places = pl.col("taggers").list.eval(pl.arg_where((pl.element() == "") == owner))
    return pl.col(column).list.gather(places)


def cells_of(rows: pl.DataFrame, headings: dict[str, str]) -> dict[str, list[Cell]]:
    """The owner's columns. Users' tags stand in only where the owner has given none at all."""
    tags = rows.select(tags_by(owner=True)).to_series()
    tags = tags if tags.list.len().sum() else rows["tags"]
    rows = rows.with_columns(
        pl.col("year").cast(pl.String),
        tags=tags.list.unique(maintain_order=True).list.join(SEPARATOR).replace("", None),
    )
    columns = {role: rows[role] for role in SHOWN if role in headings or rows[role].count()}
    for name in filter(lambda name: name.startswith(OWN), rows.columns):
        columns.setdefault(name.removeprefix(OWN), rows[name])
    return {name: cells.to_list() for name, cells in columns.items() if name != "item"}


def embeddings_of(rows: pl.DataFrame, size: int) -> Floats | None:
    """Each item's first vector, or zeros."""
    given = rows.select("place", "embedding").drop_nulls().unique("place", keep="first")
    if given.is_empty():
        return None
    vectors = given["embedding"].explode().to_numpy().reshape(given.height, -1)
    embeddings = np.zeros((size, vectors.shape[1]), np.float32)
    embeddings[given["place"].to_numpy()] = vectors
    return embeddings


def updated(items: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """The items, in their order, with the cells that `rows` has, blank or not; and then its new ones."""
    names = {heading_key(name): name for name in items.columns if name.startswith(OWN)}
    rows = rows.rename(lambda name: names.get(heading_key(name), name) if name.startswith(OWN) else name)
    new = as_listed(rows.select("item").join(items, on="item", how="anti", maintain_order="left"))
    items = pl.concat([items, new, rows.clear()], how="diagonal_relaxed")
    if "tags" in rows:  # the owner's replace the owner's, and users' stay
        others = items.select("item", theirs=tags_by(owner=False), who=tags_by(owner=False, column="taggers"))
        given = pl.col("tags").fill_null([])
        rows = rows.join(others, on="item").select(
            pl.exclude("tags", "theirs", "who"),
            tags=given.list.concat("theirs"),
            taggers=pl.lit("").repeat_by(given.list.len()).list.concat("who"),
        )
    return items.update(rows, on="item", include_nulls=True, maintain_order="left")


def with_changes(items: pl.DataFrame, changes: Changes) -> pl.DataFrame:
    """The items with live changes. Those to an item that is neither listed nor added are passed over."""
    listed = set(items["item"].filter(items["item"].is_in(list(changes))))
    columns: dict[str, dict[str, Cell]] = {}
    for item, cells in changes.items():
        for name, cell in cells.items() if item in listed or "item" in cells else ():
            columns.setdefault(name, {})[item] = cell
    for name, cells in columns.items():
        values = _stored(name, cells, items)
        items = updated(items, pl.DataFrame({"item": list(cells), values.name: values}))
    return as_listed(items)


def _stored(column: str, cells: dict[str, Cell], items: pl.DataFrame) -> pl.Series:
    """Cells, under the name and of the type that their column has among the items."""
    texts = pl.Series(column, list(cells.values()), pl.String)
    if column == "embedding":
        vectors = as_vectors(texts)
        fitting = pl.when(vectors.list.len() == embedding_length(items)).then(vectors)
        return pl.select(fitting.alias(column)).to_series()
    if column == "tags":
        return texts.str.split(SEPARATOR)
    return texts.cast(LISTED[column]) if column in SHOWN else texts.alias(OWN + column)


def embedding_length(items: pl.DataFrame) -> int:
    return cast(int, items["embedding"].list.len().max() or 0)
