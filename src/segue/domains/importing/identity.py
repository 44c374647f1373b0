"""Which rows of the owner's table are one item, and which item an article belongs to.

Rows are one item if a `group` joins them, or if they have one article or address and nothing tells
them apart. Where different items were matched by name to one article, at most one match is right.
"""

import math
from typing import NamedTuple

import polars as pl

from segue.matching import is_same_person, parse_name
from segue.matching.names.parsing import title_key
from segue.vocabulary import fold

_CLEAR_LEAD = 3  # times as many ratings: Wikipedia gives a plain title to the best known of its namesakes
_ONE_PER_WORK = ("imdb", "musicbrainz", "wikidata")  # whereas each edition of a book has its own ISBN


class Listing(NamedTuple):
    """A row of the owner's table, and the article that it claims."""

    item: str
    title: str
    year: int
    creator: str
    ids: list[str]
    group: str
    address: str  # a bookmark's URL
    ratings: int
    found: str  # the article
    support: float  # for the claim, in the matcher's points. It is infinite for a given article
    section: str  # the redirect that it came by, if that leads to a section of the article


class _Group(list[Listing]):
    """The rows of one item."""

    @property
    def lead(self) -> Listing:
        """The one that speaks for it."""
        return self[0]

    @property
    def ratings(self) -> int:
        return sum(row.ratings for row in self)


_VERDICTS = pl.Schema(
    {
        "item": pl.String(),
        "lead": pl.String(),  # the row that speaks for its item
        "holds": pl.Boolean(),  # whether its item is the article's node
        "rival": pl.String(),  # the row of another item that has as good a claim, or better
        "akin": pl.Boolean(),  # whether the rival may be another edition or credit of the same work
    }
)


def identify(rows: pl.DataFrame) -> pl.DataFrame:
    """Add the columns of `_VERDICTS` to those of `Listing`. Most rows have nothing in common with another."""
    shared = (
        pl.col(name).is_not_null() & pl.col(name).is_duplicated() for name in ("found", "address", "group")
    )
    tangled = rows.filter(pl.any_horizontal(shared)).select(Listing._fields).fill_null("").fill_null(0)
    claims: dict[str, list[_Group]] = {}
    for item in _merge([Listing(*row) for row in tangled.iter_rows()]):
        claims.setdefault(item.lead.found, []).append(item)
    verdicts = []
    for article, items in claims.items():
        holder, rivals = _assign_article(
            article, [item for item in items if article and not item.lead.section]
        )
        for item in items:
            lead, rival = item.lead, rivals.get(item.lead.item)
            akin = rival is not None and not _contradict(lead, rival)
            verdicts += [(row.item, lead.item, item is holder, rival and rival.item, akin) for row in item]
    decided = pl.DataFrame(verdicts, _VERDICTS, orient="row")
    return rows.join(decided, on="item", how="left", maintain_order="left").with_columns(
        pl.col("lead").fill_null(pl.col("item")),
        pl.col("holds").fill_null(pl.col("found").is_not_null() & pl.col("section").is_null()),
    )


def _merge(listings: list[Listing]) -> list[_Group]:
    """A row that could be either of two items, such as a remake with no year, joins the more rated."""
    alike: dict[tuple[str, ...], list[_Group]] = {}
    for listing in sorted(listings, key=lambda row: (not row.found, -row.ratings, row.item)):
        by_article = listing.found and not listing.group
        if by_article:
            key = ("article", listing.found, _main_title(listing.title or listing.section or listing.found))
        else:
            key = ("given", listing.group, "" if listing.group else listing.address)
        items = alike.setdefault(key, [])
        for item in items:
            if not (by_article and any(_differ(listing, other) for other in item)):
                item.append(listing)
                break
        else:
            items.append(_Group([listing]))
    return [item for items in alike.values() for item in items]


def _assign_article(article: str, items: list[_Group]) -> tuple[_Group | None, dict[str, Listing]]:
    """The item that is the article, and the rival of each that loses it. A given article is never lost."""
    if len(items) < 2:
        return next(iter(items), None), {}

    def claim(item: _Group) -> tuple[float, bool]:
        has_its_title = _main_title(item.lead.title or article) == _main_title(article)
        return max(row.support for row in item), has_its_title

    best, second, *others = sorted(items, key=lambda item: (claim(item), item.ratings), reverse=True)
    by_name = [item for item in (second, *others) if math.inf not in claim(item)]
    rivals = {item.lead.item: best.lead for item in by_name}
    level = claim(best) == claim(second) and best.ratings <= _CLEAR_LEAD * second.ratings
    if level and second in by_name and _contradict(best.lead, second.lead):
        return None, rivals | {best.lead.item: second.lead}
    return best, rivals


def _contradict(one: Listing, other: Listing) -> bool:
    """Whether they are different works, as opposed to editions or credits of one."""
    if one.creator and other.creator:
        return not is_same_person(one.creator, other.creator)
    return bool(one.year and other.year and one.year != other.year)


def _differ(one: Listing, other: Listing) -> bool:
    """Whether anything tells apart two rows with one article and one main title."""
    return (
        _contradict(one, other)
        or bool(one.year and other.year and one.year != other.year)
        or _disjoint(_brackets(one.title), _brackets(other.title))
        or any(_disjoint(_ids(one, scheme), _ids(other, scheme)) for scheme in _ONE_PER_WORK)
    )


def _disjoint(some: set[str], others: set[str]) -> bool:
    """Nothing known is no difference."""
    return bool(some and others) and some.isdisjoint(others)


def _main_title(title: str) -> str:
    return title_key(parse_name(title).title)


def _brackets(title: str) -> set[str]:
    _, *others = parse_name(title).titles
    return set(map(fold, others))


def _ids(listing: Listing, scheme: str) -> set[str]:
    return {key for key in listing.ids if key.startswith(scheme)}
