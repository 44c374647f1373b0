"""Listening history. It runs to millions of plays, so it is read by column.

One service has exports that give seconds and others that give only minutes. So a play is known by its
track, its minute, and how many plays of that track came before it in that minute.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import polars as pl

from segue.log.batches import BATCH, EventTable
from segue.log.reading import values
from segue.log.reading.formats import DUPLICATE, Reading
from segue.log.reading.music import NO_ARTIST, music
from segue.storage.threads import batched

SKIPPED = "under 30 seconds"
SHORTEST_PLAY = 30_000  # milliseconds
COLUMNS = pl.Schema(
    {
        "artist": pl.String,
        "title": pl.String,
        "album": pl.String,
        "mbid": pl.String,
        "time": pl.Int64,
        "length": pl.Int64,  # which tells apart two plays that have the same time
        "private": pl.Boolean,
    }
)
Play = tuple[str, str, str, str, int | None, int, bool]
"""A row of `COLUMNS`."""

_MINUTE = 60  # seconds
_SPELLING = ["artist", "title"]
_NOBODY = ("Unknown Artist", "[unknown]")
_text = lru_cache(1 << 16)(values.text)


def play(
    artist: Any,
    title: Any,
    time: int | None,
    *,
    album: Any = None,
    mbid: Any = None,
    length: int = 0,
    private: bool = False,
) -> Play:
    """From the values of one record."""
    if not (name := _text(artist)):
        raise ValueError("it has no artist")
    return name, _text(title), _text(album), _text(mbid), time, length % 2**31, private


def gathered(plays: Iterable[Play]) -> pl.DataFrame:
    by_column = (list(zip(*batch, strict=True)) for batch in batched(plays, BATCH))
    return pl.concat([COLUMNS.to_frame(), *(pl.DataFrame(some, COLUMNS, orient="col") for some in by_column)])


def history(source: str, plays: pl.DataFrame, reading: Reading) -> EventTable:
    """The events of one file's plays, track by track."""
    plays = reading.without(plays, pl.col("artist").is_in(_NOBODY), NO_ARTIST)
    spelt = plays.unique(_SPELLING, keep="first", maintain_order=True)
    tracks = [music(source, "track", *row) for row in spelt.select(*_SPELLING, "album", "mbid").iter_rows()]
    firsts: dict[str, int] = {}  # of the spellings that share a key
    places = [firsts.setdefault(track.key, place) for place, track in enumerate(tracks)]
    spelt = spelt.select(*_SPELLING, track=pl.Series(places, dtype=pl.Int64))
    plays = plays.join(spelt, _SPELLING, nulls_equal=True, maintain_order="left")
    plays = _slotted(plays.select("track", "time", "length", "private"), reading)
    fields = ["slot", "time", "private"] if plays["private"].any() else ["slot", "time"]
    return EventTable(tracks, plays["track"].to_numpy(), {name: plays[name].to_list() for name in fields})


def _slotted(plays: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """The distinct plays, each with its slot. Those with no time are numbered below zero."""
    time, before = pl.col("time"), pl.col("before")
    is_repeat = time.is_not_null() & ~pl.struct("track", "time", "length").is_first_distinct()
    plays = reading.without(plays, is_repeat, DUPLICATE).with_columns(minute=time - time % _MINUTE)
    plays = plays.sort("track", "minute", maintain_order=True)
    plays = plays.with_columns(before=_place_in_run("track", "minute"))
    plays = reading.without(plays, time.is_not_null() & (before >= _MINUTE), DUPLICATE)
    return plays.with_columns(slot=pl.coalesce(pl.col("minute") + before, -1 - before))


def _place_in_run(*columns: str) -> pl.Expr:
    """How many rows just above are the same in these columns. `over` is slow with a million groups."""
    row = pl.int_range(pl.len())
    is_first = pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift()) for name in columns)
    return row - pl.when(is_first).then(row).forward_fill()
