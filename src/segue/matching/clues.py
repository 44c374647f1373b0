"""Evidence is counted in points, for a candidate or against it. `evidence.Scorer` gives them."""

from typing import NamedTuple

ENOUGH = 3
RULED_OUT = -4
DATED_ITEM = 9  # the points of an item with the very title and year


class Clue(NamedTuple):
    points: float = 0
    note: str = ""


NOTHING = Clue()
