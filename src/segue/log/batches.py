"""Events by column, which is how they are stored, and how a million plays are read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from segue.log.events import Event
from segue.storage import Ints
from segue.storage.threads import batched

BATCH = 8_000  # events
OWN_FIELDS = Event._fields[Event._fields.index("stance") :]  # the others describe an event's subject


@dataclass(frozen=True)
class EventTable:
    """A field that has no column has its default."""

    subjects: Sequence[Event]  # of which only the fields that describe a subject count
    places: Ints  # of each event's subject among those
    columns: Mapping[str, Sequence[Any]]  # by field

    def __len__(self) -> int:
        return len(self.places)

    def __iter__(self) -> Iterator[Event]:
        for batch in in_batches(self):
            fields = _by_field([batch.subjects[place] for place in batch.places.tolist()])
            fields |= {name: batch.column(name) for name in OWN_FIELDS}
            yield from map(Event._make, zip(*fields.values(), strict=True))

    def column(self, field: str) -> Sequence[Any]:
        return self.columns.get(field) or [Event._field_defaults[field]] * len(self)

    def part(self, rows: slice) -> "EventTable":
        used, places = np.unique(self.places[rows], return_inverse=True)
        columns = {field: column[rows] for field, column in self.columns.items()}
        return EventTable([self.subjects[place] for place in used.tolist()], places, columns)


def in_batches(events: Iterable[Event]) -> Iterator[EventTable]:
    if isinstance(events, EventTable):
        yield from (events.part(slice(start, start + BATCH)) for start in range(0, len(events), BATCH))
        return
    for batch in batched(events, BATCH):
        fields, defaults = _by_field(batch), Event._field_defaults
        columns = {
            name: fields[name] for name in OWN_FIELDS if fields[name].count(defaults[name]) < len(batch)
        }
        yield EventTable(batch, np.arange(len(batch)), columns)


def _by_field(events: Sequence[Event]) -> dict[str, Sequence[Any]]:
    return dict(zip(Event._fields, zip(*events, strict=True), strict=True))
