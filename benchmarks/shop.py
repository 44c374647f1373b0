"""What a shop asks: a known user's top ten, the same with a filter, and an item's audience.

    known      on the shared likes, beside implicit's ALS with stored factors
    filter     on generated data with 600,000 items
    audience   on generated data with 100 million ratings by 2.6 million members

With --keep FOLDER, a home is built there once and used again.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl
from processes import run
from scale import generate

import segue
from segue.cli.common import print_table

USERS = 500


def some_users(recommender: segue.Recommender, domain: str) -> list[str]:
    users = next(recommender.live.members(domain)).users
    return [users[place] for place in range(0, len(users), max(len(users) // USERS, 1))]


def known(folder: Path) -> list[list[str]]:
    from peers import Peer, each, row
    from serving import DATA, DOMAINS, build_home
    from threadpoolctl import threadpool_limits

    if not (home := folder / "likes").exists():
        build_home(home)
    recommender, theirs, rows = segue.load(home), {}, []
    for name in DOMAINS:
        likes = pl.read_csv(DATA / f"likes/{name}.tsv.gz", separator="\t").select("user", "article")
        peer = Peer(likes, 64)
        peer.model.iterations = 1  # how well it is fitted does not change how long it takes to answer
        with threadpool_limits(1, "blas"):
            peer.fit()
            members = range(0, peer.matrix.shape[0], peer.matrix.shape[0] // USERS)
            theirs[name] = each(partial(stored_factors, peer), members)
    for name in DOMAINS:
        users = [f"{name}:{user}" for user in some_users(recommender, name)]
        for target in dict.fromkeys((name, "music")):
            ours = each(partial(ask, recommender, target, ()), users)
            rows.append(row(f"A member of {name}, in {target}", ours, theirs[target]))
    return rows


def stored_factors(peer: Any, member: int) -> object:
    return peer.model.recommend(member, peer.matrix[member])


def ask(recommender: segue.Recommender, domain: str, where: Sequence[str], user: str) -> object:
    return recommender.recommend(domain, user=user, where=where, explain=False)


def write_shop(folder: Path, ratings: int, items: int) -> None:
    generate(folder, ratings, items, csv=False)
    prices = np.random.default_rng(0).integers(0, 6000, items) / 100
    pl.read_parquet(folder / "items.parquet").with_columns(price=prices).write_parquet(
        folder / "shop.parquet"
    )


def generated(folder: Path, ratings: int, items: int) -> Path:
    if not (home := folder / f"{ratings}-{items}").exists():
        with TemporaryDirectory() as scratch:
            tables = Path(scratch)
            # In another process, since a command's peak memory starts from that of its parent.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                pool.submit(write_shop, tables, ratings, items).result()
            run(home, "vocab", "import", tables / "links.parquet")
            run(home, "domain", "add", "works", tables / "ratings", "--items", tables / "shop.parquet")
    if not segue.list_builds(home):
        print("Build:", run(home, "build"))
    return home


def filtered(home: Path) -> list[list[str]]:
    from peers import each

    recommender, cents = segue.load(home), count()
    users = some_users(recommender, "works")
    ways: dict[str, Callable[[str], object]] = {
        "No filter": partial(ask, recommender, "works", ()),
        "A third pass": partial(ask, recommender, "works", ["price<20"]),
        "  a new condition each time": lambda user: ask(
            recommender, "works", [f"price<20.{next(cents):05}"], user
        ),
    }
    return [[name, f"{each(way, users) * 1e3:.2f} ms"] for name, way in ways.items()]


def audience(home: Path) -> list[list[str]]:
    cost = min(run(home, "audience", "works:100", "--in", "works", "--top", 1000, "--json") for _ in range(2))
    recommender, start = segue.load(home), time.perf_counter()
    recommender.audience("works:100", "works", top=1000)
    members = recommender.domain("works").about.members
    return [
        [f"Among {members:,} members, in Python", f"{time.perf_counter() - start:.2f} s"],
        ["  the whole command", f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB"],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["known", "filter", "audience"])
    parser.add_argument("--scale", type=float, default=1, help="a share of the generated data's full size")
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        if options.part == "known":
            rows = known(folder)
        elif options.part == "filter":
            rows = filtered(generated(folder, int(2e6 * options.scale), int(600_000 * options.scale)))
        else:
            rows = audience(generated(folder, int(100e6 * options.scale), 17_770))
    print_table(["Work", "Segue", "ALS", "Times as fast"][: len(rows[0])], rows)


if __name__ == "__main__":
    main()
