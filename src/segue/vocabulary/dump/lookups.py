"""Looking up millions of ids and titles at a time. An answer is a number, or -1 for none."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from segue.storage import Ints
from segue.vocabulary.numbering import Pairs, joined

_DENSE_IDS = 1 << 28  # a table of this many takes 1 GB


class IdLookup:
    """Numbers by database id: a plain table, unless the ids run too high for one."""

    def __init__(self, chunks: Iterable[Pairs]) -> None:
        """Each chunk is some ids and their numbers."""
        ids, numbers = joined((ids[numbers >= 0], numbers[numbers >= 0]) for ids, numbers in chunks)
        self._sorted: Ints | None = None
        if ids.min(initial=0) >= 0 and ids.max(initial=0) < _DENSE_IDS:
            self._numbers = np.full(ids.max(initial=0) + 2, -1, np.int32)
            self._numbers[ids] = numbers
        else:
            order = ids.argsort()
            self._sorted, self._numbers = ids[order], numbers[order]

    def __call__(self, ids: pl.Series) -> Ints:
        wanted = ids.fill_null(0).to_numpy()  # MediaWiki's ids start at 1
        if self._sorted is None:
            return self._numbers.take(wanted, mode="clip")
        places = self._sorted.searchsorted(wanted)
        found = self._sorted.take(places, mode="clip") == wanted
        return np.where(found, self._numbers.take(places, mode="clip"), -1)


class TitleLookup:
    """Titles' places, found by binary search on their hashes.

    A join would build a hash table of every title again for each batch of rows.
    """

    def __init__(self, titles: pl.Series) -> None:
        self._titles = titles.rechunk()
        hashes = titles.hash().to_numpy()
        self._order = hashes.argsort().astype(np.int32)
        self._hashes = hashes[self._order]

    def __call__(self, titles: pl.Series) -> Ints:
        found = np.full(len(titles), -1, np.int32)
        hashes = titles.hash().to_numpy()
        asked = hashes.argsort()  # searching in order is several times faster
        places = self._hashes.searchsorted(hashes[asked])
        while len(asked := asked[inside := places < len(self._hashes)]):
            places = places[inside]
            alike = self._hashes[places] == hashes[asked]
            asked, places = asked[alike], places[alike]
            same = (self._titles.gather(self._order[places]) == titles.gather(asked)).to_numpy()
            found[asked[same]] = self._order[places[same]]
            asked, places = asked[~same], places[~same] + 1  # two titles share a hash: try the next
        return found
