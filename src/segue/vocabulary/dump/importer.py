"""From a dump's tables to a vocabulary. Only titles and lookup tables are held; links stream through."""

import logging
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from segue.storage import Home, HomeLike, Ints
from segue.vocabulary.dump.files import Dump
from segue.vocabulary.dump.lookups import IdLookup, TitleLookup
from segue.vocabulary.dump.sql import DumpError, SqlTable
from segue.vocabulary.graph import Vocabulary
from segue.vocabulary.numbering import Pairs, follow, joined, none, passes, renumber, resolved
from segue.vocabulary.writer import Pages, write_vocabulary

log = logging.getLogger(__name__)

_ARTICLES, _CATEGORIES = 0, 14  # namespaces
# How a link names its target: by an id in linktarget, or in older dumps by title. Some dumps have both.
_TARGETS = {"pagelinks": ("pl_target_id", "pl_title"), "categorylinks": ("cl_target_id", "cl_to")}


def import_dump(home: HomeLike, folder: str | os.PathLike[str]) -> Vocabulary:
    """Replace a home's vocabulary with the Wikipedia whose SQL dump is in a folder."""
    dump = Dump(Path(folder).expanduser())
    for table, (target_id, title) in _TARGETS.items():
        if table in dump and title not in dump[table].columns:
            if target_id not in dump[table].columns:
                raise dump[table].error(f"has no column {target_id}")
            dump.require("linktarget")
    with Home(home).edit() as edit:
        with edit.write("vocabulary") as part:
            write_vocabulary(part, *_read(dump))
        return Vocabulary(edit.open("vocabulary"))


def _read(dump: Dump) -> tuple[Pages, Iterator[Pairs]]:
    log.info("Reading pages and redirects")
    ordinary, categories = _read_pages(dump["page"])
    articles = _Articles(ordinary, dump["redirect"])
    del ordinary
    pages = articles.pages
    pages.language, pages.complete = dump.language, True
    hidden = _read_properties(dump["page_props"], pages, articles.by_page)
    article_targets, category_targets = _read_targets(dump, articles)
    if "categorylinks" in dump:
        log.info("Reading categories")
        visible = _Categories(dump["categorylinks"], categories, category_targets, hidden)
        visible.file(pages, articles.by_page)
    by_title = articles.by_title if "pl_title" in dump["pagelinks"].columns else None
    log.info("Indexing %s articles and %s redirects", f"{len(pages.titles):,}", f"{len(pages.redirects):,}")
    return pages, _read_links(dump["pagelinks"], articles.by_page, article_targets, by_title)


def _spaced(titles: pl.Series) -> pl.Series:
    return titles.str.replace_all("_", " ", literal=True)


def _read_pages(table: SqlTable) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The `id`, `title` and `redirect` flag of pages among the articles, and of categories' pages."""
    kept: dict[int, list[pl.DataFrame]] = {_ARTICLES: [], _CATEGORIES: []}
    for rows in table.batches("page_id", "page_namespace", "page_title", "page_is_redirect"):
        for namespace, batches in kept.items():
            inside = rows.filter(page_namespace=namespace)
            title, redirect = _spaced(inside["page_title"]), inside["page_is_redirect"] != 0
            batches.append(pl.DataFrame({"id": inside["page_id"], "title": title, "redirect": redirect}))
    if all(batch["redirect"].all() for batch in kept[_ARTICLES]):
        raise table.error("holds no articles")
    return pl.concat(kept[_ARTICLES], rechunk=True), pl.concat(kept[_CATEGORIES])


class _Articles:
    """The articles, numbered, and the ways that other tables refer to them."""

    def __init__(self, pages: pl.DataFrame, redirects: SqlTable) -> None:
        titles, ids = pages["title"], pages["id"].to_numpy()
        self._place = TitleLookup(titles)
        first = self._place(titles)  # a page that was moved during the dump can be in it twice
        own = np.arange(len(pages), dtype=np.int32)
        is_redirect = pages["redirect"].to_numpy()
        step = np.where(is_redirect, -1, own)
        place_by_id = IdLookup([(ids, np.where(is_redirect, own, -1))])
        to_section = np.zeros(len(pages) + 1, bool)  # the last is for pages that are not found
        for rows in _local_redirects(redirects):
            if "rd_fragment" in rows:
                to_section[place_by_id(rows["rd_from"].filter(rows["rd_fragment"] != ""))] = True
            sources, targets = resolved(place_by_id(rows["rd_from"]), self._place(_spaced(rows["rd_title"])))
            step[sources[sources != targets]] = targets[sources != targets]
        del place_by_id

        is_article = ~is_redirect & (first == own)
        self._article = np.append(renumber(is_article)[follow(step)], np.int32(-1))
        self.by_page = IdLookup([(ids, np.where(is_redirect, -1, self._article[first]))])
        working = is_redirect & (first == own) & (self._article[:-1] >= 0)
        self.pages = Pages(titles.filter(is_article), titles.filter(working), self._article[:-1][working])
        self.pages.to_section = passes(step, to_section[:-1])[working].nonzero()[0]

    def by_title(self, titles: pl.Series) -> Ints:
        """The article that each title, as the dump spells it, leads to."""
        return self._article[self._place(_spaced(titles))]


