"""The home folder: immutable parts, and one manifest that says which of them are current.

A change writes new parts aside and then replaces the manifest in one rename, so a failed or killed
command changes nothing. Writers take turns through a lock. Readers take no lock.
"""

import json
import logging
import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeAlias, TypeVar

from segue.errors import DamagedError, Note, SegueError
from segue.storage.atomic import atomic_write, read_bytes
from segue.storage.parts import Part, PartWriter

FORMAT = 1
HomeLike: TypeAlias = "Home | str | os.PathLike[str] | None"
T = TypeVar("T")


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
        return sorted({name.partition("/")[0] for name in below})

    def path(self, key: str) -> Path:
        return self.folder / self.files[key]

    def open(self, key: str, *, verify: bool = False) -> Part:
        try:
            return Part(self.path(key), verify=verify)
        except (DamagedError, FileNotFoundError) as error:
            owner = next(other for other in sorted(self.files, reverse=True) if self.same(key, other))
            cause = f"damaged-{owner.partition('/')[0]}"
            raise DamagedError(f"{self.path(key)} ({owner}) is damaged or missing.", cause) from error

    def same(self, key: str, other: str) -> bool:
        """Whether two keys name one file, or are both absent."""
        return self.files.get(key) == self.files.get(other)


class Edit(Snapshot):
    """A snapshot being changed. Readers see none of it until the `Home.edit` block ends."""

    def reserve(self, key: str) -> Path:
        """A fresh path for a part that the caller, or another process, will write."""
        self.files[key] = f"{key.replace('/', '.')}.{secrets.token_hex(6)}.part"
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
        self._manifest = self.path / "manifest.json"
        self._parts = self.path / "parts"

    def folder(self, name: str) -> Path:
        """A subfolder that only its owner can enter, made if need be."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.path / name).mkdir(mode=0o700, exist_ok=True)
        return self.path / name

    def snapshot(self) -> Snapshot:
        try:
            manifest = json.loads(read_bytes(self._manifest))
            newer, files = manifest["format"] > FORMAT, dict(manifest["parts"])
        except FileNotFoundError:
            return Snapshot(self._parts, {})
        except (ValueError, KeyError, TypeError) as error:
            remedy = "Delete it, then import and build again. Logs are not affected."
            raise DamagedError(f"{self._manifest} is damaged. {remedy}") from error
        if newer:
            raise SegueError(f"{self.path} was written by a newer Segue. Upgrade Segue to open it.")
        return Snapshot(self._parts, files)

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

    @contextmanager
    def edit(self) -> Iterator[Edit]:
        """Change the home, wholly or not at all, after any other writer has finished."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.folder(self._parts.name).parent / "lock")
        try:
            held = lock.acquire(timeout=1)
        except Timeout:
            logging.getLogger(__name__).warning("Waiting for another command to finish with %s", self.path)
            held = lock.acquire()
        with held, ExitStack() as afterwards:
            afterwards.callback(self._sweep)
            self._sweep()
            edit = Edit(self._parts, self.snapshot().files)
            yield edit
            manifest = json.dumps({"format": FORMAT, "parts": edit.files}, indent=1, sort_keys=True)
            with atomic_write(self._manifest) as draft:
                draft.write_text(manifest, encoding="utf-8")

    def _sweep(self) -> None:
        """Delete replaced parts, and those of commands that did not finish."""
        current = set(self.snapshot().files.values())
        for path in self._parts.glob("*.part"):
            if path.name not in current:
                with suppress(PermissionError):  # Windows keeps a mapped file until the next sweep
                    path.unlink()
