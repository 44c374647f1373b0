"""Every item's link vector as a matrix, with words as further concepts.

Words are items' tags, and the words of their categories' names: `1980s horror novels` and `Horror punk
groups` are different categories, but both are about horror. They are numbered on from the last category.
"""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from segue.domains import Catalogue
from segue.storage import Ints, Ragged, top_indices
from segue.strategies.bridge.links import own_articles, unit_vectors
from segue.vocabulary import fold
from segue.vocabulary.features import Vectors, count_concepts

LINK_BUDGET = 30_000_000
MOST_CONCEPTS = 400_000  # besides the items' own articles
TAGS, CATEGORY_WORDS = 1.0, 0.5  # beside a link vector of length one

_WORD = re.compile(r"[^\W\d]{3,}|\d{3}(?=\d)")  # a year counts as its decade


def concept_matrices(catalogue: Catalogue, nodes: Ints) -> tuple[Ints, csr_array[Any], csr_array[Any]]:
    """The concepts that can join two items. Then, as nodes × those, link vectors and own articles."""
    links, words = unit_vectors(catalogue, nodes, budget=LINK_BUDGET), _Words(catalogue, nodes)
    links = Vectors.join([links, words.of_tags(), words.of_categories(links)]).unit()
    own = own_articles(catalogue, nodes)
    uses = np.bincount(links.concepts)
    common = top_indices(uses, min(MOST_CONCEPTS, int((uses >= 2).sum())))
    concepts = np.union1d(common, own.concepts).astype(np.int32)
    column = np.full(len(uses), -1, np.int32)
    column[concepts] = np.arange(len(concepts))

    def matrix(entries: Vectors) -> csr_array[Any]:
        columns = column[entries.concepts]
        kept = columns >= 0
        places = (entries.owners[kept].astype(np.int32), columns[kept])
        return csr_array((entries.weights[kept], places), shape=(len(nodes), len(concepts)))

    return concepts, matrix(links), matrix(own)


class _Words:
    def __init__(self, catalogue: Catalogue, nodes: Ints) -> None:
        self._catalogue, self._nodes = catalogue, nodes
        self._numbers: dict[str, int] = {}

    def of_tags(self) -> Vectors:
        owners, words = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        for domain in self._catalogue.domains.values():
            items, tags = domain.tags.pairs(np.arange(len(domain)))
            owners.append(self._nodes.searchsorted(domain.nodes)[items])
            words.append(np.array(self._number(domain.tag_names), np.int64)[tags])
        return self._weigh(np.concatenate(owners), np.concatenate(words), TAGS)

    def of_categories(self, links: Vectors) -> Vectors:
        vocabulary = self._catalogue.vocabulary
        entries = (links.concepts >= len(vocabulary)).nonzero()[0]
        categories, category = np.unique(links.concepts[entries] - len(vocabulary), return_inverse=True)
        names = (vocabulary.category_names[number] for number in categories.tolist())
        places, words = Ragged.of([self._number(_WORD.findall(name)) for name in names]).pairs(category)
        return self._weigh(links.owners[entries[places]], words, CATEGORY_WORDS)

    def _number(self, words: Iterable[str]) -> list[int]:
        return [self._numbers.setdefault(fold(word), len(self._numbers)) for word in words]

    def _weigh(self, owners: Ints, words: Ints, length: float) -> Vectors:
        """Rows of this length, in which a word weighs more for being repeated and for being rare."""
        owners, words, counts = Vectors.even(owners, words).counted()
        weights = np.sqrt(counts) * np.log1p(len(self._nodes) / np.bincount(words)[words])
        first = count_concepts(self._catalogue.vocabulary)
        return Vectors(owners, words + first, weights).unit().times(length)
