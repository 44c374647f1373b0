"""A person's own sheet: titles, and perhaps their years, creators, ratings, dates and kinds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from segue.domains.opinions import opinions_in
from segue.errors import Note, SegueError, UnknownNameError
from segue.log.events import Event, Stance
from segue.log.reading import File, Format, Outcome, Reading, lists, verdicts
from segue.log.reading.headings import guessed_fields, identify, implied_kind, kind_named
from segue.log.reading.sheets import Sheet, without_fulfilled
from segue.log.reading.works import merged
from segue.storage.tables import Column, Table
from segue.text import heading_key, shown

_NAMED = {  # what a person may name, and its field
    **{name: name for name in ("title", "creator", "year", "date", "kind", "status")},
    "rating": "opinion",
}
_WORDS = {field: name for name, field in _NAMED.items()} | {
    "done": "status",
    "liked": "rating",
    "added": "date added",
}
_EXTRAS = ("opinion", "liked", "status", "done", "kind")
_MAYBE_RATING = re.compile(r"(?i)rating|score|stars|^not[ae]\b|^verdict|^opinion|^thumbs|^feeling|^vote$")
_NOT_OWN_RATING = re.compile(
    r"(?i)imdb|tmdb|tomato|\brt\b|meta|goodreads|letterboxd|average|avg|critic|audience|mpaa|\bage\b|content"
    r"|season|episode|volume|\bvol\b|chapter|pages|runtime|length|minutes|hours|month|week|\bday|count|price"
    r"|disc\b|number|order|priority|copies|decade|players"
)
_FAVOURITE = re.compile("(?i)fav|love")
_TITLES_ONLY = {"title", "year", "creator", "kind", "tags", "imdb", "isbn"}
_NO_TITLE = r"(?i)^(?:[-: ]*|(?:grand )?totals?:?|sum(?:me)?:?|average:?|gesamt:?)$"
_SCHOOL_GRADES = -1  # as a scale: 1 is the best
_WORST_GRADE = 6
_GERMAN = {"titel", "jahr", "datum", "regie", "buch", "gesehen"}
_DECIMAL = r"^(?:\d|10)(?:[.,]\d\d?)?$"
_DATE = r"\d\D+\d|\d{4}"


def read(file: File, reading: Reading) -> Iterator[Event]:
    reading.header, settings = _header(file, reading)
    fields = _fields(reading.header, reading)
    if "opinion" not in fields and "rating" not in reading.options.columns:
        fields |= _likely_rating(_table(file, fields, settings))
    reading.columns = _as_named(fields)
    cells = _table(file, fields, settings).read()
    cells = cells.filter(~cells["title"].fill_null("").str.contains(_NO_TITLE))
    if "done" in fields and "date" not in fields and cells["done"].str.contains(_DATE).any():
        fields["date"] = fields.pop("done")  # `Watched` holds either ticks or dates
    scale = _scale(fields["opinion"], cells["opinion"].to_list(), reading) if "opinion" in fields else 0
    reading.note(_description(fields, reading.header, scale))

    implied = implied_kind(*(fields.get(field, "") for field in ("title", "creator", "date", "done")))
    kind = lists.asked_kind(reading.options) or implied or lists.kind_in_name(file)
    stance = lists.usual_stance(file, reading, Stance.LIKE if set(fields) <= _TITLES_ONLY else Stance.DID)
    amend = _Rows(fields, scale, kind, stance).amend
    sheet = Sheet(lists.SOURCE, "item", dict.fromkeys(_EXTRAS, ()) | fields, amend=amend, keep_all=True)
    events = without_fulfilled(sheet.records(file, reading, **settings))
    reading.columns = _as_named(fields)
    return merged(lists.settled(events, reading, trusted=False))


def _table(file: File, fields: dict[str, str], settings: dict[str, Any]) -> Table:
    columns = [Column(field, heading=heading) for field, heading in fields.items()]
    return Table(file, columns, name=file.path.name, lenient=True, **settings)


def _header(file: File, reading: Reading) -> tuple[list[str], dict[str, Any]]:
    """The headings, and the settings for `Table`. A table with no header has its columns' numbers."""
    named = [heading for heading in reading.options.columns.values() if heading]
    if named and all(map(str.isdecimal, named)) and not file.has_columns(*named):
        width = len(Table(file, header=["1", "2"]).header)
        numbers = [str(number + 1) for number in range(width)]
        return numbers, {"header": numbers}
    signs = [*named, *guessed_fields(file).values()]
    return Table(file, [Column(sign, required=False) for sign in signs]).header, {}


def _fields(header: Sequence[str], reading: Reading) -> dict[str, str]:
    """The heading of each field: as the person has named it, or else as it is usually called."""
    by_key, named = {heading_key(heading): heading for heading in header if heading}, {}
    for name, heading in reading.options.columns.items():
        if name not in _NAMED:
            raise UnknownNameError.among("field", name, _NAMED)
        if heading and heading_key(heading) not in by_key:
            raise UnknownNameError.among("heading", heading, by_key.values())
        named[_NAMED[name]] = by_key.get(heading_key(heading), "")
    guessed = identify([heading for heading in header if heading not in named.values()])
    if named.get("title") and implied_kind(guessed.get("title", "")) == "music":
        guessed["creator"] = guessed["title"]
    if "opinion" in named:
        guessed.pop("liked", None)
    fields = {field: heading for field, heading in (guessed | named).items() if heading}
    if "title" not in fields:
        choices = list(by_key.values())
        problem = f"it is a table with no heading for titles: it begins {', '.join(map(shown, choices[:8]))}."
        raise SegueError(problem, "no-titles", choices=choices)
    return fields


