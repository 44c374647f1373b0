"""A person's nearest neighbours, and what they would rate: the Tagora review's equations 2.1 to 2.4."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from segue.domains import Catalogue
from segue.errors import CannotServeError
from segue.storage import Arrays, Floats, Ints, Strings, prefixed, scoped, top_indices
from segue.strategies.base import Query
from segue.strategies.collaborative import Collaborative, CollaborativeModel, Community, Taste
from segue.strategies.grouped import Group, GroupedModel
from segue.strategies.settings import Count, NonNegative
from segue.strategies.sparse import Sparse, reciprocal, sum_by

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Neighbour(NamedTuple):
    user: str
    similarity: float


@dataclass(frozen=True, kw_only=True)
class UserKnn(Collaborative):
    name = "user-knn"

    similarity: Literal["cosine", "pearson"] = "cosine"
    neighbours: Count = 100
    shrink: NonNegative = 0.0  # a similarity that rests on n items is multiplied by n / (n + shrink)

    def fit_community(self, community: Community) -> Arrays:
        arrays = Strings.of(community.users).save("users") | Sparse.of(community.signed).save("members")
        arrays |= prefixed("weights", _Raters.fit(community.signed))
        for domain in community.columns.domains:
            own = community.signed[:, community.columns.spans[domain.name]]
            arrays[f"active/{domain.name}"] = np.diff(own.indptr) > 0
            if domain.ratings is not None and (ratings := domain.ratings.whole()).scale == "stars":
                stars = _Raters.fit(ratings.matrix()) | {"span": np.array(ratings.span)}
                arrays |= prefixed(f"stars/{domain.name}", stars)
        return arrays

    def open(self, catalogue: Catalogue, arrays: Arrays) -> UserKnnModel:
        return UserKnnModel(self.groups(catalogue), arrays, partial(_Model, self))


class _Raters:
    """Ratings by item, so that a person is compared only with those who rated something that they did."""

    @staticmethod
    def fit(ratings: csr_array[Any]) -> Arrays:
        exact = ratings.astype(np.float64)
        return Sparse.of(ratings.T.tocsr()).save("by_item") | {
            "means": exact.sum(axis=1) / np.maximum(np.diff(ratings.indptr), 1),  # 2.1
            "scales": reciprocal(np.sqrt(exact.multiply(exact).sum(axis=1))),
        }

    def __init__(self, settings: UserKnn, arrays: Arrays) -> None:
        self._settings = settings
        self._by_item = Sparse.load("by_item", arrays)
        self._means, self._scales = arrays["means"], arrays["scales"]

    def similarities(self, items: Ints, ratings: Floats) -> Floats:
        """Each member's similarity to a person with these ratings."""
        owners, members, theirs = self._by_item.entries(items)
        total = partial(sum_by, members.astype(np.intp), size=len(self._means))
        similarities: Floats
        if self._settings.similarity == "cosine":  # 2.4
            similarities = total((ratings / (np.linalg.norm(ratings) or 1))[owners] * theirs) * self._scales
        else:  # 2.3
            mine, theirs = (ratings - ratings.mean())[owners], theirs - self._means.take(members)
            similarities = total(mine * theirs) * reciprocal(np.sqrt(total(mine**2) * total(theirs**2)))
        if self._settings.shrink:
            common = np.bincount(members, minlength=len(self._means))
            similarities *= common / (common + self._settings.shrink)
        return similarities

    def agreements(self, items: Ints, ratings: Floats, members: Ints) -> Floats:
        """Items × members: the terms of each similarity's numerator."""
        if self._settings.similarity == "cosine":
            return ratings[:, None] * self._by_item.block(items, members)
        theirs = self._by_item.block(items, members, missing=np.nan) - self._means[members]
        return (ratings - ratings.mean())[:, None] * np.nan_to_num(theirs)

    def deviations(self, items: Ints, similarities: Floats) -> Floats:
        """How far above their own means the nearest raters of each item put it (2.2)."""
        owners, members, ratings = self._by_item.entries(items)
        weights = np.maximum(similarities, 0).take(members)
        count, lengths = self._settings.neighbours, self._by_item.rows.lengths(items)
        crowded = lengths > count
        for end, length in zip(lengths.cumsum()[crowded].tolist(), lengths[crowded].tolist(), strict=True):
            raters = weights[end - length : end]
            raters[raters.argpartition(-count)[:-count]] = 0
        above = sum_by(owners, weights * (ratings - self._means.take(members)), len(items))
        return above * reciprocal(sum_by(owners, weights, len(items)))


