"""The home folder, its array files, and users' tables.

`segue.storage.tables` loads Polars, so it is not re-exported here: a query never needs it.
"""

from segue.storage.arrays import (
    Arrays,
    Floats,
    Ints,
    Mask,
    Ragged,
    Ranked,
    Strings,
    prefixed,
    scoped,
    top_indices,
    top_of_rows,
)
from segue.storage.home import Edit, Home, HomeLike, Snapshot
from segue.storage.parts import Part, PartWriter

__all__ = [
    "Arrays",
    "Edit",
    "Floats",
    "Home",
    "HomeLike",
    "Ints",
    "Mask",
    "Part",
    "PartWriter",
    "Ragged",
    "Ranked",
    "Snapshot",
    "Strings",
    "prefixed",
    "scoped",
    "top_indices",
    "top_of_rows",
]
