"""Tables whose cells have types: data frames, Parquet and JSON."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import polars as pl

from segue.storage.tables.columns import ROW, TableError, heading_key
from segue.storage.tables.files import File, next_block

BATCH_ROWS = 1 << 20


class Frame:
    """A data frame or a Parquet file."""

    separator = ""

    def __init__(self, frame: Any, name: str) -> None:
        self._name = name
        if not isinstance(frame, pl.DataFrame | pl.LazyFrame):
            frame = _from_pandas(frame)
        self._frame: pl.LazyFrame = frame.lazy()
        with self._reporting_damage():
            self.header = self._frame.collect_schema().names()

    @classmethod
    def of_parquet(cls, file: File) -> "Frame":
        if file.compressed:
            with file.binary() as stream:
                return cls(pl.scan_parquet(stream.read()), file.name)
        return cls(pl.scan_parquet(file.content, glob=False), file.name)

    def batches(self, places: Sequence[int]) -> Iterator[pl.DataFrame]:
        cells = self._frame.select(pl.nth(place).alias(str(place)) for place in places)
        with self._reporting_damage():
            yield from cells.with_row_index(ROW, 1).collect_batches(chunk_size=BATCH_ROWS)

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise TableError(f"{self._name} is cut off or damaged. Download or save it again.") from error


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Convert through NumPy, since `polars.from_pandas` needs PyArrow and rejects mixed columns."""
    if any(frame.index.names):
        frame = frame.reset_index()
    columns = []
    for name, cells in frame.items():
        if cells.dtype.kind == "M":
            values = cells.to_numpy("datetime64[ms]")
        elif cells.dtype.kind in "biuf" and not cells.hasnans:
            values = cells.to_numpy()
        else:
            values = [
                None if blank else _as_text(cell) for cell, blank in zip(cells, cells.isna(), strict=True)
            ]
        columns.append(pl.Series(str(name), values))
    return pl.DataFrame(columns)


def _as_text(cell: object) -> str | None:
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, list | tuple | np.ndarray):
        return "|".join(filter(None, map(_as_text, cell)))
    if isinstance(cell, dict):
        return json.dumps(cell, ensure_ascii=False)
    return str(cell).removesuffix(".0")


class Json:
    """JSON Lines, or one array of objects. The keys in the first block are the header."""

    separator = ""

    def __init__(self, file: File, *, array: bool) -> None:
        self._file = file
        self._array = array
        self.header = [name for name in next(self._frames()).columns if name != ROW]

    def batches(self, places: Sequence[int]) -> Iterator[pl.DataFrame]:
        for frame in self._frames():
            yield frame.select(ROW, *(self._cells(frame, place) for place in places))

    def _cells(self, frame: pl.DataFrame, place: int) -> pl.Expr:
        """One column, from every spelling of its key."""
        key = heading_key(self.header[place])
        same = [pl.nth(n) for n, name in enumerate(frame.columns) if name != ROW and heading_key(name) == key]
        return pl.coalesce(same or [pl.lit(None)]).alias(str(place))

    def _frames(self) -> Iterator[pl.DataFrame]:
        with self._file.text() as text:
            if self._array:
                yield self._tabulate(dict(enumerate(self._parse(text.read(), 1), 1)))
                return
            row = 1
            while block := next_block(text):
                yield self._parse_lines(block, row)
                row += block.count("\n")

    def _parse_lines(self, block: str, first: int) -> pl.DataFrame:
        try:
            frame = pl.read_ndjson(block.encode(), infer_schema_length=None)
            if frame.height == block.rstrip().count("\n") + 1:
                return frame.with_row_index(ROW, first)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            pass  # Polars does not say which line is at fault
        lines = enumerate(block.split("\n"), first)
        return self._tabulate({row: self._parse(line, row) for row, line in lines if line.strip()})

    def _parse(self, text: str, row: int) -> Any:
        try:
            return json.loads(text)
        except (ValueError, RecursionError) as error:
            remedy = "Put one whole object on each line or, if the file is cut off, save it again."
            row += getattr(error, "lineno", 1) - 1
            raise TableError.at(self._file.name, row, f"this is not valid JSON. {remedy}") from error

    def _tabulate(self, records: dict[int, Any]) -> pl.DataFrame:
        for row, record in records.items():
            if not isinstance(record, dict):
                raise TableError.at(self._file.name, row, 'this is not an object. Write {"column": value}.')
        keys = dict.fromkeys(key for record in records.values() for key in record)
        cells = {key: [_as_text(record.get(key)) for record in records.values()] for key in keys}
        frame = pl.DataFrame(cells, dict.fromkeys(keys, pl.String))
        return frame.with_columns(pl.Series(ROW, records.keys(), pl.UInt32))
