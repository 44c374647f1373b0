"""Strategies side by side under one protocol, with every metric."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from segue.domains import Catalogue
from segue.errors import CannotServeError
from segue.evaluation import metrics
from segue.evaluation.protocols import Protocol, Split
from segue.evaluation.qualities import Qualities
from segue.evaluation.report import Cell, Plot, Report, Rows, Table
from segue.evaluation.scoring import HEAD, Fitted, Outcome, run
from segue.evaluation.settings import DEFAULTS, Settings
from segue.evaluation.trends import RANK_BAR, rank_histogram
from segue.evaluation.trials import BASELINE, Strategies, Trial, labelled
from segue.evaluation.tuning import Grid, choose_best, variants
from segue.strategies import Query, parse

LONG_LIST = 200  # the list that coverage is measured on
TOP_RANK_BAR = 10
ADVENTURES = (0, 0.25, 0.5, 0.75, 1)
_PLOTTED_LISTS = 300
_ACCURACY = ("ndcg", "tail_ndcg", "precision", "recall", "f1", "mrr", "hit_rate", "half_life", "served")
_COMPARED = ("ndcg", "tail_ndcg", "recall")


class _Measured(NamedTuple):
    routes: dict[str, Outcome | CannotServeError]  # by what follows the strategy's label
    dial: Rows  # by adventure


def evaluate(
    catalogue: Catalogue,
    protocol: Protocol,
    strategies: Strategies = (),
    settings: Settings = DEFAULTS,
    *,
    tune: Mapping[str, Grid] = MappingProxyType({}),
    against: str = BASELINE,
    sweep: bool = False,
) -> Report:
    """Fit the strategies on a protocol's training data and compare them on its test users.

    `tune` gives a grid of settings for any strategy, to be chosen among on a second split that is cut from
    the training data. Differences are measured `against` one strategy. `sweep` adds other adventures.
    """
    chosen = labelled(strategies or list(tune))
    chosen |= {name: parse(name)[1] for name in (*tune, against) if name not in chosen}
    candidates = {label: variants(chosen[label], grid) for label, grid in tune.items()}
    split, tried = protocol.split(catalogue, settings), Rows()
    if candidates:
        validation = protocol.split(split.rest, settings)
        for label, among in candidates.items():
            chosen[label], rows = choose_best(among, validation, settings)
            tried |= {f"{label}:{text}": row for text, row in rows.items()}

    trial = Trial(split, chosen, settings)
    outcomes, dials = {}, {}
    for label, measured in trial.each(partial(_measure, split, settings, sweep)).items():
        dials[label] = measured.dial
        for suffix, outcome in measured.routes.items():
            if isinstance(outcome, CannotServeError):
                trial.unserved[label + suffix] = str(outcome)
            else:
                outcomes[label + suffix] = outcome
    if not outcomes:
        raise CannotServeError(f"{split.title}: {next(iter(trial.unserved.values()))}")

    qualities = Qualities(split.train, split.target)
    dials = {label: dial for label, dial in dials.items() if dial}
    swept = {f"{label} at {level}": row for label, dial in dials.items() for level, row in dial.items()}
    tables = _tables(split, outcomes, qualities, settings) | {
        "differences": _differences(outcomes, against, settings),
        "adventure": Table("Accuracy against adventure", "strategy", swept),
        "tuning": Table("Tuning", "settings", tried, "On a validation split of the training data."),
    }
    plots = [
        *_rank_plots(split, outcomes),
        _standing_plot(outcomes, qualities),
        *_dial_plots(dials, settings),
    ]
    order = ("accuracy", "differences", "ranks", "lists", "adventure", "tuning")
    return trial.report(protocol.name, {name: tables[name] for name in order if tables[name].rows}, plots)


def _measure(split: Split, settings: Settings, sweep: bool, fitted: Fitted) -> _Measured:
    routes: dict[str, Outcome | CannotServeError] = {}
    if fitted.strategy.name == BASELINE:  # it reads no profile, so no route changes it
        return _Measured({"": run(fitted, split, settings)}, {})
    for route in split.routes:
        suffix = f" via {', '.join(route)}" if route else ""
        try:
            routes[suffix] = run(fitted, split, settings, route=route)
        except CannotServeError as error:
            if not routes:
                raise
            routes[suffix] = error
    return _Measured(routes, _dial(split, settings, fitted) if sweep else {})


def _dial(split: Split, settings: Settings, fitted: Fitted) -> Rows:
    """Figures at each adventure, for a strategy that heeds it."""
    first = split.routes[0]
    domain = fitted.catalogue.domain(first[0] if first else split.domain)
    safe, bold = (
        fitted.answer([Query(domain, case.profile, level, case.attributes) for case in split.cases[:10]])
        for level in (0, 1)
    )
    if all(
        isinstance(a, Exception) or np.array_equal(a, np.asarray(b)) for a, b in zip(safe, bold, strict=True)
    ):
        return {}
    rows = Rows()
    for level in ADVENTURES:
        outcome = run(fitted, split, replace(settings, adventure=level), route=first, ranking_only=True)
        rows[f"{level:g}"] = {
            "ndcg": outcome.mean("ndcg"),
            "tail_ndcg": outcome.mean("tail_ndcg"),
            "personalisation": metrics.personalisation(outcome.lists),
            "distinct": len(np.unique(np.concatenate(outcome.lists))),
        }
    return rows


def _tables(
    split: Split, outcomes: Mapping[str, Outcome], qualities: Qualities, settings: Settings
) -> dict[str, Table]:
    best_first = sorted(outcomes.items(), key=lambda pair: -pair[1].mean("ndcg"))
    return {
        "accuracy": Table(
            f"Accuracy of the top {settings.top}",
            "strategy",
            {label: {name: outcome.mean(name) for name in _ACCURACY} for label, outcome in best_first},
            f"The tail leaves out the {HEAD} most liked items. A user who is not served counts as a miss.",
        ),
        "ranks": Table(
            "Ranks and ratings",
            "strategy",
            {label: _ranks(split, outcome, settings.top) for label, outcome in best_first},
            f"Coverage is the share of withheld likes in the first {LONG_LIST}; adjusted rank, in the top.",
        ),
        "lists": Table(
            "What the lists are like",
            "strategy",
            {label: qualities.of(outcome) for label, outcome in best_first},
            "ρ is a rank correlation; ILS, intra-list similarity. Ratability is in a strategy's own units.",
        ),
    }


def _ranks(split: Split, outcome: Outcome, top: int) -> dict[str, Cell]:
    ranks = outcome.ranks
    predicted = np.concatenate([person.predicted for person in outcome.people])
    mae, rmse = metrics.errors(predicted, np.concatenate([case.values for case in split.cases]))
    return {
        "rank": metrics.mean(ranks),
        "profile_rank": outcome.mean("profile_rank"),
        "top_rank": outcome.mean("top_rank"),
        "coverage": metrics.mean(ranks <= LONG_LIST),
        # Coverage times the share of the covered that reach the top, which comes to this.
        "adjusted_rank": metrics.mean(ranks <= min(top, LONG_LIST)),
        "kendall_tau": outcome.mean("kendall_tau"),
        "mae": mae,
        "rmse": rmse,
    }


def _differences(outcomes: Mapping[str, Outcome], against: str, settings: Settings) -> Table:
    base = next((o for label, o in outcomes.items() if label.partition(" via ")[0] == against), None)
    rows: Rows = {
        label: {n: metrics.bootstrap(outcome.each(n) - base.each(n), seed=settings.seed) for n in _COMPARED}
        for label, outcome in sorted(outcomes.items(), key=lambda pair: -pair[1].mean("ndcg"))
        if base is not None and outcome is not base
    }
    note = "Paired 95% bootstrap intervals over test users. * marks one that does not hold zero."
    return Table(f"Difference from {against}", "strategy", rows, note)


def _rank_plots(split: Split, outcomes: Mapping[str, Outcome]) -> list[Plot]:
    size = len(split.target) if split.candidates is None else int(split.candidates.sum())
    ranks = {label: np.sort(outcome.ranks) for label, outcome in outcomes.items()}
    tops = {label: outcome.each("top_rank") for label, outcome in outcomes.items()}
    lengths = np.unique(np.geomspace(1, size, 80).round())
    coverage = {
        label: (lengths, each.searchsorted(lengths, "right") / len(each)) for label, each in ranks.items()
    }
    return [
        rank_histogram("Ranks of the withheld likes", "withheld likes", ranks, RANK_BAR, size),
        Plot("Coverage", "length of the list", "share of withheld likes found", coverage, log_x=True),
        rank_histogram("Each user's best rank", "test users", tops, TOP_RANK_BAR, size),
    ]


def _standing_plot(outcomes: Mapping[str, Outcome], qualities: Qualities) -> Plot:
    few = {label: Outcome(outcome.people[:_PLOTTED_LISTS]) for label, outcome in outcomes.items()}
    series = {label: qualities.standing(outcome) for label, outcome in few.items()}
    return Plot(
        "Authority against popularity",
        "a list's mean popularity",
        "its mean authority",
        series,
        "points",
        log_x=True,
    )


def _dial_plots(dials: Mapping[str, Rows], settings: Settings) -> Iterator[Plot]:
    for metric, title in (("ndcg", "Accuracy"), ("tail_ndcg", "Tail accuracy")) if dials else ():
        series = {
            label: (ADVENTURES, np.array([row[metric] for row in dial.values()]))
            for label, dial in dials.items()
        }
        yield Plot(f"{title} against adventure", "adventure", f"NDCG@{settings.top}", series, "joined points")
