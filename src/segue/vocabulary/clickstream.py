"""Wikipedia's monthly clickstream: the articles that people read, the links that they follow, and how often.

A row is `prev`, `curr`, `type` and a count, between tabs. The type is `link`, `other` (no link joins the
two) or `external` (`prev` is no article, but such as `other-search`).
"""

import logging
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from segue.progress import progress_bar
from segue.storage import Home, HomeLike, Ints
from segue.storage.tables import File
from segue.storage.threads import read_ahead
from segue.vocabulary.assembly import Assembly
from segue.vocabulary.columns import column
from segue.vocabulary.graph import Vocabulary, stored_vocabulary
from segue.vocabulary.http import Client, NetworkError
from segue.vocabulary.numbering import Clicks, renumber
from segue.vocabulary.register import TitleRegister

log = logging.getLogger(__name__)

_BLOCK = 1 << 25
_LONGEST_ROW = 1 << 12  # two titles of 255 bytes, each perhaps escaped
_PACKING = 3  # about how many times smaller gzip makes it
_COLUMNS = ("prev", "curr", "type", "n")
_TYPES = ("link", "other", "external")
_FRONT_PAGE = "Main_Page"  # no article, and its links change daily
_WIKI = re.compile(r"clickstream-([a-z_]+)wiki-")
_MONTHS_BACK = 12  # publication has lagged by five


@dataclass(frozen=True)
class Clickstream:
    name: str  # of its file
    titles: pl.Series
    views: Ints  # by title
    clicks: Clicks  # by place in `titles`

    @classmethod
    def held_by(cls, vocabulary: Vocabulary) -> Self | None:
        """The month that was last imported, without the rest of the vocabulary."""
        if vocabulary.views is None:
            return None
        clicks, is_named = vocabulary.followed_links(), vocabulary.views > 0
        is_named[clicks.sources] = True
        titles = column(islice(vocabulary.spellings(), len(vocabulary))).filter(is_named)
        views = vocabulary.views[is_named]
        return cls(vocabulary.clickstream, titles, views, clicks.renumbered(renumber(is_named)))

    def views_of(self, titles: pl.Series) -> Ints:
        is_asked = self.titles.is_in(titles.implode())
        known = self.titles.filter(is_asked), self.views[is_asked.to_numpy()]
        return titles.replace_strict(*known, default=0, return_dtype=pl.Int64).to_numpy()

    def add_to(self, assembly: Assembly) -> None:
        assembly.add_counts(self.titles, self.views, self.clicks, self.name)


def import_clickstream(
    home: HomeLike, file: str | os.PathLike[str], *, language: str | None = None, replace: bool = False
) -> Vocabulary:
    """Add a month's articles, links and counts to a home's vocabulary, or `replace` that with them.

    The counts displace any earlier month's. A whole Wikipedia from a dump gains only the counts.
    `language` is by default that in the file's name, or else the vocabulary's.
    """
    home, named = Home(home), _WIKI.search(Path(file).name)
    older = None if replace else home.read(stored_vocabulary)
    language = language or (named[1].replace("_", "-") if named else older.language if older else "en")
    if older is not None:
        older.require_language(language, os.fspath(file))
    assembly = Assembly(language)
    read_clickstream(file).add_to(assembly)
    return assembly.save(home, replace=replace, whole_stays=True)


def read_clickstream(path: str | os.PathLike[str]) -> Clickstream:
    file, register = File.of(path), TitleRegister()
    views, links = np.zeros(0, np.int64), []
    for rows in read_ahead(_rows(file)):
        rows = rows.filter(pl.col("curr") != _FRONT_PAGE)
        is_inner = (rows["type"] != "external") & (rows["prev"] != _FRONT_PAGE)
        inner = rows.filter(is_inner)
        targets, sources = np.split(register.number(pl.concat([rows["curr"], inner["prev"]])), [rows.height])
        earlier = np.pad(views, (0, len(register.titles) - len(views)))
        views = earlier + np.bincount(targets, rows["n"], len(earlier)).astype(np.int64)
        moves = inner.select("type", prev=sources, curr=targets[is_inner.to_numpy()], n="n")
        links.append(moves.filter(type="link").drop("type"))
    if register.titles.is_empty():
        raise file.error("holds no rows. Download it again.", "bad-clickstream")
    clicks = Clicks(*(side.to_numpy() for side in pl.concat(links)))
    return Clickstream(file.path.name, _titles(register.titles.rechunk()), views, clicks)


