"""Clusters of tags, and a person's affinity to each (the Tagora review, section 2.2.3).

Tags that are given to the same items cluster together. Tags are joined across domains by name.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from segue.domains import Catalogue, Domain, Profile
from segue.errors import CannotServeError
from segue.storage import Arrays, Floats, Ints, Ragged, Strings, top_indices
from segue.storage.sparse import Matrix, Sparse, sum_by, unit_rows
from segue.strategies.base import Evidence, Model, Query, Strategy
from segue.strategies.helpers.clustering import k_means, membership
from segue.strategies.helpers.reasons import strongest
from segue.strategies.helpers.settings import Count, Whole
from segue.vocabulary import fold, without_qualifier
from segue.vocabulary.features import Vectors


class Affinity(NamedTuple):
    tags: list[str]  # the cluster's, most used first
    strength: float


@dataclass(frozen=True, kw_only=True)
class Folksonomy(Strategy):
    name = "folksonomy"

    clusters: Count = 100
    seed: Whole = 0

    def fit(self, catalogue: Catalogue) -> Arrays:
        from scipy.sparse import vstack

        tagged = [domain for domain in catalogue.domains.values() if len(domain.tag_names)]
        spellings = {_key(tag): tag for domain in tagged for tag in domain.tag_names}
        tags = sorted(spellings)
        arrays = Strings.of(tags).save("tags") | Strings.of(spellings[tag] for tag in tags).save("spellings")
        if not tags:
            return arrays | {"labels": np.zeros(0, np.int32), "uses": np.zeros(0)}
        counts = {domain.name: _counts(domain, tags) for domain in tagged}
        by_tag = vstack(list(counts.values())).T.tocsr()
        labels = k_means(by_tag.log1p(), clusters=self.clusters, seed=self.seed)
        rarities = np.log1p(by_tag.shape[1] / np.diff(by_tag.indptr))
        for name, own in counts.items():
            topics = unit_rows((own.log1p() * rarities).tocsr() @ membership(labels).T)
            arrays |= Sparse.of(topics).save(f"{name}/by_item")
            # An item that many people tagged is a surer example of its cluster than one with a single tag.
            arrays |= Sparse.of((topics.T * np.log1p(own.sum(axis=1))).tocsr()).save(f"{name}/by_cluster")
            # How often a tag was given to an item, times its part in that item's description.
            arrays |= Sparse.of(own.log1p().multiply(unit_rows(own)).T.tocsr()).save(f"{name}/by_tag")
        return arrays | {"labels": labels, "uses": by_tag.sum(axis=1)}

    def open(self, catalogue: Catalogue, arrays: Arrays) -> FolksonomyModel:
        return FolksonomyModel(catalogue, arrays)


def _key(tag: str) -> str:
    """One spelling for `Hip-Hop` and `hip hop`."""
    return fold(tag) or tag


def _counts(domain: Domain, tags: Sequence[str]) -> Matrix:
    """Items × tags: how many times each was given."""
    numbers = np.array([bisect_left(tags, _key(tag)) for tag in domain.tag_names], np.int32)
    counts = Ragged(domain.tags.offsets, numbers[domain.tags.values]).matrix(len(tags))
    counts.sum_duplicates()
    return counts


class _Tables(NamedTuple):
    by_item: Sparse
    by_cluster: Sparse
    by_tag: Sparse


class FolksonomyModel(Model):
    reads = frozenset({"tags"})

    def __init__(self, catalogue: Catalogue, arrays: Arrays) -> None:
        self._catalogue = catalogue
        self._tags = Strings.load("tags", arrays)  # sorted
        self._spellings = Strings.load("spellings", arrays)
        self._labels: Ints = arrays["labels"]
        self._uses: Floats = arrays["uses"]
        self._clusters = int(self._labels.max(initial=-1)) + 1
        self._tables = {
            name: _Tables(*(Sparse.load(f"{name}/{table}", arrays) for table in _Tables._fields))
            for name, domain in catalogue.domains.items()
            if len(domain.tag_names)
        }

    def affinities(self, profile: Profile) -> list[Affinity]:
        """The clusters that a person is drawn to, strongest first."""
        strengths = self._strengths(profile)

        def tags(cluster: int) -> list[str]:
            own = (self._labels == cluster).nonzero()[0]
            return [self._spellings[tag] for tag in own[top_indices(self._uses[own], len(own))]]

        drawn = top_indices(strengths, int(np.count_nonzero(strengths > 0)))
        return [Affinity(tags(cluster), float(strengths[cluster])) for cluster in drawn]

    def score(self, query: Query) -> Floats:
        domain = query.domain
        if domain.name not in self._tables:
            raise CannotServeError(
                f"folksonomy needs tags, and {domain.name} has none. Add some, or use content.", "no-tags"
            )
        tables, strengths = self._tables[domain.name], self._strengths(query.profile)
        clusters = strengths.nonzero()[0]
        affinity = tables.by_cluster.combine(clusters, strengths[clusters], len(domain))
        if query.tags:
            # Items with more of the tags come first. Among those, affinity can at most double a weight.
            tags = np.unique([self._wanted(tag, domain) for tag in query.tags])
            _, items, weights = tables.by_tag.entries(tags)
            weight = sum_by(items, weights, len(domain)) * 2 ** (affinity / (np.abs(affinity).max() or 1))
            scores: Floats = np.bincount(items, minlength=len(domain)) + weight / (1 + weight)
            return scores
        if not (affinity > 0).any():
            raise CannotServeError(
                f"folksonomy needs likes whose tags are also used in {domain.name}, or tags to look for.",
                "no-evidence",
            )
        return affinity

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        likes, clusters, weights = self._topics(query.profile)
        nodes = query.profile.nodes
        topics = self._tables[query.domain.name].by_cluster.block(np.arange(self._clusters), items).T
        return [strongest(nodes, sum_by(likes, weights * own[clusters], len(nodes))) for own in topics]

    def _strengths(self, profile: Profile) -> Floats:
        _, clusters, weights = self._topics(profile)
        return sum_by(clusters, weights, self._clusters)

    def _topics(self, profile: Profile) -> Vectors:
        """A row of clusters for each node of the profile. A liked *Jazz* counts as that tag."""
        others = (~self._catalogue.is_item[profile.nodes]).nonzero()[0]
        names = (without_qualifier(self._catalogue.name(node)) for node in profile.nodes[others].tolist())
        tags = np.array([self._number(name) for name in names], np.intp)
        parts = [Vectors.even(others[tags >= 0], self._labels[tags[tags >= 0]])]
        for name, tables in self._tables.items():
            items = self._catalogue.domains[name].items_at(profile.nodes)
            listed = (items >= 0).nonzero()[0]
            owners, clusters, weights = tables.by_item.entries(items[listed])
            parts.append(Vectors(listed[owners], clusters, weights))
        topics = Vectors.join(parts)
        return topics.times(profile.weights[topics.owners])

    def _number(self, tag: str) -> int:
        """The tag's place among those of all domains, or -1."""
        number = bisect_left(self._tags, key := _key(tag))
        return number if number < len(self._tags) and self._tags[number] == key else -1

    def _wanted(self, tag: str, domain: Domain) -> int:
        number = self._number(tag)
        if number < 0 or not len(self._tables[domain.name].by_tag.rows[number]):
            near = get_close_matches(tag.casefold(), list(domain.tag_names), n=1)
            remedy = f"Did you mean {near[0]!r}?" if near else "Try another tag."
            raise CannotServeError(f"No item of {domain.name} is tagged {tag!r}. {remedy}", "unknown-tag")
        return number
