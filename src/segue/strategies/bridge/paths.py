"""The links behind a like's share of a score.

A concept in the link vectors of both a like and a result is a term of the score twice over: of their
nearness, and of the taste that the like's links carry into the target's space. The largest such term is
the path. A direct link comes first, and a hub is no explanation at all.
"""

from collections.abc import Callable

import numpy as np

from segue.domains import Catalogue
from segue.storage import Floats, Ints
from segue.strategies.base import Evidence
from segue.strategies.bridge.links import specificity
from segue.strategies.helpers.reasons import with_path
from segue.vocabulary import Vocabulary
from segue.vocabulary.features import count_concepts

LEAST_SPECIFIC = 0.6
_DIRECT = 100  # more than any product of two weights
_CATEGORY = 1e-3  # a path can be followed, so it comes before a category


def reason_weights(vocabulary: Vocabulary, concepts: Ints) -> Floats:
    """How good a reason each concept makes. Hubs and words make none."""
    articles = concepts < len(vocabulary)
    fitness = np.float32(_CATEGORY) * (concepts < count_concepts(vocabulary))
    specific = specificity(vocabulary, concepts[articles])
    fitness[articles] = specific * (specific >= LEAST_SPECIFIC)
    return fitness


class PathFinder:
    """Traces reasons to some results. `vector` gives a node's places in `concepts`, and their weights."""

    def __init__(
        self,
        catalogue: Catalogue,
        concepts: Ints,
        fitness: Floats,
        vector: Callable[[int], tuple[Ints, Floats]],
        results: Ints,
    ) -> None:
        self._catalogue, self._vector = catalogue, vector
        self._articles = len(catalogue.vocabulary)
        self._results: list[int] = results.tolist()
        vectors = [vector(node) for node in self._results]
        self._owners = np.arange(len(vectors)).repeat([len(columns) for columns, _ in vectors])
        self._columns, weights = map(np.concatenate, zip(*vectors, strict=True))
        self._columns = self._columns.astype(np.intp)
        self._concepts = concepts.take(self._columns)
        self._weights = weights * fitness.take(self._columns)
        self._own = self._concepts == results.take(self._owners)
        self._spread = np.zeros(len(concepts), np.float32)  # one like's vector at a time
        self._best: dict[int, dict[int, int]] = {}

    def trace(self, reason: Evidence, place: int) -> Evidence:
        """The reason, with the path or category that ties it to the result at `place`."""
        liked, result = reason.liked, self._results[place]
        if liked not in self._best:
            self._best[liked] = self._shared_concepts(liked)
        concept = self._best[liked].get(place)
        if concept is None:
            return reason
        if concept >= self._articles:
            return Evidence(liked, reason.share, (), concept - self._articles)
        if max(liked, result) >= self._articles:  # an item that shares its article, or stands on its tags
            return with_path(self._catalogue, reason, result, np.array([concept]))
        return Evidence(liked, reason.share, list(dict.fromkeys((liked, concept, result))))

    def _shared_concepts(self, liked: int) -> dict[int, int]:
        """For each result that has one, the best concept that it shares with a like."""
        columns, weights = self._vector(liked)
        columns = columns.astype(np.intp)
        self._spread[columns] = weights
        products = self._spread.take(self._columns)
        self._spread[columns] = 0
        shared = (products > 0).nonzero()[0]
        concepts = self._concepts[shared]
        terms = products[shared] * self._weights[shared] + _DIRECT * (self._own[shared] | (concepts == liked))
        order = terms.argsort(stable=True)[np.count_nonzero(terms <= 0) :]  # the best comes last, and stays
        return dict(zip(self._owners[shared[order]].tolist(), concepts[order].tolist(), strict=True))
