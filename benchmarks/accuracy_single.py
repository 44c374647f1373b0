"""NDCG@10 inside one domain: the default strategy against tuned peers, and against `content` on cold items.

Each peer's settings were chosen on fold 0, and figures come from fold 1, which has other test users.
The default strategy keeps its shipped settings. Also times a whole evaluation of 1,000 users.
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from accuracy_home import add_home_option, shared_home
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from segue.cli.common import print_table
from segue.domains import Catalogue
from segue.evaluation import ColdItems, LeaveOut, Settings, Split, evaluate, load_catalogue
from segue.evaluation.members import community_of
from segue.evaluation.metrics import bootstrap, mean
from segue.evaluation.report import Figures, Rows
from segue.evaluation.scoring import Fitted, run
from segue.storage import Arrays, Floats
from segue.strategies import DEFAULT, DEFAULT_ADVENTURE, Model, Query, Strategy, strategy_named
from segue.strategies.ease import Ease
from segue.strategies.item_knn import ItemKnn


@dataclass(frozen=True)
class Als(Strategy):
    """implicit's ALS, with a profile folded in by its own `recalculate_user`. Dislikes are negative."""

    name = "implicit ALS"
    factors: int
    regularization: float
    alpha: float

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


ROWS: dict[str, Sequence[float]] = {  # a setting moves along its row for as long as that helps
    "penalty": (3, 10, 30, 50, 100, 200, 300, 500, 1000, 3000),
    "neighbours": (3, 5, 10, 20, 50, 100, 300, 1000, 3000),
    "shrink": (0, 3, 10, 30, 100, 300, 1000),
    "factors": (16, 32, 64, 128, 256, 512),
    "regularization": (1, 3, 10, 30, 100, 200, 300, 500, 1000),
    "alpha": (1, 2, 4, 8, 16, 32, 64),
}
PEERS: dict[str, Sequence[Strategy]] = {  # the best found on fold 0, and where `--tune` starts
    "movielens": (Ease(penalty=100), ItemKnn(neighbours=5, shrink=30), Als(256, 10, 2)),
    "lastfm": (Ease(penalty=30), ItemKnn(neighbours=300, shrink=3), Als(512, 10, 4)),
    "music": (Ease(penalty=200), ItemKnn(neighbours=300, shrink=0), Als(64, 500, 32)),
}


class Reading(NamedTuple):
    """A way to question a model, so that one fit can give several figures."""

    adventure: float = DEFAULT_ADVENTURE
    among_all: bool = False  # whether hidden items have to compete with the rated ones

    def ndcg(self, fitted: Fitted, split: Split) -> Floats:
        split = replace(split, candidates=None) if self.among_all else split
        return run(fitted, split, Settings(adventure=self.adventure)).each("ndcg")


def ndcg(strategy: Strategy, splits: Sequence[Split], *others: Reading) -> Floats:
    """Each test user's figure: a row for the plain reading, and one for each of the others."""
    models = ((Fitted.of(strategy, split.train), split) for split in splits)
    return np.hstack([[reading.ndcg(*model) for reading in (Reading(), *others)] for model in models])


def climb(start: Strategy, validation: Split) -> Strategy:
    """Step to the best of the neighbouring settings until none is better."""
    measure = cache(lambda strategy: mean(ndcg(strategy, [validation])))
    while (best := max((start, *neighbours(start)), key=measure)) != start:
        start = best
    return best


def neighbours(strategy: Strategy) -> Iterator[Strategy]:
    for setting, value in tunable(strategy).items():
        place = ROWS[setting].index(value)
        for other in ROWS[setting][max(place - 1, 0) : place + 2]:
            yield replace(strategy, **{setting: other})  # type: ignore[type-var]


def tunable(strategy: Strategy) -> dict[str, float]:
    return {setting: value for setting, value in vars(strategy).items() if setting in ROWS}


def against_peers(catalogue: Catalogue, domain: str, folds: Sequence[int], *, tune: bool = False) -> Figures:
    protocol, peers = LeaveOut(domain), PEERS[domain]
    if tune:
        validation = protocol.split(catalogue, Settings(fold=0))
        peers = [climb(peer, validation) for peer in peers]
    splits = [protocol.split(catalogue, Settings(fold=fold)) for fold in folds]
    default, safest = ndcg(strategy_named(DEFAULT), splits, Reading(adventure=0))
    rows: Rows = {DEFAULT: {"ndcg": mean(default)}}
    rows[f"{DEFAULT}, adventure 0"] = {"ndcg": mean(safest), "default less this": bootstrap(default - safest)}
    for peer in (*peers, strategy_named("popular")):
        (each,) = ndcg(peer, splits)
        rows[peer.name] = {
            "ndcg": mean(each),
            "default less this": bootstrap(default - each),
            "settings": ", ".join(f"{name} {value:g}" for name, value in tunable(peer).items()),
        }
    return Figures(domain, rows, key=f"{domain}, {np.isfinite(default).sum():,} users")


def cold_items(catalogue: Catalogue, domains: Sequence[str], folds: Sequence[int]) -> Figures:
    rows = Rows()
    for domain in domains:
        splits = [ColdItems(domain).split(catalogue, Settings(fold=fold)) for fold in folds]
        ours, theirs = (
            ndcg(strategy_named(n), splits, Reading(among_all=True)) for n in (DEFAULT, "content")
        )
        for among, one, other in zip(("hidden", "all"), ours, theirs, strict=True):
            rows[f"{domain}, among {among} items"] = {
                DEFAULT: mean(one),
                "content": mean(other),
                "ratio": mean(one) / mean(other),
                "difference": bootstrap(one - other),
            }
    return Figures("Items whose ratings were hidden", rows, key="NDCG@10")


def time_evaluation(catalogue: Catalogue) -> None:
    start, processor = time.perf_counter(), time.process_time()
    evaluate(catalogue, LeaveOut("music"), DEFAULT, Settings(users=1000))
    wall, busy = time.perf_counter() - start, time.process_time() - processor
    print(
        f"Split, fit and all metrics, for 1,000 users of the music likes: {wall:.1f} s ({busy:.1f} s of CPU)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--domains", nargs="*", choices=PEERS, default=PEERS, help="none: only the timing")
    parser.add_argument("--folds", nargs="+", type=int, choices=range(5), default=[1], help="to report on")
    parser.add_argument("--tune", action="store_true", help="tune the peers again, which takes minutes")
    add_home_option(parser)
    options = parser.parse_args()
    with shared_home(options.home) as home:
        catalogue = load_catalogue(home)
        time_evaluation(catalogue)
        tables = [
            against_peers(catalogue, name, options.folds, tune=options.tune) for name in options.domains
        ]
        for table in [*tables, cold_items(catalogue, options.domains, options.folds)] if tables else []:
            print()
            print_table(*table.as_text())


if __name__ == "__main__":
    main()
