"""Choosing a strategy's settings on a validation split, which is cut from the training data alone."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import product
from math import nan, prod
from typing import TypeAlias

from segue.errors import CannotServeError, SegueError
from segue.evaluation.protocols import Split
from segue.evaluation.report import Rows
from segue.evaluation.scoring import Fitted, run
from segue.evaluation.settings import Settings
from segue.strategies import Strategy, from_spec, to_spec

LARGEST_GRID = 500

Grid: TypeAlias = Mapping[str, Sequence[object]]
"""The values to try for each setting. Every combination is tried."""


def parse_grids(texts: Iterable[str]) -> dict[str, Grid]:
    """Grids by strategy, from texts such as `ease:penalty=30,300`."""
    grids: dict[str, Grid] = {}
    for text in texts:
        name, _, listed = text.partition("=")
        strategy, _, setting = name.partition(":")
        values = [value.strip() for value in listed.split(",") if value.strip()]
        if not (strategy.strip() and setting.strip() and values) or "=" in listed:
            message = f"Cannot read {text!r}. Give one setting each time, as in ease:penalty=30,300."
            raise SegueError(message, "bad-grid")
        grids[strategy.strip()] = {**grids.get(strategy.strip(), {}), setting.strip(): values}
    return grids


def variants(strategy: Strategy, grid: Grid) -> dict[str, Strategy]:
    """The strategy with each combination of settings, under a text that lists them."""
    if not 0 < (size := prod(map(len, grid.values()))) <= LARGEST_GRID:
        raise SegueError(f"A grid may hold 1 to {LARGEST_GRID} combinations, not {size:,}.", "bad-grid")
    choices = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    return {
        ",".join(f"{name}={value}" for name, value in choice.items()): from_spec(to_spec(strategy) | choice)
        for choice in choices
    }


def choose_best(among: Mapping[str, Strategy], validation: Split, settings: Settings) -> tuple[str, Rows]:
    """The one with the highest NDCG, and a row for each. Of equals, or if none can serve, the first."""
    train, ndcg = validation.train, {}
    for text, strategy in among.items():
        logging.getLogger(__name__).info("Trying %s with %s", strategy.name, text)
        with suppress(CannotServeError):
            fitted, route = Fitted.of(strategy, train), validation.routes[0]
            ndcg[text] = run(fitted, validation, settings, route=route).mean("ndcg")
    best = max(among, key=lambda text: ndcg.get(text, -1))
    rows: Rows = {text: {"ndcg": ndcg.get(text, nan), "chosen": ""} for text in among}
    rows[best]["chosen"] = "yes"
    return best, rows
