"""The best true thing to say about what two things have in common."""

from collections.abc import Mapping, Sequence, Set
from typing import Literal, NamedTuple, get_args

from segue.describing.concepts import Concepts
from segue.describing.topics import CLOSE, Sort, Topics
from segue.storage import Arrays, Floats, Ragged
from segue.storage.sparse import Sparse
from segue.vocabulary import Vocabulary

TieKind = Literal[
    "link",
    "creator",
    "names",
    "named",
    "stop",
    "theme",
    "category",
    "community",
    "meaning",
    "alike",
    "loose",
    "taste",
]
"""What ties a like to a result, the most convincing first. docs/recommending.md says what each claims."""
RANKS = {kind: rank for rank, kind in enumerate(get_args(TieKind))}
_KINDS: dict[int, TieKind] = {Sort.ARTICLE: "stop", Sort.THEME: "theme", Sort.CATEGORY: "category"}


class Tie(NamedTuple):
    kind: TieKind
    topic: str = ""
    path: Sequence[int] = ()  # linked articles from the one to the other


class Thing(NamedTuple):
    """One end of a tie."""

    concept: int  # its own article or, with none, what a text that names it holds. -1 for free text
    mentions: Set[int]
    about: Mapping[int, float]  # topics, with how close it is to each
    meaning: Floats


class Ties:
    def __init__(self, vocabulary: Vocabulary, arrays: Arrays, meanings: Floats) -> None:
        self._vocabulary, self._meanings = vocabulary, meanings
        self.topics = Topics(arrays)
        self._own = arrays["own"]
        self._about, self._mentions = Sparse.load("about", arrays), Ragged.load("mentions", arrays)

    def item(self, row: int) -> Thing:
        mentions = set(self._mentions[row].tolist())
        return Thing(self._own.item(row), mentions, self._about.row(row), self._meanings[row])

    def newcomers(self, concepts: Concepts, meanings: Floats) -> list[Thing]:
        about = self.topics.about(self.topics.held(concepts), meanings, counted=False)
        mentions = Ragged.from_pairs(concepts.mentions.owners, concepts.mentions.concepts, len(concepts))
        return [
            Thing(subject.article, set(mentions[row].tolist()), about.row(row), meanings[row])
            for row, subject in enumerate(concepts.subjects)
        ]

    def between(self, like: Thing, result: Thing) -> Tie:
        if self._linked(like.concept, result.concept):
            return Tie("link", path=(like.concept, result.concept))
        shared = like.about.keys() & result.about.keys()
        best = max(shared, key=lambda topic: (like.about[topic] * result.about[topic], topic), default=None)
        if best is not None and self.topics.sorts[best] == Sort.CREATOR:
            return Tie("creator", self.topics.names[best])
        if like.concept in result.mentions:
            return Tie("names")
        if result.concept in like.mentions:
            return Tie("named")
        return self._by_meaning(like, result) if best is None else self._through(best, like, result)

    def _through(self, topic: int, like: Thing, result: Thing) -> Tie:
        stop = self.topics.articles.item(topic)
        is_path = self._linked(like.concept, stop) and self._linked(stop, result.concept)
        path = (like.concept, stop, result.concept) if is_path else ()
        return Tie(_KINDS[self.topics.sorts.item(topic)], self.topics.names[topic], path)

    def _by_meaning(self, like: Thing, result: Thing) -> Tie:
        """The theme that best fits both, of those that the result has and that are widely known."""
        if like.meaning @ result.meaning < CLOSE:
            return Tie("loose")
        themes = [topic for topic in result.about if self.topics.sorts[topic] == Sort.THEME]
        themes = [theme for theme in themes if not self.topics.names[theme][0].isdigit()]  # such as 60s
        closeness = self.topics.closeness(like.meaning, themes)
        fits = (
            closeness * [result.about[theme] ** 0.5 for theme in themes] * self.topics.holders[themes] ** 0.25
        )
        fits *= closeness > CLOSE / 2
        if fits.any():
            return Tie("meaning", self.topics.names[themes[fits.argmax()]])
        return Tie("alike" if like.meaning @ result.meaning > 2 * CLOSE else "loose")

    def _linked(self, article: int, other: int) -> bool:
        both_articles = min(article, other) >= 0 and max(article, other) < len(self._vocabulary)
        return both_articles and self._vocabulary.linked(article, other)
