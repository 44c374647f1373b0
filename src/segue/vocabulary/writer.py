"""Writing a vocabulary, whatever its source, in memory that does not grow with the number of links."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import IO, TYPE_CHECKING

import marisa_trie
import numpy as np

from segue.storage import Ints, PartWriter, Ragged
from segue.vocabulary.annotations import ARRAYS, Annotations
from segue.vocabulary.generic import find_generic
from segue.vocabulary.graph import Vocabulary
from segue.vocabulary.names import NameIndex
from segue.vocabulary.numbering import Pairs, link_keys, none, scatter
from segue.vocabulary.qualifiers import Qualifiers

if TYPE_CHECKING:
    from polars import Series

_RANGES = 256  # links are merged one range of articles at a time


@dataclass
class Pages(Annotations):
    """All of a vocabulary but its links. An integer is a place in `titles` or in `category_names`."""

    titles: Sequence[str] | Series  # distinct
    redirects: Sequence[str] | Series = ()  # distinct, and none of them in `titles`
    redirect_targets: Ints = field(default_factory=none)
    to_section: Ints = field(default_factory=none)  # places in `redirects`
    category_names: Sequence[str] | Series = ()  # distinct
    categories: Pairs = field(default_factory=lambda: (none(), none()))  # article, category
    subcategories: Pairs = field(default_factory=lambda: (none(), none()))  # parent, child
    disambiguation: Ints = field(default_factory=none)
    wikidata: Pairs = field(default_factory=lambda: (none(), none()))  # article, 42 for Q42
    language: str = "en"
    complete: bool = False  # a whole Wikipedia, so there is nothing to fetch


def write_annotated(part: PartWriter, stored: Vocabulary, annotations: Annotations) -> None:
    """Store the same graph with other annotations, which takes no longer than copying it."""
    part.meta |= stored.part.meta
    part.add({name: array for name, array in stored.part.arrays.items() if not name.startswith(ARRAYS)})
    annotations.write(part, np.arange(len(stored), dtype=np.int32), stored.links())


def write_vocabulary(part: PartWriter, pages: Pages, links: Iterable[Pairs]) -> None:
    """Store pages, and links given as chunks of (sources, targets). Repeats and self-links are dropped."""
    part.meta |= {"language": pages.language, "complete": pages.complete}
    number = _write_titles(part, pages)
    _write_categories(part, pages, number)
    size, folder = len(number), part.path.parent
    with tempfile.TemporaryFile(dir=folder) as first, tempfile.TemporaryFile(dir=folder) as second:
        outward, inward = _LinkSorter(first, size), _LinkSorter(second, size)
        for sources, targets in links:
            distinct = sources != targets
            sources, targets = number[sources[distinct]], number[targets[distinct]]
            outward.add(sources, targets)
            inward.add(targets, sources)
        outward.write(part, "from")
        inward.write(part, "to")
        pages.write(part, number, outward.ranges())


def _write_trie(part: PartWriter, name: str, titles: Series, order: Ints) -> Ints:
    """Store titles as a trie, and return the number that it gave to each.

    `order` should put similar titles together, which saves a third of the time.
    """
    titles = titles.gather(order)
    trie = marisa_trie.Trie(iter(titles), num_tries=1)
    part.add({name: np.frombuffer(trie.tobytes(), np.uint8)})
    return scatter(len(titles), order, np.fromiter(map(trie.key_id, titles), np.int32, len(titles)))


def _write_titles(part: PartWriter, pages: Pages) -> Ints:
    from segue.vocabulary.columns import column

    titles, redirects, size = column(pages.titles), column(pages.redirects), len(pages.titles)
    names = NameIndex.of(chain(titles, redirects))
    is_title = names.numbers < size
    number = _write_trie(part, "titles", titles, names.numbers[is_title])
    redirect_number = _write_trie(part, "redirects", redirects, names.numbers[~is_title] - size)
    renumbered = np.concatenate([number, redirect_number + size])[names.numbers]
    part.add(NameIndex(names.keys, renumbered).save("names"))
    qualified = titles.str.ends_with(")").arg_true()
    qualifiers = Qualifiers.of(size, zip(number[qualified].tolist(), titles[qualified], strict=True))
    part.add(qualifiers.save("qualifiers"))

    disambiguation = scatter(size, number[pages.disambiguation], np.ones(1, bool))
    shaped = find_generic(titles, redirects, pages.redirect_targets)
    identified, ids = pages.wikidata
    part.add(
        {
            "redirect_targets": scatter(len(redirects), redirect_number, number[pages.redirect_targets]),
            "to_section": scatter(len(redirects), redirect_number[pages.to_section], np.ones(1, bool)),
            "disambiguation": disambiguation,
            "generic": disambiguation | scatter(size, number, shaped),
            "wikidata": scatter(size, number[identified], ids.astype(np.uint32)),
        }
    )
    return number


def _write_categories(part: PartWriter, pages: Pages, number: Ints) -> None:
    from segue.vocabulary.columns import column, in_order

    names, order = in_order(column(pages.category_names))
    rank = np.argsort(order).astype(np.int32)
    members, filed_under = pages.categories
    articles, categories = number[members], rank[filed_under]
    parents, children = (rank[side] for side in pages.subcategories)
    part.add(names.save("category_names"))
    part.add(Ragged.from_pairs(articles, categories, len(number)).save("categories"))
    part.add(Ragged.from_pairs(categories, articles, len(names)).save("members"))
    part.add(Ragged.from_pairs(parents, children, len(names)).save("subcategories"))


class _LinkSorter:
    """An external sort: chunks go to disk sorted, and come back one range of articles at a time."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self._file = file
        self._bounds = np.linspace(0, size, _RANGES + 1).astype(np.int64)
        self._cuts: list[Ints] = []  # for each chunk, where in the file each range starts
        self._lengths = np.zeros(size + 1, np.int64)

    def add(self, rows: Ints, values: Ints) -> None:
        keys = link_keys(rows, values)
        keys.sort()
        self._cuts.append(self._file.tell() + keys.itemsize * keys.searchsorted(self._bounds << 32))
        self._file.write(keys.data)

    def write(self, part: PartWriter, name: str) -> None:
        part.stream(f"{name}/values", np.int32, (values for _, values in self.ranges()))
        part.add({f"{name}/offsets": self._lengths.cumsum()})

    def ranges(self) -> Iterator[Pairs]:
        """Every row and value, in order and without repeats."""
        for index in range(_RANGES):
            first, last = self._bounds[index : index + 2]
            pieces = bytearray()
            for cuts in self._cuts:
                self._file.seek(cuts[index])
                pieces += self._file.read(cuts[index + 1] - cuts[index])
            keys = np.frombuffer(pieces, np.int64)
            rows = Ragged.from_pairs((keys >> 32) - first, keys & 0xFFFFFFFF, last - first)
            self._lengths[first + 1 : last + 1] = rows.lengths()
            yield first + rows.owners(), rows.values
