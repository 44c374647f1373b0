"""`segue match`: find the articles for names, with no domain and no ratings."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from segue.cli.common import JsonFlag, new_app, note, print_json, print_table, printable, protect_batch
from segue.errors import SegueError

if TYPE_CHECKING:
    from segue.matching import Match, Matcher, Query
    from segue.storage import Home

app = new_app()


@app.command()
def match(
    ctx: typer.Context,
    kind: Annotated[str, Argument(metavar="KIND", help="film, music, book, tv, album, tag, or any other.")],
    names: Annotated[list[str] | None, Argument(metavar="[NAME]...")] = None,
    batch: Annotated[
        Path | None, Option(metavar="NAMES", help="A table of name; optionally year, creator and ids.")
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="MATCHES", help="Where to write a table of name and article.")
    ] = None,
    wikidata: Annotated[
        bool, Option("--wikidata", help="Send the table's imdb, musicbrainz and isbn ids to Wikidata.")
    ] = False,
    wordnet: Annotated[Path | None, Option(metavar="DIR", help="WordNet's folder, for tags.")] = None,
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
    protect_batch(batch, output)
    queries = _read(batch) if batch else [Query(name) for name in names or ()]
    matcher = _matcher(ctx.obj, wordnet)
    if wikidata:
        _look_up(queries, ctx.obj, matcher.vocabulary.language)
    if names and kind_name(kind) == "tag":  # one item's tags, which settle each other
        matches = matcher.tagger.match_all(names)
    else:
        matches = matcher.match_all(queries, kind)

    pairs = list(zip((query.name for query in queries), matches, strict=True))
    if output or (batch and not json):
        _write(pairs, output)
    if json:
        fields = ("article", "status", "reason", "candidates")
        print_json([{"name": name} | {field: getattr(m, field) for field in fields} for name, m in pairs])
    elif names and not output:
        rows = ((name, m.article, m.status, m.reason, _others(m)) for name, m in pairs)
        print_table(["Name", "Article", "Status", "Reason", "Other candidates"], rows)


def _matcher(home: "Home", wordnet: Path | None) -> "Matcher":
    from segue.matching import Known, Matcher
    from segue.vocabulary import Vocabulary

    if "vocabulary" in home.snapshot():
        return Matcher(Vocabulary.open(home), home=home, wordnet=wordnet)
    from segue.recommender import load

    note("There is no vocabulary yet, so only the starter catalogue is searched. `segue setup` gets one.")
    catalogue = load(home).catalogue
    return Matcher(catalogue.vocabulary, Known.of(catalogue), home, wordnet=wordnet)


def _read(path: Path) -> "list[Query]":
    """One query for each row, with the columns that `domain add` accepts for items."""
    import polars as pl

    from segue.domains.importing.inputs import Input
    from segue.domains.importing.items import read_items
    from segue.domains.importing.matches import queries_of
    from segue.storage.tables import ROW, Column, Table

    source = Input(path).named("names").source
    name = Table(source, [Column("name", ("title", "artist", "tag"))], name=str(path)).found["name"]
    rows = Table(source, name=str(path)).read(blanks=True)
    if rows.is_empty():
        return []
    # Numbering the rows keeps the repeated and the nameless ones.
    rows = rows.rename({name: "#name", ROW: "#number"}).with_columns(pl.col("#number").cast(pl.String))
    items, _ = read_items(Input(rows, columns={"item": "#number", "title": "#name"}, name=str(path)))
    return queries_of(items)


def _look_up(queries: "list[Query]", home: "Home", language: str) -> None:
    from segue.matching import fetch_identifiers
    from segue.vocabulary.http import Client

    ids = [key for query in queries for key in query.ids]
    if not ids:
        raise SegueError("--wikidata needs a --batch table with an imdb, musicbrainz or isbn column.")
    with Client() as client:
        fetch_identifiers(ids, home, client, language=language)


def _others(match: "Match") -> str:
    return " | ".join(title for title in match.candidates if title != match.article)


def _write(pairs: "list[tuple[str, Match]]", output: Path | None) -> None:
    import polars as pl

    from segue.storage.tables import csv_text, write_table

    schema = dict.fromkeys(("name", "article", "status", "reason", "candidates"), pl.String)
    rows = [(name, m.article, m.status, m.reason, _others(m)) for name, m in pairs]
    table = pl.DataFrame(rows, schema, orient="row")
    if output:
        write_table(output, table)
    else:
        print(printable(csv_text(table)), end="")
    counts = Counter(match.status for _, match in pairs)
    note(f"{counts['matched']:,} matched, {counts['doubtful']:,} doubtful, {counts['none']:,} not found.")
