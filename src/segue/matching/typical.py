"""Telling an article's kind from its links, where it has no categories to say so.

The vocabulary labels its own examples: every title that ends in `(film)` is a film, and every title
with another qualifier is not. So this needs no list of studios or genres, and serves any kind.
"""

import math
from functools import cached_property, lru_cache

import numpy as np

from segue.matching.kinds import announces
from segue.storage import Floats, Ints
from segue.vocabulary import Vocabulary, split_qualifier

WHOLE_PAGE = 25  # links: an article with fewer has only those of its infobox
_SAMPLE = 80_000  # titles read, of which about one in five has a qualifier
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
        offsets = self._vocabulary.links_from.offsets
        linking = (offsets[1:] != offsets[:-1]).nonzero()[0]
        sample = linking[:: len(linking) // _SAMPLE + 1].tolist()
        titles = zip(sample, map(self._vocabulary.title, sample), strict=True)
        qualifiers = {article: split_qualifier(title)[1] for article, title in titles if title[-1:] == ")"}
        return np.array(list(qualifiers), np.intp), list(qualifiers.values())

    def _label(self, kind: str) -> Ints:
        """By article: 1 for an example of this kind, -1 for one of another, and else 0."""
        articles, qualifiers = self._examples
        signs = {qualifier: 1 if announces(qualifier, kind) else -1 for qualifier in set(qualifiers)}
        labels = np.zeros(len(self._vocabulary), np.int8)
        labels[articles] = [signs[qualifier] for qualifier in qualifiers]
        return labels

    def _learn(self, kind: str, whole: bool) -> Floats | None:
        """For each target, the log odds ratio, shrunk to nothing where there are few examples.

        Whole pages are compared only with whole pages, since all of those link to the same newspapers.
        """
        articles = self._examples[0]
        positive = self._labels(kind)[articles] > 0
        alike = (self._vocabulary.links_from.lengths(articles) >= WHOLE_PAGE) == whole
        if min(positive[alike].sum(), (~positive[alike]).sum()) >= _FEWEST_EXAMPLES:
            articles, positive = articles[alike], positive[alike]
        if min(positive.sum(), (~positive).sum()) < _FEWEST_EXAMPLES:
            return None
        owners, targets = self._vocabulary.links_from.pairs(articles)
        targets, places, counts = np.unique(targets, return_inverse=True, return_counts=True)
        hits = np.bincount(places, positive[owners])
        expected = counts * positive.mean()
        weights = np.zeros(len(self._vocabulary), np.float32)
        odds = (hits + 1) / (expected + 1) * (counts - expected + 1) / (counts - hits + 1)
        weights[targets] = np.maximum(np.log(odds), _MOST_AGAINST)
        return weights
