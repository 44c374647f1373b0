"""Netflix. It gives no ids, years or kinds, so a series shows only in the shape of its titles."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import Any

from segue.errors import SegueError, UnknownNameError
from segue.log.events import DAY, Event, Precision
from segue.log.options import ProfileChoiceError
from segue.log.reading import File, Format, Outcome, Reading, values
from segue.log.reading.headings import guessed_fields
from segue.log.reading.known_titles import KnownTitles
from segue.log.reading.rows import column, read_rows, rows
from segue.log.reading.works import earlier_days, last_rating
from segue.text import before
from segue.vocabulary import fold

_HISTORY = [column("title"), column("date", type="time")]
_ACCOUNT = [
    column("profile", "Profile Name"),
    column("title", "Title Name"),
    column("time", "Start Time", "Event Utc Ts", type="time"),
    column("duration"),
    column("extra", "Supplemental Video Type"),
    column("stars", "Star Value", type="number"),
    column("thumbs", "Thumbs Value", type="number"),
]
_THUMBS = {1: 0.2, 2: 0.8, 3: 1.0}
_SHORTEST = 120  # seconds
_MANY_EPISODES, _EPISODE_GAP = 5, 14 * DAY
_EPISODE = re.compile(r" ?\((?:[^\W\d]+\.? ?\d{1,4}[^\W\d]?|\d{1,4}\.? ?[^\W\d]+)\)$")
_NUMBERED_EPISODE = re.compile(
    r"(?i)(?:[eé]pis[oó]d\w+|folge|aflevering|avsnitt|afsnit|jakso|odcinek|cap[ií]tulo|серия) \d+"
)
_SEQUEL = re.compile(r"(?i)part |vol|chapter|book")
_SEASON = re.compile(
    r"(?i)(?:season|series|part|volume|vol\.|book|chapter|collection|staffel|teil|temporada|parte|saison"
    r"|partie|stagione|seizoen|deel|säsong|sesong|sæson|kausi|sezon|сезон|シーズン|시즌) ?(?:\d+\w?|[IVX]+)$"
    r"|\d+\.? ?(?:sezon|évad|řada)$|limited series$|mini-?s[eé]{1,2}rie\w?$|minissérie$|serie limitada$"
)


def read_history(file: File, reading: Reading) -> Iterator[Event]:
    """The short download, with one profile and bare dates."""
    viewings = read_rows(
        file,
        reading,
        _HISTORY,
        lambda row: _viewing(row.title, row.date, precision=Precision.DAY),
        day_first=_day_first(file, reading),
    )
    return _fold(list(viewings), reading, guess=True)


def read_account(files: Sequence[File], reading: Reading) -> Iterator[Event]:
    """The full download: each sitting and each rating of every profile."""
    tables = [list(rows(file, reading, _ACCOUNT)) for file in files]
    present = sorted({row.profile or "" for table in tables for row in table} - {""})
    chosen = _choose(files[0], present, reading.options.profiles)

    def convert(row: Any) -> Outcome:
        if row.profile not in chosen:
            return "another profile"
        if row.extra:
            return "trailer or preview"
        if row.duration:
            hours, minutes, *seconds = map(int, row.duration.split(":"))
            if 3600 * hours + 60 * minutes + sum(seconds) < _SHORTEST:
                return "under 2 minutes"
        rating = values.rating(max(row.stars or 0, 0), 5) or _THUMBS.get(row.thumbs)
        if not (rating or row.duration):
            return "rating withdrawn"
        return _viewing(row.title, row.time, rating=rating, slot=chosen.index(row.profile))

    pairs = zip(files, tables, strict=True)
    events = [event for file, table in pairs for event in reading.each(file, table, convert, unit="row")]
    return _fold(events, reading, guess=False)


def _choose(file: File, present: list[str], asked: Sequence[str]) -> list[str]:
    if not asked and len(present) > 1:
        raise ProfileChoiceError(file.path.name, present)
    wanted = {name.strip().casefold() for name in asked}
    chosen = [name for name in present if name.casefold() in wanted]
    if asked and not chosen and wanted != {"all"}:
        raise UnknownNameError.among("profile", asked[0], present)
    return chosen or present


def _day_first(file: File, reading: Reading) -> bool | None:
    """Where no day is over 12, the right reading is the one that puts the rows newest first."""
    if reading.options.day_first is not None:
        return reading.options.day_first
    dates = {
        day_first: [row.date for row in rows(file, Reading(), _HISTORY, day_first=day_first) if row.date]
        for day_first in (True, False)
    }
    ordered = [day_first for day_first, times in dates.items() if times == sorted(times, reverse=True)]
    if dates[True] != dates[False] and len(ordered) != 1:
        raise SegueError("its dates could be day first or month first.", "ambiguous-dates")
    return ordered == [True]


def _viewing(title: str | None, time: int | None, **fields: Any) -> Outcome:
    if not (title := values.text(title).replace(" :", ":")):
        return "no title"
    return Event("netflix", "film", fold(title), title, time=values.unix_time(time), **fields)


def _fold(viewings: list[Event], reading: Reading, *, guess: bool) -> Iterator[Event]:
    """One event for each profile and film or series, at its latest viewing."""
    viewings.sort(key=lambda event: event.time or 0)
    knowledge, titles = KnownTitles(reading), dict.fromkeys(event.title for event in viewings)
    found = {title: _marked_series(title) or _parted_series(title, knowledge) for title in titles}
    series = {title: name for title, name in found.items() if name}
    if guess:
        series |= _unmarked_series([event for event in viewings if event.title not in series], knowledge)
    names, stored = set(map(fold, series.values())), reading.stored("netflix", "series")
    works: dict[tuple[int, str], list[Event]] = defaultdict(list)
    for event in viewings:
        works[event.slot, fold(series.get(event.title, event.title))].append(event)
    for (_, key), events in works.items():
        title = series.get(events[-1].title, events[-1].title)
        seen = [event for event in events if not event.rating]
        is_series = key in names
        if not (is_series or seen):  # a rating names a series just as it does a film
            is_series = key in stored or knowledge.kinds(events[-1], ["film", "series"]) == ["series"]
        yield (seen or events)[-1]._replace(
            kind="series" if is_series else "film",
            key=key,
            title=title,
            repeats=len({event.title for event in seen}) or 1,
            earlier=earlier_days(seen),
            **last_rating(events),
        )


def _marked_series(title: str) -> str:
    """The series, if a title names a season or an episode's number."""
    parts = title.split(": ")
    for place, part in enumerate(parts[1:-1], 1):
        if _SEASON.match(part) or part.startswith(f"{parts[0]} ") or part == parts[0]:
            return ": ".join(parts[:place])
    numbered = _EPISODE.search(title) or _NUMBERED_EPISODE.fullmatch(parts[-1])
    return parts[0] if numbered and len(parts) > 1 else ""


