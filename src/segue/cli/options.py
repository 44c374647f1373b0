"""The options of a `Request`, as flags."""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer

from segue.cli.common import assignments
from segue.recommender.request import FIELDS, OPTIONS, Ids, Names, Pairs, Titles

Command = Callable[..., None]

_FLAGS = {
    "like_items": "--like-item",
    "exclude_items": "--exclude-item",
    "fields": "--field",
    "tags": "--tag",
    "attributes": "--attribute",
    "company": "--with",
    **{
        name: f"--{name}"
        for name in ("about", "user", "fallback", "among", "taste", "where", "boost", "log", "wishes")
    },
}
_TYPED_AS: dict[object, object] = {
    **dict.fromkeys((Titles, Names, Ids, Ids | None), list[str]),
    Pairs | None: list[str],
    bool | str | None: str,
}


def takes_options(names: Iterable[str]) -> Callable[[Command], Command]:
    """Give a command a flag for each of these options, and pass it those that were given as `options`."""
    flags = {name: _flag(name) for name in names}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            given = {name: value for name in flags if (value := arguments.pop(name)) is not None}
            options = {name: _converted(name, value) for name, value in given.items()}
            command(options=options, **arguments)

        own = dict(inspect.signature(command, eval_str=True).parameters)
        del own["options"]
        parameters = sorted([*flags.values(), *own.values()], key=lambda parameter: parameter.kind)
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return run

    return decorate


def _flag(name: str) -> inspect.Parameter:
    option, field = OPTIONS[name], FIELDS[name]
    metavar = option.metavar or (option.span and "{}..{}".format(*option.span))
    default = f" Default: {field.default}." if field.default else ""
    spellings = [_FLAGS[name]] if name in _FLAGS else []
    declared = typer.Option(*spellings, metavar=metavar, help=option.help + default)
    kind: Any = _TYPED_AS.get(field.type, field.type)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, declared]
    )


def _converted(name: str, value: Any) -> Any:
    return assignments(value, "age=30") if FIELDS[name].type == Pairs | None else value
