"""What commands share. Answers go to standard output, and everything else to standard error."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from segue.cli.remedies import worded
from segue.errors import SegueError

if TYPE_CHECKING:
    from segue.storage.threads import Mapper

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The text encoding, such as cp1251, if it is guessed wrongly."),
]
BuildId = Annotated[
    str | None, typer.Option("--build", metavar="ID", help="Ask this build, not the live one.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]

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
