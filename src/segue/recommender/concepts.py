"""What a name in `require` or `forbid` covers.

A genre or another theme goes by what an item is. A person, a place or a work goes by links. A category of
that name counts as well, and `Category:` means the category alone.
"""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from segue.describing.genres import GENRES, genre_named
from segue.describing.titles import theme_of
from segue.domains import Domain
from segue.errors import Note, SegueError
from segue.matching import Matcher, Strictness
from segue.recommender.themes import Themes
from segue.storage import Ints, Mask, top_indices
from segue.vocabulary.numbering import none

_CATEGORY_DEPTH = 2  # further down, Wikipedia's subcategories drift off the subject
_SHARE_OF_LINKED = 0.5  # items that must have a doubtful name in words, for it to be a theme
_NARROW = 10  # the most items that stand on a tag whose links still speak for them
_REMEMBERED = 128
_SAMPLE = 2000  # items whose themes are counted


class Coverage(NamedTuple):
    items: Mask
    words: str  # what to look for in the owner's tags, and in items that are new since the build
    note: Note | None = None


class ConceptReader:
    def __init__(self, domain: Domain, matcher: Matcher) -> None:
        self._domain, self._matcher, self._vocabulary = domain, matcher, matcher.vocabulary
        self._themes = Themes(self._vocabulary, domain)
        self.read = lru_cache(_REMEMBERED)(self._read)

    @cached_property
    def themes(self) -> list[str]:
        """The domain's genres and tags, commonest among its best-known items first."""
        fame = self._domain.likes + np.log1p(self._domain.views)
        common = Themes(self._vocabulary, self._domain, top_indices(fame, _SAMPLE)).common()
        return list(dict.fromkeys([*dict(common.most_common()), *GENRES]))

    @cached_property
    def has_owners_tags(self) -> bool:
        """Whether the column of tags is apart from the crowd's, so that a rarely used one still counts."""
        listings, all_tags = self._domain.listings, set(map(str.casefold, self._domain.tag_names))
        return "tags" in listings and len(listings.distinct("tags")) < len(all_tags)

    def _read(self, concept: str) -> Coverage:
        concept = concept.encode(errors="replace").decode().strip()
        category = self._vocabulary.category(concept)
        filed = none() if category is None else self._vocabulary.filed_under(category, _CATEGORY_DEPTH)
        listed = self._items_with(filed)
        if concept.lower().startswith("category:") and category is not None:
            return Coverage(listed, "")
        coverage = self._by_name(concept, is_category=category is not None)
        return coverage._replace(items=coverage.items | listed)

    def _by_name(self, concept: str, *, is_category: bool) -> Coverage:
        # Here, unlike in a profile, Jazz is the genre even if some album has that name.
        article = self._vocabulary.find(concept)
        title = concept if article is None else self._vocabulary.title(article)
        for name in (concept, theme_of(concept.lower().removesuffix("s")), theme_of(title)):
            if genre := genre_named(name):
                return Coverage(self._themes.having(genre).rows, genre)
        theme = "" if any(map(str.isdigit, title)) else theme_of(title)
        if article is not None and not theme:
            return Coverage(self._linked(article), title)

        found = self._themes.having(theme or concept)
        by_words = Coverage(found.rows, theme or concept)
        is_subject = article is not None and " " in title  # in sentence case, as Time travel is
        is_subgenre = is_subject and any(map(genre_named, title.split()))
        if (article is None and is_category) or is_subgenre or (is_subject and found.rows.any()):
            return by_words
        note = None
        if is_subject:
            text = f'Nothing in {self._domain.name} is described as "{concept}", so the filter goes by links.'
            note = Note(text, "filter-read", concept=concept)
        if article is None:
            match = self._matcher.match(concept, "", Strictness.FORGIVING)
            if match.node is None or match.node >= len(self._vocabulary):
                if found.rows.any():
                    return by_words
                problem = match if match.node is None else f'"{concept}" has no article'
                problem = f"A filter needs a genre, a tag, a category or an article, and {problem}."
                raise SegueError(problem, "unknown-filter", concept=concept)
            article, note = match.node, Note(f"In the filter, {match}.", "filter-read", concept=concept)
        # One word has a capital whether it is Vampire or Paris. A theme is used in lower case, and widely.
        linked = self._linked(article)
        if found.rows.sum() >= linked.sum() * _SHARE_OF_LINKED and found.rows.any() and not found.is_name:
            return by_words
        return Coverage(linked, self._vocabulary.title(article), note)

    def _linked(self, article: int) -> Mask:
        """Items that stand on a broad tag are not linked with all that the tag's article is."""
        neighbours = self._vocabulary.neighbours(article)
        return self._items_with(np.append(neighbours[~np.isin(neighbours, self._broad_tags)], article))

    @cached_property
    def _broad_tags(self) -> Ints:
        articles, holders = np.unique(self._domain.articles.values, return_counts=True)
        return articles[holders > _NARROW]

    def _items_with(self, articles: Ints) -> Mask:
        """Which items are, or are tagged with, one of these articles."""
        held = self._domain.articles
        hits = np.concatenate([[0], np.isin(held.values, articles).cumsum()])
        return np.diff(hits[held.offsets]) > 0
