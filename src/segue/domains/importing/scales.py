"""Telling likes from stars from counts."""

from dataclasses import dataclass
from math import inf

import polars as pl

from segue.domains.importing.inputs import COUNT_HEADINGS
from segue.domains.ratings import Scale
from segue.storage.tables.columns import heading_key


def names_counts(heading: str) -> bool:
    return heading_key(heading) in map(heading_key, COUNT_HEADINGS)


@dataclass(frozen=True)
class Spread:
    """What the scale is told from. The spreads of two batches add up to that of both."""

    count: int = 0
    total: float = 0.0
    low: float = inf
    high: float = -inf
    signs: bool = True  # whether every value is -1, 0 or 1

    @classmethod
    def of(cls, values: pl.Series) -> "Spread":
        given = values.drop_nulls().to_numpy()
        if not len(given):
            return cls()
        signs = bool(((given == 0) | (abs(given) == 1)).all())
        return cls(len(given), float(given.sum()), float(given.min()), float(given.max()), signs)

    def __add__(self, other: "Spread") -> "Spread":
        return Spread(
            self.count + other.count,
            self.total + other.total,
            min(self.low, other.low),
            max(self.high, other.high),
            self.signs and other.signs,
        )

    def scale(self, heading: str) -> Scale:
        """Stars crowd the top of a short scale, and counts crowd the bottom of a long one."""
        if not self.count:
            return "likes"
        if self.low >= 0 and names_counts(heading):
            return "counts"
        if self.signs or self.low == self.high:
            return "likes"
        bottom_heavy = self.high > 5 and self.total / self.count < 0.3 * self.high
        return "counts" if self.low >= 0 and (self.high > 100 or bottom_heavy) else "stars"

    def span(self, scale: Scale) -> tuple[float, float]:
        """The ends of the scale. Stars start at 1 at most, so that a list of 4s and 5s holds no dislikes."""
        if not self.count:
            return (0.0, 1.0)
        return (min(self.low, 1.0) if scale == "stars" else self.low, self.high)
