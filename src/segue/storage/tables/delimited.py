"""CSV and its relatives, as people save them.

A block of text with one well-quoted row on each line goes to Polars. Any other block is split here,
because Polars rejects stray quotes, and does not say which row it stopped at. Nor will `csv` or CleverCSV
do: both take an unclosed quote in a TSV file for the start of one cell that swallows the rows below, and
their sniffers found the separator of 12 and 14 in 16 ordinary files, where the wanted headings find all.
"""

import re
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice
from typing import IO

import polars as pl

from segue.storage.tables import files
from segue.storage.tables.columns import ROW, Column, locate
from segue.storage.tables.files import File
from segue.storage.tables.formulas import unguarded
from segue.storage.tables.limits import MAX_CELL
from segue.storage.threads import batched

_SEPARATORS = ("\t", ",", ";", "|", "::")
_UNIT = "\x1f"  # stands in for `::`, and is the separator of a one-column CSV file
_FENCE = "```"  # around a table copied from Markdown
_PIECES = 4  # of a batch: parsing text that stays in the processor's cache saves a fifth of the time
_HEADER_LINES = 50  # how far down the header may be
_CELL_LINES = 10_000  # a quoted cell longer than this has lost its closing quote
_QUOTED = r'"((?:[^"]++|"")*+)'
_STILL_OPEN = re.compile(r'(?:[^"]++|"")*+')


class _Splitter:
    """Splits a row into cells. A quote counts only if it encloses a whole cell: `"Weird Al" Yankovic`."""

    def __init__(self, separator: str) -> None:
        self._separator = separator
        mark = re.escape(separator)
        self._cell = re.compile(rf'(?: *{_QUOTED}" *|( *{_QUOTED}\Z)|(.*?))({mark}|\Z)', re.DOTALL)

    def split(self, row: str, *, literal: bool = False) -> list[str] | None:
        """The cells, or None if the row ends inside quotes and those are not to be taken literally."""
        if '"' not in row:
            return row.split(self._separator)
        cells: list[str] = []
        for quoted, unclosed, _, plain, separator in self._cell.findall(row):
            if unclosed:
                return cells + unclosed.split(self._separator) if literal else None
            cells.append(quoted.replace('""', '"') or plain)
            if not separator:
                break
        return cells

    def cells(self, line: str) -> list[str]:
        return [cell.strip() for cell in self.split(line.rstrip("\n"), literal=True) or ()]


