"""What a format is, what its reader is told, and what that tells besides events."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from typing import Any, TypeVar

import polars as pl

from segue.domains import Catalogue
from segue.errors import SegueError
from segue.log.events import Event
from segue.log.options import Options
from segue.log.store import Restored
from segue.storage.tables import File, records

Record = TypeVar("Record")
Result = TypeVar("Result")
Outcome = Event | str
"""A record's event, or the reason for skipping it."""

DAMAGED = "damaged"
DUPLICATE = "duplicate"
UNKNOWN = "unknown-export"  # a cause
RECORD_ERRORS = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)
PROBLEMS_KEPT = 5


@dataclass
class Reading:
    """The reading of one export."""

    options: Options = field(default_factory=Options)
    catalogue: Catalogue | None = None  # for what only known titles can settle
    cursors: dict[str, Any] = field(default_factory=dict)  # how far the last sync got, as JSON, by file
    stored: Callable[[str, str], set[str]] = lambda source, kind: set()  # the keys that the log has already
    skipped: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    restored: Restored = field(default_factory=Restored)
    unfinished: bool = False  # time alone will add events, so a sync must read it even if it is unchanged
    columns: dict[str, str] = field(default_factory=dict)  # of the last table: the heading of each field
    header: list[str] = field(default_factory=list)  # all of its headings

    def note(self, *problems: str) -> None:
        self.problems = list(dict.fromkeys([*self.problems, *problems]))[:PROBLEMS_KEPT]

    def text(self, file: File) -> str:
        """All of a file. As with the other ways of reading, the report names an encoding other than UTF-8."""
        self.note(*file.encoding_notes())
        return file.read_text()

    def document(self, file: File) -> Any:
        """A JSON file as one value."""
        self.note(*file.encoding_notes())
        return records.document(file)

    def records(self, file: File, key: str = "") -> Iterator[Any]:
        """The sound values of JSON Lines or of an array, which may be under a key."""
        self.note(*file.encoding_notes())
        return records.records(file, partial(self.damaged, file), key)

    def damaged(self, file: File, where: str, cause: object) -> None:
        self.skipped[DAMAGED] += 1
        cause = f"it has no {cause}" if isinstance(cause, KeyError) else cause
        self.note(f"{file.path.name}, {where}: {str(cause)[:160]}")

    def each(
        self,
        file: File,
        records: Iterable[Record],
        convert: Callable[[Record], Result | str],
        *,
        unit: str = "record",
    ) -> Iterator[Result]:
        """Convert records one by one, counting those that are skipped or damaged."""
        for number, record in enumerate(records, 1):
            try:
                outcome = convert(record)
            except RECORD_ERRORS as error:
                self.damaged(file, f"{unit} {getattr(record, 'row', number)}", error)
                continue
            if isinstance(outcome, str):
                self.skipped[outcome] += 1
            else:
                yield outcome

    def without(self, table: pl.DataFrame, condition: pl.Expr, reason: str) -> pl.DataFrame:
        """A table less the rows that are skipped for a reason."""
        kept = table.remove(condition)
        self.skipped += Counter({reason: len(table) - len(kept)})
        return kept


Read = Callable[[Reading], Iterable[Event]]


@dataclass(frozen=True)
class Format:
    """A kind of export. It has `read` if each file stands alone, and otherwise `read_together`."""

    name: str
    recognises: Callable[[File], bool]
    read: Callable[[File, Reading], Iterable[Event]] | None = None
    _: KW_ONLY
    read_together: Callable[[Sequence[File], Reading], Iterable[Event]] | None = None  # a folder's or a zip's
    last_resort: bool = False  # tried after all the others
    takes: tuple[str, ...] = ()  # which of `FOR_SOME_FORMATS` it reads among the options

    def __post_init__(self) -> None:
        if (self.read is None) == (self.read_together is None):
            raise TypeError(f"The format {self.name} needs either read or read_together.")

    def parts(self, files: Sequence[File]) -> Iterator[tuple[File, Read]]:
        """What is imported or left out as a whole: its first file, and the way to read it."""
        if self.read:
            yield from ((file, partial(self.read, file)) for file in files)
        if self.read_together and files:
            yield files[0], partial(self.read_together, files)


class UnknownFormatError(SegueError):
    """A file that is no export."""

    def __init__(self) -> None:
        super().__init__("not an export that Segue knows.", UNKNOWN)
