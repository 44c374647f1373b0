"""The databases of Firefox (places.sqlite) and of Chrome and the others built on Chromium (History)."""

import re
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from segue.errors import SegueError
from segue.log.events import Event
from segue.log.formats.bookmarks import NOT_WEB, bookmark
from segue.log.reading import File, Format, Outcome, Reading, values

# Times count from 1601. A transition's low byte is 3 or 4 for a frame and 8 for a reload, and bit 29
# marks the end of a chain of redirects. With none of the chain bits, a visit stands alone.
_CHROME_VISITS = """
    SELECT visits.id, visit_time - 11644473600000000, urls.url, title,
           hidden OR transition & 0xFF IN (3, 4, 8)
           OR (transition & 0xF0000000 AND NOT transition & 0x20000000)
    FROM visits JOIN urls ON urls.id = visits.url
"""
# Types 4 and 8 are frames, 7 a download and 9 a reload. A redirect's source is hidden.
_FIREFOX_VISITS = """
    SELECT visit.id, visit_date, url, title, hidden OR visit_type IN (4, 7, 8, 9)
    FROM moz_historyvisits AS visit JOIN moz_places AS place ON place.id = place_id
"""
# A tag is a folder under the tags root, and its children are not further bookmarks.
_BOOKMARKS = """
    WITH tags AS (
        SELECT id, title FROM moz_bookmarks
        WHERE parent = (SELECT id FROM moz_bookmarks WHERE guid = 'tags________')
    )
    SELECT url, coalesce(mark.title, place.title), dateAdded, (
        SELECT group_concat(tags.title) FROM moz_bookmarks AS tagged JOIN tags ON tags.id = tagged.parent
        WHERE tagged.fk = mark.fk
    )
    FROM moz_bookmarks AS mark JOIN moz_places AS place ON place.id = mark.fk
    WHERE type = 1 AND parent NOT IN (SELECT id FROM tags) AND coalesce(lastModified, 1) > ?
"""


def read_chrome(file: File, reading: Reading) -> Iterator[Event]:
    with _database(file) as connection:
        yield from _visits("chrome", file, reading, connection, _CHROME_VISITS)


def read_firefox(file: File, reading: Reading) -> Iterator[Event]:
    cursor = f"{file.path} bookmarks"
    with _database(file) as connection:
        yield from _visits("firefox", file, reading, connection, _FIREFOX_VISITS)
        changed = connection.execute(_BOOKMARKS, [reading.cursors.get(cursor, -1)])
        yield from reading.each(file, changed, _bookmark, unit="bookmark")
        latest = connection.execute("SELECT coalesce(max(lastModified), -1) FROM moz_bookmarks")
        (reading.cursors[cursor],) = latest.fetchone()


def _bookmark(row: tuple[Any, ...]) -> Outcome:
    url, title, added, tags = row
    return bookmark("firefox", url, title, tags=values.split(tags), time=values.unix_time(added))


def _has_table(name: str, file: File) -> bool:
    """Whether it is SQLite and defines a table. The schema can lie anywhere, and opening it takes a copy."""
    if not file.start.startswith(b"SQLite format 3\0"):
        return False
    definition = re.compile(rf'CREATE TABLE "?{name}"?\s*\('.encode())
    for part in (file, *file.side_files().values()):
        with part.open() as stream:
            if any(definition.search(block) for block in iter(partial(stream.read, 1 << 22), b"")):
                return True
    return False


@contextmanager
def _database(file: File) -> Iterator[sqlite3.Connection]:
    """A copy: a running browser locks the file, and opening it in place can write to it.

    The side files go too, since the newest visits are in them alone.
    """
    with tempfile.TemporaryDirectory(prefix="segue-", dir=file.scratch) as folder:
        for suffix, original in {"": file, **file.side_files()}.items():
            original.copy_to(Path(folder, f"copy{suffix}"))
        try:
            with closing(sqlite3.connect(Path(folder, "copy"))) as connection:
                connection.text_factory = lambda data: data.decode(errors="replace")
                yield connection
        except sqlite3.DatabaseError as error:
            problem = f"this database cannot be read ({error}). Close the browser and retry."
            raise SegueError(problem) from error


def _visits(
    source: str, file: File, reading: Reading, connection: sqlite3.Connection, query: str
) -> Iterator[Event]:
    """The visits since the last sync. `query` gives id, microseconds since 1970, url, title and noise."""

    def convert(visit: tuple[Any, ...]) -> Outcome:
        number, time, url, title, noise = visit
        reading.cursors[str(file.path)] = [number, time]
        if noise:
            return "redirect, frame or reload"
        if not (address := values.web_address(url)):
            return NOT_WEB
        slot, seconds = values.whole(time, most=2**62), values.unix_time(time // 10**6)
        return Event(source, "page", address, values.text(title), url=address, slot=slot, time=seconds)

    everything = f"WITH every (id, time, url, title, noise) AS ({query}) SELECT * FROM every"
    last, at = reading.cursors.get(str(file.path), (0, 0))
    # Clearing the history lets ids be used again, which shows in the last visit being gone.
    intact = connection.execute(f"{everything} WHERE id = ? AND time = ?", (last, at)).fetchone()
    newer = connection.execute(f"{everything} WHERE id > ? ORDER BY id", [last if intact else -1])
    return reading.each(file, newer, convert, unit="visit")


FORMATS = [
    Format("Chrome history", partial(_has_table, "visits"), read_chrome),
    Format("Firefox history", partial(_has_table, "moz_historyvisits"), read_firefox),
]
