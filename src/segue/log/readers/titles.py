"""A plain list of liked titles: one on each line, or in a table's `title` column."""

import re
from collections.abc import Iterator
from typing import Any

from segue import matching
from segue.errors import UnknownNameError
from segue.log.events import Event, Stance
from segue.log.reading import File, Format, Reading, values
from segue.log.reading.formats import UnknownFormatError
from segue.log.reading.rows import column, read_rows
from segue.storage.tables import decode
from segue.vocabulary import fold

_KINDS = {"": "item", "film": "film", "tv": "series", "book": "book", "music": "artist"}
_COLUMNS = [column("title"), column("year", type="number"), column("creator", "author", "director", "artist")]
_BULLET = re.compile(r"^(?:[-*•]|\d{1,3}[.)]) +")
_LARGEST = 1 << 22  # bytes


def read(file: File, reading: Reading) -> Iterator[Event]:
    asked = reading.options.kind and matching.kind_name(reading.options.kind)
    if asked not in _KINDS:
        raise UnknownNameError.among("kind of list", asked, filter(None, _KINDS))

    def like(title: Any, year: int | None = None, creator: str = "") -> Event:
        title, kind = values.required(title, "title"), _KINDS[asked]
        creator = title if kind == "artist" else creator
        return Event("list", kind, f"{fold(title)}:{year}:{asked}", title, creator, year, stance=Stance.LIKE)

    if file.has_columns("title"):
        if any(map(file.has_columns, ("rating", "stars", "score", "status", "shelf"))):
            raise UnknownFormatError  # another service's export, whose rows are not all likes
        rows = read_rows(
            file, reading, _COLUMNS, lambda r: like(r.title, values.year(r.year), values.text(r.creator))
        )
    else:
        lines = (_BULLET.sub("", line.strip()) for line in decode(file.read()).splitlines())
        rows = reading.each(file, (line for line in lines if line and not line.startswith("# ")), like)
    events = list(rows)
    # Any text looks like a list. Unless the person says that this is one, a tenth of it must be known.
    known = sum(reading.knows(matching.parse_name(event.title).title) for event in events[:200])
    if not asked and 10 * known < max(1, len(events[:200])):
        raise UnknownFormatError
    return iter(events)


def _recognises(file: File) -> bool:
    is_text = "\0" not in file.head and not re.match(r'<|[\[{]\s*[\]\["{}]|%PDF', file.head)
    return file.chosen and is_text and file.size <= _LARGEST


FORMATS = [Format("a plain list of titles", _recognises, read, last_resort=True)]
