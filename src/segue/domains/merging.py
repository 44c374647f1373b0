"""Laying later ratings over earlier ones, so that a member has one for each item."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from segue.domains.ratings import Ratings, Scale, no_verdict
from segue.storage import Floats, Ints, Ragged, Strings


class Rows(NamedTuple):
    """Ratings in any order, perhaps with repeats. `members` are places in a list of users."""

    members: Ints
    items: Ints
    values: Floats
    times: Ints | None


def gather(users: Sequence[str], rows: Rows, size: int, scale: Scale, span: tuple[float, float]) -> Ratings:
    """Sort by member and item. Repeated counts add up, and else the latest verdict, then the last, wins."""
    pairs = rows.members.astype(np.int64) << 32 | rows.items
    values, times = rows.values, rows.times
    if (pairs[1:] < pairs[:-1]).any():
        order = pairs.argsort(kind="stable")
        pairs, values, times = pairs[order], values[order], None if times is None else times[order]
    firsts = np.diff(pairs, prepend=-1) != 0
    if not firsts.all():
        starts = firsts.nonzero()[0]
        if scale == "counts":
            values = np.add.reduceat(values, starts)
        else:
            rank = np.where(
                values == no_verdict(scale, span), np.iinfo(np.int64).min, 0 if times is None else times
            )
            best = rank == np.maximum.reduceat(rank, starts)[firsts.cumsum() - 1]
            values = values[np.maximum.reduceat(np.arange(len(pairs)) * best, starts)]
        pairs, times = pairs[starts], None if times is None else np.maximum.reduceat(times, starts)
    offsets = pairs.searchsorted(np.arange(len(users) + 1, dtype=np.int64) << 32)
    return Ratings(
        Strings.of(users), Ragged(offsets, pairs.astype(np.int32)), values, times, size, scale, span
    )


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
    rows = Rows(
        np.concatenate(members),
        items if places is None else places[items],
        np.concatenate([layer.values for layer in layers]),
        np.concatenate([times_of(layer) for layer in layers]),
    )
    merged = gather(users, rows, size, layers[0].scale, layers[0].span)
    return merged if timed else replace(merged, times=None)


def times_of(ratings: Ratings) -> Ints:
    return np.zeros(len(ratings.values), np.int64) if ratings.times is None else ratings.times
