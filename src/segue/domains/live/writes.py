"""What may be written to the live store, checked in one way for Python, the command line and HTTP."""

import math
import re
import time
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime
from itertools import islice
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from segue.domains.fields import SEPARATOR, Cell, amount, value_of
from segue.domains.listings import Changes, Listings
from segue.domains.live.feed import Feed
from segue.domains.live.store import NewEvent
from segue.domains.ratings import LARGEST_RATING, off_scale
from segue.errors import SegueError, UnknownNameError
from segue.text import heading_key, shown

BATCH = 10_000  # events or items
COLUMNS = 200  # of a domain, beyond which live changes add none
CELL = 100_000  # characters
_NAME = 100  # characters that name a domain or a column
_NO_NUL = r"^[^\x00]*$"  # PostgreSQL cannot hold one
UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_DESCRIBING = {"title", "article", "text", "tags"}

T = TypeVar("T")
Key = Annotated[str, Field(min_length=1, max_length=256, pattern=_NO_NUL)]


class LiveEvent(BaseModel):
    """Someone bought, played or rated an item."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True)

    domain: Annotated[str, Field(max_length=_NAME)]
    user: Key
    item: Annotated[str, Field(max_length=2000)]
    id: Annotated[Key | None, Field(description="A user's events with one id count once.")] = None
    rating: Annotated[
        float | None, Field(ge=-LARGEST_RATING, le=LARGEST_RATING, description="On the domain's scale.")
    ] = None
    timestamp: Annotated[datetime | None, Field(description="ISO 8601 or Unix time. Default: now.")] = None


class LiveItem(BaseModel):
    """An item's id, and any of its fields. Null blanks one."""

    model_config = ConfigDict(extra="allow", str_strip_whitespace=True, coerce_numbers_to_str=True)

    item: Annotated[str, Field(min_length=1, max_length=500, pattern=_NO_NUL)]


@dataclass(frozen=True)
class EventsAdded:
    events: int
    new: int  # the others had been stored before


@dataclass(frozen=True)
class ItemsPut:
    added: int
    changed: int
    new_columns: list[str]  # which may be misspellings


@dataclass(frozen=True)
class Erased:
    domains: list[str]  # those of one community share their users
    events: int
    ratings: int  # that had been imported


_EVENTS, _ITEMS = TypeAdapter(list[LiveEvent]), TypeAdapter(list[LiveItem])


def _validated(adapter: TypeAdapter[list[T]], given: Iterable[Any], what: str) -> list[T]:
    batch = list(islice(given, BATCH + 1))
    if len(batch) > BATCH:
        raise SegueError(f"A batch holds at most {BATCH:,} {what}. Send several.", "too-large")
    try:
        return adapter.validate_python(batch)
    except ValidationError as error:
        problem = error.errors()[0]
        raise SegueError(f"{'.'.join(map(str, (what, *problem['loc'])))}: {problem['msg']}.") from None


def composed(text: str) -> str:
    """As a table's cell is read."""
    return unicodedata.normalize("NFC", text.strip())


def check_events(events: Iterable[Any], feed_of: Callable[[str], Feed]) -> list[NewEvent]:
    now, checked = int(time.time()), []
    for place, event in enumerate(_validated(_EVENTS, events, "events")):
        feed, item = feed_of(event.domain), composed(event.item)
        domain = feed.domain
        if feed.item_of(item) is None:
            feed.catch_up()  # another worker may just have added it
            if feed.item_of(item) is None:
                raise _unknown_item(f"events.{place}: {domain.name} has no item {shown(item)}.", item)
        scale, span = domain.about.scale, domain.basis.span
        if event.rating is not None and (problem := off_scale(event.rating, scale, span)):
            raise SegueError(f"events.{place}: {problem}")
        at = event.timestamp
        seconds = now if at is None else int(at.replace(tzinfo=at.tzinfo or UTC).timestamp())
        checked.append(NewEvent(domain.name, composed(event.user), event.id, item, event.rating, seconds))
    return checked


