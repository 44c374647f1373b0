"""From scores to the best items, for one profile or for a block of them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from segue.domains import Domain
from segue.errors import CannotServeError
from segue.storage import Floats, Ints, Mask, top_indices
from segue.strategies import Model, Query

PATIENCE = 2  # showings that a result may be ignored before it starts to give way
_GROUPS = 4  # in `_best_of_rows`, groups of columns for each item wanted


class Ranked(NamedTuple):
    """A row for each profile, best first. A row that runs out is filled with item -1."""

    items: Ints
    scores: Floats


def best(scores: Floats, top: int) -> Ints:
    """The best items, without those ruled out by a score of minus infinity."""
    items = top_indices(scores, top)
    return items if len(items) and scores[items[-1]] > -np.inf else items[scores[items] > -np.inf]


def freshest(scores: Floats, top: int, domain: Domain, ignored: Mapping[int, int]) -> Ints:
    """As `best`, but each showing past `PATIENCE` that was ignored moves an item half a page down."""
    items = best(scores, top + len(ignored))
    showings = np.array([ignored.get(node, 0) for node in domain.nodes[items].tolist()])
    places = np.arange(len(items)) + np.maximum(showings - PATIENCE, 0) * (top + 1) / 2
    chosen: Ints = items[places.argsort(kind="stable")[:top]]
    return chosen


def rank_block(model: Model, queries: Sequence[Query], top: int, allowed: Mask) -> Ranked:
    """Rank one domain for each query. A query that the model cannot serve gets an empty row."""
    domain = queries[0].domain
    try:
        scores = model.score_many(queries)
    except CannotServeError:
        scores = np.stack([_score_or_nothing(model, query) for query in queries])
    rows = np.arange(len(queries)).repeat([len(query.profile.nodes) for query in queries])
    seen = domain.items_at(np.concatenate([query.profile.nodes for query in queries]))
    scores[rows[seen >= 0], seen[seen >= 0]] = -np.inf
    scores[:, (~allowed).nonzero()[0]] = -np.inf
    return _best_of_rows(scores, min(top, len(domain)))


def _score_or_nothing(model: Model, query: Query) -> Floats:
    try:
        return model.score(query)
    except CannotServeError:
        return np.full(len(query.domain), -np.inf, np.float32)


def _best_of_rows(scores: Floats, top: int) -> Ranked:
    """`best` for every row at once.

    Split the columns into groups and take each group's maximum. The `top`-th largest of those is a
    floor for the row's best, and few other scores reach it, so only those few need sorting.
    """
    size, width = scores.shape
    groups = min(width, max(_GROUPS * top, 256))
    peaks = scores[:, : width - width % groups].reshape(size, -1, groups).max(axis=1)
    floor = np.maximum(np.partition(peaks, groups - top)[:, groups - top], np.finfo(scores.dtype).min)
    rows, items = np.divmod(np.flatnonzero(scores >= floor[:, None]), width)
    values = scores[rows, items]
    order = np.lexsort((-values, rows))
    places = np.arange(len(rows)) - rows.searchsorted(np.arange(size))[rows]
    kept = places < top
    ranked = Ranked(np.full((size, top), -1, np.int32), np.full((size, top), -np.inf, scores.dtype))
    ranked.items[rows[kept], places[kept]] = items[order[kept]]
    ranked.scores[rows[kept], places[kept]] = values[order[kept]]
    return ranked
