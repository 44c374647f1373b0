"""Learning from people who rated in two domains of one community.

Descriptions give each source item a taste in the target's space. Shared members show how far off that is:
first as one linear correction, then item by item, each shrunk by how few members stand behind it.
"""

from functools import partial

import numpy as np

from segue.domains import Shard, Shards
from segue.domains.ratings import add_up
from segue.storage import Floats
from segue.storage.sparse import Matrix
from segue.strategies.bridge import Bridge


def correct(
    source: Shards, target: Shards, tastes: Floats, places: Floats, target_places: Floats, settings: Bridge
) -> Floats:
    """Better `tastes`, one for each source item, given the source's and the target's item places."""
    count = max(len(source.shards), len(target.shards))
    pairs = [
        (source.shards[n % len(source.shards)], target.shards[n % len(target.shards)]) for n in range(count)
    ]
    # Scores are logarithms, so the full first-order taste would overshoot.
    target_places = target_places * settings.guess

    spread, errors, members = add_up(
        source.mapper(partial(_linear_sums, tastes, target_places, places), pairs)
    )
    if not spread.any():
        return tastes
    doubt = settings.many * np.trace(spread) / members / len(spread)
    tastes = tastes + places @ np.linalg.solve(spread + doubt * np.eye(len(spread)), errors)
    errors, support = add_up(source.mapper(partial(_item_sums, tastes, target_places), pairs))
    corrected: Floats = (tastes + errors / (support + settings.few)[:, None]).astype(np.float32)
    return corrected


def _errors(tastes: Floats, target_places: Floats, pair: tuple[Shard, Shard]) -> tuple[Matrix, Floats]:
    """The shared members' source profiles, and how far their taste in the target is from that expected."""
    source, target = (shard.load() for shard in pair)
    rows = {user: row for row, user in enumerate(target.users)}
    matches = np.array([rows.get(user, -1) for user in source.users], np.int64)
    profiles = _as_shares(source.signed()[(matches >= 0).nonzero()[0]])
    # The places are white, so to first order the mean place of a person's likes is their taste.
    observed = _as_shares(target.signed()[matches[matches >= 0]]) @ target_places
    return profiles, observed - profiles @ tastes


def _as_shares(ratings: Matrix) -> Matrix:
    """Scale members' rows, in place, as a query's weights are scaled."""
    ratings.data /= abs(ratings).sum(axis=1).clip(min=1).repeat(np.diff(ratings.indptr))
    return ratings


def _linear_sums(
    tastes: Floats, target_places: Floats, places: Floats, pair: tuple[Shard, Shard]
) -> tuple[Floats, Floats, int]:
    profiles, errors = _errors(tastes, target_places, pair)
    positions = (profiles @ places).astype(np.float64)
    return positions.T @ positions, positions.T @ errors, len(errors)


def _item_sums(tastes: Floats, target_places: Floats, pair: tuple[Shard, Shard]) -> tuple[Floats, Floats]:
    profiles, errors = _errors(tastes, target_places, pair)
    return profiles.T @ errors, abs(profiles).sum(axis=0).astype(np.float32)
