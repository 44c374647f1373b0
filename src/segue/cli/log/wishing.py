"""The commands for wishes."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from segue.cli.common import JsonFlag, at_most_one, note, only_with, option, print_json, print_table
from segue.cli.contexts import Whose, open_log
from segue.cli.log.tuning import Titles
from segue.cli.sites import Site, write_for
from segue.errors import Remedies
from segue.log import DEFAULT_PERSON
from segue.log.references import read_title

REMEDIES: Remedies = {
    "not-saved": "One from an export goes when you mark it with `segue log seen`.",
    "already-had": "`segue log matches` shows where.",
}


def wish(
    ctx: typer.Context,
    titles: Titles,
    withdraw: Annotated[bool, typer.Option("--undo", help="Take these wishes back.")] = False,
    whose: Whose = DEFAULT_PERSON,
) -> None:
    """Save something for later.

    \b
    segue log wish "Blade Runner"
    """
    log, catalogue = open_log(ctx, whose)
    if withdraw:
        for title in titles:
            note(f"Withdrawn: {log.undo_wish(title, catalogue)}")
        return
    for match in [read_title(title, catalogue) for title in titles]:
        name = log.wish(match.text, catalogue)
        note(f"Wished for: {match if match.choices else name}")


def wishes(
    ctx: typer.Context,
    layout: Site = None,
    output: Annotated[Path | None, option("FILE", "Where, if not to standard output.")] = None,
    whose: Whose = DEFAULT_PERSON,
    as_json: JsonFlag = False,
) -> None:
    """List your watchlists, to-read shelves and saved wishes. `segue recommend --wishes` ranks them.

    \b
    segue log wishes
    segue log wishes --for letterboxd --output watchlist.csv
    """
    only_with(ctx, ["layout"], "output")
    at_most_one(ctx, "layout", "as_json")
    log, catalogue = open_log(ctx, whose)
    if layout:
        write_for(layout, lambda file: log.export_wishes(file, catalogue, layout=layout), output)
        return
    found = log.wishes(catalogue)
    if as_json:
        print_json(list(map(asdict, found)))
    elif found:
        rows = ((one.title, str(one.year or ""), one.creator, one.kind, one.source) for one in found)
        print_table(["Title", "Year", "Creator", "Kind", "From"], rows)
    else:
        note("There are no wishes. Add a watchlist with `segue log add`, or save one with `segue log wish`.")
