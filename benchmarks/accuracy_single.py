"""NDCG@10 inside one domain: the default strategy against tuned peers, and against `content` on cold items.

Each peer's settings are chosen on fold 0, and every figure comes from other folds, which have other test
users. The default strategy keeps its shipped settings. Also times a whole evaluation of 1,000 users.
"""

import argparse
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from accuracy_home import add_home_option, shared_catalogue
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from segue.cli.common import print_table
from segue.domains import Catalogue
from segue.evaluation import ColdItems, LeaveOut, Report, Settings, Split, evaluate
from segue.evaluation.members import community_of
from segue.evaluation.metrics import bootstrap
from segue.evaluation.report import Rows, Table
from segue.evaluation.scoring import Fitted, run
from segue.storage import Arrays, Floats
from segue.strategies import DEFAULT, Model, Query, Strategy, strategy_named

DOMAINS = ("movielens", "lastfm", "music")


@dataclass(frozen=True)
class Als(Strategy):
    """implicit's ALS, with a profile folded in by its own `recalculate_user`. Dislikes are negative."""

    name = "implicit ALS"
    factors: int = 32
    regularization: float = 30
    alpha: float = 4

    def solver(self) -> AlternatingLeastSquares:
        with threadpool_limits(1, "blas"):
            return AlternatingLeastSquares(self.factors, self.regularization, self.alpha, random_state=0)

    def fit(self, catalogue: Catalogue) -> Arrays:
        (domain,) = catalogue.domains.values()
        solver = self.solver()
        with threadpool_limits(1, "blas"):
            solver.fit(csr_matrix(community_of(domain).whole().signed()), show_progress=False)
        return {"items": solver.item_factors}

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        solver = self.solver()
        solver.item_factors = arrays["items"]
        return AlsModel(solver)


class AlsModel(Model):
    def __init__(self, solver: AlternatingLeastSquares) -> None:
        self.solver = solver

    def score(self, query: Query) -> Floats:
        items = query.domain.items_at(query.profile.nodes)
        row = csr_matrix((query.profile.weights, items, [0, len(items)]), shape=(1, len(query.domain)))
        scores: Floats = self.solver.item_factors @ self.solver.recalculate_user(0, row)
        return scores


# Each peer starts from its defaults, and a setting moves along its row for as long as that helps.
PEERS: dict[str, tuple[Strategy, dict[str, Sequence[float]]]] = {
    "ease": (strategy_named("ease"), {"penalty": (3, 10, 30, 100, 300, 1000, 3000, 10_000)}),
    "item-knn": (
        strategy_named("item-knn"),
        {
            "neighbours": (3, 5, 10, 20, 50, 100, 300, 1000, 3000),
            "shrink": (0, 3, 10, 30, 100, 300, 1000, 3000, 10_000),
        },
    ),
    "implicit ALS": (
        Als(),
        {
            "regularization": (0.1, 1, 3, 10, 30, 60, 100, 200, 400, 1000),
            "alpha": (1, 2, 4, 8, 16, 32, 64),
            "factors": (16, 32, 64, 128, 256),
        },
    ),
}


def ndcg(strategy: Strategy, splits: Sequence[Split], settings: Settings) -> Floats:
    """Each test user's figure."""
    outcomes = (run(Fitted.of(strategy, split.train), split, settings, ranking_only=True) for split in splits)
    return np.concatenate([outcome.each("ndcg") for outcome in outcomes])


def climb(start: Strategy, rows: Mapping[str, Sequence[float]], split: Split) -> tuple[Strategy, float]:
    """Step to the best of the neighbouring settings until none is better. Returns it, with its NDCG."""
    tried: dict[Strategy, float] = {}
    best = None
    while best != start:
        best = start
        for candidate in (best, *neighbours(best, rows)):
            if candidate not in tried:
                tried[candidate] = float(np.nanmean(ndcg(candidate, [split], Settings())))
        start = max(tried, key=tried.__getitem__)
    return start, tried[start]


