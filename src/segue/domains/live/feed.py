"""One domain as a build has it, with what the store has gained since."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from segue.domains.domain import Domain, Watermark
from segue.domains.live.database import StoreError
from segue.domains.live.store import LiveStore, StoredEvent, are_among, digest_of, in_shard
from segue.domains.merging import gather, merge, one_for_each
from segue.domains.ratings import ItemRatings, Ratings, Scale, Shard, Span, no_verdict, shard_of, weigh
from segue.storage import Floats, Ints

RECHECK = 0.25  # seconds between looks at the store
_RECONNECT_WAIT = 0.03  # and that a reader waits to learn whether a lost store is back
_RECONNECT_TIMEOUT = 10  # and that such an attempt may take before another starts
_REMEMBERED = 10_000  # histories
_KNOWN_IDS = 1 << 17  # items that are found again without a search
_NO_RATINGS = ItemRatings(np.zeros(0, np.int32), np.zeros(0, np.float32), None)

T = TypeVar("T")
_log = logging.getLogger(__name__)


class History(NamedTuple):
    """One member's ratings. Items past the domain's own are those of `Listings.added`."""

    items: Ints
    weights: Floats
    values: Floats
    times: Ints | None


def as_ratings(
    events: Sequence[StoredEvent], item_of: Callable[[str], int | None], scale: Scale, span: Span
) -> Ratings:
    """Events, less those whose item is not listed."""
    names, given = _columns(events, item_of, no_verdict(scale, span))
    users = {user: number for number, user in enumerate(sorted(set(names)))}
    members = np.array([users[name] for name in names], np.int32)
    return gather(list(users), members, given, 0, scale, span)


def _columns(
    events: Sequence[StoredEvent], item_of: Callable[[str], int | None], unrated: float
) -> tuple[Sequence[str], ItemRatings]:
    listed = [
        (user, item, unrated if rating is None else rating, seconds)
        for user, key, rating, seconds in events
        if (item := item_of(key)) is not None
    ]
    users, items, values, times = zip(*listed, strict=True) if listed else ((), (), (), ())
    given = ItemRatings(np.array(items, np.int32), np.array(values, np.float32), np.array(times, np.int64))
    return users, given


class Feed:
    """`listings` and `history` are replaced whenever the store has changed. Call `refresh` before either."""

    def __init__(self, domain: Domain, stored: Sequence[Ratings] | None, store: LiveStore | None) -> None:
        self.domain, self.listings = domain, domain.listings
        self.history = lru_cache(_REMEMBERED)(self._history)
        self._stored, self._store = stored, store
        self._seen = Watermark()
        self._erased: set[str] = set()
        self._built_listing = lru_cache(_KNOWN_IDS)(domain.listings.find)
        self._due = 0.0 if store else math.inf
        self._is_partial = False  # whether a remembered history may lack events, since the store was down
        self._changing = threading.Lock()

    def refresh(self) -> None:
        """Catch up with the store if that is due. If it is down, what was last seen stays."""
        if time.monotonic() < self._due or self._store is None:
            return
        if self._store.reachable:
            self._try_to_catch_up()
        else:  # it may be frozen, and take seconds to fail again
            self._due = time.monotonic() + _RECONNECT_TIMEOUT
            attempt = threading.Thread(target=self._try_to_catch_up, daemon=True)
            attempt.start()
            attempt.join(_RECONNECT_WAIT)

    def catch_up(self) -> None:
        """As `refresh`, but now, and it raises if the store is down."""
        store, name, started = self._store, self.domain.name, time.monotonic()
        if store is None:
            return
        mark = store.mark()
        with self._changing:
            if mark != self._seen or self._is_partial:
                after = max(self._seen.within(mark), self.domain.basis.mark.within(mark))
                if changes := store.changes(name, after, mark.sequence):
                    self.listings = self.listings.changed(changes)
                if erased := store.erasures(name, after, mark.sequence):
                    self._erased = self._erased | erased
                self._seen, self._is_partial = mark, False
                self.history = lru_cache(_REMEMBERED)(self._history)
        self._due = started + RECHECK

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
        stretch = self.domain.name, self._built, self._seen.sequence
        pages = self._later(lambda store: list(map(self._rated, store.events(*stretch))))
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

    def _try_to_catch_up(self) -> None:
        try:
            self.catch_up()
        except StoreError as error:
            self._due = time.monotonic() + RECHECK
            self._do_without(error)

    def _do_without(self, error: StoreError) -> None:
        if not self._is_partial:
            _log.warning("Answering %s from the build alone. %s", self.domain.name, error)
        self._is_partial = True

    def _later(self, read: Callable[[LiveStore], list[T]]) -> list[T]:
        """What `read` finds, unless the store has nothing since the build, or is down."""
        if self._store is None or self._seen.sequence <= self._built:
            return []
        try:
            if self._store.reachable:
                return read(self._store)
        except StoreError as error:
            self._do_without(error)
        self._is_partial = True
        return []

    def _rated(self, events: Sequence[StoredEvent]) -> Ratings:
        return as_ratings(events, self.item_of, self.domain.about.scale, self.domain.basis.span)

    def _history(self, user: str) -> History | None:
        ratings = self._shards[shard_of(user, len(self._shards))]
        member = None if self._erased and digest_of(user) in self._erased else ratings.member(user)
        scale, span = ratings.scale, ratings.span
        items, values, times = _NO_RATINGS if member is None else ratings.of_member(member)
        if events := self._later(lambda store: store.events_of(self.domain.name, user, self._built)):
            earlier = (items, values, np.zeros(len(items), np.int64) if times is None else times)
            _, later = _columns(events, self.item_of, no_verdict(scale, span))
            columns: Iterable[Any] = zip(earlier, later, strict=True)
            items, values, times = one_for_each(ItemRatings(*map(np.concatenate, columns)), scale, span)
        if not len(items):
            return None
        return History(items, weigh(values, np.array([0, len(items)]), scale, span), values, times)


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
        if self.later is None:
            return ratings
        return merge([ratings, self.later], ratings.size, timed=ratings.times is not None)
