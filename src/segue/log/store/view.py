"""The part of a log that one audience may see, as arrays."""

import time
from collections.abc import Iterable
from functools import cached_property
from sqlite3 import Connection
from typing import Any

import numpy as np

from segue.domains import Catalogue
from segue.log.events import DAY, Precision, Stance
from segue.log.store import columns
from segue.log.store.columns import UNDATED, Rows
from segue.storage import Ints, Mask


class View:
    """Arrays named in the plural go by event. Those named `..._of` go by the id of a subject or name."""

    def __init__(self, connection: Connection, audience: int, person: str) -> None:
        self.connection = connection
        self.audience = audience
        self.person = person
        visible = connection.execute("SELECT name, id FROM sources WHERE visibility >= ?", (audience,))
        self.source_ids: dict[str, int] = dict(sorted(visible))
        subjects = columns.load(connection, "subjects")
        size = subjects["id"].max(initial=0) + 1
        self.source_of, self.kind_of = np.zeros(size, np.int32), np.zeros(size, subjects["kind"].dtype)
        self.source_of[subjects["id"]], self.kind_of[subjects["id"]] = subjects["source"], subjects["kind"]
        self.events: Rows = columns.load(connection, "events")
        self.mentions: Rows = columns.load(connection, "mentions")
        if audience:
            shared = np.isin(self.source_of, list(self.source_ids.values()))
            self.events = self.events[shared[self.events["subject"]] & ~self.events["private"]]
            self.mentions = self.mentions[self.subject_mask(self.subjects)[self.mentions["subject"]]]

    @cached_property
    def subjects(self) -> Ints:
        return self.events["subject"].astype(np.intp)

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
        return np.isin(self.source_of, [self.source_ids[name] for name in sources])[self.subjects]

    def tally(self, mask: Mask) -> Ints:
        """How many of these events each subject has."""
        return np.bincount(self.subjects[mask], minlength=len(self.source_of))

    def events_of_names(self) -> Ints:
        """In how many events each name occurs."""
        size = columns.last_id(self.connection, "names") + 1
        events = self.tally(self.events["stance"] != Stance.FIX)[self.mentions["subject"]]
        return np.bincount(self.mentions["name"], events, size).astype(np.int64)

    def nodes_of_names(self, catalogue: Catalogue) -> Ints:
        """Each name's node, or -1."""
        nodes = np.full(columns.last_id(self.connection, "names") + 1, -1, np.int64)
        matched = self.connection.execute("SELECT id, article FROM names WHERE article IS NOT NULL")
        for name, article in matched:
            if (node := catalogue.exact(article)) is not None:
                nodes[name] = node
        return nodes

    def articles_of_subjects(self) -> dict[int, list[str]]:
        articles: dict[int, list[str]] = {}
        for subject, article in self.connection.execute(
            "SELECT DISTINCT subject, article FROM mentions JOIN names ON names.id = name"
            " WHERE article IS NOT NULL ORDER BY subject, role, article"
        ):
            articles.setdefault(subject, []).append(article)
        return articles

    def column(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.connection.execute(query, parameters)]


def wall_clock(times: Ints) -> Ints:
    """Moments in UTC as readings of the local clock. The system is asked once a day, not once an event."""
    if not len(times):
        return times
    first = int(times.min()) // DAY
    days = times // DAY - first
    used = np.bincount(days).nonzero()[0]
    dawn, dusk = np.zeros((2, used[-1] + 1), np.int64)
    dawn[used], dusk[used] = _offsets((first + used) * DAY), _offsets((first + used + 1) * DAY)
    offsets = dawn[days]
    changing = (dawn != dusk)[days]
    offsets[changing] = _offsets(times[changing])
    readings: Ints = times + offsets
    return readings


def _offsets(times: Ints) -> list[int]:
    return [time.localtime(max(seconds, DAY)).tm_gmtoff for seconds in times.tolist()]
