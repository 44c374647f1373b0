"""The options that choose a log and a part of it."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

import typer

from segue.cli.common import option
from segue.domains import Catalogue
from segue.errors import Remedies
from segue.log import Context, Log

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

_FLAGS = {field.name: typer.Option(f"--{field.name}", **field.metadata) for field in fields(Context)}

Whose = Annotated[str, option("NAME", "Whose log to use.", "--log")]
Since = Annotated[str | None, _FLAGS["since"]]
Until = Annotated[str | None, _FLAGS["until"]]


def open_log(ctx: typer.Context, whose: str, audience: str = "private") -> tuple[Log, Catalogue]:
    from segue.recommender.builds import load_quietly

    return Log(ctx.obj, person=whose, audience=audience), load_quietly(ctx.obj).catalogue


def takes_context(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of a context, which reach it as its one parameter `context`."""

    @wraps(command)
    def with_options(**given: Any) -> None:
        context = Context(**{name: given.pop(name) for name in _FLAGS})
        command(**given, context=context)

    parameters = [own for own in signature(command).parameters.values() if own.name != "context"]
    for field in fields(Context):
        kind: Any = list[str] if field.default == () else str
        flag = Annotated[kind | None, _FLAGS[field.name]]
        parameters.append(Parameter(field.name, Parameter.KEYWORD_ONLY, default=None, annotation=flag))
    with_options.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return with_options
