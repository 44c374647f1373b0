"""Laying later ratings over earlier ones, so that a member has one for each item."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from segue.domains.ratings import ItemRatings, Ratings, Scale, Span, no_verdict
from segue.storage import Ints, Ragged, Strings

_BEYOND_ANY_TIME = np.int64(1 << 60)  # more seconds than lie between any two ratings


def gather(
    users: Sequence[str], members: Ints, given: ItemRatings, size: int, scale: Scale, span: Span
) -> Ratings:
    """Ratings in order of member and item. `members` has a place in `users` for each one given."""
    by_pair = given._replace(items=members.astype(np.int64) << 32 | given.items)
    pairs, values, times = one_for_each(by_pair, scale, span)
    offsets = pairs.searchsorted(np.arange(len(users) + 1, dtype=np.int64) << 32)
    items = Ragged(offsets, pairs.astype(np.int32))
    return Ratings(Strings.of(users), items, values, times, size, scale, span)


def one_for_each(given: ItemRatings, scale: Scale, span: Span) -> ItemRatings:
    """Ratings in order of item. Repeated counts add up, and else the latest verdict, then the last, wins.

    The outcome is the same whether ratings are brought together at once or in stages.
    """
    items, values, times = ordered = given.take(given.items.argsort(kind="stable"))
    firsts = np.ones(len(items), bool)
    firsts[1:] = items[1:] != items[:-1]
    starts = firsts.nonzero()[0]
    if len(starts) == len(items):
        return ordered
    if scale == "counts":
        latest = None if times is None else np.maximum.reduceat(times, starts)
        return ItemRatings(items[starts], np.add.reduceat(values, starts), latest)
    rank = (values != no_verdict(scale, span)) * _BEYOND_ANY_TIME + (0 if times is None else times)
    is_best = rank == np.maximum.reduceat(rank, starts)[firsts.cumsum() - 1]
    return ordered.take(np.maximum.reduceat(np.arange(len(items)) * is_best, starts))


def merge(layers: Sequence[Ratings], size: int, *, timed: bool, places: Ints | None = None) -> Ratings:
    """Layers, the earliest first, as one with its users in order. `places` renumbers their items."""
    names = [list(layer.users) for layer in layers]
    users = sorted(dict.fromkeys(chain.from_iterable(names)))
    number_of = {user: number for number, user in enumerate(users)}
    members = [
        np.array([number_of[user] for user in own], np.int32).repeat(layer.items.lengths())
        for own, layer in zip(names, layers, strict=True)
    ]
    items = np.concatenate([layer.items.values for layer in layers])
    given = ItemRatings(
        items if places is None else places[items],
        np.concatenate([layer.values for layer in layers]),
        np.concatenate([times_of(layer) for layer in layers]),
    )
    merged = gather(users, np.concatenate(members), given, size, layers[0].scale, layers[0].span)
    return merged if timed else replace(merged, times=None)


def times_of(ratings: Ratings) -> Ints:
    return np.zeros(len(ratings.values), np.int64) if ratings.times is None else ratings.times
