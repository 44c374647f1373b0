"""The home folder: immutable parts, and one manifest that says which of them are current.

A change writes new parts aside and then replaces the manifest in one rename, so a failed or killed
command changes nothing. Writers take turns through a lock. Readers take no lock. A folder that holds
somebody else's files is refused, and nothing is deleted but what Segue can show that it wrote.
"""

import errno
import logging
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from types import MappingProxyType
from typing import TypeAlias, TypeVar

from segue.errors import DamagedError, Note, SegueError
from segue.storage import manifest, ownership
from segue.storage.atomic import drafts_in, drafts_of
from segue.storage.parts import Part, PartWriter
from segue.text import before

HomeLike: TypeAlias = "Home | str | os.PathLike[str] | None"
T = TypeVar("T")

_open_edits: ContextVar[Mapping[Path, "Edit"]] = ContextVar("edits", default=MappingProxyType({}))


class Snapshot:
    """The home's parts at one moment, by key: `vocabulary`, `domain/NAME...` and `build/...`."""

    def __init__(self, folder: Path, files: dict[str, str]) -> None:
        self.folder = folder
        self.files = files

    def __contains__(self, key: str) -> bool:
        return key in self.files

    def under(self, prefix: str) -> list[str]:
        """The names directly below a key: `under("domain")` lists the domains."""
        below = (key.removeprefix(f"{prefix}/") for key in self.files if key.startswith(f"{prefix}/"))
        return sorted({before(name, "/") for name in below})

    def path(self, key: str) -> Path:
        return self.folder / self.files[key]

    def open(self, key: str, *, verify: bool = False) -> Part:
        try:
            return Part(self.path(key), verify=verify)
        except (DamagedError, FileNotFoundError) as error:
            owner = next(other for other in sorted(self.files, reverse=True) if self.same(key, other))
            cause, path = f"damaged-{before(owner, '/').replace('builds', 'build')}", self.path(key)
            raise DamagedError(f"{path} ({owner}) is damaged or missing.", cause, path=path) from error

    def same(self, key: str, other: str) -> bool:
        """Whether two keys name one file, or are both absent."""
        return self.files.get(key) == self.files.get(other)


class Edit(Snapshot):
    """A snapshot being changed. Readers see none of it until the `Home.edit` block ends."""

    def __init__(self, folder: Path, files: dict[str, str]) -> None:
        super().__init__(folder, files)
        self.afterwards: list[Callable[[], object]] = []  # run once it is saved, before any other writer

    def reserve(self, key: str) -> Path:
        """A fresh path for a part that the caller, or another process, will write."""
        self.files[key] = f"{key.replace('/', '.')}.{ownership.token()}.part"
        return self.path(key)

    def write(self, key: str) -> PartWriter:
        return PartWriter(self.reserve(key))

    def drop(self, key: str) -> None:
        """Forget a key and all the keys below it."""
        self.files = {k: file for k, file in self.files.items() if k != key and not k.startswith(f"{key}/")}


