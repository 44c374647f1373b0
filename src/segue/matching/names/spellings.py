"""Other spellings of a name, each with the points that a candidate loses for being found under it."""

import re
import time
from collections.abc import Iterator
from typing import NamedTuple

from segue.matching.kinds import YEAR, is_built_in, kind_name
from segue.matching.names.parsing import ParsedName, parse_name
from segue.vocabulary import split_qualifier

PART_OF_TITLE = 5  # half of `Alien: Covenant` is another film, so a year or a creator has to make this good
REWORDED = 7  # only a year or a creator brings an item with most of a title's words into question
UNSURE = 3.5  # leaves a known item short of a match, though it may well be meant
_LONGEST_HINT = 4  # words
_LONG_SUBTITLE = 7  # words: a longer one describes the work, and does not tell a sequel from it

_SUBTITLE = re.compile(r":\s|\s[-–—/]\s|[,;]? or[,:]? (?=[A-Z(])")
_EXPLANATION = re.compile(r"[,;]? or\b|: (?:An?|How|Why|What|Or,?)(?: \S+){3}")
_COLLECTION = re.compile(r"(?i)(.+?),? (?:and|&) (?:other|selected) .+")
_COMPOUND = re.compile(r"(?i)[(\[,:;/–—]| - | or |['’]s | other | selected ")  # what `shortenings` can part
_POSSESSIVE = re.compile(r"(?:\S+ \S+|Marvel|Disney)['’]s (\S+ .+)")
_VERSION = re.compile(
    r"(?i):?(?: [-–—])? (?:(?:the )?(?:\w+ of the \w+|\w+(?:'s)?) (?:edition|cut)|remastered|goty|hd"
    r"|(?:the )?(?:\d+\w\w|final) season(?: part \d)?|season \d+(?: part \d)?)$"
)
_STYLISED = re.compile(r"\s[+/]\s|\s'?n'?\s|[$Я]|(?<=[A-Za-z])[!37](?=[A-Za-z])|\b[Vv]ol\b\.?")
_PLAIN = {"$": "s", "!": "i", "3": "e", "7": "v", "я": "r", "vol": "Volume"}
_ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X"]
_UNITS = """One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen Fourteen Fifteen Sixteen
    Seventeen Eighteen Nineteen""".split()  # noqa: SIM905
_TENS = ["Twenty", "Thirty", "Forty", "Fifty", "Sixty", "Seventy", "Eighty", "Ninety"]
_IN_WORDS = [*_UNITS, *(f"{tens} {unit}".strip() for tens in _TENS for unit in ["", *_UNITS[:9]])]
_NUMERALS = {n: (str(n), words, *_ROMAN[n - 1 : n]) for n, words in enumerate(_IN_WORDS, 1)}
NUMBERS = {spelling.lower(): n for n, row in _NUMERALS.items() for spelling in row if spelling != "I"}


class Spelling(NamedTuple):
    """A name to look up. The last three fields hold what was typed after it, as in `Dune 1984 film`."""

    text: str
    penalty: float = 0
    note: str = ""
    kind: str = ""
    year: int = 0
    hint: str = ""  # which the candidate's qualifier or creator has to bear out


def respellings(name: ParsedName, kind: str) -> Iterator[Spelling]:
    """Other names under which the thing may be listed, to try when its main title settles nothing."""
    title = name.title
    if len(name.titles) > 1:
        yield Spelling(" ".join(name.titles), 0, "brackets are part of the title")
    yield from rewritten(title, kind)
    if name.series:
        yield Spelling(f"{name.series}: {title}", 0.5, "with its series")
    if kind in ("game", "tv") and (version := _VERSION.search(title)):
        yield Spelling(title[: version.start()], 1, "without its edition or season")
    if kind in ("music", "") and title.count(", ") == 1:
        yield Spelling(" ".join(reversed(title.split(", "))), 1, "surname first")
    for shorter in shortenings(name, kind):
        yield shorter
        yield from (shorter._replace(text=text) for text in _renumbered(shorter.text))
        yield other_article(shorter.text, kind)._replace(penalty=shorter.penalty + 1, note=shorter.note)


