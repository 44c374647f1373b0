"""How a file would be read, and what must be said first. Nothing is stored."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from segue.domains import Catalogue
from segue.errors import Note, SegueError
from segue.log.events import Event, Stance, iso_time
from segue.log.finding import FileSet, members_of
from segue.log.formats import Formats
from segue.log.importing import admitted
from segue.log.options import Options
from segue.log.reading import File, Format, Reading
from segue.log.reading.formats import Read, UnknownFormatError
from segue.storage.tables import Source, files_under

ROWS_SHOWN = 10
OPTION_FOR = {  # the option that answers each cause
    "several-profiles": "profiles",
    "ambiguous-dates": "day_first",
    "own-address": "addresses",
    "encoding": "encoding",
    "no-titles": "columns.title",
    "which-rating": "columns.rating",
    "unknown-scale": "scale",
    "little-matched": "force",
}


@dataclass
class Question:
    option: str  # of `Options`; `columns.title` is the key `title` of `columns`
    cause: str
    text: str
    choices: Sequence[str]
    required: bool  # the file is left out until this is answered; otherwise it only checks a guess


@dataclass
class Preview:
    """Of one file, or of the files of one format in an archive."""

    name: str
    format: str = ""  # empty if it is none that Segue knows
    header: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # the heading that each field is read from
    rows: list[Event] = field(default_factory=list)  # the first few
    questions: list[Question] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def to_json(self, word: Callable[[str], str] = str) -> dict[str, Any]:
        return vars(self) | {
            "rows": list(map(_row, self.rows)),
            "questions": list(map(asdict, self.questions)),
            "problems": list(map(word, self.problems)),
        }

    def tell(self, message: str | SegueError) -> None:
        """Keep a note or an error: as a question, if an option answers it."""
        cause, facts = getattr(message, "cause", ""), getattr(message, "facts", {})
        text = facts.get("problem", str(message))
        if cause in OPTION_FOR:
            choices, is_required = facts.get("choices", []), isinstance(message, SegueError)
            self.questions.append(Question(OPTION_FOR[cause], cause, text, choices, is_required))
        else:
            self.problems.append(Note(text, cause, **facts))


def preview(source: Source, catalogue: Catalogue, options: Options | None = None) -> list[Preview]:
    """One for each format in a file, folder or archive, and for each of a person's own sheets."""
    options = options or Options()
    if isinstance(source, str | PathLike) and (folder := Path(source)).is_dir():
        found = (File.of(path, encoding=options.encoding) for path in files_under(folder))
        name, files = folder.name, [replace(file, chosen=False) for file in found if not file.is_empty]
    else:
        file = File.of(source, encoding=options.encoding)
        name, files = file.path.name, [file]
    try:
        with ExitStack() as archives:
            parts = [(one, _shown_parts(one, own)) for one, own in _by_format(files, archives).items()]
            return [
                _preview(Preview(first.path.name, one.name), read, catalogue, options)
                for one, shown in parts
                for first, read in shown
            ]
    except SegueError as error:
        unread = Preview(name)
        unread.tell(error)
        return [unread]


def _by_format(files: Sequence[File], archives: ExitStack) -> dict[Format, list[File]]:
    formats, found = Formats(), dict[Format, list[File]]()
    for file in files:
        if file.is_empty:
            raise file.error("is empty. Export it again.")
        for member in members_of(file, archives, lambda path, error: None):
            if known := formats.recognise(member):
                found.setdefault(known, []).append(member)
    if not found:
        raise UnknownFormatError
    return found


def _shown_parts(one: Format, files: list[File]) -> list[tuple[File, Read]]:
    """A service's files are all alike, but each of a person's own sheets has its own columns."""
    return list(islice(one.parts(files), ROWS_SHOWN if one.last_resort else 1))


def _preview(shown: Preview, read: Read, catalogue: Catalogue, options: Options) -> Preview:
    reading = Reading(options, catalogue)
    try:
        events = (event for event in read(reading) if event.stance != Stance.FIX)
        shown.rows = list(islice(admitted(events, FileSet({}, options), reading), ROWS_SHOWN))
    except SegueError as error:
        shown.tell(error)
        if OPTION_FOR.get(error.cause) == "force":  # the rows are what the person must judge
            return _preview(shown, read, catalogue, replace(options, force=True))
    shown.header, shown.columns = reading.header, reading.columns
    for problem in reading.problems:
        shown.tell(problem)
    return shown


def _row(event: Event) -> dict[str, Any]:
    return {
        "kind": event.kind,
        "title": event.title or event.url,
        "creator": event.creator,
        "year": event.year,
        "rating": event.rating,
        "date": None if event.time is None else iso_time(event.time, event.precision),
        "stance": event.stance.name.lower(),
    }
