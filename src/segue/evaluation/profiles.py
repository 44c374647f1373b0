"""How results follow a profile's coherence, and changes to it (the thesis's section 5.3.1)."""

from dataclasses import replace
from functools import partial

import numpy as np

from segue.domains import Catalogue, Domain, Profile, Ratings
from segue.evaluation import members, metrics
from segue.evaluation.protocols import Case, LeaveOut, Split, case_of, dice, take_members
from segue.evaluation.report import Cell, Plot, Report, Rows, Table
from segue.evaluation.scoring import RELAYED, Outcome, liked_items, run
from segue.evaluation.settings import DEFAULTS, Settings
from segue.evaluation.trends import RANK_BAR, rank_histogram, trend
from segue.evaluation.trials import Strategies, Trial
from segue.evaluation.vectors import rating_vectors
from segue.storage import Ints

SEGMENTS = 4
MIXTURES = ("none", "light", "even", "heavy")  # by how many segments come from the second user


def coherence(
    catalogue: Catalogue, domain: str, strategies: Strategies = (), settings: Settings = DEFAULTS
) -> Report:
    """Does a withheld like rank well when it resembles the profile, and when the profile hangs together?"""
    split = LeaveOut(domain, hold=1).split(catalogue, settings)
    cases = [case for case in split.cases if case.liked.any()]
    split = replace(split, title=f"{split.domain}: profile coherence", cases=cases)
    vectors, profiles = rating_vectors(split.target), [liked_items(split.target, c.profile) for c in cases]
    fit = metrics.between_list_similarity([case.wanted for case in cases], profiles, vectors)
    within = metrics.intra_list_similarity(profiles, vectors)
    trial = Trial(split, strategies, settings)
    ranks = trial.each(lambda fitted: run(fitted, split, settings, ranking_only=True).each("top_rank"))
    rows: Rows = {
        label: {
            "median_rank": float(np.median(rank)),
            "with_resemblance": metrics.spearman(rank, fit),
            "with_coherence": metrics.spearman(rank, within),
        }
        for label, rank in ranks.items()
    }
    note = (
        "Rank correlations of the withheld like's rank with its mean cosine to the profile (resemblance), "
        "and with the profile's intra-list similarity (coherence). Below zero, they go with a better rank."
    )
    plots = [rank_histogram("Ranks of the withheld like", "test users", ranks, RANK_BAR, len(split.target))]
    for title, values in (("Resemblance to the profile", fit), ("Coherence of the profile", within)):
        series = {label: trend(rank, values) for label, rank in ranks.items()}
        plots.append(Plot(title, "rank", "mean cosine of ratings", series, "joined points", log_x=True))
    return trial.report("coherence", {"coherence": Table("Coherence", "strategy", rows, note)}, plots)


def adaptability(
    catalogue: Catalogue, domain: str, strategies: Strategies = (), settings: Settings = DEFAULTS
) -> Report:
    """Turn one user into another, a quarter at a time. Do the results approach the other's last quarter?"""
    target = catalogue.domain(domain)
    users, rest = take_members(catalogue, target, partial(members.like_at_least, SEGMENTS), settings)
    if len(users) < 2:
        raise members.UntestableError(
            f"{target.name} has too few members with {SEGMENTS} likes to make a pair of test users."
        )
    pairs = zip(users[::2], users[1::2], strict=False)
    cases = [case for pair in pairs for case in _pseudo_users(target, *pair, settings)]
    split = Split(f"{target.name}: adaptability, in {len(users) // 2:,} pairs", rest, target.name, cases)
    trial = Trial(split, strategies, replace(settings, top=RELAYED))
    outcomes = trial.each(lambda fitted: run(fitted, split, trial.settings, ranking_only=True))
    rows = {label: _adaptation(split, outcome, settings) for label, outcome in outcomes.items()}
    note = (
        f"The footrule between the top {RELAYED} and the second user's unused quarter, as none to three "
        "quarters of the profile become theirs. It falls if the strategy adapts."
    )
    shares = np.arange(SEGMENTS) / SEGMENTS
    series = {
        label: (shares, np.array([row[mixture] for mixture in MIXTURES])) for label, row in rows.items()
    }
    plot = Plot("Adaptability", "share of the second user", "footrule", series, "joined points")
    return trial.report(
        "adaptability", {"adaptability": Table("Adaptability", "strategy", rows, note)}, [plot]
    )


def _pseudo_users(domain: Domain, first: Ratings, second: Ratings, settings: Settings) -> list[Case]:
    ours, theirs = _segments(first, settings), _segments(second, settings)
    unused = theirs == SEGMENTS - 1
    sought, cases = second.items.values[unused], []
    for borrowed in range(SEGMENTS):
        weights: dict[int, float] = {}
        for member, taken in ((first, ours < SEGMENTS - borrowed), (second, theirs < borrowed)):
            # What is looked for stays out of the profile, even where the first user likes it too.
            taken &= ~np.isin(member.items.values, sought)
            nodes = domain.nodes[member.items.values[taken]]
            weights |= zip(nodes.tolist(), member.weights()[taken].tolist(), strict=True)
        cases.append(case_of(domain, second, Profile.of(weights), unused, settings))
    return cases


def _segments(member: Ratings, settings: Settings) -> Ints:
    """The segment that each like falls in, at random. Other ratings get `SEGMENTS`, which is none."""
    liked = member.weights() > 0
    segments = np.full(len(liked), SEGMENTS)
    segments[liked] = dice(member, settings).permutation(int(liked.sum())) % SEGMENTS
    return segments


def _adaptation(split: Split, outcome: Outcome, settings: Settings) -> dict[str, Cell]:
    pairs = zip(outcome.lists, split.cases, strict=True)
    distances = np.array([metrics.footrule(items, case.by_preference) for items, case in pairs])
    _, light, _, heavy = columns = distances.reshape(-1, SEGMENTS).T
    means: dict[str, Cell] = dict(zip(MIXTURES, map(metrics.mean, columns), strict=True))
    return means | {"heavy_less_light": metrics.bootstrap(heavy - light, seed=settings.seed)}
