"""The options that choose a log and a part of it. Their values go to `Context.parse`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from segue.storage import Home

if TYPE_CHECKING:
    from segue.log import Log

Source = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this source, such as spotify.")]
Kind = Annotated[
    list[str] | None,
    typer.Option("--kind", metavar="KIND", help="Only this kind: film, book, music, page, mail..."),
]
Without = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Leave out this source or kind.")]
Since = Annotated[
    str | None, typer.Option(metavar="DATE", help="From 2024, 2024-06, 2024-06-30, or 30d ago.")
]
Until = Annotated[str | None, typer.Option(metavar="DATE", help="To the end of this year, month or day.")]
Weekday = Annotated[list[str] | None, typer.Option(metavar="DAY", help="Only on sat, mon-thu, weekend...")]
Near = Annotated[str | None, typer.Option(metavar="PLACE", help="While at a place: Lisbon, or 38.72,-9.14.")]
Radius = Annotated[str | None, typer.Option(metavar="KM", help="How near: 10, 500m or 3mi.")]
Person = Annotated[str | None, typer.Option(metavar="WHO", help="With someone, by name or mail address.")]
Event = Annotated[str | None, typer.Option(metavar="TITLE", help="During calendar entries with these words.")]
Category = Annotated[str | None, typer.Option(metavar="NAME", help="During calendar entries of a category.")]
Sparql = Annotated[str | None, typer.Option(metavar="QUERY", help="Only the events that a query selects.")]
HalfLife = Annotated[
    float | None, typer.Option(metavar="DAYS", help="Halve an event's weight every DAYS days.")
]
Whose = Annotated[str, typer.Option("--log", metavar="NAME", help="Whose log to use.")]
Company = Annotated[
    list[str] | None,
    typer.Option("--with", metavar="NAME", help="Also serve this person, by what they share."),
]


def open_logs(home: Home, whose: str, company: Iterable[str] | None = None) -> "list[Log]":
    """The person's own log, then those of their company, as far as those are shared with friends."""
    from segue.log import Log

    own = Log(home, person=whose)
    friends = {
        log.person: log for log in (Log(home, person=name, audience="friends") for name in company or ())
    }
    return [own, *(log for log in friends.values() if log.person != own.person)]
