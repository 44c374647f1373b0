"""Articles that say little about a subject however few links they have: dates, lists and citation codes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from segue.storage import Ints

if TYPE_CHECKING:
    from polars import Series

_MONTH = "(?:January|February|March|April|May|June|July|August|September|October|November|December)"
# Wikipedia gives a bare number to the year, and a qualifier to a work of that name: `1917 (2019 film)`.
# Far-off years have no articles, so there the number may be the work's: `2666`.
_YEAR = "(?:20|1?[0-9]?)[0-9]?[0-9]"
_SHAPES = (
    rf"(?:AD )?{_YEAR}s?(?: in .*)?",
    r"[0-9]+s? BCE?",
    r"[0-9]+(?:st|nd|rd|th) (?:century|millennium)(?: BCE?)?(?: in .*)?",
    rf"{_MONTH} {_YEAR}",
    r"(?:Lists?|Index|Outline|Glossary|Timeline) of .*",
    r".* \((?:identifier|disambiguation)\)",
    # What citation and map templates link to.
    r"ISBN|ISSN|OCLC|International Standard (?:Book|Serial) Number|Digital object identifier",
    r"Wayback Machine|Geographic coordinate system",
)
_WORK = r"[( ](?:film|novel|book|album|song|band|TV series)\)$|^[0-9]{1,2} in "  # `1 in a Million`


def find_generic(titles: Series, redirects: Series, redirect_targets: Ints) -> NDArray[np.bool_]:
    """For each title, whether it is generic. The shapes are English Wikipedia's."""
    shaped = titles.str.contains(f"^(?:{'|'.join(_SHAPES)})$").arg_true()
    generic = np.zeros(len(titles), bool)
    generic[shaped.filter(~titles.gather(shaped).str.contains(_WORK)).to_numpy()] = True
    # Citation templates link through redirects such as `PMID (identifier)`, which gives their targets away.
    generic[redirect_targets[redirects.str.ends_with(" (identifier)").to_numpy()]] = True
    return generic
