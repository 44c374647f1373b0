"""Printing lists of results, for `recommend` and `similar`."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from segue.cli.common import note, print_json, print_table, printable
from segue.cli.remedies import worded
from segue.errors import SegueError
from segue.recommender import Recommendations, Recommender, Result
from segue.recommender.reasons import as_text

CsvFlag = Annotated[bool, typer.Option("--csv", help="Print CSV.")]

_COLUMNS = ("domain", "rank", "article", "title", "score", "reasons", "item")


def show(
    recommender: Recommender,
    lists: Sequence[Recommendations],
    *,
    as_json: bool,
    as_csv: bool,
    output: Path | None = None,
) -> None:
    """Print the lists, with how the titles were read above them and the notes below."""
    if as_json + as_csv + (output is not None) > 1:
        raise SegueError("Choose one of --json, --csv and --output.")
    readable = not (as_json or as_csv or output)
    say = (lambda text: print(printable(text))) if readable else note
    results = [result for found in lists for result in found]
    notes = list(dict.fromkeys(text for found in lists for text in found.notes))
    for meaning in lists[0].meanings:
        if meaning.article != meaning.text or meaning.choices:
            say(meaning)
    if as_json:  # several domains have the shape of one, since each result names its own
        whole = replace(lists[0], results=results, notes=notes).to_json(worded)
        print_json(whole if len(lists) == 1 else whole | {"domain": None})
    elif readable:
        for found in lists:
            _print_list(recommender, found)
        print()
    else:
        _write_table(results, output)
    for text in notes:
        say(text)


def _print_list(recommender: Recommender, results: Recommendations) -> None:
    domain, label = recommender.domain(results.domain), recommender.catalogue.label
    items = domain.items_at(recommender.nodes_of(results)).tolist()
    columns: dict[str, Sequence[object]] = {"#": [result.rank for result in results]}
    columns[domain.name.capitalize()] = [label(domain, item) for item in items]
    if any(result.reasons for result in results):
        columns["Why"] = list(map(_why, results))
    print()
    print_table(list(columns), zip(*columns.values(), strict=True))


def _why(result: Result) -> str:
    """The two strongest reasons that can be followed or, failing that, the likes that counted."""
    traced = [reason for reason in result.reasons if reason.path or reason.category]
    if traced:
        return "\n".join(map(str, traced[:2]))
    if result.reasons:
        return f"close in taste to {' and '.join(reason.liked for reason in result.reasons[:2])}"
    return "not traced to any one like"


def _write_table(results: Sequence[Result], output: Path | None) -> None:
    import polars as pl

    from segue.storage.tables import csv_text, write_table

    rows = [vars(result) | {"reasons": as_text(result.reasons)} for result in results]
    frame = pl.DataFrame({column: [row[column] for row in rows] for column in _COLUMNS})
    if output is None:
        sys.stdout.write(csv_text(frame))
    else:
        write_table(output, frame)
