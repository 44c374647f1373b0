"""The steps from a profile to the best items, for one profile or for a block of them."""

from collections.abc import Sequence

import numpy as np

from segue.domains import Catalogue, Domain, Profile
from segue.errors import CannotServeError, Note
from segue.matching import Matcher
from segue.recommender.request import Request
from segue.recommender.rules import Rules, freshest
from segue.storage import Floats, Ints, Ranked, top_indices, top_of_rows
from segue.strategies import DEFAULT_ADVENTURE, Model, Query, diversify

_BLOCK_SCORES = 1 << 20  # scores held at once when ranking many profiles: about one processor cache


class Plan:
    """All of a request that does not depend on whose taste it is. A batch works it out only once."""

    def __init__(
        self, request: Request, domain: Domain, model: Model, catalogue: Catalogue, matcher: Matcher
    ) -> None:
        self.request, self.domain, self.model = request, domain, model
        self._catalogue = catalogue
        self.notes = _unheeded(request, model)
        self._rules = None
        if Rules.any_in(request):
            self._rules = Rules(request, domain, catalogue, matcher)
            self.notes += self._rules.notes

    def query(self, profile: Profile) -> Query:
        request = self.request
        return Query(self.domain, profile, request.adventure, request.attributes or {}, request.tags)

    def best(self, query: Query, scores: Floats) -> tuple[Ints, Floats]:
        """The best items and their scores. This overwrites `scores`."""
        request, profile = self.request, query.profile
        if seen := [item for item in self.domain.items_at(profile.nodes).tolist() if item >= 0]:
            scores[seen] = -np.inf
        if self._rules:
            self._rules.apply(scores)
        if request.diversity:
            scores = diversify(scores, query, self._catalogue, strength=request.diversity)
        if profile.ignored:
            items = freshest(scores, request.top, self.domain, profile.ignored)
        else:
            items = top_indices(scores, request.top)
        return items, scores.take(items)

    def best_for_each(self, queries: Sequence[Query]) -> Ranked:
        """`best` as a row for each query. One that the model cannot serve gets an empty row."""
        size = max(1, _BLOCK_SCORES // len(self.domain))
        blocks = [self._best_in_block(queries[at : at + size]) for at in range(0, len(queries), size)]
        return Ranked(np.concatenate([b.items for b in blocks]), np.concatenate([b.scores for b in blocks]))

    def _best_in_block(self, queries: Sequence[Query]) -> Ranked:
        try:
            scores = self.model.score_many(queries)
        except CannotServeError:
            scores = np.stack([self._score_or_nothing(query) for query in queries])
        rows = np.arange(len(queries)).repeat([len(query.profile.nodes) for query in queries])
        seen = self.domain.items_at(np.concatenate([query.profile.nodes for query in queries]))
        scores[rows[seen >= 0], seen[seen >= 0]] = -np.inf
        if self._rules:
            self._rules.apply(scores)
        if strength := self.request.diversity:
            pairs = zip(scores, queries, strict=True)
            scores = np.stack([diversify(*pair, self._catalogue, strength=strength) for pair in pairs])
        return top_of_rows(scores, self.request.top)

    def _score_or_nothing(self, query: Query) -> Floats:
        try:
            return self.model.score(query)
        except CannotServeError:
            return np.full(len(self.domain), -np.inf, np.float32)


def _unheeded(request: Request, model: Model) -> list[str]:
    """A note for each option that was given, but that only other strategies read."""
    if request.adventure == DEFAULT_ADVENTURE and not request.tags and not request.attributes:
        return []
    given = {
        "adventure": request.adventure != DEFAULT_ADVENTURE,
        "tags": request.tags,
        "attributes": request.attributes,
    }
    unread = [option for option, value in given.items() if value and option not in model.reads]
    return [
        Note(f"{request.strategy} takes no account of {option}.", "unheeded", option=option)
        for option in unread
    ]
