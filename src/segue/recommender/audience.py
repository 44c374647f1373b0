"""An item's audience: the members of any domain who would most like it."""

import mmap
import sys
from dataclasses import dataclass
from functools import partial
from heapq import nlargest
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from segue.domains import Profile
from segue.domains.ratings import Shard
from segue.errors import CannotServeError
from segue.recommender.plan import Plan
from segue.recommender.shelves import ItemRef
from segue.storage import Floats, Ints, Ragged, top_indices
from segue.storage.tabular import Tabular

if TYPE_CHECKING:
    import polars as pl

    from segue.recommender.core import Recommender


@dataclass
class Member:
    user: str
    score: float


@dataclass
class Audience(Tabular):
    """Members of `domain`, keenest first. Those who have the item are left out."""

    item: str
    domain: str
    users: list[Member]
    build: str

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"users": [vars(member).copy() for member in self.users]}

    def to_frame(self) -> "pl.DataFrame":
        import polars as pl

        return pl.DataFrame(self.to_json()["users"], {"user": pl.String, "score": pl.Float64})


def find_audience(recommender: "Recommender", place: ItemRef, plan: Plan) -> Audience:
    """`plan` asks for the members' own domain."""
    source, target = plan.domain, place.shelf.domain
    appeal = np.pad(_appeal(place, plan), (0, len(plan.shelf.added)))
    if not np.ptp(appeal):
        raise CannotServeError(
            f"Nothing tells which of {source.name}'s members would like that item.", "no-audience"
        )
    owned = [place.item] if target is source else []
    if place.node is not None:
        owned = plan.shelf.items_at(np.array([place.node]))
    owners: set[str] = set()
    if target is not source and source.about.community and source.about.community == target.about.community:
        owners.update(*recommender.live.shards(target.name).map(partial(_owners, place.item)))
    top = plan.request.top
    found = recommender.live.shards(source.name).map(partial(_best_members, appeal, owned, top + len(owners)))
    members = (member for member in chain.from_iterable(found) if member.user not in owners)
    item = f"{target.name}:{place.id}"
    return Audience(item, source.name, nlargest(top, members, attrgetter("score")), recommender.build.id)


def _appeal(place: ItemRef, plan: Plan) -> Floats:
    """How far a like of each item speaks for this one, more than a like usually does."""
    if place.node is None:  # the model knows only its words, so go by what those would be recommended
        appeal = plan.model.score(plan.query(Profile.of({}), [(place, 1)])._replace(adventure=1))
    else:
        appeal = plan.model.appeal(place.shelf.domain, place.item, plan.domain)
    centred: Floats = appeal - np.average(appeal, weights=plan.domain.likes + 1e-6)
    return centred.astype(np.float32)


def _best_members(appeal: Floats, owned: list[int], top: int, shard: Shard) -> list[Member]:
    """A sum would favour those who like everything, and a mean those with one like, so this lies between."""
    ratings = shard.load()
    items, weights = ratings.items.values, ratings.weights()
    scores = np.full(len(ratings.users), -np.inf, np.float32)
    rated = ratings.items.lengths().nonzero()[0]
    if not len(rated):
        return []
    starts = ratings.items.offsets[rated]
    sizes = np.add.reduceat(np.abs(weights), starts)
    weights *= appeal.take(items, mode="clip")
    scores[rated] = np.add.reduceat(weights, starts) / np.sqrt(np.maximum(sizes, 1))
    for item in owned:
        scores[_holders(ratings.items, item)] = -np.inf
    _release(items)
    return [
        Member(ratings.users[member], scores.item(member)) for member in top_indices(scores, top).tolist()
    ]


def _release(array: Ints) -> None:
    """A mapped file's pages stay in this process until it is short of memory, so all shards would add up."""
    if sys.platform != "win32" and isinstance(array.base, mmap.mmap):
        array.base.madvise(mmap.MADV_DONTNEED)


def _owners(item: int, shard: Shard) -> list[str]:
    ratings = shard.load()
    owners = [ratings.users[member] for member in _holders(ratings.items, item).tolist()]
    _release(ratings.items.values)
    return owners


def _holders(rows: Ragged, item: int) -> Ints:
    return rows.offsets[1:].searchsorted(np.flatnonzero(rows.values == item), side="right")
