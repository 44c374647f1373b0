"""What the title of an article or a category shows about its use in a reason. The patterns are English."""

import re
from functools import lru_cache

from segue.vocabulary import split_qualifier

# Firms, sources, prizes and formats. Two things that share one have nothing in common that anyone likes.
_INCIDENTAL = re.compile(
    r"\b(?:Records?|Recordings|Pictures|Studios|Films|Entertainment|Productions?|Media|Music Group|Label"
    r"|Press|Books|Publish\w+|House|Sons|Company|Corporation|Inc|Ltd|Group|Bros|Distribution|Releasing|Cinema$"
    r"|Association|Society|Institute|University|College|School|Library|Museum|Academy|Foundation"
    r"|Awards?|Prize|Medal|Festival|Hall of Fame|Registry|Charts?|Billboard|Hot 100|Certification"
    r"|Times|Post$|News\w*|Journal|Review|Weekly|Daily|Today|Guardian|Magazine|Channel|Network|Radio|Television|TV"
    r"|AllMusic|Metacritic|Rotten Tomatoes|Rolling Stone|Pitchfork|Discogs|Spotify|YouTube|Myspace|Netflix"
    r"|Miramax|DreamWorks|Lionsgate|Metro-Goldwyn-Mayer|United Artists|Century Fox|HarperCollins|Doubleday"
    r"|Hardcover|Paperback|E-book|Audiobook|Blu-ray|Compact disc|Extended play|Album|Novel|Fiction|Singing"
    r"|Songwriter|Musician|Disc jockey|Actor|Record producer|Guitar|Bass guitar|Piano|Drum kit"
    r"|Keyboard instrument)\b"
    r"|\w\.(?:com|org|net)\b|^[A-Z]{2,4}\d?$|^Film$|^Earth$| language$|^[^,]+, [A-Z][a-z]+(?: [A-Z][a-z]+)?$"
    r"|\((?:.* )?(?:magazine|newspaper|website|company|publisher|label|channel|network|studio|music|state)\)$"
)
_INCIDENTAL_CATEGORY = re.compile(
    r"\b\d{4}\b|\d\w\w-century|\bmale\b|births|deaths|people|alumni|Records artists|winn(?:ers|ing)|laureates"
    r"|English-language|Pictures|Studios|Bros|Fox|Entertainment|[Bb]ooks$|shot in|adapted|[Dd]ebut|articles"
    r"|[Aa]ward|tets\b|trios|duos|Registry|IMAX|3D|[Bb]lack-and-white|[Ss]equel"
)
_ASIDE = re.compile(r" (?:from|of|by|at|on) [A-Z]| descent|personnel|^(?:Deaths|Burials|People|Alumni) ")
_MAKER = re.compile(r" by ([A-Z]\S* .+)")
_GENRE = re.compile(
    r"(?:\d+s? )?(?:[A-Z]\S+ )?([a-z][a-z -]+?) (?:films|novels|(?:musical |music )?groups|musicians|singers)"
    r"|\w+ about ([a-z][a-z -]+)"
)
MEDIA = ("music", "film", "fiction", "literature", "novel")
_MEDIUM = re.compile(rf" (?:{'|'.join(MEDIA)})$")
HOMONYMS = ("Country", "Soul", "Metal", "Trance", "Swing")  # articles that are not about those genres
_GENRE_QUALIFIERS = ("", "genre", "music genre", "music", "film genre", "love")


def is_incidental(title: str) -> bool:
    return title in HOMONYMS or _INCIDENTAL.search(title) is not None


def is_incidental_category(name: str) -> bool:
    return _INCIDENTAL_CATEGORY.search(name) is not None


@lru_cache(1 << 16)
def is_aside(category: str) -> bool:
    """Whether it tells where something came from or what befell it, more than what it is."""
    return is_incidental_category(category) or _ASIDE.search(category) is not None


def maker_in(category: str) -> str:
    """`Jane Austen`, from `Films based on works by Jane Austen`."""
    return found[1] if (found := _MAKER.search(category)) else ""


@lru_cache(1 << 16)
def theme_in(category: str) -> str:
    """`crime drama` from `1990s crime drama films`, and `drugs` from `Films about drugs`."""
    found = _GENRE.fullmatch(category)
    return found[1] or found[2] if found and not is_incidental_category(category) else ""


def theme_of(title: str) -> str:
    """The theme that an article is, if it may be one: `Horror film` is `Horror`.

    Wikipedia writes the titles of subjects in sentence case, and those of people and works in title case.
    """
    name, qualifier = split_qualifier(title)
    is_subject = name[1:].islower() and qualifier in _GENRE_QUALIFIERS
    if not is_subject or title in HOMONYMS or _INCIDENTAL.search(name):
        return ""
    return name if name == "Science fiction" else _MEDIUM.sub("", name)
