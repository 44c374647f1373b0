"""A community's ratings, held in shards so that no step needs them all at once."""

from __future__ import annotations

import zlib
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from itertools import chain
from operator import add
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeVar

import numpy as np

from segue.storage import Arrays, Floats, Ints, Mask, Part, Ragged, Snapshot, Strings
from segue.storage.threads import Mapper

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Scale = Literal["likes", "stars", "counts"]
Span = tuple[float, float]
"""The lowest rating of a domain, and the top of its scale."""
T = TypeVar("T")

NO_VERDICT = 0.25
"""Among likes, the value of a view or a purchase: a like, unless the person has said otherwise."""
INDIFFERENT = 0.5
"""The share of the top of a scale at which stars turn from dislike to like."""
FULL_LIKE = 0.8
"""The share from which they are a plain like: people differ more in how they use the top than in taste."""
USUAL_TOPS = (5, 10, 20, 100)  # of scales of stars
MOST_SHARDS = 4096
LARGEST_RATING = 1e20  # so that sums of them fit in 32-bit floats


def star_weights(shares: Floats) -> Floats:
    """Ratings, as shares of the top of their scale, as weights from -1 to 1. Three stars of five is 1/3."""
    return np.minimum(np.maximum((shares - INDIFFERENT) / (FULL_LIKE - INDIFFERENT), -1), 1)


def _ends(span: Span) -> tuple[float, float]:
    """Stars start from 0, unless some are negative."""
    lowest, top = span
    return min(lowest, 0), top


@cache
def no_verdict(scale: Scale, span: Span) -> float:
    """The value of an event that has no rating: one play, or else a like that any real rating overrules.

    Among stars it lies just above the least full like, where no real rating does.
    """
    if scale != "stars":
        return 1.0 if scale == "counts" else NO_VERDICT
    bottom, top = _ends(span)
    return float(np.nextafter(np.float32(bottom + FULL_LIKE * (top - bottom)), np.float32(np.inf)))


def off_scale(value: float, scale: Scale, span: Span) -> str:
    """Why a value cannot join a domain's ratings, if it cannot."""
    bottom, top = _ends(span)
    if scale == "stars" and not bottom <= value <= top:
        return f"the rating {value:g} is off the domain's scale, which runs from {bottom:g} to {top:g}."
    return f"the count {value:g} is negative." if scale == "counts" and value < 0 else ""


def shard_of(user: str, shards: int) -> int:
    return zlib.crc32(user.encode()) % shards


def shard_parts(snapshot: Snapshot, key: str) -> list[Part]:
    """The shards that are stored under a key, in order."""
    return [snapshot.open(f"{key}/{number}") for number in range(len(snapshot.under(key)))]


def weigh(values: Floats, offsets: Ints, scale: Scale, span: Span) -> Floats:
    """Some people's ratings, laid end to end between `offsets`, as weights from -1 to 1.

    Likes are 1, and anything at or below zero is a dislike. Play counts are logarithms relative to the
    person's own favourite, so a heavy listener counts as one person.
    """
    if scale == "stars":
        bottom, top = _ends(span)
        shares = (values - bottom) / (top - bottom) if top > bottom else np.ones_like(values)
        return star_weights(shares).astype(np.float32)
    if scale == "counts":
        plays, lengths = np.log1p(np.maximum(values, 0)), np.diff(offsets)
        most = np.maximum.reduceat(plays, offsets[:-1][lengths > 0])
        return (plays / np.maximum(most, 1e-9).repeat(lengths[lengths > 0])).astype(np.float32)
    return np.where(values > 0, np.float32(1), np.float32(-1))


class ItemRatings(NamedTuple):
    """Some ratings, without who gave them."""

    items: Ints
    values: Floats
    times: Ints | None

    def take(self, places: Ints | slice) -> ItemRatings:
        times = None if self.times is None else self.times[places]
        return ItemRatings(self.items[places], self.values[places], times)


