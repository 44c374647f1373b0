"""`segue setup`: a full catalogue from one command."""

from typing import Annotated

import typer

from segue.cli.common import new_app, note
from segue.cli.network import ApiUrl, Contact, Rate, WikidataUrl, connect, url_option

app = new_app()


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

    Allow about ten minutes. If it is interrupted, run it again: it carries on where it stopped.

    \b
    segue setup --contact you@example.org
    """
    from segue.setup import Addresses, set_up

    addresses = Addresses(grouplens_url, goodbooks_url, api_url, wikidata_url)
    with connect(contact, rate) as client:
        reports = set_up(
            ctx.obj, client, domains=only or (), movielens=movielens, limit=limit, addresses=addresses
        )
    for report in reports:
        note(f"\n{report}")
    note(f'\nReady. Try: segue recommend {reports[-1].name} --like "Pulp Fiction"')
