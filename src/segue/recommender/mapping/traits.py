"""What is known of some likes, and so how alike they are.

Meanings alone are too noisy to draw: by chance, a film can be as near to a band as another band is. So genres
and the domain count too, and it takes something in common to join a taste of another domain.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from segue.describing.genres import GENRES, genre_named
from segue.describing.meaning import unit
from segue.describing.ties import Thing
from segue.domains import Catalogue
from segue.recommender.themes import Themes
from segue.storage import Floats, Ints, Mask
from segue.strategies.bridge.model import BridgeModel

# What each of these adds to the likeness of two likes, at most.
_MEANING = 0.4
_TOPICS = 0.35
_GENRES = 0.35
_DOMAIN = 0.05

_FEW_TOPICS = 0.3  # so that a thing with one topic is not wholly like all others that hold it
_FEW_LIKES = 5  # so that a genre of all of a few likes still holds them together


class Traits(NamedTuple):
    """Each has a row for each like."""

    things: list[Thing]
    genres: Mask  # a column for each of `GENRES`, as a filter would find them
    domains: Mask  # and for each domain. An article that is no item has none

    @classmethod
    def of(cls, nodes: Ints, catalogue: Catalogue, model: BridgeModel) -> "Traits":
        things = model.things(nodes)
        genres = np.zeros((len(nodes), len(GENRES)), bool)
        listings = np.column_stack([domain.items_at(nodes) for domain in catalogue.domains.values()])
        for domain, items in zip(catalogue.domains.values(), listings.T, strict=True):
            if (listed := items >= 0).any():
                themes = Themes(catalogue.vocabulary, domain, items[listed])
                genres[listed] |= np.column_stack([themes.having(genre).rows for genre in GENRES])
        for article in np.flatnonzero((listings < 0).all(axis=1)):
            named = {genre_named(model.topics.names[topic]) for topic in things[article].about}
            genres[article] = [genre in named for genre in GENRES]
        return cls(things, genres, listings >= 0)

    @property
    def meanings(self) -> Floats:
        return np.stack([thing.meaning for thing in self.things])

    def take(self, wanted: Mask) -> "Traits":
        return Traits(list(compress(self.things, wanted)), self.genres[wanted], self.domains[wanted])

    def holdings(self, topics: Sequence[int]) -> Floats:
        """Likes × topics: how close each is to those that it holds."""
        columns = {topic: column for column, topic in enumerate(topics)}
        closeness = np.zeros((len(self.things), len(topics)), np.float32)
        for row, thing in zip(closeness, self.things, strict=True):
            held = thing.about.keys() & columns.keys()
            row[[columns[topic] for topic in held]] = [thing.about[topic] for topic in held]
        return closeness

    def known(self) -> Mask:
        """Those that can be placed. An article with no topic has only a guess for a meaning."""
        has_meaning = self.meanings.any(axis=1) | self.genres.any(axis=1)
        is_topical = np.array([bool(thing.about) for thing in self.things])
        is_sure = has_meaning & (self.domains.any(axis=1) | is_topical)
        return np.where(is_sure.any(), is_sure, has_meaning)

    def strays(self, tastes: Ints) -> Mask:
        """The likes that share no topic or genre with the items of their taste's main domain."""
        is_stray = np.zeros(len(tastes), bool)
        for taste in np.unique(tastes):
            is_own = tastes == taste
            is_main = is_own & self.domains[:, self.domains[is_own].sum(axis=0).argmax()]
            if is_main.any():
                topics = {topic for thing in compress(self.things, is_main) for topic in thing.about}
                is_tied = (self.genres & self.genres[is_main].any(axis=0)).any(axis=1)
                is_tied |= [not topics.isdisjoint(thing.about) for thing in self.things]
                is_stray |= is_own & ~is_main & ~is_tied
        return is_stray


class TraitSpace:
    """Where likes lie, as one person's heaviest define it.

    A genre or a domain counts as far as it sets a like apart from those: among films, to be one is nothing.
    """

    def __init__(self, heaviest: Traits) -> None:
        uses = Counter(topic for thing in heaviest.things for topic in thing.about)
        self._topics = [topic for topic, count in uses.items() if count > 1]
        self._heaviest = heaviest

    def vectors(self, likes: Traits) -> Floats:
        """Rows whose products say how alike two likes are."""
        sizes = np.array([sum(thing.about.values()) + _FEW_TOPICS for thing in likes.things], np.float32)
        parts = [
            (_MEANING, likes.meanings),
            (_TOPICS, np.sqrt(likes.holdings(self._topics) / sizes[:, None])),
            (_GENRES, _apart(likes.genres, self._heaviest.genres)),
            (_DOMAIN, _apart(likes.domains, self._heaviest.domains)),
        ]
        return np.hstack([part * weight**0.5 for weight, part in parts])


def _apart(held: Mask, usual: Mask) -> Floats:
    """How each row differs from the usual ones. One that holds nothing is unknown, and not different."""
    mean = unit(usual.astype(np.float32)).sum(axis=0) / (len(usual) + _FEW_LIKES)
    apart: Floats = (unit(held.astype(np.float32)) - mean) * held.any(axis=1, keepdims=True)
    return apart
