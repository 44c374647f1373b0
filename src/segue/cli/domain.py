"""`segue domain`: add, list, review, correct and remove domains."""

import shlex
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from segue.cli import live
from segue.cli.common import (
    Encoding,
    JsonFlag,
    Scheduler,
    assignments,
    at_most_one,
    mapper_at,
    new_app,
    note,
    only_with,
    option,
    print_json,
    print_table,
    printable,
)
from segue.cli.live import Name
from segue.cli.remedies import worded
from segue.domains import Scale
from segue.domains.importing.report import DomainReport
from segue.errors import Remedies
from segue.text import counted

if TYPE_CHECKING:
    from segue.domains.store import Summary

app = new_app("Add, list, correct and remove catalogues of items.")
app.add_typer(live.app)

REMEDIES: Remedies = {
    "nothing-to-add": "Give a table of ratings, --items or --category.",
    "no-user-column": "Name the right one with --column user=NAME, or give a list with no ratings as "
    "--items. If it has no header row, use --header.",
    "no-item-column": "Name the right one with --column article=NAME.",
    "no-title-column": "Name the right one with --items-column title=NAME.",
    "ids-without-items": "Give their titles with --items. If they are titles: --column article={column}.",
    "no-common-ids": "Check the files, or name the ids with --items-column item=NAME.",
    "unused-opinion": 'Use it with --column "rating={column}", or ignore it with --column rating=',
    "unknown-opinion": "To count every row as a like, add --column rating=",
    "unrated-zeros": "If 0 is the lowest rating, add --keep-zeros.",
    "guessed-counts": "If it holds stars, check its highest and use --scale stars.",
    "ambiguous-dates": "Or add --day-first or --month-first.",
    "replaced": "To add to a domain instead, use --append.",
    "too-large": "Or use `segue domain add --append`, which counts from the next build.",
    "no-category": 'Fetch it from Wikipedia with: segue vocab fetch --category "{name}"',
}

_BUILD = "Run `segue build` to use it."


@app.command()
def add(
    ctx: typer.Context,
    name: Name,
    ratings: Annotated[
        list[Path] | None,
        Argument(
            metavar="RATINGS",
            help="Tables of user, article or item, and optionally rating and timestamp; a folder of Parquet "
            "files; or a folder or archive of MovieLens, Last.fm, goodbooks, Delicious or Netflix Prize.",
        ),
    ] = None,
    append: Annotated[bool, Option("--append", help="Add to the domain, instead of replacing it.")] = False,
    items: Annotated[
        Path | None, option("FILE", "Item and title; optionally year, creator, article, tags.")
    ] = None,
    tags: Annotated[Path | None, option("FILE", "Item and tag, one a row.")] = None,
    users: Annotated[Path | None, option("FILE", "User, and attributes such as age or country.")] = None,
    category: Annotated[str | None, option("NAME", "Take the items from this Wikipedia category.")] = None,
    depth: Annotated[int, Option(min=0, help="Levels of subcategories to include.")] = 2,
    kind: Annotated[str, option("WORD", "What the items are: film, music, book, tag or another word.")] = "",
    community: Annotated[str, option("NAME", "Domains that name one community share user ids.")] = "",
    scale: Annotated[Scale | None, Option(help="What the ratings are. Default: told from them.")] = None,
    keep_zeros: Annotated[bool, Option("--keep-zeros", help="0 stars is a rating, not a blank.")] = False,
    column: Annotated[list[str] | None, option("ROLE=NAME", "A column of the ratings: user=viewer.")] = None,
    header: Annotated[
        str | None, option("ROLES", "For ratings with no header row: user,item,rating.")
    ] = None,
    items_column: Annotated[list[str] | None, option("ROLE=NAME", "As --column, for the items.")] = None,
    items_header: Annotated[str | None, option("ROLES", "As --header, for the items.")] = None,
    day_first: Annotated[
        bool | None, Option("--day-first/--month-first", help="How to read 01/02/2024 if no date settles it.")
    ] = None,
    encoding: Encoding = None,
    credit: Annotated[str, option("TEXT", "Whose data this is.")] = "",
    terms: Annotated[str, option("TEXT", "How it may be used.")] = "",
    wordnet: Annotated[
        Path | None, option("DIR", "WordNet, for tags' synonyms.", exists=True, file_okay=False)
    ] = None,
    scheduler: Scheduler = None,
    json: JsonFlag = False,
) -> None:
    """Add a domain, replace the one of that name, or append to it.

    \b
    segue domain add music likes.csv
    segue domain add films ratings.csv --items movies.csv --kind film
    segue domain add films ml-latest-small.zip
    segue domain add films today.csv --append
    segue domain add games --category "Board games"
    """
    from segue.domains.importing.categories import category_items
    from segue.domains.store import Input, add_domain, append_to_domain

    at_most_one(ctx, "items", "category")
    at_most_one(ctx, "append", "wordnet")
    only_with(ctx, ["category"], "depth")
    only_with(ctx, ["items"], "items_column", "items_header")
    only_with(ctx, ["ratings"], "column", "header", "day_first", "keep_zeros")

    def table(path: Path | None, **settings: Any) -> Input | None:
        return Input(path, encoding=encoding, **settings) if path else None

    listed = table(items, columns=_roles(items_column), header=_names(items_header))
    if category is not None:
        listed = Input(category_items(ctx.obj, category, depth=depth), name=category)
        if not append:
            credit, terms = credit or "Wikipedia", terms or "CC BY-SA 4.0"
    rated = [
        Input(path, columns=_roles(column), header=_names(header), day_first=day_first, encoding=encoding)
        for path in ratings or ()
    ]
    given: dict[str, Any] = {"items": listed, "tags": table(tags), "users": table(users)}
    given |= {"kind": kind, "community": community, "scale": scale, "credit": credit, "terms": terms}
    adding = append_to_domain if append else partial(add_domain, wordnet=wordnet)
    with mapper_at(scheduler) as mapper:
        report = adding(ctx.obj, name, rated, keep_zeros=keep_zeros, mapper=mapper, **given)
    if json:
        left_out = [rows._asdict() for rows in report.left_out]
        print_json(asdict(report) | {"left_out": left_out, "notes": list(map(worded, report.notes))})
        return
    print(*map(printable, report.lines()), sep="\n")
    found = report.matches if isinstance(report, DomainReport) else None
    if found and found.matched and found.doubtful + found.unmatched:
        note(f"To correct the matches: segue domain review {shlex.quote(report.name)} --output review.csv")
    note(_BUILD)


