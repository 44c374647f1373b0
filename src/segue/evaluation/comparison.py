"""Strategies side by side under one protocol, with every metric."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import replace
from types import MappingProxyType

import numpy as np

from segue.domains import Catalogue
from segue.errors import CannotServeError
from segue.evaluation import metrics
from segue.evaluation.protocols import Protocol, Split
from segue.evaluation.qualities import Qualities
from segue.evaluation.report import Cell, Evaluation, Figures, Rows
from segue.evaluation.report.plots import RANK_BAR, Plot, rank_histogram
from segue.evaluation.scoring import CHARTS, HEAD, Fitted, Performance, run
from segue.evaluation.settings import DEFAULTS, Settings
from segue.evaluation.trials import BASELINE, Strategies, Trial, labelled
from segue.evaluation.tuning import Grid, choose_best, variants
from segue.strategies import parse
from segue.strategies.popular import Popular
from segue.text import before

LONG_LIST = 200  # the list that coverage is measured on
TOP_RANK_BAR = 10
ADVENTURES = (0, 0.25, 0.5, 0.75, 1)
_PLOTTED_LISTS = 300
_HEADLINE = ("ndcg", "tail_ndcg", "novelty_gain", "charts")
_ACCURACY = (*_HEADLINE, "precision", "recall", "f1", "mrr", "hit_rate", "half_life", "served")
_COMPARED = ("ndcg", "tail_ndcg", "novelty_gain", "recall")


def evaluate(
    catalogue: Catalogue,
    protocol: Protocol,
    strategies: Strategies = (),
    settings: Settings = DEFAULTS,
    *,
    tune: Mapping[str, Grid] = MappingProxyType({}),
    against: str = BASELINE,
    sweep: bool = False,
) -> Evaluation:
    """Fit the strategies on a protocol's training data and compare them on its test users.

    `tune` gives a grid of settings for any strategy, to be chosen among on a second split that is cut from
    the training data. Differences are measured `against` one strategy. `sweep` adds other adventures.
    """
    chosen = labelled(strategies or list(tune))
    chosen |= {name: parse(name).strategy for name in (*tune, against) if name not in chosen}
    candidates = {label: variants(chosen[label], grid) for label, grid in tune.items()}
    split, tried = protocol.split(catalogue, settings), Rows()
    if candidates:
        validation = protocol.split(split.rest, settings)
        for label, among in candidates.items():
            best, rows = choose_best(among, validation, settings)
            chosen[label] = among[best]
            tried |= {f"{label}:{text}": row for text, row in rows.items()}

    trial = Trial(split, chosen, settings)
    results: dict[str, Performance] = {}
    sweeps: dict[str, Rows] = {}
    for label, fitted in trial.fitted():
        # The baseline reads no profile, so no route changes it.
        routes = [()] if type(fitted.strategy) is Popular else split.routes
        with trial.serving(label):
            for route in routes:
                row = f"{label} via {', '.join(route)}" if route else label
                with nullcontext() if route is routes[0] else trial.serving(row):
                    results[row] = run(fitted, split, settings, route=route, full=True)
            if sweep and "adventure" in fitted.model.reads:
                sweeps[label] = _sweep(split, settings, fitted)
    if not results:
        raise CannotServeError(f"{split.title}: {next(iter(trial.unserved.values()))}", "no-evidence")

    qualities = Qualities(split.train, split.target)
    best_first = {row: results[row] for row in sorted(results, key=lambda row: -results[row].mean("ndcg"))}
    swept = {f"{label} at {level}": row for label, rows in sweeps.items() for level, row in rows.items()}
    tables = {
        "accuracy": Figures(
            f"Accuracy of the top {settings.top}",
            {label: {name: result.mean(name) for name in _ACCURACY} for label, result in best_first.items()},
            f"The tail leaves out the {HEAD} most liked items, and the charts are the first {CHARTS}. "
            "In novelty gain, a rarer hit is worth more. A user who is not served counts as a miss.",
        ),
        "differences": _differences(best_first, against, settings),
        "ranks": Figures(
            "Ranks and ratings",
            {label: _ranks(split, result, settings.top) for label, result in best_first.items()},
            f"Coverage is the share of withheld likes in the first {LONG_LIST}; adjusted rank, in the top.",
        ),
        "lists": Figures(
            "What the lists are like",
            {label: qualities.of(result) for label, result in best_first.items()},
            "ρ is a rank correlation; ILS, intra-list similarity. Ratability is in a strategy's own units.",
        ),
        "adventure": Figures("Accuracy against adventure", swept),
        "tuning": Figures("Tuning", tried, "On a validation split of the training data.", key="settings"),
    }
    plots = [*_plots(split, results, qualities), *_sweep_plots(sweeps, settings)]
    tuned = {label: chosen[label] for label in tune}
    return replace(trial.report(protocol.name, tables, plots), tuned=tuned)


def _sweep(split: Split, settings: Settings, fitted: Fitted) -> Rows:
    rows, route = Rows(), split.routes[0]
    for level in ADVENTURES:
        outcome = run(fitted, split, replace(settings, adventure=level), route=route)
        rows[f"{level:g}"] = {
            **{name: outcome.mean(name) for name in _HEADLINE},
            "personalisation": metrics.personalisation(outcome.lists),
            "distinct": len(np.unique(np.concatenate(outcome.lists))),
        }
    return rows


def _ranks(split: Split, outcome: Performance, top: int) -> dict[str, Cell]:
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


def _differences(outcomes: Mapping[str, Performance], against: str, settings: Settings) -> Figures:
    base = next((o for label, o in outcomes.items() if before(label, " via ") == against), None)
    rows: Rows = {
        label: {n: metrics.bootstrap(outcome.each(n) - base.each(n), seed=settings.seed) for n in _COMPARED}
        for label, outcome in outcomes.items()
        if base is not None and outcome is not base
    }
    note = "Paired 95% bootstrap intervals over test users. * marks one that does not hold zero."
    return Figures(f"Difference from {against}", rows, note)


def _plots(split: Split, outcomes: Mapping[str, Performance], qualities: Qualities) -> Iterator[Plot]:
    ranks = {label: np.sort(outcome.ranks) for label, outcome in outcomes.items()}
    yield rank_histogram("Ranks of the withheld likes", "withheld likes", ranks, RANK_BAR, split.size)
    lengths = np.unique(np.geomspace(1, split.size, 80).round())
    found = {label: (lengths, own.searchsorted(lengths, "right") / len(own)) for label, own in ranks.items()}
    yield Plot("Coverage", "length of the list", "share of withheld likes found", found, "lines", log_x=True)
    tops = {label: outcome.each("top_rank") for label, outcome in outcomes.items()}
    yield rank_histogram("Each user's best rank", "test users", tops, TOP_RANK_BAR, split.size)
    means = {label: qualities.standing(each.lists[:_PLOTTED_LISTS]) for label, each in outcomes.items()}
    axes = ("a list's mean popularity", "its mean authority")
    yield Plot("Authority against popularity", *axes, means, "points", log_x=True)


def _sweep_plots(sweeps: Mapping[str, Rows], settings: Settings) -> Iterator[Plot]:
    for metric, title in (("ndcg", "Accuracy"), ("tail_ndcg", "Tail accuracy")) if sweeps else ():
        columns = {label: [row[metric] for row in rows.values()] for label, rows in sweeps.items()}
        series = {label: (ADVENTURES, np.array(column)) for label, column in columns.items()}
        yield Plot(f"{title} against adventure", "adventure", f"NDCG@{settings.top}", series)
