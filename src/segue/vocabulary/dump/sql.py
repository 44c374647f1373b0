"""Streaming the rows of one table out of a `mysqldump` or `mariadb-dump` file.

There is no loop over rows. A dump never has a raw line break inside a string, so the separators between
rows can be turned into line breaks blindly. That leaves CSV quoted with `'`, which Polars parses, and any
line break that it then finds inside a string is turned back.
"""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

import polars as pl
from zlib_ng import gzip_ng, zlib_ng

from segue.errors import SegueError
from segue.progress import progress_bar
from segue.storage.threads import read_ahead

BLOCK = 8 << 20
_LONGEST_HEADER = 1 << 20
_LONGEST_ROW = 64 << 20  # MediaWiki's largest columns here hold 64 KB

_CREATE = re.compile(rb"CREATE TABLE (?:IF NOT EXISTS )?`?\w+`? \((.*?)\)[^()]*;\r?\n", re.DOTALL)
_COLUMN = re.compile(r"(?:^|,)\s*`(\w+)` (\w+)((?:\([^)]*\))?[^,]*)")
_COMMENTS = rb"(?:\s|--[^\n]*\n)*+"
_INSERT = re.compile(_COMMENTS + rb"(?:INSERT|REPLACE) +(?:IGNORE )?INTO `?\w+`? (\([^)]*\) )?VALUES\s*\(")
_HOUSEKEEPING = re.compile(_COMMENTS + rb"(?i:/\*.*\*/ *|(?:(?:UN)?LOCK TABLES|SET|COMMIT)\b[^\n]*)")
_ENDING = re.compile(_COMMENTS.removesuffix(b"+") + rb"-- Dump completed[^\n]*\s*")
_ENCODED_STRINGS = re.compile(rb"\nINSERT [^\n']{0,999}VALUES\s*\([^')]{0,999},(?:0x|_binary )")
_OPENING = b"INSERT INTO t VALUES ("
# Each row's line starts with an empty cell, because that is what deleting brackets leaves.
_BREAK = b"\n,"
_BRACKET_TO_BREAK = bytes.maketrans(b")", b"\n")
# `\s` is not one of MySQL's escapes. It stands in for `\\`, so that `\\'` is not taken for `\'`.
_UNESCAPED = {"\n,": "),(", r"\s": "\\", r"\"": '"', r"\n": "\n", r"\r": "\r", r"\0": "\0", r"\Z": "\x1a"}


class DumpError(SegueError):
    """A dump that is incomplete or cannot be read."""


class _Column(NamedTuple):
    integer: bool
    nullable: bool


