"""Reading any table by its columns' names."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import polars as pl

from segue.storage.tables.columns import ROW, Column, TableError, heading_key, locate, shown
from segue.storage.tables.delimited import Delimited
from segue.storage.tables.files import File, Source, read_stream
from segue.storage.tables.structured import Frame, Json
from segue.storage.tables.values import Converter, as_id, as_text

_TYPES = {"text": pl.String, "id": pl.String, "number": pl.Float64, "time": pl.Int64}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Table:
    """A file or data frame whose header has been read. Its rows can be read any number of times.

    With no `columns`, every column is read as text. `header` names the columns of a file that has no
    header row. `day_first` settles dates such as 01/02/2024, if nothing in their column does. When
    `lenient`, a ragged or cut-off row of a delimited file is skipped, a bad number or date is null,
    and both are listed in `damaged`.
    """

    def __init__(
        self,
        source: Source,
        columns: Sequence[Column | str] | None = None,
        *,
        name: str | None = None,
        header: Sequence[str] | None = None,
        day_first: bool | None = None,
        lenient: bool = False,
    ) -> None:
        self.damaged: dict[int, str] = {}  # the problem, by row
        self._lenient = lenient
        self.name = name or _name(source)
        self._day_first = day_first
        self._columns = [Column(column) if isinstance(column, str) else column for column in columns or ()]
        self._cells = self._open(source, header)
        self.header = list(self._cells.header)
        if columns is None:
            self._places = {heading: self.header.index(heading) for heading in self.header if heading}
            self._columns = [Column(heading) for heading in self._places]
        else:
            self._places = locate(self._columns, self.header)
            self._check_header()
        self.found = {column: self.header[place] for column, place in self._places.items()}

    def __contains__(self, column: str) -> bool:
        return column in self.found

    def batches(self, *, blanks: bool = False) -> Iterator[pl.DataFrame]:
        """The columns asked for, null where absent or blank, and `ROW`.

        Wholly blank rows are skipped. With `blanks`, those that were written on purpose are kept: a
        data frame's, and the `""` that stands for a blank in a file of one column.
        """
        if not self._places:
            return
        converters = {
            name: Converter(
                self.name,
                self.found[name],
                self._cells.separator,
                partial(self._column, place),
                self._day_first,
                self._reject,
            )
            for name, place in self._places.items()
        }
        for cells in self._cells.batches(list(self._places.values())):
            batch = pl.DataFrame([cells[ROW], *(self._convert(c, cells, converters) for c in self._columns)])
            if all(batch[name].has_nulls() for name in self._places):
                filled = pl.any_horizontal(pl.exclude(ROW).is_not_null())
                batch = batch.filter(filled | (blanks and self._is_written(cells)))
            if batch.height:
                yield batch.select(pl.exclude(ROW), ROW)

    def read(self, *, blanks: bool = False) -> pl.DataFrame:
        schema = {column.name: _TYPES[column.type] for column in self._columns} | {ROW: pl.UInt32}
        return pl.concat([pl.DataFrame(schema=schema), *self.batches(blanks=blanks)])

    def error(self, row: int, problem: str) -> TableError:
        return TableError.at(self.name, row, problem)

    def missing(self, what: str, remedy: str = "Add it, or rename a column to match.") -> TableError:
        """The error for a column that the header lacks."""
        header = ", ".join(shown(heading) for heading in self.header[:12] if heading)
        return TableError(f"{self.name} has no column {what}: its header is {header or 'empty'}. {remedy}")

    def require(self, batch: pl.DataFrame, *columns: str) -> None:
        """Stop at the first blank cell in any of these columns."""
        for column in columns:
            if batch[column].has_nulls():
                row = batch[ROW].filter(batch[column].is_null())[0]
                raise self.error(row, f"the {self.found[column]} is blank. Fill it in, or delete the row.")

    def _is_written(self, cells: pl.DataFrame) -> pl.Series | bool:
        """Whether each row is a record, however blank, as opposed to an empty line."""
        if isinstance(self._cells, Delimited):
            return len(self.header) == 1 and cells["0"].is_not_null()
        return True

    def _reject(self, row: int, problem: str) -> None:
        if not self._lenient:
            raise self.error(row, problem)
        self.damaged[row] = problem

    def _open(self, source: Source, header: Sequence[str] | None) -> Delimited | Frame | Json:
        """Tell the format from the content, since suffixes are often wrong."""
        if isinstance(source, str | os.PathLike):
            file = File(Path(source).expanduser(), self.name)
        elif isinstance(source, bytes):
            file = File(source, self.name)
        elif hasattr(source, "read"):
            file = File(read_stream(source), self.name)
        elif isinstance(source, pl.LazyFrame) or hasattr(source, "dtypes"):
            return Frame(source, self.name)
        else:
            raise TableError(f"A {type(source).__name__} is not a table. Give a path or a data frame.")
        if file.magic == b"PAR1":
            return Frame.of_parquet(file)
        if file.magic in _WORKBOOKS:
            raise TableError(f"{self.name} is a workbook or an archive. Save or unpack the table as CSV.")
        with file.text() as text:
            start = text.read(4096).lstrip()
        if not start:
            raise TableError(f"{self.name} is empty. Export it again.")
        if re.match(r'(?:\[\s*)?\{\s*"', start):
            return Json(file, array=start.startswith("["))
        return Delimited(file, self._columns, header, self._reject)

    def _check_header(self) -> None:
        keys = [heading_key(heading) for heading in self.header]
        for column in self._columns:
            place = self._places.get(column.name)
            if place is None and (column.required or column.heading):
                raise self.missing(repr(column.heading or column.name))
            if place is not None and keys.count(keys[place]) > 1 and not isinstance(self._cells, Json):
                raise TableError(f"{self.name} has two columns named {self.header[place]!r}. Rename one.")

    def _column(self, place: int) -> Iterator[pl.Series]:
        return (batch[str(place)] for batch in self._cells.batches([place]))

    def _convert(self, column: Column, batch: pl.DataFrame, converters: dict[str, Converter]) -> pl.Series:
        if column.name not in self._places:
            return pl.Series(column.name, dtype=_TYPES[column.type]).clear(batch.height)
        cells, converter = batch[str(self._places[column.name])], converters[column.name]
        match column.type:
            case "text":
                cells = as_text(cells)
            case "id":
                cells = as_id(cells)
            case "number":
                cells = converter.numbers(batch.select(ROW, cells.name))
            case "time":
                cells = converter.times(batch.select(ROW, cells.name))
        return cells.alias(column.name)


def read_table(
    source: Source,
    columns: Sequence[Column | str] | None = None,
    *,
    name: str | None = None,
    header: Sequence[str] | None = None,
    day_first: bool | None = None,
) -> pl.DataFrame:
    """A whole `Table` at once."""
    return Table(source, columns, name=name, header=header, day_first=day_first).read()


def _name(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return str(getattr(source, "name", "the table")) if hasattr(source, "read") else "the table"
