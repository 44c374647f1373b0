"""Firefox's places.sqlite: its history and its bookmarks."""

from collections.abc import Iterator
from typing import Any

from segue.log.events import Event
from segue.log.reading import File, Format, Outcome, Reading, pages, values

# Types 4 and 8 are frames, 7 a download and 9 a reload. A redirect's source is hidden.
_VISITS = """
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


def read(file: File, reading: Reading) -> Iterator[Event]:
    cursor = f"{file.path} bookmarks"
    with pages.database(file) as connection:
        yield from pages.visits("firefox", file, reading, connection, _VISITS)
        changed = connection.execute(_BOOKMARKS, [reading.cursors.get(cursor, -1)])
        yield from reading.each(file, changed, _bookmark, unit="bookmark")
        latest = connection.execute("SELECT coalesce(max(lastModified), -1) FROM moz_bookmarks")
        reading.cursors[cursor] = latest.fetchone()[0]


def _bookmark(row: tuple[Any, ...]) -> Outcome:
    url, title, added, tags = row
    return pages.bookmark("firefox", url, title, tags=values.split(tags), time=values.unix_time(added))


FORMATS = [Format("Firefox history", lambda file: pages.has_table(file, "moz_historyvisits"), read)]
