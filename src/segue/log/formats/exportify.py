"""Spotify playlists, from either of the two tools called Exportify."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from typing import Any

from segue.errors import SegueError
from segue.log.events import Event
from segue.log.reading import File, Format, Outcome, Reading, values
from segue.log.reading.music import NOT_MUSIC, music
from segue.log.reading.rows import column, read_rows
from segue.storage.tables import Table

_HEADINGS = {  # in English, and by place in the layout that is translated
    "uri": ("Track URI", 0),
    "track": ("Track Name", 1),
    "artists": ("Artist Name(s)", 3),
    "album": ("Album Name", 5),
    "released": ("Album Release Date", 8),
    "added": ("Added At", 18),
}
_DAY_ZERO = date(1899, 12, 30)
_TRACK_ROW = re.compile(r'(?m)^"?spotify:track:\w+"?[,;\t]')


def read(file: File, reading: Reading) -> Iterator[Event]:
    english = file.has_columns("Track Name", "Artist Name(s)")
    header = Table(file).header
    if not english and len(header) <= _HEADINGS["added"][1]:
        raise SegueError("its columns are not those of Exportify. Export it again, in English.")
    columns = [
        column(
            name,
            heading if english else header[place],
            *["Release Date"] * (name == "released"),
            type="time" if name == "added" else "text",
        )
        for name, (heading, place) in _HEADINGS.items()
    ]
    escapes_commas = not english or file.has_columns("Artist URI(s)")
    return read_rows(file, reading, columns, partial(_track, escapes_commas))


def _track(escapes_commas: bool, row: Any) -> Outcome:
    if (row.uri or "").startswith("spotify:episode"):
        return NOT_MUSIC
    # The other tool joins with semicolons, and once did with a comma that has no space after it.
    joint = r"(?<!\\), " if escapes_commas else r";|,(?![ \d])"
    artist, *others = (name.replace("\\,", ",").strip() for name in re.split(joint, values.text(row.artists)))
    track = music("spotify", "track", artist, row.track, row.album, others=others)
    return track._replace(year=_year(row.released or ""), time=values.unix_time(row.added))


def _year(released: str) -> int | None:
    """From a year, a date in any order, or a spreadsheet's count of days."""
    if re.fullmatch(r"\d{5}", released):
        return (_DAY_ZERO + timedelta(int(released))).year
    year = re.search(r"\b[12]\d{3}\b", released)
    return int(year[0]) if year else None


def _recognises(file: File) -> bool:
    return file.has_columns("Track Name", "Artist Name(s)") or bool(_TRACK_ROW.search(file.head))


FORMATS = [Format("Exportify", _recognises, read)]
