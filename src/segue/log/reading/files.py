"""The files in a folder or a zip. They are only ever opened for reading, and a zip is never unpacked."""

import json
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePath, PurePosixPath
from typing import IO

from segue.errors import SegueError

MAX_WHOLE = 1 << 30  # bytes of a file that has to be read at once
MAX_MEMBERS = 500_000
MAX_EXPANSION = 250  # real exports expand 5 to 40 times, and a bomb about 1,000
HARMLESS = 1 << 25  # bytes to which any zip may expand

READ_ERRORS = (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, NotImplementedError)
_HEAD = 1 << 14


@dataclass
class File:
    path: PurePath  # for a zip's member, the zip's path and then its own
    size: int
    open: Callable[[], IO[bytes]]
    beside: Callable[[str], "File | None"]  # the file whose name is this one's plus a suffix
    chosen: bool = False  # named by the person, rather than found in a folder or a zip

    @classmethod
    def on_disk(cls, path: Path, *, chosen: bool = False) -> "File":
        def beside(suffix: str) -> File | None:
            other = path.with_name(path.name + suffix)
            return cls.on_disk(other) if other.is_file() else None

        return cls(path, path.stat().st_size, lambda: path.open("rb"), beside, chosen)

    @cached_property
    def start(self) -> bytes:
        with self.open() as stream:
            return stream.read(_HEAD)

    @cached_property
    def encoding(self) -> str:
        """UTF-8, -16 or -32: enough for JSON, and for the ASCII by which a format is known."""
        return json.detect_encoding(self.start)

    @cached_property
    def head(self) -> str:
        return re.sub(r"\r\n?", "\n", self.start.decode(self.encoding, "replace")).lstrip()

    def has_columns(self, *headings: str, others: int = 1000) -> bool:
        """Whether one of the first lines is a header with all of these, and at most so many `others`."""
        wanted = set(map(_letters, headings))
        return any(row >= wanted and len(row - wanted - {""}) <= others for row in self._first_rows)

    def has_keys(self, *keys: str) -> bool:
        """Whether it is JSON, with all of these keys near the start."""
        return self.head.startswith(("[", "{")) and all(re.search(rf'"{key}"\s*:', self.head) for key in keys)

    def read(self) -> bytes:
        if self.size > MAX_WHOLE:
            raise SegueError(f"it is larger than {MAX_WHOLE >> 30} GB, the limit for its format. Split it.")
        with self.open() as stream:
            return stream.read()

    def release(self) -> None:
        """Drop what was read to recognise it, since a mail folder can hold 100,000 files."""
        for name in ("start", "head", "_first_rows"):
            vars(self).pop(name, None)

    @cached_property
    def _first_rows(self) -> list[set[str]]:
        return [set(map(_letters, re.split(r"[,;\t|]", line[:1000]))) for line in self.head.splitlines()[:12]]


def _letters(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def files_under(path: Path) -> list[Path]:
    """A file itself, or all those in a folder."""
    if path.is_dir():
        return sorted(found for found in path.rglob("*") if found.is_file() and not is_litter(found))
    if not path.is_file():
        raise SegueError(f"{path} {'is not a file' if path.exists() else 'does not exist'}. Check the path.")
    return [path]


def is_zip(file: File) -> bool:
    return file.start.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def members(path: Path, stack: ExitStack) -> Iterator[File]:
    """A zip's files, readable until `stack` closes. None can yield more bytes than it declares."""
    try:
        archive = stack.enter_context(zipfile.ZipFile(path))
    except (zipfile.BadZipFile, ValueError) as error:
        raise SegueError("this zip is cut off or damaged. Download it again.") from error
    entries = {entry.filename: entry for entry in archive.infolist() if not entry.is_dir()}
    expanded = sum(entry.file_size for entry in entries.values())
    if len(entries) > MAX_MEMBERS or expanded > max(HARMLESS, MAX_EXPANSION * path.stat().st_size):
        limits = f"over {MAX_EXPANSION} times its size, or to over {MAX_MEMBERS:,} files"
        raise SegueError(f"this zip expands to {limits}, as a zip bomb does. If you trust it, unpack it.")
    if any(entry.flag_bits & 1 for entry in entries.values()):
        raise SegueError("this zip has a password. Unpack it, and add the folder.")

    def member(name: str, suffix: str = "") -> File | None:
        if (entry := entries.get(name + suffix)) is None:
            return None
        inner = PurePosixPath(entry.filename.replace("\\", "/").lstrip("/"))
        return File(path / inner, entry.file_size, partial(archive.open, entry), partial(member, name))

    return (file for name in sorted(entries) if (file := member(name)) and not is_litter(file.path))


def is_litter(path: PurePath) -> bool:
    """What macOS adds to folders, and the side files that are read with their database."""
    return path.name.startswith(("._", ".DS_Store")) or path.name.endswith(("-wal", "-shm", "-journal"))
