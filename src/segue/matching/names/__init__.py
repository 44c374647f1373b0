"""Names as catalogues list them and people type them, and the other ways to spell them."""

from segue.matching.names.parsing import ParsedName, likely_titles, parse_name
from segue.matching.names.spellings import Spelling, index_titles, respellings, shortenings, with_hints

__all__ = [
    "ParsedName",
    "Spelling",
    "index_titles",
    "likely_titles",
    "parse_name",
    "respellings",
    "shortenings",
    "with_hints",
]
