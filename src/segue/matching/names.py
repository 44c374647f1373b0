"""Reading names as catalogues spell them, and guessing how Wikipedia spells them."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from segue.matching.kinds import YEAR, kind_name, kind_of, usual_qualifiers
from segue.matching.records import Query

_BRACKET = re.compile(r"(?<=\S)\s?[(\[]((?:[^()\[\]]|\([^()]*\))*)[)\]]$")
_YEARS = re.compile(r"(1\d{3}|20\d\d)(?:\s?[-–/]\s?\w{0,4}\s?)?")
_SERIES = re.compile(r"(.*?)[,;]?\s*(?:#\s?\d|\b(?:Book|Vol\.|Volume) \d).*")
_EDITION = re.compile(
    r"(?i).*\b(?:edition|remaster(?:ed)?|deluxe|version|director's cut|unrated|unabridged|classics"
    r"|paperback|hardcover|expanded|explicit)\b.*|TV|V|I{1,3}"
)
_EMPTY_SUBTITLE = re.compile(
    r"(?i):\s(?:an? (?:novel|memoir|thriller|mystery|novella)|stories|poems|essays"
    r"|(?:season|series) \d+\b.*|limited series\b.*)$"
)
_ALSO_KNOWN = re.compile(r"(?i)^(?:a\.k\.a\.?|aka)\s+")
_ARTICLES = "The|An?|L[aeo]s?|L'|Il|I|Gli|El|Un[ae]?|Un|Der|Die|Das|De[nt]?|Eine?|En|Het|Os?|As"
_MOVED_ARTICLE = re.compile(rf"(.+?), ({_ARTICLES})((?::| -| or,?) .*)?")
_SUBTITLE = re.compile(r":\s|\s[-–—]\s|[,;]? or[,:]? (?=[A-Z])")
_EXPLANATION = re.compile(r"[,;]? or\b|: (?:An?|How|Why|What)(?: \S+){3}")
_LEAD_ARTIST = re.compile(
    r"(?i)(.+?) (?:feat\.?|ft\.?|featuring) .+"
    r"|(?:the )?(\S+ .+?)(?: (?:[&+]|and|with|vs\.?) .+| (?:band|trio|quartet|quintet|orchestra|group))"
)
_STYLISED = re.compile(r"\s\+\s|\s'?n'?\s|\$|(?<=\w)!(?=\w)")
_PLAIN = {"$": "s", "!": "i"}
_NUMERALS = [
    ("1", "I", "One"), ("2", "II", "Two"), ("3", "III", "Three"), ("4", "IV", "Four"), ("5", "V", "Five"),
    ("6", "VI", "Six"), ("7", "VII", "Seven"), ("8", "VIII", "Eight"), ("9", "IX", "Nine"),
    ("10", "X", "Ten"), ("11", "Eleven"), ("12", "Twelve"), ("13", "Thirteen"), ("20", "Twenty"),
]  # fmt: skip
_SAME_NUMBER = {spelling.lower(): row for row in _NUMERALS for spelling in row if spelling != "I"}


class Name(NamedTuple):
    """A catalogue's name, taken apart. The first title is the main one, and the rest are alternatives."""

    titles: tuple[str, ...]
    year: int = 0
    series: str = ""
    qualifier: str = ""  # in Wikipedia's style: `novel`, `1995 film`

    @property
    def title(self) -> str:
        return self.titles[0]


class Spelling(NamedTuple):
    """A name to look up, and the points that a candidate loses for being found under it."""

    text: str
    penalty: float = 0
    note: str = ""


