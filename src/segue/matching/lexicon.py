"""The words of the vocabulary's titles: a dictionary for spelling, and a way to tell words from names."""

import math
import re
from collections import Counter
from functools import cached_property, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from segue.matching.mentions.phrases import STOP_WORDS
from segue.vocabulary import Vocabulary

_SAMPLE = 400_000  # titles, which take under a second to read
_WORD = re.compile(r"[^\W\d_]+")
_OPENER = re.compile(r"^(?:The |A )?([^\W\d_]+)", re.MULTILINE)
_FORENAME = re.compile(r"^([^\W\d_]+) [A-Z][^\W\d_]+(?: \(.*)?$", re.MULTILINE)


class Lexicon:
    """Word counts from an even sample of titles."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._stride = len(vocabulary) // _SAMPLE + 1
        self._titles = "\n".join(map(vocabulary.title, range(0, len(vocabulary), self._stride)))
        self._written: Counter[str] = Counter()
        for chunk, count in Counter(self._titles.split()).items():
            for word in _WORD.findall(chunk):
                self._written[word] += count

    def count(self, word: str) -> int:
        """How often a lower-case word occurs, with or without a capital."""
        return self._written[word] + self._written[word.capitalize()]

    def is_common(self, word: str) -> bool:
        """Whether titles use this as an ordinary word. They write `budget`, but never `lisbon`."""
        word = word.lower()
        return word in STOP_WORDS or self._written[word] + self._written[f"{word}s"] > 0.02 * self.count(word)

    def is_name(self, word: str) -> bool:
        """Whether titles keep this word's capital even where it does not come first."""
        return not self.is_common(word) and self._written[word] - self._openers[word] >= 2

    @cached_property
    def _openers(self) -> Counter[str]:
        return Counter(_OPENER.findall(self._titles))

    def bearers(self, word: str) -> int:
        """About how many titles are this word and one more name: many for `Sarah`, few for `Oslo`."""
        return self._forenames[word] * self._stride

    @cached_property
    def _forenames(self) -> Counter[str]:
        return Counter(_FORENAME.findall(self._titles))

    def split(self, compound: str) -> list[str]:
        """The likeliest words that were run together, or nothing if they are not all well known."""
        total = len(self._titles) / 7
        best: dict[int, tuple[float, list[str]]] = {0: (0, [])}
        for end in range(2, len(compound) + 1):
            ways = [
                (cost + math.log(total / count), [*words, word])
                for start, (cost, words) in best.items()
                if (count := self.count(word := compound[start:end]))
                and (len(word) > 2 or word in STOP_WORDS)
                and count > total * 1e-5
            ]
            if ways:
                best[end] = min(ways)
        _, words = best.get(len(compound), (0, []))
        return words

    def correct(self, word: str) -> str:
        """The commonest word one slip away from an unknown one, else the word itself.

        Short words have too many neighbours, and first letters are seldom mistyped.
        """
        if len(word) < 7 or self.count(word):
            return word
        near = process.extract(word, self._by_initial.get(word[0], ()), scorer=OSA.distance, score_cutoff=1)
        return max((other for other, _, _ in near), key=self.count, default=word)

    @cached_property
    def _by_initial(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        least = 1 if self._stride == 1 else 3
        for word in dict.fromkeys(map(str.lower, self._written)):
            if len(word) >= 6 and self.count(word) >= least:
                groups.setdefault(word[0], []).append(word)
        return groups


@lru_cache(1)
def lexicon_of(vocabulary: Vocabulary) -> Lexicon:
    """The one lexicon that a vocabulary's tagger and linker share."""
    return Lexicon(vocabulary)
