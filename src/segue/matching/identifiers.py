"""IMDb, MusicBrainz and ISBN ids: their spelling, their look-up in Wikidata, and the cache of answers."""

import json
import logging
import re
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from segue.errors import DamagedError, SegueError
from segue.storage import Home, HomeLike
from segue.vocabulary import clean_title

if TYPE_CHECKING:
    from segue.vocabulary.http import Client

_WIKIDATA_URL = "https://query.wikidata.org/sparql"
_FORMAT = 1
_BATCH = 100
_SHAPES = {
    "imdb": re.compile(r"(?:.*/)?(tt|nm|)(\d{1,10})(?:[/?].*)?"),
    "musicbrainz": re.compile(r"(?:.*/)?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})/?"),
    "wikidata": re.compile(r"(?:.*/)?q([1-9]\d{0,11})"),
    "isbn": re.compile(r"97[89]\d{10}|\d{6,9}[\dx]"),
}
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


def identifier(scheme: str, value: str) -> str:
    """An id in its one spelling, such as `imdb:tt0133093`, or nothing if it is malformed."""
    value = value.strip().strip('="').lower()
    if scheme == "isbn":
        value = re.sub(r"[\s-]", "", value)
    shape = _SHAPES.get(scheme)
    found = shape.fullmatch(value) if shape and value.isascii() else None
    if found is None:
        return ""
    if scheme == "isbn":
        isbn = value if len(value) == 13 else _isbn13(value.zfill(10))  # spreadsheets drop leading zeros
        sound = isbn == _isbn13(isbn[3:], isbn[:3]) and (len(value) == 13 or _isbn10(isbn).endswith(value))
        return f"isbn:{isbn}" if sound else ""
    if scheme == "imdb":
        return f"imdb:{found[1] or 'tt'}{int(found[2]):07}"
    return f"wikidata:Q{found[1]}" if scheme == "wikidata" else f"{scheme}:{found[1]}"


def _isbn13(isbn10: str, prefix: str = "978") -> str:
    digits = prefix + isbn10[:9]
    return digits + str(-sum(int(digit) * (3 if n % 2 else 1) for n, digit in enumerate(digits)) % 10)


def _isbn10(isbn13: str) -> str:
    digits = isbn13[3:12]
    return digits + "0123456789x"[sum(int(digit) * n for n, digit in enumerate(digits, 1)) % 11]


def _values(key: str) -> list[str]:
    """The terms under which Wikidata may hold an id."""
    scheme, _, value = key.partition(":")
    if scheme != "isbn":
        return [f"wd:{value}" if scheme == "wikidata" else f'"{value}"']
    # ISBNs are held with their hyphens, whose places vary by country and publisher. Trying every
    # place needs no table of ranges, which would go out of date.
    forms = [(f"{value[:3]}-", value[3:])]
    if value.startswith("978"):
        forms.append(("", _isbn10(value).upper()))
    groups = [1] if value[:4] in ("9780", "9781", "9782", "9783", "9784", "9785", "9787") else [1, 2, 3, 4, 5]
    return [
        f'"{prefix}{digits[:group]}-{digits[group:cut]}-{digits[cut:9]}-{digits[9]}"'
        for prefix, digits in forms
        for group in groups
        for cut in range(group + 1, 9)
    ]


class IdentifierCache:
    """Wikidata's answers, one JSON line a request, so that an interrupted look-up loses only the last."""

    def __init__(self, home: HomeLike) -> None:
        self._home = Home(home)
        self._path = self._home.path / "identifiers" / "answers.jsonl"

    @cached_property
    def _titles(self) -> dict[tuple[str, str], str]:
        titles = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            try:
                record = json.loads(line)
            except ValueError:  # cut off by a kill: those ids are simply asked again
                continue
            if not isinstance(record, dict) or record.get("format") != _FORMAT:
                raise DamagedError(f"{self._path} is not from this version of Segue. Delete it.")
            titles.update({(record["language"], key): title for key, title in record["titles"].items()})
        return titles

    def title(self, key: str, language: str) -> str | None:
        """An id's article: empty if Wikidata knows of none, and None if it has not been asked."""
        return self._titles.get((language, key))

    def add(self, titles: dict[str, str], language: str) -> None:
        self._titles.update({(language, key): title for key, title in titles.items()})
        self._home.folder(self._path.parent.name)
        with self._path.open("a", encoding="utf-8") as file:
            file.write("\n" + json.dumps({"format": _FORMAT, "language": language, "titles": titles}))


def fetch_identifiers(
    ids: Iterable[str], home: HomeLike, client: "Client", *, url: str | None = None, language: str = "en"
) -> int:
    """Ask Wikidata for the ids that the home has no answer for, and return how many it found.

    This sends the ids over the network, so it is for public catalogues and never for a person's log.
    The SPARQL service is at `url`, else at `SEGUE_WIKIDATA_URL`, else Wikidata's own.
    """
    from segue.vocabulary.http import address

    url = address(url, "SEGUE_WIKIDATA_URL", _WIKIDATA_URL)
    cache = IdentifierCache(home)
    spelled = {identifier(*key.partition(":")[::2]) for key in ids} - {""}
    wanted = sorted(key for key in spelled if cache.title(key, language) is None)
    found = asked = 0
    for scheme in _PATTERNS:
        keys = [key for key in wanted if key.startswith(scheme)]
        for start in range(0, len(keys), _BATCH):
            batch = keys[start : start + _BATCH]
            values = " ".join(value for key in batch for value in _values(key))
            query = _QUERY.format(values=values, pattern=_PATTERNS[scheme], language=language)
            titles = _read_reply(client.json(url, {"query": query, "format": "json"}, post=True), batch)
            cache.add(titles, language)
            found, asked = found + sum(map(bool, titles.values())), asked + len(titles)
            logging.getLogger(__name__).info("Asked Wikidata about %d of %d ids", asked, len(wanted))
    return found


def _read_reply(reply: Any, keys: list[str]) -> dict[str, str]:
    scheme = keys[0].partition(":")[0]
    pages: dict[str, set[str]] = {key: set() for key in keys}
    try:
        for row in reply["results"]["bindings"]:
            pages[identifier(scheme, row["value"]["value"])].add(clean_title(row["page"]["value"]))
    except (KeyError, TypeError) as error:
        raise SegueError("Wikidata's reply does not answer the query. Check SEGUE_WIKIDATA_URL.") from error
    # An id that several articles claim settles nothing, and the name decides instead.
    return {key: titles.pop() if len(titles) == 1 else "" for key, titles in pages.items()}
