"""Topics: the creators, people, works, themes and categories that a thing is really about.

A subject holds the topics that it states, but that is not enough to be about them. A blurb may say
`journey`, and an article may link to `Hardcover`. So a holder must also be close in meaning to the topic's
other holders.
"""

from enum import IntEnum
from itertools import chain

import numpy as np

from segue.describing.concepts import Concepts
from segue.describing.genres import COMPOUNDS, GENRES, LOOKALIKES
from segue.describing.parameters import Parameters
from segue.describing.phrases import code_of
from segue.describing.statements import Footing
from segue.describing.titles import is_incidental, is_incidental_category, theme_of
from segue.domains.series import first_creator
from segue.storage import Arrays, Floats, Ints, Mask, Ragged, Strings
from segue.storage.sparse import Sparse, locate
from segue.vocabulary.features import Vectors, count_concepts, specificity

KEPT = 24  # of a thing's themes, and as many of its other topics
_BLOCK = 1 << 16  # pairs of a thing and a topic at a time
_GENRE_CODES = np.unique(list(map(code_of, chain(LOOKALIKES, *GENRES.values()))))
_PLAIN_GENRE_CODES = np.setdiff1d(_GENRE_CODES, list(map(code_of, COMPOUNDS)))


class Sort(IntEnum):
    CREATOR = 0
    ARTICLE = 1  # a person, a work, a scene
    THEME = 2
    CATEGORY = 3


class Topics:
    """A catalogue's topics, known by number."""

    def __init__(self, arrays: Arrays, settings: Parameters) -> None:
        self._settings = settings
        self.names = Strings.load("names", arrays)
        self.sorts: Ints = arrays["sorts"]
        self.articles: Ints = arrays["articles"]  # or -1
        self.holders: Ints = arrays["holders"]  # how many
        self._least: Floats = arrays["least"]  # closeness, for a holder to be about one
        self._footings: Ints = arrays["footings"]  # the least on which each is held
        self.sums: Floats = arrays["sums"]  # of their meanings
        self._keys: Ints = arrays["keys"]  # the concepts and codes that stand for a topic, in order
        self._topic_of_key: Ints = arrays["topic_of_key"]

    def held(self, concepts: Concepts) -> Vectors:
        return _as_topics(_keys_of(concepts, self._keys), self._keys, self._topic_of_key, self._footings)

    def about(self, held: Vectors, meanings: Floats, *, counted: bool) -> Sparse:
        """Each holder's topics, with how close it is to each. If `counted`, it is one of their `holders`."""
        closeness, few = np.empty(len(held.owners), np.float32), self._settings.few
        for start in range(0, len(closeness), _BLOCK):
            span = slice(start, start + _BLOCK)
            own, topics = meanings[held.owners[span]], held.concepts[span]
            total = np.vecdot(own, self.sums[topics]) - counted * np.vecdot(own, own)
            # Until there are holders to measure it on, those of a person or a work are taken to be close.
            assumed = self._settings.close * (self.sorts[topics] <= Sort.ARTICLE)
            closeness[span] = (total + few * assumed) / (self.holders[topics] - counted + few)
        sorts = self.sorts[held.concepts]
        closeness[sorts == Sort.CREATOR] = 1
        closeness[closeness < self._least[held.concepts]] = 0
        # A thing is closer to its rare topics than to its genres, which they would crowd out.
        halves = 2 * held.owners + (sorts == Sort.THEME)
        kept = Sparse.strongest(halves, held.concepts, closeness, size=2 * len(meanings), length=KEPT)
        return Sparse(Ragged(kept.rows.offsets[::2].copy(), kept.rows.values), kept.values)

    def closeness(self, meaning: Floats, topics: list[int]) -> Floats:
        """The mean cosine between something and the holders of each of some topics."""
        cosines: Floats = self.sums[topics] @ meaning / (self.holders[topics] + self._settings.few)
        return cosines


