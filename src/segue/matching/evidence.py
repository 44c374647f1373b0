"""What the vocabulary says for and against an article being the item that is sought.

Evidence is counted in points. `ENOUGH` of them make a match; docs/matching.md has the table.
"""

import re
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz, process

from segue.matching.kinds import YEAR, announces, is_built_in, kind_name, kind_of
from segue.matching.records import Known
from segue.matching.typical import TypicalLinks
from segue.vocabulary import Vocabulary, fold, split_qualifier

ENOUGH = 3
RULED_OUT = -4
SAME_YEAR = 3
_CREATORS = re.compile(r"\s*(?:[,;/&]|\band\b)\s*")
_WORK_LIKE = re.compile(r"(?:The|An?) \S|.* (?:of|the|and|in|to|an?|for|on|with) |.*(?:'s|[:!?])(?: |$)")
_NATIONALITY = re.compile(r"(?:an|ish|ese|ch|[A-Z]|\d)$")
_FEW_LINKS = 60


class Clue(NamedTuple):
    points: float = 0
    note: str = ""


NOTHING = Clue()


class Evidence:
    """Weighs candidates by kind, year and creator."""

    def __init__(self, vocabulary: Vocabulary, known: Iterable[Known]) -> None:
        self._vocabulary = vocabulary
        self._typical = TypicalLinks(vocabulary)
        self._known: dict[str, dict[str, Known]] = {}
        spelled = cache(kind_name)
        for item in known:
            self._known.setdefault(item.article, {})[spelled(item.kind)] = item
        self._announces = lru_cache(1 << 14)(announces)
        self._category = cache(self._read_category)
        self._telling = cache(self._is_telling)
        self._people = lru_cache(1 << 14)(self._read_creator)

    @cached_property
    def is_silent(self) -> bool:
        """Whether nothing could show a plain title's kind, as in a small table of links alone."""
        return not (self._known or len(self._vocabulary.category_names) or self._typical.has_examples)

    def _read_category(self, kind: str, category: int) -> int | None:
        """None unless a category announces this kind. Then the year that it gives, or else 0."""
        name = self._vocabulary.category_names[category]
        if not announces(name, kind):
            return None
        return int(name[:4]) if YEAR.match(name) and not name.endswith("endings") else 0

    def _is_telling(self, category: int) -> bool:
        """Whether a category says what its articles are, as `1950 births` does and `Sand` does not."""
        name = self._vocabulary.category_names[category]
        return name.endswith((" births", " people")) or bool(kind_of(name))

    def kind(self, article: int, title: str, kind: str) -> Clue:
        if not kind:
            return Clue(ENOUGH + 1, "same name")
        if known := self._known.get(title):
            if kind in known:
                return Clue(6, f"a known {kind} item")
            if is_built_in(kind) and any(map(is_built_in, known)):  # but a `game` may be a `board game`
                return Clue(RULED_OUT, f"a known {next(iter(known))} item")
        name, qualifier = split_qualifier(title)
        if qualifier:
            if self._announces(qualifier, kind):
                return Clue(5, "its qualifier fits")
            if kind_of(qualifier) and is_built_in(kind):
                return Clue(RULED_OUT, "its qualifier names another kind")
        if categories := self._vocabulary.categories[article].tolist():
            fits = Clue(5, "its categories fit")
            if kind == "music" and any(self._category(kind, c) is not None for c in categories):
                return fits  # whatever else they are: singers also act and write
            others = [category for category in categories if self._category(kind, category) is None]
            fitting = len(categories) - len(others)
            if fitting >= len(others):
                return fits
            contrary = sum(map(self._telling, others))
            if fitting and fitting >= contrary:
                return fits
            if contrary or len(categories) >= 3:
                return Clue(RULED_OUT, "its categories do not fit")
        if kind != "music" and qualifier.rpartition(" ")[2].islower():  # artists' qualifiers are endless
            return Clue(RULED_OUT, "its qualifier names another kind")
        return self._guess_kind(article, name, qualifier, kind)

    def _guess_kind(self, article: int, name: str, qualifier: str, kind: str) -> Clue:
        """With no label to go by: the article's links, and how likely its name is to mean something else."""
        points = _distinctiveness(name, kind) - 2 * bool(qualifier)
        leaning = self._typical.leaning(article, kind)
        if leaning is not None:
            note = "its links fit" if leaning > 0.5 else "its links do not show its kind"
            return Clue(min(max(points + 2 * leaning, RULED_OUT), 5), note)
        sources = self._vocabulary.links_to[article]
        if kind not in ("film", "book"):  # which link to the people and places that they are named after
            leanings = (self._typical.leaning(source, kind) or 0 for source in sources[:8].tolist())
            if any(leaning > 0.5 for leaning in leanings):
                return Clue(points + 0.5, "others of its kind link to it")
        return Clue(points - (len(sources) > _FEW_LINKS), "nothing shows its kind")

    def year(self, article: int, title: str, kind: str, year: int) -> Clue:
        if not year or kind == "music":
            return NOTHING
        known = self._known.get(title, {}).get(kind)
        if known and known.year:
            years = [known.year]
        elif dated := YEAR.search(split_qualifier(title)[1]):
            years = [int(dated[0])]
        else:
            categories = self._vocabulary.categories[article].tolist()
            years = [given for category in categories if (given := self._category(kind, category))]
        if not years:
            return NOTHING
        nearest = min(years, key=lambda other: abs(other - year))
        gap = year - nearest
        if abs(gap) <= 1:  # festivals and foreign releases often straddle a new year
            return Clue(SAME_YEAR - 2 * abs(gap), f"dated {nearest}")
        later_edition = gap > 0 and kind in ("book", "album", "tv")
        return Clue(-1 if later_edition else -2.5 if abs(gap) == 2 else -6, f"dated {nearest}, not {year}")

    def _read_creator(self, creator: str) -> tuple[list[str], list[int]]:
        """The folded names in a list of creators, and their articles."""
        parts = [part for part in _CREATORS.split(split_qualifier(creator)[0])[:6] if part]
        names = [creator, *parts, " ".join(reversed(parts))]  # the last is for `Herbert, Frank`
        keys = list(dict.fromkeys(map(fold, names)))
        return keys, [article for key in keys for _, article in self._vocabulary.named(key)]

    def creator(self, article: int, title: str, kind: str, creator: str) -> Clue:
        if not creator or kind == "music":
            return NOTHING
        vocabulary, agrees = self._vocabulary, Clue(4, f"by {creator}")
        keys, people = self._people(creator)
        known = self._known.get(title, {}).get(kind)
        if known and known.creator:
            same = _alike(keys, self._people(known.creator)[0])
            return agrees if same else Clue(-4, f"by {known.creator}, not {creator}")
        qualifier = split_qualifier(title)[1]
        maker = qualifier.rpartition(" ")[0] if kind_of(qualifier) else qualifier
        if maker[:1].isupper():
            if any(key.endswith(fold(maker)) for key in keys):
                return agrees
            if kind in ("book", "album", "song") and not _NATIONALITY.search(maker):
                return Clue(-5, f"by {maker}, not {creator}")
        if any(vocabulary.linked(article, person) for person in people):
            return agrees
        links = vocabulary.links_from[article]
        if not len(links):
            return NOTHING
        if len(links) < _FEW_LINKS:  # with no redirects, Dostoyevsky does not lead to Dostoevsky
            titles = map(vocabulary.title, links.tolist())
            if _alike(keys, [fold(split_qualifier(title)[0]) for title in titles]):
                return agrees
        return Clue(-2.5, f"not linked with {creator}")


def _alike(names: list[str], others: list[str]) -> bool:
    return any(process.extractOne(name, others, scorer=fuzz.ratio, score_cutoff=82) for name in names)


def _distinctiveness(name: str, kind: str) -> float:
    """Points for a name that is unlikely to be the name of anything else."""
    words = name.split()
    if len(words) == 1 or all(word.islower() for word in words[1:]):
        return 2  # Wikipedia writes the names of plain things in sentence case
    if kind != "music" and (len(words) > 3 or _WORK_LIKE.match(name)):
        return 4 if len(words) > 3 else 3.5
    return 2.9  # it may be a person or a place
