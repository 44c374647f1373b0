import random
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from log_exports import film_ratings

from segue.errors import SegueError
from segue.log import Event, taste
from segue.log.store import Database, columns
from segue.log.store.schema import MIGRATIONS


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


def test_a_log_of_version_1_keeps_everything_and_is_matched_again(log, catalogue):
    with closing(sqlite3.connect(log.home.folder("logs") / "me.sqlite")) as file:
        file.executescript(
            f"""{MIGRATIONS[0]}
            PRAGMA user_version = 1;
            INSERT INTO settings VALUES ('matched against', 'an older catalogue');
            INSERT INTO sources VALUES (1, 'feedback', 0), (2, 'list', 1);
            INSERT INTO subjects VALUES (1, 1, 'Eminem', 'item', 'Eminem', '{{}}'),
                (2, 2, 'a', 'film', 'Zzyzx', '{{}}'), (3, 2, 'b', 'film', 'Inception', '{{}}');
            INSERT INTO events SELECT id, id, iif(id = 1, 3, 1), 0, NULL, NULL, 0, NULL, 1, NULL, NULL, 0
                FROM subjects;
            INSERT INTO names VALUES (1, 'article', 'Eminem', '', 0, '', '', 'matched', 'Eminem', '', '[]'),
                (2, 'film', 'Zzyzx', '', 0, '', '', 'corrected', 'Toy Story', '', '[]'),
                (3, 'film', 'Inception', '', 0, '', '', 'doubtful', NULL, '', '[]');
            INSERT INTO mentions SELECT id, id, id, 0 FROM subjects;
            INSERT INTO shown VALUES ('Björk', 3, {int(time.time())});"""
        )
    profile = taste([log], catalogue).profile
    weights = dict(zip(map(catalogue.name, profile.nodes.tolist()), profile.weights.tolist(), strict=True))
    assert weights == {"Eminem": -1, "Toy Story": 1, "Inception": 1}
    assert profile.ignored == {catalogue.exact("Björk"): 3}
    assert [source.visibility for source in log.sources()] == ["private", "friends"]
    log.feedback("Eminem", "like", catalogue)
    assert log.opinions() == {"Eminem": "like"}


def test_a_savepoint_undoes_only_its_own_part(log):
    with Database(log.home, "me").write() as store:
        store.add([Event("list", "film", "kept", "Alien")])
        with pytest.raises(SegueError), store.savepoint():
            store.add([Event("other", "film", "undone", "Heat")])
            raise SegueError
        store.add([Event("other", "film", "later", "Heat")])
    assert [event.key for event in log.events()] == ["kept", "later"]


def test_only_the_store_speaks_sql():
    package = Path(columns.__file__).parents[1]
    others = (
        path for path in package.rglob("*.py") if path.parent.name not in ("store", "formats", "reading")
    )
    assert [path.name for path in others if ".execute" in path.read_text("utf-8")] == []
