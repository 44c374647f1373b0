"""The StoryGraph's export."""

from typing import Any

from segue.log.events import Event
from segue.log.reading import values
from segue.log.reading.books import book
from segue.log.reading.rows import column, sheet

_COLUMNS = [
    column("title"),
    column("authors", "Author"),
    column("isbn", "ISBN/UID"),
    column("stars", "Star Rating", type="number"),
    column("finished", "Last Date Read", type="time"),
    column("added", "Date Added", type="time"),
    column("shelf", "Read Status"),
    column("tags"),
    column("readings", "Read Count", type="number"),
]


def _book(row: Any) -> Event:
    return book("storygraph", row, values.split(row.authors))


FORMATS = [sheet("StoryGraph", ["Title", "Read Status", "Star Rating"], _COLUMNS, _book)]
