"""`segue log add` and `segue log sync`."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from segue.cli.common import (
    Encoding,
    JsonFlag,
    assignments,
    at_most_one,
    note,
    only_with,
    option,
    print_json,
    printable,
)
from segue.cli.contexts import Since, Until, Whose, open_log
from segue.cli.remedies import worded
from segue.domains import Catalogue
from segue.errors import Note, SegueError
from segue.log import DEFAULT_PERSON, ExportReport, Log, LogReport, Options, ProfileChoiceError
from segue.log.reports import Progress
from segue.log.store.database import BusyError
from segue.text import counted

REMEDIES = {
    "ambiguous-dates": "Add --day-first or --month-first.",
    "little-matched": "If it is one, add it with --force.",
    "no-titles": "If it lists works, name their column with `--column title=HEADING`, or by its number.",
    "own-columns": "If that is wrong, use --column FIELD=HEADING or --scale.",
    "unknown-scale": "Give the top rating with --scale.",
    "which-rating": "Name your ratings with `--column rating=HEADING`, or none with `--column rating=`.",
    "nothing-remembered": "Add one with `segue log add --remember PATH`.",
    "own-address": "If not, use --me ADDRESS.",
    "several-profiles": "Say which is yours with `--profile NAME`, or take them all with `--profile all`.",
    "shared-export": "Add `--log NAME`.",
    "unknown-export": "A list or sheet of your own must be named by itself, not by its folder.",
}
_IGNORED_SHOWN = 10


def add(
    ctx: typer.Context,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE...", help="Exports: files, folders or archives.")
    ] = None,
    profile: Annotated[list[str] | None, option("NAME", "Your profile in a shared account, or all.")] = None,
    me: Annotated[list[str] | None, option("ADDRESS", "Your own mail address.")] = None,
    kind: Annotated[str, option("KIND", "What a list holds: film, tv, book, music or game.", "--kind")] = "",
    column: Annotated[
        list[str] | None,
        option("FIELD=HEADING", "A sheet's title, creator, year, rating, date, kind or status."),
    ] = None,
    scale: Annotated[float | None, option("TOP", "The top rating in a sheet.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Add a list or sheet of unknown titles.")] = False,
    preview: Annotated[
        bool, typer.Option("--preview", help="Show how they would be read, and stop.")
    ] = False,
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="How to read 01/02/24, if in doubt.")
    ] = None,
    encoding: Encoding = None,
    since: Since = None,
    until: Until = None,
    again: Annotated[
        int | None, option("N", "Read import N again, or these files in its place.", min=1)
    ] = None,
    remember: Annotated[bool, typer.Option("--remember", help="Read these again at each sync.")] = False,
    whose: Whose = DEFAULT_PERSON,
    as_json: JsonFlag = False,
) -> None:
    """Import exports. Their format is told from their content.

    \b
    segue log add letterboxd.zip goodreads_library_export.csv
    segue log add films.xlsx --column rating="Sam's score" --scale 10
    segue log add --remember ~/.mozilla/firefox/*/places.sqlite
    """
    at_most_one(ctx, "preview", "remember")
    at_most_one(ctx, "preview", "again")
    paths = files or []
    if not paths and not again:
        raise SegueError("Name a file to add.")
    log, catalogue = open_log(ctx, whose)
    options = Options(
        profiles=profile or (),
        addresses=me or (),
        kind=kind,
        columns={field.lower(): heading for field, heading in assignments(column, "title=Film").items()},
        scale=scale,
        force=force,
        day_first=day_first,
        encoding=encoding,
        since=since,
        until=until,
    )
    if preview:
        _print_previews(paths, catalogue, options, as_json)
        return

    def add_files(paths: Sequence[Path], options: Options) -> LogReport:
        with _progress() as progress:
            return log.add(
                paths,
                catalogue,
                options=options,
                remember=remember,
                replaces=again,
                can_ask=sys.stdin.isatty(),
                progress=progress,
            )

    report = _asking(add_files, paths, options) if sys.stdin.isatty() else add_files(paths, options)
    _print_report(report, as_json)
    if report.matched < report.events / 2 and not ctx.obj.snapshot().under("domain"):
        note(
            "The starter catalogue knows few names. After `segue setup`, the log is matched again by itself."
        )


def _asking(
    add_files: Callable[[Sequence[Path], Options], LogReport], paths: Sequence[Path], options: Options
) -> LogReport:
    """On a terminal, ask whose profile to take, and whether a file of unknown titles is meant."""
    refusal = None
    try:
        report = add_files(paths, options)
    except ProfileChoiceError as error:
        question = f"This export has the profiles {', '.join(error.choices)}. Which is yours?"
        chosen = typer.prompt(printable(question), err=True)
        return _asking(add_files, paths, replace(options, profiles=[chosen]))
    except SegueError as error:
        refusal, report = error, LogReport(ignored=dict(error.facts.get("ignored", {})))
    for name, reason in list(report.ignored.items()):
        question = printable(f"{name}: {reason} Add it anyway?")
        # A sheet is not asked about, since the answer would hold for its whole workbook.
        if reason.cause == "little-matched" and Path(name).is_file() and typer.confirm(question, err=True):
            report.exports += add_files([Path(name)], replace(options, force=True)).exports
            del report.ignored[name]
    if refusal and not report.exports:
        raise refusal
    return report


def sync(
    ctx: typer.Context,
    watch: Annotated[bool, typer.Option("--watch", help="Keep doing so, until Ctrl-C.")] = False,
    every: Annotated[float, option("SECONDS", "How often --watch looks.", min=0.1)] = 10,
    stop: Annotated[Path | None, option("PATH", "Stop syncing this path.")] = None,
    whose: Whose = DEFAULT_PERSON,
    as_json: JsonFlag = False,
) -> None:
    """Read what is new in the files and folders that were added with --remember.

    \b
    segue log sync --watch
    """
    only_with(ctx, ["watch"], "every")
    at_most_one(ctx, "stop", "watch")
    at_most_one(ctx, "stop", "as_json")
    if stop:
        Log(ctx.obj, person=whose).stop_syncing(stop)
        note(f"{stop} is no longer synced. Its events stay in the log.")
        return
    log, catalogue = open_log(ctx, whose)
    with _progress() as progress:
        report = log.sync(catalogue, progress=progress)
    _print_report(report, as_json)
    with suppress(KeyboardInterrupt):
        while watch:
            time.sleep(every)
            log, catalogue = open_log(ctx, whose)  # there may be a new build by now
            with suppress(BusyError):
                before, report = report, log.sync(catalogue)
                if report.new or report.ignored.items() - before.ignored.items():
                    _print_report(report, as_json)


@contextmanager
def _progress() -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("Looking at the files") as status:
        yield lambda name, records: status.update(Text(printable(f"{name} ({records:,} records so far)")))


def _print_report(report: LogReport, as_json: bool) -> None:
    for path, reason in list(report.ignored.items())[:_IGNORED_SHOWN]:
        note(f"Left out {path}: {worded(reason)}")
    if (more := len(report.ignored) - _IGNORED_SHOWN) > 0:
        note(f"Left out {counted(more, 'more file')}, which --json lists.")
    for problem in (problem for export in report.exports for problem in export.problems):
        if getattr(problem, "cause", "") == "incomplete-backup":  # too grave to be only a line of the report
            note(worded(problem))
    if as_json:
        print_json(report.to_json(worded))
    else:
        for export in report.exports:
            print(printable("\n  ".join(_describe(export))))
        if len(report.exports) != 1:
            print(f"In all: {_totals(report)}." if report.exports else "Nothing new.")
    sys.stdout.flush()


def _print_previews(paths: Sequence[Path], catalogue: Catalogue, options: Options, as_json: bool) -> None:
    from segue.log.previewing import preview

    previews = [one.to_json(worded) for path in paths for one in preview(path, catalogue, options)]
    if as_json:
        print_json({"previews": previews})
        return
    for one in previews:
        rows = (", ".join(f"{key} {value}" for key, value in row.items() if value) for row in one["rows"])
        questions = (worded(Note(question["text"], question["cause"])) for question in one["questions"])
        heading = f"{one['name']}: {one['format'] or 'not read'}"
        print(printable("\n  ".join([heading, *rows, *questions, *one["problems"]])))


def _totals(report: LogReport | ExportReport) -> str:
    return f"{counted(report.events, 'event')}, {report.new:,} new, {report.matched:,} matched"


def _describe(export: ExportReport) -> Iterator[str]:
    number = f" (import {export.id})" if export.id else ""
    yield f"{Path(export.path).name}: {export.format}, {_totals(export)}{number}"
    if export.replaced:
        removed = f", without {counted(export.removed, 'event')} of that" if export.removed else ""
        yield f"This is in place of import {', '.join(map(str, export.replaced))}{removed}"
    apart = {
        counted(export.wishes, "wish", "wishes"): export.wishes,
        counted(export.negatives, "dislike"): export.negatives,
        counted(export.listed, "list entry", "list entries"): export.listed,
    }
    if kept := [words for words, count in apart.items() if count]:
        yield f"Kept apart: {', '.join(kept)}"
    if export.skipped:
        yield "Skipped: " + "; ".join(f"{count:,} {reason}" for reason, count in export.skipped.items())
    if export.other_files:
        yield f"Not read: {counted(export.other_files, 'other file')} in this archive"
    if export.unmatched:
        yield f"Not matched, commonest first: {'; '.join(export.unmatched)}"
    if export.doubtful:
        yield f"In doubt: {counted(export.doubtful, 'name')}. See `segue log doubtful`."
    yield from map(worded, export.problems)
