"""Dates in words, in the languages that most sheets and devices use."""

import re
import warnings
from datetime import UTC, datetime
from functools import lru_cache

_MONTHS = {  # by the start of their names, where that is not as in English
    "jan": "jan|jän|ene|gen|янв|stycz",
    "feb": "feb|f[eé]v|фев|lut",
    "mar": "mar|mär|maart|mrt|мар",
    "apr": "apr|a[bv]r|апр|kwie",
    "may": "ma[yijg]|mei|ма[йя]",
    "jun": "jun|juin|giu|июн|czerw",
    "jul": "jul|juil|lug|июл|lip",
    "aug": "aug|ao[uû]|ago|авг|sierp",
    "sep": "se[pt]|сен|wrze",
    "oct": "o[ckut]t|окт|paźdz",
    "nov": "nov|ноя|listop",
    "dec": "d[eéi][cz]|дек|grud",
}
_MONTH = "|".join(f"(?P<{month}>{starts})" for month, starts in _MONTHS.items())
_DAY_MONTH_YEAR = re.compile(
    rf"(?<![\d:])(?P<day>\d\d?)(?:\.|er|º)? (?:de )?(?:{_MONTH})[^\W\d]*[.,]? (?:de )?(?P<year>\d{{4}})"
)
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")


@lru_cache(1 << 12)
def worded_seconds(text: str) -> int | None:
    """A date with a month's name, a weekday or a twelve-hour clock. Beyond English, only its day is read."""
    if (seconds := _english(text)) is not None:
        return seconds
    if found := _DAY_MONTH_YEAR.search(text.lower()):
        month = next(month for month in _MONTHS if found[month])
        return _english(f"{found['day']} {month} {found['year']}")
    return _english("-".join(found.groups())) if (found := _EAST_ASIAN.search(text)) else None


def _english(text: str) -> int | None:
    from dateutil import parser

    try:
        with warnings.catch_warnings(action="ignore"):  # about zone names, which are ambiguous
            # A default in year 1 shows up text that has no year, such as a bare time of day.
            time = parser.parse(text.upper(), default=datetime.min)
        return int(time.replace(tzinfo=time.tzinfo or UTC).timestamp()) if time.year > 1 else None
    except (ValueError, OverflowError):
        return None
