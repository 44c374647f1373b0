"""Finding titles by their folded name."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from segue.storage import Arrays, Ints, Strings
from segue.vocabulary.titles import fold, without_qualifier

_SKIP_KEYS = 1 << 14


@dataclass(frozen=True)
class NameIndex:
    """Numbered titles, sorted by their folded name without its qualifier.

    `dune` finds `Dune`, `Dune (novel)` and `Dune (1984 film)`. Names that share a prefix are
    adjacent, so type-ahead is two binary searches.
    """

    keys: Strings
    numbers: Ints
    skip_keys: Sequence[str] = ()  # evenly spaced keys, already decoded

    @classmethod
    def of(cls, titles: Iterable[str]) -> NameIndex:
        """Index titles by their place in `titles`."""
        from segue.vocabulary.columns import column, in_order

        return cls(*in_order(column(fold(without_qualifier(title)) for title in titles)))

    @classmethod
    def load(cls, name: str, arrays: Arrays) -> NameIndex:
        return cls(Strings.load(f"{name}/keys", arrays), arrays[f"{name}/numbers"])

    def save(self, name: str) -> Arrays:
        return self.keys.save(f"{name}/keys") | {f"{name}/numbers": self.numbers}

    def with_skip_keys(self) -> NameIndex:
        """The same index, for thousands of look-ups: most steps of each then decode nothing."""
        return replace(self, skip_keys=[self.keys[at] for at in range(0, len(self.keys), self._spacing)])

    @property
    def _spacing(self) -> int:
        return len(self.numbers) // _SKIP_KEYS + 1

    def named(self, name: str) -> list[int]:
        key, keys, size = fold(name), self.keys, len(self.numbers)
        low, high = 0, size
        if self.skip_keys:
            skip, spacing = bisect_left(self.skip_keys, key), self._spacing
            low, high = max(skip - 1, 0) * spacing, min(skip * spacing, size)
        start = end = bisect_left(keys, key, low, high)
        while end < size and keys[end] == key:
            end += 1
        return self.numbers.data[start:end].tolist()

    def span(self, prefix: str) -> slice:
        """The places in `keys` and `numbers` of the names that start with `prefix`."""
        key = fold(prefix)
        start = bisect_left(self.keys, key)
        return slice(start, bisect_left(self.keys, key + "\U0010ffff", start))
