"""What items are, in the words of their tags, categories and opening paragraphs.

Nothing is indexed. A domain's texts are laid end to end on first use, and a search of them takes
milliseconds.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from segue.describing.genres import ENSEMBLE, GENRES, LOOKALIKES, genre_named, spellings_of
from segue.describing.statements import TAG_SHARE
from segue.domains import Domain
from segue.storage import Ints, Mask
from segue.text import capitalised
from segue.vocabulary import Vocabulary, without_qualifier

OPENING = 1000  # characters of a text that count
INFOBOX = 30  # links. A page with no more than this links only to what it is

_GAP, _CAPITAL = b" ^"  # before a word. The second marks one that has a capital in mid-sentence
_PLAIN = bytes(ord(c.lower()) if c.isalnum() and c.isascii() else _GAP for c in map(chr, range(128)))
_PLAIN += bytes(range(128, 256))
_BREAK = "\n\n"  # no phrase runs across it
_ENSEMBLES = f"(?<=musical ){ENSEMBLE}".encode()
_TYPOGRAPHY = re.compile(rb"\xe2\x80.")  # dashes and curly quotes, in UTF-8


class Found(NamedTuple):
    rows: Mask
    is_name: bool  # prose mostly gives it a capital


class Texts:
    """Texts that can be searched for whole words, whatever their case, hyphens and plurals."""

    def __init__(self, texts: Iterable[str]) -> None:
        encoded = [f"{text}{_BREAK}".encode() for text in ("", *texts)]
        self._starts = np.cumsum([len(text) for text in encoded])
        joined = _TYPOGRAPHY.sub(b"   ", b"".join(encoded))
        self._plain = bytearray(joined.translate(_PLAIN))
        self._bytes, given = np.frombuffer(self._plain, np.uint8), np.frombuffer(joined, np.uint8)
        gaps = ((given >= ord("A")) & (given <= ord("Z"))).nonzero()[0] - 1
        is_within = (self._bytes[gaps] == _GAP) & ~np.isin(given[gaps - 1], list(b".\n|"))
        self._bytes[gaps[is_within]] = _CAPITAL

    def blank(self) -> Mask:
        return np.equal(np.diff(self._starts), len(_BREAK))

    def having(self, spellings: Sequence[str], *, any_case: bool = False) -> Found:
        """Capitals show a name, as in Western Front or, for a word mostly in lower case, in Chris Rock."""
        uses = [use.span() for pattern in _patterns(spellings) for use in pattern.finditer(self._plain)]
        starts, ends = np.array(uses, np.intp).reshape(-1, 2).T
        before = self._bytes[starts - 1]
        plain, capital = before == _GAP, before == _CAPITAL
        is_name = bool(capital.sum() > plain.sum())
        rows = np.zeros(len(self._starts) - 1, bool)
        counted = (
            plain | capital if any_case else (plain | capital & is_name) & (self._bytes[ends] != _CAPITAL)
        )
        rows[self._starts.searchsorted(starts[counted], side="right") - 1] = True
        return Found(rows, is_name)


@lru_cache(1024)
def _patterns(spellings: Sequence[str]) -> list[re.Pattern[bytes]]:
    """Each starts with plain letters, which is what makes a search quick."""
    forms = {form for text in spellings for form in (text.lower(), text.capitalize())}
    forms |= {f"{form[:-1]}ies" for form in forms if form.endswith("y")}
    phrases = {_spaced(form) for form in forms}
    return [
        re.compile(b"%b(?<!non.%b)(?=(?:e?s)?[ ^])(?! %b)%b" % (words, words, _ENSEMBLES, _unlike(words)))
        for words in phrases
        if words
    ]


def _spaced(phrase: str) -> bytes:
    return b"[ ^]".join(phrase.encode().translate(_PLAIN).split())


def _unlike(words: bytes) -> bytes:
    """The pattern that, after a genre's word, rules out its lookalikes."""
    phrases = (_spaced(phrase) for phrase, word in LOOKALIKES.items() if word.encode() == words)
    return b"".join(
        b"(?!%bs?[ ^])" % phrase.removeprefix(words) if phrase.startswith(words) else b"(?<!%b)" % phrase
        for phrase in phrases
    )


