"""Words and short phrases as numbers, so that texts can be searched with arrays and need no dictionary."""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import TypeVar

import numpy as np

from segue.storage import Ints
from segue.storage.sparse import locate
from segue.vocabulary import fold

FIRST = 1 << 30
"""Codes run from here to twice this, above the numbers of articles and categories."""
MARK = 0  # the code of any punctuation that ends a phrase
LONGEST = 3  # words in a phrase

_MARKS = frozenset(",.;:|")
_TOKEN = re.compile(r"[^\W_]+|[,.;:|]")
_DECADE = re.compile(r"(?:19|20)?(\d)0s|(?:19(?=[3-9])|20(?=[0-2]))(\d)\d")  # 80s, 1980s and 1983 are one
_MIXER = 1_000_003
_LAST_BITS = 0xFFFF

Code = TypeVar("Code", int, Ints)


def words_of(text: str) -> list[str]:
    return _TOKEN.findall(text.lower())


class Phrases:
    """Some texts, as the codes of their words."""

    def __init__(self, texts: Sequence[str]) -> None:
        words = list(map(words_of, texts))
        self.owners: Ints = np.arange(len(words)).repeat([len(row) for row in words])
        self.words: Ints = np.fromiter(map(_word_code, chain.from_iterable(words)), np.int64)

    def find(self, wanted: Ints) -> tuple[Ints, Ints]:
        """Each use of a phrase whose code is in sorted `wanted`: the text that has it, and that code.

        A phrase inside a longer one that is also wanted does not count: `death metal` is not about death.
        """
        by_length = {1: self.words}
        for length in range(2, LONGEST + 1):
            by_length[length] = _joined(by_length[length - 1][:-1], self.words[length - 1 :])
        ends = np.zeros(_LAST_BITS + 1, bool)  # a glance at these spares nearly all the searching
        ends[wanted & _LAST_BITS] = True
        owners, found, taken = [], [], np.zeros(len(self.words), bool)
        for length in range(LONGEST, 0, -1):
            codes = by_length[length]
            likely = ends.take(codes & _LAST_BITS).nonzero()[0]
            found_at, _ = locate(wanted, codes[likely])
            places = likely[found_at]
            places = places[self.words[places] != MARK]  # which adds nothing to the code of what follows
            last = places + length - 1
            places = places[(self.owners[places] == self.owners[last]) & ~(taken[places] & taken[last])]
            taken[places[:, None] + np.arange(length)] = True
            owners.append(self.owners[places])
            found.append(codes[places])
        return np.concatenate(owners), np.concatenate(found)


def code_of(phrase: str) -> int:
    """The same for any case, accents and hyphens."""
    first, *others = map(_word_code, words_of(phrase) or [""])
    for other in others:
        first = _joined(first, other)
    return first


def _joined(start: Code, word: Code) -> Code:
    joined: Code = (start * _MIXER + word) % FIRST + FIRST
    return joined


@lru_cache(1 << 18)
def _word_code(word: str) -> int:
    if word in _MARKS:
        return MARK
    if decade := _DECADE.fullmatch(word):
        word = f"{decade[1] or decade[2]}0s"
    return zlib.crc32(fold(word).encode()) % FIRST + FIRST
