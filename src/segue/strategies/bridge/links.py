"""Link vectors: a node described by its own article, the articles around it and its categories.

Articles and categories together are *concepts*; categories are numbered on from the last article.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from segue.domains import Catalogue
from segue.storage import Floats, Ints, Ragged
from segue.strategies.bridge.lists import Lists
from segue.strategies.helpers.sparse import reciprocal, sum_by
from segue.vocabulary import Vocabulary

OUTWARD, INWARD, CATEGORY = 0.8, 1.0, 0.7  # being mentioned says a little more than mentioning
OWN = 0.7  # what a node's own articles weigh, beside a vector of length one, when nearness is measured
MOST_LINKS, FEWEST_LINKS = 1500, 8  # taken in each direction from one article. A tag's gives the fewest
NEAR = 32  # items that one like lifts directly
CROWD = 3  # once a like has given this much nearness, further items get about two thirds of theirs
SATURATION = 0.12  # the likeness at which two nodes are about two thirds as near as they can be


class Entries(NamedTuple):
    """Sparse rows. A concept may repeat in a row, and then its weights add up."""

    owners: Ints
    concepts: Ints
    weights: Floats

    @classmethod
    def join(cls, parts: Iterable["Entries"]) -> "Entries":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def unit(self, size: int) -> "Entries":
        """The same `size` rows, each scaled to length one."""
        scales = reciprocal(np.sqrt(sum_by(self.owners, self.weights**2, size)))
        return self._replace(weights=(self.weights * scales[self.owners]).astype(np.float32))


def link_vectors(catalogue: Catalogue, nodes: Ints, *, budget: int) -> Entries:
    """A vector of length one for each node that has an article. About `budget` links are read at most."""
    vocabulary = catalogue.vocabulary
    places, articles = catalogue.articles_of(nodes)
    limit = np.where(articles == nodes[places], _limit(vocabulary.degree(articles), budget), FEWEST_LINKS)
    parts = [Entries(places, articles, vocabulary.information(articles))]
    for links, weight in ((vocabulary.links_from, OUTWARD), (vocabulary.links_to, INWARD)):
        rows, around = _sample(links, articles, limit)
        parts.append(Entries(places[rows], around, weight * vocabulary.information(around)))
    rows, categories = vocabulary.categories.pairs(articles)
    rarity = np.log1p(len(vocabulary) / (1 + vocabulary.members.lengths(categories)))
    parts.append(Entries(places[rows], categories + len(vocabulary), CATEGORY * rarity))
    return Entries.join(parts).unit(len(nodes))


def own_articles(catalogue: Catalogue, nodes: Ints) -> Entries:
    """What is added to link vectors so that a direct link counts for more than a shared neighbour."""
    places, articles = catalogue.articles_of(nodes)
    shares = np.bincount(places, minlength=len(nodes))[places] ** -0.5
    return Entries(
        places, articles, (OWN * shares * specificity(catalogue.vocabulary, articles)).astype(np.float32)
    )


def specificity(vocabulary: Vocabulary, articles: Ints) -> Floats:
    """1 for an ordinary article, falling towards 0 for hubs: those linked with over √articles others."""
    share: Floats = np.minimum(vocabulary.information(articles) / (0.5 * np.log(len(vocabulary) + 2)), 1)
    return share**3


def saturate(likeness: Floats) -> Floats:
    """Nearness from 0 to 1. Two pages that say almost the same are not much nearer than two that link."""
    nearness: Floats = -np.expm1(likeness / -SATURATION)
    return nearness


def share_out(near: Lists) -> Lists:
    """A like that is near to many items says ever less about each further one. This changes `near`."""
    np.minimum(near.values, 1.25, out=near.values)
    near.values[:] /= np.sqrt(1 + (near.values.cumsum(axis=1) - near.values) / CROWD)
    return near


def _limit(degrees: Ints, budget: int) -> int:
    limit = MOST_LINKS
    while limit > FEWEST_LINKS and np.minimum(degrees, 2 * limit).sum() > budget:
        limit = limit * 2 // 3
    return limit


def _sample(links: Ragged, articles: Ints, limit: Ints) -> tuple[Ints, Ints]:
    """As `Ragged.pairs`, but of a long row only `limit` evenly spaced values."""
    lengths = links.lengths(articles)
    taken = np.minimum(lengths, limit)
    rows = np.arange(len(articles)).repeat(taken)
    steps = np.arange(len(rows)) - (taken.cumsum() - taken)[rows]
    return rows, links.values[links.offsets[articles][rows] + steps * lengths[rows] // taken[rows]]
