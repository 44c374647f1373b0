"""Spotify playlists, from either of the two tools called Exportify."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from segue.errors import SegueError
from segue.log.events import Event, Precision
from segue.log.reading import File, Format, Outcome, Reading, values
from segue.log.reading.music import NOT_MUSIC, music
from segue.log.reading.sheets import Sheet
from segue.storage.tables import Table
from segue.vocabulary import fold

_ENGLISH = {
    "uri": "Track URI",
    "title": "Track Name",
    "creator": "Artist Name(s)",
    "album": "Album Name",
    "year": ["Album Release Date", "Release Date"],
    "added": "Added At",
}
_NAME, _ARTIST = "(?:nam[en]|nom|naam|adi|adlari)", "(?:artist|artiest|kunstler|interpret|sanatci)"
_TRANSLATED = {  # the words that each heading has in any of the tool's Latin-script languages
    "uri": f"(?!.*(?:{_ARTIST}|album)).*uri",
    "title": f"(?!.*(?:{_ARTIST}|album)).*{_NAME}",
    "creator": f"(?!.*album)(?=.*{_ARTIST}).*{_NAME}",
    "album": f"(?!.*{_ARTIST})(?=.*album).*{_NAME}",
    "year": ".*(?:release|sortie|lanzamiento|lancamento|veroffentlich|erschein|uscita|utgivning|cikis)",
    "added": "(?:ajout|anadid|hinzugef|aggiunt|toegevoegd|adicionad|tillagd|eklenme)"
    "(?!.*(?:par|por|von|da|door|av)$)",
}
_PLACES = {"uri": 0, "title": 1, "creator": 3, "album": 5, "year": 8, "added": 18}  # in any language
_TRACK_URI = re.compile(r'(?m)(?:^|[,;\t])"?spotify:track:\w+"?(?:[,;\t]|$)')
_UNMOVED = re.compile(r'(?m)^"?spotify:track:\w+"?[,;\t].*spotify:artist:.*spotify:album:')


def read(file: File, reading: Reading) -> Iterator[Event]:
    english = _is_english(file)
    headings = _ENGLISH if english else _translated(file, Table(file).header)
    amend = partial(_track, not english or file.has_columns("Artist URI(s)"))
    return Sheet("spotify", "track", headings, amend=amend, precision=Precision.SECOND).read(file, reading)


def _translated(file: File, header: Sequence[str]) -> dict[str, Any]:
    keys = {fold(heading.replace("ı", "i")): heading for heading in header}
    found = {
        field: [keys[key] for key in keys if re.match(words, key)] for field, words in _TRANSLATED.items()
    }
    if found["title"] and found["creator"]:
        return found
    if _UNMOVED.search(file.head) and len(header) > max(_PLACES.values()):
        return {field: header[place] for field, place in _PLACES.items()}
    raise SegueError("its columns are not those of Exportify. Export it again, in English.")


def _track(escapes_commas: bool, event: Event, row: Any) -> Outcome:
    if (row.uri or "").startswith("spotify:episode"):
        return NOT_MUSIC
    # The other tool joins with semicolons, and once did with a comma that has no space after it.
    joint = r"(?<!\\), " if escapes_commas else r";|,(?![ \d])"
    artist, *others = (name.replace("\\,", ",").strip() for name in re.split(joint, values.text(row.creator)))
    track = music("spotify", "track", artist, row.title, row.album, others=others)
    return track._replace(year=event.year, time=event.time)


def _is_english(file: File) -> bool:
    """Without its brackets, the second heading is anyone's."""
    return file.has_columns("Track Name", "Artist Name(s)") and "(s)" in file.head.lower()


def _recognises(file: File) -> bool:
    return _is_english(file) or (
        bool(_TRACK_URI.search(file.head)) and "spotify:artist:" in file.head and not file.has_keys()
    )


FORMATS = [Format("Exportify", _recognises, read)]
