"""Writing a file so that readers see the old one or the new one, never a part, even after a power cut."""

import os
import stat
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from segue.storage.ownership import RANDOM, token

T = TypeVar("T")
_PAUSES = (0.001, 0.01, 0.05, 0.1, 0.25, 0.5, 1)  # seconds between attempts


@contextmanager
def atomic_write(
    path: Path, *, suffix: str = ".draft", private: bool = False, durable: bool = True
) -> Iterator[Path]:
    """An empty file to write to and close, which then becomes `path`. Several writers may race.

    It has the permissions of the file that it replaces or, if `private`, its owner's alone.
    Scratch files need not be `durable`, which saves waiting for the disk.
    """
    draft = path.with_name(f"{_prefix(path)}{token()}{suffix}")
    try:
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        if not private:
            with suppress(FileNotFoundError):
                draft.chmod(path.stat().st_mode | stat.S_IWUSR)
        yield draft
        if durable:
            _flush(draft, os.O_RDWR)
        replace(draft, path)
        if durable:
            with suppress(OSError):  # Windows and some network disks cannot flush a folder
                _flush(path.parent, os.O_RDONLY)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def drafts_of(path: Path) -> list[Path]:
    """The drafts of a file: those being written, and those that killed commands left."""
    return list(path.parent.glob(f"{_prefix(path)}{RANDOM}*"))


def drafts_in(folder: Path) -> list[Path]:
    """The drafts of all of a folder's files."""
    return list(folder.glob(f".segue-{'[0-9a-f]' * 8}-{RANDOM}*"))


def _prefix(path: Path) -> str:
    return f".segue-{zlib.crc32(os.fsencode(path.name)):08x}-"


def replace(source: Path, target: Path) -> None:
    """Rename over a file, even if a reader has it open."""
    _with_retries(lambda: source.replace(target))


def read_bytes(path: Path) -> bytes:
    """Read a file, even if a writer is replacing it."""
    return _with_retries(path.read_bytes)


def _with_retries(action: Callable[[], T]) -> T:
    """Windows refuses a file while another program, such as a virus scanner, is busy with it."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
    return action()


def _flush(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
