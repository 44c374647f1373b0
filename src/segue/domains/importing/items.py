"""A domain's items as the user lists them, before matching; and the tables of tags and of users."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from segue.domains.importing.columns import EMBEDDING, OWN, as_list, checked_vectors, respelled
from segue.domains.importing.inputs import ARTICLE, CREATOR, ITEM, TITLE, URL, USER, YEAR, Input, notes_on
from segue.domains.listings import SHOWN
from segue.errors import Note, SegueError
from segue.matching import identifier
from segue.storage.tables import ROW, Column, Table
from segue.text import counted, heading_key, shown
from segue.vocabulary.titles import ARTICLE_URL

_IDS = [
    Column("imdb", ("imdb id", "const", "tconst"), type="id", required=False),
    Column("musicbrainz", ("mbid", "musicbrainz id"), required=False),
    Column("isbn", ("isbn10", "isbn13"), required=False),
    Column("wikidata", ("wikidata id", "qid"), required=False),
]
_TEXTS = ("description", "summary", "overview", "plot", "synopsis", "product description")
ROLES = [
    replace(ITEM, aliases=(*ITEM.aliases, "id")),
    TITLE,
    ARTICLE,
    YEAR,
    URL,
    CREATOR,
    Column("tags", ("tag", "genres", "genre", "keywords"), required=False),
    Column("text", _TEXTS, required=False),
    Column("alias", ("original title", "original name", "alternative title"), required=False),
    Column("group", ("group id", "item group id"), type="id", required=False),
    EMBEDDING,
    *_IDS,
]
_WORDS = pl.List(pl.String)
LISTED = pl.Schema(
    {
        "item": pl.String(),  # distinct: the table's id or, without one, the item's name
        **dict.fromkeys(("title", "article", "url", "creator", "text", "alias", "group"), pl.String()),
        "year": pl.Int32(),
        "tags": _WORDS,
        "taggers": _WORDS,  # who gave each tag. The owner is ""
        "ids": _WORDS,
        "embedding": pl.List(pl.Float32),
        "correction": pl.String(),  # the article that the user chose, or NO_ARTICLE
        "ratings": pl.Int64(),
    }
)
NO_ARTICLE = "-"


def role_of(heading: str) -> str | None:
    """The role of a column with this heading, unless that is kept as a column of its own."""
    for role in ROLES:
        headings = [role.name] if role is YEAR else role.headings
        if role.name in (*SHOWN, "embedding") and heading_key(heading) in map(heading_key, headings):
            return role.name
    return None


def year_in(text: pl.Expr) -> pl.Expr:
    alone, in_date = text.str.extract(r"^(-?\d{1,4})(?:\.0)?$"), text.str.extract(r"\b(\d{4})\b")
    return pl.coalesce(alone, in_date).cast(pl.Int32, strict=False)


def title_with_year() -> pl.Expr:
    """`Dune (1984)`, which tells remakes apart where there is no id."""
    title, year = pl.col("title"), year_in(pl.col("year").cast(pl.String))
    undated = (year > 0) & ~title.str.contains(r"\(\d{4}\)$")
    return pl.when(undated).then(pl.format("{} ({})", title, year)).otherwise(title)


def as_listed(items: pl.DataFrame) -> pl.DataFrame:
    """Give items all the columns of `LISTED`, with what can be read from their titles and addresses."""
    items = pl.concat([LISTED.to_frame(), items], how="diagonal_relaxed")
    items = items.select(pl.selectors.by_name(LISTED.names()), pl.selectors.starts_with(OWN))
    url = pl.coalesce("url", *(pl.col(name).str.extract(r"^(https?://\S+)$") for name in ("item", "article")))
    return items.with_columns(
        pl.col("tags", "ids").fill_null([]),
        pl.col("taggers").fill_null(pl.lit("").repeat_by(pl.col("tags").list.len().fill_null(0))),
        pl.col("ratings").fill_null(0),
        pl.col("year").fill_null(pl.col("title").str.extract(r"\((\d{4})\)$").cast(pl.Int32, strict=False)),
        pl.col("article").fill_null(pl.when(url.str.contains(f"(?i)^(?:{ARTICLE_URL.pattern})")).then(url)),
        url=url,
    )


class ItemsTable(NamedTuple):
    items: pl.DataFrame
    notes: list[str]
    headings: dict[str, str]  # the table's own, for the columns that have a role


def read_listed(source: Input, *, partly: bool = False) -> ItemsTable:
    """The items as given, with every column. `partly` lets ids do without titles, as in a list of prices."""
    source.check_roles([column.name for column in ROLES])
    table = source.open(ROLES)
    named = any(name in table for name in ("title", "article", "url"))
    described = any(name in table for name in ("tags", "embedding", *(column.name for column in _IDS)))
    if not named and not ("item" in table and (described or partly)):
        raise table.missing("'title' or 'article'", "", "no-title-column")
    headings = {role: table.found[role] for role in SHOWN if role in table}
    if heading_key(headings.get("year", "year")) != "year":
        del headings["year"]  # a `release date` is a column of its own
    items = _read_roles(table)
    notes: list[str] = [*table.notes]
    if not named and not partly:
        notes.append(Note(f"{table.name} has no column of titles, so its ids stand in.", "no-title-column"))
    if own := _own_headings(table, taken=[*headings.values(), table.found.get("embedding", "")]):
        cells = source.open([Column(OWN + heading, heading=heading) for heading in own]).read()
        items = items.join(cells, on=ROW, how="left", maintain_order="left")
    for heading in own:
        column, remarks = respelled(source, items, heading)
        items = items.with_columns(column.alias(OWN + heading))
        notes += remarks
    if lost := [name for name in table.unused if name not in own]:
        notes.append(f"Columns of {table.name} that were left out, as they share a name: {', '.join(lost)}.")
    distinct = items if items["item"].is_unique().all() else _merge_repeats(table, items)
    if repeats := items.height - distinct.height:
        notes.append(f"Merged {counted(repeats, 'row')} that listed an item again.")
    return ItemsTable(distinct.drop(ROW), notes, headings)


def _read_roles(table: Table) -> pl.DataFrame:
    rows = table.read()
    if rows.is_empty():
        raise SegueError(f"{table.name} has a header but no rows. Export it again.")
    if "item" in table:
        table.require(rows, "item")
    else:
        rows = rows.with_columns(item=name_as_id())
        for row in rows[ROW].filter(rows["item"].is_null()).head(1):
            raise table.error(row, "it has no title. Fill it in.")
    return rows.select(
        *("item", "title", "article", "url", "creator", "text", "alias", "group", ROW),
        year=year_in(pl.col("year")),
        tags=as_list(rows["tags"]),
        ids=_ids(rows),
        embedding=checked_vectors(table, rows),
    )


def _own_headings(table: Table, *, taken: list[str]) -> list[str]:
    counts = Counter(map(heading_key, table.header))
    return [name for name in table.header if name and name not in taken and counts[heading_key(name)] == 1]


def name_as_id() -> pl.Expr:
    title = title_with_year()
    shared = pl.col("creator").n_unique().over(title) > 1
    by_creator = pl.when(shared).then(pl.format("{}, {}", title, "creator"))
    return pl.coalesce("article", "url", by_creator, title)


def _merge_repeats(table: Table, items: pl.DataFrame) -> pl.DataFrame:
    """One row for each tag is a common layout, but one id with two titles is a mistake."""
    for column in ("title", "article") if "item" in table else ():
        first = pl.col(column).drop_nulls().first().over("item")
        clashes = items.with_columns(first=first).filter(pl.col(column) != pl.col("first"))
        for item, earlier, row in clashes.select("item", "first", ROW).head(1).rows():
            problem = f"the {table.found['item']} {shown(item)} already belongs to {shown(earlier)}."
            raise table.error(row, f"{problem} Give each item its own.")
    return items.group_by("item", maintain_order=True).agg(
        pl.exclude("tags").drop_nulls().first(), pl.col("tags").explode().drop_nulls()
    )


def _ids(rows: pl.DataFrame) -> pl.Expr:
    def spelled(cells: pl.Series) -> pl.Series:
        return pl.Series([(cell and identifier(cells.name, cell)) or None for cell in cells], dtype=pl.String)

    return pl.concat_list(spelled(rows[column.name]) for column in _IDS).list.drop_nulls()


def add_tags(items: pl.DataFrame, source: Input) -> tuple[pl.DataFrame, list[str]]:
    """The items with the tags of a table that has one on each row, and notes for the report."""
    source.check_roles(["item", "tag", "user"])
    item = replace(ITEM, aliases=(*ITEM.aliases, "id", "article", "title", "url"), required=True)
    tag = Column("tag", ("tags", "tag value", "tag name"))
    table = source.open([item, tag, replace(USER, required=False)])
    rows = table.read().drop_nulls("tag")
    given = rows.group_by("item").agg("tag", pl.col("user").fill_null(""))
    joined = items.join(given, on="item", how="left", maintain_order="left").with_columns(
        pl.col("tags").list.concat(pl.col("tag").fill_null([])),
        pl.col("taggers").list.concat(pl.col("user").fill_null([])),
    )
    notes = notes_on(table)
    if unlisted := rows.height - int(joined["tag"].list.len().sum()):
        notes.append(f"Left out {counted(unlisted, 'tag')} of items that are not listed.")
    return joined.drop("tag", "user"), notes


def read_users(source: Input) -> tuple[pl.DataFrame, list[str]]:
    """The `user` column with every other as an attribute, and notes for the report."""
    source.check_roles(["user"])
    user = replace(USER, aliases=(*USER.aliases, "id"))
    table = source.open([user])
    attributes = [Column(name.lower()) for name in table.unused if name.lower() != "user"]
    if not attributes:
        raise table.missing("but the users' ids", "Add their attributes, such as age or country.")
    table = source.open([user, *attributes])
    rows = table.read()
    table.require(rows, "user")
    return rows.drop(ROW).unique("user", keep="last", maintain_order=True), notes_on(table)
