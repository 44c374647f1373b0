"""Tags to articles, in the five steps of section 4.1 of the thesis, with ambiguity settled by links."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import snowballstemmer

from segue.matching.kinds import kind_of
from segue.matching.lexicon import STOP_WORDS, lexicon_of
from segue.matching.records import Match
from segue.matching.wordnet import WordNet
from segue.vocabulary import Vocabulary, split_qualifier

_LONGEST_TAG = 25
_SEPARATORS = re.compile(r"[\s_.:/+-]+|(?<=[a-z]{2})(?=[A-Z][a-z])")
_DECADE = re.compile(r"(?:\d\d)?\d0'?s|\d+")
# Tags that say what the tagger did or felt, and nothing about the item.
_PERSONAL = re.compile(
    r"\b(?:favou?rites?|faves?|favs?|seen|watched|owned|i|my|to ?(?:read|watch|do|see|buy|listen)"
    r"|check out|awesome|amazing|overrated|underrated|netflix queue|imported)\b"
    r"|^(?:best|good|great|cool|nice|bad|love it|beautiful|perfect|fun|boring|unread|read later|misc)$"
)
_ENDINGS = ("", "e", "s", "y", "ing", "ion", "ation", "ism", "ia", "ity")
_GENRES = ("music", "film", "fiction")
_DOMINANT = 0.7  # the share of weight that makes one meaning the obvious one
_FAINT = 4  # a meaning that weighs less is only a namesake, and other spellings are tried
_MOST_MEANINGS = 6


class _Senses(NamedTuple):
    """What a tag may mean, most linked first."""

    articles: list[int]
    reason: str
    default: int | None = None  # what it means when the item's other tags do not say


class Tagger:
    """Matches the tags of one item after another, remembering each tag's possible meanings."""

    def __init__(self, vocabulary: Vocabulary, *, wordnet: Path | None = None) -> None:
        self._vocabulary = vocabulary
        self._wordnet_folder = WordNet.locate(wordnet)
        self._stemmer = snowballstemmer.stemmer("english")
        self._senses = lru_cache(1 << 17)(self._find_senses)
        self._linked = lru_cache(1 << 18)(vocabulary.linked)

    @cached_property
    def _wordnet(self) -> WordNet | None:
        return WordNet(self._wordnet_folder) if self._wordnet_folder else None

    def articles(self, tags: Iterable[str]) -> list[int]:
        """The articles that stand for an item with these tags, sorted."""
        return sorted({article for article in self._settle(tags).values() if article is not None})

    def match_all(self, tags: Iterable[str]) -> list[Match]:
        """One match for each of an item's tags."""
        tags = list(tags)
        settled = self._settle(tags)
        return [self._describe(self._senses(tag), settled[tag]) for tag in tags]

    def _describe(self, senses: _Senses, article: int | None) -> Match:
        titles = tuple(map(self._vocabulary.title, senses.articles))
        if article is not None:
            reason = senses.reason + ("" if article == senses.default else ", settled by the other tags")
            return Match("matched", self._vocabulary.title(article), article, reason, titles)
        if titles:
            return Match("doubtful", reason="the other tags do not show its meaning", candidates=titles)
        return Match("none", reason=senses.reason)

    def _settle(self, tags: Iterable[str]) -> dict[str, int | None]:
        """Give each tag the meaning that is linked with clearly the most meanings of the other tags."""
        senses = {tag: self._senses(tag) for tag in tags}
        settled = {tag: sense.default for tag, sense in senses.items()}
        context = list(dict.fromkeys(a for a in settled.values() if a is not None))[:30]
        for tag, sense in senses.items():
            others = [article for article in context if article not in sense.articles]
            if others and sense.articles != [sense.default] and sense.articles:
                support = [sum(self._linked(a, other) for other in others) for a in sense.articles]
                most, next_most = sorted([*support, 0], reverse=True)[:2]
                if most > 1.5 * next_most and (most > 1 or sense.default is None):
                    settled[tag] = sense.articles[support.index(most)]
        return settled

    def _find_senses(self, tag: str) -> _Senses:
        text = " ".join(_SEPARATORS.split(tag.strip().lstrip("#"))).strip().lower()
        if reason := _filtered(text):
            return _Senses([], reason)
        faint = _Senses([], "no article has this name")
        for spelling, reason in self._spellings(text):
            weights = self._look_up(spelling, respelled=spelling != text)
            if weights and max(weights.values()) >= _FAINT:
                return self._choose(spelling, weights, reason)
            if weights and not faint.articles:
                faint = self._choose(spelling, weights, reason)
        return faint

    def _spellings(self, text: str) -> Iterator[tuple[str, str]]:
        """The tag as it stands, then by steps 2, 4 and 5. Look-up ignores spaces, so joins need no step."""
        yield text, "same name"
        if any(map(str.isdigit, text)):
            return
        lexicon, words = lexicon_of(self._vocabulary), text.split()
        known = bool(self._wordnet and text in self._wordnet)
        if not known and len(words) == 1 and not lexicon.count(text):
            words = lexicon.split(text) or words
        yield from ((form, "same stem") for form in self._forms(words))
        corrected = [lexicon.correct(word) for word in text.split()]
        if not known and corrected != text.split():
            yield " ".join(corrected), "spelling corrected"
            yield from ((form, "spelling corrected") for form in self._forms(corrected))
        for noun in (" ".join(words), " ".join(words).removesuffix("s")) if self._wordnet else ():
            synonyms = self._wordnet.synonyms(noun) if self._wordnet else ()
            yield from ((synonym.lower(), "a synonym") for synonym in synonyms)

    def _forms(self, words: list[str]) -> list[str]:
        """The tag with other endings on its last word: `blogging` and `blogs` lead to `blog`."""
        *first, last = words
        stem = self._stemmer.stemWord(last)
        roots = dict.fromkeys([last.removesuffix("s"), stem, stem.removesuffix("i")])
        forms = dict.fromkeys(root + ending for root in roots for ending in _ENDINGS)
        return [" ".join([*first, f]) for f in forms if f != last and self._stemmer.stemWord(f) == stem]

    def _look_up(self, text: str, *, respelled: bool) -> dict[int, float]:
        """Step 3: the articles that a tag may mean, each weighted by how likely it is to be meant."""
        vocabulary = self._vocabulary
        named = vocabulary.named(text)
        genres = [entry for genre in _GENRES for entry in vocabulary.named(f"{text} {genre}")]
        weights: dict[int, float] = {}
        for title, article in named + [entry for entry in genres if _is_topic(entry[0]) and not respelled]:
            if vocabulary.generic[article] or (respelled and not _is_topic(title)):
                continue
            name, qualifier = split_qualifier(title)
            weight = float(len(vocabulary.links_to[article]) + 1)
            # A tag is far more often a topic or a genre than the title of some song or film.
            if kind_of(qualifier) or re.search(r"\w\.\w|[!?]", name):
                weight *= 0.1
            elif not qualifier and (title, article) in named:
                weight *= 3
            weights[article] = max(weight, weights.get(article, 0))
        return weights

    def _choose(self, text: str, weights: dict[int, float], reason: str) -> _Senses:
        vocabulary = self._vocabulary
        articles = sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_MEANINGS]
        best, page = articles[0], vocabulary.find(text)
        ambiguous = page is not None and vocabulary.disambiguation[page]
        obvious = weights[best] >= (0.9 if ambiguous else _DOMINANT) * sum(weights.values())
        return _Senses(articles, reason, best if obvious and weights[best] >= _FAINT else None)


def _is_topic(title: str) -> bool:
    """Whether a title is in sentence case, as Wikipedia writes everything but names."""
    return title[1:].islower() and not title.endswith(")")


def _filtered(text: str) -> str:
    """Step 1: why a tag is not worth looking up, if it is not."""
    if not 1 < len(text) <= _LONGEST_TAG:
        return "too short or too long"
    if _DECADE.fullmatch(text):
        return "only a number"
    if all(word in STOP_WORDS for word in text.split()):
        return "only stop words"
    return "about the tagger, not the item" if _PERSONAL.search(text) else ""
