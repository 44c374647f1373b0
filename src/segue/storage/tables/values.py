"""From cells to text, numbers and times. A spelling is settled for a whole column, never cell by cell.

The patterns here only put a date's parts in order, for Polars to parse. Left to infer the format, Polars
takes the first cell's and blanks the rest; dateutil decides for each cell, and takes five times as long.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import polars as pl

from segue.storage.tables.columns import TableError
from segue.storage.tables.dates import worded_seconds
from segue.storage.tables.limits import MAX_CELL
from segue.text import shown

_SPACE = " \t\n\r\x00\xa0\u202f\u3000\ufeff"
_BLANKS = ["na", "n/a", "#n/a", "nan", "null", "none", "\\n", "-", "0000-00-00"]  # for a number or a time
_TRUTHS = {"true": "1", "false": "0", "yes": "1", "no": "0", "like": "1", "dislike": "-1"}

_ROUNDED = r"^\d(?:[.,]\d+)?[eE]\+\d\d$"
_NOT_A_NUMBER = "is not a number like the others. Correct it, or leave it blank."
_POINT_NUMBER = r"^[+-]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d*)?(?:e[+-]?\d+)?$"
_COMMA_NUMBER = r"^[+-]?(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d*)?(?:e[+-]?\d+)?$"

_SHORT_DATE = r"^(?P<first>\d{1,2})(?P<mark>[/.-]) ?(?P<second>\d{1,2})[/.-] ?(?P<year>\d{4}|\d{2})\b,?"
_FORMATS = (
    *("%Y-%m-%d", "%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%d %H:%M:%S%.f%#z", "%Y-%m-%d %H:%M"),
    *("%d %b %Y %H:%M", "%d %b %Y, %H:%M"),  # as Last.fm's long exports have them
)
_GROUPED = r"^\d{1,3}(?:[,. '’]\d{3}){3,}$"  # Unix time, which a spreadsheet has given thousands marks
_SERIAL_DAYS = (20_000, 60_000)  # 1954 to 2064, as a spreadsheet counts
_SERIAL_1970 = 25_569
_LAST_SECOND = 1e11  # in the year 5138: larger numbers count smaller units


def as_text(cells: pl.Series) -> pl.Series:
    """Stripped, composed text, and null for blanks. A list is joined with `|`."""
    if cells.dtype == pl.List and not cells.dtype.inner.is_nested():  # type: ignore[attr-defined]
        cells = cells.cast(pl.List(pl.String)).list.join("|")
    elif cells.dtype.is_nested() or cells.dtype == pl.Object:
        cells = pl.Series(cells.name, [None if c is None else str(c) for c in cells.to_list()], pl.String)
    elif cells.dtype == pl.Binary:  # older Parquet writers store text so, and others store UUIDs
        texts = [None if cell is None else cell.decode(errors="backslashreplace") for cell in cells]
        cells = pl.Series(cells.name, texts, pl.String)
    elif cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    elif cells.dtype.is_integer():
        return cells.cast(pl.String)
    cells = cells.cast(pl.String).str.strip_chars(_SPACE)
    cells = _normalised(cells, "NFC")
    blank = cells == ""
    return cells.set(blank.fill_null(False), None) if blank.any() else cells


def _normalised(text: pl.Series, form: Literal["NFC", "NFKC"]) -> pl.Series:
    """Normalising takes thirty times as long as seeing that a cell is ASCII, and needs none."""
    places = (text.str.len_bytes() != text.str.len_chars()).arg_true()
    return text.clone().scatter(places, text.gather(places).str.normalize(form)) if len(places) else text


def _plain(cells: pl.Series) -> pl.Series:
    return _normalised(as_text(cells), "NFKC").str.to_lowercase().replace(_BLANKS, None)


@dataclass
class Converter:
    """Converts one column, in batches of row numbers and cells.

    `column` reads all of it again when a spelling is in doubt, and `day_order` settles dates that still
    are. `reject` is told of each bad cell.
    """

    table: str
    heading: str
    separator: str
    column: Callable[[], Iterable[pl.Series]]
    day_order: Callable[[], bool | None]
    reject: Callable[[int, str], None]
    _decimal_comma: bool | None = None
    _day_first: bool | None = None

    def convert(self, type: str, batch: pl.DataFrame) -> pl.Series:
        return {"text": self.texts, "id": self.ids, "number": self.numbers, "time": self.times}[type](batch)

    def texts(self, batch: pl.DataFrame) -> pl.Series:
        cells = batch.to_series(1)
        if cells.dtype == pl.String:
            problem = f"is longer than the limit of {MAX_CELL >> 20} MB. Shorten it."
            cells = self._blank_out(cells.str.len_bytes() > MAX_CELL, cells, batch, problem)
        return as_text(cells)

    def ids(self, batch: pl.DataFrame) -> pl.Series:
        """Text in which `12.0`, as pandas writes a column with gaps, is `12`."""
        text = self.texts(batch)
        if batch.to_series(1).dtype.is_integer():
            return text
        if text.str.contains("+", literal=True).any():
            problem = "has been rounded by a spreadsheet. Export the ids again, or save them as text."
            text = self._blank_out(text.str.contains(_ROUNDED), text, batch, problem)
        return text.str.replace(r"^(\d+)\.0$", "$1") if text.str.ends_with(".0").any() else text

    def numbers(self, batch: pl.DataFrame) -> pl.Series:
        cells = batch.to_series(1)
        numbers = _plain_numbers(cells)
        if numbers is None or (cells.dtype == pl.String and (self.separator == ";" or self._decimal_comma)):
            return self._spelled_numbers(batch)
        return self._blank_out(numbers.is_infinite(), numbers, batch, _NOT_A_NUMBER)

    def _spelled_numbers(self, batch: pl.DataFrame) -> pl.Series:
        text = _digits(batch.to_series(1))
        marked = text.str.contains("[.,]")
        if self._decimal_comma is None and marked.any():
            self._decimal_comma = settle(_shows_decimal_comma, self.column())
            if self._decimal_comma is None and self.separator != ",":
                doubtful = marked if self.separator == ";" else text.str.contains(",")
                doubtful &= text.str.contains(_POINT_NUMBER) & text.str.contains(_COMMA_NUMBER)
                problem = "could be thousands or a decimal. Save the column without thousands marks."
                self._refuse(doubtful, batch, problem)
            self._decimal_comma = bool(self._decimal_comma)
        pattern, thousands = (_COMMA_NUMBER, ".") if self._decimal_comma else (_POINT_NUMBER, ",")
        numbers = text.str.replace_all(thousands, "", literal=True).str.replace(",", ".", literal=True)
        numbers = numbers.cast(pl.Float64, strict=False)
        wrong = ~text.str.contains(pattern) | (text.is_not_null() & ~numbers.is_finite().fill_null(False))
        return self._blank_out(wrong, numbers, batch, _NOT_A_NUMBER)

    def times(self, batch: pl.DataFrame) -> pl.Series:
        """Unix seconds. A time with no zone is taken as UTC."""
        cells = batch.to_series(1)
        if cells.dtype in (pl.Date, pl.Datetime):
            return cells.dt.epoch("s")
        if (numbers := _plain_numbers(cells)) is not None:
            text, seconds = numbers, _counted_seconds(numbers)
        else:
            text = _plain(cells)
            spellings = text.drop_nulls().unique(maintain_order=True)
            known = self._written_seconds(spellings, batch)
            seconds = text.replace_strict(spellings, known, default=None, return_dtype=pl.Int64)
        problem = "is not a date like the others. Write it as 2024-01-31, or leave it blank."
        return self._blank_out(text.is_not_null() & seconds.is_null(), seconds, batch, problem)

    def _written_seconds(self, text: pl.Series, batch: pl.DataFrame) -> pl.Series:
        if self._day_first is None and text.str.contains(_SHORT_DATE).any():
            self._day_first = settle(shows_day_first, self.column())
            if self._day_first is None:
                self._day_first = self.day_order()
            if self._day_first is None:
                parts = _date_parts(batch.to_series(1))
                problem = "could be day first or month first. Write the dates as 2024-01-31."
                self._refuse(parts["first"] != parts["second"], batch, problem, "ambiguous-dates")
        month_and_day = "$second-$first" if self._day_first else "$first-$second"
        iso = (
            text.str.replace(_SHORT_DATE, f"$year-{month_and_day}")
            .str.replace(r"^(\d{4})[/.](\d+)[/.](\d+)", "$1-$2-$3")
            .str.replace(r"^([0-6]\d-\d+-)", "20$1")
            .str.replace(r"^([7-9]\d-\d+-)", "19$1")
            .str.replace(r"^(\d+ [a-z]+) (\d\d)\b", "$1 '$2")  # or Polars would read the year 24
            .str.replace(r"(\d)t(\d)", "$1 $2")
            .str.replace(r"(\d) ?(?:z|utc)$", "$1")
        )
        grouped = text.str.contains(_GROUPED)
        counts = text.str.replace_all(r"\D", "").zip_with(grouped, text) if grouped.any() else text
        seconds = _counted_seconds(counts.cast(pl.Float64, strict=False))
        for spelling in _FORMATS:
            if seconds.has_nulls():
                seconds = seconds.fill_null(iso.str.to_datetime(spelling, strict=False).dt.epoch("s"))
        rest = seconds.is_null().arg_true()
        return seconds.scatter(rest, pl.Series([worded_seconds(cell) for cell in iso[rest]], dtype=pl.Int64))

    def _blank_out(self, wrong: pl.Series, values: pl.Series, batch: pl.DataFrame, problem: str) -> pl.Series:
        """Report the wrong cells and, if that does not raise, make their values null."""
        if not wrong.any():
            return values
        for row, message in self._complaints(wrong, batch, problem):
            self.reject(row, message)
        return values.set(wrong.fill_null(False), None)

    def _refuse(self, doubtful: pl.Series, batch: pl.DataFrame, problem: str, cause: str = "") -> None:
        """A spelling that is in doubt spoils the whole column, so even a lenient reader stops."""
        for row, message in self._complaints(doubtful, batch, problem):
            raise TableError.at(self.table, row, message, cause)

    def _complaints(self, which: pl.Series, batch: pl.DataFrame, problem: str) -> Iterator[tuple[int, str]]:
        for row, cell in batch.filter(which).iter_rows():
            yield row, f"the {self.heading} {shown(cell)} {problem}"


def settle(shows: Callable[[pl.Series], pl.Series], column: Iterable[pl.Series]) -> bool | None:
    """What the first cell that can be read only one way says."""
    for cells in column:
        if len(evidence := shows(cells).drop_nulls()):
            return bool(evidence[0])
    return None


def _plain_numbers(cells: pl.Series) -> pl.Series | None:
    """The quick way, if every cell is a number as a program writes it."""
    if not (cells.dtype.is_numeric() or cells.dtype in (pl.String, pl.Boolean)):
        cells = as_text(cells)
    numbers = cells.cast(pl.Float64, strict=False)
    return numbers.fill_nan(None) if numbers.null_count() == cells.null_count() else None


def _digits(cells: pl.Series) -> pl.Series:
    text = _plain(cells).str.replace("−", "-", literal=True)
    if text.is_in([*_TRUTHS, *_TRUTHS.values()]).all():  # among stars, a `yes` is a mistake
        return text.replace(_TRUTHS)
    return text.str.replace_all(r"[ '’](\d{3})", "$1")


def _shows_decimal_comma(cells: pl.Series) -> pl.Series:
    text = _digits(cells)
    comma, point = text.str.contains(_COMMA_NUMBER), text.str.contains(_POINT_NUMBER)
    return comma.filter(comma != point)


def _date_parts(cells: pl.Series) -> pl.DataFrame:
    parts = _plain(cells).str.extract_groups(_SHORT_DATE).struct.unnest()
    return parts.cast({"first": pl.Int8, "second": pl.Int8}, strict=False)


def shows_day_first(cells: pl.Series) -> pl.Series:
    first, mark, second = _date_parts(cells).select("first", "mark", "second")
    day_first = (first > 12) | ((mark == ".") & (second <= 12))  # nobody puts the month first with dots
    return day_first.filter(day_first | (second > 12))


def _counted_seconds(numbers: pl.Series) -> pl.Series:
    """Seconds or smaller units since 1970, a spreadsheet's days, years, or dates written as 20240131."""
    known = numbers.drop_nulls()
    if len(known) and known.is_between(*_SERIAL_DAYS).all():
        numbers = ((numbers - _SERIAL_1970) * 86_400).round()
    elif len(known) and known.is_between(1900, 2100).all():
        return pl.select(pl.date(pl.lit(numbers.cast(pl.Int32)), 1, 1)).to_series().dt.epoch("s")
    elif len(known) and known.is_between(19_000_101, 21_001_231).all():
        dates = numbers.cast(pl.Int64).cast(pl.String).str.to_date("%Y%m%d", strict=False)
        if dates.null_count() == numbers.null_count():
            return dates.dt.epoch("s")
    for _ in ("milliseconds", "microseconds", "nanoseconds"):
        if (fine := numbers.abs() > _LAST_SECOND).any():
            numbers = (numbers / 1000).zip_with(fine.fill_null(False), numbers)
    return numbers.cast(pl.Int64, strict=False)
