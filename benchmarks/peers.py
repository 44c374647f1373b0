"""The default strategy's speed beside implicit's ALS, on the shared likes, in one run.

ALS sees the three domains as one matrix of shared users, and is asked for the target domain's items.
It is timed with one BLAS thread, as its authors advise; its own threads use every core.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from serving import DATA, DOMAINS, build_home
from threadpoolctl import threadpool_limits

import segue
from segue.cli.common import print_table
from segue.evaluation import load_catalogue
from segue.storage.tables import read_table
from segue.strategies.bridge import Bridge

PAIRS = [("films", "music"), ("music", "films"), ("books", "music"), ("music", "books"), ("music", "music")]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def each(work: Callable[[Any], object], inputs: Sequence[Any]) -> float:
    """The median time over different inputs, in the best of three rounds."""
    return min(median(seconds(partial(work, given)) for given in inputs) for _ in range(3))


def row(work: str, ours: float, theirs: float) -> list[str]:
    def shown(value: float) -> str:
        return f"{value:.2f} s" if value > 0.1 else f"{value * 1e3:.3f} ms"

    return [work, shown(ours), shown(theirs), f"{theirs / ours:.1f}"]


class Peer:
    def __init__(self, likes: pl.DataFrame, factors: int) -> None:
        self.articles = likes["article"].unique().sort()
        self.matrix = self.rows(likes)
        self.model = AlternatingLeastSquares(factors, random_state=0)

    def rows(self, likes: pl.DataFrame) -> csr_matrix:
        users = likes["user"].rank("dense").to_numpy() - 1
        items = likes["article"].cast(pl.Enum(self.articles)).to_physical().to_numpy()
        shape = (users.max() + 1, len(self.articles))
        return csr_matrix((np.ones(len(likes), np.float32), (users, items)), shape)

    def fit(self) -> None:
        self.model.fit(self.matrix, show_progress=False)

    def recommend(self, profiles: csr_matrix, items: np.ndarray | None = None) -> Any:
        users = 0 if profiles.shape[0] == 1 else np.arange(profiles.shape[0])
        return self.model.recommend(users, profiles, recalculate_user=True, items=items)

    def recommend_and_explain(self, profile: csr_matrix, items: np.ndarray | None = None) -> None:
        """Three reasons for each result. The profile's factorisation is made once, as its authors advise."""
        weights = None
        results, _scores = self.recommend(profile, items)
        for item in results:
            *_, weights = self.model.explain(0, profile, item, user_weights=weights, N=3)


def compare(home: Path, scratch: Path, batch: int, factors: int) -> list[list[str]]:
    likes = {name: read_table(DATA / f"likes/{name}.tsv.gz", ["user", "article"]) for name in DOMAINS}
    recommender, fit = segue.load(home), partial(Bridge().fit, load_catalogue(home))
    ours = min(seconds(fit) for _ in range(2))
    with threadpool_limits(1, "blas"):
        peer = Peer(pl.concat(likes.values()), factors)
        rows = [row("Fit three domains", ours, min(seconds(peer.fit) for _ in range(2)))]

    for source, target in PAIRS:
        some = likes[source].filter(
            pl.col("user").is_in(likes[source]["user"].unique().sort().head(300).implode())
        )
        titles = some.group_by("user").agg("article")["article"].to_list()
        items = np.flatnonzero(peer.articles.is_in(likes[target]["article"].implode()))
        ways = {
            f"One profile, {source} to {target}": (peer.recommend, False),
            "  with reasons": (peer.recommend_and_explain, True),
        }
        for label, (answer, explain) in ways.items():
            with threadpool_limits(1, "blas"):  # the peer gets the faster of its two ways to answer
                theirs = min(
                    each(partial(answer, items=only), list(peer.rows(some))) for only in (None, items)
                )
            rows.append(
                row(label, each(partial(recommender.recommend, target, explain=explain), titles), theirs)
            )

    copies = -(-batch // likes["films"]["user"].n_unique())
    profiles = pl.concat(
        likes["films"].select(pl.format("{}-{}", "user", pl.lit(n)), "article") for n in range(copies)
    )
    profiles.write_parquet(scratch / "profiles.parquet")
    matrix = peer.rows(profiles)
    files = (scratch / "profiles.parquet", scratch / "answers.parquet")
    ours = seconds(partial(segue.recommend_batch, recommender, "music", *files))
    with threadpool_limits(1, "blas"):
        theirs = sum(
            seconds(partial(peer.recommend, matrix[at : at + 10_000]))
            for at in range(0, matrix.shape[0], 10_000)
        )
    return [*rows, row(f"{matrix.shape[0]:,} profiles: Segue from file to file, ALS in memory", ours, theirs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, help="keep the built home here, for the next run to reuse")
    parser.add_argument("--batch", type=int, default=100_000, help="profiles in the batch, at least")
    parser.add_argument("--factors", type=int, default=64, help="of ALS, whose own default is 100")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        home = options.home or Path(scratch, "home")
        build_home(home)
        print_table(
            ["Work", "Segue", "ALS", "Times faster"],
            compare(home, Path(scratch), options.batch, options.factors),
        )


if __name__ == "__main__":
    main()
