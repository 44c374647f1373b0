"""Options of the commands that download."""

import os
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from segue.vocabulary.http import Client


def url_option(what: str, variable: str) -> Any:
    return typer.Option(metavar="URL", help=f"Another address for {what}. Or set {variable}.")


Contact = Annotated[
    str | None,
    typer.Option(metavar="EMAIL", help="Who is asking, as Wikimedia requires. Or set SEGUE_CONTACT."),
]
Rate = Annotated[
    float | None, typer.Option(metavar="N", help="Requests a minute, if not 200. Or set SEGUE_RATE.")
]
ApiUrl = Annotated[str | None, url_option("the wiki's api.php", "SEGUE_API_URL")]
WikidataUrl = Annotated[str | None, url_option("Wikidata's SPARQL service", "SEGUE_WIKIDATA_URL")]


def connect(contact: str | None, rate: float | None) -> "Client":
    """A client, after asking for a contact if there is none and someone is there to ask."""
    from segue.vocabulary.http import Client

    if not (contact or os.environ.get("SEGUE_CONTACT")) and sys.stdin.isatty() and sys.stderr.isatty():
        question = "Your email address, to send with each request (without one, Wikimedia is 20 times slower)"
        contact = typer.prompt(question, default="", show_default=False, err=True)
    return Client(contact=contact, rate=rate)
