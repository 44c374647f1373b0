"""The rows of a CSV export."""

from collections import namedtuple
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

from segue.log.events import Event
from segue.log.reading.files import File
from segue.log.reading.formats import Outcome, Reading
from segue.storage.tables import Column, Table


def column(name: str, *headings: str, type: Literal["text", "id", "number", "time"] = "text") -> Column:
    """One that may be absent, since services add and drop columns over the years."""
    return Column(name, headings, type=type, required=False)


def rows(file: File, reading: Reading, columns: Sequence[Column], **settings: Any) -> Iterator[Any]:
    """Each sound row, with the columns and `row` as attributes. `settings` go to `Table`."""
    settings.setdefault("day_first", reading.options.day_first)
    source = settings.pop("source", None) or file.read()
    table = Table(source, columns, name=file.path.name, lenient=True, **settings)
    row_type: Any = namedtuple("Row", [*(column.name for column in columns), "row"])  # type: ignore[misc]
    for batch in table.batches():
        yield from (row_type._make(row) for row in batch.iter_rows() if row[-1] not in table.damaged)
    for number, problem in sorted(table.damaged.items()):
        reading.damaged(file, f"row {number}", problem)


def read_rows(
    file: File,
    reading: Reading,
    columns: Sequence[Column],
    convert: Callable[[Any], Outcome],
    **settings: Any,
) -> Iterator[Event]:
    return reading.each(file, rows(file, reading, columns, **settings), convert, unit="row")