def _parted_series(title: str, knowledge: KnownTitles) -> str:
    """`Collateral: Deel 1` is an episode. Films have parts too, and an English one may yet be matched."""
    name, _, part = title.partition(": ")
    if not _SEASON.match(part) or knowledge.has_title(title):
        return ""
    is_series = not _SEQUEL.match(part) or knowledge.kinds(Event("", "series", "", name), ["series"])
    return name if is_series else ""


def _unmarked_series(viewings: list[Event], knowledge: KnownTitles) -> dict[str, str]:
    """Titles with one prefix are episodes if they are many or close in time, and are not known works."""
    groups: dict[str, dict[str, int]] = defaultdict(dict)
    for event in viewings:
        if ": " in event.title and not knowledge.has_title(event.title):
            groups[before(event.title, ": ")][event.title] = event.time or 0
    series: dict[str, str] = {}
    for times in groups.values():
        if len(times) >= _MANY_EPISODES or any(
            b - a <= _EPISODE_GAP for a, b in pairwise(sorted(times.values()))
        ):
            columns = zip(*(title.split(": ")[:-1] for title in times), strict=False)
            shared = (parts[0] for parts in takewhile(lambda parts: len(set(parts)) == 1, columns))
            series |= dict.fromkeys(times, ": ".join(shared))
    return series


def _is_history(file: File) -> bool:
    """Its two headings are anyone's, so its name or its episodes must show it too."""
    if not file.has_columns("Title", "Date") or set(guessed_fields(file)) != {"title", "date"}:
        return False
    titles = (cell for line in file.head.splitlines() for cell in re.split(r'[,;\t"]', line) if ": " in cell)
    is_named = re.search(r"(?i)netflix|viewing", file.path.name)
    return bool(is_named) or any(map(_marked_series, titles))


def _is_account(file: File) -> bool:
    columns = (("Start Time", "Duration", "Title"), ("Title Name", "Thumbs Value"))
    return any(file.has_columns("Profile Name", *headings) for headings in columns)


FORMATS = [
    Format("Netflix", _is_history, read_history, last_resort=True),
    Format("Netflix", _is_account, read_together=read_account, takes=("profiles",)),
]