def neighbours(strategy: Strategy, rows: Mapping[str, Sequence[float]]) -> Iterator[Strategy]:
    for setting, row in rows.items():
        place = int(np.abs(np.array(row) - getattr(strategy, setting)).argmin())
        for value in row[max(place - 1, 0) : place + 2]:
            yield replace(strategy, **{setting: value})  # type: ignore[type-var]


def against_peers(catalogue: Catalogue, domain: str, folds: Sequence[int], users: int) -> Table:
    protocol, settings = LeaveOut(domain), Settings(users=users)
    validation = protocol.split(catalogue, settings)
    splits = [protocol.split(catalogue, replace(settings, fold=fold)) for fold in folds]
    default = ndcg(strategy_named(DEFAULT), splits, settings)
    safest = ndcg(strategy_named(DEFAULT), splits, replace(settings, adventure=0))
    rows: Rows = {
        DEFAULT: {"ndcg": float(np.nanmean(default))},
        f"{DEFAULT}, adventure 0": {"ndcg": float(np.nanmean(safest))},
    }
    for label, (start, grid) in (PEERS | {"popular": (strategy_named("popular"), {})}).items():
        tuned, validated = climb(start, grid, validation)
        each = ndcg(tuned, splits, settings)
        rows[label] = {
            "ndcg": float(np.nanmean(each)),
            f"{DEFAULT} less this": bootstrap(default - each),
            "on fold 0": validated,
            "settings": ", ".join(f"{name} {getattr(tuned, name):g}" for name in grid),
        }
    return Table(f"{domain}: {np.isfinite(default).sum():,} test users", "strategy", rows)


def cold_items(catalogue: Catalogue, domains: Sequence[str], folds: Sequence[int], users: int) -> Table:
    rows = Rows()
    for domain in domains:
        alone = [ColdItems(domain).split(catalogue, Settings(users=users, fold=fold)) for fold in folds]
        mixed = [replace(split, candidates=None) for split in alone]
        for among, splits in (("the hidden items", alone), ("all items", mixed)):
            ours, theirs = (ndcg(strategy_named(name), splits, Settings()) for name in (DEFAULT, "content"))
            means = float(np.nanmean(ours)), float(np.nanmean(theirs))
            rows[f"{domain}, among {among}"] = {
                DEFAULT: means[0],
                "content": means[1],
                "ratio": means[0] / means[1] if means[1] else np.nan,
                "difference": bootstrap(ours - theirs),
            }
    return Table("NDCG@10 on items whose ratings were hidden", "ranked", rows)


def compare(catalogue: Catalogue, domains: Sequence[str], folds: Sequence[int], users: int) -> Report:
    tables = {domain: against_peers(catalogue, domain, folds, users) for domain in domains}
    tables["cold"] = cold_items(catalogue, domains, folds, users)
    return Report("peers", "The default against its peers", {"folds": list(folds)}, tables)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--domains", nargs="*", choices=DOMAINS, default=DOMAINS, help="none: only the timing"
    )
    parser.add_argument("--folds", nargs="+", type=int, choices=range(1, 5), default=[1], help="to report")
    parser.add_argument("--users", type=int, default=1000, help="the most test users in a fold")
    add_home_option(parser)
    options = parser.parse_args()
    with shared_catalogue(options.home) as catalogue:
        start, processor = time.perf_counter(), time.process_time()
        evaluate(catalogue, LeaveOut("music"), DEFAULT, Settings(users=1000))
        wall, busy = time.perf_counter() - start, time.process_time() - processor
        print(f"1,000 users of the music likes, split to report: {wall:.1f} s, {busy:.1f} s of CPU\n")
        for table in compare(catalogue, options.domains, options.folds, options.users).tables.values():
            if table.rows:
                print_table(*table.as_text(), title=table.title)


if __name__ == "__main__":
    main()
