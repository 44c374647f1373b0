"""Reading names as catalogues spell them, and guessing how Wikipedia spells them."""

import re
import unicodedata
from typing import NamedTuple

from segue.matching.kinds import REMADE, YEAR, kind_name, kind_of, usual_qualifiers
from segue.matching.records import Query
from segue.text import after_last, before, capitalised
from segue.vocabulary import fold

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
_LEADING_ARTICLE = re.compile(r"(?i)^(?:the|an?) ")
_ALSO_KNOWN = re.compile(r"(?i)^(?:a\.k\.a\.?|aka)\s+")
_ARTICLES = "The|An?|L[aeo]s?|L'|Il|I|Gli|El|Un[ae]?|Un|Der|Die|Das|De[nt]?|Eine?|En|Het|Os?|As"
_MOVED_ARTICLE = re.compile(rf"(.+?), ({_ARTICLES}|the|an?)((?::| -| or,?) .*)?")


class ParsedName(NamedTuple):
    """A catalogue's name, taken apart. The first title is the main one, and the rest are alternatives."""

    titles: tuple[str, ...]
    year: int = 0
    series: str = ""
    qualifier: str = ""  # in Wikipedia's style: `novel`, `1995 film`

    @property
    def title(self) -> str:
        return self.titles[0]

    @property
    def kind(self) -> str:
        return "book" if self.series else kind_of(self.qualifier)


def parse_name(text: str) -> ParsedName:
    """Read `Matrix, The (1999)`, `Dune (Dune, #1)`, `Seven (a.k.a. Se7en)` and `Heat (1995 film)`."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    year, series, qualifier = 0, "", ""
    others: list[str] = []
    while text.endswith((")", "]")) and (bracket := _BRACKET.search(text)):
        if text.endswith((" or", " Or"), 0, bracket.start()):
            break  # as in `Birdman or (The Unexpected Virtue of Ignorance)`
        text, inside = text[: bracket.start()].rstrip(), bracket[1].strip()
        if years := _YEARS.fullmatch(inside):
            year = year or int(years[1])
        elif numbered := _SERIES.fullmatch(inside):
            series = numbered[1]
        elif after_last(inside, " ").islower() and kind_of(inside):
            qualifier, dated = inside, YEAR.search(inside)
            year = year or (int(dated[0]) if dated else 0)
        elif inside and not _EDITION.fullmatch(inside):
            others.insert(0, _ALSO_KNOWN.sub("", inside))
    if ":" in text:
        text = _EMPTY_SUBTITLE.sub("", text) or text
    return ParsedName(tuple(map(_restore_article, (text, *others))), year, series, qualifier)


def title_key(title: str) -> str:
    """The title folded, and without a leading `The`, `A` or `An`."""
    return fold(_LEADING_ARTICLE.sub("", title))


def _restore_article(title: str) -> str:
    if ", " in title and (moved := _MOVED_ARTICLE.fullmatch(title)):
        name, article, rest = moved.groups("")
        return article + ("" if article.endswith("'") else " ") + name + rest
    return title


def likely_titles(query: Query | str, kind: str) -> list[str]:
    """The titles that Wikipedia's conventions would give an item, the most specific first."""
    query, kind = Query(query) if isinstance(query, str) else query, kind_name(kind)
    name = parse_name(query.name)
    year, creator = query.year or name.year, before(query.creator, ",").strip()
    qualifiers = [name.qualifier] if name.qualifier else list(usual_qualifiers(kind))
    if not name.qualifier:
        if year and kind in REMADE:
            qualifiers.insert(0, f"{year} {qualifiers[0]}")
        elif creator and kind in ("book", "album", "song"):
            maker = creator.split()[-1] if kind == "book" else creator
            qualifiers.insert(0, f"{maker} {qualifiers[0]}")
    # Books are listed without their subtitles.
    title = before(name.title, ": ") if kind == "book" else name.title
    titles = [*(f"{title} ({qualifier})" for qualifier in qualifiers), name.title, title]
    return list(dict.fromkeys(map(capitalised, titles))) if title else []
