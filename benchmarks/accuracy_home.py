"""The home that the accuracy benchmarks share: the real vocabulary, and the rating sets matched to it."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from segue.domains.store import add_domain
from segue.storage import Home
from segue.vocabulary.tables import import_links

DATA = Path(__file__).parents[2] / "shared" / "data"
DOMAINS = {  # the ratings, their kind and their community
    "movielens": ("movielens-small", "film", ""),
    "lastfm": ("lastfm-2k", "music", ""),
    "music": ("likes/music.tsv.gz", "music", "facebook"),
    "films": ("likes/films.tsv.gz", "film", "facebook"),
    "books": ("likes/books.tsv.gz", "book", "facebook"),
}


def add_home_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--home", type=Path, help="keep the imported data here, for the next run to reuse")


@contextmanager
def shared_home(folder: Path | None) -> Iterator[Home]:
    with TemporaryDirectory() as scratch:
        home = Home(folder or scratch)
        if "vocabulary" not in home.snapshot():
            import_links(home, DATA / "wikipedia/links.parquet", DATA / "wikipedia/categories.tsv")
        for name, (ratings, kind, community) in DOMAINS.items():
            if name not in home.snapshot().under("domain"):
                add_domain(home, name, DATA / ratings, kind=kind, community=community)
        yield home
