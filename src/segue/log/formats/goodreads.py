"""Goodreads' library export."""

from typing import Any

from segue.log.events import Event
from segue.log.reading import values
from segue.log.reading.books import book
from segue.log.reading.rows import column, sheet

_COLUMNS = [
    column("title"),
    column("author"),
    column("isbn"),
    column("isbn13"),
    column("stars", "My Rating", type="number"),
    column("year", "Original Publication Year", type="number"),
    column("finished", "Date Read", type="time"),
    column("added", "Date Added", type="time"),
    column("shelf", "Exclusive Shelf"),
    column("tags", "Bookshelves"),
    column("readings", "Read Count", type="number"),
]


def _book(row: Any) -> Event:
    if (
        (row.isbn13 or "").strip('="').removesuffix(".0").isdigit()
    ):  # a spreadsheet may have made it 9.78053E+12
        row = row._replace(isbn=row.isbn13)
    return book("goodreads", row, [values.text(row.author)], values.year(row.year))


FORMATS = [sheet("Goodreads", ["Title", "My Rating", "Exclusive Shelf"], _COLUMNS, _book)]