def _unknown_item(problem: str, item: str) -> SegueError:
    return UnknownNameError(f"{problem} Nothing was stored.", "unknown-item", name=item)


def check_items(items: Iterable[Any], feed: Feed) -> tuple[Changes, ItemsPut]:
    listings, changes = feed.listings, dict[str, dict[str, Cell]]()
    columns = _Columns(listings, feed.domain.basis.embedding)
    for place, item in enumerate(_validated(_ITEMS, items, "items")):
        key = composed(item.item)
        try:
            cells = changes[key] = changes.get(key, {}) | columns.cells(item.model_extra or {})
        except SegueError as error:
            raise SegueError(f"items.{place}: {error}") from None
        if feed.item_of(key) is None:
            if not any(map(cells.get, _DESCRIBING)):
                problem = f"{feed.domain.name} has no item {shown(key)}. To add it, give its title."
                raise _unknown_item(f"items.{place}: {problem}", key)
            cells["item"] = key
    added = sum("item" in cells for cells in changes.values())
    return changes, ItemsPut(added, len(changes) - added, list(columns.new.values()))


class _Columns:
    """Spells fields as an import would, under the columns that their names mean."""

    def __init__(self, listings: Listings, embedding: int) -> None:
        self._listings, self._embedding = listings, embedding
        self.new: dict[str, str] = {}  # by key

    def cells(self, fields: dict[str, Any]) -> dict[str, Cell]:
        named = {self._column(name): value for name, value in fields.items()}
        return {column: self._cell(column, value) for column, value in named.items() if column != "item"}

    def _column(self, name: str) -> str:
        if name in self._listings:
            return self._listings.column(name)
        from segue.domains.importing.items import role_of  # which loads Polars

        if not 0 < len(name.strip()) <= _NAME or UNSTORABLE.search(name):
            raise SegueError(f"{shown(name)} cannot name a column.")
        role = role_of(name)
        if role == "embedding":
            return role
        column = role if role and role not in self._listings else name.strip()
        if len(self._listings.names) + len(self.new) >= COLUMNS and heading_key(column) not in self.new:
            raise SegueError(f"{name!r} is a new column, and a domain has at most {COLUMNS}.")
        return self.new.setdefault(heading_key(column), column)

    def _cell(self, column: str, value: Any) -> Cell:
        if column == "embedding" and value is not None:
            self._check_vector(value)
        elif column == "tags" and isinstance(value, str):
            value = value.split(next((mark for mark in "|;," if mark in value), SEPARATOR))
        parts = value if isinstance(value, list | tuple) else [value]
        cell = SEPARATOR.join(filter(None, (_spelled(column, part) for part in parts)))
        if len(cell) > CELL:
            raise SegueError(f"The {column} is longer than {CELL:,} characters.")
        if column == "year" and cell and not re.fullmatch(r"-?[0-9]{1,4}", cell):
            raise SegueError(f"{shown(cell)} is not a year.")
        kind = self._listings.kind(column) if cell and column in self._listings else None
        if kind is None or kind in ("text", "list"):
            return cell or None
        self._listings.check(column, cell)
        return _spelled(column, value_of(kind, amount(kind, cell)))

    def _check_vector(self, value: Any) -> None:
        size = self._embedding
        if not size:
            raise SegueError("This domain was imported without embeddings, so an item cannot have one.")
        numbers = value if isinstance(value, list | tuple) else ()
        are_numbers = all(type(number) in (int, float) and abs(number) < LARGEST_RATING for number in numbers)
        if len(numbers) != size or not are_numbers:
            raise SegueError(f"The embedding must be a list of {size} numbers, as the others are.")


def _spelled(column: str, value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, int | float) and abs(value) < LARGEST_RATING:
        return str(value).removesuffix(".0")
    if isinstance(value, str) and not UNSTORABLE.search(value):
        return composed(value)
    raise SegueError(f"The {column} must be text, a number, true, false, or a list of those.")
