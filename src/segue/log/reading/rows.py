"""The rows of a CSV export."""

import re
from collections import namedtuple
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Literal

from segue.errors import SegueError
from segue.log import remedies
from segue.log.events import Event
from segue.log.reading.files import File
from segue.log.reading.formats import Outcome, Reading
from segue.storage.tables import ROW, Column, Table
from segue.storage.tables.columns import AmbiguousDatesError

AMBIGUOUS_DATES = f"its dates could be day first or month first. {remedies.DATE_ORDER}"
_SHORT_DATE = re.compile(rb'(?m)(?:^|[,;\t])"?(\d\d?)[/-](\d\d?)[/-]\d{2,4}(?="?(?:[,;\t\r]|$))')


def column(name: str, *headings: str, type: Literal["text", "id", "number", "time"] = "text") -> Column:
    """One that may be absent, since services add and drop columns over the years."""
    return Column(name, headings, type=type, required=False)


def rows(file: File, reading: Reading, columns: Sequence[Column], **settings: Any) -> Iterator[Any]:
    """Each sound row, with the columns and `row` as attributes. `settings` go to `Table`."""
    source = settings.pop("source", None) or file.read()
    settings.setdefault("day_first", reading.options.day_first)
    if settings["day_first"] is None and sum(column.type == "time" for column in columns) > 1:
        settings["day_first"] = _day_first(source)
    table = Table(source, columns, name=file.path.name, lenient=True, **settings)
    row_type: Any = namedtuple("Row", [*(column.name for column in columns), "row"])  # type: ignore[misc]
    try:
        for batch in table.batches():
            sound = batch.filter(~batch[ROW].is_in(list(table.damaged))) if table.damaged else batch
            yield from map(partial(tuple.__new__, row_type), sound.iter_rows())
    except AmbiguousDatesError as error:
        raise SegueError(AMBIGUOUS_DATES) from error
    for number, problem in sorted(table.damaged.items()):
        reading.damaged(file, f"row {number}", problem)


def _day_first(data: bytes) -> bool | None:
    """What a date in any column shows, for a column whose own dates could be read either way."""
    dates = ((int(first), int(second)) for first, second in _SHORT_DATE.findall(data))
    return next((first > 12 for first, second in dates if max(first, second) > 12), None)


def read_rows(
    file: File,
    reading: Reading,
    columns: Sequence[Column],
    convert: Callable[[Any], Outcome],
    **settings: Any,
) -> Iterator[Event]:
    return reading.each(file, rows(file, reading, columns, **settings), convert, unit="row")
