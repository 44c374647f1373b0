"""From listed items to the articles that they are, and on to the items of a draft."""

from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl

from segue.domains.domain import Item
from segue.domains.importing.items import NO_ARTICLE, title_with_year
from segue.domains.importing.report import MatchCounts
from segue.matching import Match, Matcher, Query, parse_name
from segue.storage import Home, Ints
from segue.vocabulary import Vocabulary, clean_title
from segue.vocabulary.titles import ARTICLE_URL

MATCHES = pl.Schema(
    {
        # `unlinked` is a given article that the vocabulary lacks.
        "status": pl.Enum(["matched", "unlinked", "doubtful", "none"]),
        "name": pl.String(),  # `Item.article`: listed items with one name merge
        "reason": pl.String(),
        "candidates": pl.List(pl.String),
        "tag_articles": pl.List(pl.Int32),
    }
)
_TAGGED_KINDS = ("tag", "bookmark", "link", "url", "page")  # whose titles are not the names of articles


def queries_of(items: pl.DataFrame) -> list[Query]:
    rows = items.select(
        pl.col("title").fill_null(""),
        pl.col("year").fill_null(0),
        pl.col("creator").fill_null(""),
        pl.coalesce("correction", "article", pl.lit("")),
        "ids",
    )
    return [Query(title, year, by, article, tuple(ids)) for title, year, by, article, ids in rows.iter_rows()]


def match_items(
    items: pl.DataFrame, kind: str, vocabulary: Vocabulary | None, *, home: Home, wordnet: Path | None
) -> pl.DataFrame:
    """A row of `MATCHES` for each item."""
    queries = queries_of(items)
    tagged = (items["tags"].list.len() > 0).to_list()
    addressed = items["item"].str.contains("^https?://").to_list()
    settled = [
        _settle(query, by_tags=has_tags and (kind in _TAGGED_KINDS or is_address))
        for query, has_tags, is_address in zip(queries, tagged, addressed, strict=True)
    ]
    asked = [query for query, match in zip(queries, settled, strict=True) if match is None]
    matcher = Matcher(vocabulary, home=home, wordnet=wordnet) if vocabulary else None
    answers = iter(matcher.match_all(asked, kind) if matcher else map(_without_vocabulary, asked))
    matches = [match or next(answers) for match in settled]

    tag_articles: list[list[int]] = [[]] * len(matches)
    lacking = [place for place, match in enumerate(matches) if match.node is None and tagged[place]]
    if matcher:
        for place, tags in zip(lacking, items["tags"].gather(lacking).to_list(), strict=True):
            tag_articles[place] = matcher.tagger.articles(tags)
    columns = {
        "status": ["unlinked" if m.article and m.node is None else m.status for m in matches],
        "name": _names(items, kind, list(map(_article, queries, matches))),
        "reason": [match.reason for match in matches],
        "candidates": _lists([match.candidates for match in matches], pl.String()),
        "tag_articles": _lists(tag_articles, pl.Int32()),
    }
    return pl.DataFrame(columns, MATCHES)


def _lists(rows: list[tuple[str, ...]] | list[list[int]], inner: pl.DataType) -> pl.Series:
    """A column of lists, built flat: Polars is slow to take many small Python lists."""
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    owners = np.arange(len(rows)).repeat(lengths)
    flat = pl.DataFrame({"row": owners, "value": pl.Series([v for row in rows for v in row], dtype=inner)})
    every = pl.DataFrame({"row": np.arange(len(rows))})
    grouped = every.join(flat.group_by("row").agg("value"), on="row", how="left", maintain_order="left")
    return grouped["value"].fill_null([])


def _settle(query: Query, *, by_tags: bool) -> Match | None:
    """The answer for an item that is not to be looked up."""
    if query.article == NO_ARTICLE:
        return Match(query.name, "none", reason="corrected to have no article")
    if query.article.startswith(("http://", "https://")) and not ARTICLE_URL.match(query.article):
        return Match(query.name, "none", reason="not a Wikipedia address")
    return (
        Match(query.name, "none", reason="described by its tags") if by_tags and not query.article else None
    )


def _without_vocabulary(query: Query) -> Match:
    if query.article:
        return Match(query.name, "matched", clean_title(query.article), reason="given")
    return Match(query.name, "none", reason="there is no vocabulary")


def _article(query: Query, match: Match) -> str:
    """The item's article. One that was given, and that the vocabulary cannot improve on, stays as it was."""
    if match.node is not None or query.article in ("", NO_ARTICLE):
        return match.article
    return clean_title(query.article) if ARTICLE_URL.match(query.article) else query.article


def _names(items: pl.DataFrame, kind: str, articles: list[str]) -> list[str]:
    """Name the items with no article so that they merge only if they have one address."""
    address = pl.col("url") if kind in _TAGGED_KINDS else pl.when(pl.col("url") == pl.col("item")).then("url")
    own = items.select("item", address.alias("address"), name=pl.coalesce(title_with_year(), "url", "item"))
    names, taken = list(articles), set(articles)
    lacking = [place for place, article in enumerate(articles) if not article]
    rows = own[lacking].rows() if lacking else []
    uses = Counter(name for _, _, name in rows)
    for place, (item, url, name) in zip(lacking, rows, strict=True):
        names[place] = url or (f"{name} [{item}]" if uses[name] > 1 or name in taken else name)
    return names


def count_matches(matches: pl.DataFrame) -> MatchCounts:
    status = dict(matches["status"].value_counts().rows())
    return MatchCounts(
        items=matches.height,
        matched=status.get("matched", 0),
        unlinked=status.get("unlinked", 0),
        doubtful=status.get("doubtful", 0),
        unmatched=status.get("none", 0),
        by_tags=int((matches["tag_articles"].list.len() > 0).sum()),
        merged=matches.height - matches["name"].n_unique(),
    )


def merge_items(items: pl.DataFrame, matches: pl.DataFrame) -> tuple[list[Item], Ints]:
    """The draft's items in order of name, and the place among them of each listed item."""
    rows = items.hstack(matches).with_columns(place=pl.col("name").rank("dense") - 1)
    merged = (
        rows.sort("ratings", descending=True, maintain_order=True)  # the most rated speaks for its group
        .group_by("name")
        .agg(
            pl.col("title", "creator", "text").drop_nulls().first().fill_null(""),
            pl.col("year").drop_nulls().first().fill_null(0),
            pl.col("status").is_in(["matched", "unlinked"]).any(),
            pl.col("tags", "tag_articles").explode().drop_nulls(),
            "item",
            pl.col("ids").explode().drop_nulls(),
        )
        .sort("name")
    )
    drafted = [
        Item(name, _display(title, name), matched, year, creator, tags, tag_articles, text, ids, others)
        for name, title, creator, text, year, matched, tags, tag_articles, ids, others in merged.iter_rows()
    ]
    return drafted, rows["place"].cast(pl.Int32).to_numpy()


def _display(title: str, name: str) -> str:
    """The catalogue's own title, except that `Matrix, The (1999)` becomes `The Matrix (1999)`."""
    if title != name and ", " in title:
        parsed = parse_name(title)
        if not title.startswith(parsed.title):
            title = f"{parsed.title} ({parsed.year})" if parsed.year else parsed.title
    return "" if title == name or ARTICLE_URL.match(title) else title
