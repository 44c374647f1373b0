"""A random part of a community that keeps the shape of the whole (section 5.1.1)."""

import numpy as np

from segue.errors import CannotServeError
from segue.storage import Floats, Ints
from segue.storage.sparse import Matrix

DRAWS = 200


def statistics(lengths: Ints, items: int) -> Floats:
    """Ratings per item, ratings per member and density (5.4 to 5.6), from each member's count."""
    ratings, members = lengths.sum(), np.count_nonzero(lengths) or 1
    return np.array([ratings / items, ratings / members, ratings / (members * items)])


def sample(ratings: Matrix, *, members: int, items: int, tolerance: float, seed: int) -> Matrix:
    """The ratings that some members gave to some items. A size of 0 means all.

    Density is ratings per item divided by the number of members, so no smaller community can equal the
    whole in all three statistics. Each is held to its value at the sample's scale instead: ratings per
    item shrink with the share of members drawn, ratings per member with the share of items.
    """
    all_members, all_items = ratings.shape
    members, items = min(members or all_members, all_members), min(items or all_items, all_items)
    wanted = statistics(np.diff(ratings.indptr), all_items) * (members / all_members, items / all_items, 1)
    random = np.random.default_rng(seed)
    for _ in range(DRAWS):
        drawn = ratings[np.sort(random.choice(all_members, members, replace=False))]
        drawn.data *= (random.permutation(all_items) < items)[drawn.indices]
        drawn.eliminate_zeros()
        if np.allclose(statistics(np.diff(drawn.indptr), items), wanted, rtol=tolerance, atol=0):
            return drawn[np.diff(drawn.indptr) > 0]
    raise CannotServeError(
        f"markov drew {DRAWS} samples of {members:,} members and {items:,} items, and none kept the "
        f"community's statistics within {tolerance:.1%}. Build it with a larger sample or tolerance.",
        "bad-setting",
    )
