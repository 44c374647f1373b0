"""The common genres, and their spellings."""

import re
from importlib.resources import files

from segue.vocabulary import fold

GENRES = {
    spellings[0]: spellings
    for line in files(__package__).joinpath("genres.txt").read_text("utf-8").splitlines()
    if (spellings := tuple(line.split(" | ")))
}
"""The spellings of each common genre. Any other theme is found only as it is typed."""

# A spelling of several genres means the last, which is the narrowest.
_GENRE_SPELT = {fold(spelling): name for name, spellings in GENRES.items() for spelling in spellings}
_SUBGENRE = re.compile(
    r"(?:.*\b)?(?:rock|pop|metal|punk|wave|jazz|blues|folk|country|soul|funk|rap|hop|techno|trance"
    r"|disco|reggae|comedy|drama|horror|thriller|romance|fantasy|fiction|sci-fi|noir|western|mystery|action"
    r"|adventure|anime)",
    re.IGNORECASE,
)


def singular(text: str) -> str:
    return f"{text.removesuffix('ies')}y" if text.endswith("ies") else text.removesuffix("s")


def genre_named(text: str) -> str | None:
    return _GENRE_SPELT.get(fold(text)) or _GENRE_SPELT.get(fold(singular(text)))


def is_genre(theme: str) -> bool:
    """Whether it is a kind of work, as Dream pop is and Mississippi is not."""
    return theme in GENRES or _SUBGENRE.fullmatch(theme) is not None


def spellings_of(theme: str) -> tuple[str, ...]:
    genre = genre_named(theme)
    return GENRES[genre] if genre else (theme, singular(theme), theme.removesuffix("s"))
