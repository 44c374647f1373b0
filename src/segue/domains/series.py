"""Which items are volumes of one series, and which have one creator.

A wrong series is worse than none, since it hides an item until its supposed forerunner is known.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from segue.domains.domain import Domain
from segue.domains.item import Item
from segue.matching.names import parse_name
from segue.matching.names.parsing import title_key
from segue.matching.names.people import NAME_SUFFIX, NOBODY
from segue.matching.names.spellings import NUMBERS
from segue.storage import Ints
from segue.text import before
from segue.vocabulary import Vocabulary, fold, without_qualifier

_CREDITS = re.compile(r"\s*(?:[;/|&]|\band\b|\bwith\b)\s*")
_BY_CATEGORY = re.compile(
    r"(?:Films directed|Novels|Novellas|Books|Plays|Works|Short story collections) by ([A-Z].+)"
)
_NAME = r"(?:[A-ZÀ-Þ]\.\s?|(?:[A-ZÀ-Þ][\w'’-]+|de|del|van|von|du|le|la) ){1,4}[A-ZÀ-Þ][\w'’-]+"
_CALLING = (
    r"(?:the )?(?:(?:[A-Z][\w-]+ ){0,2}(?:(?:[a-z-]+ ){0,3}(?:author|writer|novelist|filmmaker|director)) )?"
)
_WRITTEN = r"(?:novel|novella|book|memoir|trilogy|saga)(?: written)?"
_MADE = rf"directed(?:,? (?:and )?[a-z-]+(?:ed|en)){{0,3}}|{_WRITTEN}|^\d{{4}} film"
_BY_TEXT = re.compile(rf"\b(?:{_MADE}) by {_CALLING}({_NAME})")
_BY_TITLE = re.compile(rf"[\"'”’]?,? by {_CALLING}({_NAME})")  # as a blurb has it, just after the title
_NOT_ITS_OWN = re.compile(r"\b(?:based (?:up)?on|adapt|remake|sequel|inspired by)")

_PLACED = re.compile(
    r"(?P<name>.+?)[,;]?\s*(?:#\s?|\b(?:Book|Vol\.|Volume) )(?P<place>\d{1,3}(?:\.\d+)?)(?![\d,]*\d).*"
)
_BRACKETED = re.compile(r"\(((?:[^()]|\([^()]*\))*(?:#\s?|, (?:Book|Vol\.|Volume) )\d[^()]*)\)")
_NUMERAL = r"\d+|[IVX]+|One|Two|Three|Four|Five"
_PART = r"(?i:part|chapter|vol\.|volume|episode) "
_NUMBERED = re.compile(
    rf"(?P<name>.+?)(?:[:,]| [-–])? (?P<part>{_PART})?(?P<place>{_NUMERAL})(?:(?::| [-–]) .+)?"
)
_BEFORE_SUBTITLE = re.compile(r": | [-–] ")
_GOES_ON = re.compile(
    r"\b(?:Returns?|Revenge|Resurrection|Rise|Sequel|Next|Again|Beginning|Reloaded|Unleashed)\b"
)
_ADVENTURE = re.compile(r"(?!The )((?:[A-Z]\w+ ){2})(?:and|&) the .+")
_LAST_SEQUEL = 10  # higher numbers are those of an Apollo or a Fahrenheit
_YEARS_APART = 15  # a subtitled namesake after a longer pause is more often a remake or a documentary
_PATTERN = 3  # titles that start alike are no longer chance
_WITH_SEQUELS = ("film", "book", "game")  # among goods, `Kettle 2` replaces `Kettle`


class _Volume(NamedTuple):
    item: int
    place: float  # 0 where only its year can tell
    year: int
    maker: int = -1
    goes_on: bool = False  # whether its subtitle is worded as a sequel's


def first_creator(text: str) -> str:
    """`Frank Herbert` from `Herbert, Frank` or `Frank Herbert, Brian Herbert`. `Various` is nobody."""
    credit = NAME_SUFFIX.sub("", without_qualifier(text.strip()))
    if credit.lower() in NOBODY:
        return ""
    first, *others = _CREDITS.split(credit, maxsplit=1)
    first, *parts = (part.strip() for part in first.split(","))
    if " " in first or not (parts or others) or len(parts) > 1:
        return first
    # One word is a surname before a given name, or the start of a band's, as in `Simon & Garfunkel`.
    is_band = not parts or (others and ";" not in credit and "," not in others[0])
    return credit if is_band else f"{parts[0]} {first}".strip()


def makers_of(items: Sequence[Item], own: Sequence[int | None], vocabulary: Vocabulary) -> Ints:
    """A number for each item's first creator, or -1. An item that names none has its article's."""
    credits = [item.creator or _credit(article, vocabulary) for item, article in zip(items, own, strict=True)]
    people = {credit: fold(first_creator(credit)) for credit in dict.fromkeys(credits)}
    numbers = {person: number for number, person in enumerate(sorted(set(people.values()) - {""}))}
    return np.array([numbers.get(people[credit], -1) for credit in credits], np.int32)


class Makers:
    """Numbers the creators of items that are new since a build, as `makers_of` did the build's own."""

    def __init__(self, domain: Domain, vocabulary: Vocabulary) -> None:
        self._domain, self._vocabulary = domain, vocabulary
        self._newcomers = {"": -1}
        self.number = cache(self._number)

    def _number(self, credit: str) -> int:
        person, works = fold(first_creator(credit)), self._works
        place = bisect_left(works, person, key=self._maker_of)
        if place < len(works) and self._maker_of(works[place]) == person:
            return place
        return self._newcomers.setdefault(person, len(works) + len(self._newcomers))

    @cached_property
    def _works(self) -> Ints:
        """An item of each maker, and so in order of their names."""
        numbers, items = np.unique(self._domain.makers, return_index=True)
        return items[numbers >= 0]

    def _maker_of(self, item: int) -> str:
        own = self._domain.own.item(item)
        credit = self._domain.creators[item] or _credit(None if own < 0 else own, self._vocabulary)
        return fold(first_creator(credit))


