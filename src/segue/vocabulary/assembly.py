"""Putting a vocabulary together from pieces that name pages by title: tables, and the API's replies."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import polars as pl
from numpy.typing import NDArray

from segue.errors import SegueError
from segue.storage import Home, HomeLike, Ints
from segue.vocabulary.annotations import Annotations
from segue.vocabulary.columns import column, unpacked
from segue.vocabulary.graph import Vocabulary, stored_vocabulary
from segue.vocabulary.numbering import Clicks, Pairs, follow, joined, none, passes, renumber, resolved
from segue.vocabulary.register import TitleRegister
from segue.vocabulary.titles import clean_category, clean_title
from segue.vocabulary.writer import Pages, write_annotated, write_vocabulary

log = logging.getLogger(__name__)

_CATEGORY = "Category:"
_MAY_NEED_CLEANING = r"[^ -~]|[_/]|^ | $"
_SECTION = r"^([^#]+)#.+"


class Assembly:
    """Numbers each title as it arrives, and works out what is an article only when asked to `save`.

    An article is a title that is added as one, or is in a link, or ends a chain of redirects, unless it
    is a redirect or a category. A link to `Category:X`, as DBpedia has them, is a membership of X.
    """

    def __init__(self, language: str = "en") -> None:
        self._language = language
        self._register = TitleRegister()
        self._number = self._register.number
        self._articles: list[Ints] = []
        self._viewed: list[Ints] = []  # articles, unless an older vocabulary has them as redirects
        self._disambiguation: list[Ints] = []
        self._wikidata: list[Pairs] = []
        self._links: list[Pairs] = []
        self._redirects: list[Pairs] = []
        self._to_section: list[NDArray[np.bool_]] = [np.empty(0, bool)]  # a flag for each of `_redirects`
        self._memberships: list[Pairs] = []
        self._annotator = _Annotator()

    def add_articles(
        self, titles: Iterable[str], *, disambiguation: NDArray[np.bool_], wikidata: Ints
    ) -> Ints:
        numbers = self._number(titles)
        self._articles.append(numbers)
        self._disambiguation.append(numbers[disambiguation])
        self._wikidata.append((numbers[wikidata > 0], wikidata[wikidata > 0]))
        return numbers

    def add_links(self, sources: Iterable[str], targets: Iterable[str]) -> None:
        self._links.append((self._number(sources), self._number(targets)))

    def add_texts(self, articles: Iterable[str], **strings: Iterable[str]) -> None:
        """Articles with any of their `descriptions`, `texts` and `kinds`. Of a title's, the first counts."""
        self._articles.append(numbers := self._number(articles))
        for name, given in strings.items():
            self._annotator.add_strings(name, numbers, given)

    def add_counts(self, articles: Iterable[str], views: Ints, clicks: Clicks, clickstream: str) -> None:
        """Articles with their views, and the links among them that were followed."""
        self._viewed.append(numbers := self._number(articles))
        clicks = clicks.renumbered(numbers)
        self._links.append((clicks.sources, clicks.targets))
        self._annotator.add_counts((numbers, views), clicks, clickstream)

    def add_redirects(self, sources: Iterable[str], targets: Iterable[str]) -> None:
        """A target may name a section, as `Article#Section`. Of a title's targets, the first counts."""
        targets = column(targets)
        self._redirects.append((self._number(sources), self._number(targets.str.replace(_SECTION, "$1"))))
        self._to_section.append(targets.str.contains(_SECTION).to_numpy())

    def add_categories(self, articles: Iterable[str], categories: Iterable[str]) -> None:
        self._memberships.append((self._number(articles), self._number_categories(categories)))

    def add_subcategories(self, parents: Iterable[str], children: Iterable[str]) -> None:
        self._memberships.append((self._number_categories(children), self._number_categories(parents)))

    def _add_older(self, stored: Vocabulary) -> Ints:
        """Take in all of a vocabulary but its links, and return its articles' numbers here."""
        spellings = column(stored.spellings())
        articles = self.add_articles(
            spellings[: len(stored)], disambiguation=stored.disambiguation, wikidata=stored.wikidata
        )
        sources, targets = self._number(spellings[len(stored) :]), articles[stored.redirect_targets]
        settled = np.concatenate([*self._articles, *(given for given, _ in self._redirects)])
        still = ~np.isin(sources, settled)
        self._redirects.append((sources[still], targets[still]))
        self._to_section.append(stored.to_section[still])
        categories = self._number_categories(stored.category_names)
        for members, owners in ((stored.members, articles), (stored.subcategories, categories)):
            self._memberships.append((owners[members.values], categories.repeat(members.lengths())))
        self._annotator.add_older(stored, articles)
        return articles

    def save(self, home: HomeLike, *, replace: bool = False, whole_stays: bool = False) -> Vocabulary:
        """Add all this to a home's vocabulary, or `replace` that.

        With `whole_stays`, a whole Wikipedia keeps its graph as it is, and gains only texts and counts.
        """
        with Home(home).edit() as edit:
            older = None if replace else stored_vocabulary(edit)
            if older is not None:
                older.require_language(self._language, "what is added")
            with edit.write("vocabulary") as part:
                if older is not None and older.complete and whole_stays:
                    write_annotated(part, older, self._annotations_of(older))
                else:
                    write_vocabulary(part, *self._finish(older))
            return Vocabulary(edit.open("vocabulary"))

    def _annotations_of(self, stored: Vocabulary) -> Annotations:
        titles, spelled = self._cleaned_titles()
        own = np.arange(len(stored), dtype=np.int32)
        self._annotator.add_older(stored, own + len(titles))  # its articles are numbered after the titles
        found = (-1 if (number := stored.exact(title)) is None else number for title in titles)
        article = np.append(np.fromiter(found, np.int32, len(titles))[spelled], own)
        direct = np.zeros(len(article), bool)
        return self._annotator.finish(len(stored), article, direct, direct)

    def _finish(self, older: Vocabulary | None) -> tuple[Pages, Iterator[Pairs]]:
        """What to write: all that was added and, where that does not contradict it, an `older` vocabulary."""
        older_links = () if older is None else _links_of(older, self._add_older(older))
        titles, spelled = self._cleaned_titles()
        step, to_section = self._redirect_steps(titles, spelled)
        ends = follow(step)
        redirected = step != np.arange(len(titles))
        _report("redirects that loop", titles.filter(redirected & (ends < 0)))

        mentioned = np.zeros(len(titles) + 1, bool)
        page = ends[spelled]  # what each title, as it was given, stands for
        for numbers in chain(self._articles, self._viewed, *self._links, *self._redirects):
            mentioned[page[numbers]] = True
        is_category = titles.str.starts_with(_CATEGORY).to_numpy()
        is_article = mentioned[:-1] & ~is_category & (titles != "").to_numpy()
        if not is_article.any():
            raise SegueError("That leaves no articles at all. Check that the titles are those of articles.")
        article = renumber(is_article)[page]
        redirects = (redirected & (article >= 0)).nonzero()[0]
        # A title that has since become a redirect does not pass its flags on to its target.
        itself = np.where(redirected[spelled], -1, article)
        flagged = itself[np.concatenate([none(), *self._disambiguation])]
        owners, ids = joined(reversed(self._wikidata))

        to_section = passes(step, to_section)
        size = int(np.count_nonzero(is_article))
        annotations = self._annotator.finish(size, article, redirected[spelled], to_section[spelled])

        pages = Pages(
            titles.filter(is_article),
            redirects=titles.gather(redirects),
            redirect_targets=article[redirects],
            to_section=to_section[redirects].nonzero()[0],
            disambiguation=flagged[flagged >= 0],
            wikidata=resolved(itself[owners], ids),
            language=self._language,
            complete=older is not None and older.complete,
            **vars(annotations),
        )
        self._file_in_categories(pages, titles, article, np.where(is_category[page], page, -1))
        return pages, (resolved(article[s], article[t]) for s, t in chain(self._links, older_links))

    def _number_categories(self, names: Iterable[str]) -> Ints:
        given = column(names)
        distinct = given.unique()
        cleaned = column(_CATEGORY + clean_category(name) for name in distinct)
        return self._number(given.replace(distinct, cleaned))

    def _cleaned_titles(self) -> tuple[pl.Series, Ints]:
        """Every title by number, and the number of its proper spelling."""
        given = self._register.titles
        doubtful = given.str.contains(_MAY_NEED_CLEANING).arg_true().to_numpy()
        cleaned = self._number(map(clean_title, given.gather(doubtful)))
        titles = self._register.titles.rechunk()
        spelled = np.arange(len(titles), dtype=np.int32)
        spelled[doubtful] = cleaned
        return titles, spelled

    def _redirect_steps(self, titles: pl.Series, spelled: Ints) -> tuple[Ints, NDArray[np.bool_]]:
        """For each title, the next on its chain of redirects, and whether that step is to a section."""
        sources, targets = (spelled[side] for side in joined(self._redirects))
        moves = sources != targets
        sources, targets = sources[moves], targets[moves]
        _, first = np.unique(sources, return_index=True)
        step = np.arange(len(titles), dtype=np.int32)
        step[sources[first]] = targets[first]
        _report("later targets of a redirect that has one", titles.gather(sources[step[sources] != targets]))
        to_section = np.zeros(len(titles), bool)
        to_section[sources[first]] = np.concatenate(self._to_section)[moves][first]
        return step, to_section

    def _file_in_categories(self, pages: Pages, titles: pl.Series, article: Ints, category: Ints) -> None:
        """`article` and `category` tell, for each title, its place in `pages` or in `titles`."""
        linked = ((s[category[t] >= 0], t[category[t] >= 0]) for s, t in self._links)
        members, parents = joined([*self._memberships, *linked])
        members, parents = resolved(members, category[parents])
        unknown = (article[members] < 0) & (category[members] < 0)
        _report("category rows whose article is in no link or redirect", titles.gather(members[unknown]))
        used = np.zeros(len(titles) + 1, bool)
        used[parents[~unknown]] = used[category[members]] = True
        place = renumber(used[:-1])
        pages.category_names = titles.filter(used[:-1]).str.strip_prefix(_CATEGORY)
        pages.categories = resolved(article[members], place[parents])
        pages.subcategories = resolved(place[parents], place[category[members]])


