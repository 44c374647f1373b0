"""A person's nearest neighbours, and what they would rate: the Tagora review's equations 2.1 to 2.4."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from segue.domains import Catalogue
from segue.errors import CannotServeError
from segue.storage import Arrays, Floats, Ints, Strings, prefixed, scoped, top_indices
from segue.storage.sparse import Sparse, reciprocal, sum_by
from segue.strategies.base import Query
from segue.strategies.helpers.collaborative import Collaborative, CollaborativeModel, Community, Rated
from segue.strategies.helpers.grouped import Group, GroupedModel
from segue.strategies.helpers.settings import Count, NonNegative
from segue.strategies.helpers.similarity import Measure, Raters, Similarity

BLOCK = 2**16  # similarities that fit in the processor's cache


class Neighbour(NamedTuple):
    user: str
    similarity: float


@dataclass(frozen=True, kw_only=True)
class UserKnn(Collaborative):
    name = "user-knn"

    similarity: Similarity = "cosine"
    neighbours: Count = 100
    overlap_only: bool = False  # take means and lengths over the items in common, as scikit-surprise does
    shrink: NonNegative = 0.0  # a similarity that rests on n items is multiplied by n / (n + shrink)

    def fit_community(self, community: Community) -> Arrays:
        arrays = community.users.save("users") | Sparse.of(community.signed).save("members")
        arrays |= prefixed("weights", Raters.fit(community.signed)) | {"active": community.active()}
        for domain in community.group.domains:
            if domain.ratings is not None and (ratings := domain.ratings.whole()).scale == "stars":
                stars = Raters.fit(ratings.matrix()) | {"span": np.array(ratings.span)}
                arrays |= prefixed(f"stars/{domain.name}", stars)
        return arrays

    def open_group(self, group: Group, arrays: Arrays) -> _Model:
        return _Model(self, group, arrays)

    def open(self, catalogue: Catalogue, arrays: Arrays) -> UserKnnModel:
        return UserKnnModel(catalogue, arrays, self.open_group)


class _Stars(NamedTuple):
    """One domain's ratings as they were given."""

    raters: Raters
    neighbours: int
    lowest: float
    highest: float

    def predict(self, people: list[tuple[Ints, Floats]], wanted: Sequence[Ints]) -> Floats:
        """Equation 2.2, over the nearest raters of each item. Those tied for the last place all count."""
        raters, items = self.raters, np.concatenate(wanted)
        askers = np.arange(len(people)).repeat([len(each) for each in wanted])
        owners, members, ratings = raters.by_item.entries(items)
        places = (askers * len(raters.means)).take(owners) + members
        weights = np.maximum(raters.similarities_of_many(people), 0).take(places)
        # No weight is above 1, so one sort orders the raters within each item.
        keys, counts = 2.0 * owners + weights, raters.by_item.rows.lengths(items)
        crowded, least = counts > self.neighbours, np.zeros(len(items))
        least[crowded] = np.sort(keys)[counts.cumsum()[crowded] - self.neighbours]
        weights *= keys >= least.take(owners)
        above = sum_by(owners, weights * (ratings - raters.means.take(members)), len(items))
        means = np.array([stars.sum(dtype=np.float64) / len(stars) for _, stars in people])
        predicted: Floats = means[askers] + above * reciprocal(sum_by(owners, weights, len(items)))
        return predicted.clip(self.lowest, self.highest)


class _Model(CollaborativeModel):
    def __init__(self, strategy: UserKnn, group: Group, arrays: Arrays) -> None:
        super().__init__(strategy, group, arrays)
        self._settings = strategy
        self._members = Sparse.load("members", arrays)
        measure = Measure(strategy.similarity, strategy.overlap_only, strategy.shrink)
        self._raters = Raters(measure, scoped("weights", arrays))
        self.users = Strings.load("users", arrays)
        self.stars = {
            domain.name: _Stars(Raters(measure, own), strategy.neighbours, *own["span"])
            for domain in group.domains
            if (own := scoped(f"stars/{domain.name}", arrays))
        }
        # A neighbour who rates nothing in the domain asked about would only waste a place.
        self._active = {
            span.start: row for span, row in zip(group.spans.values(), arrays["active"], strict=True)
        }

    def nearest(self, rated: Rated, span: slice) -> tuple[Ints, Floats]:
        if self._settings.similarity == "pearson" and not np.ptp(rated.weights):
            raise CannotServeError(
                "user-knn's Pearson correlation needs ratings that differ, and this profile's are all equal. "
                "Build it with similarity=cosine.",
                "no-evidence",
            )
        similarities = self._raters.similarities(rated.columns, rated.weights)
        members = ((similarities > 0) & self._active[span.start]).nonzero()[0]
        members = members[top_indices(similarities[members], self._settings.neighbours)]
        return members, similarities[members]

    def score_span(self, rated: Rated, span: slice) -> Floats:
        return self._members.combine(*self.nearest(rated, span), self.group.width)[span]

    def terms(self, rated: Rated, columns: Ints) -> Floats:
        """A neighbour's vote is shared among the likes in the measure that each made them a neighbour."""
        span = next(span for span in self.group.spans.values() if (columns < span.stop).all())
        members, similarities = self.nearest(rated, span)
        agreements = self._raters.agreements(rated.columns, rated.weights, members)
        shares = agreements * similarities * reciprocal(agreements.sum(axis=0))
        return shares @ self._members.block(members, columns)


class UserKnnModel(GroupedModel[_Model]):
    """Lists rank by the neighbours' summed weights, as the best predictions tend to rest on one rater."""

    def neighbours(self, query: Query) -> list[Neighbour]:
        """The members whose ratings in the domain make this person's list, nearest first."""
        model = self.of(query.domain)
        members, similarities = model.nearest(model.rated(query.profile), model.span(query.domain))
        users = [model.users[member] for member in members.tolist()]
        return list(map(Neighbour, users, similarities.tolist()))

    def predict(self, query: Query, items: Ints) -> Floats:
        """The stars that the person would give to items. Where no neighbour knows one, their own mean."""
        return self.predict_many([query], [items])

    def predict_many(self, queries: Sequence[Query], items: Sequence[Ints]) -> Floats:
        """`predict` for many people in one domain, several times faster, joined end to end."""
        domain = queries[0].domain
        stars = self.of(domain).stars.get(domain.name)
        if stars is None:
            raise CannotServeError(f"user-knn predicts star ratings, and {domain.name} has none.", "no-stars")
        people, size = list(map(_own_stars, queries)), max(1, BLOCK // len(stars.raters.means))
        blocks = (slice(start, start + size) for start in range(0, len(people), size))
        return np.concatenate([stars.predict(people[block], items[block]) for block in blocks])


def _own_stars(query: Query) -> tuple[Ints, Floats]:
    items, stars = query.domain.items_at(query.profile.nodes), query.profile.stars
    if stars is None or not (known := (items >= 0) & np.isfinite(stars)).any():
        raise CannotServeError(f"user-knn needs the person's own stars in {query.domain.name}.", "no-stars")
    return items[known], stars[known]
