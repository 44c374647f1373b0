"""The best true thing to say about what two things have in common."""

from collections.abc import Mapping, Sequence, Set
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, get_args

import numpy as np

from segue.describing.concepts import Concepts
from segue.describing.genres import is_genre, repeats
from segue.describing.meaning import unit
from segue.describing.parameters import Parameters
from segue.describing.phrases import words_of
from segue.describing.topics import Sort, Topics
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
THEMES = 3  # that one reason names, at most
_KINDS: Sequence[TieKind] = ("creator", "stop", "theme", "category")  # by `Sort` of topic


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
    def __init__(
        self, vocabulary: Vocabulary, arrays: Arrays, meanings: Floats, settings: Parameters
    ) -> None:
        self._vocabulary, self._meanings, self._articles = vocabulary, meanings, len(vocabulary)
        self.topics, self._settings = Topics(arrays, settings), settings
        self._name_of = lru_cache(None)(self.topics.names.__getitem__)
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
        tie = self.direct(like, result)
        is_linked = tie is not None and tie.kind == "link"
        if shared := self._shared(like, result, is_linked=is_linked):
            through = self._through(shared, like, result)
            if tie and is_linked:  # a link alone does not say why
                tie = Tie(tie.path, "creator" if through.kind == "creator" else "link", through.topic)
            elif not tie or RANKS[through.kind] < RANKS[tie.kind]:
                tie = through
        if tie and "" != like.name == result.name:  # as a rule, the film of a book
            is_alike = like.meaning.dot(result.meaning) > self._settings.alike
            if is_alike or RANKS[tie.kind] <= RANKS["stop"]:
                return tie._replace(kind="namesake")
        return tie

    def direct(self, like: Thing, result: Thing) -> Tie | None:
        """How one links to the other or names it, if it does."""
        if self._linked(like.concept, result.concept):
            return Tie((like.concept, result.concept))
        if self._is_named_after(result, like):
            return Tie((), "title")
        if like.concept in result.mentions:
            return Tie((), "names")
        return Tie((), "named") if result.concept in like.mentions else None

    def affinity(self, like: Thing, result: Thing) -> Tie:
        """How two things that have no tie are close: at best, by a genre of the result."""
        settings, cosine = self._settings, like.meaning.dot(result.meaning)
        if cosine > settings.close and (genres := list(result.about.keys() & self._genres)):
            closeness = unit(self.topics.sums.take(genres, 0)).dot(like.meaning)
            if closeness[best := closeness.argmax()] > settings.alike:
                return Tie((), "meaning", self._name_of(genres[best]))
        # A few free words are never as close to a work as another work can be.
        return ALIKE if cosine > (settings.same if like.name else settings.close) else LOOSE

    def _is_named_after(self, result: Thing, like: Thing) -> bool:
        """The meanings must agree too: Hannah Montana is not named after Hannah."""
        return (
            like.name.lower() in result.name.lower()
            and like.meaning.dot(result.meaning) > self._settings.close
            and _holds(result.name, like.name)
        )

    def _shared(self, like: Thing, result: Thing, *, is_linked: bool) -> list[tuple[float, int]]:
        """The topics that both are about, each after its strength as a reason, the strongest first.

        A stop that neither end names is a guess. Linked pages share so many that both must name it.
        """
        shared, topics, guess = [], self.topics, self._settings.guess
        for topic in like.about.keys() & result.about.keys():
            sort = topics.sorts.item(topic)
            strength = like.about[topic] * result.about[topic] * self._appeal[topic]
            if sort == Sort.ARTICLE:
                stop = topics.articles.item(topic)
                is_named = stop in like.mentions, stop in result.mentions
                strength *= all(is_named) if is_linked else 1 if any(is_named) else guess
            if strength and not (is_linked and sort == Sort.CATEGORY):
                shared.append((strength, topic))
        return sorted(shared, reverse=True)

    def _through(self, shared: list[tuple[float, int]], like: Thing, result: Thing) -> Tie:
        """By the first of some topics, each with its strength. A theme brings the others that rival it."""
        (strength, best), sorts = shared[0], self.topics.sorts
        said, sort = [best], sorts.item(best)
        if sort == Sort.THEME and len(shared) > 1:
            least = strength * self._settings.guess**2
            said = self._distinct([t for each, t in shared if each > least and sorts.item(t) == sort])
        stop = self.topics.articles.item(said[0])
        is_path = self._linked(like.concept, stop) and self._linked(result.concept, stop)
        path = (like.concept, stop, result.concept) if is_path else ()
        return Tie(path, _KINDS[sort], ", ".join(map(self._name_of, said)))

    def _distinct(self, themes: list[int]) -> list[int]:
        """The first few, where Punk rock takes the place of Punk."""
        said: list[int] = []
        for theme in themes:
            name = self._name_of(theme)
            place = next((n for n, other in enumerate(said) if repeats(name, self._name_of(other))), None)
            if place is None:
                said.append(theme)
            elif name.count(" ") > self._name_of(said[place]).count(" "):
                said[place] = theme
        return said[:THEMES]

    def _linked(self, article: int, other: int) -> bool:
        both_articles = 0 <= article < self._articles and 0 <= other < self._articles
        return both_articles and self._vocabulary.linked(article, other)

    @cached_property
    def _appeal(self) -> list[float]:
        """How well each topic serves as a reason: a director beats an editor, and a decade is none."""
        topics, settings = self.topics, self._settings
        # One that few hold may be unknown to the reader, and each sort is vaguer than the one before.
        appeal = topics.holders / (topics.holders + settings.few) * settings.guess**topics.sorts
        appeal[topics.sorts == Sort.CREATOR] = np.inf
        themes = (topics.sorts == Sort.THEME).nonzero()[0].tolist()
        appeal[[theme for theme in themes if topics.names[theme][0].isdigit()]] = 0
        listed: list[float] = appeal.tolist()
        return listed

    @cached_property
    def _genres(self) -> Set[int]:
        """Those with enough holders to tell what they are close to."""
        known = (self.topics.sorts == Sort.THEME) & (self.topics.holders > self._settings.few**2)
        return {theme for theme in known.nonzero()[0].tolist() if is_genre(self._name_of(theme))}


def _holds(text: str, phrase: str) -> bool:
    words = " ".join(words_of(phrase))
    return bool(words) and f" {words} " in f" {' '.join(words_of(text))} "
