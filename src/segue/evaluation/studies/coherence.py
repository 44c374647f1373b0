"""How results follow a profile's coherence (the thesis's section 5.3.1)."""

from dataclasses import replace

import numpy as np

from segue.domains import Catalogue
from segue.evaluation import metrics
from segue.evaluation.protocols import LeaveOut
from segue.evaluation.report import Evaluation, Figures, Rows
from segue.evaluation.report.plots import RANK_BAR, Plot, rank_histogram, trend
from segue.evaluation.scoring import liked_items
from segue.evaluation.settings import DEFAULTS, Settings
from segue.evaluation.trials import Strategies, Trial
from segue.evaluation.vectors import rating_vectors


def coherence(
    catalogue: Catalogue, domain: str, strategies: Strategies = (), settings: Settings = DEFAULTS
) -> Evaluation:
    """Does a withheld like rank well when it resembles the profile, and when the profile hangs together?"""
    split = LeaveOut(domain, hold=1).split(catalogue, settings)
    cases = [case for case in split.cases if case.liked.any()]
    split = replace(split, title=f"{split.domain}: profile coherence", cases=cases)
    vectors, profiles = rating_vectors(split.target), [liked_items(split.target, c.profile) for c in cases]
    fit = metrics.between_list_similarity([case.wanted for case in cases], profiles, vectors)
    within = metrics.intra_list_similarity(profiles, vectors)
    trial = Trial(split, strategies, settings)
    ranks = {label: outcome.each("top_rank") for label, outcome in trial.rankings().items()}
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
        plots.append(Plot(title, "rank", "mean cosine of ratings", series, log_x=True))
    return trial.report("coherence", {"coherence": Figures("Coherence", rows, note)}, plots)
