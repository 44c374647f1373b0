import polars as pl
import pytest
from support_servers import serving

from segue.starter import lists


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Always on, so that no test here can reach a real service."""
    with serving(monkeypatch) as server:
        yield server


@pytest.fixture(autouse=True)
def _short_starter(monkeypatch):
    """A few of the starter's items, since each stage builds them all."""
    kept = [
        "Pulp Fiction",
        "Amélie",
        "Radiohead",
        "Nineteen Eighty-Four",
        "The Wire",
        "The Elder Scrolls V: Skyrim",
    ]
    whole = lists._table

    def table(name):
        return whole(name).filter(pl.col("target" if name == "redirects" else "article").is_in(kept))

    monkeypatch.setattr(lists, "_table", table)
