"""The log's three large tables as arrays.

SQLite takes over a second to hand a million rows to Python, which is more than a whole recommendation
may take. So each block of rows is also kept as one packed array, rewritten in the transaction that
changes it. Blocks are only a cache: any that is missing or damaged is read from its table.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from sqlite3 import Connection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segue.text import before

Rows = NDArray[Any]
UNDATED = -(2**62)

_BLOCK_BITS = 14
_LAYOUTS = {
    "events": np.dtype(
        [
            ("id", "<i4"),
            ("subject", "<i4"),
            ("time", "<i8"),
            ("end", "<i8"),
            ("rating", "<f4"),
            ("repeats", "<i4"),
            ("latitude", "<f4"),
            ("longitude", "<f4"),
            ("import", "<i4"),
            ("stance", "i1"),
            ("precision", "i1"),
            ("private", "?"),
        ]
    ),
    "subjects": np.dtype([("id", "<i4"), ("source", "<i4"), ("kind", "S12")]),
    "mentions": np.dtype([("subject", "<i4"), ("name", "<i4"), ("role", "i1")]),
}
_EXPRESSIONS = {"time": f"coalesce(time, {UNDATED})", "end": f"coalesce(end, time, {UNDATED})"}


def load(connection: Connection, table: str) -> Rows:
    """A table's rows in order of id. A null number is NaN, and a null time is `UNDATED`."""
    query = "SELECT number, CAST(data AS BLOB), checksum FROM blocks WHERE origin = ?"
    blocks = connection.execute(query, [table])
    cached = {number: data for number, data, checksum in blocks if zlib.crc32(data) == checksum}
    numbers = range(_last_block(connection, table) + 1)
    return np.frombuffer(
        b"".join(cached.get(n) or _pack(connection, table, n) for n in numbers), _LAYOUTS[table]
    )


@contextmanager
def kept_current(connection: Connection) -> Iterator[None]:
    """Rewrite the blocks that the enclosed statements touch. Before inserting, call `expect_inserts`."""
    for table in _LAYOUTS:
        for change in ("UPDATE", "DELETE"):
            connection.execute(
                f"CREATE TEMP TRIGGER {table}_{change} AFTER {change} ON {table} BEGIN DELETE FROM blocks"
                f" WHERE origin = '{table}' AND number = old.id >> {_BLOCK_BITS}; END"
            )
    yield
    for table in _LAYOUTS:
        cached = {n for (n,) in connection.execute("SELECT number FROM blocks WHERE origin = ?", [table])}
        for number in set(range(_last_block(connection, table) + 1)) - cached:
            data = _pack(connection, table, number)
            connection.execute(
                "INSERT INTO blocks VALUES (?, ?, ?, ?)", (table, number, data, zlib.crc32(data))
            )


def expect_inserts(connection: Connection) -> None:
    """Inserts only ever extend a table, so dropping its last block saves a trigger on every row."""
    for table in _LAYOUTS:
        stale = (table, _last_block(connection, table))
        connection.execute("DELETE FROM blocks WHERE origin = ? AND number >= ?", stale)


def last_id(connection: Connection, table: str) -> int:
    (last,) = connection.execute(f"SELECT coalesce(max(id), 0) FROM {table}").fetchone()
    return int(last)


def _last_block(connection: Connection, table: str) -> int:
    return last_id(connection, table) >> _BLOCK_BITS


def _pack(connection: Connection, table: str, number: int) -> bytes:
    """A column as one JSON text reaches Python sooner than its values one by one."""
    import orjson

    layout = _LAYOUTS[table]
    fields = ", ".join(f"json_group_array({_EXPRESSIONS.get(name, name)})" for name in layout.names or ())
    span = (number << _BLOCK_BITS, (number + 1) << _BLOCK_BITS)
    query = f"SELECT count(*), {fields} FROM {table} NOT INDEXED WHERE id >= ? AND id < ?"  # so in order
    size, *texts = connection.execute(query, span).fetchone()
    rows = np.zeros(size, layout)
    for name, text in zip(layout.names or (), texts, strict=True):
        first = before(text[1:-1], ",")
        is_uniform = text == f"[{','.join([first] * len(rows))}]"  # as most columns of plays are
        rows[name] = np.array(orjson.loads(f"[{first}]" if is_uniform else text), layout[name])
    return rows.tobytes()
