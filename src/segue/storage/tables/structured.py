"""Tables whose cells have types: data frames, Parquet and JSON."""

import io
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import polars as pl

from segue.storage.tables import records
from segue.storage.tables.columns import ROW, TableError
from segue.storage.tables.files import DAMAGED, File
from segue.storage.tables.limits import MAX_DEPTH
from segue.storage.threads import batched
from segue.text import heading_key

BATCH_ROWS = 1 << 20
_JSON_ROWS = 1 << 17  # of an array
_MANY_BRACKETS = rf"(?:[\[{{][^\[{{\n]*){{{MAX_DEPTH}}}"  # Polars' parser has no limit on depth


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
        with file.open() as stream:
            in_place = type(stream) in (io.BufferedReader, io.BytesIO)
        source = file.content if in_place and isinstance(file.content, Path | bytes) else file.read()
        return cls(pl.scan_parquet(source, glob=False), file.name)

    def batches(self, places: Sequence[int]) -> Iterator[pl.DataFrame]:
        cells = self._frame.select(pl.nth(place).alias(str(place)) for place in places)
        with self._reporting_damage():
            yield from cells.with_row_index(ROW, 1).collect_batches(chunk_size=BATCH_ROWS)

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise TableError(f"{self._name} {DAMAGED}") from error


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


class JsonTable:
    """JSON Lines, or one array of objects. The keys in the first block are the header."""

    separator = ""

    def __init__(self, file: File) -> None:
        self._file = file
        first = next(self._blocks(), ([], 0))
        objects = self._objects(*first).values()
        self.header = list(dict.fromkeys(chain.from_iterable(objects)))
        nested = [cell for row in objects for cell in row.values() if type(cell) in (dict, list)]
        for _ in range(MAX_DEPTH):
            inner = chain.from_iterable(cell.values() if type(cell) is dict else cell for cell in nested)
            nested = [cell for cell in inner if type(cell) in (dict, list)]
        if nested:
            raise file.error(f"is nested deeper than the limit of {MAX_DEPTH} levels. Export it flat.")

    def batches(self, places: Sequence[int]) -> Iterator[pl.DataFrame]:
        keys = {str(place): self.header[place] for place in places}
        for block, first in self._blocks():
            frame = _parse_flat(block, keys) if isinstance(block, str) else None
            if frame is None:
                yield _tabulate(self._objects(block, first), keys)
            else:
                yield frame.with_row_index(ROW, first)

    def _blocks(self) -> Iterator[tuple[str | list[Any], int]]:
        """Some lines, or some of an array's values, and the number of the first."""
        first = 1
        with self._file.text() as text:
            if self._file.head.startswith("["):
                for some in batched(records.array(self._file, text, self._reject), _JSON_ROWS):
                    yield some, first
                    first += len(some)
            else:
                for block in text.blocks():
                    yield block, first
                    first += block.count("\n")

    def _objects(self, block: str | list[Any], first: int) -> dict[int, dict[str, Any]]:
        rows = dict(
            records.lines(block, first, self._reject) if isinstance(block, str) else enumerate(block, first)
        )
        for row, value in rows.items():
            if not isinstance(value, dict):
                raise TableError.at(self._file.name, row, 'this is not an object. Write {"column": value}.')
        return rows

    def _reject(self, where: str, problem: str) -> NoReturn:
        raise TableError.at(self._file.name, where, f"{problem} Save it again, with one object on each line.")


def _parse_flat(block: str, keys: dict[str, str]) -> pl.DataFrame | None:
    """The quick way, for lines that each give a plain value to each key."""
    if pl.Series([block]).str.contains(_MANY_BRACKETS).item():
        return None
    with suppress(pl.exceptions.PolarsError, pl.exceptions.PanicException):
        frame = pl.read_ndjson(block.encode(), schema=dict.fromkeys(keys.values(), pl.String))
        plain = not any(cells.has_nulls() or cells.str.contains(r"^[\[{]").any() for cells in frame)
        if plain and frame.height == block.rstrip().count("\n") + 1:
            return pl.DataFrame({name: frame[key] for name, key in keys.items()})
    return None


def _tabulate(rows: dict[int, dict[str, Any]], keys: dict[str, str]) -> pl.DataFrame:
    """Each column is taken from every spelling of its key."""
    present = dict.fromkeys(chain.from_iterable(rows.values()))
    columns = [pl.Series(ROW, rows.keys(), pl.UInt32)]
    for name, key in keys.items():
        column = pl.Series(name, dtype=pl.String).clear(len(rows))
        for spelling in (other for other in present if heading_key(other) == heading_key(key)):
            cells = [_as_text(row.get(spelling)) for row in rows.values()]
            column = column.fill_null(pl.Series(cells, dtype=pl.String))
        columns.append(column)
    return pl.DataFrame(columns)
