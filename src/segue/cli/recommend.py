"""`segue recommend`: for typed likes, for a person's log, or for a table of profiles."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from segue.cli import contexts
from segue.cli.answers import CsvFlag, load, show
from segue.cli.common import JsonFlag, Scheduler, mapper_at, new_app, note, protect_batch
from segue.errors import SegueError, UnknownNameError
from segue.log import DEFAULT_PERSON, Context
from segue.strategies import DEFAULT, DEFAULT_ADVENTURE

if TYPE_CHECKING:
    from segue.recommender import Options, Recommender

app = new_app()

Texts = list[str] | None


@app.command()
def recommend(
    ctx: typer.Context,
    domains: Annotated[list[str], typer.Argument(metavar="DOMAIN...", help="Such as music, or all.")],
    like: Annotated[Texts, typer.Option(metavar="TITLE", help="Anything with a Wikipedia article.")] = None,
    dislike: Annotated[Texts, typer.Option(metavar="TITLE", help="Steer away from this.")] = None,
    top: Annotated[int, typer.Option(metavar="N", help="How many results.")] = 10,
    adventure: Annotated[
        float, typer.Option(metavar="0..1", help="From safest to most personal.")
    ] = DEFAULT_ADVENTURE,
    diversity: Annotated[float, typer.Option(metavar="0..1", help="Make results unlike each other.")] = 0,
    strategy: Annotated[str, typer.Option(metavar="NAME", help="A strategy that has been built.")] = DEFAULT,
    exclude: Annotated[Texts, typer.Option(metavar="TITLE", help="Leave out this item.")] = None,
    require: Annotated[
        Texts, typer.Option(metavar="CONCEPT", help="Only in a category, or linked with an article.")
    ] = None,
    forbid: Annotated[Texts, typer.Option(metavar="CONCEPT", help="The opposite of --require.")] = None,
    tag: Annotated[
        Texts, typer.Option("--tag", metavar="TAG", help="For folksonomy: what to look for.")
    ] = None,
    attribute: Annotated[
        Texts, typer.Option(metavar="NAME=VALUE", help="For demographic: who is asking.")
    ] = None,
    as_json: JsonFlag = False,
    as_csv: CsvFlag = False,
    batch: Annotated[
        Path | None, typer.Option(metavar="PROFILES", help="A table of user and article.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="ANSWERS", help="Write a table to this file.")
    ] = None,
    scheduler: Scheduler = None,
    whose: contexts.Whose = DEFAULT_PERSON,
    company: contexts.Company = None,
    half_life: contexts.HalfLife = None,
    source: contexts.Source = None,
    kind: contexts.Kind = None,
    without: contexts.Without = None,
    since: contexts.Since = None,
    until: contexts.Until = None,
    weekday: contexts.Weekday = None,
    near: contexts.Near = None,
    radius: contexts.Radius = None,
    person: contexts.Person = None,
    event: contexts.Event = None,
    category: contexts.Category = None,
    sparql: contexts.Sparql = None,
) -> None:
    """Recommend from likes or, with none, from your log.

    \b
    segue recommend music --like "Pulp Fiction" --like "Trainspotting"
    segue recommend books films --like Radiohead --adventure 0.8
    segue recommend music --near Lisbon
    segue recommend books --batch profiles.csv --output answers.csv
    """
    context = Context.parse(
        source=source, kind=kind, without=without, since=since, until=until, weekday=weekday,
        near=near, radius=radius, person=person, event=event, category=category, sparql=sparql,
    )  # fmt: skip
    options: Options = {
        "top": top, "adventure": adventure, "diversity": diversity, "strategy": strategy.strip().lower(),
        "exclude": exclude or (), "require": require or (), "forbid": forbid or (),
        "tags": tag or (), "attributes": dict(map(_attribute, attribute or ())),
    }  # fmt: skip
    recommender = load(ctx.obj)
    names = _domains(recommender, domains)
    asks_log = bool(context or company or half_life is not None or whose != DEFAULT_PERSON)
    if batch is not None:
        if like or dislike or asks_log or diversity or len(names) != 1 or output is None:
            raise SegueError(
                "--batch takes one domain and --output, and no likes, log options or --diversity."
            )
        return _answer_batch(recommender, names[0], batch, output, options, scheduler)

    history, logs = None, contexts.open_logs(ctx.obj, whose, company)
    if asks_log or not (like or tag or attribute or options["strategy"] == "popular"):
        if asks_log or logs[0].exists():
            history = recommender.history(*logs, context=context, half_life=half_life)
        elif not dislike:
            raise SegueError(
                'Name something you like, as in --like "Pulp Fiction", or run `segue log add FILE`.'
            )
    lists = recommender.recommend_each(names, like or (), dislike or (), history=history, **options)
    show(lists, as_json=as_json, as_csv=as_csv, output=output)
    if history is not None:
        logs[0].record_shown([recommender.catalogue.exact(r.article) or 0 for rs in lists for r in rs], recommender.catalogue)
    return None


def _domains(recommender: Recommender, texts: list[str]) -> list[str]:
    if texts == ["all"] and "all" not in recommender.domains:
        return recommender.domains
    names = []
    for name in ",".join(texts).split(","):
        try:
            names.append(recommender.domain(name).name)
        except UnknownNameError as error:
            if names:
                error.add_note(f'If it is something you like, write --like "{name}".')
            raise
    return list(dict.fromkeys(names))


def _attribute(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise SegueError(f"--attribute takes NAME=VALUE, such as age=30, not {text!r}.")
    return name, value


def _answer_batch(
    recommender: Recommender,
    domain: str,
    profiles: Path,
    output: Path,
    options: Options,
    scheduler: str | None,
) -> None:
    from segue.recommender.batch import recommend_batch

    protect_batch(profiles, output)
    with mapper_at(scheduler) as mapper:
        report = recommend_batch(recommender, domain, profiles, output, mapper=mapper, **options)
    note("\n".join([str(report), *recommender.notes]))
