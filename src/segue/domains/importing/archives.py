"""The files in a folder or an archive."""

import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from segue.errors import SegueError

_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_MOST_GROWTH = 200  # tables shrink to a fifth or a tenth; only a bomb shrinks this much
_MOST_FILES = 100_000


class Member(NamedTuple):
    name: PurePosixPath  # inside the folder or archive
    path: Path  # where it can be read


def holds_files(path: Path) -> bool:
    return path.is_dir() or (path.is_file() and path.name.lower().endswith(_SUFFIXES))


def members(path: Path, scratch: Path) -> list[Member]:
    """The visible files, by name. An archive's are unpacked into a new folder, `scratch`.

    They are unpacked under numbers, and links are skipped, so no name in an archive decides where
    anything is written.
    """
    if path.is_dir():
        found = (Member(PurePosixPath(file.relative_to(path).as_posix()), file) for file in path.rglob("*"))
        return sorted(member for member in found if _visible(member.name) and member.path.is_file())
    scratch.mkdir()
    unpacked: list[Member] = []
    room = _MOST_GROWTH * path.stat().st_size + (1 << 26)
    try:
        for name, size, content in _entries(path):
            room -= size
            if room < 0 or len(unpacked) == _MOST_FILES:
                raise SegueError(
                    f"{path} unpacks to far more than it should. If you trust it, unpack it first."
                )
            if _visible(name):
                unpacked.append(Member(name, scratch / str(len(unpacked))))
                with unpacked[-1].path.open("wb") as file:
                    shutil.copyfileobj(content, file)
    except (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error, LZMAError, RuntimeError) as error:
        remedy = "Download it again, or unpack it first."
        raise SegueError(f"{path} is cut off, damaged or locked. {remedy}") from error
    return sorted(unpacked)


def _visible(name: PurePosixPath) -> bool:
    """Spark leaves `_SUCCESS` and `.crc` files beside its tables, and macOS adds `__MACOSX` to archives."""
    return not any(part.startswith((".", "_")) and part != ".." for part in name.parts)


def _entries(path: Path) -> Iterator[tuple[PurePosixPath, int, IO[bytes]]]:
    if path.name.lower().endswith(".zip"):
        with zipfile.ZipFile(path) as archive:
            for entry in archive.infolist():
                if not entry.is_dir():
                    with archive.open(entry) as content:
                        yield PurePosixPath(entry.filename.replace("\\", "/")), entry.file_size, content
        return
    with tarfile.open(path) as tape:
        for member in tape:
            if member.isfile() and (stream := tape.extractfile(member)):
                yield PurePosixPath(member.name), member.size, stream