def _credit(article: int | None, vocabulary: Vocabulary) -> str:
    if article is None:
        return ""
    for category in vocabulary.categories[article].tolist():
        if named := _BY_CATEGORY.fullmatch(vocabulary.category_names[category]):
            return named[1]
    summary = vocabulary.summary(article)
    title = without_qualifier(vocabulary.title(article))
    _, is_titled, after = summary.partition(title)
    if is_titled and (named := _BY_TITLE.match(after)):
        return named[1]
    named = _BY_TEXT.search(summary) if " by " in summary else None
    return named[1] if named and not _NOT_ITS_OWN.search(summary, 0, named.start()) else ""


def series_of(items: Sequence[Item], given: Sequence[str], makers: Ints, kind: str) -> tuple[Ints, Ints]:
    """Each item's series, or -1, and its place in that from 1, or 0. `given` is the owner's `series`."""
    found: dict[Hashable, list[_Volume]] = defaultdict(list)
    titles: dict[int, str] = {}  # of the items that only their title can place
    for number, item in enumerate(items):
        title = item.title or item.name
        bracket = _BRACKETED.search(title) if "(" in title else None
        if label := given[number] or (before(bracket[1], ";") if bracket else ""):
            placed = _PLACED.fullmatch(label)
            maker = None if given[number] else makers.item(number)  # many an author has a `Legacy`
            name, place = (placed["name"], float(placed["place"])) if placed else (label, 0)
            found[title_key(name), maker].append(_Volume(number, place, item.year))
        else:
            titles[number] = title
    groups = [group if any(v.place for v in group) else _by_year(group) for group in found.values()]
    if kind in _WITH_SEQUELS:
        groups += _sequels(titles, items, makers, kind)
    series, volumes = np.full(len(items), -1, np.int32), np.zeros(len(items), np.int32)
    for number, group in enumerate(groups):
        for volume in group:
            series[volume.item] = number
            volumes[volume.item] = volume.place if volume.place % 1 == 0 else 0  # not a tale between two
    return series, volumes


