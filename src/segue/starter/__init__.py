"""The starter catalogue: model-written lists of films, musicians and books, with their links and no ratings.

It answers until a home has domains of its own. It is imported and built like any other data, once, into
a home of its own inside the user's.
"""

import logging
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path

from segue.storage import Home

KINDS = {"films": "film", "music": "music", "books": "book"}
CREDIT = "Written by a language model for Segue, and not checked against Wikipedia"


def starter_home(home: Home, layout: int, build: Callable[[Home], object]) -> Home:
    """The built starter inside `home`. It is made again when the lists or the build's layout change."""
    files = {name: Path(__file__).with_name(f"{name}.tsv") for name in (*KINDS, "redirects")}
    edition = zlib.crc32(b"".join(path.read_bytes() for path in files.values()), layout)
    starter = Home(home.path / "starter" / f"{edition:08x}")
    if "build/catalogue" in starter.snapshot():
        return starter

    from filelock import FileLock

    with FileLock(home.folder("starter") / "lock"):
        if "build/catalogue" not in starter.snapshot():
            logging.getLogger(__name__).info("Preparing the starter catalogue, once.")
            for older in home.folder("starter").glob("*/"):
                shutil.rmtree(older, ignore_errors=True)
            _import(starter, files)
            build(starter)
    return starter


def _import(home: Home, files: dict[str, Path]) -> None:
    import polars as pl

    from segue.domains.store import add_domain
    from segue.storage.tables import read_table
    from segue.vocabulary.tables import import_links

    tables = {name: read_table(files[name], ["article", "year", "creator", "links"]) for name in KINDS}
    links = pl.concat(tables.values()).select(source="article", target=pl.col("links").str.split(" | "))
    import_links(home, links.explode("target"), redirects=files["redirects"])
    for name, table in tables.items():
        items = table.select("article", "year", "creator", item="article", title="article")
        add_domain(home, name, items=items, kind=KINDS[name], credit=CREDIT, terms="MIT")
