"""Millions of strings as Polars columns, which take a third of the memory of Python's lists.

Importing this loads Polars, so modules on a query's path import it late.
"""

from collections.abc import Iterable

import numpy as np
import polars as pl

from segue.storage import Ints, Strings
from segue.storage.threads import batched

_CHUNK = 200_000


def column(strings: Iterable[str]) -> pl.Series:
    if isinstance(strings, pl.Series):
        return strings
    whole = pl.Series(dtype=pl.String)
    for chunk in batched(strings, _CHUNK):
        whole.append(pl.Series(chunk, dtype=pl.String))
    return whole.rechunk()


def in_order(strings: pl.Series) -> tuple[Strings, Ints]:
    """The strings sorted as Python sorts them, and the place that each came from. Ties keep their order."""
    ordered = strings.to_frame("text").with_row_index().sort("text", maintain_order=True)
    return packed(ordered["text"]), ordered["index"].to_numpy().astype(np.int32)


def packed(strings: pl.Series) -> Strings:
    offsets = np.concatenate([[0], strings.str.len_bytes().to_numpy().cumsum(dtype=np.int64)])
    text = bytearray()
    for start in range(0, len(strings), _CHUNK):
        text += strings.slice(start, _CHUNK).str.join().cast(pl.Binary).item()
    return Strings(offsets, np.frombuffer(text, np.uint8))


def unpacked(strings: Strings) -> tuple[Ints, pl.Series]:
    """The places of the strings that are not empty, and those strings."""
    places = np.diff(strings.offsets).nonzero()[0]
    return places, column(map(strings.__getitem__, places.tolist()))


def shortened(strings: pl.Series, length: int) -> pl.Series:
    """Each on one line, and cut to at most `length` characters, between words where it has any."""
    line = pl.first().str.replace_all(r"\s+", " ").str.strip_chars()
    cut = line.str.head(length + 1).str.replace(r" [^ ]{0,40}$", "").str.head(length)
    return (
        strings.to_frame()
        .select(pl.when(line.str.len_chars() > length).then(cut).otherwise(line))
        .to_series()
    )
