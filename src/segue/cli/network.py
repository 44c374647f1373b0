"""Options and remedies of the commands that download."""

import os
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from segue.cli.common import option

if TYPE_CHECKING:
    from segue.vocabulary.http import Client

REMEDIES = {
    "offline": "Offline, `segue recommend` still works, and `segue vocab import`, `segue vocab import-dump` "
    "and `segue domain add` read local files.",
    "try-later": "Run the command again later: it carries on where it stopped.",
    "forbidden": "Give your email address with --contact.",
    "no-contact": "Give yours with --contact or SEGUE_CONTACT.",
    "over-limit": "Raise --limit for more.",
    "other-language": "Name the right wiki with --api-url, or use another --home.",
}


def url_option(what: str, variable: str) -> Any:
    return option("URL", f"Another address for {what}. Or set {variable}.")


Contact = Annotated[
    str | None, option("EMAIL", "Who is asking, as Wikimedia requires. Or set SEGUE_CONTACT.")
]
Rate = Annotated[float | None, option("N", "Requests a minute, if not 200. Or set SEGUE_RATE.")]
ApiUrl = Annotated[str | None, url_option("the wiki's api.php", "SEGUE_API_URL")]
DumpsUrl = Annotated[str | None, url_option("Wikimedia's dumps", "SEGUE_DUMPS_URL")]
WikidataUrl = Annotated[str | None, url_option("Wikidata's SPARQL service", "SEGUE_WIKIDATA_URL")]


def connect(contact: str | None, rate: float | None, **addresses: str | None) -> "Client":
    """A client, after asking for a contact if there is no usable one and someone is there to ask."""
    from segue.vocabulary.http import Client, identifies

    contact = contact or os.environ.get("SEGUE_CONTACT", "")
    if not identifies(contact) and sys.stdin.isatty() and sys.stderr.isatty():
        question = "Your email address, to send with each request (without one, Wikimedia is 20 times slower)"
        contact = typer.prompt(question, default="", show_default=False, err=True) or contact
    return Client(contact=contact, rate=rate, addresses=addresses)
