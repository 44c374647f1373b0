"""Events for music, which several services describe alike."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from segue import matching
from segue.log.events import Event
from segue.log.reading import values
from segue.log.reading.formats import DUPLICATE, Outcome
from segue.vocabulary import fold

NOT_MUSIC = "podcast or audiobook"
NO_ARTIST = "unknown artist"
SKIPPED = "under 30 seconds"
SHORTEST_PLAY = 30_000  # milliseconds
_NOBODY = ("Unknown Artist", "[unknown]")
_SLOT = Event._fields.index("slot")
_REST = Event("", "", "")[_SLOT + 2 :]


def music(
    source: str,
    kind: str,
    artist: Any,
    title: Any,
    album: Any = None,
    mbid: Any = None,
    others: Sequence[str] = (),
) -> Event:
    """A track, album or artist. Its key is folded, since one exporter deletes commas and quotes."""
    creator, key, identifier = _artist(artist, mbid)
    title = values.text(title)
    details: dict[str, Any] = {"album": values.text(album)} if album else {}
    if others:
        details["all_artists"] = [creator, *others]
    return Event(
        source, kind, f"{kind}:{key}:{fold(title)}", title, creator, None, "", identifier, (), (), (), details
    )


@lru_cache(1 << 15)
def _artist(artist: Any, mbid: Any) -> tuple[str, str, str]:
    name = values.required(artist, "artist")
    return name, fold(name), matching.identifier("musicbrainz", values.text(mbid))


class Plays:
    """Makes the events of one file of listening history.

    One service has exports that give seconds and others that give only minutes. So a play is known by its
    minute, and by how many plays of that track came before it in that minute.
    """

    def __init__(self, source: str) -> None:
        self._source = source
        self._tracks: dict[tuple[Any, ...], tuple[tuple[Any, ...], int]] = {}  # fields, and the key's number
        self._numbers: dict[str, int] = {}
        self._firsts: dict[int, int] = {}  # the first play of each track in each minute
        self._others: dict[int, list[int]] = {}
        self._undated: Counter[int] = Counter()

    def play(
        self, artist: Any, title: Any, time: int | None, album: Any = None, mbid: Any = None, length: int = 0
    ) -> Outcome:
        """`length` tells apart two plays that have the same time."""
        if (track := self._tracks.get((artist, title, mbid))) is None:
            if artist in _NOBODY:
                return NO_ARTIST
            event = music(self._source, "track", artist, title, album, mbid)
            number = self._numbers.setdefault(event.key, len(self._numbers) << 32)
            track = self._tracks[artist, title, mbid] = event[:_SLOT], number
        fields, number = track
        if time is None:
            self._undated[number] += 1
            slot = -self._undated[number]
        else:
            slot, mark, minute = time - time % 60, time % 60 + 60 * length, number + time // 60
            if minute in self._firsts:
                others = self._others.setdefault(minute, [])
                if mark == self._firsts[minute] or mark in others or len(others) == 59:
                    return DUPLICATE
                others.append(mark)
                slot += len(others)
            else:
                self._firsts[minute] = mark
        # This is the busiest line of an import, and `Event._make((*fields, ...))` takes over twice as long.
        return tuple.__new__(Event, fields + (slot, time) + _REST)  # noqa: RUF005
