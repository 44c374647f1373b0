"""IMDb, MusicBrainz, ISBN and Wikidata ids: their one spelling, and the cache of their articles."""

import json
import re
from functools import cached_property

from segue.errors import DamagedError
from segue.storage import Home, HomeLike

_FORMAT = 1
_SHAPES = {
    "imdb": re.compile(r"(?:.*/)?(?P<prefix>tt|nm|)(?P<id>\d{1,10})(?:[/?].*)?"),
    "musicbrainz": re.compile(r"(?:.*/)?(?P<id>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})/?"),
    "wikidata": re.compile(r"(?:.*/)?q(?P<id>[1-9]\d{0,11})"),
}


def identifier(scheme: str, value: str) -> str:
    """An id in its one spelling, such as `imdb:tt0133093`, or nothing if it is malformed."""
    value = value.strip().strip('="').lower()
    if scheme == "isbn":
        return _isbn(value)
    shape = _SHAPES.get(scheme)
    found = shape.fullmatch(value) if shape and value.isascii() else None
    if found is None:
        return ""
    if scheme == "imdb":
        return f"imdb:{found['prefix'] or 'tt'}{int(found['id']):07}"
    return f"wikidata:Q{found['id']}" if scheme == "wikidata" else f"{scheme}:{found['id']}"


def _isbn(value: str) -> str:
    from stdnum import isbn

    digits = value.zfill(10) if len(value) >= 7 else value  # spreadsheets drop leading zeros
    return f"isbn:{isbn.compact(digits, convert=True)}" if isbn.is_valid(digits) else ""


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
