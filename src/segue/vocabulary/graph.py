"""The vocabulary as it is read: memory-mapped, with articles known by number."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import marisa_trie
import numpy as np
from numpy.typing import NDArray

from segue.errors import SegueError
from segue.storage import Floats, Home, HomeLike, Ints, Part, Ragged, Snapshot, Strings
from segue.text import capitalised
from segue.vocabulary.annotations import LONGEST
from segue.vocabulary.names import NameIndex
from segue.vocabulary.numbering import Clicks, Pairs, none
from segue.vocabulary.qualifiers import Qualifiers
from segue.vocabulary.titles import clean_category, clean_title, fold

GENERIC_WEIGHT = 0.1
_ROWS_AT_ONCE = 50_000
_SAMPLED_TITLES = 80_000


def open_trie(data: NDArray[np.uint8]) -> Any:
    """A trie over bytes in memory. The caller keeps `data` alive."""
    return marisa_trie.Trie().map(data.data)


def summary_of(description: str, text: str) -> str:
    return f"{description.rstrip('.')}. {text}" if description and text else description or text


class Vocabulary:
    """Articles are numbered from 0 to `len(vocabulary)`. Every `Ragged` row here is sorted.

    `names` numbers articles first and redirects after them; `spelling` turns either into a title.
    """

    def __init__(self, part: Part) -> None:
        arrays = part.arrays
        self.part = part
        self.language: str = part.meta["language"]
        self.complete: bool = part.meta.get("complete", False)  # read from a dump
        self.links_from = Ragged.load("from", arrays)
        self.links_to = Ragged.load("to", arrays)
        self.category_names = Strings.load("category_names", arrays)  # sorted
        self.categories = Ragged.load("categories", arrays)  # by article
        self.members = Ragged.load("members", arrays)  # by category
        self.subcategories = Ragged.load("subcategories", arrays)
        self.disambiguation: NDArray[np.bool_] = arrays["disambiguation"]
        self.generic: NDArray[np.bool_] = arrays["generic"]
        self.wikidata: Ints = arrays["wikidata"]  # 42 for Q42, 0 for none
        self.names = NameIndex.load("names", arrays)
        self.redirect_targets: Ints = arrays["redirect_targets"]
        unrecorded = np.broadcast_to(False, len(self.redirect_targets))  # as by version 0.1
        self.to_section: NDArray[np.bool_] = arrays.get("to_section", unrecorded)  # by redirect
        self.views: Ints | None = arrays.get("views")  # by article, in one month
        self.link_clicks: Ints | None = arrays.get("clicks")  # beside `links_from.values`
        self.clickstream: str = part.meta.get("clickstream", "")  # the file that those two are from
        self.strings = {name: Strings.load(name, arrays) for name in LONGEST if f"{name}/text" in arrays}
        self.descriptions, self.texts = self.strings.get("descriptions"), self.strings.get("texts")
        self._titles = open_trie(arrays["titles"])
        self._redirects = open_trie(arrays["redirects"])

    @staticmethod
    def open(home: HomeLike = None) -> Vocabulary:
        """The vocabulary last imported into a home."""
        if (vocabulary := Home(home).read(stored_vocabulary)) is None:
            raise SegueError("There is no vocabulary yet.", "no-vocabulary")
        return vocabulary

    def __len__(self) -> int:
        return len(self._titles)

    def __reduce__(self) -> tuple[type[Vocabulary], tuple[Part]]:
        return type(self), (self.part,)

    def info(self) -> dict[str, int | str]:
        optional = {
            "texts": self.part.meta.get("texts"),
            "views": self.views is not None and self.views.sum(),
        }
        return {
            "articles": len(self),
            "links": len(self.links_from.values),
            "redirects": len(self.redirect_targets),
            "categories": len(self.category_names),
            **{name: int(count) for name, count in optional.items() if count},
            "language": self.language,
        }

    def require_language(self, language: str, source: str) -> None:
        if language != self.language:
            problem = f"The vocabulary's language is {self.language!r}, but that of {source} is {language!r}."
            raise SegueError(problem, "other-language")

    def title(self, article: int) -> str:
        title: str = self._titles.restore_key(article)
        return title

    def description(self, article: int) -> str:
        """The article's short description, such as `1994 film by Quentin Tarantino`, if it has one."""
        return "" if self.descriptions is None else self.descriptions[article]

    def text(self, article: int) -> str:
        """The article's opening paragraph, if it has one."""
        return "" if self.texts is None else self.texts[article]

    def summary(self, article: int) -> str:
        """The description and the text as one."""
        return summary_of(self.description(article), self.text(article))

    def kinds(self, article: int) -> list[str]:
        """What its infoboxes show it to be, such as `film`, where setup has listed that kind."""
        kinds = self.strings["kinds"][article] if "kinds" in self.strings else ""
        return kinds.split("|") if kinds else []

    @cached_property
    def qualifiers(self) -> Qualifiers:
        """Version 0.1 stored none, and there a sample of the articles with links stands for all."""
        if "qualifiers/numbers" in self.part.arrays:
            return Qualifiers.load("qualifiers", self.part.arrays)
        linking = self.links_from.lengths().nonzero()[0]
        sample = linking[:: len(linking) // _SAMPLED_TITLES + 1].tolist()
        return Qualifiers.of(len(self), zip(sample, map(self.title, sample), strict=True))

    def clicks(self, article: int) -> Ints | None:
        """How often readers followed each of `links_from[article]`, if a clickstream has been imported."""
        start, end = self.links_from.offsets[article : article + 2]
        return None if self.link_clicks is None else self.link_clicks[start:end]

    def followed_links(self) -> Clicks:
        if self.link_clicks is None:
            return Clicks(none(), none(), none())
        places = self.link_clicks.nonzero()[0]
        sources = np.arange(len(self), dtype=np.int32).repeat(
            np.diff(places.searchsorted(self.links_from.offsets))
        )
        return Clicks(sources, self.links_from.values[places], self.link_clicks[places])

    def spellings(self) -> Iterator[str]:
        """Every title and then every redirect, in the order of their numbers."""
        for trie in (self._titles, self._redirects):
            yield from map(trie.restore_key, range(len(trie)))

    def exact(self, title: str) -> int | None:
        """The article with exactly this title or redirect."""
        article: int | None = self._titles.get(title)
        if article is None and (redirect := self._redirects.get(title)) is not None:
            return int(self.redirect_targets[redirect])
        return article

    def find(self, text: str) -> int | None:
        """The article that Wikipedia would open for a title, redirect or URL."""
        if (article := self.exact(text)) is not None:
            return article
        title = clean_title(text)
        article = self.exact(title)
        return self.exact(capitalised(title)) if article is None else article

    def leads_to_section(self, text: str) -> bool:
        """Whether `find` reaches an article through a redirect to one of its sections.

        Such a name, as of a sequel or a band's member, is described there but is not the article's subject.
        """
        title = clean_title(text)
        for spelling in (text, title, capitalised(title)):
            if spelling in self._titles:
                return False
            if (redirect := self._redirects.get(spelling)) is not None:
                return bool(self.to_section[redirect])
        return False

    def spelling(self, number: int) -> str:
        """The title or redirect behind a number in `names`."""
        return self.title(number) if number < len(self) else self._redirects.restore_key(number - len(self))

    def article_of(self, number: int) -> int:
        """The article that a number in `names` leads to."""
        return number if number < len(self) else self.redirect_targets.item(number - len(self))

    def named(self, name: str) -> list[tuple[str, int]]:
        """Every title and redirect with this name, whatever its qualifier, each with its article."""
        return [(self.spelling(number), self.article_of(number)) for number in self.names.named(name)]

    def category(self, name: str) -> int | None:
        """A category's number, given its name in any case, with or without `Category:`."""
        name = clean_category(name)
        number = bisect_left(self.category_names, name)
        if number < len(self.category_names) and self.category_names[number] == name:
            return number
        return self._folded_categories.get(fold(name))

    def filed_under(self, category: int, depth: int) -> Ints:
        """The articles in a category and in `depth` levels of its subcategories, with repeats."""
        categories = level = np.array([category])
        for _ in range(depth):
            if not len(level := np.setdiff1d(self.subcategories.gather(level), categories)):
                break
            categories = np.concatenate([categories, level])
        return self.members.gather(categories)

    @cached_property
    def _folded_categories(self) -> dict[str, int]:
        return {fold(name): number for number, name in enumerate(self.category_names)}

    def links(self) -> Iterator[Pairs]:
        """Every link's source and target, in the stored order, a chunk at a time."""
        for start in range(0, len(self), _ROWS_AT_ONCE):
            rows = np.arange(start, min(start + _ROWS_AT_ONCE, len(self)))
            places, targets = self.links_from.pairs(rows)
            yield rows[places], targets

    def neighbours(self, article: int) -> Ints:
        """The articles linked to or from this one, sorted."""
        return np.union1d(self.links_from[article], self.links_to[article])

    def linked(self, article: int, other: int) -> bool:
        """Whether a link runs between two articles, in either direction."""
        return self.links_from.holds(article, other) or self.links_to.holds(article, other)

    def degree(self, articles: Ints) -> Ints:
        return self.links_from.lengths(articles) + self.links_to.lengths(articles)

    def information(self, articles: Ints) -> Floats:
        """How much it says that something is linked with each article.

        This is the surprise of meeting the article at the end of a link, log(1 + articles / (1 + degree)),
        so countries weigh little. Dates, lists, citation codes and disambiguation pages say little
        however rare they are, and keep a tenth of it.
        """
        surprise = np.log1p(len(self) / (1 + self.degree(articles)))
        return np.where(self.generic[articles], GENERIC_WEIGHT * surprise, surprise).astype(np.float32)


def stored_vocabulary(snapshot: Snapshot) -> Vocabulary | None:
    return Vocabulary(snapshot.open("vocabulary")) if "vocabulary" in snapshot else None
