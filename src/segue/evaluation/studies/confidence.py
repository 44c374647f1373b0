"""The score above which a result can be trusted, and which sources of a log reach it (section 5.4.1.3)."""

from collections.abc import Mapping
from dataclasses import replace
from math import nan
from types import MappingProxyType

import numpy as np

from segue.domains import Catalogue, Domain, Profile
from segue.errors import CannotServeError
from segue.evaluation import metrics
from segue.evaluation.protocols import LeaveOut, Split
from segue.evaluation.report import Cell, Evaluation, Figures, Rows
from segue.evaluation.scoring import Fitted, run
from segue.evaluation.settings import DEFAULTS, Settings
from segue.evaluation.training import Hidden, training
from segue.evaluation.trials import BASELINE, Strategies, Trial
from segue.strategies import Query
from segue.strategies.helpers.ranking import own_items


def confidence(
    catalogue: Catalogue,
    domain: str,
    strategies: Strategies = (),
    settings: Settings = DEFAULTS,
    *,
    sources: Mapping[str, Profile] = MappingProxyType({}),
) -> Evaluation:
    """A domain's threshold is the mean score of a like that was withheld from its owner's profile.

    `sources` are profiles to hold against it, such as `Log.profiles_by_source` gives.
    """
    split = LeaveOut(domain, hold=1).split(catalogue, settings)
    # A source's likes may lie in any domain, and strategies know them better with those domains fitted.
    others = [name for name, each in catalogue.domains.items() if _holds_any(each, sources)]
    rest = training(catalogue, catalogue.domain(domain), Hidden({case.user for case in split.cases}), others)
    split = replace(split, title=f"{split.domain}: confidence thresholds", rest=rest)
    trial, thresholds, reached = Trial(split, strategies, settings), Rows(), Rows()
    for label, fitted in trial.fitted():
        with trial.serving(label):
            threshold, thresholds[label] = _threshold(fitted, split, settings)
            for source, profile in sources.items() if label != BASELINE else ():
                reached[f"{label}, {source}"] = _reach(fitted, split, profile, threshold, settings)
    note = (
        f"Of all the results in users' top {settings.top}: the share that pass the threshold, and how "
        "often one is the withheld like, above and below it. Scores are in each strategy's own units."
    )
    by_source = Figures("The log's sources against them", reached, key="strategy, source")
    tables = {"thresholds": Figures("Thresholds", thresholds, note), "sources": by_source}
    return trial.report("confidence", tables)


def _holds_any(domain: Domain, sources: Mapping[str, Profile]) -> bool:
    return any(len(own_items(domain, profile)) for profile in sources.values())


def _threshold(fitted: Fitted, split: Split, settings: Settings) -> tuple[float, dict[str, Cell]]:
    people = list(zip(run(fitted, split, settings).people, split.cases, strict=True))
    withheld = np.concatenate([person.withheld_scores[case.liked] for person, case in people])
    threshold = metrics.bootstrap(withheld, seed=settings.seed)
    above = np.concatenate([person.item_scores > threshold.value for person, _ in people])
    hits = np.concatenate([np.isin(person.items, case.wanted) for person, case in people])
    return threshold.value, {
        "threshold": threshold.value,
        "low": threshold.low,
        "high": threshold.high,
        "passing": metrics.mean(above),
        "precision_above": metrics.mean(hits[above]),
        "precision_below": metrics.mean(hits[~above]),
    }


def _reach(
    fitted: Fitted, split: Split, profile: Profile, threshold: float, settings: Settings
) -> dict[str, Cell]:
    domain, likes = fitted.catalogue.domain(split.domain), int((profile.weights > 0).sum())
    try:
        scores = fitted.answer(Query(domain, profile, settings.adventure))
    except CannotServeError as lack:
        return {"likes": likes, "best_score": nan, "threshold": threshold, "note": str(lack)}
    scores = np.delete(scores, own_items(domain, profile))
    best, above = float(scores.max(initial=-np.inf)), int((scores > threshold).sum())
    return {"likes": likes, "best_score": best, "threshold": threshold, "items_above": above}
