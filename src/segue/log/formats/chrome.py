"""The History file of Chrome, and of Edge, Brave and the others built on Chromium."""

from collections.abc import Iterator

from segue.log.events import Event
from segue.log.reading import File, Format, Reading, pages

# Times count from 1601. A transition's low byte is 3 or 4 for a frame and 8 for a reload, and bit 29
# marks the end of a chain of redirects. With none of the chain bits, a visit stands alone.
_VISITS = """
    SELECT visits.id, visit_time - 11644473600000000, urls.url, title,
           hidden OR transition & 0xFF IN (3, 4, 8)
           OR (transition & 0xF0000000 AND NOT transition & 0x20000000)
    FROM visits JOIN urls ON urls.id = visits.url
"""


def read(file: File, reading: Reading) -> Iterator[Event]:
    with pages.database(file) as connection:
        yield from pages.visits("chrome", file, reading, connection, _VISITS)


FORMATS = [Format("Chrome history", lambda file: pages.has_table(file, "visits"), read)]