def _likely_rating(table: Table) -> dict[str, str]:
    """A column that looks like an opinion is never passed over, or one-star films would become likes."""
    samples = {name: cells for name, cells in table.samples().items() if not _NOT_OWN_RATING.search(name)}
    rated = [name for name in samples if _MAYBE_RATING.search(name) and _are_ratings(samples[name].to_list())]
    if len(rated) == 1:
        return {"opinion": rated[0]}
    decimals = [
        name for name, cells in samples.items() if len(cells) > 1 and cells.str.contains(_DECIMAL).all()
    ]
    if choices := rated or [name for name in opinions_in(table) if name in samples] or decimals:
        problem = f"its column {' or '.join(map(shown, choices[:4]))} may hold your ratings."
        raise SegueError(problem, "which-rating", choices=choices)
    return {}


def _are_ratings(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if not verdicts.is_blank(cell)]
    return 2 * sum(map(verdicts.is_rating, filled)) > len(filled)


def _scale(heading: str, cells: Sequence[str], reading: Reading) -> float:
    """The top rating, or 0 for a column of yes and no."""
    filled = [cell for cell in cells if not verdicts.is_blank(cell)]
    if reading.options.scale is not None:
        if not 0 < reading.options.scale < float("inf") and reading.options.scale != _SCHOOL_GRADES:
            raise SegueError("the scale must be the top rating, such as 5 or 10.")
        return reading.options.scale
    if all(verdicts.yes_or_no(cell) is not None for cell in filled) and set(filled) != {"1"}:
        return 0
    if not _are_ratings(filled):
        problem = f"its column {shown(heading)} holds no ratings, but {shown(filled[0])}."
        raise SegueError(problem, "which-rating", choices=reading.header)
    is_grade = heading.lower() == "note" and _GERMAN.intersection(map(str.lower, reading.header))
    if is_grade and all(re.match(r"[1-6](?!\d|/)", cell) for cell in filled):
        problem = f"its {shown(heading)} could be stars, or school grades, whose scale is {_SCHOOL_GRADES}."
        raise SegueError(problem, "unknown-scale", choices=["5", "10", str(_SCHOOL_GRADES)])
    return verdicts.scale_of(heading, filled)


@dataclass(frozen=True)
class _Rows:
    fields: dict[str, str]
    scale: float
    kind: str  # unless a row names its own
    stance: Stance  # unless a row says otherwise

    def amend(self, event: Event, row: Any) -> Outcome:
        if re.search(_NO_TITLE, event.title):
            return "no title"
        event = self._judged(event._replace(stance=self.stance), row)
        status = self._status(row)
        if status == Stance.WISH and (event.rating or (row.date and row.status)):
            status = Stance.DID
        if status is not None and (status != Stance.DID or event.stance == Stance.WISH):
            event = event._replace(stance=status)
        return lists.entry(event, kind_named(row.kind or "") or self.kind)

    def _status(self, row: Any) -> Stance | None:
        is_unticked = "done" in self.fields and (not row.done or verdicts.yes_or_no(row.done) is False)
        status = verdicts.stance_of(row.status or row.done)
        return Stance.WISH if status is None and is_unticked else status

    def _judged(self, event: Event, row: Any) -> Event:
        """A `no` under `Liked` is a dislike, but not under `Favourite`, nor beside ratings."""
        if verdicts.yes_or_no(row.liked) or verdicts.stance_of(row.liked) == Stance.LIKE:
            event = event._replace(stance=Stance.LIKE)
        elif row.liked and "opinion" not in self.fields and not _FAVOURITE.match(self.fields["liked"]):
            return self._rated(event, row.liked, 0 if verdicts.yes_or_no(row.liked) is False else 5)
        return event if verdicts.is_blank(row.opinion) else self._rated(event, row.opinion, self.scale)

    @staticmethod
    def _rated(event: Event, cell: str, scale: float) -> Event:
        if not scale:
            return event._replace(stance=Stance.LIKE if verdicts.yes_or_no(cell) else Stance.DISLIKE)
        if rating := verdicts.written_rating(cell):
            value, top = rating
            if not (value or top):  # sheets write 0 both for the worst and for none, so it says nothing
                return event._replace(stance=max(event.stance, Stance.SEEN))
            if scale == _SCHOOL_GRADES and not top:
                return lists.rated(event, _WORST_GRADE - value, _WORST_GRADE - 1)
            return lists.rated(event, value, top or scale)
        if (stance := verdicts.stance_of(cell)) is None:
            raise ValueError(f"{shown(cell)} is not a rating")
        return event._replace(stance=stance)


def _as_named(fields: dict[str, str]) -> dict[str, str]:
    return {_WORDS.get(field, field): heading for field, heading in reversed(fields.items())}


def _description(fields: dict[str, str], header: Sequence[str], scale: float) -> Note:
    tops = {"opinion": f" out of {scale:g}"} if scale > 0 else {}
    used = (
        f"{shown(heading)} as the {_WORDS.get(field, field)}{tops.get(field, '')}"
        for field, heading in fields.items()
    )
    unused = [shown(heading) for heading in header if heading and heading not in fields.values()]
    rest = f" Not used: {', '.join(unused[:12])}." if unused else ""
    return Note(f"Read {', '.join(used)}.{rest}", "own-columns")


def _recognises(file: File) -> bool:
    """In a folder or an archive, which hold all sorts, only a table with titles and ratings is one."""
    if not lists.is_plain_text(file):
        return False
    fields = set(guessed_fields(file))
    if not file.chosen:
        return fields >= {"title", "opinion"}
    return len(fields) > 1 or lists.is_table(file)


FORMATS = [Format("your own sheet", _recognises, read, last_resort=True, takes=("kind", "columns", "scale"))]
