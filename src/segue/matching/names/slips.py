"""Names that are nearly the one given: typing slips, and titles that share most of their words."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from segue.matching.names.spellings import SAME_NUMBER
from segue.vocabulary import NameIndex, fold

_NEAR_ARTICLES = 20_000  # the most names of the vocabulary that are compared with one slip
_NUMBERING = re.compile(r"\d+|(?:ii+|iv|vi+)$")
_MINOR_WORDS = frozenset(["the", "a", "an", "of", "and", "in", "s", "part", "vol", "volume", "1"])


def corrected_items(name: str, keys: Sequence[str]) -> list[str]:
    """The nearest of the items' sorted, folded names: one slip away from 5 letters, and two from 12."""
    key = fold(name)
    # Another first letter makes another word: `Brave` is not `Crave`.
    alike = keys[bisect_left(keys, key[:1]) : bisect_left(keys, key[:1] + "\U0010ffff")]
    return _nearest(key, alike, slips=(len(key) >= 5) + (len(key) >= 12))


def corrected_articles(name: str, index: NameIndex) -> list[str]:
    """Among millions of titles nearly anything is close to something, so this allows fewer slips."""
    key = fold(name)
    spans = (index.span(key[:length]) for length in range(2, len(key)) if len(key) >= 8)
    span = next((span for span in spans if span.stop - span.start <= _NEAR_ARTICLES), slice(0, 0))
    return _nearest(key, [index.keys[place] for place in range(span.start, span.stop)], slips=1)


def _nearest(key: str, keys: Sequence[str], *, slips: int) -> list[str]:
    """The keys closest to `key`. Another number is a sequel, not a slip."""
    near = process.extract(key, keys, scorer=OSA.distance, score_cutoff=slips, limit=50)
    distances = {
        other: distance for other, distance, _ in near if _NUMBERING.findall(other) == _NUMBERING.findall(key)
    }
    return [other for other, distance in distances.items() if distance == min(distances.values())]


def resembling(name: str, keys: Sequence[str]) -> list[str]:
    """Folded names that are worth offering, though too far off to be taken for this one."""
    return [key for key, _, _ in process.extract(fold(name), keys, scorer=fuzz.ratio, score_cutoff=75)]


def are_alike(names: Sequence[str], others: Sequence[str]) -> bool:
    """Whether two lists of folded names share a person, as `Dostoyevsky` and `Dostoevsky` do."""
    return any(process.extractOne(name, others, scorer=fuzz.ratio, score_cutoff=85) for name in names)


def words_of(title: str) -> frozenset[str]:
    """The words that tell a title from others, with numbers in digits."""
    words = map(fold, re.findall(r"[^\W_]+", re.sub(r"Episode \w+", "", title)))
    return frozenset(SAME_NUMBER[word][0] if word in SAME_NUMBER else word for word in words) - _MINOR_WORDS


def share_words(first: frozenset[str], second: frozenset[str], fewest: int) -> bool:
    """Whether one title has all the words of the other, or all but one of many, and no other number."""
    shorter, longer = sorted((first, second), key=len)
    if any(word.isdigit() and len(word) < 3 for word in first ^ second):
        return False
    if len(shorter) < fewest:
        return shorter == longer
    return len(shorter - longer) <= (len(shorter) >= 4)
