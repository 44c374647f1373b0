"""One domain as a build has it, with what the store has gained since."""

import logging
import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from segue.domains.domain import Domain, Mark
from segue.domains.live.database import StoreError
from segue.domains.live.store import LiveStore, StoredEvent, are_among, digest_of, in_shard
from segue.domains.merging import Rows, gather, merge
from segue.domains.ratings import Ratings, Scale, Shard, no_verdict, shard_of, weigh
from segue.storage import Floats, Ints, Ragged, Strings

RECHECK = 0.25  # seconds between looks at the store
_BACK_OFF = 10  # a store that is slow to fail is left alone for this many times as long
_REMEMBERED = 10_000  # histories

T = TypeVar("T")
_log = logging.getLogger(__name__)


class History(NamedTuple):
    """One member's ratings. Items past the domain's own are those of `Listings.added`."""

    items: Ints
    weights: Floats
    values: Floats
    times: Ints | None


def as_ratings(
    events: Sequence[StoredEvent],
    item_of: Callable[[str], int | None],
    scale: Scale,
    span: tuple[float, float],
) -> Ratings:
    """Events, less those whose item is not listed."""
    known = [
        (user, item, rating, seconds)
        for _, user, key, rating, seconds in events
        if (item := item_of(key)) is not None
    ]
    names, items, given, times = zip(*known, strict=True) if known else ((), (), (), ())
    users = {user: number for number, user in enumerate(sorted(set(names)))}
    values = np.array(given, np.float32)
    values[np.isnan(values)] = no_verdict(scale, span)
    rows = Rows(
        np.array([users[name] for name in names], np.int32),
        np.array(items, np.int32),
        values,
        np.array(times, np.int64),
    )
    return gather(list(users), rows, 0, scale, span)


class Feed:
    """`listings` and `history` are replaced whenever the store has changed. Call `refresh` before either."""

    def __init__(self, domain: Domain, stored: Sequence[Ratings] | None, store: LiveStore | None) -> None:
        self.domain, self.listings = domain, domain.listings
        self.history = lru_cache(_REMEMBERED)(self._history)
        self.reachable = True
        self._stored, self._store = stored, store
        self._seen = Mark()
        self._erased: set[str] = set()
        self._built_listing = lru_cache(1 << 17)(domain.listings.find)
        self._due = 0.0 if store else math.inf
        self._refreshing = threading.Lock()

    def refresh(self, *, now: bool = False) -> None:
        """Catch up with the store if that is due. If it is down, what was last seen stays."""
        if self._store is None or not (now or time.monotonic() >= self._due):
            return
        if self._refreshing.acquire(blocking=now or self.reachable):
            started = time.monotonic()
            try:
                if now or started >= self._due:
                    self._catch_up(self._store)
                    self._due = started + RECHECK
            except StoreError as error:
                self._lost(error, started)
                if now:
                    raise
            finally:
                self._refreshing.release()

    def expire(self) -> None:
        """Have the next reader look at the store, so that this process sees its own writes at once."""
        self._due = 0.0

    def item_of(self, key: str) -> int | None:
        listings = self.listings
        listing = listings.new_ids[key] if key in listings.new_ids else self._built_listing(key)
        return None if listing is None else listings.items.item(listing)

    def shards(self) -> list[Shard]:
        """Every member once. Those with later events lie apart, so that the rest need not be sorted again."""
        count, size = len(self._shards), len(self.domain) + len(self.listings.added)
        pages = self._later(
            lambda store: [
                self._rated(page) for page in store.events(self.domain.name, self._built, self._seen.sequence)
            ]
        )
        recent = merge(pages, size, timed=True).split(count) if pages else [None] * count
        shards: list[Shard] = []
        for number, later in enumerate(recent):
            stored, erased = replace(self._shards[number], size=size), in_shard(self._erased, number, count)
            active = [] if later is None else [m for m in map(stored.member, later.users) if m is not None]
            shards.append(_Members(stored, active, erased, None))
            if later is not None and len(later.users):
                shards.append(_Members(stored, active, erased, later))
        return shards

    @cached_property
    def _shards(self) -> Sequence[Ratings]:
        if self._stored:
            return self._stored
        if self.domain.ratings:
            return [merge([whole := self.domain.ratings.whole()], whole.size, timed=whole.times is not None)]
        return [self._rated([])]

    @property
    def _built(self) -> int:
        """The events that the build's ratings include. A build may have come without its ratings."""
        return self.domain.basis.mark.within(self._seen) if self._stored else 0

    def _catch_up(self, store: LiveStore) -> None:
        mark, name = store.mark(), self.domain.name
        if mark != self._seen:
            after = max(self._seen.within(mark), self.domain.basis.mark.within(mark))
            changes, erased = (
                store.changes(name, after, mark.sequence),
                store.erasures(name, after, mark.sequence),
            )
            self.listings = self.listings.changed(changes) if changes else self.listings
            self._erased, self._seen = self._erased | erased if erased else self._erased, mark
        elif self.reachable:
            return
        self.reachable, self.history = True, lru_cache(_REMEMBERED)(self._history)

    def _lost(self, error: StoreError, started: float) -> None:
        if self.reachable:
            _log.warning("Answering from the build alone. %s", error)
        self.reachable, now = False, time.monotonic()
        self._due = now + max(RECHECK, _BACK_OFF * (now - started))

    def _later(self, read: Callable[[LiveStore], list[T]]) -> list[T]:
        """What `read` finds, unless the store has nothing since the build, or is down."""
        if self._store is None or not self.reachable or self._seen.sequence <= self._built:
            return []
        started = time.monotonic()
        try:
            return read(self._store)
        except StoreError as error:
            self._lost(error, started)
            return []

    def _rated(self, events: Sequence[StoredEvent]) -> Ratings:
        return as_ratings(events, self.item_of, self.domain.about.scale, self.domain.basis.span)

    def _history(self, user: str) -> History | None:
        ratings = self._shards[shard_of(user, len(self._shards))]
        member = None if self._erased and digest_of(user) in self._erased else ratings.member(user)
        if events := self._later(lambda store: store.events_of(self.domain.name, user, self._built)):
            layers = [] if member is None else [_only(ratings, member)]
            ratings = merge([*layers, self._rated(events)], 0, timed=True)
            member = ratings.member(user)
        if member is None:
            return None
        start, end = ratings.items.offsets[member : member + 2].tolist()
        values, times = ratings.values[start:end], None if ratings.times is None else ratings.times[start:end]
        weights = weigh(values, np.array([0, end - start]), ratings.scale, ratings.span)
        return History(ratings.items.values[start:end], weights, values, times)


def _only(ratings: Ratings, member: int) -> Ratings:
    """As `Ratings.select`, without reading the other members."""
    own = slice(*ratings.items.offsets[member : member + 2])
    return replace(
        ratings,
        users=Strings.of([ratings.users[member]]),
        items=Ragged(np.array([0, own.stop - own.start]), ratings.items.values[own]),
        values=ratings.values[own],
        times=None if ratings.times is None else ratings.times[own],
    )


@dataclass(frozen=True)
class _Members:
    """A stored shard's `active` members with their `later` ratings or, given none, all its other members."""

    stored: Ratings
    active: list[int]
    erased: set[str]
    later: Ratings | None

    def load(self) -> Ratings:
        chosen = np.full(len(self.stored.users), self.later is None)
        chosen[self.active] = self.later is not None
        if self.erased:
            chosen &= ~are_among(self.stored.users, self.erased)
        ratings = self.stored.select(chosen)
        return (
            ratings
            if self.later is None
            else merge([ratings, self.later], ratings.size, timed=ratings.times is not None)
        )
