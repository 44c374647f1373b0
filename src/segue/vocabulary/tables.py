"""A vocabulary from tables of links, categories and redirects."""

import logging
from collections.abc import Iterator

import polars as pl

from segue.errors import SegueError
from segue.storage import HomeLike
from segue.storage.tables import Column, Source, Table
from segue.vocabulary.assembly import Assembly
from segue.vocabulary.background import read_ahead
from segue.vocabulary.graph import Vocabulary
from segue.vocabulary.writer import replace_vocabulary

log = logging.getLogger(__name__)

_LINK = (Column("source", ("from", "src")), Column("target", ("to", "dst", "destination")))
_MEMBERSHIP = (Column("article", ("title", "page")), Column("category"))


def import_links(
    home: HomeLike,
    links: Source,
    categories: Source | None = None,
    redirects: Source | None = None,
    *,
    language: str = "en",
    encoding: str | None = None,
) -> Vocabulary:
    """Replace a home's vocabulary with one read from files or data frames.

    `links` and `redirects` have the columns `source` and `target`; `categories`, `article` and `category`.
    Cells are titles or URLs. Rows that are left out are logged as warnings, and so is a guessed `encoding`.
    """
    assembly = Assembly(language)
    # The small tables go first, so that a mistake in one shows at once.
    if categories is not None:
        for articles, names in _pairs(Table(categories, _MEMBERSHIP, encoding=encoding), _MEMBERSHIP):
            assembly.add_categories(articles, names)
    if redirects is not None:
        for sources, targets in _pairs(Table(redirects, _LINK, encoding=encoding), _LINK):
            assembly.add_redirects(sources, targets)
    table, rows = Table(links, _LINK, encoding=encoding), 0
    for sources, targets in _pairs(table, _LINK):
        assembly.add_links(sources, targets)
        rows += len(sources)
    if not rows:
        raise SegueError(f"{table.name} holds no links. Give it a row for each, with a source and a target.")
    vocabulary = replace_vocabulary(home, lambda _: assembly.finish())
    if lost := rows - len(vocabulary.links_from.values):
        log.info("Left out repeated links, self-links and links to no article: %s.", f"{lost:,}")
    return vocabulary


def _pairs(table: Table, columns: tuple[Column, Column]) -> Iterator[tuple[pl.Series, pl.Series]]:
    first, second = (column.name for column in columns)
    for batch in read_ahead(table.batches()):
        table.require(batch, first, second)
        yield batch[first], batch[second]
    for note in table.notes:
        log.warning(note)
