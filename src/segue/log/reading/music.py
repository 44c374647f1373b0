"""Events for music, which several services describe alike."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from segue import matching
from segue.log.events import Event
from segue.log.reading import values
from segue.vocabulary import fold

NOT_MUSIC = "podcast or audiobook"
NO_ARTIST = "unknown artist"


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
    by, title = _artist(artist, mbid), values.text(title)
    details: dict[str, Any] = {"album": values.text(album)} if album else {}
    if others:
        details["all_artists"] = [by.creator, *others]
    key = f"{kind}:{by.key}:{fold(title)}"
    return Event(source, kind, key, title, by.creator, identifier=by.identifier, details=details)


@lru_cache(1 << 15)
def _artist(artist: Any, mbid: Any) -> Event:
    name = values.required(artist, "artist")
    identifier = matching.identifier("musicbrainz", values.text(mbid))
    return Event("", "artist", fold(name), creator=name, identifier=identifier)
