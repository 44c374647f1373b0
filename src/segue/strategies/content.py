"""TF-IDF over what items are about (the Tagora review's equation 2.5): links, categories, tags and text.

It needs no ratings, and terms are the same in every domain, so it answers across domains.
"""

import re
from dataclasses import dataclass

import numpy as np

from segue.domains import Catalogue, Domain, Profile
from segue.errors import CannotServeError
from segue.storage import Arrays, Floats, Ints, Ragged
from segue.strategies.base import Evidence, Model, Query, Strategy
from segue.strategies.helpers.features import count_link_features, link_features
from segue.strategies.helpers.reasons import path_through, strongest
from segue.strategies.helpers.sparse import Sparse, locate, reciprocal, sum_by

_WORD = re.compile(r"\w\w+")


@dataclass(frozen=True, kw_only=True)
class Content(Strategy):
    name = "content"

    def fit(self, catalogue: Catalogue) -> Arrays:
        numbers: dict[str, int] = {}
        first = count_link_features(catalogue)
        words = {
            name: Ragged.of(
                [[first + numbers.setdefault(w, len(numbers)) for w in row] for row in _words(domain)]
            )
            for name, domain in catalogue.domains.items()
        }
        nodes = np.unique(np.concatenate([domain.nodes for domain in catalogue.domains.values()]))
        terms, holders = np.unique(_count_terms(catalogue, words, nodes)[1], return_counts=True)
        arrays: Arrays = {"terms": terms, "rarities": np.log2(len(nodes) / holders).astype(np.float32)}
        for name, row in words.items():
            arrays |= row.save(f"words/{name}")
        vectors = _Vectors(catalogue, arrays)
        for name, domain in catalogue.domains.items():
            arrays |= Sparse.of(vectors.of(domain.nodes).matrix(len(terms)).T.tocsr()).save(
                f"postings/{name}"
            )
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


def _count_terms(catalogue: Catalogue, words: dict[str, Ragged], nodes: Ints) -> tuple[Ints, Ints, Ints]:
    """Sorted triples of a place in `nodes`, a term and its frequency. A link each way counts twice."""
    owners, terms = link_features(catalogue, nodes)
    keys = [owners << 32 | terms]
    for name, domain in catalogue.domains.items():
        items = domain.items_at(nodes)
        listed = (items >= 0).nonzero()[0]
        owners, terms = words[name].pairs(items[listed])
        keys.append(listed[owners] << 32 | terms)
    distinct, counts = np.unique(np.concatenate(keys), return_counts=True)
    return distinct >> 32, distinct.astype(np.int32), counts


class _Vectors:
    """Unit TF-IDF vectors for any nodes, items or not. Columns are places in `terms`."""

    def __init__(self, catalogue: Catalogue, arrays: Arrays) -> None:
        self._catalogue = catalogue
        self._words = {name: Ragged.load(f"words/{name}", arrays) for name in catalogue.domains}
        self.terms: Ints = arrays["terms"]
        self._rarities: Floats = arrays["rarities"]

    def of(self, nodes: Ints) -> Sparse:
        owners, terms, counts = _count_terms(self._catalogue, self._words, nodes)
        known, columns = locate(self.terms, terms)
        owners, weights = owners[known], counts[known] * self._rarities[columns]
        weights *= reciprocal(np.sqrt(sum_by(owners, weights**2, len(nodes))))[owners]
        return Sparse(Ragged(owners.searchsorted(np.arange(len(nodes) + 1)), columns), weights)


class _Model(Model):
    def __init__(self, catalogue: Catalogue, arrays: Arrays) -> None:
        self._catalogue = catalogue
        self._vectors = _Vectors(catalogue, arrays)
        self._postings = {name: Sparse.load(f"postings/{name}", arrays) for name in catalogue.domains}

    def _entries(self, profile: Profile) -> tuple[Ints, Ints, Floats]:
        """The profile's terms: the place of the node that has each, its column and its weight."""
        likes, columns, weights = self._vectors.of(profile.nodes).entries(np.arange(len(profile.nodes)))
        return likes, columns, weights * profile.weights[likes]

    def score(self, query: Query) -> Floats:
        _, columns, weights = self._entries(query.profile)
        columns, places = np.unique(columns, return_inverse=True)
        weights = sum_by(places, weights, len(columns))
        scores = self._postings[query.domain.name].combine(columns, weights, len(query.domain))
        if not (scores > 0).any():
            raise CannotServeError(
                f"content found no link, category, tag or word that these likes share with "
                f"{query.domain.name}. Add likes, or give the items articles, tags or text."
            )
        return scores

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        profile, articles = query.profile, len(self._catalogue.vocabulary)
        likes, columns, weights = self._entries(profile)
        vectors = self._vectors.of(query.domain.nodes[items])

        def reasons(place: int, node: int) -> list[Evidence]:
            _, own_columns, own_weights = vectors.entries(np.array([place]))
            shared, own = locate(own_columns, columns)
            shares = weights[shared] * own_weights[own]
            order = shared[np.argsort(-shares, kind="stable")[: np.count_nonzero(shares > 0)]]
            explained = []
            for reason in strongest(profile.nodes, sum_by(likes[shared], shares, len(profile.nodes))):
                terms = self._vectors.terms[columns[order[profile.nodes[likes[order]] == reason.liked]]]
                path = path_through(self._catalogue, reason.liked, node, terms[terms < articles])
                categories = terms[(terms >= articles) & (terms < count_link_features(self._catalogue))]
                category = int(categories[0]) - articles if len(categories) and not path else None
                explained.append(reason._replace(path=path, category=category))
            return explained

        return [reasons(place, node) for place, node in enumerate(query.domain.nodes[items].tolist())]
