"""What sort of thing each title's qualifier names, for all articles at once."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from segue.storage import Arrays, Ints, Strings
from segue.vocabulary.titles import qualifier_of

_MOST_NOUNS = 1000
_YEARS_AND_NAMES = re.compile(r"^(?:(?:\d+|[A-Z][a-z]\S*) )+(?=[a-z]|[A-Z]{2})")
_UNQUALIFIED, _RARE = "", "?"


class Qualifiers(NamedTuple):
    """`Heat (1995 American film)` has the noun `film`. All the rare nouns share one number."""

    nouns: Strings
    numbers: Ints  # by article: a place in `nouns`, which is 0 for a plain title

    @classmethod
    def of(cls, size: int, titles: Iterable[tuple[int, str]]) -> Qualifiers:
        """From some of `size` articles, each with its title."""
        qualifiers = ((article, qualifier_of(title)) for article, title in titles)
        found = {article: _YEARS_AND_NAMES.sub("", words) for article, words in qualifiers if words}
        common = [noun for noun, _ in Counter(found.values()).most_common(_MOST_NOUNS)]
        nouns = [_UNQUALIFIED, _RARE, *common]
        places = {noun: place for place, noun in enumerate(nouns)}
        numbers = np.zeros(size, np.int16)
        numbers[list(found)] = [places.get(noun, places[_RARE]) for noun in found.values()]
        return cls(Strings.of(nouns), numbers)

    @classmethod
    def load(cls, name: str, arrays: Arrays) -> Qualifiers:
        return cls(Strings.load(f"{name}/nouns", arrays), arrays[f"{name}/numbers"])

    def save(self, name: str) -> Arrays:
        return self.nouns.save(f"{name}/nouns") | {f"{name}/numbers": self.numbers}
