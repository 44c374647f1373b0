"""`segue similar`: items like one item."""

from typing import Annotated, Any

import typer

from segue.cli.answers import CsvFlag, show
from segue.cli.common import BuildId, JsonFlag, new_app, option
from segue.cli.options import takes_options
from segue.recommender.builds import load_quietly
from segue.recommender.request import options_in

app = new_app()


@app.command()
@takes_options(options_in("list"))
def similar(
    ctx: typer.Context,
    title: Annotated[str, typer.Argument(metavar="TITLE", help="Or DOMAIN:ID.")],
    domain: Annotated[str | None, option("NAME", "Default: the item's own.")] = None,
    *,
    options: dict[str, Any],
    as_json: JsonFlag = False,
    as_csv: CsvFlag = False,
    build: BuildId = None,
) -> None:
    """Show the items most like one item.

    Unless a strategy or an adventure is given, it uses item-knn where that is built, or else an
    adventure of 1.

    \b
    segue similar "Blade Runner"
    """
    recommender = load_quietly(ctx.obj, build=build)
    show(recommender, [recommender.similar(title, domain=domain, **options)], as_json=as_json, as_csv=as_csv)
