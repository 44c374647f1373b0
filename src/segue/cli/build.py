"""`segue build`: fit the models."""

from typing import TYPE_CHECKING, Annotated

import typer

from segue.cli.common import JsonFlag, Scheduler, mapper_at, new_app, note, option, print_json

if TYPE_CHECKING:
    from segue.recommender.builds import BuildReport

app = new_app()

Stage = Annotated[bool, typer.Option("--stage", help="Keep the build, without making it live.")]


@app.command()
def build(
    ctx: typer.Context,
    strategy: Annotated[
        list[str] | None, option("NAME", "Also build this: a name, name:setting=value or FILE.toml.")
    ] = None,
    drop: Annotated[list[str] | None, option("NAME", "Stop building this one.")] = None,
    default: Annotated[
        str | None, option("NAME", "Build this, and use it when a request names none.")
    ] = None,
    stage: Stage = False,
    json: JsonFlag = False,
    scheduler: Scheduler = None,
) -> None:
    """Build bridge, and any strategy of the live build, from today's data.

    \b
    segue build
    segue build --strategy markov --strategy ease:penalty=100
    segue build --default ease --stage
    """
    from segue.recommender import build

    with mapper_at(scheduler) as mapper:
        report = build(
            ctx.obj, strategy or (), drop=drop or (), default=default, live=not stage, mapper=mapper
        )
    if json:
        print_json(report.build.to_json() | {"seconds": report.seconds})
    else:
        print(report)
    note_if_staged(report)


def note_if_staged(report: "BuildReport") -> None:
    if not report.build.current:
        note(f"It is not live until `segue builds use {report.build.id}`.")
