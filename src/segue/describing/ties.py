"""The best true thing to say about what two things have in common."""

from collections.abc import Mapping, Sequence, Set
from functools import cached_property
from typing import Literal, NamedTuple, get_args

import numpy as np

from segue.describing.concepts import Concepts
from segue.describing.genres import is_genre
from segue.describing.meaning import unit
from segue.describing.phrases import words_of
from segue.describing.topics import CLOSE, Sort, Topics
from segue.storage import Arrays, Floats, Ragged, Strings
from segue.storage.sparse import Sparse
from segue.vocabulary import Vocabulary

TieKind = Literal[
    "link",
    "namesake",
    "creator",
    "names",
    "named",
    "stop",
    "title",
    "theme",
    "category",
    "community",
    "fans",
    "meaning",
    "alike",
    "loose",
    "taste",
]
"""What ties a like to a result, the most convincing first. docs/recommending.md says what each claims."""
RANKS = {kind: rank for rank, kind in enumerate(get_args(TieKind))}
_KINDS: Sequence[TieKind] = ("creator", "stop", "theme", "category")  # by `Sort` of topic

_WORTH = np.array([1000, 1, 0.6, 0.4])  # of each `Sort` of topic as a reason
_UNTRACED = 0.8  # what is left of that with no article for a path to go through
_KNOWN = 16  # holders from which a topic is taken to be known
GOES = 0.3  # the cosine from which a thing goes with a genre, or with another of its domain
_MUCH = 0.39  # and from which two things are much alike


class Tie(NamedTuple):
    path: Sequence[int] = ()  # linked articles from the one to the other
    kind: TieKind = "link"
    topic: str = ""


ALIKE, LOOSE = Tie(kind="alike"), Tie(kind="loose")  # the commonest, of which a server remembers very many


class Thing(NamedTuple):
    """One end of a tie."""

    name: str
    concept: int  # its own article or, with none, what a text that names it holds. -1 for free text
    mentions: Set[int]
    about: Mapping[int, float]  # topics, with how close it is to each
    meaning: Floats


class Ties:
    def __init__(self, vocabulary: Vocabulary, arrays: Arrays, meanings: Floats) -> None:
        self._vocabulary, self._meanings, self._articles = vocabulary, meanings, len(vocabulary)
        self.topics = Topics(arrays)
        self._names, self._own = Strings.load("subjects", arrays), arrays["own"]
        self._about, self._mentions = Sparse.load("about", arrays), Ragged.load("mentions", arrays)

    def item(self, row: int) -> Thing:
        mentions = set(self._mentions[row].tolist())
        return Thing(
            self._names[row], self._own.item(row), mentions, self._about.row(row), self._meanings[row]
        )

    def newcomers(self, concepts: Concepts, meanings: Floats) -> list[Thing]:
        about = self.topics.about(self.topics.held(concepts), meanings, counted=False)
        mentions = Ragged.from_pairs(concepts.mentions.owners, concepts.mentions.concepts, len(concepts))
        return [
            Thing(subject.name, subject.article, set(mentions[row].tolist()), about.row(row), meanings[row])
            for row, subject in enumerate(concepts.subjects)
        ]

    def between(self, like: Thing, result: Thing) -> Tie | None:
        """What the two have in common, if anything."""
        direct = self.direct(like, result)
        if direct and direct.kind == "link":
            return direct
        strength, best, appeal, ours, theirs = 0.0, 0, self._appeal, like.about, result.about
        for topic in ours.keys() & theirs.keys():
            # What one end is very much about, the other need only touch on.
            if (closeness := ours[topic] * theirs[topic]) > CLOSE**2:
                strength, best = max((strength, best), (closeness * appeal[topic], topic))
        tie = direct
        if strength and (not direct or RANKS[direct.kind] > RANKS[_KINDS[self.topics.sorts.item(best)]]):
            tie = self._through(best, like, result)
        if tie and "" != like.name == result.name and like.meaning.dot(result.meaning) > GOES:
            return tie._replace(kind="namesake")  # as a rule, the film of a book
        return tie

    def direct(self, like: Thing, result: Thing) -> Tie | None:
        """How one links to the other or names it, if it does."""
        if self._linked(like.concept, result.concept):
            return Tie((like.concept, result.concept))
        if like.name in result.name and _is_named_after(result, like):
            return Tie((), "title")
        if like.concept in result.mentions:
            return Tie((), "names")
        return Tie((), "named") if result.concept in like.mentions else None

    def affinity(self, like: Thing, result: Thing) -> Tie:
        """How two things that have no tie are close: at best, by a genre of the result."""
        cosine = like.meaning.dot(result.meaning)
        genres = [topic for topic, fit in result.about.items() if fit > CLOSE and topic in self._genres]
        if cosine > CLOSE and genres:
            closeness = unit(self.topics.sums.take(genres, 0)).dot(like.meaning)
            best = closeness.argmax()
            if closeness[best] > GOES:
                return Tie((), "meaning", self.topics.names[genres[best]])
        # A few free words are never as close to a work as another work can be.
        return ALIKE if cosine > (_MUCH if like.name else CLOSE) else LOOSE

    def _through(self, topic: int, like: Thing, result: Thing) -> Tie:
        stop = self.topics.articles.item(topic)
        is_path = self._linked(like.concept, stop) and self._linked(result.concept, stop)
        path = (like.concept, stop, result.concept) if is_path else ()
        return Tie(path, _KINDS[self.topics.sorts.item(topic)], self.topics.names[topic])

    def _linked(self, article: int, other: int) -> bool:
        both_articles = 0 <= article < self._articles and 0 <= other < self._articles
        return both_articles and self._vocabulary.linked(article, other)

    @cached_property
    def _appeal(self) -> list[float]:
        """How well each topic serves as a reason: a director beats an editor, and a decade is none."""
        topics = self.topics
        appeal = np.sqrt(topics.holders.clip(max=_KNOWN)) * _WORTH[topics.sorts]
        appeal[topics.articles < 0] *= _UNTRACED
        themes = (topics.sorts == Sort.THEME).nonzero()[0].tolist()
        appeal[[theme for theme in themes if topics.names[theme][0].isdigit()]] = 0
        listed: list[float] = appeal.tolist()
        return listed

    @cached_property
    def _genres(self) -> Set[int]:
        known = (self.topics.sorts == Sort.THEME) & (self.topics.holders >= _KNOWN)
        return {theme for theme in known.nonzero()[0].tolist() if is_genre(self.topics.names[theme])}


def _holds(text: str, phrase: str) -> bool:
    words = " ".join(words_of(phrase))
    return bool(words) and f" {words} " in f" {' '.join(words_of(text))} "


def _is_named_after(result: Thing, like: Thing) -> bool:
    """The meanings must agree too: Hannah Montana is not named after Hannah."""
    return _holds(result.name, like.name) and bool(like.meaning.dot(result.meaning) > GOES / 2)
