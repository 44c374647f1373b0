"""Last.fm, as third-party exporters and its own API give it."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from segue.log.events import Event, Stance
from segue.log.reading import File, Format, Outcome, Reading, values
from segue.log.reading.headings import guessed_fields
from segue.log.reading.music import Plays, music
from segue.log.reading.rows import column, read_rows

_NOW_PLAYING = "now playing"
_TIME = r"\d\d? [A-Z][a-z]{2} \d{4},? \d\d?:\d\d"
_BARE_ROW = re.compile(rf'(?m)(?:[,;\t].*){{2}}[,;\t] ?"?{_TIME}"?[,;\s]*$')
_REPLIES = ("recenttracks", "lovedtracks", "topartists", "topalbums", "toptracks")
_BARE_HEADER = ["artist", "album", "track", "date"]
_COLUMNS = [
    column("artist"),
    column("album"),
    column("track"),
    column("mbid", "artist_mbid"),
    column("uts", "date", type="time"),
]


def read_table(file: File, reading: Reading, header: Sequence[str] | None = None) -> Iterator[Event]:
    plays = Plays("lastfm")

    def convert(row: Any) -> Outcome:
        if row.uts is None:
            return _NOW_PLAYING
        return plays.play(row.artist, row.track, values.unix_time(row.uts), row.album, row.mbid)

    return read_rows(file, reading, _COLUMNS, convert, header=header)


def read_bare_table(file: File, reading: Reading) -> Iterator[Event]:
    """With no header, and dates like `03 Feb 2024 21:15`."""
    return read_table(file, reading, None if file.has_columns(*_BARE_HEADER) else _BARE_HEADER)


def read_json(file: File, reading: Reading) -> Iterator[Event]:
    pages = reading.records(file) if file.head.startswith("[") else [reading.document(file)]
    is_loved = file.has_keys("lovedtracks") or "loved" in file.path.name.lower()
    convert = (
        _loved
        if is_loved
        else partial(_entry, Plays("lastfm"), "album" if file.has_keys("topalbums") else "track")
    )
    return reading.each(file, _entries(pages), convert)


def _entries(value: Any) -> Iterator[Any]:
    """The tracks or artists, however they are wrapped. A lone one may not be in a list."""
    if isinstance(value, dict) and "name" not in value:
        for key in (*_REPLIES, "track", "album", "artist"):
            if key in value:
                yield from _entries(value[key])
                return
    if isinstance(value, list | Iterator):
        for element in value:
            yield from _entries(element)
    else:
        yield value


def _entry(plays: Plays, counted: str, entry: Any) -> Outcome:
    """A play, or else an artist or a `counted` with its number of plays."""
    if "date" in entry:
        artist, time = entry["artist"], values.unix_time(entry["date"]["uts"])
        album = (entry.get("album") or {}).get("#text")
        return plays.play(_name(artist), entry["name"], time, album, artist.get("mbid"))
    if "artist" in entry and "playcount" not in entry:
        return _NOW_PLAYING
    top = _subject(counted if "artist" in entry else "artist", entry)
    return top._replace(repeats=values.whole(entry["playcount"], least=0))


def _loved(entry: Any) -> Event:
    time = values.unix_time(entry.get("date", {}).get("uts"))
    return _subject("track", entry)._replace(stance=Stance.LIKE, time=time)


def _subject(kind: str, entry: Any) -> Event:
    artist = entry.get("artist", entry)
    return music("lastfm", kind, _name(artist), entry["name"], mbid=artist.get("mbid"))


def _name(artist: Any) -> Any:
    return artist.get("#text") or artist["name"]


def _is_json(file: File) -> bool:
    return any(map(file.has_keys, _REPLIES)) or file.has_keys("artist", "uts")


def _is_bare_table(file: File) -> bool:
    if file.has_columns(*_BARE_HEADER):
        return bool(re.search(_TIME, file.head))
    if len(guessed_fields(file)) > 2:  # someone's own headings
        return False
    lines = (line for line in file.head.splitlines()[:5] if len(line) < 400 and line.count(",") < 9)
    return any(map(_BARE_ROW.search, lines))


FORMATS = [
    Format("Last.fm", lambda file: file.has_columns("uts", "artist", "track"), read_table),
    Format("Last.fm", _is_json, read_json),
    Format("Last.fm", _is_bare_table, read_bare_table, last_resort=True),
]
