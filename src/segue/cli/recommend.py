"""`segue recommend`: for typed likes, for a person's log, or for a table of profiles."""

from pathlib import Path
from typing import Annotated, Any

import typer

from segue.cli import contexts
from segue.cli.answers import CsvFlag, show
from segue.cli.common import (
    BuildId,
    Encoding,
    JsonFlag,
    Scheduler,
    mapper_at,
    new_app,
    note,
    only_with,
    option,
    protect_batch,
)
from segue.cli.options import takes_options
from segue.cli.sites import Site
from segue.errors import Remedies, SegueError, UnknownNameError
from segue.log import DEFAULT_PERSON, Context, Log
from segue.recommender import Recommender
from segue.recommender.builds import load_quietly
from segue.recommender.request import OPTIONS

app = new_app()

REMEDIES: Remedies = {
    **contexts.REMEDIES,
    "empty-log": 'Name something you like, as in --like "Pulp Fiction", or run `segue log add FILE`.',
    "unknown-user": "For the popular list instead, add --fallback.",
    "unused-opinion": "Rename it to rating, or remove it.",
}


@app.command()
@contexts.takes_context
@takes_options(name for name in OPTIONS if name != "context")
def recommend(
    ctx: typer.Context,
    domains: Annotated[list[str], typer.Argument(metavar="DOMAIN...", help="Such as music, or all.")],
    *,
    options: dict[str, Any],
    as_json: JsonFlag = False,
    as_csv: CsvFlag = False,
    site: Site = None,
    output: Annotated[Path | None, option("ANSWERS", "Write a table to this file.")] = None,
    batch: Annotated[Path | None, option("PROFILES", "A table of user, and article or item.")] = None,
    members: Annotated[str | None, option("DOMAIN", "A batch of all this domain's members.")] = None,
    build: BuildId = None,
    encoding: Encoding = None,
    scheduler: Scheduler = None,
    context: Context,
) -> None:
    """Recommend from likes, words or a member's ratings or, with none, from your log.

    \b
    segue recommend music --like "Pulp Fiction" --like "Trainspotting"
    segue recommend books films --like Radiohead --adventure 0.8
    segue recommend music --near Lisbon
    segue recommend films --about "slow, rainy, Lisbon at night"
    segue recommend books --user films:12 --where "price<20" --field price
    segue recommend books --batch profiles.csv --output answers.csv
    """
    only_with(ctx, ["batch"], "encoding")
    only_with(ctx, ["batch", "members"], "scheduler")
    recommender = load_quietly(ctx.obj, build=build)
    names = _domains(recommender, domains)
    options["context"] = context
    if batch is not None or members is not None:
        from segue.recommender.batch import recommend_batch

        if output is None or as_json or as_csv or site or len(names) != 1:
            raise SegueError("A batch takes one domain, and writes to --output alone.")
        protect_batch(batch, output)
        with mapper_at(scheduler) as mapper:
            report = recommend_batch(
                recommender,
                names[0],
                batch,
                output,
                members=members,
                encoding=encoding,
                mapper=mapper,
                **options,
            )
        for text in (report, *report.notes):
            note(text)
        return
    lists = recommender.recommend_each(names, mark_wishes="user" not in options, **options)
    show(recommender, lists, as_json=as_json, as_csv=as_csv, output=output, site=site)
    if lists[0].from_log:
        shown = recommender.nodes_of(result for results in lists for result in results)
        Log(ctx.obj, person=options.get("log", DEFAULT_PERSON)).record_shown(shown, recommender.catalogue)


def _domains(recommender: Recommender, texts: list[str]) -> list[str]:
    if texts == ["all"] and "all" not in recommender.domains:
        return recommender.domains
    names: list[str] = []
    for name in ",".join(texts).split(","):
        try:
            names.append(recommender.domain(name).name)
        except UnknownNameError as error:
            if names:
                error.add_note(f'If it is something you like, write --like "{name}".')
            raise
    return list(dict.fromkeys(names))
