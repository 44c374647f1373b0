"""Measures the tables and studies of docs/results.md again.

A table that the page has, between `<!-- NAME -->` and `<!-- end -->`, is rewritten there. Any other is
printed. The words around the tables are not touched, so read them afterwards.
"""

import argparse
import io
import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from accuracy_home import add_home_option, shared_home
from accuracy_single import PEERS, against_peers, cold_items

from segue.cli import main as segue
from segue.evaluation import load_catalogue
from segue.evaluation.metrics import Estimate
from segue.evaluation.report import Cell, Figures, Rows
from segue.storage import Home
from segue.text import before

PAGE = Path(__file__).parents[1] / "docs" / "results.md"
BOTH = "--strategy markov --strategy bridge"
SAMPLE = "--fold 1 --users 300"
POOLED = (1, 2, 3, 4)  # one fold of MovieLens has too few test users to tell good strategies apart

Section = Callable[[Home], str]


def evaluate(home: Home, arguments: str) -> Any:
    """The one report of a `segue evaluate` command."""
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()):
        try:
            segue(["--home", str(home.path), "evaluate", *arguments.split(), "--json"])
        except SystemExit as stop:
            if stop.code:
                raise
    (report,) = json.loads(output.getvalue())["reports"]
    return report


def cell(value: Any) -> Cell:
    if isinstance(value, dict):
        return Estimate(*map(cell, value.values()))  # type: ignore[arg-type]
    figure: Cell = float("nan") if value is None else value
    return figure


def figures(report: Any, columns: Sequence[str]) -> Iterator[tuple[str, dict[str, Cell]]]:
    """For each row of a report, some of its columns, named as `table.column`."""
    tables = report["tables"]
    for label in tables[before(columns[0], ".")]:
        places = (column.split(".") for column in columns)
        yield (
            label,
            {
                "gain over popular" if table == "differences" else name: cell(
                    tables[table].get(label, {}).get(name)
                )
                for table, name in places
            },
        )


def markdown(table: Figures) -> str:
    headings, rows = table.as_text()
    head, *body = (f"| {' | '.join(line)} |\n".replace("*", r"\*") for line in (headings, *rows))
    return f"{head}|---|{'--:|' * (len(headings) - 1)}\n{''.join(body)}"


def run_all(home: Home, runs: dict[str, str], options: str) -> tuple[dict[str, Any], str]:
    """The report of each named run with the common options, and the method to go above their table."""
    sample = "" if "similarity" in options else SAMPLE
    reports = {name: evaluate(home, f"{own} {options} {sample}") for name, own in runs.items()}
    users = {own: reports[name]["facts"].get("test_users") for name, own in runs.items()}
    listed = ", ".join(f"`{own}` ({count} users)" if count else f"`{own}`" for own, count in users.items())
    return reports, f"{listed} with `{options}`:\n\n"


def stacked(runs: dict[str, str], options: str, columns: str, home: Home) -> str:
    """One command's rows under another's."""
    reports, text = run_all(home, runs, options)
    rows = {
        f"{name}: {label}" if len(runs) > 1 else label: row
        for name, report in reports.items()
        for label, row in figures(report, columns.split())
    }
    return text + markdown(Figures("", rows, key=""))


def side_by_side(runs: dict[str, str], home: Home) -> str:
    """Each strategy's NDCG and tail NDCG under each command."""
    (reports, text), rows = run_all(home, runs, "--strategy all"), Rows()
    for name, report in reports.items():
        for label, row in report["tables"]["accuracy"].items():
            part = "" if row["served"] > 0.95 else f", serving {row['served']:.0%}"
            rows.setdefault(label, {})[name] = f"{row['ndcg']:.3f} / {row['tail_ndcg']:.3f}{part}"
        for label in report["unserved"]:
            rows.setdefault(label, {})[name] = "cannot serve"
    return text + markdown(Figures("", rows, key="NDCG@10 / tail"))


def peers(home: Home) -> str:
    catalogue = load_catalogue(home)
    tables = [
        markdown(against_peers(catalogue, name, POOLED if name == "movielens" else [1])) for name in PEERS
    ]
    return "\n".join(tables)


def cold(home: Home) -> str:
    return markdown(cold_items(load_catalogue(home), list(PEERS), (1,)))


def each(domains: str) -> dict[str, str]:
    return {domain: domain for domain in domains.split()}


def study(name: str, columns: str, domains: str = "movielens music") -> Section:
    return partial(stacked, each(domains), f"--protocol {name} {BOTH}", columns)


ACROSS = {"films to music": "music --from films", "with shared users": "music --from films --shared-users"}
SECTIONS: dict[str, Section] = {
    "peers": peers,
    "cold": cold,
    "every": partial(side_by_side, each("movielens music") | ACROSS),
    "time": partial(
        stacked,
        each("movielens"),
        "--protocol time --strategy bridge --strategy ease --strategy user-knn",
        "accuracy.ndcg differences.ndcg ranks.rmse",
    ),
    "similarity": partial(
        stacked,
        {"music": "music --way article"}
        | {domain: f"{domain} --way name --way tags" for domain in ("movielens", "lastfm")},
        "--protocol similarity",
        " ".join(
            f"similarity.{name}"
            for name in ("items", "spearman", "closest", "rest", "tags_with_links", "tags_with_ratings")
        ),
    ),
    "single": partial(
        stacked,
        each("movielens music"),
        f"--hold 1 {BOTH} --strategy markov:likelihood=sum",
        "accuracy.ndcg ranks.rank ranks.coverage lists.popularity lists.authority_with_popularity "
        "lists.personalisation",
    ),
    "coherence": study("coherence", "coherence.with_resemblance coherence.with_coherence"),
    "adaptability": study(
        "adaptability", " ".join(f"adaptability.{n}" for n in ("light", "even", "heavy", "heavy_less_light"))
    ),
    "experiments": partial(
        stacked,
        {"films to music": "music --from films", "music to films": "films --from music"},
        f"--via books --top 20 {BOTH}",
        "accuracy.ndcg differences.ndcg accuracy.hit_rate ranks.profile_rank ranks.top_rank",
    ),
    "round-trip": partial(
        stacked,
        each("films"),
        f"--via music --via books --top 50 {BOTH}",
        "accuracy.recall differences.recall ranks.profile_rank",
    ),
    "confidence": study(
        "confidence",
        " ".join(f"thresholds.{n}" for n in ("threshold", "passing", "precision_above", "precision_below")),
    ),
    "periods": study("periods", "periods.profile_rank periods.rank_with_likeness", "movielens"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS, help="some of the tables")
    add_home_option(parser)
    options = parser.parse_args()
    with shared_home(options.home) as home:
        for name in options.only:
            start = time.process_time()
            text = SECTIONS[name](home)
            head, opening, rest = PAGE.read_text(encoding="utf-8").partition(f"<!-- {name} -->\n")
            if opening:
                after = rest[rest.index("<!-- end -->") :]
                PAGE.write_text(head + opening + text + after, encoding="utf-8")
            else:
                print(text)
            print(f"{name}: {time.process_time() - start:.0f} s of CPU", flush=True)


if __name__ == "__main__":
    main()
