"""Live events and items, read from tables."""

from typing import Any

import polars as pl

from segue.domains.importing.columns import OWN
from segue.domains.importing.inputs import ITEM, TIME, USER, Input
from segue.domains.importing.items import read_listed
from segue.domains.opinions import rating_column, rating_values
from segue.storage.tables import ROW, Column

_ID = Column("id", ("event id",), type="id", required=False)


def events_in(source: Input, domain: str) -> list[dict[str, Any]]:
    """A table of `user` and `item`, and perhaps `id`, `rating` and `timestamp`."""
    columns = [USER, Column("item", (*ITEM.aliases, "article"), type="id"), _ID, TIME]
    table = source.open([*columns, rating_column(source.open(columns), source.columns.get("rating"))])
    rows = table.read()
    table.require(rows, "user", "item")
    rows = rows.with_columns(
        pl.from_epoch("timestamp"), rating=rating_values(table, rows), domain=pl.lit(domain)
    )
    return rows.drop(ROW).to_dicts()


def items_in(source: Input) -> list[dict[str, Any]]:
    """A table of items, less its blank cells."""
    items = read_listed(source, partly=True).items.drop("ids")
    return [
        {name.removeprefix(OWN): value for name, value in row.items() if value not in (None, [])}
        for row in items.iter_rows(named=True)
    ]
