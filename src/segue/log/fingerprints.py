"""Knowing an export that was read before, so that reading it again takes the place of the first reading."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from segue.errors import SegueError
from segue.log.options import Options
from segue.log.store import StoredImport

if TYPE_CHECKING:
    from segue.storage.tables import File

_SAMPLE = 1 << 24  # bytes of each file which, with its size, tell it from others
_SELECTING = ("profiles", "since", "until")  # options that choose rows. The others say how to read them.


def fingerprint(files: Iterable["File"]) -> str:
    """The same for the same content, under any name and in any order. Empty if it cannot be read."""
    with suppress(SegueError, OSError):
        digests = sorted(_digest(part) for file in files for part in (file, *file.side_files().values()))
        return hashlib.sha256(b"".join(digests)).hexdigest()[:16]
    return ""


def given_options(options: Options) -> dict[str, Any]:
    """Those that are not the defaults, as they come back from JSON."""
    given, defaults = _as_json(options), _as_json(Options())
    return {name: value for name, value in given.items() if value != defaults[name]}


def repeats(new: StoredImport, old: StoredImport) -> bool:
    """Whether it would tell all that the old one told, and in the same words."""
    return _same_content(new, old) and (new.options, new.files) == (old.options, old.files)


def supersedes(new: StoredImport, old: StoredImport) -> bool:
    """Whether it reads the same rows in another way. Another profile or interval adds to the old one."""
    same_rows = all(new.options.get(name) in (None, old.options.get(name)) for name in _SELECTING)
    return _same_content(new, old) and same_rows


def _same_content(new: StoredImport, old: StoredImport) -> bool:
    return bool(new.fingerprint) and new.fingerprint == old.fingerprint


def _digest(file: "File") -> bytes:
    with file.open() as stream:
        return hashlib.sha256(stream.read(_SAMPLE)).digest() + str(file.size).encode()


def _as_json(options: Options) -> dict[str, Any]:
    return {
        name: list(value) if isinstance(value, tuple) else value for name, value in asdict(options).items()
    }
