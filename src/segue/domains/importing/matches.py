"""From listed items to the articles that they are, and on to the items of a draft."""

import math
from pathlib import Path
from typing import Any

import polars as pl

from segue.domains.importing.identity import identify
from segue.domains.importing.items import NO_ARTICLE, title_with_year
from segue.domains.importing.report import MatchCounts
from segue.domains.item import Item
from segue.matching import Match, Matcher, Query, parse_name
from segue.storage import Home
from segue.vocabulary import Vocabulary, clean_title
from segue.vocabulary.titles import ARTICLE_URL

_CLAIMS = pl.Schema(
    {
        # `unlinked` is a given article that the vocabulary lacks.
        "status": pl.Enum(["matched", "unlinked", "doubtful", "none"]),
        **dict.fromkeys(("found", "reason", "candidates"), pl.String()),
        "node": pl.Int32(),
        "support": pl.Float64(),
        "section": pl.String(),
    }
)
_MATCHES = ("status", "found", "reason", "candidates", "name", "lead", "tag_articles")
_LISTS = pl.selectors.list()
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
    """For each row, the article `found`, and the `name` and `lead` row of its item."""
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

    claims = {
        "status": ["unlinked" if m.article and m.node is None else m.status for m in matches],
        "found": [article or None for article in map(_article, queries, matches)],
        "reason": [match.reason for match in matches],
        "candidates": [" | ".join(match.candidates) for match in matches],
        "node": [match.node for match in matches],
        "support": [match.support for match in matches],
        "section": [
            clean_title(query.article or query.name) if match.section else None
            for query, match in zip(queries, matches, strict=True)
        ],
    }
    is_address = pl.col("url") == pl.col("item") if kind not in _TAGGED_KINDS else pl.lit(True)
    rows = items.hstack(pl.DataFrame(claims, _CLAIMS)).with_columns(address=pl.when(is_address).then("url"))
    return _described(_named(_without_failed_claims(identify(rows))), matcher).select(_MATCHES)


def _without_failed_claims(rows: pl.DataFrame) -> pl.DataFrame:
    stands = pl.col("rival").is_null()
    return rows.with_columns(
        pl.when(stands).then("found"),
        pl.when(stands | pl.col("akin")).then("node"),
        pl.when(stands).then("status").otherwise(pl.lit("doubtful", _CLAIMS["status"])),
        reason=pl.coalesce(pl.format("the item {} fits {} at least as well", "rival", "found"), "reason"),
    )


def _named(rows: pl.DataFrame) -> pl.DataFrame:
    """An item is named after its article if it holds that, and else after itself. Namesakes get their ids."""
    address = pl.when(pl.col("found").is_null()).then("address")
    own = pl.coalesce(address, title_with_year(), "section", "found", "url", "item")
    names = rows.filter(pl.col("item") == pl.col("lead")).select(
        "lead", "holds", name=pl.when("holds").then("found").otherwise(own)
    )
    clashes = pl.col("name").is_duplicated() & ~pl.col("holds")
    while names["name"].is_duplicated().any():
        names = names.with_columns(
            name=pl.when(clashes).then(pl.format("{} [{}]", "name", "lead")).otherwise("name")
        )
    return rows.join(names.drop("holds"), on="lead", maintain_order="left")


def _described(rows: pl.DataFrame, matcher: Matcher | None) -> pl.DataFrame:
    """A row with no article has that of the work that it is akin to, or else those of its tags."""
    pairs = rows.filter("akin").select("item", "node").drop_nulls().rows()
    if matcher:
        tagged = rows.filter(pl.col("node").is_null(), pl.col("tags").list.len() > 0).select("item", "tags")
        pairs += [
            (item, article) for item, tags in tagged.rows() for article in matcher.tagger.articles(tags)
        ]
    flat = pl.DataFrame(pairs, {"item": pl.String, "tag_articles": pl.Int32}, orient="row")
    return rows.join(flat.group_by("item").agg("tag_articles"), on="item", how="left", maintain_order="left")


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


def merge_items(items: pl.DataFrame, matches: pl.DataFrame, kind: str) -> tuple[list[Item], pl.DataFrame]:
    """The draft's items in order of name; and the rows in the order of their ids, with `row` and `place`."""
    rows = (
        items.hstack(matches)
        .with_row_index("row")
        .with_columns(place=pl.col("name").rank("dense").cast(pl.Int32) - 1)
    )
    rows = rows.sort("place", pl.col("item") != pl.col("lead"), -pl.col("ratings"), maintain_order=True)
    merged = (
        rows.group_by("name")
        .agg(
            pl.col("found", "title", "creator", "text").drop_nulls().first().fill_null(""),
            pl.col("year").drop_nulls().first().fill_null(0),
            pl.col("tags", "taggers", "tag_articles", "ids").explode().drop_nulls(),
            pl.col("item", "alias").drop_nulls(),
            titles=pl.col("title").drop_nulls().slice(1),
        )
        .with_columns(pl.when(_LISTS.list.len() > 0).then(_LISTS))  # Python takes a null sooner than a list
        .sort("name")
    )
    drafted = [_item(row, kind) for row in merged.iter_rows(named=True)]
    return drafted, rows


def _item(row: dict[str, Any], kind: str) -> Item:
    name, article = row["name"], row["found"] or row["name"]
    title = name if not row["title"] or ARTICLE_URL.match(row["title"]) else _clean(row["title"], kind)
    titles = dict.fromkeys([row["title"], *(row["titles"] or ()), *(row["alias"] or ())])
    return Item(
        article,
        title="" if title == name else title,
        matched=bool(row["found"]),
        year=row["year"],
        creator=row["creator"],
        tags=tuple(row["tags"] or ()),  # unlike lists, these cost the garbage collector nothing
        taggers=tuple(row["taggers"] or ()),
        tag_articles=tuple(row["tag_articles"] or ()),
        text=row["text"],
        ids=tuple(row["item"]),
        identifiers=tuple(row["ids"] or ()),
        aliases=tuple(other for other in titles if other and other != title),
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
