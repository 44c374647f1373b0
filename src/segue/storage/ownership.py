"""Telling what Segue wrote from what is somebody else's."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

MARK = ".segue"  # an empty file, in each folder that Segue made to be its own
RANDOM = "[0-9a-f]" * 12  # as a glob: the token by which Segue knows the names that it made up

_JUNK = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found", ".gitkeep", ".gitignore", ".keep"}
_SIGNS = (  # of a home that has no mark: that of an older Segue, or one put together from backups
    f"parts/*.{RANDOM}.part",
    f"starter/*/parts/*.{RANDOM}.part",
    f"tokens/{RANDOM}*.json",
    f"cache/api-*-{RANDOM}.sqlite",
    "logs/*.sqlite",
    "gazetteer/places-*.part",
    "identifiers/answers.jsonl",
    "no-vocabulary/manifest.json",
)
_BARE = {"lock", "parts", "starter", "downloads", "cache", "importing"}  # all that a failed start leaves


def token() -> str:
    return secrets.token_hex(6)


def is_vacant(folder: Path) -> bool:
    """Whether it is missing, or holds only what systems put into an empty folder."""
    return not folder.exists() or _holds_only(folder, _JUNK)


def is_home(folder: Path) -> bool:
    if (folder / MARK).exists() or any(any(folder.glob(sign)) for sign in _SIGNS):
        return True
    locks = (folder / "lock", folder / "starter" / "lock", folder / "downloads" / "lock")
    return any(lock.is_file() for lock in locks) and _holds_only(folder, _BARE | _JUNK)


def _holds_only(folder: Path, names: set[str]) -> bool:
    return all(path.name in names for path in folder.iterdir())


def claim(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (folder / MARK).exists():
        (folder / MARK).touch()


@contextmanager
def scratch_in(parent: Path) -> Iterator[Path]:
    """A folder for the length of the block. The lock beside it shows that its command is alive."""
    from filelock import FileLock

    sweep_scratch(parent)
    folder = parent / f"segue-{token()}"
    try:
        with FileLock(folder.with_suffix(".lock")):
            folder.mkdir(mode=0o700)
            yield folder
    finally:
        _remove_scratch(folder)


def sweep_scratch(parent: Path) -> None:
    """Delete the scratch folders of commands that were killed."""
    for folder in parent.glob(f"segue-{RANDOM}"):
        from filelock import FileLock, Timeout

        with suppress(Timeout):
            FileLock(folder.with_suffix(".lock"), blocking=False).acquire().lock.release()
            _remove_scratch(folder)


def _remove_scratch(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):  # what cannot go now goes at the next sweep
        folder.with_suffix(".lock").unlink()
