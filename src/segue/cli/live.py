"""The commands of `segue domain` that change a domain between builds."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer
from typer import Argument

from segue.cli.common import Encoding, JsonFlag, new_app, note, print_json, printable
from segue.storage import Home
from segue.text import after_last, counted

app = new_app()
Name = Annotated[str, Argument(metavar="NAME")]


@app.command()
def record(
    ctx: typer.Context,
    name: Name,
    table: Annotated[Path, Argument(metavar="EVENTS")],
    encoding: Encoding = None,
    json: JsonFlag = False,
) -> None:
    """Store events, which count at once: user, item, and optionally id, rating and timestamp."""
    from segue.domains.live.tables import events_in
    from segue.recommender.builds import load_quietly

    events, notes = events_in(table, name, encoding)
    added = load_quietly(ctx.obj).live.add_events(events)
    for text in notes:
        note(text)
    if json:
        print_json(asdict(added))
    else:
        print(f"Read {counted(added.events, 'event')}: {added.new:,} new.")


@app.command()
def update(
    ctx: typer.Context,
    name: Name,
    table: Annotated[Path, Argument(metavar="ITEMS")],
    encoding: Encoding = None,
    json: JsonFlag = False,
) -> None:
    """Add items, or change the cells that a table of items fills, at once."""
    from segue.domains.live.tables import items_in
    from segue.recommender.builds import load_quietly

    put = load_quietly(ctx.obj).live.put_items(name, items_in(table, encoding))
    if json:
        print_json(asdict(put))
        return
    print(f"Added {counted(put.added, 'item')}, and changed {put.changed:,}.")
    if put.new_columns:
        note(f"New columns: {', '.join(put.new_columns)}.")


@app.command()
def erase(
    ctx: typer.Context, name: Name, user: Annotated[str, Argument(metavar="USER")], json: JsonFlag = False
) -> None:
    """Erase a user's events, ratings, tags and attributes, in every domain of the community."""
    from segue.domains.erasing import erase_user

    erased = erase_user(ctx.obj, name, user)
    if json:
        print_json(asdict(erased))
        return
    held = f"{counted(erased.ratings, 'rating')} and {counted(erased.events, 'event')}"
    print(printable(f"Erased {held} from {', '.join(erased.domains)}."))
    if erased.ratings or erased.events:
        note("Run `segue build`, so that the models forget them too.")


@app.command()
def store(ctx: typer.Context, url: Annotated[str | None, Argument(metavar="URL")] = None) -> None:
    """Show where live data is kept, or move it to a PostgreSQL database that servers can share.

    \b
    segue domain store postgresql://segue@db.example.org/shop
    """
    from segue.domains.live.database import file_of, url_of
    from segue.domains.live.store import use_postgres

    home = Home(ctx.obj)
    if url:
        use_postgres(home, url)
    where = urlsplit(url_of(home))
    server = after_last(where.netloc, "@")  # with no password
    print(printable(f"{where.scheme}://{server}{where.path}" if where.scheme else file_of(home)))
