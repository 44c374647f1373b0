"""From listed items to the articles that they are, and on to the items of a draft."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from segue.domains.domain import Item
from segue.domains.importing.identity import Listing, contradict, identify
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
        "found": pl.String(),  # the article, or empty
        "name": pl.String(),  # `Item.name`: the rows with one name are one item
        "leads": pl.Boolean(),  # whether the row speaks for its item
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
        pl.col("alias").fill_null(""),
    )
    return [
        Query(title, year, creator, article, tuple(ids), alias)
        for title, year, creator, article, ids, alias in rows.iter_rows()
    ]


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

    listings = _listings(items, kind, queries, matches)
    identify(listings)

    tag_articles: list[list[int]] = [[]] * len(matches)
    for place, (listing, match) in enumerate(zip(listings, matches, strict=True)):
        if rival := listing.rival:
            # Another edition or credit of one work is still described by that work's article.
            if match.node is not None and not contradict(listing, rival):
                tag_articles[place] = [match.node]
            reason = f"{rival.own_name} (item {rival.id}) fits {match.article} at least as well"
            matches[place] = Match(match.text, "doubtful", reason=reason, candidates=match.candidates)
    lacking = [place for place, match in enumerate(matches) if match.node is None and tagged[place]]
    if matcher:
        for place, tags in zip(lacking, items["tags"].gather(lacking).to_list(), strict=True):
            tag_articles[place] = tag_articles[place] or matcher.tagger.articles(tags)
    columns = {
        "status": ["unlinked" if m.article and m.node is None else m.status for m in matches],
        "found": ["" if listing.rival else listing.article for listing in listings],
        "name": [listing.name for listing in listings],
        "leads": [listing.leads for listing in listings],
        "reason": [match.reason for match in matches],
        "candidates": _lists([match.candidates for match in matches], pl.String()),
        "tag_articles": _lists(tag_articles, pl.Int32()),
    }
    return pl.DataFrame(columns, MATCHES)


def _listings(items: pl.DataFrame, kind: str, queries: list[Query], matches: list[Match]) -> list[Listing]:
    address = pl.col("url") if kind in _TAGGED_KINDS else pl.when(pl.col("url") == pl.col("item")).then("url")
    rows = items.select("item", "group", "ratings", "url", title_with_year(), address.alias("address"))
    listings = []
    for row, query, match in zip(rows.iter_rows(named=True), queries, matches, strict=True):
        article = _article(query, match)
        own_name = (
            (row["title"] or clean_title(query.article)) if article else (row["address"] or row["title"])
        )
        listing = Listing(
            id=row["item"],
            title=query.name,
            year=query.year,
            creator=query.creator,
            identifiers=query.ids,
            group=row["group"],
            address=row["address"],
            ratings=row["ratings"],
            own_name=own_name or row["url"] or row["item"],
            article=article,
            support=match.support,
            section=match.section,
        )
        listings.append(listing)
    return listings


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
    if by_tags and not query.article:
        return Match(query.name, "none", reason="described by its tags")
    return None


def _without_vocabulary(query: Query) -> Match:
    if query.article:
        return Match(query.name, "matched", clean_title(query.article), reason="given", support=math.inf)
    return Match(query.name, "none", reason="there is no vocabulary")


def _article(query: Query, match: Match) -> str:
    """The item's article. One that was given, and that the vocabulary cannot improve on, stays as it was."""
    if match.node is not None or query.article in ("", NO_ARTICLE):
        return match.article
    return clean_title(query.article) if ARTICLE_URL.match(query.article) else query.article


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


def merge_items(items: pl.DataFrame, matches: pl.DataFrame, kind: str) -> tuple[list[Item], Ints]:
    """The draft's items in order of name, and the place among them of each listed row."""
    rows = items.hstack(matches).with_columns(place=pl.col("name").rank("dense") - 1)
    merged = (
        rows.sort("leads", "ratings", descending=True, maintain_order=True)
        .group_by("name")
        .agg(
            pl.col("found", "title", "creator", "text").drop_nulls().first().fill_null(""),
            pl.col("year").drop_nulls().first().fill_null(0),
            pl.col("tags", "taggers", "tag_articles", "ids").explode().drop_nulls(),
            pl.concat_list("title", "alias").explode().drop_nulls().alias("titles"),
            "item",
        )
        .sort("name")
    )
    drafted = [_item(row, kind) for row in merged.iter_rows(named=True)]
    return drafted, rows["place"].cast(pl.Int32).to_numpy()


def _item(row: dict[str, Any], kind: str) -> Item:
    name, article = row["name"], row["found"] or row["name"]
    title = name if not row["title"] or ARTICLE_URL.match(row["title"]) else _clean(row["title"], kind)
    return Item(
        article,
        title="" if title == name else title,
        matched=bool(row["found"]),
        year=row["year"],
        creator=row["creator"],
        tags=row["tags"],
        taggers=row["taggers"],
        tag_articles=row["tag_articles"],
        text=row["text"],
        ids=row["item"],
        identifiers=row["ids"],
        aliases=[other for other in dict.fromkeys(row["titles"]) if other != title],
        own_name="" if name == article else name,
    )


def _clean(title: str, kind: str) -> str:
    """`Postman, The (Postino, Il) (1994)` as people write it: `The Postman (1994)`."""
    if kind == "film" and ") (" in title:
        parsed = parse_name(title)
        if parsed.year and len(parsed.titles) > 1:
            return f"{parsed.title} ({parsed.year})"
    main, bracket, rest = title.partition(" (")
    if ", " in main and not main.startswith(restored := parse_name(main).title):
        return restored + bracket + rest
    return title
