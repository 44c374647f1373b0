"""Adding exports to a log, within one transaction, and reporting on each."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from segue.domains import Catalogue
from segue.errors import SegueError
from segue.log import formats as readers
from segue.log import remedies
from segue.log.contexts import Context, clock_seconds
from segue.log.events import Event, Precision, Stance
from segue.log.linking import match_names
from segue.log.names import Role
from segue.log.reading import File, Format, JointFormat, Options, ProfileChoiceError, Reading
from segue.log.reading.files import READ_ERRORS, is_litter, is_zip, members
from segue.log.reading.formats import DAMAGED, DUPLICATE, PROBLEMS_KEPT, UnknownFormatError
from segue.log.reports import ExportReport, Progress, Report
from segue.log.store import DEFAULT_PERSON, Database, Restored, Transaction, Written, digest
from segue.storage import Ints

UNKNOWN = "not an export that Segue knows"
_UNMATCHED_SHOWN = 10


@dataclass
class Batch:
    """Files that the person named together, or that one remembered path holds."""

    files: dict[Path, Path]  # each with the file or folder that it was found under
    options: Options
    cursors: dict[str, Any] = field(default_factory=dict)
    forgotten: frozenset[int] = frozenset()
    can_ask: bool = False  # whether a choice of profiles should stop the import, for the person to make it
    again: set[Path] = field(default_factory=set)  # what a sync must read next time, even if unchanged


class Importer:
    def __init__(
        self, store: Transaction, database: Database, catalogue: Catalogue, progress: Progress | None
    ) -> None:
        self.report = Report()
        self.sources: dict[Path, set[str]] = {}  # by the file or folder that gave them
        self._store = store
        self._database = database
        self._catalogue = catalogue
        self._progress = progress
        self._subjects: list[Ints] = []  # for each export, the subject of each of its events
        self._other_files: dict[Path, int] = {}  # by zip
        self._records = 0

    def add(self, batch: Batch) -> None:
        """Read what can be read. A file that cannot is rolled back by itself, and reported."""
        with ExitStack() as archives:
            for (place, root, kind), files in self._recognise(batch, archives).items():
                shown = files[0].path if len(files) == 1 and files[0].path in batch.files else place
                export = ExportReport(str(shown), kind.name, other_files=self._other_files.pop(place, 0))
                parts: list[tuple[File, Callable[[Reading], Iterable[Event]]]] = (
                    [(files[0], partial(kind.read, files))]
                    if isinstance(kind, JointFormat)
                    else [(file, partial(kind.read, file)) for file in files]
                )
                attempts = (self._attempt(batch, root, *part, export) for part in parts)
                if read := [subjects for subjects in attempts if subjects is not None]:
                    self.report.exports.append(export)
                    self._subjects.append(np.concatenate(read))

    def finish(self) -> Report:
        """Match the new names, and say for each export how that went."""
        self._store.stop_adding()  # its tables of keys and names are large, and so are the matchers
        self._tell("matching names", 0)
        match_names(self._store, self._catalogue, self._database.home)
        (found, doubted), mentions = self._store.names.outcomes(), self._store.array("mentions")
        hit = found[mentions["name"]]
        matched = np.zeros(self._store.subjects.size(), bool)
        matched[mentions["subject"][hit & (mentions["role"] != Role.CREATOR)]] = True  # an author is no book
        missed = mentions[~hit & (mentions["role"] == Role.SUBJECT)]
        for export, subjects in zip(self.report.exports, self._subjects, strict=True):
            export.matched = int(matched[subjects].sum())
            events = np.bincount(
                missed["name"], np.bincount(subjects, minlength=len(matched))[missed["subject"]]
            )
            worst = np.argsort(-events, kind="stable")[: np.count_nonzero(events)].tolist()
            export.unmatched = list(dict.fromkeys(map(self._store.names.text, worst[:_UNMATCHED_SHOWN])))
            export.doubtful = len(doubted.intersection(worst))
        return self.report

    def _recognise(
        self, batch: Batch, archives: ExitStack
    ) -> dict[tuple[Path, Path, Format | JointFormat], list[File]]:
        """The files of each format in each zip or folder. Loose files of a joint format go together too."""
        groups: dict[tuple[Path, Path, Format | JointFormat], list[File]] = {}
        first_roots: dict[tuple[Path, JointFormat], Path] = {}
        for path, root in batch.files.items():
            try:
                file = File.on_disk(path, chosen=path == root)
                zipped = is_zip(file)
                held = list(members(path, archives)) if zipped else [file]
                found = [pair for one in held if (pair := _known(one))]
            except (SegueError, *READ_ERRORS) as error:
                self._ignore(path, error)
                continue
            if not found and not is_litter(path):
                self.report.ignored[str(path)] = UNKNOWN
            if zipped:
                self._other_files[path] = len(held) - len(found)
                inner = (str(one.path) for one in held if one.path.suffix.lower() == ".zip")
                self.report.ignored |= dict.fromkeys(inner, "a zip inside a zip. Unpack the outer one.")
            for member, kind in found:
                place, origin = path if zipped else root, root
                if member.chosen and isinstance(kind, JointFormat):
                    place, origin = path.parent, first_roots.setdefault((path.parent, kind), root)
                    self.sources[root] = self.sources.setdefault(origin, set())
                groups.setdefault((place, origin, kind), []).append(member)
        return groups

    def _attempt(
        self,
        batch: Batch,
        root: Path,
        file: File,
        read: Callable[[Reading], Iterable[Event]],
        export: ExportReport,
    ) -> Ints | None:
        """Import one file, or some that go together, and return the subject of each event."""
        reading = Reading(batch.options, self._knows, self._kinds, dict(batch.cursors))
        tell = partial(self._tell, file.path.name)
        tell(0)
        try:
            with self._store.savepoint():
                written = self._store.add(_admit(read(reading), batch, reading), tell)
                if set(reading.skipped) == {DAMAGED} and not len(written.subjects):
                    raise SegueError(f"nothing in it could be read. {reading.problems[-1]}")
                self._restore(reading.restored)
        except (SegueError, *READ_ERRORS) as error:
            if batch.can_ask and isinstance(error, ProfileChoiceError):
                raise
            self._ignore(file.path, error)
            return None
        batch.cursors = reading.cursors
        if reading.unfinished:
            batch.again.add(Path(file.path))
        self.sources.setdefault(root, set()).update(written.sources)
        _count(export, written, reading)
        return written.subjects[written.stances <= Stance.SEEN]

    def _tell(self, name: str, records: int) -> None:
        self._records += records
        if self._progress:
            self._progress(name, self._records)

    def _restore(self, restored: Restored) -> None:
        if restored.shared_by and self._database.person == DEFAULT_PERSON:
            raise SegueError(
                f"it was shared by someone, so it is kept out of your own log. {remedies.OTHER_LOG}"
            )
        self._store.restore(restored)

    def _knows(self, title: str) -> bool:
        catalogue = self._catalogue
        return bool(
            catalogue.names.named(title) or catalogue.vocabulary.named(title) or catalogue.find(title)
        )

    def _kinds(self, title: str) -> set[str]:
        nodes = np.array([article for _, article in self._catalogue.vocabulary.named(title)], np.intp)
        domains = self._catalogue.domains.values()
        return {domain.about.kind for domain in domains if (domain.items_at(nodes) >= 0).any()}

    def _ignore(self, path: object, error: BaseException) -> None:
        if isinstance(error, UnknownFormatError):
            reason = UNKNOWN
        elif isinstance(error, SegueError):
            reason = str(error)
        else:
            cause = getattr(error, "strerror", None) or error
            reason = f"it cannot be read ({cause}). Check it, or export it again."
        self.report.ignored[str(path)] = reason


def refusal(report: Report, paths: Sequence[Path]) -> SegueError:
    """Why nothing at all was imported."""
    for path, reason in report.ignored.items():
        if reason != UNKNOWN:
            return SegueError(reason if reason.startswith(Path(path).name) else f"{path}: {reason}")
    what = f"{paths[0]} holds no" if len(paths) == 1 else "None of these files is an"
    return SegueError(
        f"{what} export that Segue knows. The known formats are: {readers.known_formats()}. "
        f"{remedies.LIST_KIND}"
    )


def _count(export: ExportReport, written: Written, reading: Reading) -> None:
    stances = np.bincount(written.stances, minlength=len(Stance)).tolist()
    export.events += sum(stances[: Stance.SEEN + 1])
    export.new += written.new
    export.wishes += stances[Stance.WISH]
    export.negatives += stances[Stance.DISLIKE]
    export.listed += stances[Stance.LISTED]
    export.skipped = dict(
        Counter(export.skipped) + reading.skipped + Counter({DUPLICATE: written.duplicates})
    )
    export.problems = [*export.problems, *reading.problems][:PROBLEMS_KEPT]
    export.source = ", ".join(sorted(written.sources)) or export.source


def _known(file: File) -> tuple[File, Format | JointFormat] | None:
    kind = readers.recognise(file)
    file.release()
    return (file, kind) if kind else None


def _admit(events: Iterable[Event], batch: Batch, reading: Reading) -> Iterable[Event]:
    if batch.options.since or batch.options.until or batch.forgotten:
        return _sift(events, batch, reading)
    return events


def _sift(events: Iterable[Event], batch: Batch, reading: Reading) -> Iterator[Event]:
    window = Context.parse(since=batch.options.since, until=batch.options.until)
    first = clock_seconds(window.since) if window.since else -np.inf
    last = clock_seconds(window.until) if window.until else np.inf
    for event in events:
        clock = event.time
        if clock is not None and event.precision == Precision.SECOND:
            clock += time.localtime(max(clock, 0)).tm_gmtoff
        if window and (clock is None or not first <= clock <= last):
            reading.skipped["outside the interval"] += 1
        elif batch.forgotten and digest(event.source, event.key, event.stance, event.slot) in batch.forgotten:
            reading.skipped["forgotten"] += 1
        else:
            yield event
