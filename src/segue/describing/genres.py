"""The common genres, and their spellings."""

import re
from functools import lru_cache
from importlib.resources import files

from segue.text import after_last
from segue.vocabulary import fold

GENRES = {
    spellings[0]: spellings
    for line in files(__package__).joinpath("genres.txt").read_text("utf-8").splitlines()
    if (spellings := tuple(line.split(" | ")))
}
"""The spellings of each common genre. Any other theme is found only as it is typed."""

COMPOUNDS = ("Romantic comedy", "Black comedy", "Heavy metal", "True crime")
"""The genres that belong to those in their names."""

LOOKALIKES = {
    "classical antiquity": "classical",
    "classical mythology": "classical",
    "classical war": "classical",
    "folk tale": "folk",
    "musical or comedy": "musical",
    "pop culture": "pop",
    "romantic era": "romantic",
    "soap opera": "opera",
    "space opera": "opera",
    "techno-thriller": "techno",
    "western world": "western",
}
"""Phrases that begin or end with a genre's word in another sense, and that word."""

# A spelling of several genres means the last, which is the narrowest.
_GENRE_SPELT = {fold(spelling): name for name, spellings in GENRES.items() for spelling in spellings}

ENSEMBLE = r"(?:group|duo|trio|[a-z]+tet|artist|instrument)"
"""What follows `musical` in a phrase that has nothing to do with musicals."""

_STEM = 5  # letters. Words that start alike are one: Fantasy and Fantastic
_FILLERS = {"film", "films", "music", "novel", "and", "of", "the"}


def singular(text: str) -> str:
    return f"{text.removesuffix('ies')}y" if text.endswith("ies") else text.removesuffix("s")


def genre_named(text: str) -> str | None:
    return _GENRE_SPELT.get(fold(text)) or _GENRE_SPELT.get(fold(singular(text)))


def is_genre(theme: str) -> bool:
    """Whether it is a kind of work, as Dream pop is and Mississippi is not."""
    return bool(genre_named(theme) or genre_named(after_last(theme, " ")))


def spellings_of(theme: str) -> tuple[str, ...]:
    genre = genre_named(theme)
    return GENRES[genre] if genre else (theme, singular(theme), theme.removesuffix("s"))


def repeats(theme: str, other: str) -> bool:
    """Whether one says all that the other does, as Punk rock does of Punk."""
    ours, theirs = _stems(theme), _stems(other)
    return ours <= theirs or theirs <= ours


@lru_cache(1 << 12)
def _stems(theme: str) -> set[str]:
    words = set(re.findall(r"\w+", theme.lower()))
    return {word.removesuffix("s")[:_STEM] for word in words - _FILLERS or words}