def _roles(texts: list[str] | None) -> dict[str, str]:
    return {role.lower(): name for role, name in assignments(texts, "user=viewer").items()}


def _names(header: str | None) -> list[str] | None:
    return [name.strip() for name in header.split(",")] if header else None


@app.command("list")
def list_(ctx: typer.Context, json: JsonFlag = False) -> None:
    """List the domains, with their sizes, match rates, credit and terms."""
    from segue.domains.store import list_domains

    domains = list_domains(ctx.obj)
    if json:
        print_json([asdict(domain) for domain in domains])
    elif not domains:
        note("There are no domains yet. Add one with `segue domain add`.")
    else:
        columns = ["Domain", "Kind", "Items", "Matched", "Users", "Ratings", "Scale", "Community"]
        print_table(columns, map(_row, domains))
        for domain in domains:
            if source := ". ".join(filter(None, (domain.about.credit, domain.about.terms))):
                print(printable(f"{domain.name}: {source}"))


def _row(domain: "Summary") -> list[object]:
    about, found = domain.about, domain.matches
    sizes = [found.items - found.merged, f"{found.rate:.0%}", about.members, about.ratings]
    return [domain.name, about.kind, *sizes, about.scale if about.ratings else "", about.community]


@app.command()
def review(
    ctx: typer.Context,
    name: Name,
    output: Annotated[
        Path | None, option("FILE", "Where to write the table. Default: CSV on the screen.")
    ] = None,
    everything: Annotated[bool, Option("--all", help="Include the items that matched.")] = False,
) -> None:
    """Write the doubtful and unmatched items, most rated first, for you to correct.

    \b
    segue domain review films --output review.csv
    """
    from segue.domains.reviewing import review_domain, write_review
    from segue.storage.tables import csv_text

    rows = review_domain(ctx.obj, name, everything=everything)
    if output is None:
        print(printable(csv_text(rows)), end="")
        return
    write_review(ctx.obj, name, rows, output)
    command = shlex.join(["segue", "domain", "correct", name, str(output)])
    note(f"Wrote {counted(rows.height, 'item')}. Fill in the article column, then run: {command}")


@app.command()
def correct(ctx: typer.Context, name: Name, table: Annotated[Path, Argument(metavar="FILE")]) -> None:
    """Give items the articles in a table of item and article. Write - for an item that has none.

    \b
    segue domain correct films review.csv
    """
    from segue.domains.store import correct_domain

    corrected = correct_domain(ctx.obj, name, table)
    print(f"Corrected {counted(corrected.changed, 'item')}.\n{corrected.matches}")
    if corrected.unknown:
        note(f"Check these, which are not articles in the vocabulary: {', '.join(corrected.unknown[:10])}")
    if corrected.changed:
        note(_BUILD)


@app.command()
def remove(ctx: typer.Context, name: Name) -> None:
    """Remove a domain, with its ratings, corrections and live data."""
    from segue.domains.store import remove_domain

    remove_domain(ctx.obj, name)
    print(printable(f"Removed {name}."))
