"""The rows of an export that is a table, in a text file or a workbook."""

from collections import namedtuple
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Literal

from segue.log.events import Event
from segue.log.reading.formats import Format, Outcome, Reading
from segue.storage.tables import ROW, Column, File, Table


def column(name: str, *headings: str, type: Literal["text", "id", "number", "time"] = "text") -> Column:
    """One that may be absent, since services add and drop columns over the years."""
    return Column(name, headings, type=type, required=False)


def sheet(
    name: str, signs: Sequence[str], columns: Sequence[Column], convert: Callable[[Any], Outcome]
) -> Format:
    """The format of a table that has all the headings in `signs`, and whose rows each stand alone."""
    read = partial(read_rows, columns=columns, convert=convert)
    return Format(name, lambda file: file.has_columns(*signs), read)


def read_rows(
    file: File,
    reading: Reading,
    columns: Sequence[Column],
    convert: Callable[[Any], Outcome],
    **settings: Any,
) -> Iterator[Event]:
    return reading.each(file, rows(file, reading, columns, **settings), convert, unit="row")


def rows(file: File, reading: Reading, columns: Sequence[Column], **settings: Any) -> Iterator[Any]:
    """Each sound row, with the columns and `row` as attributes. `settings` go to `Table`."""
    settings.setdefault("day_first", reading.options.day_first)
    table = Table(file, columns, name=file.path.name, lenient=True, **settings)
    reading.note(*table.notes)
    row_type: Any = namedtuple("Row", [*(column.name for column in columns), "row"])  # type: ignore[misc]
    for batch in table.batches():
        sound = batch.filter(~batch[ROW].is_in(list(table.damaged))) if table.damaged else batch
        yield from map(partial(tuple.__new__, row_type), sound.iter_rows())
    for number, problem in sorted(table.damaged.items()):
        reading.damaged(file, f"row {number}", problem)
