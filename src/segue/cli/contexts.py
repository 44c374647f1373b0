"""The options that choose a log and a part of it. Their values go to `Context.parse`."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from segue.errors import Remedies
from segue.log import Context

REMEDIES: Remedies = {
    "empty-log": "Fill it with `segue log add FILE`, or name a like with --like.",
    "nothing-shared": (
        "Add their export with `segue log add FILE --log {person}`, "
        "or share a source with `segue log share SOURCE friends --log {person}`."
    ),
    "empty-context": "Widen it, or see `segue log contexts`.",
    "radius-without-place": "Add one, as in `--near Lisbon`.",
    "nothing-matched": "See `segue log doubtful --unmatched`, or run `segue setup` for a fuller catalogue.",
}

Since = Annotated[
    str | None, typer.Option(metavar="DATE", help="From 2024, 2024-06, 2024-06-30, or 30d ago.")
]
Until = Annotated[str | None, typer.Option(metavar="DATE", help="To the end of this year, month or day.")]
HalfLife = Annotated[
    float | None, typer.Option(metavar="DAYS", help="Halve an event's weight every DAYS days.")
]
Whose = Annotated[str, typer.Option("--log", metavar="NAME", help="Whose log to use.")]
Company = Annotated[
    list[str] | None,
    typer.Option("--with", metavar="NAME", help="Also serve this person, by what they share."),
]


def open_logs(home: Any, whose: str, company: Any = None) -> Any:
    """The person's own log, then those of their company, as far as those are shared with friends."""
    from segue.log import Log

    own = Log(home, person=whose)
    friends = {
        log.person: log for log in (Log(home, person=name, audience="friends") for name in company or ())
    }
    return [own, *(log for log in friends.values() if log.person != own.person)]


def _option(name: str, metavar: str, description: str, *, repeats: bool = False) -> tuple[str, Any]:
    kind: Any = list[str] if repeats else str
    return name, Annotated[kind | None, typer.Option(f"--{name}", metavar=metavar, help=description)]


_OPTIONS = dict(
    [
        _option("source", "NAME", "Only this source, such as spotify.", repeats=True),
        _option("kind", "KIND", "Only this kind: film, book, music, page, mail...", repeats=True),
        _option("without", "NAME", "Leave out this source or kind.", repeats=True),
        ("since", Since),
        ("until", Until),
        _option("weekday", "DAY", "Only on sat, mon-thu, weekend...", repeats=True),
        _option("near", "PLACE", "While at a place: Lisbon, or 38.72,-9.14."),
        _option("radius", "KM", "How near: 10, 500m or 3mi."),
        _option("person", "WHO", "With someone, by name or mail address."),
        _option("event", "TITLE", "During calendar entries with these words."),
        _option("category", "NAME", "During calendar entries of a category."),
        _option("sparql", "QUERY", "Only the events that a query selects."),
    ]
)


def takes_context(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of a context, which reach it as its one parameter `context`."""

    @wraps(command)
    def with_options(**given: Any) -> None:
        context = Context.parse(**{name: given.pop(name) for name in _OPTIONS})
        command(**given, context=context)

    own = [each for each in inspect.signature(command).parameters.values() if each.name != "context"]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in _OPTIONS.items()
    ]
    with_options.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
    return with_options


globals().update({name.title(): option for name, option in _OPTIONS.items()})  # TRANSITION