def find_topics(concepts: Concepts, themes: dict[int, str], meanings: Floats, settings: Parameters) -> Arrays:
    """The arrays of `Topics`, and each subject's: name, `own` concept, `about` and `mentions`."""
    keyed = _keys_of(concepts, np.array(sorted(themes), np.int64))
    creators = {_creator_code(s.creator): first_creator(s.creator) for s in concepts.subjects if s.creator}
    keys, uses = np.unique(keyed.counted().concepts, return_counts=True)
    numbers: dict[tuple[Sort, str], int] = {}
    articles: dict[int, int] = {}
    topic_of_key: dict[int, int] = {}
    for key in keys[(uses > 1) | np.isin(keys, list(themes))].tolist():
        if topic := _topic(concepts, key, themes, creators):
            topic_of_key[key] = numbers.setdefault(topic, len(numbers))
            if key < len(concepts.vocabulary):
                articles.setdefault(topic_of_key[key], key)

    keys, topics = np.array(list(topic_of_key), np.int32), np.array(list(topic_of_key.values()), np.int32)
    names, is_hub = [name for _, name in numbers], np.zeros(len(numbers), bool)
    is_genre = np.array([sort == Sort.THEME and name in GENRES for sort, name in numbers], bool)
    is_proper = _are_proper(names, concepts) & ~is_genre
    sorts = np.array([sort for sort, _ in numbers], np.int8)
    footings = np.select([sorts != Sort.THEME, is_proper], [Footing.LINKED, Footing.IN_NAME], Footing.STATED)
    held = _as_topics(keyed, keys, topics, footings)
    holders = np.bincount(held.concepts, minlength=len(numbers))
    sums = Ragged.from_pairs(held.concepts, held.owners, len(numbers)).matrix(len(concepts)) @ meanings
    is_hub[list(articles)] = specificity(concepts.vocabulary, np.array([*articles.values()], np.intp)) < 1
    # A common genre's holders are many and various. A country or an age, as a rule, says little of a thing.
    doubts = np.select([is_genre, is_hub & is_proper], [settings.guess, 1 / settings.guess], 1)
    arrays: Arrays = {
        "least": settings.close * doubts,
        "sorts": sorts,
        "articles": np.array([articles.get(topic, -1) for topic in range(len(numbers))], np.int32),
        "holders": holders,
        "footings": footings,
        "sums": sums,
        "keys": keys,
        "topic_of_key": topics,
    }
    arrays |= Strings.of(names).save("names")
    found, mentions = Topics(arrays, settings), concepts.mentions
    arrays |= found.about(held, meanings, counted=True).save("about")
    arrays |= Strings.of(subject.name for subject in concepts.subjects).save("subjects")
    arrays["own"] = concepts.own.concepts.astype(np.int32)
    return arrays | Ragged.from_pairs(mentions.owners, mentions.concepts, len(concepts)).save("mentions")


def _are_proper(names: list[str], concepts: Concepts) -> Mask:
    """Whether each is a proper name, as France is and Jazz is not. For one word, the texts' capitals tell."""
    uses = concepts.prose
    return np.array([uses[n] > uses[n.lower()] if n.isalpha() else not n[1:].islower() for n in names], bool)


def _keys_of(concepts: Concepts, themes: Ints) -> Vectors:
    """All that may stand for a topic of each subject, with its `Footing`. A person is their own creator."""
    links = concepts.links
    kept = concepts.is_central | (links.concepts >= len(concepts.vocabulary))
    makers = [
        (place, s.creator or s.name)
        for place, s in enumerate(concepts.subjects)
        if s.creator or " " in s.name
    ]
    # With no words of its own, a subject has only its links to say what it is.
    is_wordless = np.array([not (s.text or s.tags or s.categories) for s in concepts.subjects], bool)
    footings = np.where(concepts.is_stated | is_wordless[links.owners], Footing.STATED, Footing.LINKED)
    parts = [
        Vectors(links.owners[kept], links.concepts[kept], footings[kept].astype(np.float32)),
        Vectors.even(concepts.mentions.owners, concepts.mentions.concepts, Footing.STATED),
        Vectors.even(
            np.array([place for place, _ in makers], np.intp),
            np.array([_creator_code(maker) for _, maker in makers], np.int64),
            Footing.STATED,
        ),
        concepts.using(np.union1d(themes, _GENRE_CODES)),
        concepts.using(_PLAIN_GENRE_CODES),  # gothic rock is gothic too, but post-punk is not punk
    ]
    return Vectors.join(parts)


def _as_topics(keyed: Vectors, keys: Ints, topic_of_key: Ints, footings: Ints) -> Vectors:
    found, places = locate(keys, keyed.concepts)
    owners, topics = keyed.owners[found], topic_of_key[places]
    counts = keyed.weights[found] >= footings[topics]
    return Vectors.even(owners[counts], topics[counts]).counted()


def _topic(
    concepts: Concepts, key: int, themes: dict[int, str], creators: dict[int, str]
) -> tuple[Sort, str] | None:
    """The sort and name of the topic that a key stands for. A genre's article stands for its theme."""
    vocabulary = concepts.vocabulary
    if key < len(vocabulary):
        title = vocabulary.title(key)
        if theme := themes.get(code_of(theme_of(title))):
            return Sort.THEME, theme
        return None if vocabulary.generic[key] or is_incidental(title) else (Sort.ARTICLE, title)
    if key < count_concepts(vocabulary):
        name = vocabulary.category_names[key - len(vocabulary)]
        return None if is_incidental_category(name) else (Sort.CATEGORY, name)
    if key in creators:
        return Sort.CREATOR, creators[key]
    return (Sort.THEME, themes[key]) if key in themes else None


def _creator_code(creator: str) -> int:
    return code_of(f"by {first_creator(creator)}")
