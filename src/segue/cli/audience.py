"""`segue audience`: the members who would most like an item."""

from pathlib import Path
from typing import Annotated

import typer

from segue.cli.common import BuildId, JsonFlag, at_most_one, new_app, note, option, print_json, print_table
from segue.recommender.builds import load_quietly

app = new_app()


@app.command()
def audience(
    ctx: typer.Context,
    item: Annotated[str, typer.Argument(metavar="DOMAIN:ID")],
    domain: Annotated[str, option("DOMAIN", "Whose members to rank.", "--in")],
    top: Annotated[int, option("N", "How many members.")] = 100,
    strategy: Annotated[str, option("NAME", "If not the default one.")] = "",
    as_json: JsonFlag = False,
    output: Annotated[Path | None, option("FILE", "Write a table to this file.")] = None,
    build: BuildId = None,
) -> None:
    """Show the members of any domain who would most like an item.

    \b
    segue audience books:42 --in music --top 1000 --output campaign.csv
    """
    at_most_one(ctx, "as_json", "output")
    recommender = load_quietly(ctx.obj, build=build)
    found = recommender.audience(item, domain, top=top, strategy=strategy)
    if output:
        from segue.storage.tables import write_table

        write_table(output, found.to_frame())
    elif as_json:
        print_json(found.to_json())
    else:
        print_table(["User", "Score"], ((member.user, f"{member.score:.3f}") for member in found.users))
    for text in recommender.notes:
        note(text)
