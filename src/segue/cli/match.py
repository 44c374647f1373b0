"""`segue match`: find the articles for names, with no domain and no ratings."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from segue.cli import network
from segue.cli.common import (
    Encoding,
    JsonFlag,
    new_app,
    note,
    only_with,
    option,
    print_json,
    print_table,
    printable,
    protect_batch,
)
from segue.errors import SegueError

if TYPE_CHECKING:
    from segue.matching import Match, Matcher, Query
    from segue.storage import Home

app = new_app()
REMEDIES = network.REMEDIES


@app.command()
def match(
    ctx: typer.Context,
    kind: Annotated[str, Argument(metavar="KIND", help="film, music, book, tv, album, tag, or any other.")],
    names: Annotated[list[str] | None, Argument(metavar="[NAME]...")] = None,
    batch: Annotated[
        Path | None, option("NAMES", "A table of name; optionally year, creator and ids.")
    ] = None,
    output: Annotated[Path | None, option("MATCHES", "Where to write a table of name and article.")] = None,
    wikidata: Annotated[
        bool, Option("--wikidata", help="Send the table's imdb, musicbrainz and isbn ids to Wikidata.")
    ] = False,
    wordnet: Annotated[Path | None, option("DIR", "WordNet's folder, for tags.")] = None,
    encoding: Encoding = None,
    json: JsonFlag = False,
) -> None:
    """Find the Wikipedia articles for names. The article is left empty where there is no safe match.

    \b
    segue match film "Matrix, The (1999)" "Dune (1984)"
    segue match book --batch names.csv --output matches.csv
    """
    from segue.matching import Query, kind_name

    if bool(names) == bool(batch):
        raise SegueError('Give either names or --batch, as in: segue match film "Heat (1995)"')
    only_with(ctx, ["batch"], "encoding")
    protect_batch(batch, output)
    queries = _read(batch, encoding) if batch else [Query(name) for name in names or ()]
    matcher = _matcher(ctx.obj, wordnet)
    if wikidata:
        _look_up(queries, ctx.obj, matcher.vocabulary.language)
    if names and kind_name(kind) == "tag":  # one item's tags, which settle each other
        matches = matcher.tagger.match_all(names)
    else:
        matches = matcher.match_all(queries, kind)

    if output or (batch and not json):
        _write(matches, output)
    if json:
        fields = ("article", "status", "reason", "candidates")
        print_json([{"name": m.text} | {field: getattr(m, field) for field in fields} for m in matches])
    elif names and not output:
        print_table(["Name", "Article", "Status", "Reason", "Other candidates"], map(_row, matches))


def _matcher(home: "Home", wordnet: Path | None) -> "Matcher":
    from segue.matching import Matcher
    from segue.vocabulary import Vocabulary

    if "vocabulary" in home.snapshot():
        return Matcher(Vocabulary.open(home), home=home, wordnet=wordnet)
    from segue.recommender import load

    note("There is no vocabulary yet, so only the starter catalogue is searched. `segue setup` gets one.")
    return Matcher.of(load(home).catalogue, home, wordnet=wordnet)


def _read(path: Path, encoding: str | None) -> "list[Query]":
    """One query for each row, with the columns that `domain add` accepts for items."""
    import polars as pl

    from segue.domains.importing.inputs import Input
    from segue.domains.importing.items import as_listed, read_listed
    from segue.domains.importing.matches import queries_of
    from segue.storage.tables import ROW, Column, File, Table

    file = File.of(path, encoding=encoding)
    named = Table(file, [Column("name", ("title", "artist", "tag"))])
    table = Table(file, [Column(heading) for heading in named.header if heading])
    name, rows = named.found["name"], table.read(blanks=True)
    for remark in table.notes:
        note(remark)
    if rows.is_empty():
        return []
    # Numbering the rows keeps the repeated and the nameless ones.
    rows = rows.rename({name: "#name", ROW: "#number"}).with_columns(pl.col("#number").cast(pl.String))
    listed = read_listed(Input(rows, columns={"item": "#number", "title": "#name"}, name=str(path)))
    return queries_of(as_listed(listed.items))


def _look_up(queries: "list[Query]", home: "Home", language: str) -> None:
    from segue.matching import fetch_identifiers
    from segue.vocabulary.http import Client

    ids = [key for query in queries for key in query.ids]
    if not ids:
        raise SegueError("--wikidata needs a --batch table with an imdb, musicbrainz or isbn column.")
    with Client() as client:
        fetch_identifiers(ids, home, client, language=language)


def _row(match: "Match") -> tuple[str, ...]:
    return match.text, match.article, match.status, match.reason, " | ".join(match.choices)


def _write(matches: "list[Match]", output: Path | None) -> None:
    import polars as pl

    from segue.storage.tables import csv_text, write_table

    schema = dict.fromkeys(("name", "article", "status", "reason", "candidates"), pl.String)
    table = pl.DataFrame(list(map(_row, matches)), schema, orient="row")
    if output:
        write_table(output, table)
    else:
        print(printable(csv_text(table)), end="")
    counts = Counter(match.status for match in matches)
    note(f"{counts['matched']:,} matched, {counts['doubtful']:,} doubtful, {counts['none']:,} not found.")
