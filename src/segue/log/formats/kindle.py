"""A Kindle's My Clippings.txt: the books that were marked. What was marked in them is not kept."""

import re
from collections.abc import Iterator

from segue.log.events import Event
from segue.log.reading import File, Format, Reading, values
from segue.log.reading.works import dated, merged
from segue.storage.tables.dates import worded_seconds
from segue.text import after_last, before
from segue.vocabulary import fold

_SEPARATOR = re.compile(r"(?m)^={10}[ \t]*$")
_DETAILS = re.compile(r"(?m)^[-–] .{1,200}\|.{0,100}\d{2}")
_AUTHOR = re.compile(r"(.+?) ?\(((?:[^()]|\([^()]*\))*)\)")
_EDITION = re.compile(r" \((?:\w+ Edition|[^()]*\b(?:z-lib\.org|Z-Library))\)")
_ENGLISH_DAY = re.compile(r"Added on \w+,? (\w+ \w+,? \d{2,4})")


def read(file: File, reading: Reading) -> Iterator[Event]:
    clippings = filter(None, map(str.strip, _SEPARATOR.split(reading.text(file).replace("\ufeff", ""))))
    return merged(reading.each(file, clippings, _book, unit="clipping"))


def _book(clipping: str) -> Event:
    """Its first line names the book, with the author in the last brackets. Its second ends in the date."""
    name, details, *_ = *filter(None, map(values.text, clipping.splitlines())), ""
    if not details.startswith(("-", "–")):
        raise ValueError("it does not begin with a title and a place in the book")
    found = _AUTHOR.fullmatch(name := _EDITION.sub("", name))
    title, authors = found.groups() if found else (name, "")
    author = values.given_name_first(before(authors, ";").strip())
    author = "" if author.lower() == "unknown" else author
    added = after_last(details, "|")
    time = worded_seconds(english[1] if (english := _ENGLISH_DAY.search(added)) else added)
    return Event("kindle", "book", f"{fold(title)}:{fold(author)}", title, author, **dated(None, time))


def _recognises(file: File) -> bool:
    return bool(_SEPARATOR.search(file.head) and _DETAILS.search(file.head))


FORMATS = [Format("Kindle clippings", _recognises, read)]
