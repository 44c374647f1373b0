"""The tables that a domain is made from, and the usual names of their columns."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path

from segue.errors import UnknownNameError
from segue.storage.tables import Column, Source, Table
from segue.storage.tables.files import read_stream

THINGS = ("movie", "film", "artist", "book", "bookmark", "product", "game", "show", "anime", "album", "song")
COUNT_HEADINGS = (
    "weight",
    "plays",
    "play count",
    "count",
    "listens",
    "scrobbles",
    "clicks",
    "views",
    "hours",
)

USER = Column(
    "user", ("user id", "uid", "username", "customer id", "customer", "member id", "member"), type="id"
)
ITEM = Column(
    "item",
    ("item id", *(f"{thing} id" for thing in THINGS), "DBbook item id", "iid", "sku", "asin"),
    type="id",
    required=False,
)
ARTICLE = Column(
    "article",
    ("article title", "wikipedia", "wikipedia url", "wikipedia title", "dbpedia", "dbpedia uri"),
    required=False,
)
TITLE = Column(
    "title",
    ("name", "item name", "item title", "movie title", "book title", "artist name", *THINGS),
    required=False,
)
YEAR = Column(
    "year",
    ("release year", "original publication year", "publication year", "year of publication", "release date"),
    required=False,
)
URL = Column("url", ("uri", "link", "href"), required=False)
RATING = Column(
    "rating",
    ("stars", "score", "book rating", "user rating", "like", "liked", *COUNT_HEADINGS, "value", "label"),
    type="number",
    required=False,
)
TIME = Column("timestamp", ("time", "date", "datetime", "ts", "rated at"), type="time", required=False)


@dataclass(frozen=True)
class Input:
    """A table, with what Segue cannot tell by looking at it."""

    source: Source
    _: KW_ONLY
    columns: Mapping[str, str] = field(default_factory=dict)  # the table's own names: {"user": "viewer"}
    header: Sequence[str] | None = None  # the names of its columns, if it has no header row
    day_first: bool | None = None  # how to read 01/02/2024, if no other date settles it
    name: str | None = None  # what messages call it

    @classmethod
    def of(cls, table: Input | Source, role: str) -> Input:
        """Describe a table by its role. Streams are read into memory, since a table is opened twice."""
        given = table if isinstance(table, Input) else cls(table)
        source = given.source
        if isinstance(source, str | os.PathLike):
            path = Path(source)
            # A cluster's workers have another working folder, and cannot read a pipe.
            return replace(
                given, source=path.read_bytes() if path.is_fifo() else path.absolute(), name=given.label
            )
        return replace(
            given, source=read_stream(source) if hasattr(source, "read") else source, name=given.name or role
        )

    @property
    def label(self) -> str:
        return self.name or str(self.source)

    def open(self, columns: Sequence[Column]) -> Table:
        names = [column.name for column in columns]
        for name in self.columns.keys() - set(names):
            raise UnknownNameError.among("column", name, names)
        chosen = [replace(column, heading=self.columns.get(column.name)) for column in columns]
        return Table(self.source, chosen, name=self.name, header=self.header, day_first=self.day_first)
