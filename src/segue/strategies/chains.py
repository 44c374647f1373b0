"""Hybrids in which one strategy feeds another (Burke, 2002; the Tagora review, section 2.3)."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from segue.domains import Catalogue, Domain, Profile, Ratings
from segue.errors import CannotServeError
from segue.storage import Arrays, Floats, Ints, Ragged, Strings, prefixed, scoped, top_indices
from segue.strategies.base import Evidence, Model, Query, Strategy
from segue.strategies.content import Content
from segue.strategies.helpers.hybrid import H, Hybrid, HybridModel
from segue.strategies.helpers.ranking import new_suggestions, promote, suggestions
from segue.strategies.helpers.reasons import merged
from segue.strategies.helpers.settings import Count, Share, Whole
from segue.strategies.item_knn import ItemKnn
from segue.strategies.user_knn import UserKnn


@dataclass(frozen=True, kw_only=True)
class _Chain(Hybrid):
    first: Strategy = field(default_factory=Content)
    second: Strategy = field(default_factory=ItemKnn)

    def components(self) -> Sequence[Strategy]:
        return [self.first, self.second]


@dataclass(frozen=True, kw_only=True)
class Cascade(_Chain):
    """The first strategy picks candidates, and the second puts them in order, if it can."""

    name = "cascade"

    candidates: Count = 100

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return _CascadeModel(self, catalogue, arrays)


class _CascadeModel(HybridModel[Cascade]):
    def score(self, query: Query) -> Floats:
        first, second = self.parts
        scores = first.score(query)
        chosen = new_suggestions(scores, query, self.settings.candidates)
        with suppress(CannotServeError):
            return promote(scores, chosen[top_indices(second.score(query)[chosen], len(chosen))])
        return scores


@dataclass(frozen=True, kw_only=True)
class Augmented(_Chain):
    """Feature augmentation: the first strategy's best suggestions join the profile that the second reads."""

    name = "augmented"

    suggestions: Count = 10
    weight: Share = 0.5  # of a suggestion, where a like is 1

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return _AugmentedModel(self, catalogue, arrays)


@dataclass(frozen=True, kw_only=True)
class MetaLevel(_Chain):
    """The second strategy learns from the first's model of each member, in place of their ratings.

    A person's model is the items that the first strategy scores highest for them. With the defaults this
    is Fab's collaboration through content: people who rated nothing in common can still be neighbours.
    """

    name = "meta-level"

    second: Strategy = field(default_factory=UserKnn)
    size: Count = 50  # items in a person's model
    members: Count = 5000  # drawn from each domain, as each costs a query
    seed: Whole = 0

    def fit(self, catalogue: Catalogue) -> Arrays:
        arrays = self.first.fit(catalogue)
        first = self.first.open(catalogue, arrays)
        modelled = catalogue.with_domains(self._modelled(first, d) for d in catalogue.domains.values())
        likes = {f"likes/{name}": domain.likes for name, domain in modelled.domains.items()}
        return prefixed("0", arrays) | prefixed("1", self.second.fit(modelled)) | likes

    def _modelled(self, first: Model, domain: Domain) -> Domain:
        if domain.ratings is None:
            return domain
        ratings = domain.ratings.whole()
        signed, models = ratings.signed(), {}
        for member in np.random.default_rng(self.seed).permutation(len(ratings.users))[: self.members]:
            row = slice(*signed.indptr[member : member + 2])
            query = Query(domain, Profile(domain.nodes[signed.indices[row]], signed.data[row]))
            with suppress(CannotServeError):
                models[ratings.users[member]] = np.sort(suggestions(first.score(query), self.size)).tolist()
        items = Ragged.of(list(models.values()))
        values = np.ones(len(items.values), np.float32)
        return domain.with_ratings(Ratings(Strings.of(models), items, values, None, len(domain)))

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return _MetaLevelModel(self, catalogue, arrays)


class _Relay(HybridModel[H]):
    """The second model answers a query that the first has rewritten."""

    @abstractmethod
    def _rewrite(self, query: Query) -> Query: ...

    def score(self, query: Query) -> Floats:
        return self.parts[1].score(self._rewrite(query))

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        """The second's reasons. One that names a suggestion is traced back to the like behind that."""
        first, second = self.parts
        explained = second.explain(self._rewrite(query), items)
        liked = set(query.profile.nodes.tolist())
        suggested = sorted({reason.liked for reasons in explained for reason in reasons} - liked)
        origins = first.explain(query, query.domain.items_at(np.array(suggested))) if suggested else []
        behind = dict(zip(suggested, origins, strict=True))

        def traced(reason: Evidence) -> list[Evidence]:
            if reason.liked in liked:
                return [reason]
            return [
                Evidence(origin.liked, reason.share, _joined(origin.path, reason.path))
                for origin in behind[reason.liked][:1]
            ]

        return [merged(each for reason in reasons for each in traced(reason)) for reasons in explained]


def _joined(start: Sequence[int], end: Sequence[int]) -> list[int]:
    return [*start, *end[1:]] if start and end and start[-1] == end[0] else []


class _AugmentedModel(_Relay[Augmented]):
    def _rewrite(self, query: Query) -> Query:
        try:
            scores = self.parts[0].score(query)
        except CannotServeError:
            return query
        items = new_suggestions(scores, query, self.settings.suggestions)
        weights = np.full(len(items), self.settings.weight, np.float32)
        nodes = np.append(query.profile.nodes, query.domain.nodes[items])
        return query._replace(profile=Profile(nodes, np.append(query.profile.weights, weights)))


class _MetaLevelModel(_Relay[MetaLevel]):
    def __init__(self, settings: MetaLevel, catalogue: Catalogue, arrays: Arrays) -> None:
        super().__init__(settings, catalogue, arrays)
        self.modelled = catalogue.with_domains(
            replace(domain, likes=arrays[f"likes/{name}"]) for name, domain in catalogue.domains.items()
        )
        self.parts[1] = settings.second.open(self.modelled, scoped("1", arrays))

    def _rewrite(self, query: Query) -> Query:
        nodes = query.domain.nodes[suggestions(self.parts[0].score(query), self.settings.size)]
        profile = Profile(nodes, np.ones(len(nodes), np.float32))
        return query._replace(domain=self.modelled.domains[query.domain.name], profile=profile)