@dataclass
class _Family:
    """The items whose titles start alike."""

    namesakes: list[_Volume] = field(default_factory=list)  # with that as their whole title
    numbered: list[_Volume] = field(default_factory=list)
    subtitled: list[_Volume] = field(default_factory=list)
    adventures: list[_Volume] = field(default_factory=list)  # as in `Harry Potter and the ...`

    def volumes(self) -> list[_Volume]:
        if self.numbered:
            return self._by_number()
        return _by_year(self.adventures) if len(self.adventures) >= _PATTERN else self._by_subtitle()

    def _by_number(self) -> list[_Volume]:
        lowest = min(self.numbered, key=lambda volume: (volume.place, volume.year))
        first = self._forerunner(lowest.year) if lowest.place in (2, 3) else None
        group = [first._replace(place=1), *self.numbered] if first else self.numbered
        places = {volume.place for volume in group}
        if len(places) < 2 or min(places) > 3 or (places == {1, 3} and not self.subtitled):
            return []
        years = [volume.year for volume in group]
        return group + [v for v in self.subtitled if 0 < min(years) < v.year <= max(years) + _YEARS_APART]

    def _by_subtitle(self) -> list[_Volume]:
        """One subtitled namesake may be chance, as `Alaska: Spirit of the Wild` is, so it needs a sign."""
        dated = sorted((volume for volume in self.subtitled if volume.year), key=lambda volume: volume.year)
        first = self._forerunner(dated[0].year - 1) if dated else None
        if first is None or not first.year:
            return []
        run = [first]
        for volume in dated:
            if volume.year - run[-1].year <= _YEARS_APART:
                run.append(volume)
        is_sure = len(run) >= _PATTERN or run[-1].goes_on or run[-1].maker == first.maker >= 0
        return _by_year(run) if is_sure else []

    def _forerunner(self, year: int) -> _Volume | None:
        """Of a film and its remakes, the last out by that year. Without years, there must be only one."""
        possible = [volume for volume in self.namesakes if not year or volume.year <= year]
        if len(possible) > 1 and not (year and any(volume.year for volume in possible)):
            return None
        return max(possible, key=lambda volume: volume.year, default=None)


def _sequels(
    titles: dict[int, str], items: Sequence[Item], makers: Ints, kind: str
) -> Iterator[list[_Volume]]:
    """Series that show only in titles. Those of books have one author, whereas films change directors."""
    names = {item: parse_name(title) for item, title in titles.items()}
    families: dict[tuple[str, int], _Family] = defaultdict(_Family)

    def key(item: int, title: str) -> tuple[str, int]:
        return title_key(title), makers.item(item) if kind == "book" else -1

    whole = {item: key(item, name.title) for item, name in names.items()}
    known = set(whole.values())
    volumes = {
        item: _Volume(item, 0, items[item].year or name.year, makers.item(item))
        for item, name in names.items()
    }
    for item, volume in volumes.items():
        title = names[item].title
        sequel = _NUMBERED.fullmatch(title)
        if adventure := _ADVENTURE.fullmatch(title):
            families[key(item, adventure[1])].adventures.append(volume)
        elif sequel and (place := _place(sequel["place"], worded=bool(sequel["part"]))):
            families[key(item, sequel["name"])].numbered.append(volume._replace(place=place))
        elif kind == "film":
            cuts = [mark.start() for mark in _BEFORE_SUBTITLE.finditer(title)]
            if cuts := [cut for cut in cuts if key(item, title[:cut]) in known] or cuts[:1]:
                goes_on = bool(_GOES_ON.search(title, cuts[-1]))
                families[key(item, title[: cuts[-1]])].subtitled.append(volume._replace(goes_on=goes_on))
    for item, name in whole.items():
        if name in families:
            families[name].namesakes.append(volumes[item])
    taken: set[int] = set()
    for family in sorted(families.values(), key=lambda family: not family.numbered):
        group = [volume for volume in family.volumes() if volume.item not in taken]
        if len(group) > 1:
            taken.update(volume.item for volume in group)
            yield group


def _place(word: str, *, worded: bool) -> int:
    """`2`, `II` or, after a word such as `Part`, `Two` and `I`."""
    if worded and word == "I":
        return 1
    place = NUMBERS.get(word.lower())
    if not place or not (worded or word.isdigit() or word.isupper()):
        return 0
    return place if place <= _LAST_SEQUEL and (worded or (place > 1 and word != "X")) else 0


def _by_year(volumes: list[_Volume]) -> list[_Volume]:
    """Number them, if all have a year."""
    if not all(volume.year for volume in volumes):
        return volumes
    years = sorted({volume.year for volume in volumes})
    return [volume._replace(place=years.index(volume.year) + 1) for volume in volumes]
