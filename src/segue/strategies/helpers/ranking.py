"""Reading an order out of a profile or of scores, and writing one back in."""

import numpy as np

from segue.domains import Domain, Profile
from segue.storage import Floats, Ints, top_indices
from segue.strategies.base import Query


def liked_part(profile: Profile) -> Profile:
    """The profile without its dislikes, strongest like first, for strategies that have no use for them."""
    order = top_indices(profile.weights, int(np.count_nonzero(profile.weights > 0)))
    return Profile(profile.nodes[order], profile.weights[order])


def own_items(domain: Domain, profile: Profile) -> Ints:
    items = domain.items_at(profile.nodes)
    return items[items >= 0]


def suggestions(scores: Floats, count: int) -> Ints:
    """The best items, but for those that share the lowest score, about which a strategy knows nothing."""
    top = top_indices(scores, count)
    lowest = float(scores.min(where=scores > -np.inf, initial=np.inf))
    return top[scores[top] > lowest]


def new_suggestions(scores: Floats, query: Query, count: int) -> Ints:
    """`suggestions`, without the profile's own items."""
    own = own_items(query.domain, query.profile)
    top = suggestions(scores, count + len(own))
    return top[~np.isin(top, own)][:count]


def promote(scores: Floats, items: Ints) -> Floats:
    """New scores with these items first, in this order. The others keep their scores."""
    promoted = scores.astype(np.float64)
    if len(items):
        highest = promoted.max()
        promoted[items] = highest + (abs(highest) or 1) * np.arange(len(items), 0, -1) / len(items)
    return promoted
