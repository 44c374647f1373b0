"""Time `segue domain add` and `segue build` on generated ratings, as whole processes with their peak memory.

    python benchmarks/scale.py                        # 1M ratings
    python benchmarks/scale.py --millions 1 10 100    # the Netflix Prize's shape: 2.6M users at 100M
    python benchmarks/scale.py --millions 100 --items 600000

Items' popularity and users' activity are both heavy-tailed, and rows come in no order, which is the
slowest case. Peak memory includes the pages of memory-mapped files. Needs Linux or macOS.
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from timeit import timeit

import numpy as np
import polars as pl
from processes import run

import segue

USERS_PER_RATING = 0.026
PARTITION_ROWS = 2_000_000
LINKS_PER_ITEM = 20
SCENES = 200  # groups of users, items and topics that belong together


def _draw(random: np.random.Generator, weights: np.ndarray, count: int) -> np.ndarray:
    """Places in `weights`, in proportion to them and in no order."""
    places = np.arange(len(weights)).repeat(random.multinomial(count, weights / weights.sum()))
    return random.permutation(places)


def _toward_scene(
    random: np.random.Generator, drawn: np.ndarray, owners: np.ndarray, size: int
) -> np.ndarray:
    """Move half of what was drawn to a neighbour, about as popular, in its owner's scene."""
    near = (drawn - drawn % SCENES + owners % SCENES) % size
    return np.where(random.random(len(drawn)) < 0.5, near, drawn)


def generate(folder: Path, ratings: int, items: int, *, csv: bool) -> None:
    """Write `links.parquet`, `items.parquet`, and `ratings` as a folder of Parquet files or one CSV file."""
    random = np.random.default_rng(0)
    titles = pl.select(pl.format("Work {}", pl.int_range(items))).to_series()
    pl.DataFrame({"item": np.arange(items), "article": titles}).write_parquet(folder / "items.parquet")
    topics, sources = max(items, 50_000), np.arange(items).repeat(LINKS_PER_ITEM)
    targets = _draw(random, 1 / np.arange(10, topics + 10), len(sources))
    links = pl.DataFrame(
        {"source": titles[sources], "topic": _toward_scene(random, targets, sources, topics)}
    )
    links.select("source", target=pl.format("Topic {}", "topic")).write_parquet(folder / "links.parquet")

    activity = random.lognormal(0, 1.2, int(ratings * USERS_PER_RATING))
    popularity = 1 / np.arange(50, items + 50)
    (folder / "parts").mkdir()
    for start in range(0, ratings, PARTITION_ROWS):
        count = min(PARTITION_ROWS, ratings - start)
        users = _draw(random, activity, count)
        columns = {
            "user": users,
            "item": _toward_scene(random, _draw(random, popularity, count), users, items),
            "rating": 1 + _draw(random, np.array([5, 10, 29, 33, 23]), count),
            "timestamp": random.integers(940_000_000, 1_136_000_000, count),
        }
        pl.DataFrame(columns).write_parquet(folder / "parts" / f"part-{start:010}.parquet")
    if csv:
        pl.scan_parquet(folder / "parts").sink_csv(folder / "ratings")
    else:
        (folder / "parts").rename(folder / "ratings")


def query_times(home: Path, items: int) -> str:
    """The median for profiles of ten items, from the well known to the obscure."""
    recommender, random = segue.load(home), np.random.default_rng(0)
    profiles = [[f"Work {n}" for n in (items ** random.random(10)).astype(int)] for _ in range(200)]
    medians = []
    for strategy in ("bridge", "markov"):
        ask = partial(recommender.recommend, "works", strategy=strategy, explain=False)
        medians.append(
            f"{strategy} {median(timeit(partial(ask, like), number=1) for like in profiles) * 1e3:.2f} ms"
        )
    return f"one query: {', '.join(medians)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--millions", type=float, nargs="+", default=[1], help="numbers of ratings")
    parser.add_argument("--items", type=int, default=17_770)
    parser.add_argument("--csv", action="store_true", help="import one CSV file, not Parquet files")
    parser.add_argument("--import-only", action="store_true", help="do not build")
    options = parser.parse_args()

    print(f"{'ratings':>8} {'items':>8}  {'command':<24} {'seconds':>8} {'CPU s':>8} {'peak GB':>8}")
    for millions in options.millions:
        with tempfile.TemporaryDirectory() as scratch:
            folder, home = Path(scratch), Path(scratch, "home")
            # In another process, since a command's peak memory starts from that of its parent.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                pool.submit(generate, folder, int(millions * 1e6), options.items, csv=options.csv).result()
            run(home, "vocab", "import", folder / "links.parquet")
            commands: dict[str, list[str | Path]] = {
                "domain add": ["works", folder / "ratings", "--items", folder / "items.parquet"]
            }
            if not options.import_only:
                commands["build --strategy markov"] = []  # which fits the default too
            for command, arguments in commands.items():
                seconds, cpu, peak = run(home, *command.split(), *arguments)
                figures = f"{seconds:8.1f} {cpu:8.1f} {peak / 1000:8.2f}"
                print(f"{millions:7g}M {options.items:8,}  {command:<24} {figures}", flush=True)
            if not options.import_only:
                with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                    print(f"{'':19}{pool.submit(query_times, home, options.items).result()}", flush=True)


if __name__ == "__main__":
    main()
