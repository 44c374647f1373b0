"""The manifest, which names the file of each current part, and how a lost one is made again."""

import json
import zlib
from contextlib import suppress
from pathlib import Path

from segue.errors import DamagedError, SegueError
from segue.storage.atomic import atomic_write, read_bytes
from segue.storage.ownership import RANDOM

FORMAT = 1
NAME = "manifest.json"  # in the home, with a copy among the parts

Files = dict[str, str]  # by key


def read(path: Path) -> Files:
    try:
        manifest = json.loads(read_bytes(path))
        if manifest["format"] > FORMAT:
            problem = f"{path.parent} was written by a newer Segue. Upgrade Segue to open it."
            raise SegueError(problem, "newer-home", path=path)
        files: Files = manifest["parts"]
        named = all(Path(file).name == file for file in files.values())
        if not named or manifest.get("checksum") not in (None, _checksum(files)):
            raise ValueError
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise DamagedError(f"{path} is damaged.", "damaged-manifest", path=path) from error
    return files


def write(path: Path, files: Files) -> None:
    manifest = {"format": FORMAT, "parts": files, "checksum": _checksum(files)}
    with atomic_write(path) as draft:
        draft.write_text(json.dumps(manifest, indent=1, sort_keys=True), encoding="utf-8")


def parts_in(folder: Path) -> list[Path]:
    """The parts that Segue wrote there, whole or not."""
    return list(folder.glob(f"*.{RANDOM}.part"))


def recover(folder: Path) -> Files:
    """The current parts, by the manifest's copy or else by their names, which do not tell of builds."""
    with suppress(FileNotFoundError, DamagedError):
        return read(folder / NAME)
    files: Files = {}
    # Of two with one key, the later is of a command that did not finish.
    for path in sorted(parts_in(folder), key=lambda path: path.stat().st_mtime):
        *key, _token, _suffix = path.name.split(".")
        if not path.name.startswith("build"):
            files.setdefault("/".join(key), path.name)
    return files


def _checksum(files: Files) -> int:
    return zlib.crc32(json.dumps(files, sort_keys=True).encode())
