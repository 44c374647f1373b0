"""The articles that a user chose for a domain's items.

Nothing can make them again, so each domain's lie in a file of their own, which no import or build deletes.
"""

import json
from pathlib import Path

import polars as pl

from segue.errors import DamagedError
from segue.storage import Home
from segue.storage.atomic import atomic_write, read_bytes

_FOLDER = "corrections"
_SCHEMA = pl.Schema(dict.fromkeys(("item", "title", "correction"), pl.String()))
_KEY = ["item", "title"]  # an id that has passed to another title is another item


def corrections_file(home: Home, domain: str) -> Path:
    return home.path / _FOLDER / f"{domain}.json"


def _read(home: Home, domain: str) -> pl.DataFrame:
    path = corrections_file(home, domain)
    try:
        rows = json.loads(read_bytes(path)) if path.exists() else []
        return pl.DataFrame([[row[name] for name in _SCHEMA] for row in rows], _SCHEMA, orient="row")
    except (ValueError, KeyError, TypeError) as error:
        raise DamagedError(f"{path} is damaged. Mend it in an editor, or delete it.", path=path) from error


def corrected(items: pl.DataFrame, home: Home, domain: str) -> pl.DataFrame:
    """The items with their corrections. Version 0.1 kept those among the items, where they still count."""
    saved = items.select(_KEY).join(
        _read(home, domain).unique(_KEY, keep="last"),
        on=_KEY,
        how="left",
        nulls_equal=True,
        maintain_order="left",
    )
    return items.with_columns(saved["correction"].fill_null(items["correction"]))


def save_corrections(items: pl.DataFrame, home: Home, domain: str) -> None:
    """Add those of these items. Any for items that are not listed just now are kept too."""
    saved = _read(home, domain)
    rows = (
        pl.concat([saved, items.select(_SCHEMA.names()).drop_nulls("correction")])
        .unique(_KEY, keep="last")
        .sort(_KEY)
    )
    if not rows.equals(saved):
        home.folder(_FOLDER)
        with atomic_write(corrections_file(home, domain)) as draft:
            draft.write_text(json.dumps(rows.to_dicts(), indent=1, ensure_ascii=False), "utf-8")
