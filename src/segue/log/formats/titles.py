"""A plain list of liked titles: one on each line, or in a table's `title` column."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from segue import matching
from segue.errors import UnknownNameError
from segue.log.events import Event, Stance
from segue.log.reading import File, Format, Reading, values
from segue.log.reading.formats import UnknownFormatError
from segue.log.reading.rows import column, read_rows
from segue.vocabulary import fold

_KINDS = {"": "item", "film": "film", "tv": "series", "book": "book", "music": "artist"}
_COLUMNS = [column("title"), column("year", type="number"), column("creator", "author", "director", "artist")]
_BULLET = re.compile(r"^(?:[-*•]|\d{1,3}[.)]) +")
_TITLE = re.compile(r"(?=.*[^\W\d])\w[^\t;|=<>{}@]{0,80}(?<![.,:])")
_LARGEST = 1 << 22  # bytes
_SAMPLE = 200  # lines by which a text is judged
_FEWEST = 3  # lines that show anything about a list


def read(file: File, reading: Reading) -> Iterator[Event]:
    asked = reading.options.kind and matching.kind_name(reading.options.kind)
    if asked not in _KINDS:
        raise UnknownNameError.among("kind of list", asked, filter(None, _KINDS))

    def like(title: Any, year: int | None = None, creator: str = "") -> Event:
        title = values.required(title, "title")
        event = Event(
            "list", "item", f"{fold(title)}:{year}:{asked}", title, creator, year, stance=Stance.LIKE
        )
        return _as_kind(event, asked)

    if file.has_columns("title"):
        if any(map(file.has_columns, ("rating", "stars", "score", "status", "shelf"))):
            raise UnknownFormatError  # another service's export, whose rows are not all likes
        rows = read_rows(
            file, reading, _COLUMNS, lambda r: like(r.title, values.year(r.year), values.text(r.creator))
        )
    else:
        if len(text := reading.text(file)) > _LARGEST:
            raise UnknownFormatError
        lines = (_BULLET.sub("", _unquoted(line.strip())) for line in text.splitlines())
        rows = reading.each(file, (line for line in lines if line and not line.startswith("# ")), like)
    events = list(rows)
    if asked:
        return iter(events)
    titles = [matching.parse_name(event.title).title for event in events]
    if not _is_list(titles[:_SAMPLE], reading):
        raise UnknownFormatError
    # Among films, `Alien` is the film. A line that names no film is still free to be anything.
    usual = _usual_kind(titles[:_SAMPLE], reading)
    pairs = zip(events, titles, strict=True)
    return (_as_kind(e, usual) if usual and usual in reading.kinds(title) else e for e, title in pairs)


def _unquoted(line: str) -> str:
    """A spreadsheet quotes a cell that holds a comma or a quote."""
    cell = re.fullmatch(r'"((?:[^"]|"")*)"', line)
    return cell[1].replace('""', '"') if cell and re.search('[,;"]', cell[1]) else line


def _as_kind(event: Event, kind: str) -> Event:
    return event._replace(kind=_KINDS[kind], creator=event.title if kind == "music" else event.creator)


def _is_list(titles: list[str], reading: Reading) -> bool:
    """Any text has lines, so a tenth of them must be known names, or nearly all must look like titles."""
    if 10 * sum(map(reading.knows, titles)) >= max(1, len(titles)):
        return True
    shaped = sum(bool(_TITLE.fullmatch(title)) and not title[0].islower() for title in titles)
    is_table = all("," in title for title in titles)
    return len(titles) >= _FEWEST and shaped >= 0.8 * len(titles) and not is_table


def _usual_kind(titles: list[str], reading: Reading) -> str:
    """The kind of at least two thirds of the titles that are items, if one kind stands out so."""
    known = [kinds for kinds in map(reading.kinds, titles) if kinds]
    counts = Counter(kind for kinds in known for kind in kinds if kind in _KINDS)
    (kind, most), (_, second), *_ = *counts.most_common(2), ("", 0), ("", 0)
    return kind if most > second and most >= max(_FEWEST, 2 * len(known) / 3) else ""


def _recognises(file: File) -> bool:
    is_text = "\0" not in file.head and not re.match(r'<|[\[{]\s*[\]\["{}]|%PDF', file.head)
    holds_json = re.search(r'\{\s*"[^"]*"\s*:', file.head)  # under a comment, or in a Markdown fence
    return file.chosen and is_text and not holds_json and file.size <= _LARGEST


FORMATS = [Format("a plain list of titles", _recognises, read, last_resort=True)]
