"""Telling an article's kind from its links and words, where nothing says it outright.

The vocabulary labels its own examples: every title that ends in `(film)` is a film, and every title
with another qualifier is not. So this needs no list of studios or genres, and serves any kind.
"""

import math
import re
from collections import Counter
from functools import cached_property, lru_cache
from itertools import chain, compress

import numpy as np

from segue.matching.kinds import announces
from segue.storage import Floats, Ints, Mask
from segue.vocabulary import Vocabulary, split_qualifier

WHOLE_PAGE = 25  # links: an article with fewer has only those of its infobox
_SAMPLE = 80_000  # titles read, of which about one in five has a qualifier
_TEXT_SAMPLE = 20_000
_OPENING = 200  # characters of a text
_WORD = re.compile(r"[^\W\d_]+")
_FEWEST_EXAMPLES = 30
_MOST_SOURCES = 4
_MOST_AGAINST = -0.5  # or a long page would be judged by the newspapers that it cites


class TypicalLinks:
    """For each kind, how much likelier its articles are than others to link to each target."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._weights = lru_cache(None)(self._learn)
        self._labels = lru_cache(None)(self._label)
        self._affinity = lru_cache(1 << 16)(self._find_affinity)

    def leaning(self, article: int, kind: str) -> float | None:
        """Positive if the links point to the kind, negative if away, and None with nothing to go by."""
        links = self._vocabulary.links_from[article]
        if not len(links):
            return None
        is_whole = len(links) >= WHOLE_PAGE
        weights = self._weights(kind, is_whole)
        if weights is None:
            return None
        # A page's links are far from independent, so their sum grows only with the root of their number.
        # A whole page has more to prove, since an author's has many of the links that a novel's has.
        return float(np.add.reduce(weights.take(links))) / math.sqrt(len(links)) - is_whole

    def company(self, article: int, kind: str) -> float:
        """From 0 to 1, how far the pages that link to an article are of this kind, or link to such."""
        sources = self._vocabulary.links_to[article]
        sample = sources[:: len(sources) // _MOST_SOURCES + 1].tolist()
        return sum(self._affinity(source, kind) for source in sample) / max(len(sample), 1)

    def _find_affinity(self, source: int, kind: str) -> float:
        labels = self._labels(kind).take(self._vocabulary.links_from[source])
        fitting = np.count_nonzero(labels > 0) / (np.count_nonzero(labels) + 2)
        is_alike = (self.leaning(source, kind) or 0) > 0.5
        return (2 * math.sqrt(fitting) + is_alike) / 3

    @property
    def has_examples(self) -> bool:
        """Whether enough titles have a qualifier for any kind to be learnt."""
        return len(self._examples[1]) >= 2 * _FEWEST_EXAMPLES

    @cached_property
    def _examples(self) -> tuple[Ints, list[str]]:
        return _qualified(self._vocabulary, self._vocabulary.links_from.offsets, _SAMPLE)

    def _label(self, kind: str) -> Ints:
        """By article: 1 for an example of this kind, -1 for one of another, and else 0."""
        articles, qualifiers = self._examples
        labels = np.zeros(len(self._vocabulary), np.int8)
        labels[articles] = np.where(_of_kind(qualifiers, kind), 1, -1)
        return labels

    def _learn(self, kind: str, whole: bool) -> Floats | None:
        """Whole pages are compared only with whole pages, since all of those link to the same newspapers."""
        articles = self._examples[0]
        positive = self._labels(kind)[articles] > 0
        alike = (self._vocabulary.links_from.lengths(articles) >= WHOLE_PAGE) == whole
        if _is_enough(positive[alike]):
            articles, positive = articles[alike], positive[alike]
        if not _is_enough(positive):
            return None
        owners, targets = self._vocabulary.links_from.pairs(articles)
        fitting = np.sort(targets[positive[owners]])
        targets, counts = np.unique(targets, return_counts=True)
        hits = fitting.searchsorted(targets, "right") - fitting.searchsorted(targets)
        weights = np.zeros(len(self._vocabulary), np.float32)
        weights[targets] = np.maximum(_log_odds(hits, counts, positive.mean()), _MOST_AGAINST)
        return weights


class TypicalWords:
    """The same for the words of texts, of which some are blurbs or lists of genres, and define nothing."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._weights = lru_cache(None)(self._learn)

    def leaning(self, article: int, kind: str) -> float:
        """Positive if its words point to the kind, negative if away, and 0 with nothing to go by."""
        if not (words := self._words(article)):
            return 0
        weights = self._weights(kind)
        return sum(weights.get(word, 0) for word in words) / math.sqrt(len(words))

    def _words(self, article: int) -> set[str]:
        return set(_WORD.findall(self._vocabulary.text(article)[:_OPENING].lower()))

    @cached_property
    def _examples(self) -> tuple[list[set[str]], list[str]]:
        assert self._vocabulary.texts is not None
        offsets = self._vocabulary.texts.save("texts")["texts/offsets"]
        articles, qualifiers = _qualified(self._vocabulary, offsets, _TEXT_SAMPLE)
        return list(map(self._words, articles.tolist())), qualifiers

    def _learn(self, kind: str) -> dict[str, float]:
        texts, qualifiers = self._examples
        positive = _of_kind(qualifiers, kind)
        if not _is_enough(positive):
            return {}
        counts = Counter(chain.from_iterable(texts))
        hits = Counter(chain.from_iterable(compress(texts, positive)))
        tallies = np.array([(hits[word], count) for word, count in counts.items()]).T
        return dict(zip(counts, _log_odds(tallies[0], tallies[1], positive.mean()).tolist(), strict=True))


def _qualified(vocabulary: Vocabulary, offsets: Ints, most: int) -> tuple[Ints, list[str]]:
    """The articles with a qualifier, and those qualifiers, in an even sample of the rows with content."""
    filled = (offsets[1:] != offsets[:-1]).nonzero()[0]
    sample = filled[:: len(filled) // most + 1].tolist()
    titles = zip(sample, map(vocabulary.title, sample), strict=True)
    qualifiers = {article: split_qualifier(title)[1] for article, title in titles if title[-1:] == ")"}
    return np.array(list(qualifiers), np.intp), list(qualifiers.values())


def _of_kind(qualifiers: list[str], kind: str) -> Mask:
    fitting = {qualifier for qualifier in set(qualifiers) if announces(qualifier, kind)}
    return np.array([qualifier in fitting for qualifier in qualifiers], bool)


def _is_enough(positive: Mask) -> bool:
    return bool(min(positive.sum(), (~positive).sum()) >= _FEWEST_EXAMPLES)


def _log_odds(hits: Ints, counts: Ints, share: float) -> Floats:
    """How much likelier each feature is in a `share` of the examples, shrunk where it is rare."""
    expected = counts * share
    odds: Floats = np.log((hits + 1) / (expected + 1) * (counts - expected + 1) / (counts - hits + 1))
    return odds
