"""Choosing test users and taking them out of a community, shard by shard."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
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
        raise UntestableError(f"{domain.name} has no ratings to test against. Choose a domain that has some.")
    return domain.ratings


def lot(user: str, seed: int) -> int:
    """A user's random number. It depends on the id alone, not on the order of rows or the sharding."""
    return int.from_bytes(blake2b(f"{seed}:{user}".encode(), digest_size=8).digest())


def choose(users: Iterable[str], settings: Settings) -> list[str]:
    ordered = sorted(users, key=partial(lot, seed=settings.seed))
    return ordered[settings.fold :: FOLDS][: settings.users]


def owners(ratings: Ratings) -> Ints:
    """The member behind each rating."""
    return np.arange(len(ratings.items)).repeat(ratings.items.lengths())


def count_by_member(ratings: Ratings, counted: Mask) -> Ints:
    return np.bincount(owners(ratings)[counted], minlength=len(ratings.items))


def like_at_least(count: int, ratings: Ratings) -> Mask:
    return count_by_member(ratings, ratings.weights() > 0) >= count


def qualifying(domain: Domain, test: Test) -> list[str]:
    return list(chain.from_iterable(community_of(domain).map(partial(_qualifying, test))))


def _qualifying(test: Test, shard: Shard) -> list[str]:
    ratings = shard.load()
    return list(compress(ratings.users, test(ratings)))


def ratings_of(domain: Domain, users: Sequence[str]) -> list[Ratings]:
    """Each of these members' ratings, as a community of one."""
    found = Ratings.join(list(community_of(domain).map(partial(_only, frozenset(users)))))
    rows = {user: row for row, user in enumerate(found.users)}
    return [_member(found, rows[user]) for user in users]


def _only(users: Collection[str], shard: Shard) -> Ratings:
    ratings = shard.load()
    return select(ratings, _among(ratings, users)[owners(ratings)])


def _among(ratings: Ratings, users: Collection[str]) -> Mask:
    return np.array([user in users for user in ratings.users], bool)


def _member(ratings: Ratings, row: int) -> Ratings:
    start, end = ratings.items.offsets[row : row + 2]
    return replace(
        ratings,
        users=Strings.of([ratings.users[row]]),
        items=Ragged(np.array([0, end - start]), ratings.items[row]),
        values=ratings.values[start:end],
        times=None if ratings.times is None else ratings.times[start:end],
    )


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


@dataclass(frozen=True)
class Hidden:
    """What training may not see."""

    users: frozenset[str]
    items: Mask | None = None
    since: int | None = None  # ratings from this time on, and those with no time


@dataclass(frozen=True)
class _TrainingShard:
    """Filtered once, since fitting reads a shard many times, and sent to a worker without the result."""

    shard: Shard
    hidden: Hidden

    def load(self) -> Ratings:
        return self._ratings

    def __reduce__(self) -> tuple[type["_TrainingShard"], tuple[Shard, Hidden]]:
        return type(self), (self.shard, self.hidden)

    @cached_property
    def _ratings(self) -> Ratings:
        ratings, hidden = self.shard.load(), self.hidden
        kept = ~_among(ratings, hidden.users)[owners(ratings)]
        if hidden.items is not None:
            kept &= ~hidden.items[ratings.items.values]
        if hidden.since is not None and ratings.times is not None:
            kept &= (ratings.times != 0) & (ratings.times < hidden.since)
        return select(ratings, kept)


def without(domain: Domain, hidden: Hidden) -> Domain:
    """The domain with no trace of what is hidden in its ratings, its counts or its users' attributes."""
    if domain.ratings is None:
        return domain
    shards = replace(
        domain.ratings, shards=[_TrainingShard(shard, hidden) for shard in domain.ratings.shards]
    )
    likes, members, ratings = zip(*shards.map(_totals), strict=True)
    if not sum(ratings):
        raise UntestableError(f"{domain.name} has too few ratings: none would be left to learn from.")
    return replace(
        domain,
        ratings=shards,
        likes=np.sum(likes, axis=0),
        about=replace(domain.about, members=sum(members), ratings=sum(ratings)),
        attributes={user: facts for user, facts in domain.attributes.items() if user not in hidden.users},
    )


def _totals(shard: Shard) -> tuple[Ints, int, int]:
    ratings = shard.load()
    return ratings.likes(), len(ratings.users), len(ratings.values)
