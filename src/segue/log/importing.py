"""Adding exports to a log, within one transaction, and reporting on each."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np

from segue.domains import Catalogue
from segue.errors import Note, SegueError
from segue.log import fingerprints
from segue.log.contexts import Context
from segue.log.events import Event, Stance
from segue.log.finding import Export, ExportFinder, FileSet
from segue.log.formats import built_in
from segue.log.linking import match_names
from segue.log.names import Role
from segue.log.options import FOR_SOME_FORMATS, Options, ProfileChoiceError
from segue.log.reading import File, Reading
from segue.log.reading.formats import DAMAGED, DUPLICATE, PROBLEMS_KEPT, Read
from segue.log.reports import ExportReport, LogReport, Progress
from segue.log.store import DEFAULT_PERSON, Database, StoredImport, Transaction, Written, digest
from segue.log.store.view import clock_reading
from segue.storage import top_indices

_UNMATCHED_SHOWN = 10
_FILES_NAMED = 3


class Importer:
    def __init__(
        self, store: Transaction, database: Database, catalogue: Catalogue, progress: Progress | None
    ) -> None:
        self.finder = ExportFinder()
        self.report = LogReport(ignored=self.finder.ignored)
        self.sources: dict[Path, set[str]] = {}  # by the file or folder that gave them
        self._store = store
        self._database = database
        self._catalogue = catalogue
        self._progress = progress
        self._exports: list[tuple[Export, StoredImport]] = []
        self._earlier = store.imports.all()
        self._takes_shared = database.person != DEFAULT_PERSON and _holds_nothing_of_its_own(store)
        self._records = 0

    def add(self, given: FileSet) -> None:
        """Read what can be read. A file that cannot is rolled back by itself, and reported."""
        with self._database.home.scratch() as scratch, ExitStack() as archives:
            for export in self.finder.exports(given, archives, scratch):
                self._import(given, export)

    def note_idle(self, options: Options) -> None:
        """Say which options none of the exports has a use for."""
        taken = {name for export, _ in self._exports for name in export.format.takes}
        given = fingerprints.given_options(options).keys() - taken
        if idle := " or ".join(name for name in FOR_SOME_FORMATS if name in given):
            for export in self.report.exports:
                export.problems.append(Note(f"This format takes no {idle}, so it was read as it stands."))

    def synced_before(self) -> set[Path]:
        """The paths given whose exports take the place of remembered ones."""
        return {root for export, _ in self._exports for root in export.roots if _any_synced(export.replaces)}

    def mark_synced(self, root: Path) -> None:
        for export, record in self._exports:
            if root in export.roots and export.stored:
                record.synced = True
                self._store.imports.put(record)

    def finish(self) -> LogReport:
        """Take back what was replaced, match the new names, and say for each export how that went."""
        for export, _ in self._exports:
            for number in export.replaces:
                gone, _ = self._store.withdraw(number)
                export.report.replaced.append(number)
                export.report.removed += sum(gone.values())
        self._store.stop_adding()  # its tables of keys and names are large, and so are the matchers
        self._tell("matching names", 0)
        match_names(self._store, self._catalogue, self._database.home)
        (found, doubted), mentions = self._store.names.outcomes(), self._store.array("mentions")
        hit = found[mentions["name"]]
        matched = np.zeros(self._store.subjects.size(), bool)
        matched[mentions["subject"][hit & (mentions["role"] != Role.CREATOR)]] = True  # an author is no book
        missed = mentions[~hit & (mentions["role"] == Role.SUBJECT)]
        for export, _ in self._exports:
            report, subjects = export.report, np.concatenate(export.subjects)
            report.matched = int(matched[subjects].sum())
            by_subject = np.bincount(subjects, minlength=len(matched))
            events = np.bincount(missed["name"], by_subject[missed["subject"]])
            worst = top_indices(events, int(np.count_nonzero(events))).tolist()
            report.unmatched = list(dict.fromkeys(map(self._store.names.text, worst[:_UNMATCHED_SHOWN])))
            report.doubtful = len(doubted.intersection(worst))
        return self.report

    def _import(self, given: FileSet, export: Export) -> None:
        record = _record(given, export)
        if given.only not in ("", record.fingerprint):
            return
        if same := self._continued(given, record):
            record.id, record.synced = same.id, same.synced
            if same.synced:
                record.place, record.roots = same.place, same.roots
        number = self._store.imports.put(record)
        parts = list(export.format.parts(export.files))
        for file, read in parts:
            self._attempt(given, export, record, file, read)
        if export.stored:
            export.report.id = self._store.imports.put(record)
            self._store.tellings.settle(number)
        elif same:
            self._store.imports.put(same)
        else:
            self._store.imports.remove(number)
        if export.subjects:
            self.report.exports.append(export.report)
            self._exports.append((export, record))
        self._earlier.pop(number, None)
        if export.stored and len(export.subjects) == len(parts):
            for old, earlier in list(self._earlier.items()):
                if earlier == given.replaces or fingerprints.supersedes(record, earlier):
                    export.replaces[old] = self._earlier.pop(old)
        elif given.replaces and self.report.ignored:
            raise self.finder.refusal()
        elif given.replaces:
            raise SegueError("Read like that, it holds nothing.")

    def _continued(self, given: FileSet, record: StoredImport) -> StoredImport | None:
        """The import that this one only adds to, or repeats."""
        for old in reversed(self._earlier.values()):
            is_same_path = (old.place, old.format) == (record.place, record.format)
            if (given.syncing and old.synced and is_same_path) or fingerprints.repeats(record, old):
                return old
        return None

    def _attempt(self, given: FileSet, export: Export, record: StoredImport, file: File, read: Read) -> None:
        """Import one file, or some that go together."""
        number = cast(int, record.id)
        reading = Reading(given.options, self._catalogue, dict(given.cursors), self._store.subjects.keys)
        tell = partial(self._tell, file.path.name)
        tell(0)
        try:
            with self._store.savepoint():
                written = self._store.add(admitted(read(reading), given, reading), number, tell)
                if set(reading.skipped) == {DAMAGED} and not len(written.subjects):
                    raise SegueError(f"nothing in it could be read. {reading.problems[-1]}")
                if reading.restored.shared_by and (given.uploaded or not self._takes_shared):
                    problem = "it was shared by someone, so it is kept out of your own log."
                    raise SegueError(problem, "shared-export")
                self._store.restore(reading.restored, number)
        except Exception as error:  # a plug-in may raise anything
            if given.can_ask and isinstance(error, ProfileChoiceError):
                raise
            is_ours = export.format in built_in() or not self._store.is_open
            if is_ours and not isinstance(error, SegueError | OSError):
                raise
            self.finder.ignore(file.path, error)
            return
        given.cursors = reading.cursors
        if reading.unfinished:
            given.again.add(Path(file.path))
        for root in export.roots:
            self.sources.setdefault(root, set()).update(written.sources)
        _count(export.report, written, reading)
        export.subjects.append(written.subjects[written.stances <= Stance.SEEN])
        export.stored |= bool(len(written.subjects))
        record.backup, record.shared_by = reading.restored.is_log, reading.restored.shared_by

    def _tell(self, name: str, records: int) -> None:
        self._records += records
        if self._progress:
            self._progress(name, self._records)


def _record(given: FileSet, export: Export) -> StoredImport:
    files = sorted(file.path.name for file in export.files)
    is_named = export.place in export.roots or export.place in given.files
    return StoredImport(
        name=Path(export.report.path).name if is_named else ", ".join(files[:_FILES_NAMED]),
        format=export.format.name,
        place="" if given.uploaded else str(export.place),
        roots=[] if given.uploaded else sorted(map(str, export.roots)),
        files=files[:_FILES_NAMED],
        fingerprint="" if given.syncing else fingerprints.fingerprint(export.files),
        options=fingerprints.given_options(given.options),
    )


def _holds_nothing_of_its_own(store: Transaction) -> bool:
    """Whether a log is empty or a friend's. Only its visibility tells that of what an older Segue stored."""
    if any(record.format and not record.shared_by for record in store.imports.all().values()):
        return False
    is_shared = all(source.visibility != "private" for source in store.sources().values())
    return is_shared or bool(store.imports.shared_by())