class Delimited:
    """A delimited file whose separator and header have been found."""

    def __init__(
        self,
        file: File,
        columns: Sequence[Column],
        header: Sequence[str] | None,
        reject: Callable[[int, str], None],
    ) -> None:
        self._file = file
        self._reject = reject  # is told of each damaged row, which is skipped unless it raises
        with file.text() as text:
            lines = [line[:MAX_CELL] for line in islice(text, _HEADER_LINES)]
        separators: Sequence[str] = _SEPARATORS
        declared = re.match(r'"?sep=(.)"?\W*$', lines[0], re.IGNORECASE)
        if declared:
            separators, lines[0] = [declared[1]], ""
        rows = {separator: list(map(_Splitter(separator).cells, lines)) for separator in separators}
        if header is None:
            self.separator, place = _find_header(lines, rows, columns)
            self.header, self._skipped = rows[self.separator][place], place + 1
        else:
            self.separator = max(rows, key=lambda s: sum(len(row) >= len(header) for row in rows[s]))
            width = max(map(len, rows[self.separator]))
            self.header, self._skipped = [*header, *[""] * (width - len(header))], int(bool(declared))
        self._fenced = any(line.startswith(_FENCE) for line in lines[: self._skipped])
        self._mark = self.separator
        if self.separator == "::" or (len(self.header) == 1 and ".csv" in file.name.lower()):
            self._mark = _UNIT
        self._splitter = _Splitter(self._mark)

    def batches(self, places: Sequence[int]) -> Iterator[pl.DataFrame]:
        """The rows' numbers, and their cells at some places, as text under those places' numbers."""
        with closing(self._pieces(places)) as pieces:
            yield from map(pl.concat, batched(pieces, _PIECES))

    def _pieces(self, places: Sequence[int]) -> Generator[pl.DataFrame, None, None]:
        with self._file.text() as text:
            deque(islice(text, self._skipped), maxlen=0)
            row = self._skipped + 1
            for block in text.blocks(files.BLOCK // _PIECES):
                if self.separator == "::":
                    block = block.replace("::", _UNIT)
                if self._fenced and block.rstrip().endswith(_FENCE):
                    block = block.rstrip().removesuffix(_FENCE) + "\n"
                block = self._without_cut_row(block, row)
                piece, lines = self._parse_regular(block, row) or self._parse_irregular(block, row, text)
                row += lines
                cells = self._without_headers(piece.select(ROW, *map(str, places)), places)
                # A guard is an apostrophe, which after a quote may lie beyond the block.
                may_be_guarded = self._mark != "\t" and ("'" in block or '"' in block)
                yield cells.with_columns(map(unguarded, cells.drop(ROW))) if may_be_guarded else cells

    def _without_headers(self, cells: pl.DataFrame, places: Sequence[int]) -> pl.DataFrame:
        """Files that were joined end to end repeat their header."""
        if len(places) > 1 and (cells[str(places[0])] == self.header[places[0]]).any():
            return cells.remove(pl.col(str(place)) == self.header[place] for place in places)
        return cells

    def _parse_regular(self, block: str, row: int) -> tuple[pl.DataFrame, int] | None:
        """The block's rows and their number, if each is one well-quoted line."""
        data = block.encode()
        if '"' in block:
            mark = f"\\x{ord(self._mark):02x}"
            cell = f'(?:"(?:[^"\\t\\n]|"")*"|[^"{mark}\\n]*)'
            if not pl.Series([block]).str.contains(f"^{cell}(?:[{mark}\\n]{cell})*$").item():
                return None
        header = self._mark.join(map(str, range(len(self.header)))) + "\n"
        with suppress(pl.exceptions.PolarsError):
            batch = pl.read_csv(header.encode() + data, separator=self._mark, infer_schema=False)
            if batch.height == data.count(b"\n") + (not block.endswith("\n")):
                return batch.with_row_index(ROW, row), batch.height
        return None

    def _parse_irregular(self, block: str, first: int, rest: IO[str]) -> tuple[pl.DataFrame, int]:
        """The block's rows, and how many lines they took: the last row may run on into `rest`."""
        lines = deque(block.removesuffix("\n").split("\n"))
        width, row = len(self.header), first
        rows: list[Sequence[str | None]] = []
        numbers = []
        while lines:
            record = lines.popleft()
            while (cells := self._splitter.split(record)) is None:
                if not lines and (line := rest.readline()):
                    lines.append(line.removesuffix("\n"))
                if self._is_whole_row(record, lines):
                    cells = self._splitter.cells(record)
                    break
                more = self._rest_of_cell(lines, rest)
                if not more:
                    self._reject(row, "a quote is never closed. Close it, or save the whole file again.")
                    cells = []
                    break
                record = "\n".join([record, *more])
            if len(cells) < width and self._mark == "\t" and record.count("\t") == width - 1 and cells:
                cells = record.split("\t")  # one cell starts with a quote, and another ends with one
            if any(map(str.strip, cells[width:])):
                problem = f"it has {len(cells)} cells but the header has {width}."
                remedy = f"Put double quotes around any cell that holds {self.separator!r}."
                self._reject(row, f"{problem} {remedy}")
                cells = []
            rows.append(cells[:width] + [""] * (width - len(cells)) if record else [None] * width)
            numbers.append(row)
            row += 1 + record.count("\n")
        batch = pl.DataFrame(rows, dict.fromkeys(map(str, range(width)), pl.String), orient="row")
        return batch.with_columns(pl.Series(ROW, numbers, pl.UInt32)), row - first

    def _is_whole_row(self, record: str, following: deque[str]) -> bool:
        """Whether an unclosed quote is just a character, as in the many TSV files that never quote."""
        tabs = len(self.header) - 1
        lines = [record, *islice(following, 1)]
        return self._mark == "\t" and "\n" not in record and all(x.count("\t") >= tabs for x in lines)

    @staticmethod
    def _rest_of_cell(lines: deque[str], rest: IO[str]) -> list[str]:
        """Take lines up to the next one with a closing quote, or none if there is no such line."""
        taken = []
        for _ in range(_CELL_LINES):
            if not lines:
                if not (line := rest.readline()):
                    break
                lines.append(line.removesuffix("\n"))
            taken.append(lines.popleft())
            if not _STILL_OPEN.fullmatch(taken[-1]):
                return taken
        lines.extendleft(reversed(taken))
        return []

    def _without_cut_row(self, block: str, first: int) -> str:
        """A last line that is unfinished, and shorter than all those before it, was cut off."""
        if block.endswith("\n"):
            return block
        *before, last = block.rsplit("\n", _HEADER_LINES)[-_HEADER_LINES:]
        full = min([len(self.header), *(len(self._splitter.cells(line)) for line in before if line.strip())])
        if not last.strip() or last.count('"') % 2 or len(self._splitter.cells(last)) >= full:
            return block
        problem = "the file is cut off in mid-row. Download or save it again, or complete the row."
        self._reject(first + block.count("\n"), problem)
        return block.removesuffix(last) + "\n"


def _find_header(
    lines: list[str], rows: dict[str, list[list[str]]], columns: Sequence[Column]
) -> tuple[str, int]:
    """The separator and line that name most of the columns. Failing any, the first line of full width."""
    choices = [(separator, place) for separator in rows for place in range(len(lines))]
    named = {(separator, place): locate(columns, rows[separator][place]) for separator, place in choices}

    def by_names(choice: tuple[str, int]) -> tuple[int, ...]:
        (separator, place), found = choice, named[choice]
        required = sum(column.name in found for column in columns if column.required)
        return required, len(found), -place, len(rows[separator][place])

    def by_shape(choice: tuple[str, int]) -> tuple[int, ...]:
        separator, place = choice
        cells = rows[separator][place]
        below = [row for row in rows[separator][place:] if any(row)]
        filled = sum(map(bool, cells))
        # A title has fewer cells than the rows below it, or is padded with empty ones.
        fits = filled > 1 and 2 * sum(1 < len(row) <= len(cells) for row in below) > len(below)
        # Below the heading of a lone column, `Eat, Pray, Love` is a name.
        is_prose = place > 0 and lines[place].count(separator) == lines[place].count(f"{separator} ")
        return fits and not is_prose, filled > 0, -place, filled

    return max(choices, key=by_names if any(named.values()) else by_shape)
