"""`segue serve`: the page, the HTTP API, and its tokens."""

import sys
import threading
import time
from typing import Annotated

import typer

from segue.cli.common import new_app, note, print_table
from segue.cli.contexts import Whose
from segue.log import DEFAULT_PERSON
from segue.web.tokens import Tokens

app = new_app()
token_app = new_app("Manage the tokens that serving beyond this machine requires.")
app.add_typer(token_app, name="token")

REMEDIES = {
    "no-tokens": "Run `segue serve token add NAME` for each person.",
    "port-in-use": "Choose another with --port.",
    "cannot-listen": "Check --host and --port.",
    "worker-failed": "Try `segue doctor`.",
}


@app.callback(invoke_without_command=True)
def serve(
    ctx: typer.Context,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but a loopback address requires tokens.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another name of this server, such as a proxy's. Requires tokens."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Processes. Default: one a core, up to 4.")
    ] = None,
    whose: Whose = DEFAULT_PERSON,
    browser: Annotated[bool, typer.Option(help="Open the page, if run from a terminal.")] = True,
    access_log: Annotated[bool, typer.Option("--access-log", help="Print a line for each request.")] = False,
) -> None:
    """Open Segue's page, and serve its HTTP API.

    \b
    segue serve
    segue serve token add robin && segue serve --host 0.0.0.0
    """
    if ctx.invoked_subcommand:
        return
    import webbrowser

    from segue.web import server

    def announce(url: str) -> None:
        note(f"Segue is at {url} and its API at {url}api/v1. Press Ctrl+C to stop.")
        if access.person is None:
            note("Tokens are required. They travel in the clear unless a proxy adds HTTPS.")
        elif browser and sys.stdin.isatty() and sys.stderr.isatty():
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    access = server.choose_access(ctx.obj, host, names=allow_host or (), person=whose)
    server.serve(ctx.obj, access, (host, port), workers=workers, access_log=access_log, announce=announce)


@token_app.command()
def add(ctx: typer.Context, person: Annotated[str, typer.Argument(help="Whose log it opens.")]) -> None:
    """Print a new token. Your own log is called `me`.

    \b
    segue serve token add robin
    """
    print(Tokens(ctx.obj).add(person))
    note(f"This opens the log of {person}. Only its hash is kept, so it cannot be shown again.")


@token_app.command("list")
def list_tokens(ctx: typer.Context) -> None:
    """Show who has tokens."""
    rows = [
        (g.person, g.id, time.strftime("%Y-%m-%d", time.localtime(g.created)))
        for g in Tokens(ctx.obj).grants()
    ]
    if rows:
        print_table(["Person", "Id", "Made"], rows)
    else:
        note("There are no tokens. Make one with `segue serve token add NAME`.")


@token_app.command()
def revoke(
    ctx: typer.Context,
    name: Annotated[str, typer.Argument(help="A token's id, or a person for all of theirs.")],
) -> None:
    """End tokens at once, even on a running server.

    \b
    segue serve token revoke robin
    """
    note(f"Tokens revoked: {Tokens(ctx.obj).revoke(name)}.")