def _any_synced(imports: dict[int, StoredImport]) -> bool:
    return any(record.synced for record in imports.values())


def _count(export: ExportReport, written: Written, reading: Reading) -> None:
    stances = np.bincount(written.stances, minlength=len(Stance)).tolist()
    export.events += sum(stances[: Stance.SEEN + 1])
    export.new += written.new
    export.wishes += stances[Stance.WISH]
    export.negatives += stances[Stance.DISLIKE]
    export.listed += stances[Stance.LISTED]
    skipped = reading.skipped + Counter({DUPLICATE: written.duplicates})
    export.skipped = dict(Counter(export.skipped) + skipped)
    export.problems = [*export.problems, *reading.problems][:PROBLEMS_KEPT]
    export.source = ", ".join(sorted(written.sources)) or export.source


def admitted(events: Iterable[Event], given: FileSet, reading: Reading) -> Iterable[Event]:
    """Less those outside the options' interval, and those that were forgotten."""
    if given.options.since or given.options.until or given.forgotten:
        return _sift(events, given, reading)
    return events


def _sift(events: Iterable[Event], given: FileSet, reading: Reading) -> Iterator[Event]:
    window = Context(since=given.options.since, until=given.options.until)
    first, last = window.interval
    for event in events:
        if window and (event.time is None or not first <= clock_reading(event.time, event.precision) <= last):
            reading.skipped["outside the interval"] += 1
        elif given.forgotten and digest(event.source, event.key, event.stance, event.slot) in given.forgotten:
            reading.skipped["forgotten"] += 1
        elif window and event.earlier:
            yield event._replace(earlier=tuple(time for time in event.earlier if time >= first))
        else:
            yield event
