"""`segue vocab`: get a vocabulary, and look into it."""

from pathlib import Path
from typing import Annotated

import typer

from segue.cli import network
from segue.cli.common import Encoding, JsonFlag, new_app, note, only_with, option, print_json, printable
from segue.cli.network import ApiUrl, Contact, DumpsUrl, Rate, WikidataUrl, connect
from segue.errors import SegueError
from segue.storage import Home
from segue.vocabulary import Vocabulary

app = new_app("Get Wikipedia's articles and links, and look at them.")

REMEDIES = network.REMEDIES | {
    "bad-dump": "`segue vocab download-dump` gets a whole, checked dump.",
    "bad-clickstream": "Each month's is at https://dumps.wikimedia.org/other/clickstream/",
    "other-language": "Use another --home, or the file or --api-url of the right Wikipedia.",
    "unfinished-dump": "Choose an earlier --date.",
    "no-tables": "Name a file of links, or give --texts.",
    "too-shallow": "Raise --depth.",
    "nothing-to-fetch": "Give titles or --category, or run `segue setup`.",
}


@app.command("import")
def import_tables(
    ctx: typer.Context,
    links: Annotated[Path | None, typer.Argument(help="A table with the columns source and target.")] = None,
    categories: Annotated[
        Path | None, option("FILE", "A table with the columns article and category.")
    ] = None,
    redirects: Annotated[Path | None, option("FILE", "A table with the columns source and target.")] = None,
    texts: Annotated[
        Path | None, option("FILE", "A table with the columns article, text and perhaps description.")
    ] = None,
    language: Annotated[
        str | None, option("CODE", "Which Wikipedia the titles are from, if not `en`.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Replace the vocabulary with one read from tables. With no links, add texts to it.

    \b
    segue vocab import links.parquet --categories categories.tsv --texts texts.csv
    """
    from segue.vocabulary.tables import import_links

    vocabulary = import_links(
        ctx.obj, links, categories, redirects, texts=texts, language=language, encoding=encoding
    )
    _announce(ctx.obj, vocabulary)


@app.command()
def import_dump(
    ctx: typer.Context,
    folder: Annotated[Path, typer.Argument(help="A folder of one dump's .sql or .sql.gz files.")],
) -> None:
    """Replace the vocabulary with a whole Wikipedia, from its SQL dump.

    \b
    segue vocab import-dump simplewiki
    """
    from segue.vocabulary import dump

    _announce(ctx.obj, dump.import_dump(ctx.obj, folder))


@app.command()
def import_clickstream(
    ctx: typer.Context,
    file: Annotated[Path, typer.Argument(help="One month, such as clickstream-enwiki-2026-09.tsv.gz.")],
    replace: Annotated[bool, typer.Option("--replace", help="Keep nothing of the vocabulary.")] = False,
    language: Annotated[
        str | None, option("CODE", "Which Wikipedia, if the file's name does not say.")
    ] = None,
) -> None:
    """Add the articles that people read, the links that they follow, and how often.

    A vocabulary from a dump gains only the counts.

    \b
    segue vocab import-clickstream clickstream-enwiki-2026-09.tsv.gz
    """
    from segue.vocabulary import clickstream

    _announce(ctx.obj, clickstream.import_clickstream(ctx.obj, file, language=language, replace=replace))


@app.command()
def download_dump(
    wiki: Annotated[str, typer.Argument(help="Such as enwiki (13 GB), simplewiki (200 MB) or de.")],
    folder: Annotated[Path | None, typer.Argument(help="Where to put it. Default: the wiki's name.")] = None,
    date: Annotated[str, option("YYYYMMDD", "Which run.")] = "latest",
    contact: Contact = None,
    dumps_url: DumpsUrl = None,
) -> None:
    """Download the tables of a Wikipedia's SQL dump. If interrupted, run it again to resume.

    \b
    segue vocab download-dump simplewiki
    """
    from segue.vocabulary import dump

    with connect(contact, None, dumps=dumps_url) as client:
        paths = dump.download_dump(client, folder or wiki, wiki=wiki, date=date)
    note(f"Downloaded and checked {len(paths)} tables. Next: segue vocab import-dump {paths[0].parent}")


@app.command()
def fetch(
    ctx: typer.Context,
    titles: Annotated[list[str] | None, typer.Argument(help="Titles or URLs of articles.")] = None,
    category: Annotated[list[str] | None, option("NAME", "Fetch its articles; may be repeated.")] = None,
    depth: Annotated[int, option("N", "Levels of subcategories.", min=0)] = 2,
    limit: Annotated[int, option("N", "About the most articles for one category or domain.", min=1)] = 20_000,
    contact: Contact = None,
    rate: Rate = None,
    api_url: ApiUrl = None,
    wikidata_url: WikidataUrl = None,
) -> None:
    """Download articles and add them to the vocabulary: by default, those that your domains need.

    \b
    segue vocab fetch
    segue vocab fetch "Pulp Fiction" --category "Board games"
    """
    from segue.setup import fetch_for_domains
    from segue.vocabulary.api import Wikipedia

    only_with(ctx, ["category"], "depth")
    client = connect(contact, rate, api=api_url, wikidata=wikidata_url)
    with client, Wikipedia(ctx.obj, client) as wikipedia:
        if not titles and not category:
            fetch_for_domains(wikipedia, limit=limit)
        for name in category or ():
            wikipedia.fetch_category(name, depth=depth, limit=limit)
        if missing := [title for title, article in wikipedia.fetch(titles or ()).items() if not article]:
            problem = f"There is no article named {', '.join(map(repr, missing))}. Capitals count."
            if not len(wikipedia):
                raise SegueError(problem)
            note(problem)
        _announce(ctx.obj, wikipedia.save())


@app.command()
def info(ctx: typer.Context, json: JsonFlag = False) -> None:
    """Count the vocabulary's articles, links, redirects and categories.

    \b
    segue vocab info --json
    """
    facts = _current(ctx.obj).info() | {"starter": "vocabulary" not in ctx.obj.snapshot()}
    if json:
        print_json(facts)
        return
    del facts["starter"]
    for name, value in facts.items():
        print(f"{name:<11}{value:>13,}" if isinstance(value, int) else f"{name:<11}{printable(value):>13}")


@app.command()
def show(
    ctx: typer.Context,
    title: Annotated[str, typer.Argument(help="A title, a redirect or a URL.")],
    top: Annotated[int, option("N", "Titles to print of each list; 0 for all.", min=0)] = 25,
    json: JsonFlag = False,
) -> None:
    """Show an article's links in both directions, its categories and its redirects.

    \b
    segue vocab show "Pulp Fiction"
    """
    from dataclasses import asdict

    from segue.matching import Matcher, Strictness
    from segue.vocabulary.article import describe

    vocabulary = _current(ctx.obj)
    if vocabulary.find(printable(title)) is None:  # an exact title may be that of a disambiguation page
        title = Matcher(vocabulary).require(title, strictness=Strictness.FORGIVING).article
    article = describe(vocabulary, title)
    if json:
        print_json(asdict(article))
        return
    marks = {article.wikidata: article.wikidata, "disambiguation page": article.disambiguation}
    facts = [f"information {article.information:.2f}", *(mark for mark, holds in marks.items() if holds)]
    if article.views is not None:
        facts.append(f"{article.views:,} views a month")
    print(printable(f"{article.article} ({', '.join(facts)})"))
    for text in filter(None, (article.description, article.text)):
        print(printable(text))
    for heading, titles in (
        ("Links to", article.links_to),
        ("Linked from", article.linked_from),
        ("Categories", article.categories),
        ("Redirects", article.redirects),
    ):
        print(f"\n{heading} ({len(titles):,})")
        for name in titles[: top or None]:
            print(printable(f"  {name}"))
        if 0 < top < len(titles):
            print(f"  and {len(titles) - top:,} more (--top 0 prints all)")


def _current(home: Home) -> Vocabulary:
    if "vocabulary" in (snapshot := home.snapshot()) or snapshot.under("domain"):
        return Vocabulary.open(home)
    from segue.recommender import load

    vocabulary = load(home).catalogue.vocabulary
    note("This is the starter catalogue's model-written vocabulary. `segue setup` gets Wikipedia's.")
    return vocabulary


def _announce(home: Home, vocabulary: Vocabulary) -> None:
    counts = "; ".join(f"{name} {count:,}" for name, count in vocabulary.info().items() if name != "language")
    step = "Run `segue build` to use it." if home.snapshot().under("domain") else "Next: `segue domain add`."
    note(f"Saved the vocabulary: {counts}. {step}")
