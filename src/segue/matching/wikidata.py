"""Asking Wikidata for the articles of ids."""

import logging
import time
from collections.abc import Iterable
from itertools import groupby
from typing import TYPE_CHECKING, Any

from segue.matching.identifiers import IdentifierCache, identifier
from segue.storage import HomeLike
from segue.storage.threads import batched
from segue.text import after, before
from segue.vocabulary import clean_title

if TYPE_CHECKING:
    from segue.vocabulary.http import Client

log = logging.getLogger(__name__)

_BATCH = 100
_BUDGET = 300.0  # seconds: a busy service answers one query a minute, and names can stand in for ids
# An ISBN belongs to an edition, and P629 leads from an edition to its work.
_PATTERNS = {
    "imdb": "?item wdt:P345 ?value .",
    "musicbrainz": "?item wdt:P434|wdt:P436 ?value .",
    "wikidata": "BIND(?value AS ?item)",
    "isbn": "?edition wdt:P212|wdt:P957 ?value . ?edition wdt:P629? ?item .",
}
_QUERY = """PREFIX wd: <http://www.wikidata.org/entity/>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
PREFIX schema: <http://schema.org/>
SELECT ?value ?page WHERE {{
  VALUES ?value {{ {values} }}
  {pattern}
  ?page schema:about ?item ; schema:isPartOf <https://{language}.wikipedia.org/> .
}}"""


def fetch_identifiers(
    ids: Iterable[str],
    home: HomeLike,
    client: "Client",
    *,
    language: str = "en",
    budget: float = _BUDGET,
) -> int:
    """Ask Wikidata for the ids that the home has no answer for, and return how many it found.

    This sends the ids over the network, so it is for public catalogues and never for a person's log.
    No query starts after `budget` seconds. Ids are asked in the order given, and a later call asks the rest.
    """
    url = client.addresses["wikidata"]
    cache, deadline = IdentifierCache(home), time.monotonic() + budget
    spelled = dict.fromkeys(identifier(_scheme(key), after(key, ":")) for key in ids)
    wanted = [key for key in spelled if key and cache.title(key, language) is None]
    found = asked = 0
    for scheme, keys in groupby(sorted(wanted, key=_scheme), _scheme):
        for batch in batched(keys, _BATCH):
            if asked and time.monotonic() >= deadline:
                left = f"{len(wanted) - asked:,}"
                log.warning("Wikidata is slow, so names stand in for %s ids until the next run.", left)
                return found
            values = " ".join(value for key in batch for value in _values(key))
            query = _QUERY.format(values=values, pattern=_PATTERNS[scheme], language=language)
            titles = _read_reply(client.json(url, {"query": query, "format": "json"}, post=True), batch)
            cache.add(titles, language)
            found, asked = found + sum(map(bool, titles.values())), asked + len(titles)
            log.info("Asked Wikidata about %d of %d ids", asked, len(wanted))
    return found


def _scheme(key: str) -> str:
    return before(key, ":")


def _values(key: str) -> list[str]:
    """The terms under which Wikidata may hold an id. It holds ISBNs with their hyphens, in either length."""
    from stdnum import isbn

    scheme, _, value = key.partition(":")
    if scheme != "isbn":
        return [f"wd:{value}" if scheme == "wikidata" else f'"{value}"']
    forms = [value, isbn.to_isbn10(value)] if value.startswith("978") else [value]
    return [f'"{isbn.format(form)}"' for form in forms]


def _read_reply(reply: Any, keys: list[str]) -> dict[str, str]:
    from segue.vocabulary.http import NetworkError

    pages: dict[str, set[str]] = {key: set() for key in keys}
    try:
        for row in reply["results"]["bindings"]:
            pages[identifier(_scheme(keys[0]), row["value"]["value"])].add(clean_title(row["page"]["value"]))
    except (KeyError, TypeError, AttributeError) as error:
        raise NetworkError("Wikidata's reply does not answer the query.") from error
    # An id that several articles claim settles nothing, and the name decides instead.
    return {key: titles.pop() if len(titles) == 1 else "" for key, titles in pages.items()}
