import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

from segue.storage.journal import write_ahead


def test_several_connections_may_switch_a_new_file_at_once(tmp_path):
    together = Barrier(4, timeout=30)

    def switch(number):
        with closing(
            sqlite3.connect(tmp_path / f"{number // 4}.sqlite", 30, isolation_level=None)
        ) as database:
            together.wait()
            write_ahead(database)
            return database.execute("PRAGMA journal_mode").fetchone()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(switch, range(200))) == {("wal",)}
