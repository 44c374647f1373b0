"""A vocabulary from tables of links, categories, redirects and texts."""

import logging
import os
from collections.abc import Iterator

import polars as pl

from segue.errors import SegueError
from segue.storage import Home, HomeLike
from segue.storage.tables import Column, File, Source, Table
from segue.storage.threads import read_ahead
from segue.vocabulary.annotations import LONGEST
from segue.vocabulary.assembly import Assembly
from segue.vocabulary.graph import Vocabulary, stored_vocabulary

log = logging.getLogger(__name__)

_LINK = (Column("source", ("from", "src")), Column("target", ("to", "dst", "destination")))
_MEMBERSHIP = (Column("article", ("title", "page")), Column("category"))
_TEXT = (
    Column("article", ("title", "page")),
    Column("text", ("abstract", "extract", "summary", "lead"), required=False),
    Column("description", ("short description",), required=False),
)


def import_links(
    home: HomeLike,
    links: Source | None = None,
    categories: Source | None = None,
    redirects: Source | None = None,
    *,
    texts: Source | None = None,
    language: str | None = None,
    encoding: str | None = None,
) -> Vocabulary:
    """Replace a home's vocabulary with one read from files or data frames.

    `links` and `redirects` have the columns `source` and `target`; `categories`, `article` and `category`.
    `texts` has `article`, and `text`, `description` or both. With texts, there need be no links,
    and if `links` is left out, the rest is added to the vocabulary. `language` is by default its, or `en`.
    Cells are titles or URLs. Rows that are left out are logged as warnings, and so is a guessed `encoding`.
    """
    if links is None and texts is None:
        raise SegueError("A vocabulary needs a table of links, a table of texts, or both.", "no-tables")
    older = Home(home).read(stored_vocabulary) if links is None else None
    assembly = Assembly(language or (older.language if older else "en"))
    # The small tables go first, so that a mistake in one shows at once.
    if categories is not None:
        for articles, names in _pairs(Table(categories, _MEMBERSHIP, encoding=encoding), _MEMBERSHIP):
            assembly.add_categories(articles, names)
    if redirects is not None:
        for sources, targets in _pairs(Table(redirects, _LINK, encoding=encoding), _LINK):
            assembly.add_redirects(sources, targets)
    if texts is not None:
        _add_texts(assembly, Table(texts, _TEXT, encoding=encoding))
    rows = 0
    if links is not None and (texts is None or not _is_empty(links)):
        table = Table(links, _LINK, encoding=encoding)
        for sources, targets in _pairs(table, _LINK):
            assembly.add_links(sources, targets)
            rows += len(sources)
        if not rows and texts is None:
            remedy = "Give it a row for each, with a source and a target."
            raise SegueError(f"{table.name} holds no links. {remedy}")
    vocabulary = assembly.save(home, replace=links is not None)
    if rows and (lost := rows - len(vocabulary.links_from.values)):
        log.info("Left out repeated links, self-links and links to no article: %s.", f"{lost:,}")
    return vocabulary


def _is_empty(source: Source) -> bool:
    return isinstance(source, str | os.PathLike) and File.of(source).is_empty


def _add_texts(assembly: Assembly, table: Table) -> None:
    if "text" not in table and "description" not in table:
        raise table.missing("'text'")
    rows = table.read()
    table.require(rows, "article")
    if rows["text"].null_count() == rows["description"].null_count() == len(rows):
        raise SegueError(f"{table.name} holds no texts. Give it a row for each, with an article and a text.")
    assembly.add_texts(rows["article"], texts=rows["text"], descriptions=rows["description"])
    for note in table.notes:
        log.warning(note)
    for column, name in (("text", "texts"), ("description", "descriptions")):
        given = rows.select("article", column).drop_nulls().unique()
        if long := (given[column].str.len_chars() > LONGEST[name]).sum():
            log.info("Cut %s to %s characters: %s.", name, f"{LONGEST[name]:,}", f"{long:,}")
        if repeats := len(given) - given["article"].n_unique():
            log.warning("Left out later %s of an article that has one: %s.", name, f"{repeats:,}")


def _pairs(table: Table, columns: tuple[Column, Column]) -> Iterator[tuple[pl.Series, pl.Series]]:
    first, second = (column.name for column in columns)
    for batch in read_ahead(table.batches()):
        table.require(batch, first, second)
        yield batch[first], batch[second]
    for note in table.notes:
        log.warning(note)