def _local_redirects(table: SqlTable) -> Iterator[pl.DataFrame]:
    """Redirects to articles. One that points at another wiki claims their namespace too."""
    interwiki, fragment = _present(table, ("rd_interwiki",)), _present(table, ("rd_fragment",))
    for rows in table.batches("rd_from", "rd_namespace", "rd_title", *interwiki, *fragment):
        yield rows.filter(*(pl.col(name) == "" for name in interwiki), rd_namespace=_ARTICLES)


def _read_properties(table: SqlTable, pages: Pages, article: IdLookup) -> Ints:
    """Note disambiguation pages and Wikidata ids, and return the page ids of hidden categories."""
    disambiguation, hidden, wikidata = [none()], [none()], []
    for rows in table.batches("pp_page", "pp_propname", "pp_value"):
        flagged = article(rows.filter(pp_propname="disambiguation")["pp_page"])
        disambiguation.append(flagged[flagged >= 0])
        hidden.append(rows.filter(pp_propname="hiddencat")["pp_page"].to_numpy())
        items = rows.filter(pp_propname="wikibase_item")
        ids = items["pp_value"].str.strip_prefix("Q").cast(pl.Int32, strict=False).fill_null(-1)
        wikidata.append(resolved(article(items["pp_page"]), ids.to_numpy()))
    pages.disambiguation, pages.wikidata = np.concatenate(disambiguation), joined(wikidata)
    return np.concatenate(hidden)


def _read_targets(dump: Dump, articles: _Articles) -> tuple[IdLookup, pl.DataFrame]:
    """The article behind each link target's id, and the `id` and `title` of targets that are categories."""
    categories = [pl.DataFrame(schema={"id": pl.Int64, "title": pl.String})]

    def targets() -> Iterator[Pairs]:
        log.info("Reading link targets")
        for rows in dump["linktarget"].batches("lt_id", "lt_namespace", "lt_title"):
            named = rows.filter(lt_namespace=_CATEGORIES)
            categories.append(pl.DataFrame({"id": named["lt_id"], "title": _spaced(named["lt_title"])}))
            rows = rows.filter(lt_namespace=_ARTICLES)
            yield rows["lt_id"].to_numpy(), articles.by_title(rows["lt_title"])

    return IdLookup(targets() if "linktarget" in dump else ()), pl.concat(categories)


class _Categories:
    """Every category that is not hidden, whether or not it has a page of its own."""

    def __init__(self, table: SqlTable, pages: pl.DataFrame, targets: pl.DataFrame, hidden: Ints) -> None:
        self._table = table
        names = [pages["title"], targets["title"]]
        if "cl_to" in table.columns:
            names += [_spaced(rows["cl_to"].unique()) for rows in table.batches("cl_to")]
        concealed = pages["title"].filter(np.isin(pages["id"].to_numpy(), hidden))
        distinct = pl.concat(names).unique()
        self._names = distinct.filter(~distinct.is_in(concealed.implode()) & (distinct != ""))
        self._by_title = TitleLookup(self._names)
        self._by_page, self._by_target = (
            IdLookup([(frame["id"].to_numpy(), self._by_title(frame["title"]))]) for frame in (pages, targets)
        )

    def file(self, pages: Pages, article: IdLookup) -> None:
        """Give `pages` the categories that hold an article or belong to the tree of categories."""
        memberships, subcategories = [], []
        for rows in self._table.batches("cl_from", *_present(self._table, _TARGETS["categorylinks"])):
            category = _targets(rows, _TARGETS["categorylinks"], self._by_target, self._named)
            memberships.append(resolved(article(rows["cl_from"]), category))
            subcategories.append(resolved(category, self._by_page(rows["cl_from"])))
        (members, categories), (parents, children) = joined(memberships), joined(subcategories)
        del memberships
        used = np.zeros(len(self._names), bool)
        used[categories] = used[parents] = used[children] = True
        place = renumber(used)
        pages.category_names = self._names.filter(used)
        pages.categories = members, place[categories]
        pages.subcategories = place[parents], place[children]

    def _named(self, titles: pl.Series) -> Ints:
        return self._by_title(_spaced(titles))


def _present(table: SqlTable, names: tuple[str, ...]) -> list[str]:
    return [name for name in names if name in table.columns]


def _targets(
    rows: pl.DataFrame,
    columns: tuple[str, str],
    by_id: IdLookup,
    by_title: Callable[[pl.Series], Ints] | None,
) -> Ints:
    """What each row points at: by id where that leads somewhere, and otherwise by title."""
    target_id, title = columns
    found = by_id(rows[target_id]) if target_id in rows else np.full(len(rows), -1, np.int32)
    if by_title is not None and title in rows:
        found[found < 0] = by_title(rows[title].filter(found < 0))
    return found


def _read_links(
    table: SqlTable, by_page: IdLookup, by_id: IdLookup, by_title: Callable[[pl.Series], Ints] | None
) -> Iterator[Pairs]:
    log.info("Reading links")
    count = 0
    columns = _TARGETS["pagelinks"]
    for rows in table.batches("pl_from", *_present(table, (*columns, "pl_namespace"))):
        if by_title is not None:
            rows = rows.filter(pl_namespace=_ARTICLES)
        sources, targets = resolved(by_page(rows["pl_from"]), _targets(rows, columns, by_id, by_title))
        count += int(np.count_nonzero(sources != targets))
        yield sources, targets
    if not count:
        raise DumpError(
            f"{table.path} holds no link between two articles. "
            "Check that it and the page and linktarget tables are whole and come from one dump."
        )
    log.info("Sorting %s links", f"{count:,}")
