"""Learning from people who rated in two domains of one community.

The links give each source item a taste in the target's space. Shared members show how far off that is:
first as one linear correction, then item by item, each shrunk by how few members stand behind it.
"""

from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from segue.domains import Shard, Shards
from segue.storage import Floats
from segue.strategies.bridge.model import size_scale
from segue.strategies.bridge.sums import add_up

DAMPING = 0.55  # scores are logarithms, so the full first-order taste would overshoot
LINEAR_SHRINKAGE = 1500  # members that it takes to trust the linear correction halfway
ITEM_SHRINKAGE = 20  # likewise for one item's


def correct(source: Shards, target: Shards, tastes: Floats, places: Floats, target_places: Floats) -> Floats:
    """Better `tastes`, one for each source item, given the source's and the target's item places."""
    count = max(len(source.shards), len(target.shards))
    pairs = [
        (source.shards[n % len(source.shards)], target.shards[n % len(target.shards)]) for n in range(count)
    ]

    spread, errors, members = add_up(
        source.mapper(partial(_linear_sums, tastes, target_places, places), pairs)
    )
    if not members:
        return tastes
    ridge = LINEAR_SHRINKAGE * (np.trace(spread) / members / len(spread) + 1e-9)
    tastes = tastes + places @ np.linalg.solve(spread + ridge * np.eye(len(spread)), errors).astype(
        np.float32
    )
    errors, support = add_up(source.mapper(partial(_item_sums, tastes, target_places), pairs))
    corrected: Floats = (tastes + errors / (support + ITEM_SHRINKAGE)[:, None]).astype(np.float32)
    return corrected


def _errors(
    tastes: Floats, target_places: Floats, pair: tuple[Shard, Shard]
) -> tuple[csr_array[Any], Floats]:
    """The shared members' source profiles, and how far their taste in the target is from that expected."""
    source, target = (shard.load() for shard in pair)
    rows = {user: row for row, user in enumerate(target.users)}
    matches = np.array([rows.get(user, -1) for user in source.users], np.int64)
    profiles = as_profiles(source.signed()[(matches >= 0).nonzero()[0]])
    # The places are white, so to first order the mean place of a person's likes is their taste.
    theirs = target.signed()[matches[matches >= 0]]
    observed = theirs @ target_places / np.maximum(abs(theirs).sum(axis=1), 1)[:, None]
    return profiles, DAMPING * observed - profiles @ tastes


def as_profiles(ratings: csr_array[Any]) -> csr_array[Any]:
    """Scale members' rows, in place, as a query's weights are scaled."""
    ratings.data *= size_scale(abs(ratings).sum(axis=1)).repeat(np.diff(ratings.indptr))
    return ratings


def _linear_sums(
    tastes: Floats, target_places: Floats, places: Floats, pair: tuple[Shard, Shard]
) -> tuple[Floats, Floats, int]:
    profiles, errors = _errors(tastes, target_places, pair)
    positions = (profiles @ places).astype(np.float64)
    return positions.T @ positions, positions.T @ errors, len(errors)


def _item_sums(tastes: Floats, target_places: Floats, pair: tuple[Shard, Shard]) -> tuple[Floats, Floats]:
    profiles, errors = _errors(tastes, target_places, pair)
    # Weighting by the whole profile's mass keeps the corrections of a member's items from adding up too far.
    return profiles.T @ errors, abs(profiles).T @ abs(profiles).sum(axis=1)
