"""`segue setup`: a full catalogue from one command."""

import shlex
from typing import Annotated

import typer
from typer import Option

from segue.cli import network
from segue.cli.common import new_app, note, only_with, option
from segue.cli.network import ApiUrl, Contact, DumpsUrl, Rate, WikidataUrl, connect, url_option
from segue.errors import SegueError
from segue.text import after_last

app = new_app()

REMEDIES = network.REMEDIES | {
    "own-domain": "Name the others with --only, or run `segue domain remove {domain}` first.",
    "sources-failed": "The rest is in use. Run the command again later: it fetches only what is missing.",
}


@app.command()
def setup(
    ctx: typer.Context,
    only: Annotated[
        list[str] | None, option("DOMAIN", "films, tv, music, books or games; may be repeated.")
    ] = None,
    infobox: Annotated[
        list[str] | None, option("NAME", "Make a domain of the articles with this infobox.")
    ] = None,
    category: Annotated[str, option("NAME", "Make a domain of this category's articles.")] = "",
    name: Annotated[str, option("DOMAIN", "What to call that domain.")] = "",
    depth: Annotated[int, option("N", "Levels of subcategories.", min=0)] = 2,
    limit: Annotated[int | None, option("N", "List each domain's N most read.", min=1)] = None,
    refresh: Annotated[bool, Option("--refresh", help="Fetch what has changed since last time.")] = False,
    large: Annotated[
        bool | None, Option("--large/--small", help="Take MovieLens 32M and ListenBrainz (1 GB more).")
    ] = None,
    movielens: Annotated[str | None, option("SIZE", "small (1 MB) or 32m (239 MB).")] = None,
    commercial: Annotated[
        bool | None,
        Option("--commercial/--non-commercial", help="Leave out the sets that forbid commercial use."),
    ] = None,
    encoder: Annotated[
        str | None, option("MODEL", "A hub name, a folder, or `none`.", envvar="SEGUE_ENCODER")
    ] = None,
    terms: Annotated[
        bool, Option("--terms", help="Only show what it would download, and on what terms.")
    ] = False,
    contact: Contact = None,
    rate: Rate = None,
    api_url: ApiUrl = None,
    wikidata_url: WikidataUrl = None,
    dumps_url: DumpsUrl = None,
    grouplens_url: Annotated[str | None, url_option("GroupLens's data sets", "SEGUE_GROUPLENS_URL")] = None,
    goodbooks_url: Annotated[str | None, url_option("goodbooks-10k's files", "SEGUE_GOODBOOKS_URL")] = None,
    listenbrainz_url: Annotated[
        str | None, url_option("ListenBrainz's dumps", "SEGUE_LISTENBRAINZ_URL")
    ] = None,
) -> None:
    """Get today's most read films, tv, music, books and games, with open ratings, and build.

    Allow half an hour. The home keeps answering, and better after each of three stages. If it is
    interrupted, run it again: it carries on where it stopped.

    \b
    segue setup
    segue setup --refresh
    segue setup --infobox podcast --name podcasts
    """
    from segue.encoding.store import DEFAULT_MODEL
    from segue.setup import Recipe, plan_setup, run_setup

    only_with(ctx, ["infobox", "category"], "name")
    only_with(ctx, ["category"], "depth")
    domains: list[str | Recipe] = list(only or ())
    if infobox or category:
        subject = infobox[0] if infobox else category
        name = name or after_last(subject.lower(), ":").replace("_", " ").removeprefix("infobox ")
        domains.append(Recipe(name, infoboxes=infobox or (), category=category, depth=depth))
    plan = plan_setup(
        ctx.obj,
        domains=domains,
        movielens=movielens,
        limit=limit,
        large=large,
        commercial=commercial,
        refresh=refresh,
        encoder=None if encoder == "none" else encoder or DEFAULT_MODEL,
    )
    if terms:
        print(*plan.downloads, sep="\n")
        return
    mirrors = {"grouplens": grouplens_url, "goodbooks": goodbooks_url, "listenbrainz": listenbrainz_url}
    with connect(contact, rate, api=api_url, wikidata=wikidata_url, dumps=dumps_url, **mirrors) as client:
        report = run_setup(plan, client)
    for domain in report.domains:
        for line in ("", *domain.lines()):
            note(line)
    if report.failures:
        raise SegueError(
            f"Set up without {', '.join(report.failures)}, for the reasons above.", "sources-failed"
        )
    note(f'\nReady. Try: segue recommend {shlex.quote(plan.recipes[0].name)} --like "Pulp Fiction"')
