"""A domain's rows, as the columns of its draft."""

import numpy as np
import polars as pl

from segue.domains.fields import SEPARATOR, Cell
from segue.domains.importing.columns import OWN
from segue.domains.importing.items import SHOWN
from segue.storage import Floats


def tags_by(*, owner: bool, column: str = "tags") -> pl.Expr:
    """Each item's tags, or their `taggers`, that its owner gave, or else that others did."""
    return pl.col(column).list.gather(
        pl.col("taggers").list.eval(pl.arg_where((pl.element() == "") == owner))
    )


def cells_of(rows: pl.DataFrame, headings: dict[str, str]) -> dict[str, list[Cell]]:
    """The owner's columns. Users' tags stand in only where the owner has given none at all."""
    tags = rows.select(tags_by(owner=True)).to_series()
    tags = tags if tags.list.len().sum() else rows["tags"]
    rows = rows.with_columns(
        pl.col("year").cast(pl.String),
        tags=tags.list.unique(maintain_order=True).list.join(SEPARATOR).replace("", None),
    )
    roles = {
        role: rows[role] for role in SHOWN if role != "item" and (role in headings or rows[role].count())
    }
    own = {name.removeprefix(OWN): rows[name] for name in rows.columns if name.startswith(OWN)}
    return {
        name: cells.to_list()
        for name, cells in (roles | {k: v for k, v in own.items() if k not in (*roles, "item")}).items()
    }


def embeddings_of(rows: pl.DataFrame, size: int) -> Floats | None:
    """Each item's first vector, or zeros."""
    given = rows.select("place", "embedding").drop_nulls().unique("place", keep="first")
    if given.is_empty():
        return None
    vectors = given["embedding"].explode().to_numpy().reshape(given.height, -1)
    embeddings = np.zeros((size, vectors.shape[1]), np.float32)
    embeddings[given["place"].to_numpy()] = vectors
    return embeddings
