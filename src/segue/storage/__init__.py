"""The home folder, its array files, and users' tables.

`segue.storage.tables` loads Polars, so it is not re-exported here: a query never needs it.
"""

from segue.storage.arrays import Arrays, Floats, Ints, Mask, Ragged, Strings, prefixed, scoped, top_indices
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
    "Snapshot",
    "Strings",
    "prefixed",
    "scoped",
    "top_indices",
]
