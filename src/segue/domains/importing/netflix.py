"""The Netflix Prize's files, which are not quite tables."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from segue.domains.importing.inputs import TIME, USER, Input
from segue.domains.importing.partitions import write_scratch
from segue.storage.tables import ROW, Column, File, Table, TableError
from segue.storage.threads import batched

_GROUP = 100  # there is a small file for each of 17,770 films, so they are parsed together


def read_titles(titles: File) -> pl.DataFrame:
    """Lines of `id,year,title`, where the title may hold commas and is never quoted."""
    lines = titles.read_text().split("\n")
    cells = pl.Series([line for line in lines if line.strip()], dtype=pl.String).str.splitn(",", 3)
    return cells.struct.rename_fields(["item", "year", "title"]).struct.unnest()


def convert_ratings(files: Sequence[File], scratch: Path) -> list[Input]:
    """Rewrite as Parquet the files in which a line `id:` heads each film's `user,rating,date` lines."""
    size = _GROUP if len(files) > _GROUP else 1
    parts: list[Input] = []
    for group in batched(files, size):
        for batch in _read_together(group):
            write_scratch(batch, path := scratch / f"{len(parts)}.parquet")
            parts.append(Input(path, name=group[0].name))
    if not parts:
        raise TableError("The Netflix Prize's files hold no ratings. Download them again.")
    return parts


def _read_together(files: Sequence[File]) -> Iterator[pl.DataFrame]:
    if len(files) == 1:
        yield from _read(files[0])
        return
    joined = b"\n".join(file.read() for file in files)
    try:
        yield from _read(File.of(joined, name=f"{files[0].name} and the files after it"))
    except TableError:
        for file in files:  # one at a time, so that the message has the right file and row
            list(_read(file))
        raise


def _read(file: File) -> Iterator[pl.DataFrame]:
    table = Table(file, [USER, Column("rating", type="number"), TIME], header=["user", "rating", "timestamp"])
    heads = pl.col("user").str.ends_with(":")
    film = None
    for batch in table.batches():
        item = pl.when(heads).then(pl.col("user").str.strip_suffix(":")).forward_fill()
        batch = batch.with_columns(item=item.fill_null(pl.lit(film, pl.String)))
        if batch["item"].has_nulls():
            raise table.error(batch[ROW][0], "no line such as `1:` names the film. Download the file again.")
        film = batch["item"][-1]
        yield batch.remove(heads).select("user", "item", "rating", pl.from_epoch("timestamp"))
