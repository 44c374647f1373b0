"""A peer for lists across domains: popularity, plus the cosine between sentence vectors."""

from dataclasses import dataclass

import numpy as np

from segue.describing.meaning import centred, unit
from segue.describing.subjects import Subject, items_as_subjects
from segue.domains import Catalogue
from segue.storage import Arrays, Floats
from segue.strategies import Model, Query, Strategy

WEIGHTS = (2, 4, 8, 16, 32, 64)


@dataclass(frozen=True)
class Sentences(Strategy):
    """An item's text is its prose, or else its tags, or else its name and categories."""

    name = "sentences"
    weight: float

    def fit(self, catalogue: Catalogue) -> Arrays:
        def text(item: Subject) -> str:
            return item.text or ", ".join(dict.fromkeys(item.tags) or [item.name, *item.categories])

        assert catalogue.encoder
        vectors = {}
        for name, domain in catalogue.domains.items():
            texts = list(map(text, items_as_subjects(catalogue.vocabulary, domain)))
            vectors[name] = centred(catalogue.encoder.encode_all(texts), shrinkage=0)
        return vectors

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return _SentencesModel(catalogue, arrays, self.weight)


@dataclass
class _SentencesModel(Model):
    catalogue: Catalogue
    vectors: Arrays
    weight: float

    def score(self, query: Query) -> Floats:
        taste = 0
        for name, domain in self.catalogue.domains.items():
            items = domain.items_at(query.profile.nodes)
            taste += query.profile.weights[items >= 0] @ self.vectors[name][items[items >= 0]]
        cosines = self.vectors[query.domain.name] @ unit(taste)
        scores: Floats = np.log1p(query.domain.likes, dtype=np.float32) + self.weight * cosines
        return scores
