"""Names, ids, tags, places and free text to articles.

Each name is imported on first use, so that parsing a title does not load the stemmer or the gazetteer.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from segue.matching.identifiers import fetch_identifiers as fetch_identifiers
    from segue.matching.identifiers import identifier as identifier
    from segue.matching.kinds import kind_name as kind_name
    from segue.matching.linker import Linker as Linker
    from segue.matching.linker import Mention as Mention
    from segue.matching.matcher import Matcher as Matcher
    from segue.matching.names import Name as Name
    from segue.matching.names import likely_titles as likely_titles
    from segue.matching.names import parse_name as parse_name
    from segue.matching.phrases import find_names as find_names
    from segue.matching.places.gazetteer import Gazetteer as Gazetteer
    from segue.matching.places.place import Place as Place
    from segue.matching.places.place import distance_km as distance_km
    from segue.matching.records import Known as Known
    from segue.matching.records import Match as Match
    from segue.matching.records import Query as Query
    from segue.matching.tags import Tagger as Tagger

_EXPORTS = {
    "places.gazetteer": ["Gazetteer"],
    "identifiers": ["fetch_identifiers", "identifier"],
    "kinds": ["kind_name"],
    "linker": ["Linker", "Mention"],
    "matcher": ["Matcher"],
    "names": ["Name", "likely_titles", "parse_name"],
    "phrases": ["find_names"],
    "places.place": ["Place", "distance_km"],
    "records": ["Known", "Match", "Query"],
    "tags": ["Tagger"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
