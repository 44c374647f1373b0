"""Adding exports to a log, within one transaction, and reporting on each."""

import time
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import numpy as np

from segue.domains import Catalogue
from segue.errors import SegueError
from segue.log import columns, readers
from segue.log.contexts import Context, clock_seconds
from segue.log.database import DEFAULT_PERSON, Database
from segue.log.events import Event, Precision, Stance
from segue.log.linking import match_names
from segue.log.names import Role
from segue.log.reading import File, Format, JointFormat, Options, ProfileChoiceError, Reading
from segue.log.reading.files import READ_ERRORS, is_zip, members
from segue.log.reading.formats import DAMAGED, DUPLICATE, Restored, UnknownFormatError
from segue.log.reports import ExportReport, Progress, Report
from segue.log.store import Writer, digest

UNKNOWN = "not an export that Segue knows"
_UNMATCHED_SHOWN = 10


@dataclass
class Batch:
    """Files that the person named together, or that one remembered path holds."""

    files: dict[Path, Path]  # each with the file or folder that it was found under
    options: Options
    cursors: dict[str, Any] = field(default_factory=dict)
    forgotten: frozenset[int] = frozenset()
    again: set[Path] = field(default_factory=set)  # what a sync must read next time, even if unchanged


class Importer:
    def __init__(
        self, connection: Connection, database: Database, catalogue: Catalogue, progress: Progress | None
    ) -> None:
        self.report = Report()
        self.sources: dict[Path, set[str]] = {}  # by the file or folder that gave them
        self._connection = connection
        self._database = database
        self._catalogue = catalogue
        self._progress = progress or (lambda name, records: None)
        self._writer = Writer(connection)
        self._subjects: list[array[int]] = []  # for each export, the subject of each of its events
        self._records = 0

    def add(self, batch: Batch) -> None:
        """Read what can be read. A file that cannot is rolled back by itself, and reported."""
        with ExitStack() as archives:
            for (place, root, kind), files in self._recognise(batch, archives).items():
                shown = files[0].path if len(files) == 1 and files[0].path in batch.files else place
                export, subjects = ExportReport(str(shown), kind.name), array("i")
                parts: list[tuple[File, Callable[[Reading], Iterable[Event]]]] = (
                    [(files[0], partial(kind.read, files))]
                    if isinstance(kind, JointFormat)
                    else [(file, partial(kind.read, file)) for file in files]
                )
                read = [self._attempt(batch, root, *part, export, subjects) for part in parts]
                if any(read):
                    self.report.exports.append(export)
                    self._subjects.append(subjects)

    def finish(self) -> Report:
        """Match the new names, and say for each export how that went."""
        self._progress("matching names", self._records)
        match_names(self._connection, self._catalogue, self._database.home)
        query = "SELECT id, status, article IS NOT NULL, text FROM names"
        names = {row[0]: row[1:] for row in self._connection.execute(query)}
        found = np.zeros(max(names, default=0) + 1, bool)
        found[[number for number, (_, matched, _) in names.items() if matched]] = True
        mentions = columns.load(self._connection, "mentions")
        mentions = mentions[mentions["role"] != Role.CREATOR]  # an author is not the book
        size = columns.last_id(self._connection, "subjects") + 1
        missed = mentions[~found[mentions["name"]] & (mentions["role"] == Role.SUBJECT)]
        for export, subjects in zip(self.report.exports, self._subjects, strict=True):
            events = np.bincount(subjects, minlength=size)
            export.matched = int(events[np.unique(mentions["subject"][found[mentions["name"]]])].sum())
            misses = np.bincount(missed["name"], events[missed["subject"]])
            worst = np.argsort(-misses, kind="stable")[: np.count_nonzero(misses)].tolist()
            export.unmatched = list(dict.fromkeys(names[number][2] for number in worst[:_UNMATCHED_SHOWN]))
            export.doubtful = sum(names[number][0] == "doubtful" for number in worst)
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
                found = [
                    pair for one in (members(path, archives) if zipped else [file]) if (pair := _known(one))
                ]
            except (SegueError, *READ_ERRORS) as error:
                self._ignore(path, error)
                continue
            if not found:
                self.report.ignored[str(path)] = UNKNOWN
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
        subjects: "array[int]",
    ) -> bool:
        reading = Reading(batch.options, self._knows, dict(batch.cursors))
        self._progress(file.path.name, self._records)
        self._connection.execute("SAVEPOINT export")
        try:
            stances, stored, sources, new = self._store(_admit(read(reading), batch, reading), reading, file)
            if reading.skipped[DAMAGED] and not stances and len(reading.skipped) == 1:
                raise SegueError(f"nothing in it could be read. {reading.problems[-1]}")
            self._restore(reading.restored)
        except ProfileChoiceError:
            raise
        except (SegueError, *READ_ERRORS) as error:
            self._connection.execute("ROLLBACK TO export")
            self._connection.execute("RELEASE export")
            self._writer = Writer(self._connection)
            self._ignore(file.path, error)
            return False
        self._connection.execute("RELEASE export")
        batch.cursors = reading.cursors
        if reading.unfinished:
            batch.again.add(Path(file.path))
        self.sources.setdefault(root, set()).update(sources)
        subjects.extend(stored)
        export.count(stances, new, reading.skipped, reading.problems, sources)
        return True

    def _store(
        self, events: Iterable[Event], reading: Reading, file: File
    ) -> tuple[Counter[Stance], "array[int]", set[str], int]:
        before = columns.last_id(self._connection, "events")
        stances, subjects, sources = Counter[Stance](), array("i"), set[str]()
        met, seen = set[int](), Stance.SEEN
        for subject, event in self._writer.write(events):
            stance = event.stance
            identity = (event.slot << 32 | subject) << 3 | (stance if stance > seen else 0)
            if identity in met:
                reading.skipped[DUPLICATE] += stance != Stance.FIX
                continue
            met.add(identity)
            stances[stance] += 1
            sources.add(event.source)
            if stance <= seen:
                subjects.append(subject)
            self._records += 1
            if not self._records % 10_000:
                self._progress(file.path.name, self._records)
        new = self._connection.execute(
            "SELECT count(*) FROM events WHERE id > ? AND stance <= ?", (before, seen)
        )
        return stances, subjects, sources, new.fetchone()[0]

    def _restore(self, restored: Restored) -> None:
        if restored.shared_by and self._database.person == DEFAULT_PERSON:
            raise SegueError("it was shared by someone, so it is kept out of your own log. Add `--log NAME`.")
        execute = self._connection.execute
        for source, level in restored.visibilities.items():
            # A source that was here already keeps its setting, so that an import never widens it.
            if source in self._writer.created:
                execute("UPDATE sources SET visibility = ? WHERE name = ?", (level, source))
        for name, article in restored.corrections.items():
            correction = (article, self._writer.name_id(name))
            execute("UPDATE names SET status = 'corrected', article = ? WHERE id = ?", correction)
        self._connection.executemany("INSERT OR IGNORE INTO shown VALUES (?, ?, ?)", restored.shown)
        self._writer.created.clear()

    def _knows(self, title: str) -> bool:
        catalogue = self._catalogue
        return bool(
            catalogue.names.named(title) or catalogue.vocabulary.named(title) or catalogue.find(title)
        )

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
        "For a list of titles, say what they are with --kind."
    )


def _known(file: File) -> tuple[File, Format | JointFormat] | None:
    kind = readers.recognise(file)
    file.release()
    return kind and (file, kind)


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
