"""`segue setup`: a full catalogue from one command."""

from typing import Annotated

import typer

from segue.cli import network
from segue.cli.common import new_app, note
from segue.cli.network import ApiUrl, Contact, Rate, WikidataUrl, connect, url_option
from segue.errors import SegueError

app = new_app()

REMEDIES = network.REMEDIES | {
    "own-domain": "Name the others with --only, or run `segue domain remove {domain}` first.",
    "set-left-out": "Later, run `segue setup --only {domain}`.",
}


@app.command()
def setup(
    ctx: typer.Context,
    only: Annotated[
        list[str] | None, typer.Option(metavar="DOMAIN", help="films, music or books; may be repeated.")
    ] = None,
    movielens: Annotated[str, typer.Option(metavar="SIZE", help="small (1 MB) or 32m (239 MB).")] = "small",
    limit: Annotated[
        int, typer.Option(min=1, metavar="N", help="Fetch articles for each set's N most rated items.")
    ] = 20_000,
    contact: Contact = None,
    rate: Rate = None,
    api_url: ApiUrl = None,
    wikidata_url: WikidataUrl = None,
    grouplens_url: Annotated[str | None, url_option("GroupLens's data sets", "SEGUE_GROUPLENS_URL")] = None,
    goodbooks_url: Annotated[str | None, url_option("goodbooks-10k's files", "SEGUE_GOODBOOKS_URL")] = None,
) -> None:
    """Download open ratings of films, music and books, fetch their articles, and build.

    Allow ten minutes at least. If it is interrupted, run it again: it carries on where it stopped.

    \b
    segue setup --only music --only books
    """
    from segue.setup import set_up
    from segue.setup.sources import rating_sets

    mirrors = {"grouplens": grouplens_url, "goodbooks": goodbooks_url}
    with connect(contact, rate, api=api_url, wikidata=wikidata_url, **mirrors) as client:
        reports = set_up(ctx.obj, client, domains=only or (), movielens=movielens, limit=limit)
    for report in reports:
        for line in ("", *report.lines()):
            note(line)
    note(f'\nReady. Try: segue recommend {reports[-1].name} --like "Pulp Fiction"')
    wanted = {each.domain for each in rating_sets(only or (), movielens)}
    if missing := sorted(wanted - {report.name for report in reports}):
        raise SegueError(f"Not set up, for the reason above: {', '.join(missing)}.", "try-later")
