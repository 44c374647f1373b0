"""`segue similar`: items like one item."""

from typing import Annotated

import typer

from segue.cli.answers import CsvFlag, load, show
from segue.cli.common import JsonFlag, new_app

app = new_app()


@app.command()
def similar(
    ctx: typer.Context,
    title: Annotated[str, typer.Argument(metavar="TITLE")],
    domain: Annotated[str | None, typer.Option(metavar="NAME", help="Default: the item's own.")] = None,
    top: Annotated[int, typer.Option(metavar="N", help="How many results.")] = 10,
    as_json: JsonFlag = False,
    as_csv: CsvFlag = False,
) -> None:
    """Show the items most like one item.

    \b
    segue similar "Blade Runner"
    """
    show([load(ctx.obj).similar(title, domain=domain, top=top)], as_json=as_json, as_csv=as_csv)
