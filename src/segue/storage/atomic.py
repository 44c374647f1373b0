"""Writing a file so that readers see the old one or the new one, never a part, even after a power cut."""

import os
import secrets
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PAUSES = (0.001, 0.01, 0.05, 0.1, 0.25, 0.5, 1, 3)  # seconds between attempts at a rename


@contextmanager
def atomic_write(
    path: Path, *, suffix: str = ".draft", private: bool = False, durable: bool = True
) -> Iterator[Path]:
    """An empty file to write to and close, which then becomes `path`. Several writers may race.

    It has the permissions of the file that it replaces or, if `private`, its owner's alone.
    Scratch files need not be `durable`, which saves waiting for the disk.
    """
    draft = path.with_name(f".segue-{secrets.token_hex(6)}{suffix}")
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
    finally:
        draft.unlink(missing_ok=True)


def replace(source: Path, target: Path) -> None:
    """Rename over a file. Windows refuses while a reader or a virus scanner has it open, so wait for them."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


def _flush(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
