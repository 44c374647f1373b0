"""The commands that share and export."""

import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Annotated

import typer

from segue.cli.common import note, option
from segue.cli.contexts import Whose, open_log
from segue.errors import SegueError
from segue.log import DEFAULT_PERSON, Log
from segue.storage.atomic import atomic_write, drafts_of

_FORMATS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".ttl": "turtle", ".nt": "ntriples"}


def share(
    ctx: typer.Context,
    source: str,
    visibility: Annotated[str, typer.Argument(help="private, friends or public.")],
    whose: Whose = DEFAULT_PERSON,
) -> None:
    """Say which exports may hold a source. Every source starts private.

    \b
    segue log share letterboxd friends
    """
    Log(ctx.obj, person=whose).set_visibility(source, visibility)
    note(f"The visibility of {source} is now {visibility.lower()}.")


def export(
    ctx: typer.Context,
    file: Annotated[
        Path | None, typer.Argument(help="Ends in .jsonl, .ttl or .nt. Default: print it.")
    ] = None,
    audience: Annotated[str, option("WHOM", "private (everything), friends or public.", "--for")] = "private",
    syntax: Annotated[str | None, option("NAME", "jsonl, turtle or ntriples.", "--format")] = None,
    whose: Whose = DEFAULT_PERSON,
) -> None:
    """Write the log as JSON Lines, which `segue log add` reads back, or as RDF.

    \b
    segue log export backup.jsonl
    segue log export shared.ttl --for public
    """
    log, catalogue = open_log(ctx, whose, audience)
    if not log.exists():
        log.check()
        is_own = log.audience == "private"
        remedy = "Add an export first" if is_own else "Mark a source with `segue log share`"
        raise SegueError(f"There is nothing to export for the audience {log.audience!r}. {remedy}.")
    if file is None:
        log.export(sys.stdout.buffer, catalogue, format=syntax or "jsonl")
        return
    if not (syntax := syntax or _FORMATS.get(file.suffix.lower())):
        raise SegueError(f"{file} names no format. End it in .jsonl, .ttl or .nt, or give --format.")
    if not file.parent.is_dir() or (file.exists() and not file.is_file()):
        raise SegueError(f"{file} cannot be written. Name a file in a folder that exists.")
    sources = ", ".join(summary.name for summary in log.sources())
    _replace(file.resolve(), lambda stream: log.export(stream, catalogue, format=syntax))
    note(f"Wrote {file}, with: {sources}.")


def _replace(file: Path, write: Callable[[IO[bytes]], None]) -> None:
    """The export is made in a file with no name, of which a killed command leaves nothing."""
    with tempfile.TemporaryFile(dir=file.parent) as whole:
        write(whole)
        whole.seek(0)
        for draft in drafts_of(file):  # of a command that was killed in the moment that follows
            draft.unlink()
        with atomic_write(file, private=True) as draft, draft.open("wb") as stream:
            shutil.copyfileobj(whole, stream)
