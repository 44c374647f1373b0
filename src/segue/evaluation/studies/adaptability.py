"""How results follow a change of profile (the thesis's section 5.3.1)."""

from dataclasses import replace
from functools import partial

import numpy as np

from segue.domains import Catalogue, Domain, Profile, Ratings
from segue.evaluation import members, metrics
from segue.evaluation.protocols import Case, Split, case_of
from segue.evaluation.report import Cell, Evaluation, Figures
from segue.evaluation.report.plots import Plot
from segue.evaluation.scoring import RELAYED, Performance
from segue.evaluation.settings import DEFAULTS, Settings
from segue.evaluation.training import Hidden, training
from segue.evaluation.trials import Strategies, Trial
from segue.storage import Ints

SEGMENTS = 4
MIXTURES = ("none", "light", "even", "heavy")  # by how many segments come from the second user


def adaptability(
    catalogue: Catalogue, domain: str, strategies: Strategies = (), settings: Settings = DEFAULTS
) -> Evaluation:
    """Turn one user into another, a quarter at a time. Do the results approach the other's last quarter?"""
    target = catalogue.domain(domain)
    users = members.tested(target, partial(members.like_at_least, SEGMENTS), settings)
    if len(users) < 2:
        message = f"{target.name} has too few members with {SEGMENTS} likes to make a pair of test users."
        raise members.UntestableError(message, "few-ratings")
    ratings, rest = list(users.values()), training(catalogue, target, Hidden(set(users)))
    pairs = zip(ratings[::2], ratings[1::2], strict=False)
    cases = [case for pair in pairs for case in _pseudo_users(target, *pair, settings)]
    split = Split(f"{target.name}: adaptability, in {len(users) // 2:,} pairs", rest, target.name, cases)
    trial = Trial(split, strategies, replace(settings, top=RELAYED))
    rows = {label: _adaptation(split, outcome, settings) for label, outcome in trial.rankings().items()}
    note = (
        f"The footrule between the top {RELAYED} and the second user's unused quarter, as none to three "
        "quarters of the profile become theirs. It falls if the strategy adapts."
    )
    shares = np.arange(SEGMENTS) / SEGMENTS
    series = {label: (shares, np.array([row[name] for name in MIXTURES])) for label, row in rows.items()}
    plot = Plot("Adaptability", "share of the second user", "footrule", series)
    return trial.report("adaptability", {"adaptability": Figures("Adaptability", rows, note)}, [plot])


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
    segments[liked] = members.generator_of(member.users[0], settings).permutation(int(liked.sum())) % SEGMENTS
    return segments


def _adaptation(split: Split, outcome: Performance, settings: Settings) -> dict[str, Cell]:
    pairs = zip(outcome.lists, split.cases, strict=True)
    distances = np.array([metrics.footrule(items, case.by_preference) for items, case in pairs])
    _, light, _, heavy = columns = distances.reshape(-1, SEGMENTS).T
    means: dict[str, Cell] = dict(zip(MIXTURES, map(metrics.mean, columns), strict=True))
    return means | {"heavy_less_light": metrics.bootstrap(heavy - light, seed=settings.seed)}