class _Annotator:
    """Texts and counts under numbered titles. What is added first counts, so an older vocabulary is last."""

    def __init__(self) -> None:
        self._strings: dict[str, list[pl.DataFrame]] = defaultdict(list)
        self._views: Pairs | None = None
        self._clicks: Clicks | None = None
        self._clickstream = ""

    def add_strings(self, name: str, titles: Ints, strings: Iterable[str]) -> None:
        rows = pl.DataFrame({"title": titles.astype(np.int32), "text": column(strings)})
        self._strings[name].append(rows.filter(pl.col("text") != ""))

    def add_counts(self, views: Pairs, clicks: Clicks | None, clickstream: str) -> None:
        if self._views is None:  # two months are never mixed
            self._views, self._clicks, self._clickstream = views, clicks, clickstream

    def add_older(self, stored: Vocabulary, titles: Ints) -> None:
        """`titles` are the numbers here of its articles."""
        for name, strings in stored.strings.items():
            articles, texts = unpacked(strings)
            self.add_strings(name, titles[articles], texts)
        if stored.views is not None and self._views is None:
            clicks = None if stored.link_clicks is None else stored.followed_links().renumbered(titles)
            self.add_counts((titles, stored.views), clicks, stored.clickstream)

    def finish(
        self, size: int, article: Ints, is_redirect: NDArray[np.bool_], to_section: NDArray[np.bool_]
    ) -> Annotations:
        """For `size` articles, given the one that each title leads to, and how.

        A redirect's text serves an article that has none, unless the redirect names only a part of it.
        """
        annotations = Annotations(clickstream=self._clickstream)
        for name, batches in self._strings.items():
            rows = pl.concat(batches)
            titles = rows["title"].to_numpy()
            rows = rows.with_columns(article=article[titles], second=is_redirect[titles])
            rows = rows.filter(pl.col("article") >= 0, ~to_section[titles])
            rows = rows.sort("second", maintain_order=True).unique("article", keep="first")
            if rows.height:
                annotations.strings[name] = rows["article"].to_numpy(), rows["text"]
        if self._views is not None:
            titles, views = self._views
            annotations.views = np.bincount(*resolved(article[titles], views), size).astype(np.int64)
        if self._clicks is not None:
            annotations.clicks = self._clicks.renumbered(article)
        return annotations


def _links_of(stored: Vocabulary, numbers: Ints) -> Iterator[Pairs]:
    return ((numbers[sources], numbers[targets]) for sources, targets in stored.links())


def _report(what: str, titles: pl.Series) -> None:
    if len(titles):
        log.warning("Left out %s: %s, such as %r.", what, f"{len(titles):,}", titles[0])
