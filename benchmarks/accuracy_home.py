"""The home that the accuracy benchmarks share: the real vocabulary, and the rating sets matched to it."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from segue.domains.store import add_domain
from segue.encoding.store import add_encoder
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


def add_wikipedia(home: Home, *, links: bool = True, texts: bool = True) -> None:
    """The real vocabulary, unless the home has it. With texts comes the encoder."""
    if "vocabulary" not in home.snapshot():
        tables = (DATA / "wikipedia/links.parquet", DATA / "wikipedia/categories.tsv") if links else ()
        import_links(home, *tables, texts=DATA / "texts/articles.parquet" if texts else None)
        if texts:
            add_encoder(home)


@contextmanager
def shared_home(folder: Path | None) -> Iterator[Home]:
    with TemporaryDirectory() as scratch:
        home = Home(folder or scratch)
        add_wikipedia(home)
        for name, (ratings, kind, community) in DOMAINS.items():
            if name not in home.snapshot().under("domain"):
                add_domain(home, name, DATA / ratings, kind=kind, community=community)
        yield home