def parse_name(text: str) -> Name:
    """Read `Matrix, The (1999)`, `Dune (Dune, #1)`, `Seven (a.k.a. Se7en)` and `Heat (1995 film)`."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    year, series, qualifier = 0, "", ""
    others: list[str] = []
    while text.endswith((")", "]")) and (bracket := _BRACKET.search(text)):
        text, inside = text[: bracket.start()].rstrip(), bracket[1].strip()
        if years := _YEARS.fullmatch(inside):
            year = year or int(years[1])
        elif numbered := _SERIES.fullmatch(inside):
            series = numbered[1]
        elif inside.rpartition(" ")[2].islower() and kind_of(inside):
            qualifier, dated = inside, YEAR.search(inside)
            year = year or (int(dated[0]) if dated else 0)
        elif inside and not _EDITION.fullmatch(inside):
            others.insert(0, _ALSO_KNOWN.sub("", inside))
    if ":" in text:
        text = _EMPTY_SUBTITLE.sub("", text) or text
    return Name(tuple(map(_restore_article, (text, *others))), year, series, qualifier)


def _restore_article(title: str) -> str:
    if ", " in title and (moved := _MOVED_ARTICLE.fullmatch(title)):
        space = "" if moved[2].endswith("'") else " "
        return f"{moved[2]}{space}{moved[1]}{moved[3] or ''}"
    return title


def respellings(name: Name, kind: str) -> Iterator[Spelling]:
    """Other names under which Wikipedia may list the item, to try when its main title settles nothing."""
    title = name.title
    if len(name.titles) > 1:
        yield Spelling(" ".join(name.titles), 0, "brackets are part of the title")
    if kind != "music":  # after an artist's name, brackets hold a place or a role
        yield from (Spelling(other, 1, "an alternative title") for other in name.titles[1:])
    first, _, rest = title.partition(" ")
    if rest and first.lower() in ("the", "a", "an"):
        yield Spelling(rest, 1.5, f"without “{first}”")
    else:
        yield Spelling(f"The {title}", 1.5, "with “The”")
    plain = _STYLISED.sub(lambda sign: _PLAIN.get(sign[0], " and "), title)
    if plain != title:
        yield Spelling(plain, 0.5, "signs spelled out")
    for text in renumbered(title):
        yield Spelling(text, 1, "number respelled")
    if name.series:
        yield Spelling(f"{name.series}: {title}", 0.5, "with its series")
    if kind == "music" and (credit := _LEAD_ARTIST.fullmatch(title)):
        yield Spelling(credit[1] or credit[2], 1, "its lead artist")
    # Half of `Alien: Covenant` is another film, so these count only with the right year or creator.
    parts = _SUBTITLE.split(title)
    if len(parts) > 1 and kind != "music":
        explained = _EXPLANATION.match(title, len(parts[0])) and (kind == "book" or " or" in title)
        yield Spelling(parts[0], 1 if explained else 5, "without its subtitle")
        yield Spelling(parts[-1], 2 if len(parts[-1].split()) > 3 else 5, "by its subtitle")


def renumbered(title: str) -> Iterator[str]:
    """The title with a number written another way: `Rocky 2` may be `Rocky II`, or `Rocky Part Two`."""
    words = title.split()
    for place, word in enumerate(words[:20]):
        written = word.rstrip(":").lower()
        for number in _SAME_NUMBER.get(written, ()):
            before, after = words[:place], words[place + 1 :]
            if number.lower() != written:
                yield " ".join([*before, number, *after])
            if before and not after and before[-1].lower() != "part":
                yield " ".join([*before, "Part", number])


def likely_titles(query: Query | str, kind: str) -> list[str]:
    """The titles that Wikipedia's conventions would give an item, the most specific first."""
    query, kind = Query(query) if isinstance(query, str) else query, kind_name(kind)
    name = parse_name(query.name)
    year, creator = query.year or name.year, query.creator.partition(",")[0].strip()
    qualifiers = [name.qualifier] if name.qualifier else list(usual_qualifiers(kind))
    if not name.qualifier:
        if year and kind in ("film", "tv"):
            qualifiers.insert(0, f"{year} {qualifiers[0]}")
        elif creator and kind in ("book", "album", "song"):
            maker = creator.split()[-1] if kind == "book" else creator
            qualifiers.insert(0, f"{maker} {qualifiers[0]}")
    # Books are listed without their subtitles.
    title = name.title.partition(": ")[0] if kind == "book" else name.title
    titles = [*(f"{title} ({qualifier})" for qualifier in qualifiers), name.title, title]
    return list(dict.fromkeys(t[:1].upper() + t[1:] for t in titles)) if title else []
