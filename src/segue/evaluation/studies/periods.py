"""One period of a person's life against another (the thesis's section 5.4.1.4)."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import permutations
from typing import Literal, TypeAlias

import numpy as np

from segue.domains import Catalogue, Domain, Profile, Ratings
from segue.evaluation import members, metrics
from segue.evaluation.protocols import Case, Split, known_times
from segue.evaluation.report import Evaluation, Figures, Rows
from segue.evaluation.report.plots import Plot, trend
from segue.evaluation.scoring import Performance, liked_items
from segue.evaluation.settings import DEFAULTS, Settings
from segue.evaluation.training import Hidden, training
from segue.evaluation.trials import Strategies, Trial
from segue.evaluation.vectors import rating_vectors
from segue.storage import Floats, Ints, Mask
from segue.strategies.helpers.settings import checked

FEWEST_LIKES = 3  # in a period, for it to have an order worth comparing
CHART = 50  # a period's favourites that are looked for, as in the thesis's weekly charts

Period: TypeAlias = Literal["week", "month", "year"]
_UNITS = {"week": "W", "month": "M", "year": "Y"}
_MONDAY = 3 * 86_400  # NumPy's weeks start on Thursdays


def periods(
    catalogue: Catalogue,
    domain: str,
    strategies: Strategies = (),
    settings: Settings = DEFAULTS,
    *,
    period: Period = "month",
    histories: Mapping[str, Sequence[Profile]] | None = None,
) -> Evaluation:
    """Recommend from one period, and look for the likes of another. Does it go better when they are alike?

    `histories` holds each person's profiles, one for each period, as a log gives them. Without it, they are
    cut from the times of the domain's own ratings. Members with the same ids are kept out of training.
    """
    target, period = catalogue.domain(domain), checked("period", Period, period)
    histories = _of_members(target, period, settings) if histories is None else histories
    share = max(settings.users // max(len(histories), 1), 1)
    cases = [case for each in histories.items() for case in _pairs(target, *each, share, settings)]
    if not cases:
        message = f"No test user has {FEWEST_LIKES} likes in {target.name} in each of two {period}s."
        raise members.UntestableError(message, "no-periods")
    title = f"{target.name}: one {period} against another, in {len(cases):,} pairs"
    split = Split(title, training(catalogue, target, Hidden(set(histories))), target.name, cases)
    firsts = [liked_items(target, case.profile)[:CHART] for case in cases]
    seconds = [case.items for case in cases]
    apart = np.array(list(map(metrics.footrule, firsts, seconds)))
    alike = metrics.between_list_similarity(firsts, seconds, rating_vectors(split.target))

    trial = Trial(split, strategies, settings)
    outcomes = trial.rankings()
    disorder = {label: _disorder(outcome) for label, outcome in outcomes.items()}
    ranks = {label: outcome.each("profile_rank") for label, outcome in outcomes.items()}
    rows: Rows = {
        label: {
            "profile_rank": metrics.mean(ranks[label]),
            "rank_with_likeness": metrics.spearman(ranks[label], alike),
            "period_footrule": metrics.mean(apart),
            "order_footrule": metrics.mean(disorder[label]),
            "order_with_period": metrics.spearman(disorder[label], apart),
        }
        for label in outcomes
    }
    note = (
        "The period footrule compares the two periods; the order footrule, the second with the order that "
        "the strategy gives its items. Likeness is the periods' mean cosine of ratings. A column headed "
        "'with' is a rank correlation."
    )
    by_likeness = {label: trend(alike, each) for label, each in ranks.items()}
    plots = [Plot("Rank against likeness", "likeness of the periods", "profile rank", by_likeness)]
    if np.ptp(apart):  # a member rates an item once, so their periods never overlap and the footrule is 1
        by_footrule = {label: trend(apart, each) for label, each in disorder.items()}
        plots.append(Plot("Order against change", "period footrule", "order footrule", by_footrule))
    return trial.report("periods", {"periods": Figures("Periods", rows, note)}, plots)


def _pairs(
    domain: Domain, user: str, profiles: Sequence[Profile], count: int, settings: Settings
) -> list[Case]:
    """Up to `count` ordered pairs of one person's periods, at random."""
    charts = [(p, items[:CHART]) for p in profiles if len(items := liked_items(domain, p)) >= FEWEST_LIKES]
    pairs = list(permutations(range(len(charts)), 2))
    cases = []
    for place in members.generator_of(user, settings).permutation(len(pairs))[:count]:
        (profile, _), (_, items) = (charts[each] for each in pairs[place])
        ones = np.ones(len(items), np.float32)
        cases.append(Case(user, profile, items, ones, ones, ones > 0, domain.attributes.get(user, {})))
    return cases


def _disorder(outcome: Performance) -> Floats:
    """Equation 5.40, as a share of the footrule of a reversed order. A case's items come best first."""
    orders = (person.ranks.argsort(kind="stable") for person in outcome.people)
    shares = [np.abs(order - np.arange(len(order))).sum() / (len(order) ** 2 // 2) for order in orders]
    return np.where(outcome.each("served") > 0, shares, np.nan)


def _of_members(domain: Domain, period: Period, settings: Settings) -> dict[str, Sequence[Profile]]:
    known_times(domain)
    histories: dict[str, Sequence[Profile]] = {}
    for user, member in members.tested(domain, partial(_active_twice, period), settings).items():
        numbers, dated = _period_numbers(member, period)
        parts = (members.select(member, dated & (numbers == number)) for number in np.unique(numbers[dated]))
        histories[user] = [members.as_profile(domain, part) for part in parts]
    return histories


def _period_numbers(ratings: Ratings, period: Period) -> tuple[Ints, Mask]:
    """The period of each rating, and whether it has a time at all."""
    assert ratings.times is not None
    moments = (ratings.times + _MONDAY * (period == "week")).astype("datetime64[s]")
    return moments.astype(f"datetime64[{_UNITS[period]}]").astype(np.int64), ratings.times != 0


def _active_twice(period: Period, ratings: Ratings) -> Mask:
    numbers, dated = _period_numbers(ratings, period)
    liked = dated & (ratings.weights() > 0)
    keys = ratings.items.owners()[liked] << 32 | (numbers - numbers.min(initial=0))[liked]
    active, likes = np.unique(keys, return_counts=True)
    return np.bincount(active[likes >= FEWEST_LIKES] >> 32, minlength=len(ratings.users)) >= 2
