"""Reports as one HTML page that needs no other file, no script and no network."""

import os
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path

import numpy as np

from segue.errors import SegueError, require
from segue.evaluation.report import Evaluation, Figures
from segue.evaluation.report.plots import Plot
from segue.storage.atomic import atomic_write

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1e21; background: #fff; max-width: 82rem;
       margin: 2rem auto; padding: 0 1rem }
h2 { margin: 3rem 0 0; padding-top: 1rem; border-top: 2px solid }
h3 { margin: 1.8rem 0 0.3rem }
p { color: #555; margin: 0.4rem 0; max-width: 60rem }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 0.25rem 0.7rem; text-align: right; border-bottom: 1px solid #ddd; white-space: nowrap }
th:first-child, .words th, .words td { text-align: left; white-space: normal }
th:first-child { padding-left: 0 }
thead th { border-bottom: 1px solid #555 }
tbody th { font-weight: 500 }
.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(24rem, 100%), 1fr)); gap: 1.5rem;
         margin-top: 2rem; align-items: start }
img { width: 100% }
"""


def check_page(path: str | os.PathLike[str]) -> None:
    """Refuse now, rather than after the work is done, a page that could not be written."""
    require("matplotlib", extra="plots")
    if Path(path).is_dir() or not Path(path).parent.is_dir():
        raise SegueError(f"Cannot write {path}. Name a file in a folder that exists.", "unwritable")


def write_page(path: str | os.PathLike[str], reports: Iterable[Evaluation]) -> None:
    check_page(path)
    reports = list(reports)
    contents = "".join(f'<li><a href="#r{n}">{escape(r.title)}</a></li>' for n, r in enumerate(reports))
    lines = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>Segue evaluation</title>',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<style>{_STYLE}</style><main><h1>Segue evaluation</h1>",
        f"<ul>{contents}</ul>" * (len(reports) > 1),
        *(line for number, report in enumerate(reports) for line in _section(number, report)),
        "</main></html>\n",
    ]
    with atomic_write(Path(path)) as draft:
        draft.write_text("\n".join(lines), encoding="utf-8")


def _section(number: int, report: Evaluation) -> Iterator[str]:
    yield f'<h2 id="r{number}">{escape(report.title)}</h2><p>{escape(report.describe())}</p>'
    yield from map(_table, report.shown())
    yield f'<div class="plots">{"".join(_images(report.plots))}</div>'


def _table(table: Figures) -> str:
    headings, rows = table.as_text()
    style = "words" if "reason" in headings else ""
    head = "".join(f'<th scope="col">{escape(heading)}</th>' for heading in headings)
    body = "\n".join(_row(*map(escape, row)) for row in rows)
    return (
        f'<h3>{escape(table.title)}</h3><div class="wide"><table class="{style}">'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div><p>{escape(table.note)}</p>"
    )


def _row(key: str, *cells: str) -> str:
    data = "".join(f"<td>{cell}</td>" for cell in cells)
    return f'<tr><th scope="row">{key}</th>{data}</tr>'


def _images(plots: Sequence[Plot]) -> Iterator[str]:
    from segue.evaluation.report.drawing import draw

    plots = [plot for plot in plots if any(np.isfinite(y).any() for _, y in plot.series.values())]
    labels = dict.fromkeys(label for plot in plots for label in plot.series)
    places = {label: place for place, label in enumerate(labels)}
    for plot in plots:
        words = escape(f"{plot.title}: {plot.y} against {plot.x}")
        yield f'<img alt="{words}" src="data:image/svg+xml;base64,{b64encode(draw(plot, places)).decode()}">'
