"""A community's ratings, held in shards so that no step needs them all at once."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar

import numpy as np

from segue.storage import Floats, Ints, Ragged, Strings

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Scale = Literal["likes", "stars", "counts"]
T = TypeVar("T")

NO_VERDICT = 0.25
"""Among likes, the value of a view or a purchase: a like, unless the person has said otherwise."""
INDIFFERENT = 0.5
"""The share of the top of a scale at which stars turn from dislike to like."""
FULL_LIKE = 0.8
"""The share from which they are a plain like: people differ more in how they use the top than in taste."""


def star_weights(shares: Floats) -> Floats:
    """Ratings, as shares of the top of their scale, as weights from -1 to 1. Three stars of five is 1/3."""
    return np.clip((shares - INDIFFERENT) / (FULL_LIKE - INDIFFERENT), -1, 1)


def weigh(values: Floats, offsets: Ints, scale: Scale, span: tuple[float, float]) -> Floats:
    """Some people's ratings, laid end to end between `offsets`, as weights from -1 to 1.

    Likes are 1, and anything at or below zero is a dislike. Play counts are logarithms relative to the
    person's own favourite, so a heavy listener counts as one person.
    """
    if scale == "stars":
        low, top = span
        bottom = min(low, 0)
        shares = (values - bottom) / (top - bottom) if top > bottom else np.ones_like(values)
        return star_weights(shares).astype(np.float32)
    if scale == "counts":
        plays, lengths = np.log1p(np.maximum(values, 0)), np.diff(offsets)
        most = np.maximum.reduceat(plays, offsets[:-1][lengths > 0])
        return (plays / np.maximum(most, 1e-9).repeat(lengths[lengths > 0])).astype(np.float32)
    return np.where(values > 0, np.float32(1), np.float32(-1))


@dataclass(frozen=True)
class Ratings:
    """All the ratings of some members. `items` has a sorted row of distinct items for each member."""

    users: Strings
    items: Ragged
    values: Floats  # as given, one for each of `items.values`
    times: Ints | None  # Unix seconds, likewise
    size: int  # items in the domain
    scale: Scale = "likes"
    span: tuple[float, float] = (0.0, 1.0)  # the ends of the whole domain's scale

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

    def load(self) -> Ratings:
        """Ratings in memory are their own `Shard`."""
        return self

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


class Shard(Protocol):
    """Some members' ratings, wherever they lie. A shard on disk is small to send to a worker."""

    def load(self) -> Ratings: ...


Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]
"""Like the built-in `map`, in order. A cluster supplies one that runs on its workers."""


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

    def whole(self) -> Ratings:
        """Every rating in this process's memory, for strategies that cannot work shard by shard."""
        return Ratings.join([shard.load() for shard in self.shards])
