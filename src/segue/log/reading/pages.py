"""Events for web pages, and the browsers' databases that hold them."""

import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from segue.errors import SegueError
from segue.log.events import Event
from segue.log.reading import values
from segue.log.reading.formats import Outcome, Reading
from segue.storage.tables import File

_NOT_WEB = "not a web page"


def bookmark(source: str, url: Any, title: Any, **fields: Any) -> Outcome:
    if not (address := values.web_address(url)):
        return _NOT_WEB
    return Event(source, "page", f"bookmark:{address}", values.text(title), url=address, **fields)


def has_table(file: File, name: str) -> bool:
    """Whether it is SQLite and defines a table. The schema can lie anywhere, and opening it takes a copy."""
    if not file.start.startswith(b"SQLite format 3\0"):
        return False
    definition = re.compile(rf'CREATE TABLE "?{name}"?\s*\('.encode())
    for part in (file, *file.side_files().values()):
        with part.open() as stream:
            if any(definition.search(block) for block in iter(partial(stream.read, 1 << 22), b"")):
                return True
    return False


@contextmanager
def database(file: File) -> Iterator[sqlite3.Connection]:
    """A copy: a running browser locks the file, and opening it in place can write to it.

    The side files go too, since the newest visits are in them alone.
    """
    with tempfile.TemporaryDirectory(prefix="segue-") as folder:
        for suffix, original in {"": file, **file.side_files()}.items():
            with original.open() as stream, Path(folder, f"copy{suffix}").open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        try:
            with closing(sqlite3.connect(Path(folder, "copy"))) as connection:
                connection.text_factory = lambda data: data.decode(errors="replace")
                yield connection
        except sqlite3.DatabaseError as error:
            raise SegueError(
                f"this database cannot be read ({error}). Close the browser and retry."
            ) from error


def visits(
    source: str, file: File, reading: Reading, connection: sqlite3.Connection, query: str
) -> Iterator[Event]:
    """The visits since the last sync. `query` gives id, microseconds since 1970, url, title and noise."""

    def convert(visit: tuple[Any, ...]) -> Outcome:
        number, time, url, title, noise = visit
        reading.cursors[str(file.path)] = [number, time]
        if noise:
            return "redirect, frame or reload"
        if not (address := values.web_address(url)):
            return _NOT_WEB
        slot, seconds = values.whole(time, most=2**62), values.unix_time(time // 10**6)
        return Event(source, "page", address, values.text(title), url=address, slot=slot, time=seconds)

    everything = f"WITH every (id, time, url, title, noise) AS ({query}) SELECT * FROM every"
    last = reading.cursors.get(str(file.path), (0, 0))
    # Clearing the history lets ids be used again, which shows in the last visit being gone.
    intact = connection.execute(f"{everything} WHERE id = ? AND time = ?", last).fetchone()
    newer = connection.execute(f"{everything} WHERE id > ? ORDER BY id", [last[0] if intact else -1])
    return reading.each(file, newer, convert, unit="visit")
