"""Values as exports spell them. Each function raises ValueError or TypeError for one that is damaged."""

import re
import unicodedata
from datetime import date, datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

from segue.log.events import DAY, EPOCH
from segue.text import after_last

EARLIEST, LATEST = -(10**10), 10**10  # 1653 to 2286
YEAR = 365 * DAY
_ZONELESS_EPOCH = EPOCH.replace(tzinfo=None)
_LONGEST = 2000
_DAY_ZERO = date(1899, 12, 30)
_THOUSANDS = re.compile(r"(?:(?<=^\d)|(?<=^-\d))[,.'’ ](?=\d{3}(?:[.,]0+)?$)")
_YEAR_WRITTEN = re.compile(r"^-?\d{1,4}(?=(?:[.,]0+)?$)|(?<!\d)[12]\d{3}(?!\d)")
_DEGREES = re.compile(r"-?\d+(?:\.\d+)?")


def text(value: Any) -> str:
    """On one line with single spaces, and empty for null."""
    if not isinstance(value, str):
        if value is None:
            return ""
        if not isinstance(value, int | float):  # JSON exporters write the title 1979 as a number
            raise TypeError(f"{value!r} is not text")
        value = str(value).removesuffix(".0")
    line: str = " ".join(value[:_LONGEST].split())
    return line if line.isascii() else unicodedata.normalize("NFC", line.encode(errors="replace").decode())


def required(value: Any, what: str) -> str:
    if not (line := text(value)):
        raise ValueError(f"it has no {what}")
    return line


def split(value: Any, separator: str = ",") -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text(value).split(separator))))


def given_name_first(name: str) -> str:
    """`Le Guin, Ursula K.` is `Ursula K. Le Guin`."""
    family, _, given = name.partition(", ")
    given, _, suffix = given.partition(", ")
    if not given or re.fullmatch(r"(?i)[js]r\.?|i{2,3}|ph\.?d\.?|m\.?d\.?|inc\.?", given):
        return name
    return " ".join(filter(None, [given, family, suffix]))


def checked_time(seconds: float) -> int:
    if not EARLIEST < seconds < LATEST:
        raise ValueError(f"{seconds!r} is not a time")
    return int(seconds)


def unix_time(value: Any) -> int | None:
    """From seconds, milliseconds or microseconds. A time in 1970 stands for an unknown one."""
    seconds = float(value or 0)
    if YEAR <= seconds < LATEST:
        return int(seconds)
    for _ in range(2):
        if seconds > 10 * LATEST:
            seconds /= 1000
    return None if 0 <= seconds < YEAR else checked_time(seconds)


def seconds_of(when: datetime) -> int:
    """A time with no zone is taken as UTC."""
    return checked_time((when - (EPOCH if when.tzinfo else _ZONELESS_EPOCH)).total_seconds())


def written_time(value: Any) -> int | None:
    """From ISO 8601."""
    return seconds_of(datetime.fromisoformat(value.strip())) or None if value else None


def whole(value: Any, *, least: int = -(2**31), most: int = 2**31 - 1) -> int:
    if not least <= (number := int(value)) <= most:
        raise ValueError(f"{value!r} is out of range")
    return number


def year(value: Any) -> int | None:
    """From a year, a date in any order, or a spreadsheet's count of days. The year 0 is none."""
    written = _THOUSANDS.sub("", text(value).replace("−", "-"))
    if re.fullmatch(r"\d{5}", written):
        return (_DAY_ZERO + timedelta(int(written))).year
    found = _YEAR_WRITTEN.search(written)
    return int(found[0]) or None if found else None


def rating(value: float | None, top: float) -> float | None:
    """As a share of the scale. Blank and 0 both mean unrated."""
    if value and not 0 < value <= top:
        raise ValueError(f"the rating {value:g} is not between 0 and {top:g}")
    return value / top if value else None


def position(latitude: Any, longitude: Any, *, per_degree: float = 1) -> dict[str, Any]:
    """The two fields of an event."""
    north, east = float(latitude) / per_degree, float(longitude) / per_degree
    if not (abs(north) <= 90 and abs(east) <= 180):
        raise ValueError(f"{north},{east} is not on Earth")
    return {"latitude": north, "longitude": east}


def written_position(value: str) -> dict[str, Any]:
    """From `48.86°, 2.33°` or `geo:48.86,2.33`."""
    return position(*_DEGREES.findall(value)[:2])


def web_address(value: Any) -> str:
    """An http or https address without any password in it, or else nothing."""
    url = text(value)
    if not url[:8].lower().startswith(("http://", "https://")):
        return ""
    if "@" in url and "@" in (host := urlsplit(url).netloc):
        return url.replace(host, after_last(host, "@"), 1)
    return url
