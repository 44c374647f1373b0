"""Goodreads' library export."""

from collections.abc import Iterator
from typing import Any

from segue.log.events import Event
from segue.log.reading import File, Format, Reading, values
from segue.log.reading.books import book
from segue.log.reading.rows import column, read_rows

_COLUMNS = [
    column("title"),
    column("author"),
    column("isbn", type="id"),
    column("isbn13", type="id"),
    column("stars", "My Rating", type="number"),
    column("year", "Original Publication Year", type="number"),
    column("finished", "Date Read", type="time"),
    column("added", "Date Added", type="time"),
    column("shelf", "Exclusive Shelf"),
    column("tags", "Bookshelves"),
    column("readings", "Read Count", type="number"),
]


def read(file: File, reading: Reading) -> Iterator[Event]:
    return read_rows(file, reading, _COLUMNS, _book)


def _book(row: Any) -> Event:
    if (row.isbn13 or "").strip('="').isdigit():  # a spreadsheet may have made it 9.78053E+12
        row = row._replace(isbn=row.isbn13)
    return book("goodreads", row, [values.text(row.author)], values.year(row.year))


FORMATS = [Format("Goodreads", lambda file: file.has_columns("Title", "My Rating", "Exclusive Shelf"), read)]