class SqlTable:
    """One table's file, plain or gzipped. Its columns are those of its own `CREATE TABLE`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as (text, _):
            head = text.read(_LONGEST_HEADER)
        created = _CREATE.search(head)
        self.columns = {
            name: _Column(kind.lower().endswith("int"), "NOT NULL" not in rest.upper())
            for name, kind, rest in _COLUMN.findall(created[1].decode(errors="replace") if created else "")
        }
        if not created or not self.columns:
            raise self.error("has no CREATE TABLE, so it is empty, cut off or not an SQL dump")
        if _ENCODED_STRINGS.search(head):
            raise DumpError(f"{path} has its text in hex or as _binary. Dump it with plain `mariadb-dump`.")
        self._start = created.end()
        self._windows_lines = created[0].endswith(b"\r\n")

    def error(self, problem: str) -> DumpError:
        return DumpError(f"{self.path} {problem}.", "bad-dump")

    def batches(self, *names: str) -> Iterator[pl.DataFrame]:
        """These columns of every row. Integers may be null; other columns are text, and empty for NULL."""
        if missing := [name for name in names if name not in self.columns]:
            raise self.error(f"has no column {missing[0]}")
        with (
            self._open() as (text, position),
            progress_bar(self.path.name, self.path.stat().st_size) as advance,
            closing(read_ahead(self._csv_blocks(text))) as blocks,
        ):
            shown = 0
            for block in blocks:
                reached = position()
                advance(reached - shown)
                shown = reached
                yield self._parse(block, names)

    @contextmanager
    def _open(self) -> Iterator[tuple[BinaryIO, Callable[[], int]]]:
        """The file's text, and a function that tells how far into the file it has been read."""
        with self.path.open("rb") as file:
            try:
                gzipped = file.peek(2).startswith(b"\x1f\x8b")
                text = gzip_ng.open(file) if gzipped else file  # type: ignore[no-untyped-call]
                yield text, file.tell
            except EOFError as error:
                raise self.error("is cut off") from error
            except (gzip_ng.BadGzipFile, zlib_ng.error) as error:  # type: ignore[misc]
                raise self.error(f"is corrupt ({error})") from error

    def _csv_blocks(self, text: BinaryIO) -> Iterator[bytes]:
        text.read(self._start)
        rest = b""
        while block := text.read(BLOCK):
            if b"\0" in block:
                raise self.error("is corrupt: it has zero bytes in it")
            if self._windows_lines:
                block = block.replace(b"\r", b"")
            *statements, rest = (rest + block).split(b";\n")
            if len(rest) > BLOCK:
                start, rest = self._divide(rest)
                statements += start
            if rows := [values for statement in statements if (values := self._values(statement))]:
                yield _as_csv(b"),(".join(rows))
        if not _ENDING.fullmatch(rest):
            raise self.error("is cut off: it does not end with '-- Dump completed'")

    def _divide(self, statement: bytes) -> tuple[list[bytes], bytes]:
        """A very long, unfinished INSERT as a finished one and the start of another."""
        if len(statement) > _LONGEST_ROW:
            raise self.error("is corrupt: it has a row that does not end")
        end = len(statement)
        for _ in range(100):
            end = max(statement.rfind(separator, 0, end) for separator in (b"),(", b"),\n("))
            if end < 0:
                break
            if _requoted(statement[:end]).count(b"'") % 2 == 0:  # so not inside a string
                return [statement[: end + 1]], _OPENING + statement[statement.index(b"(", end) + 1 :]
        return [], statement

    def _values(self, statement: bytes) -> memoryview | None:
        """What lies between an INSERT's first and last brackets."""
        if (insert := _INSERT.match(statement)) and statement.endswith(b")"):
            if insert[1] and re.findall(r"\w+", insert[1].decode(errors="replace")) != list(self.columns):
                raise self.error("inserts other columns than those of its CREATE TABLE")
            return memoryview(statement)[insert.end() : -1]
        if not _HOUSEKEEPING.fullmatch(statement):
            raise self.error(f"is corrupt near {statement.strip()[:40].decode(errors='replace')!r}")
        return None

    def _parse(self, block: bytes, names: tuple[str, ...]) -> pl.DataFrame:
        # Every column is parsed, as a damaged row often shows only by having too few or too many.
        schema = {name: pl.Int64 if column.integer else pl.String for name, column in self.columns.items()}
        unreadable = self.error("is corrupt: it has rows that do not fit its CREATE TABLE")
        try:
            rows = pl.read_csv(
                io.BytesIO(block),
                has_header=False,
                schema={"(": pl.String} | schema,
                quote_char="'" if b"'" in block else None,
                # Not for every column: the text 'NULL' is a title.
                null_values={name: "NULL" for name, column in self.columns.items() if column.nullable},
                encoding="utf8-lossy",
            )
        except pl.exceptions.PolarsError as error:
            raise unreadable from error
        required = (name for name, column in self.columns.items() if column.integer and not column.nullable)
        if any(rows[name].has_nulls() for name in required):
            raise unreadable
        return rows.select(name if self.columns[name].integer else _unescaped(name) for name in names)


def _requoted(values: bytes) -> bytes:
    return values.replace(rb"\\", rb"\s").replace(rb"\'", b"''") if b"\\" in values else values


def _as_csv(values: bytes) -> bytes:
    if b"'" not in values:  # only numbers, as in today's pagelinks: one pass does it
        return b"," + values.translate(_BRACKET_TO_BREAK, b"(\n")
    return b"," + _requoted(values).replace(b"\n", b"").replace(b"),(", _BREAK)


def _unescaped(name: str) -> pl.Expr:
    return pl.col(name).fill_null("").str.replace_many(_UNESCAPED)
