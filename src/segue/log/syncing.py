"""Adding exports, and remembering where they lie so that what is new in them can be read later."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

from segue.domains import Catalogue
from segue.errors import Note, SegueError
from segue.log.contexts import Context
from segue.log.finding import FileSet
from segue.log.fingerprints import given_options
from segue.log.importing import Importer
from segue.log.options import Options
from segue.log.reports import LogReport, Progress
from segue.log.store import Change, Database, SyncedPath, Transaction
from segue.storage.tables import files_under
from segue.storage.tables.files import check_encoding

Stamps = dict[str, str]


def add(
    database: Database,
    paths: Sequence[Path],
    given: FileSet,
    catalogue: Catalogue,
    *,
    remember: bool,
    progress: Progress | None,
) -> LogReport:
    """Import the files under some paths, in the way that `given` says."""
    Context(since=given.options.since, until=given.options.until)  # a mistake here is not one file's
    check_encoding(given.options.encoding)
    roots = {path: files_under(path) for path in paths}
    stamps = {root: _stamps(files) for root, files in roots.items()}  # before reading
    given.files = {file: root for root, files in roots.items() for file in files}
    with _rare_collections(), database.write(Change.LARGE) as store:
        importer = Importer(store, database, catalogue, progress)
        importer.add(given)
        if given.replaces and given.only and not importer.report.exports:
            number = given.replaces.id
            raise SegueError(f"The file of import {number} has changed since.", "name-the-file", id=number)
        if not importer.report.exports:
            raise importer.finder.refusal()
        importer.note_idle(given.options)
        lasting = () if given.uploaded else importer.synced_before()
        for root in roots if remember else lasting:
            if root in importer.sources or root.is_dir():
                importer.mark_synced(root)
                _remember(store, root, given, stamps[root], importer.sources.get(root, ()))
        return importer.finish()


def read_again(database: Database, number: int, paths: list[Path], given: FileSet) -> list[Path]:
    """Have some files, or else its own, take an import's place, and its options unless told otherwise."""
    with database.read() as store:
        old = given.replaces = store.imports.numbered(number)
    given.options = Options(**old.options | given_options(given.options))
    if paths:
        return paths
    if not (old.fingerprint and old.roots and all(Path(root).exists() for root in old.roots)):
        raise SegueError(f"The file of import {number} is not at hand.", "name-the-file", id=number)
    given.only = old.fingerprint
    return list(map(Path, old.roots))


def sync(database: Database, catalogue: Catalogue, progress: Progress | None) -> LogReport:
    """Read the remembered files that have changed. If none has, the log is not written to."""
    with database.read() as store:
        remembered = store.synced.all()
    if not remembered:
        raise SegueError("No source is remembered yet.", "nothing-remembered")
    missing, changed = {}, {}
    for synced in remembered:
        try:
            stamps = _stamps(files_under(Path(synced.path)))
        except SegueError:
            missing[synced.path] = Note("it is not there now")
            continue
        if _due(stamps, synced.stamps):
            changed[synced.path] = stamps
    if not changed:
        return LogReport(ignored=missing)
    with _rare_collections(), database.write() as store:
        importer = Importer(store, database, catalogue, progress)
        importer.report.ignored |= missing
        forgotten = store.synced.forgotten()
        for synced in store.synced.all():
            if (path := synced.path) in changed:
                root = Path(path)
                files = {Path(file): root for file in _due(changed[path], synced.stamps)}
                given = FileSet(files, Options(**synced.options), synced.cursors, forgotten, syncing=True)
                importer.add(given)
                importer.mark_synced(root)
                # Files that were not due keep their stamps, since those may say when they next are.
                stamps = {file: synced.stamps.get(file, "") for file in changed[path]}
                stamps |= {str(file): changed[path][str(file)] for file in files}
                _remember(store, root, given, stamps, {*synced.sources, *importer.sources.get(root, ())})
        return importer.finish()


@contextmanager
def _rare_collections() -> Iterator[None]:
    """An import makes millions of tuples and next to no cycles."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _remember(store: Transaction, root: Path, given: FileSet, stamps: Stamps, sources: Iterable[str]) -> None:
    stamps = stamps | {str(file): stamps[str(file)] + _hour() for file in given.again if str(file) in stamps}
    own = {key: cursor for key, cursor in given.cursors.items() if key.startswith(str(root))}
    if "mail" in sources:
        own["addresses"] = given.cursors.get("addresses")
    store.synced.put(SyncedPath(str(root), asdict(given.options), stamps, own, sorted(sources)))


def _stamps(files: Iterable[Path]) -> Stamps:
    """Each file's size and time, and those of the side file in which a database keeps its newest rows."""
    stamps = {}
    for file in files:
        marks = []
        for path in (file, file.with_name(f"{file.name}-wal")):
            with suppress(OSError):
                marks.append(f"{path.stat().st_size}@{path.stat().st_mtime_ns}")
        stamps[str(file)] = " ".join(marks)
    return stamps


def _due(stamps: Stamps, known: Stamps) -> list[str]:
    hour = _hour()
    return [file for file, stamp in stamps.items() if known.get(file) not in (stamp, stamp + hour)]


def _hour() -> str:
    """Added to the stamp of a calendar, which gains occurrences without changing."""
    return f" read at {datetime.now():%Y-%m-%d %H}"
