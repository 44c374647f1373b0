"""The articles that a user chose for a domain's items.

Nothing can make them again, so each domain's lie in a file of their own and a copy, which no build deletes.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import polars as pl

from segue.errors import DamagedError
from segue.storage import Home
from segue.storage.atomic import atomic_write, read_bytes
from segue.storage.ownership import token
from segue.text import counted

_FOLDER = "corrections"
_COPY = ".copy"
_SCHEMA = pl.Schema(dict.fromkeys(("item", "title", "correction"), pl.String()))
_KEY = ["item", "title"]  # an id that has passed to another title is another item


def _file(home: Home, domain: str) -> Path:
    return home.path / _FOLDER / f"{domain}.json"


def _copy_of(path: Path) -> Path:
    return path.with_name(path.name + _COPY)


def _read(path: Path) -> pl.DataFrame:
    try:
        rows = json.loads(read_bytes(path)) if path.exists() or _copy_of(path).exists() else []
        return pl.DataFrame([[row[name] for name in _SCHEMA] for row in rows], _SCHEMA, orient="row")
    except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
        raise DamagedError(f"{path} is damaged or missing.", "damaged-corrections", path=path) from error


def _write(path: Path, rows: pl.DataFrame) -> None:
    with atomic_write(path) as draft:
        draft.write_text(json.dumps(rows.to_dicts(), indent=1, ensure_ascii=False), "utf-8")


def corrected(items: pl.DataFrame, home: Home, domain: str) -> pl.DataFrame:
    """The items with their corrections. Version 0.1 kept those among the items, where they still count."""
    saved = _read(_file(home, domain)).unique(_KEY, keep="last")
    saved = items.select(_KEY).join(saved, on=_KEY, how="left", nulls_equal=True, maintain_order="left")
    return items.with_columns(saved["correction"].fill_null(items["correction"]))


def save_corrections(items: pl.DataFrame, home: Home, domain: str) -> None:
    """Add those of these items. Any for items that are not listed just now are kept too."""
    saved = _read(_file(home, domain))
    given = items.select(_SCHEMA.names()).drop_nulls("correction")
    rows = pl.concat([saved, given]).unique(_KEY, keep="last").sort(_KEY)
    if not rows.equals(saved):
        home.folder(_FOLDER)
        _write(path := _file(home, domain), rows)
        with suppress(OSError):  # they are saved, and the next change is copied again
            _write(_copy_of(path), rows)


def delete_corrections(home: Home, domain: str) -> None:
    for path in (_copy_of(_file(home, domain)), _file(home, domain)):
        path.unlink(missing_ok=True)


def damaged_corrections(home: Home) -> Iterator[DamagedError]:
    names = {path.name.removesuffix(_COPY) for path in (home.path / _FOLDER).glob("[!.]*.json*")}
    for name in sorted(name for name in names if name.endswith(".json")):
        try:
            _read(home.path / _FOLDER / name)
        except DamagedError as error:
            yield error


def repair_corrections(home: Home) -> Iterator[str]:
    """Set each damaged file aside and put its copy in its place. It says what it did."""
    for error in list(damaged_corrections(home)):
        path = error.facts["path"]
        try:
            rows = _read(_copy_of(path))
        except DamagedError:
            rows = _SCHEMA.to_frame()
        for file in (path, _copy_of(path)) if rows.is_empty() else (path,):
            if file.exists():
                aside = file.rename(home.folder("set-aside") / f"{token()}.{file.name}")
                yield f"The damaged file is now {aside}."
        _write(path, rows)
        yield f"Restored {counted(rows.height, 'correction')} of {path.stem}."
