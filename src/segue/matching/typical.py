"""Telling an article's kind from its links and words, where nothing says it outright.

The vocabulary labels its own examples: every title that ends in `(film)` is a film, and every title
with another qualifier is not. So this needs no list of studios or genres, and serves any kind.
"""

import math
import re
from collections import Counter
from functools import cache, cached_property, lru_cache
from itertools import chain, compress

import numpy as np

from segue.matching.kinds import announces
from segue.storage import Floats, Ints, Mask
from segue.vocabulary import Vocabulary

WHOLE_PAGE = 25  # links: an article with fewer has only those of its infobox
_MOST_PARTIAL_PAGES, _MOST_WHOLE_PAGES, _MOST_TEXTS = 16_000, 2_500, 2_000  # examples to learn from
_FEWEST_EXAMPLES = 30
_OPENING = 200  # characters of a text
_WORD = re.compile(r"[^\W\d_]+")
_MOST_SOURCES = 4
_MOST_AGAINST = -0.5  # or a long page would be judged by the newspapers that it cites


class Examples:
    """The articles whose qualifiers say whether they are of a kind."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._fitting = cache(self._find_fitting)

    @cached_property
    def articles(self) -> Ints:
        return np.flatnonzero(self._vocabulary.qualifiers.numbers > 0)

    def are_of(self, kind: str, articles: Ints) -> Mask:
        return self._fitting(kind).take(self._vocabulary.qualifiers.numbers.take(articles))

    def share_of(self, kind: str, articles: Ints) -> float:
        """This kind's share of the examples among some articles, shrunk where they are few."""
        nouns = self._vocabulary.qualifiers.numbers.take(articles)
        return int(np.count_nonzero(self._fitting(kind).take(nouns))) / (int(np.count_nonzero(nouns)) + 2)

    def _find_fitting(self, kind: str) -> Mask:
        return np.array([announces(noun, kind) for noun in self._vocabulary.qualifiers.nouns])


class TypicalLinks:
    """For each kind, how much likelier its articles are than others to link to each target."""

    def __init__(self, vocabulary: Vocabulary, examples: Examples) -> None:
        self._links_from, self._links_to = vocabulary.links_from, vocabulary.links_to
        self._examples = examples
        self._weights = cache(self._learn)
        self._affinity = lru_cache(1 << 16)(self._find_affinity)

    def log_odds(self, links: Ints, kind: str) -> float | None:
        """Positive if a page's links point to the kind, negative if away, and None with nothing to go by."""
        is_whole = len(links) >= WHOLE_PAGE
        if not len(links) or (weights := self._weights(kind, is_whole)) is None:
            return None
        # A page's links are far from independent, so their sum grows only with the root of their number.
        # A whole page has more to prove, since an author's has many of the links that a novel's has.
        return float(np.add.reduce(weights.take(links))) / math.sqrt(len(links)) - is_whole

    def inlink_share(self, article: int, kind: str) -> float:
        """From 0 to 1, how far the pages that link to an article are of this kind, or link to such."""
        sources = self._links_to[article]
        sample = sources[:: len(sources) // _MOST_SOURCES + 1].tolist()
        return sum(self._affinity(source, kind) for source in sample) / max(len(sample), 1)

    def _find_affinity(self, source: int, kind: str) -> float:
        links = self._links_from[source]
        is_alike = (self.log_odds(links, kind) or 0) > 0.5
        return (2 * math.sqrt(self._examples.share_of(kind, links)) + is_alike) / 3

    @property
    def has_examples(self) -> bool:
        """Whether enough titles have a qualifier for any kind to be learnt."""
        return sum(map(len, self._samples)) >= 2 * _FEWEST_EXAMPLES

    @cached_property
    def _samples(self) -> tuple[Ints, Ints]:
        """Examples that have only a few links, and examples that are whole pages."""
        articles = self._examples.articles
        lengths = self._links_from.lengths(articles)
        partial, whole = articles[(lengths > 0) & (lengths < WHOLE_PAGE)], articles[lengths >= WHOLE_PAGE]
        return _thinned(partial, _MOST_PARTIAL_PAGES), _thinned(whole, _MOST_WHOLE_PAGES)

    def _learn(self, kind: str, is_whole: bool) -> Floats | None:
        """Whole pages are compared only with whole pages, since all of those link to the same newspapers."""
        partial, whole = self._samples
        articles = whole if is_whole else partial
        if not _is_enough(self._examples.are_of(kind, articles)):
            articles = np.concatenate([partial, whole])
        positive = self._examples.are_of(kind, articles)
        if not _is_enough(positive):
            return None
        owners, linked = self._links_from.pairs(articles)
        targets, counts = np.unique(linked, return_counts=True)
        weights = np.zeros(len(self._links_from), np.float32)
        np.add.at(weights, linked[positive[owners]], np.float32(1))
        odds = _log_odds(weights[targets], counts, float(positive.mean()))
        weights[targets] = odds.clip(min=_MOST_AGAINST)
        return weights


class TypicalWords:
    """The same for the words of texts, of which some are blurbs or lists of genres, and define nothing."""

    def __init__(self, vocabulary: Vocabulary, examples: Examples) -> None:
        self._vocabulary, self._examples = vocabulary, examples
        self._weights = cache(self._learn)

    def log_odds(self, article: int, kind: str) -> float:
        """Positive if its words point to the kind, negative if away, and 0 with nothing to go by."""
        if not (text := self._vocabulary.text(article)) or not (words := _words_in(text)):
            return 0
        weights = self._weights(kind)
        return sum(weights.get(word, 0) for word in words) / math.sqrt(len(words))

    @cached_property
    def _sample(self) -> Ints:
        assert self._vocabulary.texts is not None
        articles, offsets = self._examples.articles, self._vocabulary.texts.offsets
        return _thinned(articles[offsets[articles + 1] > offsets[articles]], _MOST_TEXTS)

    @cached_property
    def _texts(self) -> list[set[str]]:
        return [_words_in(self._vocabulary.text(article)) for article in self._sample.tolist()]

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(chain.from_iterable(self._texts))

    def _learn(self, kind: str) -> dict[str, float]:
        positive = self._examples.are_of(kind, self._sample)
        if not _is_enough(positive):
            return {}
        fitting = Counter(chain.from_iterable(compress(self._texts, positive)))
        hits = np.array([fitting.get(word, 0) for word in self._counts])
        odds = _log_odds(hits, np.array(list(self._counts.values())), positive.mean())
        return dict(zip(self._counts, odds.tolist(), strict=True))


def _thinned(articles: Ints, most: int) -> Ints:
    return articles[:: len(articles) // most + 1]


def _words_in(text: str) -> set[str]:
    return set(_WORD.findall(text[:_OPENING].lower()))


def _is_enough(positive: Mask) -> bool:
    return bool(min(positive.sum(), (~positive).sum()) >= _FEWEST_EXAMPLES)


def _log_odds(hits: Ints | Floats, counts: Ints | Floats, share: float) -> Floats:
    """How much likelier each feature is in a `share` of the examples, shrunk where it is rare."""
    counts = counts.astype(np.float32)
    expected = counts * share
    odds: Floats = np.log((hits + 1) / (expected + 1) * (counts - expected + 1) / (counts - hits + 1))
    return odds
