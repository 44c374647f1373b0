"""Films, books, albums and games: one event for each, however many records tell of it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from segue.log.events import DAY, Event, Precision, Stance
from segue.log.reading import values

_DONE = 1  # until it is merged, the slot of a record whose time is that of a viewing or reading


def dated(done: int | None, added: int | None = None, precision: Precision = Precision.DAY) -> dict[str, Any]:
    """The fields of an event for when a work was seen, read or played or, failing that, shelved."""
    done = values.unix_time(done)
    time = done or values.unix_time(added)
    if time and precision == Precision.DAY:
        time -= time % DAY
    return {"time": time, "precision": precision, "slot": _DONE if done else 0}


def merged(records: Iterable[Event], *, first_added: bool = False) -> Iterator[Event]:
    """Each work at its latest viewing. A wish stays apart from a viewing.

    A work with no dated viewing goes by when it was last added or, with `first_added`, first.
    """
    works: dict[tuple[str, Stance], list[Event]] = {}
    for record in records:
        works.setdefault((record.key, max(record.stance, Stance.SEEN)), []).append(record)
    return (
        _merge(sorted(tellings, key=lambda one: one.time or 0), first_added) for tellings in works.values()
    )


def _merge(tellings: list[Event], first_added: bool) -> Event:
    done = [event for event in tellings if event.slot]
    others = [event for event in tellings if not event.slot]
    earlier = earlier_days(done)
    return (done[-1] if done else others[0 if first_added else -1])._replace(
        slot=0,
        stance=max(event.stance for event in tellings),
        year=min((event.year for event in tellings if event.year), default=None),
        repeats=max(len(earlier) + 1, *(event.repeats for event in tellings)),
        tags=tuple(dict.fromkeys(tag for event in tellings for tag in event.tags)),
        earlier=earlier,
        **last_rating(done + others),  # a diary holds the rating of the day, and any other record today's
    )


def last_rating(records: Sequence[Event]) -> dict[str, Any]:
    """The fields of an event for the last of these that is rated."""
    return next(({"rating": one.rating, "rated": one.time} for one in reversed(records) if one.rating), {})


def earlier_days(viewings: Iterable[Event]) -> tuple[int, ...]:
    """From viewings in order of time, a time on each day but the last."""
    return tuple({event.time // DAY: event.time for event in viewings if event.time}.values())[:-1]