class _Model(CollaborativeModel):
    def __init__(self, strategy: UserKnn, group: Group, arrays: Arrays) -> None:
        super().__init__(strategy, group)
        self._settings = strategy
        self._members = Sparse.load("members", arrays)
        self._raters = _Raters(strategy, scoped("weights", arrays))
        self.users = Strings.load("users", arrays)
        self.stars = {
            domain.name: (_Raters(strategy, own), own["span"].tolist())
            for domain in group
            if (own := scoped(f"stars/{domain.name}", arrays))
        }
        # A neighbour who rates nothing in the domain asked about would only waste a place.
        self._active = {span.start: arrays[f"active/{name}"] for name, span in self.columns.spans.items()}

    def nearest(self, taste: Taste, span: slice) -> tuple[Ints, Floats]:
        if self._settings.similarity == "pearson" and not np.ptp(taste.weights):
            raise CannotServeError(
                "user-knn's Pearson correlation needs ratings that differ, and this profile's are all equal. "
                "Build it with similarity=cosine."
            )
        similarities = self._raters.similarities(taste.columns, taste.weights.astype(np.float64))
        members = ((similarities > 0) & self._active[span.start]).nonzero()[0]
        members = members[top_indices(similarities[members], self._settings.neighbours)]
        return members, similarities[members]

    def score_span(self, taste: Taste, span: slice) -> Floats:
        return self._members.combine(*self.nearest(taste, span), self.columns.size)[span]

    def terms(self, taste: Taste, columns: Ints) -> Floats:
        """A neighbour's vote is shared among the likes in the measure that each made them a neighbour."""
        span = next(span for span in self.columns.spans.values() if (columns < span.stop).all())
        members, similarities = self.nearest(taste, span)
        agreements = self._raters.agreements(taste.columns, taste.weights, members)
        shares = agreements * similarities * reciprocal(agreements.sum(axis=0))
        return shares @ self._members.block(members, columns)


class UserKnnModel(GroupedModel[_Model]):
    """Lists rank by the neighbours' summed weights, as the best predictions tend to rest on one rater."""

    def neighbours(self, query: Query) -> list[Neighbour]:
        """The members whose ratings in the domain make this person's list, nearest first."""
        model = self.of(query.domain)
        members, similarities = model.nearest(model.taste(query.profile), model.span(query.domain))
        return [
            Neighbour(model.users[m], s) for m, s in zip(members.tolist(), similarities.tolist(), strict=True)
        ]

    def predict(self, query: Query, items: Ints) -> Floats:
        """The stars that the person would give to items. Where no neighbour knows one, their own mean."""
        domain, profile = query.domain, query.profile
        stars = self.of(domain).stars.get(domain.name)
        if stars is None:
            raise CannotServeError(f"user-knn predicts star ratings, and {domain.name} has none.")
        given = (
            np.full(len(profile.nodes), np.nan) if profile.stars is None else profile.stars.astype(np.float64)
        )
        rated = domain.items_at(profile.nodes)
        known = (rated >= 0) & np.isfinite(given)
        if not known.any():
            raise CannotServeError(f"user-knn needs the person's own stars in {domain.name} to predict more.")
        raters, (low, high) = stars
        similarities = raters.similarities(rated[known], given[known])
        predicted: Floats = (given[known].mean() + raters.deviations(items, similarities)).clip(low, high)
        return predicted
