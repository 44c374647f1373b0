"""Finding the exports among the files that a person names, and saying why the others are left out."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from segue.errors import Note, SegueError
from segue.log.formats import Formats
from segue.log.options import Options
from segue.log.reading import File, Format
from segue.log.reading.formats import UNKNOWN, UnknownFormatError
from segue.log.reports import ExportReport
from segue.log.store import StoredImport
from segue.storage import Ints
from segue.storage.tables import limits
from segue.storage.tables.archives import is_archive, is_junk, unpacked

_REFUSALS_SHOWN = 10
_NESTING = 2  # zips within zips within an archive


@dataclass
class FileSet:
    """Files that the person named together, or that one remembered path holds."""

    files: dict[Path, Path]  # each with the file or folder that it was found under
    options: Options
    cursors: dict[str, Any] = field(default_factory=dict)
    forgotten: frozenset[int] = frozenset()
    can_ask: bool = False  # whether a choice of profiles should stop the import, for the person to make it
    again: set[Path] = field(default_factory=set)  # what a sync must read next time, even if unchanged
    syncing: bool = False  # whether they add to the imports that were remembered
    uploaded: bool = False  # the files will not stay, and the log is known to be the sender's own
    replaces: StoredImport | None = None
    only: str = ""  # the fingerprint of the one export to read


@dataclass
class Export:
    """The files of one format in one archive or folder."""

    place: Path
    format: Format
    report: ExportReport
    roots: set[Path] = field(default_factory=set)  # what the person named
    files: list[File] = field(default_factory=list)
    replaces: dict[int, StoredImport] = field(default_factory=dict)
    subjects: list[Ints] = field(default_factory=list)  # for each part that was read, those of its events
    stored: bool = False  # whether it held anything


def members_of(file: File, archives: ExitStack, ignore: Callable[[object, Exception], None]) -> list[File]:
    """The files in an archive and in the zips within it, as Apple nests them. All share its limits."""
    members = archives.enter_context(unpacked(file))
    size, count = sum(member.size for member in members), len(members)
    for _ in range(_NESTING if is_archive(file) else 0):
        zips = [member for member in members if member.path.suffix.lower() == ".zip"]
        members = [member for member in members if member.path.suffix.lower() != ".zip"]
        for inner in zips:
            try:
                found = archives.enter_context(unpacked(_copied(inner, archives)))
            except (SegueError, OSError) as error:
                ignore(inner.path, error)
                continue
            members += found
            size, count = size + sum(member.size for member in found), count + len(found)
            if size > file.room or count > limits.MAX_MEMBERS:
                raise file.error(limits.BOMB)
    return members


def _copied(member: File, archives: ExitStack) -> File:
    """A zip is read from its end, which inside another would mean unpacking it again for every file."""
    copy = Path(archives.enter_context(TemporaryDirectory(prefix="segue-", dir=member.scratch)), "copy")
    return replace(member, content=member.copy_to(copy))


class ExportFinder:
    def __init__(self) -> None:
        self.ignored: dict[str, Note] = {}  # by path
        self._formats = Formats()

    def exports(self, given: FileSet, archives: ExitStack, scratch: Path) -> Iterable[Export]:
        """Loose files that are read together make one export with the others from their folder."""
        exports: dict[tuple[Path, Format], Export] = {}
        for path, root in given.files.items():
            try:
                file = File.of(path, name=path.name, encoding=given.options.encoding, scratch=scratch)
                file.chosen = path == root
                members = members_of(file, archives, self.ignore)
            except (SegueError, OSError) as error:
                self.ignore(path, error)
                continue
            found = [(member, kind) for member in members if (kind := self._format(member, file))]
            if not found and not is_junk(path) and str(path) not in self.ignored:
                self.ignore(path, UnknownFormatError())
            others = len(members) - len(found)
            for member, kind in found:
                is_loose = member is file or (len(members) == 1 and not file.chosen)  # or zipped by itself
                place = root if is_loose else path
                if member.chosen and kind.read_together:
                    place = path.parent
                report = ExportReport(str(path), kind.name, other_files=others)
                export, others = exports.setdefault((place, kind), Export(place, kind, report)), 0
                if export.files:
                    export.report.path = str(place)
                export.files.append(member)
                export.roots.add(root)
        return exports.values()

    def _format(self, member: File, file: File) -> Format | None:
        """Of a file, or of one inside it. An archive may well hold empty files and documents."""
        try:
            if member.is_empty and member.path == file.path and not is_junk(file.path):
                raise SegueError("it is empty. Export it again.")
            return self._formats.recognise(member)
        except (SegueError, OSError) as error:
            self.ignore(member.path, error)
            return None

    def ignore(self, path: object, error: Exception) -> None:
        if isinstance(error, SegueError):
            reason = Note(error.facts.get("problem", str(error)), error.cause, **error.facts)
        elif isinstance(error, OSError):
            reason = Note(f"it cannot be read ({error.strerror or error}). Check it, or export it again.")
        else:
            reason = Note(f"its plug-in failed ({error!r}). Repair or uninstall that.", "broken-plug-in")
        self.ignored[str(path)] = reason

    def refusal(self) -> SegueError:
        """Why nothing at all was imported. Of many files, those with a reason of their own come first."""
        paths = sorted(self.ignored, key=lambda path: self.ignored[path].cause == UNKNOWN)
        lines = [f"{path}: {self.ignored[path]}" for path in paths[:_REFUSALS_SHOWN]]
        if len(paths) > len(lines):
            lines.append(f"Nor could {len(paths) - len(lines):,} more be read.")
        cause = next(filter(None, (self.ignored[path].cause for path in paths)), "")
        if cause == UNKNOWN:
            lines.append(f"The known formats are: {self._formats}.")
        return SegueError("\n".join(lines) or "There are no files.", cause, ignored=self.ignored)
