"""Reading any table by its columns' names."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import polars as pl

from segue.errors import Note
from segue.storage.tables.archives import is_archive, unpacked
from segue.storage.tables.columns import ROW, Column, TableError, locate
from segue.storage.tables.delimited import Delimited
from segue.storage.tables.files import File, Source
from segue.storage.tables.structured import Frame, JsonTable
from segue.storage.tables.values import Converter, as_text, settle, shows_day_first
from segue.text import heading_key, shown

_TYPES = {"text": pl.String, "id": pl.String, "number": pl.Float64, "time": pl.Int64}
_JSON = re.compile(r'(?P<preamble>(?:(?:```|//|#).*\n)*)\s*(?:\[\s*)?\{\s*"')
_MOST_SAMPLED = 200  # columns


class Table:
    """A file or data frame whose header has been read. Its rows can be read any number of times.

    With no `columns`, every column is read as text. `header` names the columns of a file that has no
    header row. `day_first` settles dates such as 01/02/2024, if nothing in their column does. When
    `lenient`, a ragged or cut-off row of a delimited file is skipped, a bad number or date is null,
    and both are listed in `damaged`. A workbook or an archive gives its table with most of the columns.
    """

    def __init__(
        self,
        source: Source,
        columns: Sequence[Column | str] | None = None,
        *,
        name: str | None = None,
        header: Sequence[str] | None = None,
        day_first: bool | None = None,
        encoding: str | None = None,
        lenient: bool = False,
    ) -> None:
        self.damaged: dict[int, str] = {}  # the problem, by row
        self._lenient = lenient
        self._left_out: list[Note] = []
        self._day_first = day_first
        self._columns = [Column(column) if isinstance(column, str) else column for column in columns or ()]
        self._file: File | None = None
        self._cells: Delimited | Frame | JsonTable
        if isinstance(source, pl.LazyFrame) or hasattr(source, "dtypes"):
            self.name = name or "the table"
            self._cells = Frame(source, self.name)
        else:
            self._file = self._choose(File.of(source, name=name, encoding=encoding))
            self.name = self._file.name
            self._cells = self._open(self._file, header)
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

    @property
    def notes(self) -> list[Note]:
        """For a report: the encoding unless that is UTF-8, and any sheets that were left out."""
        text = self._file if not isinstance(self._cells, Frame) else None
        return [*(text.encoding_notes() if text else ()), *self._left_out]

    @property
    def unused(self) -> list[str]:
        """The headings of the columns that are not read."""
        used = set(map(heading_key, self.found.values()))
        return [heading for heading in self.header if heading and heading_key(heading) not in used]

    def samples(self) -> dict[str, pl.Series]:
        """For each unused column, the distinct values in the first batch."""
        places = {heading: self.header.index(heading) for heading in self.unused[:_MOST_SAMPLED]}
        if not places or (batch := next(self._cells.batches(list(places.values())), None)) is None:
            return {}
        return {
            name: as_text(batch[str(place)]).drop_nulls().unique().sort() for name, place in places.items()
        }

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
                self._day_order,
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

    def missing(
        self, what: str, remedy: str = "Add it, or rename a column to match.", cause: str = ""
    ) -> TableError:
        """The error for a column that the header lacks."""
        header = ", ".join(shown(heading) for heading in self.header[:12] if heading)
        return TableError(
            f"{self.name} has no column {what}: its header is {header or 'empty'}. {remedy}".rstrip(), cause
        )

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

    def _choose(self, file: File) -> File:
        """The file itself, or the table in it if it is an archive or a workbook."""
        if not is_archive(file):
            return file
        with unpacked(file) as members:
            keys = [column.headings for column in self._columns]
            merits = [sum(any(map(member.has_columns, names)) for names in keys) for member in members]
            most = max(merits, default=0)
            best = [member for member, merit in zip(members, merits, strict=True) if merit == most]
            if len(best) != 1:
                held = f"several tables ({_listed(best)})" if best else "no table"
                raise file.error(f"holds {held}. Save or unpack the one to read as a file of its own.")
            (chosen,) = best
            if others := [member for member in members if member is not chosen]:
                self._left_out.append(Note(f"{chosen.name} was read, and not {_listed(others)}."))
            return File.of(chosen.read(), name=chosen.name, encoding=chosen.given_encoding)

    def _open(self, file: File, header: Sequence[str] | None) -> Delimited | Frame | JsonTable:
        """Tell the format from the content, since suffixes are often wrong."""
        if file.start.startswith(b"PAR1"):
            return Frame.of_parquet(file)
        if is_archive(file):
            raise file.error("is an archive or a workbook inside an archive. Unpack the outer one.")
        if file.is_empty:
            raise file.error("is empty. Export it again.")
        if json := _JSON.match(file.head):
            if json["preamble"]:
                raise file.error("begins with a comment or a Markdown fence, which is not JSON. Delete that.")
            return JsonTable(file)
        return Delimited(file, self._columns, header, self._reject)

    def _check_header(self) -> None:
        keys = [heading_key(heading) for heading in self.header]
        for column in self._columns:
            place = self._places.get(column.name)
            if place is None and (column.required or column.heading):
                raise self.missing(repr(column.heading or column.name))
            if place is not None and keys.count(keys[place]) > 1 and not isinstance(self._cells, JsonTable):
                raise TableError(f"{self.name} has two columns named {self.header[place]!r}. Rename one.")

    def _day_order(self) -> bool | None:
        """For a column whose own dates could be read either way: the caller's word, or another column's."""
        if self._day_first is not None:
            return self._day_first
        places = (self._places[one.name] for one in self._columns if one.type == "time" and one.name in self)
        return settle(shows_day_first, chain.from_iterable(map(self._column, places)))

    def _column(self, place: int) -> Iterator[pl.Series]:
        return (batch[str(place)] for batch in self._cells.batches([place]))

    def _convert(self, column: Column, batch: pl.DataFrame, converters: dict[str, Converter]) -> pl.Series:
        if column.name not in self._places:
            return pl.Series(column.name, dtype=_TYPES[column.type]).clear(batch.height)
        cells = pl.DataFrame([batch[ROW], batch[str(self._places[column.name])]])
        return converters[column.name].convert(column.type, cells).alias(column.name)


def read_table(
    source: Source, columns: Sequence[Column | str] | None = None, **settings: Any
) -> pl.DataFrame:
    """A whole `Table` at once."""
    return Table(source, columns, **settings).read()


def _listed(files: Sequence[File]) -> str:
    return ", ".join([*(shown(file.path.name) for file in files[:5]), *["..."] * (len(files) > 5)])
