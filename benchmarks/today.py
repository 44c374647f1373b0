"""`vocab import-clickstream` and `segue setup`, on a GENERATED Wikipedia that a real MediaWiki serves.

    python benchmarks/today.py FOLDER [--scale 0.1] [--rate 200]

FOLDER keeps the generated files for later runs; allow 8 GB. It needs Debian's mediawiki and php-sqlite3.
The rating sets are the shared ones, with goodbooks' 6M ratings generated. Setup's own work is its
processor time. With no --rate it sends requests as fast as the wiki, which shares the machine, answers.
"""

import argparse
import io
import sys
import tempfile
import threading
import time
import zipfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import generated
import numpy as np
import polars as pl
import processes
import pytest
from generated import DATA, MONTH

from segue import Home, load
from segue.encoding.store import DEFAULT_MODEL
from segue.setup.recipes import USUAL
from segue.vocabulary import Vocabulary

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support_servers import mediawiki, serving  # type: ignore[import-not-found]


def archive(folder: str) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as zipped:
        for file in (DATA / folder).iterdir():
            zipped.write(file, f"set/{file.name}")
    return buffer.getvalue()


def book_ratings(count: int) -> bytes:
    random = np.random.default_rng(0)
    books = 1 + (10_000 * random.random(count) ** 3).astype(int)
    columns = {"user_id": np.arange(count) // 112, "book_id": books, "rating": random.integers(2, 6, count)}
    return pl.DataFrame(columns).write_csv().encode()


def fill(folder: Path, wiki: Path) -> None:
    generated.fill_wiki(wiki / "my_wiki.sqlite", pl.read_parquet(folder / "works.parquet"))


def measure_import(folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder) as home:
        cost = processes.run(Path(home), "vocab", "import-clickstream", folder / MONTH)
        print(f"import-clickstream, GENERATED ({(folder / MONTH).stat().st_size / 1e6:.0f} MB): {cost}")
        print(Vocabulary.open(home).info())


def measure_setup(folder: Path, wiki: str, options: argparse.Namespace) -> None:
    with pytest.MonkeyPatch.context() as patch, serving(patch) as server:
        server.wiki, home = wiki, Home(tempfile.mkdtemp(prefix="home-", dir=folder))
        server.files |= {
            "/other/clickstream/": b'<a href="2026-09/">2026-09/</a> <a href="2026-10/">2026-10/</a>',
            f"/other/clickstream/2026-09/{MONTH}": (folder / MONTH).read_bytes(),
            "/movielens/ml-latest-small.zip": archive("movielens-small"),
            "/hetrec2011/hetrec2011-lastfm-2k.zip": archive("lastfm-2k"),
            "/books/books.csv": (DATA / "goodbooks/books.csv").read_bytes(),
            "/books/ratings.csv": book_ratings(int(6_000_000 * options.scale)),
            "/sparql": b'{"results": {"bindings": []}}',
        }

        def report_first_build() -> None:
            while "build/catalogue" not in home.snapshot():
                time.sleep(0.1)
            print(f"Requests before the first usable catalogue: {len(server.requests):,}", flush=True)

        threading.Thread(target=report_first_build, daemon=True).start()
        average = sum(recipe.size for recipe in USUAL.values()) / len(USUAL)
        limit = ("--limit", int(average * options.scale)) if options.scale < 1 else ()
        cost = processes.run(home.path, "setup", "--rate", options.rate, "--encoder", options.encoder, *limit)
        print(
            f"Requests in all: {len(server.requests):,}, most to",
            Counter(r.path for r in server.requests).most_common(2),
        )
        print(f"setup, GENERATED: {cost}")
    print({name: len(domain) for name, domain in load(home).catalogue.domains.items()}, "in", home.path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=1, help="of the real size")
    parser.add_argument("--rate", type=float, default=1e6, help="requests a minute")
    parser.add_argument("--encoder", default=DEFAULT_MODEL, help="a hub name, a folder or `none`")
    parser.add_argument("--only", choices=["import", "setup"])
    options = parser.parse_args()
    (folder := options.folder.absolute() / f"scale-{options.scale:g}").mkdir(parents=True, exist_ok=True)

    # A child starts with its parent's peak memory, so this process leaves the heavy work to others.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as worker:
        if not (folder / "works.parquet").exists():
            worker.submit(generated.generate, folder, options.scale).result()
        if options.only != "setup":
            measure_import(folder)
        if options.only != "import":
            with tempfile.TemporaryDirectory(dir=folder) as name, mediawiki(Path(name), {"A": "a"}) as wiki:
                worker.submit(fill, folder, Path(name)).result()
                measure_setup(folder, wiki, options)


if __name__ == "__main__":
    main()
