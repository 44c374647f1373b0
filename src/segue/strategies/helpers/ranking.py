"""Reading an order out of scores, and writing one back in, for strategies that reorder others' lists."""

import numpy as np

from segue.storage import Floats, Ints, top_indices
from segue.strategies.base import Query


def best(scores: Floats, count: int) -> Ints:
    """The best items. Those with the lowest score are no suggestion, nor are any filtered out as -inf."""
    top = top_indices(scores, count)
    lowest = float(scores.min(where=scores > -np.inf, initial=np.inf))
    return top[scores[top] > lowest]


def best_unseen(scores: Floats, query: Query, count: int) -> Ints:
    """`best`, without the profile's own items."""
    own = query.domain.items_at(query.profile.nodes)
    top = best(scores, count + len(own))
    return top[~np.isin(top, own)][:count]


def promote(scores: Floats, items: Ints) -> Floats:
    """New scores with these items first, in this order. The others keep their scores."""
    promoted = scores.astype(np.float64)
    if len(items):
        highest = promoted.max()
        promoted[items] = highest + (abs(highest) or 1) * np.arange(len(items), 0, -1) / len(items)
    return promoted
