"""Which rows of the owner's table are one item, and which item an article belongs to.

Rows are one item if a `group` joins them, or if they have one article or address and nothing tells
them apart. Where different items were matched by name to one article, at most one match is right.
"""

import math
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from segue.matching import parse_name
from segue.vocabulary import fold

_CLEAR_LEAD = 3  # times as many ratings: Wikipedia gives a plain title to the best known of its namesakes
_LEADING_ARTICLE = re.compile(r"(?i)^(?:the|an?) ")
_CREATORS = re.compile(r"[,;/&|]|\band\b")
_SUFFIX = re.compile(r",? [JS]r\b\.?")
_ONE_PER_WORK = ("imdb", "musicbrainz", "wikidata")  # whereas each edition of a book has its own ISBN


@dataclass(slots=True)
class Listing:
    """A row of the owner's table, and the article that it claims."""

    id: str
    title: str
    year: int
    creator: str
    identifiers: Sequence[str]
    group: str
    address: str  # a bookmark's URL
    ratings: int
    own_name: str  # what it is called if it is not its article's node
    article: str
    support: float  # for the claim, in the matcher's points. It is infinite for a given article
    section: bool  # whether it is only a section of the article

    # What `identify` finds.
    name: str = ""  # of its item, and of no other
    leads: bool = False  # whether it speaks for its item
    rival: "Listing | None" = None  # another item with as good a claim or better


Rows = list[Listing]
"""The rows of one item. The first speaks for it."""


def identify(listings: Sequence[Listing]) -> None:
    """Give each listing the name of its item, and note a rival on each whose claim fails."""
    items = _merge(listings)
    claims: dict[str, list[Rows]] = {}
    for item in items:
        if item[0].article:
            claims.setdefault(item[0].article, []).append(item)
    taken = set()
    for article, claimants in claims.items():
        if holder := _award(article, claimants):
            taken.add(article)
            _name(holder, article)
    unnamed = [item for item in items if not item[0].name]
    uses = Counter(item[0].own_name for item in unnamed)
    for item in unnamed:
        name = item[0].own_name
        _name(item, f"{name} [{item[0].id}]" if uses[name] > 1 or name in taken else name)


def _name(item: Rows, name: str) -> None:
    item[0].leads = True
    for listing in item:
        listing.name = name


def _merge(listings: Sequence[Listing]) -> list[Rows]:
    """A row that could be either of two items, such as a remake with no year, joins the more rated."""
    claims = Counter(listing.article for listing in listings)
    alike: dict[Hashable, list[Rows]] = {}
    for listing in sorted(listings, key=_speaking_order):
        by_article = listing.article and not listing.group
        if by_article and claims[listing.article] > 1:
            key: Hashable = (listing.article, _title_key(listing.title or _claimed_title(listing)))
        else:
            key = ("#group", listing.group) if listing.group else ("#own", listing.address or listing.id)
        items = alike.setdefault(key, [])
        for item in items:
            if not (by_article and any(_differ(listing, other) for other in item)):
                item.append(listing)
                break
        else:
            items.append([listing])
    return [item for items in alike.values() for item in items]


def _speaking_order(listing: Listing) -> tuple[bool, int, str]:
    """The most rated of an item's rows that have an article speaks for it."""
    return not listing.article, -listing.ratings, listing.id


def _claimed_title(listing: Listing) -> str:
    return listing.own_name if listing.section else listing.article


def _award(article: str, claimants: list[Rows]) -> Rows | None:
    """The item that is the article. Others share it if it was given to them, and else they lose it."""
    wholes = [item for item in claimants if not item[0].section]
    if len(wholes) < 2:
        return wholes[0] if wholes else None

    def claim(item: Rows) -> tuple[float, bool]:
        has_its_title = _title_key(item[0].title or article) == _title_key(article)
        return max(listing.support for listing in item), has_its_title

    def ratings(item: Rows) -> int:
        return sum(listing.ratings for listing in item)

    best, second, *_ = wholes = sorted(wholes, key=lambda item: (claim(item), ratings(item)), reverse=True)
    level = claim(best) == claim(second) and ratings(best) <= _CLEAR_LEAD * ratings(second)
    undecided = level and contradict(best[0], second[0])
    for item in wholes if undecided else wholes[1:]:
        if all(listing.support < math.inf for listing in item):
            for listing in item:
                listing.rival = second[0] if item is best else best[0]
    return None if best[0].rival else best


def contradict(one: Listing, other: Listing) -> bool:
    """Whether they are different works, as opposed to editions or credits of one."""
    if one.creator and other.creator:
        return _disjoint(_people(one.creator), _people(other.creator))
    return bool(one.year and other.year and one.year != other.year)


def _differ(one: Listing, other: Listing) -> bool:
    """Whether anything tells apart two rows with one article and one main title."""
    return (
        contradict(one, other)
        or bool(one.year and other.year and one.year != other.year)
        or _disjoint(_brackets(one.title), _brackets(other.title))
        or any(_disjoint(_ids(one, scheme), _ids(other, scheme)) for scheme in _ONE_PER_WORK)
    )


def _disjoint(some: set[str], others: set[str]) -> bool:
    """Nothing known is no difference."""
    return bool(some and others) and some.isdisjoint(others)


def _title_key(title: str) -> str:
    return fold(_LEADING_ARTICLE.sub("", parse_name(title).title))


def _brackets(title: str) -> set[str]:
    _, *others = parse_name(title).titles
    return set(map(fold, others))


def _people(creators: str) -> set[str]:
    """Initials and surnames, so that `Frank Herbert` is `Herbert, F.` and not `Brian Herbert`."""
    parts = _CREATORS.split(_SUFFIX.sub("", creators))
    names = map(str.split, [*parts, " ".join(reversed(parts))])
    return {fold(words[0][0] + words[-1]) for words in names if words}


def _ids(listing: Listing, scheme: str) -> set[str]:
    return {key for key in listing.identifiers if key.startswith(scheme)}
