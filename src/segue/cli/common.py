"""What commands share. Answers go to standard output, and everything else to standard error."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from segue.cli.remedies import worded
from segue.errors import SegueError
from segue.text import after, before

if TYPE_CHECKING:
    from segue.storage.threads import Mapper


def option(metavar: str, description: str, *flags: str, **settings: Any) -> Any:
    """One that takes a value. Its flag is its parameter's name, unless given."""
    return typer.Option(*flags, metavar=metavar, help=description, **settings)


JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Encoding = Annotated[
    str | None, option("NAME", "The text encoding, such as cp1251, if it is guessed wrongly.")
]
BuildId = Annotated[str | None, option("ID", "Ask this build, not the live one.", "--build")]
Scheduler = Annotated[str | None, option("ADDRESS", "Run on this Dask scheduler's workers.")]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def new_app(description: str | None = None) -> typer.Typer:
    """The `app` of a command's module. Give a description if it has subcommands."""
    if description is None:  # passing that on would hide the docstring of a callback
        return typer.Typer(add_completion=False, rich_markup_mode=None)
    return typer.Typer(help=description, no_args_is_help=True, add_completion=False, rich_markup_mode=None)


@contextmanager
def mapper_at(scheduler: str | None) -> Iterator["Mapper"]:
    """A cluster's workers, or else this machine's cores."""
    if scheduler is None:
        from segue.storage.threads import on_threads

        yield on_threads
    else:
        from segue.cluster import connect

        with connect(scheduler) as mapper:
            yield mapper


def _flags(ctx: typer.Context, names: Iterable[str]) -> dict[str, bool]:
    """How each of these parameters is typed, and whether it was."""
    parameters, flags = {one.name: one for one in ctx.command.params}, {}
    for name in names:
        parameter, source = parameters[name], ctx.get_parameter_source(name)
        flag = "/".join([*parameter.opts, *parameter.secondary_opts])
        flags[flag if flag.startswith("-") else flag.upper()] = bool(source and source.name == "COMMANDLINE")
    return flags


def only_with(ctx: typer.Context, needed: Sequence[str], *dependent: str) -> None:
    """Refuse options that would change nothing, since none of those `needed` was given."""
    others = _flags(ctx, needed)
    for flag, is_given in _flags(ctx, dependent).items():
        if is_given and not any(others.values()):
            raise SegueError(f"{flag} only works with {' or '.join(others)}. Add that, or leave it out.")


def at_most_one(ctx: typer.Context, *names: str) -> None:
    if len(given := [flag for flag, is_given in _flags(ctx, names).items() if is_given]) > 1:
        raise SegueError(f"{' and '.join(given)} do not go together. Choose one of them.")


def defers_to_subcommand(ctx: typer.Context) -> bool:
    """Whether a subcommand follows, which the options before it would never reach."""
    for flag, is_given in _flags(ctx, ctx.params).items():
        if is_given and ctx.invoked_subcommand:
            raise SegueError(f"{flag} means nothing to {ctx.invoked_subcommand}. Leave it out.")
    return ctx.invoked_subcommand is not None


def assignments(texts: Iterable[str] | None, example: str) -> dict[str, str]:
    """The values of a repeated option such as `--column user=viewer`, by name."""
    for text in texts or ():
        if "=" not in text:
            raise SegueError(f"{text!r} does not say which is which. Write NAME=VALUE, as in {example}.")
    return {before(text, "=").strip(): after(text, "=").strip() for text in texts or ()}


def protect_batch(batch: Path | None, output: Path | None) -> None:
    """Refuse to write the answers over the questions."""
    if batch and output and batch.exists() and output.exists() and output.samefile(batch):
        raise SegueError(f"--output would replace {batch}, which --batch reads. Name another file.")


def printable(text: object) -> str:
    """The text with its remedy, if it has a cause, and no control characters, which a terminal would obey."""
    return _CONTROL.sub("\ufffd", worded(text))


def note(text: object) -> None:
    print(printable(text), file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2))


def print_table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], *, title: str | None = None
) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, title=title, title_justify="left", title_style="bold", show_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*(printable(f"{cell:,}" if type(cell) is int else cell) for cell in row))
    width = None if sys.stdout.isatty() else 200  # in a pipe, keep a row on one line
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)