@dataclass(frozen=True)
class Ratings:
    """All the ratings of some members. `items` has a sorted row of distinct items for each member."""

    users: Strings
    items: Ragged
    values: Floats  # as given, one for each of `items.values`
    times: Ints | None  # Unix seconds, likewise
    size: int  # items in the domain
    scale: Scale = "likes"
    span: Span = (0.0, 1.0)

    @classmethod
    def join(cls, shards: Sequence[Ratings]) -> Ratings:
        first = shards[0]
        if len(shards) == 1:
            return first
        lengths = np.concatenate([[0], *(shard.items.lengths() for shard in shards)])
        times = [shard.times for shard in shards if shard.times is not None]
        return cls(
            Strings.of(chain.from_iterable(shard.users for shard in shards)),
            Ragged(lengths.cumsum(), np.concatenate([shard.items.values for shard in shards])),
            np.concatenate([shard.values for shard in shards]),
            np.concatenate(times) if times else None,
            first.size,
            first.scale,
            first.span,
        )

    @classmethod
    def open(cls, arrays: Arrays, size: int, scale: Scale, span: Span) -> Ratings:
        users, items = Strings.load("users", arrays), Ragged.load("items", arrays)
        return cls(users, items, arrays["values"], arrays.get("times"), size, scale, span)

    def save(self) -> Arrays:
        arrays = self.users.save("users") | self.items.save("items") | {"values": self.values}
        return arrays if self.times is None else arrays | {"times": self.times}

    def load(self) -> Ratings:
        """Ratings in memory are their own `Shard`."""
        return self

    def member(self, user: str) -> int | None:
        """A user's row, where the users are in order, as stored ones are."""
        member = bisect_left(self.users, user)
        return member if member < len(self.users) and self.users[member] == user else None

    def of_member(self, member: int) -> ItemRatings:
        own = slice(*self.items.offsets[member : member + 2].tolist())
        return ItemRatings(self.items.values, self.values, self.times).take(own)

    def select(self, members: Mask) -> Ratings:
        """The ratings of some of the members."""
        if members.all():
            return self
        offsets, kept = _selected(self.items.offsets, members)
        name_offsets, letters = _selected(self.users.offsets, members)
        return replace(
            self,
            users=Strings(name_offsets, self.users.text[letters]),
            items=Ragged(offsets, self.items.values[kept]),
            values=self.values[kept],
            times=None if self.times is None else self.times[kept],
        )

    def shard_numbers(self, shards: int) -> Ints:
        """Where each member would lie among so many shards."""
        return np.array([shard_of(user, shards) for user in self.users], np.int32)

    def split(self, shards: int) -> list[Ratings]:
        numbers = self.shard_numbers(shards)
        return [self.select(numbers == number) for number in range(shards)]

    def weights(self) -> Floats:
        """Each rating as a signed weight, on the same footing as a profile's."""
        return weigh(self.values, self.items.offsets, self.scale, self.span)

    def matrix(self) -> csr_array[Any]:
        """Members × items, with the values as given."""
        return self.items.matrix(self.size, self.values)

    def signed(self) -> csr_array[Any]:
        """Members × items, with `weights` as values."""
        return self.items.matrix(self.size, self.weights())

    def likes(self) -> Ints:
        """How many of these members like each item."""
        return np.bincount(self.items.values[self.weights() > 0], minlength=self.size)


def _selected(offsets: Ints, rows: Mask) -> tuple[Ints, Mask]:
    """The offsets of some rows alone, and which entries are theirs."""
    lengths = np.diff(offsets)
    return np.append(0, lengths[rows].cumsum()), rows.repeat(lengths)


class Shard(Protocol):
    """Some members' ratings, wherever they lie. A shard on disk is small to send to a worker."""

    def load(self) -> Ratings: ...


class Totals(NamedTuple):
    likes: Ints  # by item
    members: int
    ratings: int


def _totals_of(shard: Shard) -> Totals:
    ratings = shard.load()
    return Totals(ratings.likes(), len(ratings.users), len(ratings.values))


@dataclass(frozen=True)
class Shards:
    """A whole community, in one or more shards.

    Their number is a power of two, and a member lies in shard `crc32(id) % len(shards)`, so that two
    domains of one community line up shard by shard.
    """

    shards: Sequence[Shard]
    mapper: Mapper = map

    def map(self, function: Callable[[Shard], T]) -> Iterable[T]:
        return self.mapper(function, self.shards)

    def totals(self) -> Totals:
        return Totals(*add_up(self.map(_totals_of)))

    def whole(self) -> Ratings:
        """Every rating in this process's memory, for strategies that cannot work shard by shard."""
        return Ratings.join([shard.load() for shard in self.shards])


def add_up(reports: Iterable[tuple[Any, ...]]) -> tuple[Any, ...]:
    """The sum of each field that shards report. Only one report is held at a time."""
    return reduce(lambda total, report: tuple(map(add, total, report)), reports)