def _titles(cells: pl.Series) -> pl.Series:
    """A title that has a quotation mark comes wrapped in them, and escaped with backslashes."""
    quoted = cells.str.starts_with('"').arg_true()
    unwrapped = cells.gather(quoted).str.replace(r'^"((?:[^"\\]|\\.)*)"$', "$1")
    titles = cells.str.replace_all("_", " ", literal=True)
    return titles.scatter(quoted, unwrapped.str.replace_all(r"\\(.)", "$1").str.replace_all("_", " "))


def _rows(file: File) -> Iterator[pl.DataFrame]:
    schema, first = dict.fromkeys((*_COLUMNS, "extra"), pl.String), 1
    with progress_bar(file.path.name, file.size * (_PACKING if file.name.endswith(".gz") else 1)) as advance:
        for block in _blocks(file):
            try:
                cells = pl.read_csv(
                    b"\t".join(map(str.encode, schema)) + b"\n" + block,
                    separator="\t",
                    quote_char=None,
                    schema=schema,
                    truncate_ragged_lines=True,
                )
            except pl.exceptions.ComputeError as error:
                raise file.error("is not a clickstream: it is not UTF-8 text.", "bad-clickstream") from error
            yield _checked(file, cells.with_row_index("row", first))
            first += cells.height
            advance(len(block))


def _checked(file: File, cells: pl.DataFrame) -> pl.DataFrame:
    is_heading = (pl.col("row") == 1) & pl.col("curr").eq_missing("curr") & pl.col("n").eq_missing("n")
    rows = cells.filter(pl.any_horizontal(pl.col(_COLUMNS).is_not_null()), ~is_heading)
    rows = rows.with_columns(pl.col("n").cast(pl.Int32, strict=False))
    is_whole = pl.all_horizontal(pl.col(_COLUMNS).is_not_null(), pl.col("extra").is_null())
    for row in rows.filter(~(is_whole & pl.col("type").is_in(_TYPES) & (pl.col("n") >= 0)))["row"].head(1):
        problem = f"row {row:,} is not two titles, a type and a count, between tabs"
        raise file.error(f"is cut off, or is not a clickstream: {problem}.", "bad-clickstream")
    return rows


def _blocks(file: File) -> Iterator[bytes]:
    """The text, cut at the ends of rows."""
    with file.open() as stream:
        rest = stream.read(3).removeprefix(b"\xef\xbb\xbf")
        while (block := stream.read(_BLOCK)) and len(rest) < _LONGEST_ROW:
            whole, ending, rest = (rest + block).rpartition(b"\n")
            yield whole + ending
        yield rest


def download_clickstream(client: Client, folder: Path, language: str, *, held: str = "") -> Path | None:
    """The newest month that has been published, or None if that is no newer than the file named `held`."""
    base = f"{client.addresses['dumps']}/other/clickstream"
    months = sorted(set(re.findall(r"\b(\d{4}-\d\d)/", client.text(f"{base}/"))), reverse=True)
    stem = f"clickstream-{language.replace('-', '_')}wiki-"
    for month in months[:_MONTHS_BACK]:
        name = f"{stem}{month}.tsv.gz"
        if held.startswith(stem) and held.removeprefix(stem)[: len(month)] >= month:
            return None
        try:
            client.download(f"{base}/{month}/{name}", folder / name)
        except NetworkError as error:
            if error.cause != "not-found":
                raise
            log.info("The clickstream of %s is not out yet.", month)
        else:
            return folder / name
    raise NetworkError(f"{base}/ lists no recent month for the language {language!r}.", "not-found")
