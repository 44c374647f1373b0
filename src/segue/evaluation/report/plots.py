"""Plots as plain data, and many values reduced to their few points."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from segue.storage import Floats, Ints

RANK_BAR = 75  # ranks in a bar of the thesis's histograms
BARS = 40


class Plot(NamedTuple):
    title: str
    x: str
    y: str
    series: Mapping[str, tuple[np.typing.ArrayLike, np.typing.ArrayLike]]
    kind: Literal["joined points", "lines", "steps", "points"] = "joined points"
    log_x: bool = False


def rank_histogram(title: str, counted: str, ranks: Mapping[str, Floats], width: int, size: int) -> Plot:
    """The first bars of a histogram of ranks among `size` items. A small catalogue gets narrower bars."""
    width = min(width, -(-size // BARS))
    edges = np.arange(min(BARS, -(-size // width)) + 1) * width + 0.5
    series = {}
    for label, each in ranks.items():
        counts, _ = np.histogram(known := each[np.isfinite(each)], edges)
        series[label] = edges, counts / len(known)
    return Plot(title, f"rank, in bars of {width}", f"share of {counted}", series, "steps")


def trend(x: Floats, y: Floats, points: int = 10) -> tuple[Floats, Floats]:
    """The means of both, over equally many values at a time in order of `x`."""
    known = (np.isfinite(x) & np.isfinite(y)).nonzero()[0]
    order = known[x[known].argsort(kind="stable")]
    groups = np.arange(len(order)) * min(points, len(order)) // max(len(order), 1)
    return binned(x[order], y[order], groups)


def binned(x: Floats, y: Floats, bands: Ints, *, fewest: int = 1) -> tuple[Floats, Floats]:
    """The means of both in each band that holds enough values."""
    sizes = np.bincount(bands)
    kept = sizes >= fewest
    return np.bincount(bands, x)[kept] / sizes[kept], np.bincount(bands, y)[kept] / sizes[kept]
