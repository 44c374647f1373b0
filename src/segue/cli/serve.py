"""`segue serve`: the page, the HTTP API, and its tokens."""

import socket
import sys
import threading
from datetime import date
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from segue.cli.common import defers_to_subcommand, new_app, note, option, print_table
from segue.cli.contexts import Whose
from segue.errors import SegueError
from segue.log import DEFAULT_PERSON
from segue.web.tokens import Tokens, sign_in_link

app = new_app()
token_app = new_app("Manage the tokens of people and of services.")
app.add_typer(token_app, name="token")

_PORT = 8000

REMEDIES = {
    "no-tokens": "Run `segue serve token add NAME` for a person, or with --service for a program.",
    "unknown-token": "See `segue serve token list`.",
    "empty-home": "If you meant another folder, check --home and SEGUE_HOME.",
    "port-in-use": "Choose another with --port.",
    "cannot-listen": "Check --host and --port.",
    "worker-failed": "Try `segue doctor`.",
}


@app.callback(invoke_without_command=True)
def serve(
    ctx: typer.Context,
    port: Annotated[int, option("N", "0 takes any free port.", min=0, max=65535)] = _PORT,
    host: Annotated[str, option("ADDRESS", "Any but a loopback address requires tokens.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, option("NAME", "Another name of this server, such as a proxy's. Requires tokens.")
    ] = None,
    workers: Annotated[int | None, option("N", "Processes. Default: one a core, up to 4.", min=1)] = None,
    build: Annotated[str | None, option("ID", "Serve this build, in place of the live one.")] = None,
    whose: Whose = DEFAULT_PERSON,
    browser: Annotated[bool, typer.Option(help="Open the page, if run from a terminal.")] = True,
    access_log: Annotated[bool, typer.Option("--access-log", help="Print JSON for each request.")] = False,
) -> None:
    """Open Segue's page, and serve its HTTP API.

    \b
    segue serve
    segue serve invite robin && segue serve --host 0.0.0.0
    """
    if defers_to_subcommand(ctx):
        return
    from segue.web import server

    def announce(url: str) -> None:
        link = sign_in_link(url, access.token) if access.token else url
        note(f"Segue is at {link} and its API at {url}api/v1. Press Ctrl+C to stop.")
        if access.person is None:
            note("Tokens are required. They travel in the clear unless a proxy adds HTTPS.")
        elif browser and sys.stdin.isatty() and sys.stderr.isatty():
            _open_privately(link, Path(ctx.with_resource(TemporaryDirectory(prefix="segue-"))))

    access = server.choose_access(ctx.obj, host, names=allow_host or (), person=whose)
    server.serve(
        ctx.obj, access, (host, port), workers=workers, build=build, access_log=access_log, announce=announce
    )


def _open_privately(link: str, folder: Path) -> None:
    """Through a page in a private folder, since other accounts can read a browser's command line."""
    import webbrowser

    page, target = folder / "segue.html", escape(link)
    text = f'<meta http-equiv="refresh" content="0; url={target}"><a href="{target}">Open Segue</a>'
    page.write_text(text, encoding="utf-8")
    threading.Thread(target=webbrowser.open, args=(page.as_uri(),), daemon=True).start()


@app.command()
def invite(
    ctx: typer.Context,
    person: Annotated[str, typer.Argument(help="The name of their log. Your own is `me`.")],
    name: Annotated[str | None, option("TEXT", "What the others see them as.")] = None,
    at: Annotated[str | None, option("URL", "The server's address. Default: this machine's name.")] = None,
) -> None:
    """Print a link that signs a person in, with a new token.

    \b
    segue serve invite robin --name "Robin Okafor" --at https://segue.example.org
    """
    if at is not None and not at.startswith(("http://", "https://")):
        raise SegueError(f"--at takes an address that starts with http:// or https://, not {at!r}.")
    tokens = Tokens(ctx.obj)
    if name is not None:
        tokens.rename(person, name)
    print(sign_in_link(at or f"http://{socket.gethostname()}:{_PORT}", tokens.add(person)))
    note(f"Whoever has this link can read and erase the log of {person}. It cannot be shown again.")


@app.command()
def people(ctx: typer.Context) -> None:
    """Show who can sign in, and what each person shares."""
    rows = [
        (each.person, each.name, ", ".join(f"{source} ({to})" for source, to in each.shares.items()))
        for each in Tokens(ctx.obj).household()
    ]
    if rows:
        print_table(["Person", "Name", "Shares"], rows)
    else:
        note("There is nobody yet. Add someone with `segue serve invite NAME`.")


@token_app.command()
def add(
    ctx: typer.Context,
    name: Annotated[str, typer.Argument(help="Whose log it opens, or what to call the service.")],
    service: Annotated[bool, typer.Option("--service", help="For a shop's program, not a person.")] = False,
) -> None:
    """Print a new token. Your own log is called `me`.

    \b
    segue serve token add robin
    segue serve token add checkout --service
    """
    print(Tokens(ctx.obj).add(name, service=service))
    opens = "events, items, customers and metrics, but no log" if service else f"the log of {name}"
    note(f"This opens {opens}. Only its hash is kept, so it cannot be shown again.")


@token_app.command("list")
def list_tokens(ctx: typer.Context) -> None:
    """Show who has tokens."""
    rows = [
        (holder.name, "service" if holder.service else "person", id, date.fromtimestamp(created))
        for id, holder, created in Tokens(ctx.obj).grants()
    ]
    if rows:
        print_table(["Name", "Kind", "Id", "Made"], rows)
    else:
        note("There are no tokens. Make one with `segue serve token add NAME`.")


@token_app.command()
def revoke(
    ctx: typer.Context,
    name: Annotated[str, typer.Argument(help="A token's id, or a name for all of theirs.")],
) -> None:
    """End tokens at once, even on a running server. Someone left with none stops sharing.

    \b
    segue serve token revoke robin
    """
    revocation = Tokens(ctx.obj).revoke(name)
    note(f"Tokens revoked: {revocation.tokens}.")
    if revocation.unshared:
        note(f"Now private: {', '.join(revocation.unshared)}.")
