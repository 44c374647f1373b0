"""A plain list of liked titles, one on each line."""

import re
from collections.abc import Iterator

from segue.log.events import Event, Stance
from segue.log.reading import File, Format, Outcome, Reading, lists, values, verdicts
from segue.log.reading.formats import UnknownFormatError
from segue.log.reading.headings import identify, implied_kind

_BULLET = re.compile(r"^(?:[-*•]|\d{1,3}[.)]) +")
_RATED = re.compile(
    r"(?P<title>.*?\S)[-–—:,( ]+(?P<rating>[\d.,]+ ?/ ?(?:5|10|20|100)|[★⭐][★⭐☆½\ufe0f]*)\)?"
)
_TITLE = re.compile(r"(?=.*[^\W\d]|\d{4}$).{1,100}(?<![.,:])")
_MOSTLY = 0.8
_LARGEST = 1 << 22  # bytes


def read(file: File, reading: Reading) -> Iterator[Event]:
    if len(text := reading.text(file)) > _LARGEST:
        raise UnknownFormatError
    asked, stance = lists.asked_kind(reading.options), lists.usual_stance(file, reading, Stance.LIKE)
    lines = list(filter(None, (_BULLET.sub("", _unquoted(line.strip())) for line in text.splitlines())))
    kind = asked

    def convert(line: str) -> Outcome:
        nonlocal kind
        if line.startswith("# ") or _is_heading(line, line is lines[0], reading):
            kind = asked or implied_kind(line.strip("#: "))
            return "heading"
        event = Event(lists.SOURCE, "item", "", values.required(line, "title"), stance=stance)
        if (found := _RATED.fullmatch(event.title)) and (rating := verdicts.written_rating(found["rating"])):
            value, top = rating
            event = lists.rated(
                event._replace(title=found["title"], stance=Stance.DID), value, top or verdicts.STARS
            )
        return lists.entry(event, kind)

    events = list(reading.each(file, lines, convert, unit="line"))
    shaped = sum(bool(_TITLE.fullmatch(event.title)) for event in events)
    # Whoever says what a list holds has added it on purpose, unless it reads as prose.
    return lists.settled(events, reading, trusted=bool(asked) and shaped >= _MOSTLY * len(events))


def _is_heading(line: str, is_first: bool, reading: Reading) -> bool:
    if is_first and line.casefold() == reading.options.columns.get("title", "").casefold():
        return True
    return (is_first or line.endswith(":") or line.lower() == "title") and "title" in identify([line])


def _unquoted(line: str) -> str:
    """A spreadsheet pads a row, and quotes a cell that holds a comma or a quote."""
    line = line.strip("\t;| ") if line.count(",") < 2 else line.strip("\t;|, ")
    cell = re.fullmatch(r'"((?:[^"]|"")*)",?', line)
    return cell[1].replace('""', '"') if cell and re.search('[,;"]', cell[1]) else line


def _recognises(file: File) -> bool:
    return file.chosen and file.size <= _LARGEST and lists.is_plain_text(file)


FORMATS = [Format("a plain list of titles", _recognises, read, last_resort=True, takes=("kind", "columns"))]
