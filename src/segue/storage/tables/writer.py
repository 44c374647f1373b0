"""Writing a table whole or not at all, in the format that its suffix names."""

import gzip
import io
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import IO, Any

import polars as pl

from segue.storage.atomic import atomic_write
from segue.storage.tables.columns import TableError
from segue.storage.tables.formulas import guarded


def write_table(path: str | os.PathLike[str], rows: pl.DataFrame | Iterable[pl.DataFrame]) -> None:
    """Write a frame, or batches with the same columns, which need not fit in memory together."""
    path = Path(path).expanduser()
    name = path.name.lower()
    write = _WRITERS.get(Path(name.removesuffix(".gz")).suffix)
    if write is None:
        raise TableError(f"Cannot write {path}. End its name in .csv, .tsv, .parquet or .jsonl.")
    if not path.parent.is_dir():
        raise TableError(f"Cannot write {path}: there is no folder {path.parent}. Make it first.")
    with (
        disk_errors(path),
        _replacing(path) as file,
        gzip.GzipFile("", "wb", 4, file) if name.endswith(".gz") else nullcontext(file) as stream,
    ):
        write(stream, [rows] if isinstance(rows, pl.DataFrame) else rows)


def csv_text(rows: pl.DataFrame) -> str:
    file = io.BytesIO()
    _write_delimited(file, [rows], separator=",")
    return file.getvalue().decode()


@contextmanager
def disk_errors(path: Path) -> Iterator[None]:
    """Polars reports a full disk in its own words, and mostly as its own error. Make it the system's."""
    try:
        yield
    except (pl.exceptions.PolarsError, OSError) as error:
        if code := re.search(r"\(os error (\d+)\)", str(error)):
            raise OSError(int(code[1]), os.strerror(int(code[1])), str(path)) from error
        raise


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    if path.exists() and (not path.is_file() or path.is_relative_to("/dev")):
        with path.open("ab") as file:  # a pipe or standard output, which a rename would destroy
            yield file
        return
    with atomic_write(path.resolve()) as draft, draft.open("wb") as file:
        yield file


def _write_delimited(file: IO[bytes], batches: Iterable[pl.DataFrame], *, separator: str) -> None:
    for number, batch in enumerate(batches):
        batch = batch.with_columns(pl.col(pl.Categorical, pl.Enum).cast(pl.String))
        batch = batch.with_columns(pl.col(pl.String).replace("", None))  # or Polars would write two quotes
        if separator == ",":
            batch = batch.with_columns(map(guarded, batch.select(pl.col(pl.String))))
            batch.columns = guarded(pl.Series(batch.columns, dtype=pl.String)).to_list()
        file.write(batch.write_csv(separator=separator, include_header=number == 0).encode())


def _write_json_lines(file: IO[bytes], batches: Iterable[pl.DataFrame]) -> None:
    for batch in batches:
        file.write(batch.write_ndjson().encode())


def _write_parquet(file: IO[bytes], batches: Iterable[pl.DataFrame]) -> None:
    """Polars cannot append to a Parquet file, so the batches wait on disk."""
    with tempfile.TemporaryDirectory() as folder:
        pieces = []
        for number, batch in enumerate(batches):
            pieces.append(Path(folder, str(number)))
            batch.write_ipc(pieces[-1], compression="lz4")
        (pl.scan_ipc(pieces) if pieces else pl.LazyFrame()).sink_parquet(file)


_WRITERS: dict[str, Callable[[Any, Iterable[pl.DataFrame]], None]] = {
    ".csv": partial(_write_delimited, separator=","),
    **dict.fromkeys((".tsv", ".txt", ""), partial(_write_delimited, separator="\t")),
    **dict.fromkeys((".jsonl", ".ndjson"), _write_json_lines),
    ".parquet": _write_parquet,
}