class Home:
    """Where Segue keeps everything: the given folder, else `SEGUE_HOME`, else the platform's data folder."""

    def __init__(self, path: HomeLike = None) -> None:
        if isinstance(path, Home):
            path = path.path
        path = path or os.environ.get("SEGUE_HOME")
        if not path:
            from platformdirs import user_data_path

            path = user_data_path("segue", appauthor=False)
        self.path: Path = Path(path).expanduser().absolute()
        self._manifest = self.path / manifest.NAME
        self._parts = self.path / "parts"

    # Folders

    def exists(self) -> bool:
        """Whether Segue has stored anything here."""
        return ownership.is_home(self.path) or _files_in(self.path) is not None

    @property
    def read_only(self) -> bool:
        return self.path.exists() and not os.access(self.path, os.W_OK)

    def folder(self, name: str) -> Path:
        """A subfolder that only its owner can enter, made if need be."""
        self._refuse_if_foreign()
        if not self.read_only:
            ownership.claim(self.path)
        (self.path / name).mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.path / name

    def claim(self, name: str) -> Path:
        """A subfolder that is marked as wholly Segue's, so that `discard` may delete it."""
        ownership.claim(folder := self.folder(name))
        return folder

    def discard(self, folder: Path) -> None:
        """Delete a claimed folder, or a home inside this one. Anything else stays."""
        inside = self.path.resolve() in folder.resolve().parents
        if inside and ((folder / ownership.MARK).exists() or _files_in(folder) is not None):
            shutil.rmtree(folder, ignore_errors=True)

    def scratch(self) -> AbstractContextManager[Path]:
        """A private folder for the length of the block. If this process is killed, the next deletes it."""
        return ownership.scratch_in(self.folder("scratch"))

    def sweep_scratch(self) -> None:
        ownership.sweep_scratch(self.path / "scratch")

    def _refuse_if_foreign(self) -> None:
        if not ownership.is_vacant(self.path) and not self.exists():
            problem = f"{self.path} holds other files and is not a Segue home. Name a new or empty folder."
            raise SegueError(problem, "not-a-home", path=self.path)

    # Parts

    def snapshot(self) -> Snapshot:
        if edit := _open_edits.get().get(self.path):
            return Snapshot(self._parts, dict(edit.files))
        try:
            return Snapshot(self._parts, manifest.read(self._manifest))
        except DamagedError:
            self._refuse_if_foreign()  # other programs have manifests too
            raise
        except FileNotFoundError:
            self._refuse_if_foreign()
        if not manifest.parts_in(self._parts):
            return Snapshot(self._parts, {})
        if self._manifest.exists():  # the home's first writer has just begun
            return self.snapshot()
        raise DamagedError(f"{self._manifest} is missing.", "damaged-manifest", path=self._manifest)

    def read(self, reader: Callable[[Snapshot], T]) -> T:
        """Call `reader` on the current parts, starting again if a writer replaces them meanwhile."""
        while True:
            snapshot = self.snapshot()
            try:
                return reader(snapshot)
            except DamagedError:
                if self.snapshot().files == snapshot.files:
                    raise

    def damage(self) -> list[Note]:
        """Read every byte of every part, and describe those that have changed."""
        snapshot, problems = self.snapshot(), []
        for key in {file: key for key, file in snapshot.files.items()}.values():
            try:
                snapshot.open(key, verify=True)
            except DamagedError as error:
                problems.append(Note(str(error), error.cause))
        return problems

    def repair(self) -> Path | None:
        """Make a lost or damaged manifest again. Returns where the parts that it does not name were put."""
        with self._lock():
            with suppress(DamagedError):
                self.snapshot()
                return None
            files = manifest.recover(self._parts)
            strays = [path for path in manifest.parts_in(self._parts) if path.name not in files.values()]
            for path in strays:
                path.rename(self.folder("set-aside") / path.name)
            manifest.write(self._manifest, files)
        return self.path / "set-aside" if strays else None

    @contextmanager
    def edit(self) -> Iterator[Edit]:
        """Change the home, wholly or not at all, after any other writer has finished.

        An edit inside another, in one thread, is part of it. That thread reads what it has done so far.
        """
        outer = _open_edits.get()
        if self.path in outer:
            with self._opened() as edit:
                yield edit
            outer[self.path].files = edit.files
            outer[self.path].afterwards += edit.afterwards
            return
        with self._lock():
            self._tidy()
            try:
                with self._opened() as edit:
                    yield edit
                manifest.write(self._manifest, edit.files)
                for action in edit.afterwards:
                    action()
            finally:
                with suppress(OSError):  # the outcome is settled, and the next edit tidies too
                    self._tidy()

    @contextmanager
    def _opened(self) -> Iterator[Edit]:
        edit = Edit(self._parts, self.snapshot().files)
        opened = _open_edits.set({**_open_edits.get(), self.path: edit})
        try:
            yield edit
        finally:
            _open_edits.reset(opened)

    def _lock(self) -> AbstractContextManager[object]:
        from filelock import FileLock, Timeout

        if self.read_only:
            raise PermissionError(errno.EACCES, "This home is read-only", str(self.path))
        lock = FileLock(self.folder(self._parts.name).parent / "lock")
        try:
            return lock.acquire(timeout=1)
        except Timeout:
            logging.getLogger(__name__).warning("Waiting for another command to finish with %s", self.path)
            return lock.acquire()

    def _tidy(self) -> None:
        """Bring the manifest's copy up to date, then delete replaced parts and what killed commands left."""
        files = self.snapshot().files
        # With a manifest from the start, one that is missing was lost.
        for folder in (self.path, self._parts):
            if _files_in(folder) != files:
                manifest.write(folder / manifest.NAME, files)
        drafts = [*drafts_of(self.path / manifest.NAME), *drafts_in(self._parts)]
        for path in (*manifest.parts_in(self._parts), *drafts):
            if path.name not in files.values():
                with suppress(PermissionError):  # Windows keeps a mapped file until the next time
                    path.unlink()
        self.sweep_scratch()


def _files_in(folder: Path) -> manifest.Files | None:
    """What a folder's manifest says, if it has a sound one."""
    with suppress(SegueError, FileNotFoundError, NotADirectoryError):
        return manifest.read(folder / manifest.NAME)
    return None