class Themes:
    """The words for some items of a domain: by default, for all."""

    def __init__(self, vocabulary: Vocabulary, domain: Domain, items: Ints | None = None) -> None:
        self._vocabulary, self._domain = vocabulary, domain
        self._items = np.arange(len(domain)) if items is None else items
        self._own = domain.own[self._items]

    def having(self, theme: str) -> Found:
        spellings = spellings_of(theme)
        found = self._prose.having(spellings)
        rows = found.rows[: len(self._items)]
        rows[self._categories.holders(found.rows[len(self._items) :])] = True
        for labels, texts in self._labels:
            rows[labels.holders(texts.having(spellings, any_case=True).rows)] = True
        return Found(rows, found.is_name)

    def common(self) -> Counter[str]:
        """The genres and tags that a filter might offer, with how many of the items have each."""
        from segue.matching.tags.tagger import why_filtered

        counts = Counter({genre: int(self.having(genre).rows.sum()) for genre in GENRES})
        for tag, count in zip(self._tags.names, np.bincount(self._tags.places).tolist(), strict=True):
            if count > 1 and not genre_named(tag) and not why_filtered(tag):
                counts[capitalised(tag)] += count
        return +counts

    @cached_property
    def _prose(self) -> Texts:
        """The items' texts, and then the names of their categories."""
        return Texts([*map(self._text, self._items.tolist(), self._own.tolist()), *self._categories.names])

    def _text(self, item: int, article: int) -> str:
        text = self._domain.texts[item][:OPENING]
        if article >= 0 and (summary := self._vocabulary.summary(article)):
            text += f"{_BREAK}{summary[:OPENING]}"
        # All That Jazz is not jazz for being called so.
        return text and text.replace(without_qualifier(self._domain.title(item)), " ")

    @cached_property
    def _categories(self) -> "_Labels":
        rows = (self._own >= 0).nonzero()[0]
        places, categories = self._vocabulary.categories.pairs(self._own[rows])
        return _Labels(rows[places], categories, self._vocabulary.category_names.__getitem__)

    @cached_property
    def _tags(self) -> "_Labels":
        rows, tags = self._domain.tags.pairs(self._items)
        _, first, uses = np.unique(rows << 32 | tags, return_index=True, return_counts=True)
        most = np.zeros(len(self._items), np.intp)
        np.maximum.at(most, rows[first], uses)
        kept = first[uses >= TAG_SHARE * most[rows[first]]]
        return _Labels(rows[kept], tags[kept], self._domain.tag_names.__getitem__)

    @cached_property
    def _labels(self) -> list[tuple["_Labels", Texts]]:
        return [(labels, Texts(labels.names)) for labels in (self._tags, self._infobox_subjects())]

    def _infobox_subjects(self) -> "_Labels":
        """In a domain of mostly wordless items, a brief page's links stand in for tags."""
        vocabulary, domain = self._vocabulary, self._domain
        rows = (self._own >= 0).nonzero()[0]
        articles, items = self._own[rows], self._items[rows]
        is_bare = (domain.tags.lengths(items) == 0) & (vocabulary.categories.lengths(articles) == 0)
        is_bare &= self._prose.blank()[rows]
        kept = (
            is_bare
            & (vocabulary.links_from.lengths(articles) <= INFOBOX)
            & (is_bare.sum() > len(self._items) / 2)
        )
        places, linked = vocabulary.links_from.pairs(articles[kept])

        def subject(article: int) -> str:
            name = without_qualifier(vocabulary.title(article))
            return name if name[1:].islower() else ""

        return _Labels(rows[kept][places], linked, subject)


class _Labels:
    """Tags or the like, each with the rows that hold it."""

    def __init__(self, rows: Ints, labels: Ints, name: Callable[[int], str]) -> None:
        distinct, self.places = np.unique(labels, return_inverse=True)
        self.names = list(map(name, distinct.tolist()))
        self._rows = rows

    def holders(self, wanted: Mask) -> Ints:
        return self._rows[wanted[self.places]]
