"""Naming a taste by the topics that its likes hold, that suit it whole, and that its owner would know."""

import re
from collections.abc import Callable, Sequence, Set

import numpy as np

from segue.describing.ties import Thing
from segue.describing.topics import Sort, Topics
from segue.recommender.mapping.grouping import holdings
from segue.storage import Floats
from segue.vocabulary import split_qualifier

THEMES = 5  # of one taste
_WORTH = np.array([0.8, 0.3, 1, 0.3])  # of each `Sort` of topic, as a name
_KNOWN = 8  # holders. A topic with this many is half as likely to be known as a common one
_SUITS = 0.05  # the least mean cosine between a taste's likes and the holders of one of its themes
_SPEAKS_FOR_ALL = 0.2  # the same for a theme that only one of them holds
_COVERED = 0.12  # the least share of a taste that holds one of its themes
_NAMED_BY = 0.5  # the same for a person, a work or a category
_SAID = 0.5  # how much less a like counts once a chosen theme has spoken for it
_MINOR = 0.3  # a theme that scores less than this, beside the first, is left out
_GENRE = 150  # holders. A theme with fewer that is also an item, such as Metallica, is only its title
_STEM = 5  # letters. Words that start alike are one: Animated and Animation
_FILLERS = {"film", "films", "music", "novel", "and", "of", "the"}
# True of many works, but nobody's word for what they like.
_VAGUE = re.compile(r"Future|Musical|Heroin|Suicide|Rape|Incest|Cancer|Nudity.*")
_SPELLINGS = {"Rnb": "R&B", "Ebm": "EBM", "Idm": "IDM", "Edm": "EDM", "Rpg": "RPG"}  # tags come in lower case
_SCI_FI = re.compile(r"\bsci-?fi\b")


def themes_of(
    topics: Topics, likes: Sequence[Thing], weights: Floats, taken: Set[str], is_item: Callable[[str], bool]
) -> list[str]:
    """The themes of one taste, best first. Each speaks for other likes than the last, and in other words."""
    columns = sorted({topic for like in likes for topic in like.about})
    held = holdings(likes, columns) > 0
    shares = weights / weights.sum()
    is_theme, holders = topics.sorts[columns] == Sort.THEME, topics.holders[columns]
    suits = topics.closeness(shares @ np.stack([like.meaning for like in likes]), columns)
    is_wide = shares @ held >= np.where(is_theme, _COVERED, _NAMED_BY)
    is_true = (held.sum(axis=0) >= min(2, len(likes))) | (is_theme & (suits >= _SPEAKS_FOR_ALL))
    appeal = suits * ((suits >= _SUITS) & is_wide & is_true)
    appeal *= _WORTH[topics.sorts[columns]] * (holders / (holders + _KNOWN)) ** 2

    themes: list[str] = []
    scores = shares @ held * appeal
    is_open = scores > _MINOR * scores.max(initial=0)
    while len(themes) < THEMES and is_open.any():
        best = int(np.where(is_open, shares @ held * appeal, -1).argmax())
        is_open[best] = False
        title = topics.names[columns[best]]
        name = _SPELLINGS.get(title) or split_qualifier(title)[0]
        is_title = (holders[best] < _GENRE or not is_theme[best]) and is_item(title)
        is_said = name in taken or any(_repeats(name, theme) for theme in themes)
        if not (is_title or is_said or _VAGUE.fullmatch(name)):
            themes.append(name)
            shares = shares * (1 - _SAID * held[:, best])
    return themes


def name_from(parts: Sequence[str]) -> str:
    return " · ".join(parts[:2])


def _repeats(name: str, other: str) -> bool:
    ours, theirs = _stems(name), _stems(other)
    return ours <= theirs or theirs <= ours


def _stems(name: str) -> set[str]:
    words = set(re.findall(r"\w+", _SCI_FI.sub("science fiction", name.lower())))
    return {word.removesuffix("s")[:_STEM] for word in words - _FILLERS or words}
