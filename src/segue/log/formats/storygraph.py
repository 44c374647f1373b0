"""The StoryGraph's export."""

from collections.abc import Iterator

from segue.log.events import Event
from segue.log.reading import File, Format, Reading, values
from segue.log.reading.books import book
from segue.log.reading.rows import column, read_rows

_COLUMNS = [
    column("title"),
    column("authors", "Author"),
    column("isbn", "ISBN/UID", type="id"),
    column("stars", "Star Rating", type="number"),
    column("finished", "Last Date Read", type="time"),
    column("added", "Date Added", type="time"),
    column("shelf", "Read Status"),
    column("tags"),
    column("readings", "Read Count", type="number"),
]


def read(file: File, reading: Reading) -> Iterator[Event]:
    return read_rows(file, reading, _COLUMNS, lambda row: book("storygraph", row, values.split(row.authors)))


FORMATS = [Format("StoryGraph", lambda file: file.has_columns("Title", "Read Status", "Star Rating"), read)]
