"""IMDb's ratings and watchlists, in the layouts of all years."""

import re
from typing import Any

from segue.log.events import Event, Stance
from segue.log.reading import values
from segue.log.reading.sheets import Sheet

_KINDS = {  # the type is in the account's language
    "game": re.compile(r"game|spiel$|jeu|juego|jogo|gioco"),
    "item": re.compile(r"podcast|music"),
    "episode": re.compile(r"[eé]pis[oó]d|folge|एपिसोड"),
    "series": re.compile(r"s[eé]rie|सीरीज़"),
}


def _title(event: Event, row: Any) -> Event:
    if not event.identifier:
        raise ValueError(f"{row.imdb!r} is not an IMDb id")
    return event._replace(
        kind=next((kind for kind, words in _KINDS.items() if words.search((row.type or "").lower())), "film"),
        key=event.identifier,
        creator=", ".join(values.split(row.creator)),
        stance=Stance.DID if event.rating else Stance.WISH,
    )


_HEADINGS = {
    "imdb": "Const",
    "title": "Title",
    "original": "Original Title",
    "type": "Title Type",
    "year": "Year",
    "creator": "Directors",
    "rating": ["Your Rating", "You rated"],
    "date": ["Date Rated", "Date Added"],
    "added": "Created",
}

FORMATS = [Sheet("imdb", "film", _HEADINGS, scale=10, amend=_title).format("IMDb", "Const", "Title")]
