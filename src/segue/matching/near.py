"""Names that are nearly the one given: typing slips, and titles that share most of their words."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import islice

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from segue.matching.known import Entity, Known
from segue.matching.names import parse_name
from segue.matching.names.spellings import NUMBERS
from segue.text import after_last
from segue.vocabulary import fold, without_qualifier

_NEAR_ARTICLES = 20_000  # the most names of the vocabulary that are compared with one slip
_MOST_STARTING = 100  # names with one start that are looked at for a near title
_MOST_SHARERS = 200  # a word in more titles than this leads to none of them
_LONG_TITLE = 14  # characters
_NUMBERING = re.compile(r"\d+|(?:ii+|iv|vi+)$")
_MINOR_WORDS = frozenset(["the", "a", "an", "of", "and", "in", "s", "part", "vol", "volume", "1"])


class NearNames:
    def __init__(self, known: Known) -> None:
        self._known = known
        self._word_index = cache(self._index_words)

    @cached_property
    def _keys(self) -> list[str]:
        """The items' folded names, in the order of the catalogue's index."""
        return list(self._known.catalogue.names.keys) if self._known.catalogue else []

    def corrected_items(self, name: str) -> list[str]:
        """The nearest of the items' folded names: one slip away from 5 letters, and two from 12."""
        key, keys = fold(name), self._keys
        # Another first letter makes another word: `Brave` is not `Crave`.
        alike = keys[bisect_left(keys, key[:1]) : bisect_left(keys, key[:1] + "\U0010ffff")]
        return _nearest(key, alike, slips=(len(key) >= 5) + (len(key) >= 12))

    def corrected_articles(self, name: str) -> list[str]:
        """Among millions of titles nearly anything is close to something, so this allows fewer slips."""
        key, index = fold(name), self._known.vocabulary.names
        spans = (index.span(key[:length]) for length in range(2, len(key)) if len(key) >= 8)
        span = next((span for span in spans if span.stop - span.start <= _NEAR_ARTICLES), slice(0, 0))
        return _nearest(key, [index.keys[place] for place in range(span.start, span.stop)], slips=1)

    def offered(self, name: str) -> list[Entity]:
        """Items that end or start with a name, as David Bowie does with `Bowie`, then look-alikes."""
        known, key = self._known, fold(name)
        if not known.catalogue:
            return self._articles_starting(key)
        index = known.catalogue.names
        ending = (int(index.numbers[at]) for at, other in enumerate(self._keys) if other.endswith(key))
        items = [
            item
            for item in map(known.entity, islice(ending, _MOST_STARTING))
            if fold(after_last(without_qualifier(item.name), " ")) == key
        ]
        if len(key) > 2:
            items += map(known.entity, index.numbers[index.span(key)][:_MOST_STARTING].tolist())
        resembling = process.extract(key, self._keys, scorer=fuzz.ratio, score_cutoff=75)
        alike = [item for other, _, _ in resembling for item, _ in known.items_named(other)]
        return sorted(items, key=known.popularity, reverse=True) + alike

    def _articles_starting(self, key: str) -> list[Entity]:
        """The best linked of those whose names share the longest start with a key, if half of it."""
        known, index = self._known, self._known.vocabulary.names
        spans = (index.span(key[:length]) for length in range(len(key), len(key) // 2, -1))
        numbers = next((index.numbers[span] for span in spans if span.stop > span.start), ())
        articles = (known.vocabulary.article_of(int(number)) for number in numbers[:_MOST_STARTING])
        return sorted(map(known.entity, articles), key=known.popularity, reverse=True)

    def misspelt(self, name: str) -> Iterator[Entity]:
        """The items whose title is this long one but for a letter or two, or has lost its accents."""
        for key in self.corrected_items(name) if len(name) >= _LONG_TITLE else ():
            yield from (item for item, penalty in self._known.items_named(key) if not penalty)
        if not name.isascii():
            damaged = self._known.items_named(name.encode("ascii", "ignore").decode())
            yield from (item for item, _ in damaged if "\N{REPLACEMENT CHARACTER}" in item.name)

    def sharing_words(self, title: str, kind: str, fewest: int) -> Iterator[Entity]:
        """The items whose title is this one with words added or dropped, and at least `fewest` kept."""
        words, index = _words_of(title), self._word_index(kind)
        groups = (group for word in words if len(group := index.get(word, ())) <= _MOST_SHARERS)
        sharers = {sharer for group in groups for sharer in group}
        nodes = {node for node, others in sharers if _share_words(words, others, fewest)}
        return map(self._known.entity, sorted(nodes))

    def _index_words(self, kind: str) -> dict[str, list[tuple[int, frozenset[str]]]]:
        known, index = self._known, defaultdict(list)
        for name, domain in known.catalogue.domains.items() if known.catalogue else ():
            for item, node in enumerate(domain.nodes.tolist() if known.kind_of[name] == kind else ()):
                words = _words_of(parse_name(domain.title(item)).title)
                for word in words:
                    index[word].append((node, words))
        return index


def _nearest(key: str, keys: Sequence[str], *, slips: int) -> list[str]:
    """The keys closest to `key`. Another number is a sequel, not a slip."""
    near = process.extract(key, keys, scorer=OSA.distance, score_cutoff=slips, limit=50)
    distances = {
        other: distance for other, distance, _ in near if _NUMBERING.findall(other) == _NUMBERING.findall(key)
    }
    return [other for other, distance in distances.items() if distance == min(distances.values())]


def _words_of(title: str) -> frozenset[str]:
    """The words that tell a title from others, with numbers in digits."""
    words = map(fold, re.findall(r"[^\W_]+", re.sub(r"Episode \w+", "", title).replace(",000", " thousand")))
    return frozenset(str(NUMBERS.get(word, word)) for word in words) - _MINOR_WORDS


def _share_words(first: frozenset[str], second: frozenset[str], fewest: int) -> bool:
    """Whether one title has all the words of the other, or all but one of many, and no other number."""
    shorter, longer = sorted((first, second), key=len)
    if any(word.isdigit() and len(word) < 3 for word in first ^ second):
        return False
    if len(shorter) < fewest:
        return shorter == longer
    return len(shorter - longer) <= (len(shorter) >= 4)
