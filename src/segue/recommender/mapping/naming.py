"""Naming tastes by the genres and topics that their likes hold, and that set each apart from the others."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np

from segue.describing.genres import GENRES, genre_named, repeats
from segue.describing.topics import Sort, Topics
from segue.recommender.mapping.traits import Traits
from segue.storage import Floats, Mask
from segue.vocabulary import without_qualifier

THEMES = 5  # of one taste
NAMING = 2  # of which so many make its name

_GENRE_APPEAL = 0.2  # a topic's is the mean cosine between its holders and the taste's likes
_BROAD = ("Rock", "Pop", "Drama")  # genres that say little
_BROAD_WORTH = 0.4  # beside that of another
_WORTH = np.array([0.8, 0.3, 1, 0.3])  # of each `Sort` of topic, as a name
_KNOWN = 8  # holders. A topic with this many is half as likely to be known as a common one
_SUITS = 0.05  # the least cosine of a topic that is a theme
_COVERED = 0.3  # the least share of a taste that holds one of its themes
_NAMED_BY = 0.5  # the same for the themes of its name, together
_PERSONAL = 0.75  # and for a person, a work or a category, which a navigation box may link to by the dozen
_WITNESSES = 3  # likes that must hold a topic, if the taste has so many. Two will do for a genre
_SAID = 0.5  # how much less a like counts once a chosen theme has spoken for it
_MINOR = 0.3  # a theme that scores less than this, beside the first, is left out
_COMMON = 150  # holders. A theme with fewer that is also an item, such as Metallica, is only its title
# True of many works, but nobody's word for what they like.
_VAGUE = re.compile(r"African|Musical|Singer|Jesus|Heroin|Suicide|Rape|Incest|Cancer|Nudity.*")
_SPELLINGS = {"Ebm": "EBM", "Edm": "EDM", "Rpg": "RPG"}


class Namer:
    """Knows which of a person's likes hold each genre and topic: its columns, with the genres first."""

    def __init__(self, topics: Topics, likes: Traits, is_item: Callable[[str], bool]) -> None:
        self._topics, self._likes, self._is_item = topics, likes, is_item
        self._numbers = sorted({topic for thing in likes.things for topic in thing.about})
        self._titles = [*GENRES, *(topics.names[topic] for topic in self._numbers)]
        self._holdings = likes.holdings(self._numbers) > 0
        self._held = np.hstack([likes.genres, self._holdings])

    def themes(self, weights: Floats, taken: Sequence[str]) -> list[str]:
        """Those of one taste, best first. It has none unless its name would be true of half of it."""
        shares = weights / (weights.sum() or 1)
        chosen = dict(islice(self._chosen(shares, taken), THEMES))
        is_named = self._held[:, list(chosen.values())[:NAMING]].any(axis=1)
        return list(chosen) if round(float(shares @ is_named), 3) >= _NAMED_BY else []

    def _chosen(self, shares: Floats, taken: Sequence[str]) -> Iterator[tuple[str, int]]:
        """Names and their columns. Each speaks for other likes than the last, and in other words."""
        appeal = np.append(self._genre_appeal(shares), self._topic_appeal(shares))
        columns = appeal.nonzero()[0]
        held = self._held[:, columns]
        others = held[shares == 0]
        appeal = appeal[columns] * (1 - others.sum(axis=0) / (len(others) + 1)) ** 2
        scores = shares @ held * appeal
        is_open, said = scores > _MINOR * scores.max(initial=0), list[str]()
        while is_open.any():
            best = int(np.where(is_open, shares @ held * appeal, -1).argmax())
            is_open[best] = False
            name = self._name(columns.item(best))
            if name and name not in taken and not any(repeats(name, other) for other in said):
                yield name, columns.item(best)
                said.append(name)
                shares = shares * (1 - _SAID * held[:, best])

    def _genre_appeal(self, shares: Floats) -> Floats:
        is_true = _is_held(self._likes.genres, shares, _COVERED, witnesses=2)
        appeal: Floats = is_true * _GENRE_APPEAL * np.where(np.isin(list(GENRES), _BROAD), _BROAD_WORTH, 1)
        return appeal

    def _topic_appeal(self, shares: Floats) -> Floats:
        sorts, holders = self._topics.sorts[self._numbers], self._topics.holders[self._numbers]
        suits = self._topics.closeness(shares @ self._likes.meanings, self._numbers)
        least = np.where(sorts == Sort.THEME, _COVERED, _PERSONAL)
        is_true = _is_held(self._holdings, shares, least, _WITNESSES) & (suits >= _SUITS)
        appeal: Floats = is_true * suits * _WORTH[sorts] * (holders / (holders + _KNOWN)) ** 2
        return appeal

    def _name(self, column: int) -> str:
        """Empty if it would mislead."""
        title = self._titles[column]
        name = genre_named(title) or without_qualifier(title)
        if name not in GENRES:
            topic = self._numbers[column - len(GENRES)]
            is_common = self._topics.sorts[topic] == Sort.THEME and self._topics.holders[topic] >= _COMMON
            if not (is_common and title[1:].islower()) and self._is_item(title):
                return ""
        return "" if _VAGUE.fullmatch(name) else _SPELLINGS.get(name, name)


def _is_held(held: Mask, shares: Floats, least: Floats | float, witnesses: int) -> Mask:
    own = held[shares > 0]
    is_held: Mask = (shares[shares > 0] @ own >= least) & (own.sum(axis=0) >= min(witnesses, len(own)))
    return is_held
