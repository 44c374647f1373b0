"""Events for books on shelves."""

import re
from collections.abc import Sequence
from typing import Any

from segue import matching
from segue.log.events import Event, Precision, Stance
from segue.log.reading import values
from segue.vocabulary import fold

_SERIES = re.compile(r" \([^()]*#\s?\d[^()]*\)$")
_READ = ("read", "currentlyreading", "paused")
_ABANDONED = re.compile(r"didnotfinish|didntfinish|dnf|abandon|gaveup|unfinished|couldn.*finish")


def book(source: str, row: Any, authors: Sequence[str], year: int | None = None) -> Event:
    """`row` has a title, isbn, shelf, stars, finished, added, readings and tags."""
    title, author = values.required(row.title, "title"), authors[0] if authors else ""
    return Event(
        source,
        "book",
        f"{fold(title)}:{fold(author)}",
        _SERIES.sub("", title),
        author,
        year,
        identifier=matching.identifier("isbn", (row.isbn or "").removesuffix(".0")),
        tags=values.split(row.tags),
        details={"all_artists": list(authors)} if len(authors) > 1 else {},
        stance=_stance(row),
        time=values.unix_time(row.finished or row.added),
        precision=Precision.DAY,
        rating=values.rating(row.stars, 5),
        repeats=max(1, values.whole(row.readings or 0)),
    )


def _stance(row: Any) -> Stance:
    shelf = fold(row.shelf or "")
    if _ABANDONED.search(shelf):
        return Stance.DISLIKE
    # On a shelf of the person's own making, only a rating or a date shows that a book was read.
    was_read = shelf in _READ or (shelf != "toread" and (row.stars or row.finished))
    return Stance.DID if was_read else Stance.WISH
