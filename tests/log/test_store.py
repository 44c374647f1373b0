import random
import sqlite3
from contextlib import closing

import pytest
from log_exports import film_ratings

from segue.log.store import columns


def test_the_packed_arrays_follow_their_tables(add, log, catalogue, monkeypatch):
    monkeypatch.setattr(columns, "_BLOCK_BITS", 2)
    choose = random.Random(0)
    for _ in range(12):
        films = [(f"Film {choose.randrange(30)}", 2000, choose.randint(1, 5), "2020-01-01") for _ in range(6)]
        add("ratings.csv", film_ratings(*films))
        log.forget(catalogue, article=films[-1][0])
        with log.view() as view, closing(sqlite3.connect(log.home.path / "logs/me.sqlite")) as file:
            ratings = [rating for (rating,) in file.execute("SELECT rating FROM events ORDER BY id")]
            assert view.events["rating"].tolist() == pytest.approx(ratings)
            assert view.mentions.tolist() == list(file.execute("SELECT subject, name, role FROM mentions"))
