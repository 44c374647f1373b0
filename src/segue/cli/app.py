"""The `segue` command: finds the module for a subcommand, and turns users' mistakes into messages."""

import io
import logging
import sys
from errno import EDQUOT, EFBIG, EIO, ENOSPC
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from segue.cli import remedies
from segue.cli.common import option, printable
from segue.errors import SegueError
from segue.version import __version__

# Each is a module of this package with a Typer `app`. Only the one that is called gets loaded.
COMMANDS = [
    "recommend",
    "similar",
    "audience",
    "serve",
    "log",
    "setup",
    "vocab",
    "domain",
    "encoder",
    "match",
    "build",
    "builds",
    "evaluate",
    "doctor",
]


class _LazyGroup(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"segue.cli.{cmd_name}")
        remedies.current = getattr(module, "REMEDIES", {})
        command = typer.main.get_command(module.app)
        command.name = cmd_name
        return command


class _Worded(logging.Formatter):
    """A logged note gets its remedy, as a printed one does."""

    def format(self, record: logging.LogRecord) -> str:
        return printable(record.getMessage() if record.args else record.msg)


app = typer.Typer(cls=_LazyGroup, no_args_is_help=True, add_completion=False, rich_markup_mode=None)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"segue {__version__}")
        raise typer.Exit


@app.callback()
def segue(
    ctx: typer.Context,
    home: Annotated[
        Path | None, option("DIR", "Where data lives. Default: SEGUE_HOME, else the platform's folder.")
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Recommend in any domain from taste in any other.

    \b
    segue recommend music --like "Pulp Fiction" --like "Trainspotting"
    """
    from segue.storage import Home

    ctx.obj = Home(home)


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # titles are not ASCII, whatever the locale
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    progress, handler = logging.getLogger("segue"), logging.StreamHandler()
    handler.setFormatter(_Worded())
    progress.addHandler(handler)
    progress.setLevel(logging.INFO)
    try:
        typer.main.get_command(app).main(arguments, prog_name="segue")
    except SegueError as error:
        sys.exit(f"segue: {printable(error)}")
    except OSError as error:
        sys.exit(f"segue: {printable(_describe(error))}")
    finally:
        progress.removeHandler(handler)


def _describe(error: OSError) -> str:
    cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
    if error.errno in (ENOSPC, EDQUOT, EFBIG):
        return f"{cause}. Nothing was changed. Free some disk space, or choose another --home."
    if error.errno == EIO:
        return f"{cause}. Nothing was changed. Check the disk."
    return f"{cause}. Check the path and its permissions." if error.filename else f"{cause}."
