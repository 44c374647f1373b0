"""Choosing test users and taking them out of a community, shard by shard."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from hashlib import blake2b
from itertools import chain, compress

import numpy as np

from segue.domains import Domain, Profile, Ratings, Shard, Shards
from segue.errors import SegueError
from segue.evaluation.settings import FOLDS, Settings
from segue.storage import Ints, Mask, Ragged, Strings

Test = Callable[[Ratings], Mask]
"""Says which members of a shard qualify. It must pickle, since shards may be read on a cluster."""


class UntestableError(SegueError):
    """A domain lacks the ratings, times or members that a protocol needs."""


def community_of(domain: Domain) -> Shards:
    if domain.ratings is None:
        raise UntestableError(f"{domain.name} has no ratings to test against.", "no-ratings")
    return domain.ratings


def seed_of(user: str, seed: int) -> int:
    """A user's random number. It depends on the id alone, not on the order of rows or the sharding."""
    return int.from_bytes(blake2b(f"{seed}:{user}".encode(), digest_size=8).digest())


def generator_of(user: str, settings: Settings) -> np.random.Generator:
    """A member's own random numbers, so that their case is the same whoever else is tested."""
    return np.random.default_rng(seed_of(user, settings.seed))


def choose(users: Iterable[str], settings: Settings) -> list[str]:
    ordered = sorted(users, key=partial(seed_of, seed=settings.seed))
    return ordered[settings.fold :: FOLDS][: settings.users]


def count_by_member(ratings: Ratings, counted: Mask) -> Ints:
    return np.bincount(ratings.items.owners()[counted], minlength=len(ratings.items))


def like_at_least(count: int, ratings: Ratings) -> Mask:
    return count_by_member(ratings, ratings.weights() > 0) >= count


def qualifying(domain: Domain, test: Test) -> list[str]:
    return list(chain.from_iterable(community_of(domain).map(partial(_qualifying, test))))


def _qualifying(test: Test, shard: Shard) -> list[str]:
    ratings = shard.load()
    return list(compress(ratings.users, test(ratings)))


def tested(domain: Domain, test: Test, settings: Settings) -> dict[str, Ratings]:
    """The test users among the members who qualify, with their ratings."""
    return ratings_of(domain, choose(qualifying(domain, test), settings))


def ratings_of(domain: Domain, users: Sequence[str]) -> dict[str, Ratings]:
    """Each of these members' ratings, as a community of one."""
    found = Ratings.join(list(community_of(domain).map(partial(_only, frozenset(users)))))
    rows = {user: row for row, user in enumerate(found.users)}
    return {user: _member(found, rows[user]) for user in users}


def _only(users: Collection[str], shard: Shard) -> Ratings:
    ratings = shard.load()
    return select(ratings, given_by(ratings, users))


def given_by(ratings: Ratings, users: Collection[str]) -> Mask:
    return np.array([user in users for user in ratings.users], bool).repeat(ratings.items.lengths())


def _member(ratings: Ratings, row: int) -> Ratings:
    own, user = ratings.of_member(row), Strings.of([ratings.users[row]])
    items = Ragged(np.array([0, len(own.items)]), own.items)
    return replace(ratings, users=user, items=items, values=own.values, times=own.times)


def select(ratings: Ratings, kept: Mask) -> Ratings:
    """Some of the ratings, without the members who are left with none."""
    lengths = count_by_member(ratings, kept)
    return replace(
        ratings,
        users=Strings.of(compress(ratings.users, lengths.tolist())),
        items=Ragged(np.concatenate([[0], lengths[lengths > 0].cumsum()]), ratings.items.values[kept]),
        values=ratings.values[kept],
        times=None if ratings.times is None else ratings.times[kept],
    )


def as_profile(domain: Domain, member: Ratings) -> Profile:
    """One member's ratings as a stranger's profile. Weights come from these ratings alone."""
    stars = member.values if member.scale == "stars" else None
    return Profile(domain.nodes[member.items.values].astype(np.intp), member.weights(), stars, member.times)
