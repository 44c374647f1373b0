"""What a reader is, what it is told, and what it tells besides events."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from segue.errors import SegueError
from segue.log import remedies
from segue.log.events import Event
from segue.log.reading.files import File
from segue.log.store import Restored

T = TypeVar("T")
Outcome = Event | str
"""A record's event, or the reason for skipping it."""

DAMAGED = "damaged"
DUPLICATE = "duplicate"
RECORD_ERRORS = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)
PROBLEMS_KEPT = 5


@dataclass(frozen=True, kw_only=True)
class Options:
    """What an export cannot say for itself."""

    profiles: Sequence[str] = ()  # whose viewing to take from a shared account, or "all"
    addresses: Sequence[str] = ()  # the person's own, for mail
    kind: str = ""  # of the titles in a plain list
    day_first: bool | None = None  # for dates such as 01/02/2024, where nothing in the file settles it
    since: str | None = None  # as in a context
    until: str | None = None


class ProfileChoiceError(SegueError):
    """An export holds several people's history. Add it again with `Options(profiles=...)`."""

    def __init__(self, file: str, choices: Sequence[str]) -> None:
        self.choices = list(choices)
        super().__init__(f"{file} holds the profiles {', '.join(choices)}. {remedies.PROFILE}")


@dataclass
class Reading:
    """The reading of one export."""

    options: Options = field(default_factory=Options)
    knows: Callable[[str], bool] = lambda title: False  # whether the catalogue has this name
    kinds: Callable[[str], set[str]] = lambda title: set()  # those of the items that have this name
    cursors: dict[str, Any] = field(default_factory=dict)  # how far the last sync got, as JSON, by file
    skipped: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    restored: Restored = field(default_factory=Restored)
    unfinished: bool = False  # time alone will add events, so a sync must read it even if it is unchanged

    def note(self, problem: str) -> None:
        if len(self.problems) < PROBLEMS_KEPT and problem not in self.problems:
            self.problems.append(problem)

    def damaged(self, file: File, where: str, cause: object) -> None:
        self.skipped[DAMAGED] += 1
        cause = f"it has no {cause}" if isinstance(cause, KeyError) else cause
        self.note(f"{file.path.name}, {where}: {str(cause)[:160]}")

    def each(
        self, file: File, records: Iterable[T], convert: Callable[[T], Outcome], *, unit: str = "record"
    ) -> Iterator[Event]:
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


@dataclass(frozen=True)
class Format:
    """A kind of export whose files each stand alone."""

    name: str
    recognises: Callable[[File], bool]
    read: Callable[[File, Reading], Iterable[Event]]
    last_resort: bool = False  # tried after all the others


@dataclass(frozen=True)
class JointFormat:
    """A kind of export whose files, in one folder or zip, make sense only together."""

    name: str
    recognises: Callable[[File], bool]
    read: Callable[[Sequence[File], Reading], Iterable[Event]]
    last_resort: bool = False


class UnknownFormatError(SegueError):
    """A file that is no export."""
