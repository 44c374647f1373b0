"""TF-IDF over what items are about (the Tagora review's equation 2.5): links, categories, tags and text.

It needs no ratings, and terms are the same in every domain, so it answers across domains.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from segue.domains import Catalogue, Domain, Profile
from segue.errors import CannotServeError
from segue.storage import Arrays, Floats, Ints, Ragged, top_indices
from segue.storage.sparse import Sparse, locate, sum_by
from segue.strategies.base import Evidence, Model, Query, Strategy
from segue.strategies.helpers.reasons import strongest, with_path
from segue.vocabulary.features import Vectors, count_concepts, link_vectors

_WORD = re.compile(r"\w\w+")


@dataclass(frozen=True, kw_only=True)
class Content(Strategy):
    name = "content"

    def fit(self, catalogue: Catalogue) -> Arrays:
        from scipy.sparse import csr_array

        numbers: dict[str, int] = {}
        arrays: Arrays = {}
        for name, domain in catalogue.domains.items():
            words = [[numbers.setdefault(word, len(numbers)) for word in row] for row in _words(domain)]
            arrays |= Ragged.of(words).save(f"words/{name}")
        nodes = np.unique(np.concatenate([domain.nodes for domain in catalogue.domains.values()]))
        terms, holders = np.unique(_count_terms(catalogue, arrays, nodes).concepts, return_counts=True)
        arrays |= {"terms": terms, "rarities": np.log2(len(nodes) / holders).astype(np.float32)}
        for name, domain in catalogue.domains.items():
            items, columns, weights = _tf_idf(catalogue, arrays, domain.nodes)
            postings = csr_array((weights, (columns, items.astype(np.int32))), (len(terms), len(domain)))
            arrays |= Sparse.of(postings).save(f"postings/{name}")
        return arrays

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return _Model(catalogue, arrays)


def _words(domain: Domain) -> list[list[str]]:
    """Each item's words, with repeats. A tag or a creator's name is one word, however long."""
    tags = [tag.casefold() for tag in domain.tag_names]
    return [
        [*_WORD.findall(text.casefold()), *(tags[tag] for tag in domain.tags[item].tolist())]
        + ([creator.casefold()] if creator else [])
        for item, (text, creator) in enumerate(zip(domain.texts, domain.creators, strict=True))
    ]


def _count_terms(catalogue: Catalogue, arrays: Arrays, nodes: Ints) -> Vectors:
    """Term frequencies. Words are numbered on from the last concept, and a link each way counts twice."""
    parts = [link_vectors(catalogue.vocabulary, *catalogue.articles_of(nodes))]
    for name, domain in catalogue.domains.items():
        items = domain.items_at(nodes)
        listed = (items >= 0).nonzero()[0]
        owners, words = Ragged.load(f"words/{name}", arrays).pairs(items[listed])
        parts.append(Vectors.even(listed[owners], words + count_concepts(catalogue.vocabulary)))
    return Vectors.join(parts).counted()


def _tf_idf(catalogue: Catalogue, arrays: Arrays, nodes: Ints) -> Vectors:
    """Unit vectors for any nodes, items or not, whose concepts are places in the model's `terms`."""
    owners, terms, counts = _count_terms(catalogue, arrays, nodes)
    known, columns = locate(arrays["terms"], terms)
    return Vectors(owners[known], columns, counts[known] * arrays["rarities"][columns]).unit()


@dataclass(frozen=True, eq=False)
class _Model(Model):
    catalogue: Catalogue
    arrays: Arrays

    def _vectors(self, profile: Profile) -> Vectors:
        vectors = _tf_idf(self.catalogue, self.arrays, profile.nodes)
        return vectors.times(profile.weights[vectors.owners])

    def score(self, query: Query) -> Floats:
        _, columns, weights = self._vectors(query.profile)
        columns, places = np.unique(columns, return_inverse=True)
        postings = Sparse.load(f"postings/{query.domain.name}", self.arrays)
        scores = postings.combine(columns, sum_by(places, weights, len(columns)), len(query.domain))
        if not (scores > 0).any():
            raise CannotServeError(
                f"content found no link, category, tag or word that these likes share with "
                f"{query.domain.name}. Add likes, or give the items articles, tags or text.",
                "no-evidence",
            )
        return scores

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        profile, vocabulary = query.profile, self.catalogue.vocabulary
        likes, columns, weights = self._vectors(profile)
        results = _tf_idf(self.catalogue, self.arrays, query.domain.nodes[items])

        def reasons(place: int, node: int) -> Iterator[Evidence]:
            own = (results.owners == place).nonzero()[0]
            shared, places = locate(results.concepts[own], columns)
            shares = weights[shared] * results.weights[own[places]]
            order = shared[top_indices(shares, int(np.count_nonzero(shares > 0)))]
            for found in strongest(profile.nodes, sum_by(likes[shared], shares, len(profile.nodes))):
                terms = self.arrays["terms"][columns[order[profile.nodes[likes[order]] == found.liked]]]
                reason = with_path(self.catalogue, found, node, terms[terms < len(vocabulary)])
                categories = terms[(terms >= len(vocabulary)) & (terms < count_concepts(vocabulary))]
                if len(categories) and not reason.path:
                    reason = reason._replace(
                        kind="category", topic=vocabulary.category_names[int(categories[0]) - len(vocabulary)]
                    )
                yield reason

        return [list(reasons(place, node)) for place, node in enumerate(query.domain.nodes[items].tolist())]
