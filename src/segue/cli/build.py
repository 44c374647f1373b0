"""`segue build`: fit the models."""

from typing import Annotated

import typer

from segue.cli.common import Scheduler, mapper_at, new_app

app = new_app()


@app.command()
def build(
    ctx: typer.Context,
    strategy: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Also build this: a name, name:setting=value or FILE.toml."),
    ] = None,
    drop: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Stop building this one.")] = None,
    scheduler: Scheduler = None,
) -> None:
    """Build the default strategy, and any built before, from today's data.

    \b
    segue build
    segue build --strategy markov --strategy ease:penalty=100
    """
    from segue.recommender import build

    with mapper_at(scheduler) as mapper:
        print(build(ctx.obj, strategy or (), drop=drop or (), mapper=mapper))
