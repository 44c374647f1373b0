"""What a vocabulary may know beside its graph: articles' texts and kinds, and how much they are read."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from segue.storage import Ints, PartWriter
from segue.vocabulary.numbering import Clicks, Pairs, link_keys, scatter

if TYPE_CHECKING:
    from polars import Series

LONGEST = {"descriptions": 300, "texts": 2000, "kinds": 300}  # characters
ARRAYS = (*LONGEST, "views", "clicks")


@dataclass(kw_only=True)
class Annotations:
    # By a name in `LONGEST`: distinct articles, and a string for each.
    strings: dict[str, tuple[Ints, Series]] = field(default_factory=dict)
    views: Ints | None = None  # by article
    clicks: Clicks | None = None  # those that follow no link are dropped
    clickstream: str = ""  # the name of the file that the counts are from

    def write(self, part: PartWriter, number: Ints, links: Iterable[Pairs]) -> None:
        """`number` is each article's stored number, and `links` are as stored, in order."""
        from segue.vocabulary.columns import column, packed, shortened

        part.meta["clickstream"] = self.clickstream
        for name, (articles, strings) in self.strings.items():
            choices = column([""]).append(shortened(strings, LONGEST[name]))
            places = scatter(len(number), number[articles], np.arange(1, len(choices)))
            part.add(packed(choices.gather(places)).save(name))
            part.meta[name] = len(articles)
        if self.views is not None:
            part.add({"views": scatter(len(number), number, self.views)})
        if self.clicks is not None:
            part.stream("clicks", np.int32, _counts(self.clicks, number, links))


def _counts(clicks: Clicks, number: Ints, links: Iterable[Pairs]) -> Iterable[Ints]:
    """For each chunk of links, the clicks on each. Repeated clicks add up."""
    keys = link_keys(number[clicks.sources], number[clicks.targets])
    counts = clicks.counts[keys.argsort()]
    keys.sort()
    for wanted in (link_keys(sources, targets) for sources, targets in links if len(sources)):
        span = slice(keys.searchsorted(wanted[0]), keys.searchsorted(wanted[-1], "right"))
        places = wanted.searchsorted(keys[span])
        found = wanted[places] == keys[span]
        yield np.bincount(places[found], counts[span][found], len(wanted))
