"""IMDb's ratings and watchlists, in the layouts of all years."""

import re
from typing import Any

from segue import matching
from segue.log.events import Event, Precision, Stance
from segue.log.reading import Outcome, values
from segue.log.reading.rows import column, sheet
from segue.storage.tables import Column

_COLUMNS = [
    Column("const"),
    Column("title"),
    column("original", "Original Title"),
    column("type", "Title Type"),
    column("year", type="number"),
    column("directors"),
    column("stars", "Your Rating", "You rated", type="number"),
    column("rated", "Date Rated", "Date Added", type="time"),
    column("created", type="time"),
]
_KINDS = {  # the type is in the account's language
    "item": re.compile(r"game|spiel$|jeu|juego|jogo|gioco|podcast|music"),
    "episode": re.compile(r"[eé]pis[oó]d|folge|एपिसोड"),
    "series": re.compile(r"s[eé]rie|सीरीज़"),
}


def _title(row: Any) -> Outcome:
    if not (identifier := matching.identifier("imdb", row.const or "")):
        raise ValueError(f"{row.const!r} is not an IMDb id")
    kind = next((kind for kind, words in _KINDS.items() if words.search((row.type or "").lower())), "film")
    title, original = values.required(row.title, "title"), values.text(row.original)
    return Event(
        "imdb",
        kind,
        identifier,
        title,
        ", ".join(values.split(row.directors)),
        values.year(row.year),
        identifier=identifier,
        details={"original_title": original} if original and original != title else {},
        stance=Stance.DID if row.stars else Stance.WISH,
        time=values.unix_time(row.rated or row.created),
        precision=Precision.DAY,
        rating=values.rating(row.stars, 10),
    )


FORMATS = [sheet("IMDb", ["Const", "Title"], _COLUMNS, _title)]
