"""What a plain list and a person's own sheet have in common: neither shows that it holds works at all."""

import re
from collections.abc import Iterator, Sequence

from segue.errors import UnknownNameError
from segue.log.events import Event, Stance
from segue.log.options import Options
from segue.log.reading import values
from segue.log.reading.formats import Reading
from segue.log.reading.headings import implied_kind, kind_named
from segue.log.reading.known_titles import KnownTitles
from segue.storage.tables import File
from segue.vocabulary import fold

SOURCE = "list"

_KINDS = ("film", "tv", "book", "music", "album", "game", "board game")
_IN_KEYS = {"item": "", "series": "tv", "artist": "music"}
_WISH_LIST = re.compile(
    r"(?i)watch[ _-]?list|wish|want|backlog|(?<![a-z])(?:tbr|to[ _-]?(?:read|watch|see|play))(?![a-z])"
)
_LOWEST = 0.01  # stands for 0 out of 10, since a rating of 0 is none
_QUOTED = re.compile(r'"[^"]*"')
_SEPARATED = re.compile(r"[\t;|]|,(?! |\d{3}\b)|\S {2,}\S")


def asked_kind(options: Options) -> str:
    if options.kind and not kind_named(options.kind):
        raise UnknownNameError.among("kind of list", options.kind, _KINDS)
    return kind_named(options.kind)


def kind_in_name(file: File) -> str:
    """As of a workbook's sheet that is called `Books`."""
    return "" if file.path.suffix else implied_kind(file.path.name)


def usual_stance(file: File, reading: Reading, otherwise: Stance) -> Stance:
    """Only its name can say that a file's titles are still to come."""
    if _WISH_LIST.search(file.path.name):
        reading.note(f"The unrated titles in {file.path.name} were taken for wishes, going by its name.")
        return Stance.WISH
    return otherwise


def entry(event: Event, kind: str) -> Event:
    """With its key, and the kind that its file gives it, if any."""
    if kind in ("music", "artist"):
        kind = "album" if event.creator else "artist"
    parts = [fold(event.title), str(event.year), _IN_KEYS.get(kind, kind)]
    parts += [fold(event.creator)] if event.creator else []
    return _as_kind(event._replace(key=":".join(parts)), kind or "item")


def rated(event: Event, value: float, top: float) -> Event:
    stance = Stance.DID if event.stance == Stance.WISH else event.stance
    return event._replace(rating=values.rating(value, top) or _LOWEST, stance=stance)


def settled(events: Sequence[Event], reading: Reading, *, trusted: bool) -> Iterator[Event]:
    """Refuse what may be a shopping list. Among films, `Alien` is the film, but `Blur` still the band."""
    knowledge = KnownTitles(reading)
    if not (trusted or reading.options.force):
        knowledge.require_works(events)
    usual = knowledge.usual_kind([event for event in events if event.kind == "item"])
    for event in events:
        is_open = usual and event.kind == "item"
        # With a year, a title that the catalogue lacks is taken to be like the rest.
        fits = is_open and (knowledge.kinds(event, [usual]) or (event.year and not knowledge.kinds(event)))
        yield _as_kind(event, usual) if fits else event


def _as_kind(event: Event, kind: str) -> Event:
    return event._replace(kind=kind, creator=event.title if kind == "artist" else event.creator)


def is_plain_text(file: File) -> bool:
    controls = len(re.findall("[\0-\x08\x0e-\x1a]", file.head))  # a tenth of a binary file's bytes
    is_text = 50 * controls <= len(file.head) and not re.match(r'<|[\[{]\s*[\]\["{}]|%PDF', file.head)
    holds_json = re.search(r'\{\s*"[^"]*"\s*:', file.head)  # under a comment, or in a Markdown fence
    return is_text and not holds_json


def is_table(file: File) -> bool:
    """Whether most lines have cells. Titles have commas too, but with a space after them, and not all do."""
    lines = [line for raw in file.head.splitlines() if (line := _QUOTED.sub("_", raw).strip(",;\t| "))]
    separated = sum(bool(_SEPARATED.search(line)) for line in lines)
    return 2 * separated > len(lines) or (len(lines) > 2 and all("," in line for line in lines))
