"""`segue doctor`: check every stored file against its checksum."""

from typing import Annotated

import typer

from segue.cli.common import new_app, printable
from segue.errors import SegueError

app = new_app()


@app.command()
def doctor(
    ctx: typer.Context,
    repair: Annotated[bool, typer.Option("--repair", help="Restore what has a good copy.")] = False,
) -> None:
    """Check the home folder's files, and say how to mend any that are damaged."""
    from segue.recommender.builds import load_quietly

    if repair:
        ctx.obj.repair()
    if problems := ctx.obj.damage():
        raise SegueError("\n".join(map(printable, problems)))
    print(f"{ctx.obj.path}: every file is whole.")
    recommender = load_quietly(ctx.obj)
    print(f"Domains: {', '.join(recommender.domains)}. Strategies: {', '.join(recommender.models)}.")
    for text in recommender.notes:
        print(printable(text))
