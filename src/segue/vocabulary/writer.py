"""Writing a vocabulary, whatever its source, in memory that does not grow with the number of links."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import IO, TYPE_CHECKING, Any

import marisa_trie
import numpy as np
from numpy.typing import NDArray

from segue.storage import Home, HomeLike, Ints, PartWriter, Ragged, Snapshot
from segue.vocabulary.generic import find_generic
from segue.vocabulary.graph import Vocabulary
from segue.vocabulary.names import NameIndex
from segue.vocabulary.numbering import Clicks, Pairs, link_keys, none

if TYPE_CHECKING:
    from polars import Series

_RANGES = 256  # links are merged one range of articles at a time
LONGEST = {"descriptions": 300, "texts": 2000}  # characters


@dataclass
class Pages:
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
    descriptions: tuple[Ints, Series] | None = None  # distinct articles, and a line on each
    texts: tuple[Ints, Series] | None = None  # distinct articles, and their opening paragraphs
    views: Ints | None = None  # by article
    clicks: Clicks | None = None  # only those of links that are given count
    language: str = "en"
    complete: bool = False  # a whole Wikipedia, so there is nothing to fetch


def replace_vocabulary(
    home: HomeLike, read: Callable[[Snapshot], tuple[Pages, Iterable[Pairs]]]
) -> Vocabulary:
    """The way into a home for every source. `read` runs while no other command can change the home."""
    with Home(home).edit() as edit:
        pages, links = read(edit)
        with edit.write("vocabulary") as part:
            write_vocabulary(part, pages, links)
        return Vocabulary(edit.open("vocabulary"))


def write_vocabulary(part: PartWriter, pages: Pages, links: Iterable[Pairs]) -> None:
    """Store pages, and links given as chunks of (sources, targets). Repeats and self-links are dropped."""
    part.meta |= {"language": pages.language, "complete": pages.complete}
    number = _write_titles(part, pages)
    _write_categories(part, pages, number)
    for name, texts in (("descriptions", pages.descriptions), ("texts", pages.texts)):
        if texts is not None:
            _write_texts(part, name, number, *texts)
    if pages.views is not None:
        part.add({"views": _scatter(len(number), number, pages.views)})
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
        if pages.clicks is not None:
            write_clicks(part, pages.clicks.renumbered(number), outward.ranges())


def write_clicks(part: PartWriter, clicks: Clicks, links: Iterable[Pairs]) -> None:
    """Store a count for each link. The links come in their stored order, and repeated clicks add up."""
    keys = link_keys(clicks.sources, clicks.targets)
    order = keys.argsort()
    keys, counts = keys[order], clicks.counts[order]

    def counted(sources: Ints, targets: Ints) -> Ints:
        wanted = link_keys(sources, targets)
        span = slice(keys.searchsorted(wanted[0]), keys.searchsorted(wanted[-1], "right"))
        places = wanted.searchsorted(keys[span])
        found = wanted[places] == keys[span]
        return np.bincount(places[found], counts[span][found], len(wanted))

    part.stream("clicks", np.int32, (counted(*pairs) for pairs in links if len(pairs[0])))


def _write_texts(part: PartWriter, name: str, number: Ints, articles: Ints, texts: Series) -> None:
    from segue.vocabulary.columns import column, packed, shortened

    texts = column([""]).append(shortened(texts, LONGEST[name]))
    places = _scatter(len(number), number[articles], np.arange(1, len(texts)))
    part.add(packed(texts.gather(places)).save(name))
    part.meta[name] = len(articles)


def _write_trie(part: PartWriter, name: str, titles: Series, order: Ints) -> Ints:
    """Store titles as a trie, and return the number that it gave to each.

    `order` should put similar titles together, which saves a third of the time.
    """
    titles = titles.gather(order)
    trie = marisa_trie.Trie(iter(titles), num_tries=1)
    part.add({name: np.frombuffer(trie.tobytes(), np.uint8)})
    return _scatter(len(titles), order, np.fromiter(map(trie.key_id, titles), np.int32, len(titles)))


def _write_titles(part: PartWriter, pages: Pages) -> Ints:
    from segue.vocabulary.columns import column

    titles, redirects, size = column(pages.titles), column(pages.redirects), len(pages.titles)
    names = NameIndex.of(chain(titles, redirects))
    is_title = names.numbers < size
    number = _write_trie(part, "titles", titles, names.numbers[is_title])
    redirect_number = _write_trie(part, "redirects", redirects, names.numbers[~is_title] - size)
    renumbered = np.concatenate([number, redirect_number + size])[names.numbers]
    part.add(NameIndex(names.keys, renumbered).save("names"))

    disambiguation = _scatter(size, number[pages.disambiguation], np.ones(1, bool))
    shaped = find_generic(titles, redirects, pages.redirect_targets)
    part.add(
        {
            "redirect_targets": _scatter(
                len(redirect_number), redirect_number, number[pages.redirect_targets]
            ),
            "to_section": _scatter(len(redirects), redirect_number[pages.to_section], np.ones(1, bool)),
            "disambiguation": disambiguation,
            "generic": disambiguation | _scatter(size, number, shaped),
            "wikidata": _scatter(size, number[pages.wikidata[0]], pages.wikidata[1].astype(np.uint32)),
        }
    )
    return number


def _scatter(size: int, places: Ints, values: NDArray[Any]) -> NDArray[Any]:
    array = np.zeros(size, values.dtype)
    array[places] = values
    return array


def _write_categories(part: PartWriter, pages: Pages, number: Ints) -> None:
    from segue.vocabulary.columns import column, in_order

    names, order = in_order(column(pages.category_names))
    rank = np.argsort(order).astype(np.int32)
    articles, categories = number[pages.categories[0]], rank[pages.categories[1]]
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
            yield np.arange(first, last).repeat(rows.lengths()), rows.values
