"""Letterboxd. Its files overlap, and only their paths tell what was seen from what is wished for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from segue.log.events import Event, Precision, Stance
from segue.log.reading import File, Format, Outcome, Reading, values
from segue.log.reading.rows import column, read_rows
from segue.storage.tables import Column
from segue.vocabulary import fold

_COLUMNS = [
    Column("name"),
    column("year", type="number"),
    column("logged", "Date", type="time"),
    column("watched", "Watched Date", type="time"),
    column("rating", type="number"),
    column("tags"),
]
_LIST_HEADER = re.compile(r'(?im)^(?:[\w" ]*[,;\t]){0,9}[" ]*Position[" ]*(?:[,;\t]|$)')


def _is_list(file: File) -> bool:
    return "letterboxd list export" in file.head[:200].lower()


def read(files: Sequence[File], reading: Reading) -> Iterator[Event]:
    """One event a film. A diary's address names the entry, so films are joined on name and year."""
    films: dict[tuple[str, Stance], list[Event]] = {}
    only_lists = all(map(_is_list, files))
    for file in files:
        convert = partial(_film, _stance(file, reading, only_lists))
        for event in read_rows(
            _entries(file, reading) if _is_list(file) else file, reading, _COLUMNS, convert
        ):
            films.setdefault((event.key, max(event.stance, Stance.SEEN)), []).append(event)
    return map(_merge, films.values())


def _entries(file: File, reading: Reading) -> File:
    """A list without its own title and description, which come first, as another table."""
    text = reading.text(file)
    start = max((header.start() for header in _LIST_HEADER.finditer(text)), default=0)
    return replace(file, content=text[start:].encode(), given_encoding="utf-8")


def _stance(file: File, reading: Reading, only_lists: bool) -> Stance | None:
    name, folders = file.path.name.lower().removesuffix(".gz"), () if file.chosen else file.path.parts[-3:-1]
    if _is_list(file):
        return None if "deleted" in folders else Stance.DID if only_lists else Stance.LISTED
    if {"deleted", "orphaned"} & set(folders[-1:]):
        return None
    if "watchlist" in name:
        return Stance.WISH
    if file.path.parent.name == "likes" or name.startswith("films."):
        return Stance.LIKE
    if "watched" not in name and not file.has_columns("Rating"):
        reading.note(f"{file.path.name} was read as films watched. A watchlist must be named watchlist.csv.")
    return Stance.DID


def _film(stance: Stance | None, row: Any) -> Outcome:
    if stance is None:
        return "deleted or orphaned"
    title, year = values.required(row.name, "name"), values.year(row.year)
    return Event(
        "letterboxd",
        "film",
        f"{fold(title)}:{year}",
        title,
        year=year,
        tags=values.split(row.tags),
        stance=stance,
        slot=bool(row.watched),  # marks a diary entry, until it is merged
        time=values.unix_time(row.watched or row.logged),
        precision=Precision.DAY,
        rating=values.rating(row.rating, 5),
    )


def _merge(tellings: list[Event]) -> Event:
    """The diary knows when a film was seen. The other files give the day of logging, and today's rating."""
    tellings.sort(key=lambda event: event.time or 0)
    diary = [event for event in tellings if event.slot]
    others = [event for event in tellings if not event.slot]
    return (diary[-1] if diary else others[0])._replace(
        slot=0,
        stance=max(event.stance for event in tellings),
        rating=next((event.rating for event in reversed(diary + others) if event.rating), None),
        repeats=len({event.time for event in diary}) or 1,
        tags=tuple(dict.fromkeys(tag for event in tellings for tag in event.tags)),
    )


def _recognises(file: File) -> bool:
    return _is_list(file) or file.has_columns("Name", "Letterboxd URI")


FORMATS = [Format("Letterboxd", _recognises, read_together=read)]
