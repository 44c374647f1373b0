"""Keeping text from running as a formula when a spreadsheet opens a CSV file.

The usual guard puts an apostrophe before every cell that starts with `=`, `+`, `-` or `@`. That would
also change real titles for every program that reads the file: `+44 (band)`, `-M-`, `= (album)`. So
cells that can call no function and name no other cell, file or program are left as they are.
"""

import polars as pl

_FORMULA = r"^'*\s*[=+@-]"  # apostrophes too, so that removing one always undoes the guard
_QUALIFIER = r"(?: \((?:\d{4} )?[\p{L} .-]+\))?"
_TITLE = rf"""^'*(?:=[\p{{L}} ]*|[+@-][^()|!"&\\\[\n]*){_QUALIFIER}$"""
_ARITHMETIC = r"\d\s*[+*^]\s*\d"
_REFERENCE = r"(?i)\b[a-z]{1,3}\$?\d+\b|\b[a-z]{1,3}:\$?[a-z]{1,3}\b|\d:\$?\d"
_CONTROL = r"[\p{Cc}&&[^\t\n]]"  # a terminal would obey these, and a spreadsheet skips some


def _is_formula(cells: pl.Series) -> pl.Series:
    starts = cells.str.contains(_FORMULA)
    if not starts.any():
        return starts
    return starts & (~cells.str.contains(_TITLE) | cells.str.contains(f"{_ARITHMETIC}|{_REFERENCE}"))


def guarded(cells: pl.Series) -> pl.Series:
    if cells.str.contains(_CONTROL).any():
        cells = cells.str.replace_all(r"\r\n?", "\n").str.replace_all(_CONTROL, "\ufffd")
    formulas = _is_formula(cells).fill_null(False)
    return ("'" + cells).zip_with(formulas, cells).alias(cells.name) if formulas.any() else cells


def unguarded(cells: pl.Series) -> pl.Series:
    marked = cells.str.starts_with("'")
    if not marked.any():
        return cells
    return cells.str.slice(1).zip_with((marked & _is_formula(cells)).fill_null(False), cells)
