"""`segue builds`: the builds that are kept, and which of them is live."""

from pathlib import Path
from typing import Annotated

import typer

from segue.cli.build import Stage
from segue.cli.common import JsonFlag, defers_to_subcommand, new_app, note, option, print_json, print_table
from segue.recommender import kept, packs

app = new_app()

REMEDIES = {
    "no-earlier-build": "Choose one from `segue builds`, with `segue builds use ID`.",
    "holds-histories": "To pack it, add --histories.",
    "no-histories": "To serve the others too, pack it with --histories.",
    "build-exists": "Make it live with `segue builds use {id}`.",
}

Id = Annotated[str, typer.Argument(metavar="ID", help="From `segue builds`.")]


@app.callback(invoke_without_command=True)
def builds(ctx: typer.Context, json: JsonFlag = False) -> None:
    """List the builds that are kept, newest first. Use, roll back, pack or load one.

    \b
    segue builds --json
    segue builds rollback
    """
    if defers_to_subcommand(ctx):
        return
    records = kept.list_builds(ctx.obj)
    if json:
        print_json({"builds": [record.to_json() for record in records]})
    elif records:
        rows = [
            each | {"current": "yes" if each["current"] else "", "time": f"{each['time'].astimezone():%F %R}"}
            for each in records.summaries()
        ]
        print_table([name.title() for name in rows[0]], [list(row.values()) for row in rows])
    else:
        note(f"There are no builds in {ctx.obj.path}. Make one with `segue build`.")


@app.command()
def use(ctx: typer.Context, id: Id) -> None:
    """Make a build live. Running servers follow at once."""
    print(f"{kept.use_build(ctx.obj, id).id} is live.")


@app.command()
def rollback(ctx: typer.Context) -> None:
    """Return to the build that was live before this one."""
    print(f"{kept.roll_back(ctx.obj).id} is live.")


@app.command()
def remove(ctx: typer.Context, id: Id) -> None:
    """Delete a build that is not live."""
    kept.remove_build(ctx.obj, id)
    print(f"Removed {id}.")


@app.command()
def pack(
    ctx: typer.Context,
    file: Annotated[Path, typer.Argument(help="The file to write.")],
    build: Annotated[str | None, option("ID", "Default: the live one.")] = None,
    histories: Annotated[bool, typer.Option("--histories", help="Include members' ids and ratings.")] = False,
) -> None:
    """Write a build to one file, for another machine. It holds no log and no token.

    \b
    segue builds pack shop.segue
    """
    record = packs.pack_build(ctx.obj, file, build, histories=histories)
    print(f"Packed {record.id} into {file}, {'with' if histories else 'without'} members' histories.")


@app.command()
def load(
    ctx: typer.Context,
    file: Annotated[Path, typer.Argument(help="From `segue builds pack`.")],
    stage: Stage = False,
) -> None:
    """Add a packed build to this home, and make it live."""
    record = packs.load_build(ctx.obj, file, live=not stage)
    print(f"Loaded {record.id}. It is {'' if record.current else 'not '}live.")
