"""Drawing a `Plot` as SVG. This is the only module that needs Matplotlib."""

import io
import warnings
from base64 import b64encode
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from segue.evaluation.report.plots import Plot
from segue.evaluation.trials import BASELINE

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("solid", "dashed", "dotted", "dashdot")
_MARKERS = "os^x"
_STYLE: dict[Any, object] = {
    "font.size": 9,
    "lines.markersize": 3.5,
    "svg.fonttype": "none",  # text stays text, in the reader's fonts
    "svg.hashsalt": "segue",  # the same plot gives the same bytes
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titlesize": 10,
}


def images(plots: Sequence[Plot]) -> Iterator[tuple[Plot, str]]:
    """Each plot that shows anything, with a data URL. A strategy looks the same in all of them."""
    plots = [plot for plot in plots if any(np.isfinite(y).any() for _, y in plot.series.values())]
    labels = list(dict.fromkeys(label for plot in plots for label in plot.series))
    for plot in plots:
        yield plot, f"data:image/svg+xml;base64,{b64encode(_draw(plot, labels)).decode()}"


def _draw(plot: Plot, labels: Sequence[str]) -> bytes:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        rows = (len(plot.series) + 1) // 2 if any(plot.series) else 0
        figure = Figure((4.4, 3.1 + 0.17 * rows), layout="constrained")
        axes = figure.subplots()
        for label in plot.series:
            _draw_series(axes, plot, label, labels.index(label))
        axes.set(title=plot.title, xlabel=plot.x, ylabel=plot.y)
        axes.grid(alpha=0.2)
        if plot.log_x and axes.dataLim.x1 > 10 * axes.dataLim.minposx:  # less would leave it no labels
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
            axes.xaxis.set_minor_formatter("")
        if rows:
            figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=8)
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()


def _draw_series(axes: Axes, plot: Plot, label: str, place: int) -> None:
    x, y = plot.series[label]
    turn, hue = divmod(place, len(_COLOURS))
    colour = "#888888" if label == BASELINE else _COLOURS[hue]
    dashes, marker = _DASHES[turn % len(_DASHES)], _MARKERS[turn % len(_MARKERS)]
    label = label if len(label) <= 34 else f"{label[:16]}…{label[-17:]}"
    if plot.kind == "steps":
        axes.stairs(y, x, label=label, color=colour, linestyle=dashes, linewidth=1.2, baseline=None)
    elif plot.kind == "points":
        axes.plot(x, y, marker, label=label, color=colour, markersize=2.5, alpha=0.6)
    else:
        dots = marker if plot.kind == "joined points" else ""
        axes.plot(x, y, label=label, color=colour, linestyle=dashes, linewidth=1.3, marker=dots)
