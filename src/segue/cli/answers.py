"""Loading the recommender and printing its lists, for `recommend` and `similar`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from segue.cli.common import note, print_json, print_table, printable
from segue.cli.remedies import worded
from segue.errors import SegueError

if TYPE_CHECKING:
    import polars as pl

    from segue.recommender import Recommendations, Recommender, Result
    from segue.storage import Home

CsvFlag = Annotated[bool, typer.Option("--csv", help="Print CSV.")]


def load(home: Home) -> Recommender:
    from segue.recommender.builds import load_quietly

    return load_quietly(home)


def show(
    lists: Sequence[Recommendations], *, as_json: bool, as_csv: bool, output: Path | None = None
) -> None:
    """Print the lists, with how the titles were read above them and the notes below."""
    if as_json + as_csv + (output is not None) > 1:
        raise SegueError("Choose one of --json, --csv and --output.")
    readable = not (as_json or as_csv or output)
    say = (lambda text: print(printable(text))) if readable else note
    for meaning in lists[0].meanings:
        if meaning.article != meaning.text or meaning.choices:
            say(meaning)
    if as_json:
        print_json(_merged(lists) | {"notes": list(map(worded, _notes(lists)))})
    elif readable:
        for results in lists:
            rows = ((rank, result.title, _why(result)) for rank, result in enumerate(results, 1))
            print()
            print_table(("#", results.domain.capitalize(), "Why"), rows)
        print()
    else:
        from segue.storage.tables import csv_text, write_table

        if output is None:
            sys.stdout.write(csv_text(_frame(lists)))
        else:
            write_table(output, _frame(lists))
    for text in _notes(lists):
        say(text)


def _why(result: Result) -> str:
    """The two strongest reasons that can be followed or, failing that, the likes that counted."""
    traced = [reason for reason in result.reasons if reason.path or reason.category]
    if traced:
        return "\n".join(map(str, traced[:2]))
    if result.reasons:
        return f"close in taste to {' and '.join(reason.liked for reason in result.reasons[:2])}"
    return "not traced to any one like"


def _notes(lists: Sequence[Recommendations]) -> list[str]:
    return list(dict.fromkeys(text for results in lists for text in results.notes))


def _merged(lists: Sequence[Recommendations]) -> dict[str, Any]:
    """Several domains have the shape of one, and each result names its own."""
    if len(lists) == 1:
        return lists[0].to_json()
    results = [{"domain": results.domain, **result.to_json()} for results in lists for result in results]
    return lists[0].to_json() | {"domain": None, "results": results, "notes": _notes(lists)}


def _frame(lists: Sequence[Recommendations]) -> pl.DataFrame:
    import polars as pl

    rows = [
        (
            results.domain,
            rank,
            result.article,
            result.title,
            result.score,
            "; ".join(map(str, result.reasons)),
        )
        for results in lists
        for rank, result in enumerate(results, 1)
    ]
    return pl.DataFrame(rows, ["domain", "rank", "article", "title", "score", "reasons"], orient="row")
