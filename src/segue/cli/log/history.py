"""The commands that list imports, undo them, and forget."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict
from datetime import datetime
from typing import Annotated

import typer

from segue.cli.common import JsonFlag, note, option, print_json, print_table
from segue.cli.contexts import Whose, open_log
from segue.errors import Remedies, SegueError
from segue.log import DEFAULT_PERSON, Erasure, ImportSummary, Log
from segue.log.fingerprints import given_options
from segue.log.forgetting import Confirm
from segue.text import counted

REMEDIES: Remedies = {
    "unknown-import": "`segue log imports` lists them.",
    "name-the-file": "Name the file: `segue log add FILE --again {id}`.",
    "traces-left": "Once that has passed, run `segue doctor --repair`.",
}

Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first. Without a terminal it never does.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would be erased, and erase nothing.")]


def imports(ctx: typer.Context, whose: Whose = DEFAULT_PERSON, as_json: JsonFlag = False) -> None:
    """List the imports that the log holds, newest first.

    \b
    segue log imports
    """
    found = Log(ctx.obj, person=whose).imports()
    if as_json:
        print_json({"imports": list(map(asdict, found))})
    elif found:
        print_table(["Import", "Read", "File", "Format", "Events", "Options"], map(_row, found))
    else:
        note("The log holds no import. Add one with `segue log add FILE`.")


def undo_import(
    ctx: typer.Context,
    number: Annotated[int, typer.Argument(help="From `segue log imports`.")],
    yes: Yes = False,
    dry_run: DryRun = False,
    whose: Whose = DEFAULT_PERSON,
) -> None:
    """Take back one import. What other imports also told of stays, as they told it.

    \b
    segue log undo-import 3
    """
    log, catalogue = open_log(ctx, whose)
    _erase(lambda confirm: log.undo_import(number, catalogue, confirm=confirm), yes=yes, dry_run=dry_run)


def forget(
    ctx: typer.Context,
    source: Annotated[list[str] | None, option("NAME", "The events of this source.")] = None,
    since: Annotated[list[str] | None, option("DATE", "From this date on.")] = None,
    until: Annotated[list[str] | None, option("DATE", "To the end of this one.")] = None,
    article: Annotated[list[str] | None, option("TITLE", "The events that name this.")] = None,
    everything: Annotated[bool, typer.Option("--everything", help="The whole log.")] = False,
    yes: Yes = False,
    dry_run: DryRun = False,
    whose: Annotated[list[str] | None, option("NAME", "Whose log.", "--log")] = None,
) -> None:
    """Erase events for good. With several options, only those that fit them all.

    \b
    segue log forget --source chrome --source firefox --since 2024-06 --until 2024-06
    segue log forget --article "Radiohead"
    """
    person, first, last = _once("--log", whose), _once("--since", since), _once("--until", until)
    log, catalogue = open_log(ctx, DEFAULT_PERSON if person is None else person)

    def erase(confirm: Confirm) -> int:
        return log.forget(
            catalogue,
            source=source,
            since=first,
            until=last,
            article=article,
            everything=everything,
            confirm=confirm,
        )

    _erase(erase, yes=yes, dry_run=dry_run)


def _once(flag: str, values: list[str] | None) -> str | None:
    if values and len(values) > 1:
        raise SegueError(f"{flag} was given {len(values)} times, and nothing was erased. Give it once.")
    return values[0] if values else None


def _erase(erase: Callable[[Confirm], int], *, yes: bool, dry_run: bool) -> None:
    agreed = False

    def confirm(erasure: Erasure) -> bool:
        nonlocal agreed
        note(f"This {'would erase' if dry_run else 'erases'} {'; '.join(_parts(erasure))}.")
        for path in erasure.unsynced:
            note(f"It stops the syncing of {path}.")
        agreed = not dry_run and (yes or not sys.stdin.isatty() or typer.confirm("Go on?", err=True))
        return agreed

    erased = erase(confirm)
    print(f"Erased {counted(erased, 'event')}." if agreed else "Nothing was erased.")


def _parts(erasure: Erasure) -> Iterator[str]:
    sources = ", ".join(f"{count:,} of {name}" for name, count in sorted(erasure.sources.items()))
    yield counted(erasure.events, "event") + (f" ({sources})" if sources else "")
    if erasure.changed:
        yield f"a part of what is known of {counted(erasure.changed, 'other event')}"
    if erasure.corrections:
        yield counted(erasure.corrections, "correction")
    if erasure.set_aside:
        yield f"{counted(erasure.set_aside, 'damaged log')} that a repair set aside"


def _row(one: ImportSummary) -> tuple[object, ...]:
    options = [f"{name}={value}" for name, value in given_options(one.options).items()]
    return (
        str(one.id),
        f"{datetime.fromtimestamp(one.time):%Y-%m-%d %H:%M}" if one.time else "earlier",
        one.name,
        one.format,
        sum(one.sources.values()),
        ", ".join([*options, *(["synced"] if one.synced else [])]),
    )
