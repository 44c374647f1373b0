"""The part of a log that one audience may see, as arrays."""

import time
from collections.abc import Iterable
from datetime import timedelta, tzinfo
from functools import cached_property

import numpy as np

from segue.log.events import DAY, Precision, Stance, moment
from segue.log.store.columns import UNDATED, Rows
from segue.log.store.names import NameMatch
from segue.log.store.transaction import Transaction
from segue.storage import Ints, Mask
from segue.vocabulary import fold


class View:
    """Arrays named in the plural go by event. Those named `..._of` go by the id of a subject or name.

    A film that was seen several times has a row for each, with one id. `again` marks the earlier ones.
    """

    def __init__(self, store: Transaction, *, overruled: bool = False) -> None:
        self.store = store
        self.source_ids = {name: source.id for name, source in store.sources().items()}
        subjects = store.array("subjects")
        size = store.subjects.size()
        self.source_of, self.kind_of = np.zeros(size, np.int32), np.zeros(size, subjects["kind"].dtype)
        self.source_of[subjects["id"]], self.kind_of[subjects["id"]] = subjects["source"], subjects["kind"]
        self.events: Rows = store.array("events")
        self.mentions: Rows = store.array("mentions")
        if hidden := [] if overruled else store.overruled():
            self.events = self.events[~np.isin(self.events["id"], hidden)]
        self.events = _with_earlier(self.events, store.earlier_times())
        if store.audience != "private":
            shared = np.isin(self.source_of, list(self.source_ids.values()))
            self.events = self.events[shared[self.events["subject"]] & ~self.events["private"]]
            self.mentions = self.mentions[self.subject_mask(self.subjects)[self.mentions["subject"]]]

    @cached_property
    def subjects(self) -> Ints:
        return self.events["subject"].astype(np.intp)

    @cached_property
    def again(self) -> Mask:
        mask = np.zeros(len(self.events), bool)
        mask[1:] = self.events["id"][1:] == self.events["id"][:-1]
        return mask

    @cached_property
    def counted(self) -> Mask:
        """The events that tell of taste: not wishes, lists or the points of a route."""
        mask: Mask = self.events["stance"] <= Stance.DISLIKE
        return mask

    @cached_property
    def dated(self) -> Mask:
        mask: Mask = self.events["time"] != UNDATED
        return mask

    @cached_property
    def starts(self) -> Ints:
        """Times on this machine's clock, which is the only footing that dates and moments share."""
        times: Ints = self.events["time"].copy()
        in_utc = self.dated & (self.events["precision"] == Precision.SECOND)
        times[in_utc] = wall_clock(times[in_utc])
        return times

    @cached_property
    def ends(self) -> Ints:
        """The last second of each event, likewise. A bare date lasts all day."""
        lengths = self.events["end"] - self.events["time"]
        whole_days = self.events["precision"] == Precision.DAY
        ends: Ints = self.starts + np.where(whole_days, np.maximum(lengths, DAY) - 1, lengths)
        return ends

    def names(self) -> list[NameMatch]:
        """The names in these events, commonest first."""
        return self.store.names.all(self.events_of_names())

    def subject_mask(self, subjects: Ints | list[int]) -> Mask:
        mask = np.zeros(len(self.source_of), bool)
        mask[subjects] = True
        return mask

    def about(self, subjects: Ints | list[int]) -> Mask:
        """The events of these subjects."""
        return self.subject_mask(subjects)[self.subjects]

    def naming(self, names: Iterable[int]) -> Mask:
        """The events in which any of these names occurs."""
        return self.about(self.mentions["subject"][np.isin(self.mentions["name"], list(names))])

    def of_kind(self, *kinds: str) -> Mask:
        return np.isin(self.kind_of, [kind.encode() for kind in kinds])[self.subjects]

    def from_source(self, *sources: str) -> Mask:
        """The events of these sources, however they are spelled."""
        wanted = set(map(fold, sources))
        ids = [number for name, number in self.source_ids.items() if fold(name) in wanted]
        return np.isin(self.source_of, ids)[self.subjects]

    def tally(self, mask: Mask) -> Ints:
        """How many of these events each subject has."""
        return np.bincount(self.subjects[mask], minlength=len(self.source_of))

    def events_of_names(self) -> Ints:
        """In how many events each name occurs."""
        events = self.tally(self.events["stance"] != Stance.FIX)[self.mentions["subject"]]
        return np.bincount(self.mentions["name"], events, self.store.names.size()).astype(np.int64)


def _with_earlier(events: Rows, viewings: list[tuple[int, int]]) -> Rows:
    """Follow each event with a row for each of its earlier times, which takes one of its repeats."""
    if not viewings:
        return events
    ids, times = np.array(viewings).T
    places = events["id"].searchsorted(ids)
    extra = events[places]
    extra["time"], extra["end"], extra["repeats"] = times, times, 1
    whole_rows = f"V{events.itemsize}"  # which are copied many times faster than fields
    rows: Rows = np.insert(events.view(whole_rows), places + 1, extra.view(whole_rows)).view(events.dtype)
    repeated, counts = np.unique(ids, return_counts=True)
    latest = rows["id"].searchsorted(repeated)
    rows["repeats"][latest] = np.maximum(rows["repeats"][latest] - counts, 1)
    return rows


def clock_reading(seconds: int, precision: Precision) -> int:
    """One event's time on this machine's clock."""
    return seconds + (_offsets(np.array([seconds]), None)[0] if precision == Precision.SECOND else 0)


def wall_clock(times: Ints, zone: tzinfo | None = None) -> Ints:
    """Moments in UTC as readings of a zone's clock, or this machine's. That is asked once a day."""
    if not len(times):
        return times
    first = int(times.min()) // DAY
    days = times // DAY - first
    used = np.bincount(days).nonzero()[0]
    dawn, dusk = np.zeros((2, used[-1] + 1), np.int64)
    dawn[used], dusk[used] = _offsets((first + used) * DAY, zone), _offsets((first + used + 1) * DAY, zone)
    offsets = dawn[days]
    changing = (dawn != dusk)[days]
    offsets[changing] = _offsets(times[changing], zone)
    readings: Ints = times + offsets
    return readings


def _offsets(times: Ints, zone: tzinfo | None) -> list[int]:
    if zone:
        readings = (moment(seconds).astimezone(zone) for seconds in times.clip(DAY, 2**37).tolist())
        return [int((reading.utcoffset() or timedelta()).total_seconds()) for reading in readings]
    return [time.localtime(max(seconds, DAY)).tm_gmtoff for seconds in times.tolist()]
