"""Linking the people, organisations, places and works that a text names to their articles."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from segue.matching.lexicon import lexicon_of
from segue.matching.mentions.phrases import BOILERPLATE, CONNECTORS, STOP_WORDS, find_names
from segue.text import before
from segue.vocabulary import Vocabulary, fold, without_qualifier

_POSSESSIVE = re.compile(r"['’]s$")
_NOT_A_NAME = re.compile(r"(?i)\(.*\)|<.*>|\"|\b(?:dr|mrs?|ms|prof|jr|phd)\b\.?")
_STREETS = frozenset(["Street", "St", "St.", "Road", "Rd", "Avenue", "Ave", "Lane", "Drive", "Room"])
_SHORT_FORMS = {"New York": "New York City", "NYC": "New York City"}
_LONGEST_NAME = 7  # words
_DOMINANT = 0.75  # the share of links to all namesakes that makes one of them the obvious meaning


class Mention(NamedTuple):
    text: str
    article: str
    number: int


class _Meaning(NamedTuple):
    links: int  # incoming
    article: int


class _Reading(NamedTuple):
    """Some words of a phrase, and the articles that they might mean, most linked first."""

    text: str
    key: str  # under which a correspondent of this name would be listed
    meanings: list[int]
    sure: bool  # the first meaning needs no support from the rest of the text


class Linker:
    """Links only what is prominent and unambiguous, or else is linked with something else in the text.

    `people` are the writer's correspondents, who are never taken for their famous namesakes.
    """

    def __init__(self, vocabulary: Vocabulary, people: Iterable[str] = ()) -> None:
        self._vocabulary = vocabulary
        self._people: set[str] = set()
        self._read = lru_cache(1 << 17)(self._read_phrase)
        self._meanings = lru_cache(1 << 17)(self._find_meanings)
        self._linked = lru_cache(1 << 16)(vocabulary.linked)
        # Prominence is counted in links, so its unit follows how densely the vocabulary is linked.
        self._unit = len(vocabulary.links_to.values) / max(len(vocabulary), 1) / 7
        self.add_people(people)

    def add_people(self, names: Iterable[str]) -> None:
        for name in names:
            self._people |= _person_keys(name)

    def link(self, text: str, people: Iterable[str] = ()) -> list[Mention]:
        """The distinct articles that a text names. `people` are correspondents of this text alone."""
        return self.resolve(find_names(text), people)

    def resolve(self, names: Iterable[str], people: Iterable[str] = ()) -> list[Mention]:
        """The second half of `link`, given what `find_names` found in one text."""
        present = frozenset().union(*map(_person_keys, people))
        readings = [
            reading
            for name in names
            for reading in self._read(name)
            if reading.key not in self._people and reading.key not in present
        ]
        anchors = [reading.meanings[0] for reading in readings if reading.sure][:10]
        mentions: dict[int, Mention] = {}
        for reading in readings:
            article = reading.meanings[0] if reading.sure else self._supported(reading, anchors)
            if article is not None and article not in mentions:
                mentions[article] = Mention(reading.text, self._vocabulary.title(article), article)
        return list(mentions.values())

    def _supported(self, reading: _Reading, anchors: list[int]) -> int | None:
        supported = [m for m in reading.meanings if any(self._linked(m, anchor) for anchor in anchors)]
        return supported[0] if len(supported) == 1 else None

    def _read_phrase(self, phrase: str) -> list[_Reading]:
        if phrase.islower():
            phrase = phrase.capitalize()
            if not lexicon_of(self._vocabulary).is_name(phrase):
                return [reading._replace(sure=False) for reading in self._readings([phrase])]
        words = phrase.split()
        return [] if not words or words[-1] in _STREETS else list(self._readings(words))

    def _readings(self, words: list[str]) -> Iterator[_Reading]:
        """The longest names in a run of capitalised words, from left to right."""
        start = 0
        while start < len(words):
            for end in range(min(len(words), start + _LONGEST_NAME), start, -1):
                if self._stands_alone(words, start, end) and (reading := self._reading(words[start:end])):
                    yield reading
                    start = end - 1
                    break
            start += 1

    def _stands_alone(self, words: list[str], start: int, end: int) -> bool:
        """`Visiting Kyoto` names Kyoto, but `Jack London` and `Kyoto Consulting` do not name cities."""
        if words[start] in CONNECTORS or words[end - 1] in CONNECTORS:
            return False
        is_common = lexicon_of(self._vocabulary).is_common
        previous, following = words[start - 1] if start else "", words[end] if end < len(words) else ""
        if previous and not (_is_small(previous) or is_common(previous) or previous.endswith("ing")):
            return end - start > 1 and start == 1  # a sentence's first word has a capital anyway
        ended = not following or _is_small(following) or _POSSESSIVE.search(words[end - 1])
        return bool(ended) or end - start > 1

    def _reading(self, words: list[str]) -> _Reading | None:
        text = " ".join(words)
        meanings = self._meanings(text) or self._meanings(text := _POSSESSIVE.sub("", text))
        if not meanings or text in BOILERPLATE or all(map(_is_small, words)):
            return None
        lexicon = lexicon_of(self._vocabulary)
        plain = all(map(lexicon.is_common, text.split()))
        if len(words) > 1:
            needed = 15 if plain else 4
        else:
            needed = 300 if text.isupper() else max(12, lexicon.bearers(text))
        total = sum(meaning.links for meaning in meanings)
        sure = meanings[0].links >= max(needed * self._unit, _DOMINANT * total)
        if len(words) == 1 and plain:
            # An ordinary word is a name only in a qualified sense, such as `Queen (band)`.
            meanings, sure = [m for m in meanings if self._vocabulary.title(m.article) != text], False
        articles = [meaning.article for meaning in meanings[:4] if meaning.links >= 3 * self._unit]
        if not articles:
            return None
        return _Reading(text, _mention_key(text), articles, sure)

    def _find_meanings(self, text: str) -> list[_Meaning]:
        """The articles that are written this way, most linked first."""
        vocabulary, text = self._vocabulary, _SHORT_FORMS.get(text, text)
        found = {
            article
            for title, article in vocabulary.named(text)
            if not vocabulary.generic[article] and _written_alike(text, without_qualifier(title))
        }
        return sorted((_Meaning(len(vocabulary.links_to[one]), one) for one in found), reverse=True)


def _is_small(word: str) -> bool:
    return word.lower() in STOP_WORDS or word in CONNECTORS


def _written_alike(text: str, title: str) -> bool:
    """Whether the capitals agree, which keeps a heading's `Project Plan` from the topic `Project plan`."""

    def capitals(name: str) -> list[bool]:
        words = re.split(r"[\s.]+", name.rstrip("."))
        return [letter.isupper() for word in words if not _is_small(word) for letter in word[:2]]

    return capitals(text) == capitals(title)


def _mention_key(name: str) -> str:
    """A lone name as it is, and a full one as initial and surname, so that Mike is Michael."""
    words = name.split()
    return fold(name) if len(words) == 1 else f"{fold(words[0])[:1]} {fold(words[-1])}"


@lru_cache(1 << 12)
def _person_keys(name: str) -> frozenset[str]:
    """The ways a text may name a correspondent given as `Ann Lee`, `Lee, Ann` or `ann.lee@example.org`."""
    name = _NOT_A_NAME.sub("", name)
    if "@" in name:
        name = re.sub(r"[._\d]+", " ", before(name, "@"))
    surname, _, forenames = name.partition(",")
    words = f"{forenames} {surname}".split()
    return frozenset([_mention_key(" ".join(words)), _mention_key(words[0])] if words else [])