def shortenings(name: ParsedName, kind: str) -> Iterator[Spelling]:
    """The titles within a name: its alternatives, and either side of its subtitle."""
    if kind == "music":  # after an artist's name, brackets hold a place or a role
        return
    yield from (Spelling(other, 1, "an alternative title") for other in name.titles[1:])
    title = name.title
    if collection := _COLLECTION.fullmatch(title):
        yield Spelling(collection[1], 2, "its title story")
    if kind != "book" and (credited := _POSSESSIVE.fullmatch(title)):
        yield Spelling(credited[1], 2 if kind == "game" else UNSURE, "without its maker's name")
    main, *subtitles = _SUBTITLE.split(title)
    if subtitles:
        explained = _EXPLANATION.match(title, len(main)) and (kind == "book" or " or" in title)
        is_long = len(subtitles[-1].split()) > _LONG_SUBTITLE
        yield Spelling(main, 1 if explained else UNSURE if is_long else PART_OF_TITLE, "without its subtitle")
        distinctive = len(subtitles[-1].split()) > 3 and not explained
        yield Spelling(subtitles[-1], 2 if distinctive else PART_OF_TITLE, "by its subtitle")


def index_titles(title: str) -> list[str]:
    """Every name under which a catalogue indexes an item's title."""
    bare, qualifier = split_qualifier(title)  # an index drops the qualifier itself
    whole = [title] if (plain := spelled_out(title)) == title else [title, plain]
    if not _COMPOUND.search(bare) and (not qualifier or qualifier.isdigit() or qualifier.islower()):
        return whole
    name = parse_name(title)
    return [*whole, name.title, *(shorter.text for shorter in shortenings(name, "") if shorter.text)]


def with_hints(title: str, kind: str) -> Iterator[Spelling]:
    """Ways to part a text into a name and what follows it: `Dune 1984`, `Nirvana band`, `Emma by Austen`."""
    words = title.split()
    for cut in range(max(len(words) - _LONGEST_HINT, 1), len(words)):
        tail = [word.strip(",") for word in words[cut:]]
        years = [word for word in tail if YEAR.fullmatch(word) and int(word) <= time.gmtime().tm_year]
        if kind and tail != years and tail[0] != "by":  # or `The Jungle Book` would be `The Jungle`
            continue
        kinds = [word for word in tail if is_built_in(kind_name(word))]
        hint = " ".join(word for word in tail if word not in (*years, *kinds, "by", "-", "–", "—"))
        if not (years or kinds or hint):
            continue
        # A number may be part of the title, as in `Dracula 2000`, unless the candidate bears it out.
        penalty = UNSURE if years else 0.5
        named, year = kind_name(kinds[0]) if kinds else "", int(years[0]) if years else 0
        name = parse_name(" ".join(words[:cut])).title
        for spelling in (Spelling(name), *rewritten(name, kind)):
            yield Spelling(spelling.text, max(penalty, spelling.penalty), spelling.note, named, year, hint)


def rewritten(title: str, kind: str) -> Iterator[Spelling]:
    """The same words, written another way."""
    yield other_article(title, kind)
    if (plain := spelled_out(title)) != title:
        yield Spelling(plain, 0.5, "signs spelled out")
    for text in _renumbered(title):
        yield Spelling(text, 1, "number respelled")
        yield other_article(text, kind)


def spelled_out(title: str) -> str:
    """With letters and words for the signs in `P!nk`, `Se7en` and `Romeo + Juliet`."""
    return _STYLISED.sub(lambda sign: _PLAIN.get(sign[0].lower().rstrip("."), " and "), title)


def other_article(title: str, kind: str) -> Spelling:
    first, _, rest = title.partition(" ")
    if rest and first.lower() in ("the", "a", "an"):
        # People drop a title's article far more often than they invent one. Streaming services do neither.
        return Spelling(rest, 1.5 if kind in ("", "music") else 2.2, f"without “{first}”")
    return Spelling(f"The {title}", 2.2 if kind in ("tv", "book") else 1.5, "with “The”")


def _renumbered(title: str) -> Iterator[str]:
    """The title with a number written another way: `Rocky 2` may be `Rocky II`, or `Rocky Part Two`."""
    if YEAR.fullmatch(title) and int(title[2:]) >= 10:
        yield " ".join(_IN_WORDS[half - 1] for half in divmod(int(title), 100))
    words = title.split()
    if len(words) > 1 and words[-1] in ("I", "1"):  # the first gains its number only with the second
        yield " ".join(words[:-1])
    for place, word in enumerate(words[:20]):
        written = word.rstrip(":").lower()
        for number in _NUMERALS.get(NUMBERS.get(written, 0), ()):
            before, after = words[:place], words[place + 1 :]
            if number.lower() != written:
                yield " ".join([*before, number, *after])
            if before and not after and before[-1].lower() != "part":
                yield " ".join([*before, "Part", number])
