"""The rows of the owner's table, with all its columns. Several may be one item, as a group's variants are."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from segue.domains.fields import (
    DATE,
    NUMBER,
    Cell,
    Field,
    FieldKind,
    Value,
    Words,
    amount,
    kind_of,
    load_field,
    make_field,
)
from segue.domains.item import Item
from segue.errors import SegueError, UnknownNameError
from segue.storage import Arrays, Ints, Mask, Strings, prefixed, scoped
from segue.text import heading_key, shown

OPERATORS = ("=", "!=", "<", "<=", ">", ">=")
SHOWN = ("item", "title", "article", "url", "creator", "text", "alias", "group", "year", "tags")
"""The columns that describe an item to anyone. The others are the owner's business, as a cost price is."""
Changes = Mapping[str, Mapping[str, Cell]]
"""New cells, by an item's id and then by column."""

_EXPECTED = {"number": "a number", "date": "a date such as 2024-01-31", "boolean": "true or false"}


class _Patch:
    """The cells of one column that have changed since the build, by listing."""

    def __init__(self, column: str, built: Field | None, cells: dict[int, Cell]) -> None:
        self._column, self._built, self.cells = column, built, cells

    @cached_property
    def places(self) -> dict[int, int]:
        return {listing: place for place, listing in enumerate(self.cells)}

    @cached_property
    def listings(self) -> Ints:
        return np.fromiter(self.cells, np.intp, len(self.cells))

    @cached_property
    def field(self) -> Field:
        cells = list(self.cells.values())
        return make_field(self._built.kind if self._built else kind_of(self._column, cells), cells)


@dataclass(frozen=True, eq=False)
class Listings:
    """A column goes by the owner's heading and, if Segue reads it, also by its role: `genres` is `tags`."""

    items: Ints  # each listing's item. Those of a build are in order, and an item's first speaks for it
    headings: Mapping[str, str]  # by column
    fields: Mapping[str, Field]  # of the columns that are not wholly blank
    # What follows has changed since the build.
    added: Sequence[Item] = ()  # they are numbered after the domain's own
    new_ids: Mapping[str, int] = field(default_factory=dict)  # each with its listing
    patches: Mapping[str, _Patch] = field(default_factory=dict)

    @classmethod
    def of(
        cls, items: Sequence[Item], columns: Mapping[str, Sequence[Cell]], headings: Mapping[str, str]
    ) -> Listings:
        """`columns` has a cell for each id of each item."""
        columns = {"item": [key for item in items for key in item.ids or (item.name,)], **columns}
        return cls(
            np.arange(len(items), dtype=np.int32).repeat([len(item.ids) or 1 for item in items]),
            {name: headings.get(name, name) for name in columns},
            {
                name: make_field(kind_of(name, cells), cells)
                for name, cells in columns.items()
                if name == "item" or any(cells)
            },
        )

    @classmethod
    def load(cls, name: str, arrays: Arrays) -> Listings:
        arrays = scoped(name, arrays)
        columns, headings, kinds = (Strings.load(key, arrays) for key in ("columns", "headings", "kinds"))
        fields = {
            column: load_field(cast(FieldKind, kinds[number]), scoped(str(number), arrays))
            for number, column in enumerate(columns)
            if kinds[number]
        }
        return cls(arrays["items"], dict(zip(columns, headings, strict=True)), fields)

    def save(self, name: str) -> Arrays:
        fields = list(map(self.fields.get, self.headings))
        arrays: Arrays = {"items": self.items} | Strings.of(self.headings).save("columns")
        arrays |= Strings.of(self.headings.values()).save("headings")
        arrays |= Strings.of(cells.kind if cells else "" for cells in fields).save("kinds")
        for number, cells in enumerate(fields):
            arrays |= prefixed(str(number), cells.save() if cells else {})
        return prefixed(name, arrays)

    def __len__(self) -> int:
        return len(self.items)

    def __contains__(self, name: str) -> bool:
        return heading_key(name) in self._columns

    @property
    def names(self) -> list[str]:
        return list(self.headings.values())

    @cached_property
    def is_plain(self) -> bool:
        """Whether each listing is the item of the same number."""
        return np.array_equal(self.items, np.arange(len(self)))

    def find(self, key: str) -> int | None:
        """The listing with this id."""
        return self.new_ids[key] if key in self.new_ids else cast(Words, self.fields["item"]).row_of(key)

    def id(self, listing: int) -> str:
        return str(self.value("item", listing))

    def column(self, name: str) -> str:
        """The column that a heading or a role names."""
        if name not in self:
            raise UnknownNameError.among("column", name, self.names)
        return self._columns[heading_key(name)]

    def is_private(self, name: str) -> bool:
        return name in self and self.column(name) not in SHOWN

    def kind(self, name: str) -> FieldKind | None:
        """None while a column is wholly blank."""
        column = self.column(name)
        if column in self.fields:
            return self.fields[column].kind
        patch = self.patches.get(column)
        return patch.field.kind if patch and any(patch.cells.values()) else None

    def value(self, name: str, listing: int) -> Value:
        column = name if name in self.headings else self.column(name)
        if (patch := self.patches.get(column)) and listing in patch.cells:
            return patch.field.value(patch.places[listing])
        return self.fields[column].value(listing) if column in self.fields and listing < self._built else None

    def row(self, listing: int, names: Iterable[str] | None = None) -> dict[str, Value]:
        return {name: self.value(name, listing) for name in (self.names if names is None else names)}

    def distinct(self, name: str) -> list[str]:
        """The texts that a column of texts or lists has held since the build."""
        column = self.column(name)
        fields = (self.fields.get(column), self.patches[column].field if column in self.patches else None)
        words = (word for cells in fields if isinstance(cells, Words) for word in cells.words)
        return list(dict.fromkeys(words))

    def passing(self, name: str, operator: str, text: str) -> Mask:
        """The listings whose cell compares so with the text. A blank cell passes only `!=`."""
        if operator not in OPERATORS:
            raise UnknownNameError.among("operator", operator, OPERATORS)
        if operator == "!=":
            return ~self.passing(name, "=", text)
        column, text = self.column(name), unicodedata.normalize("NFC", text.strip())
        self.check(name, text)
        if operator != "=" and self.kind(name) == "text" and (NUMBER.fullmatch(text) or DATE.fullmatch(text)):
            raise SegueError(f"Some of the column {name} is text, so it cannot be compared with {text}.")
        passed = np.zeros(len(self), bool)
        if column in self.fields:
            passed[: self._built] = self.fields[column].passing(operator, text)
        if patch := self.patches.get(column):
            passed[patch.listings] = patch.field.passing(operator, text)
        return passed

    def check(self, name: str, text: str) -> None:
        """Refuse what is not of the column's kind."""
        kind = self.kind(name)
        if kind is not None and kind in _EXPECTED and math.isnan(amount(kind, text)):
            raise SegueError(f"The column {name} takes {_EXPECTED[kind]}, and not {shown(text)}.")

    def changed(self, changes: Changes) -> Listings:
        """The same listings with these cells, and those that are new. A new id comes with its cell `item`."""
        new_ids, cells = dict(self.new_ids), dict[str, dict[int, Cell]]()
        for key, given in changes.items():
            if (listing := self.find(key)) is None:
                if "item" not in given:
                    continue
                listing = new_ids[key] = self._built + len(new_ids)
            for name, cell in given.items():
                cells.setdefault(self.column(name) if name in self else name, {})[listing] = cell
        patches = dict(self.patches)
        for column, newer in cells.items():
            older = patches[column].cells if column in patches else {}
            patches[column] = _Patch(column, self.fields.get(column), older | newer)
        headings = {column: self.headings.get(column, column) for column in (*self.headings, *patches)}
        listings = replace(self, headings=headings, new_ids=new_ids, patches=patches)
        return listings._with_items([new_ids[key] for key in changes if key in new_ids])

    def _with_items(self, touched: Sequence[int]) -> Listings:
        """Give each new listing an item: its group's, or else one of its own."""
        if not touched:
            return self
        items = np.pad(self.items, (0, self._built + len(self.new_ids) - len(self)), constant_values=-1)
        first, added = int(items[: self._built].max(initial=-1)) + 1, list(self.added)
        for listing in sorted(touched):
            if items[listing] < 0:
                sibling = self._sibling(listing)
                items[listing] = first + len(added) if sibling is None else items[sibling]
            place = items[listing] - first
            if place == len(added):
                added.append(self._item(listing))
            elif place >= 0 and added[place].ids[0] == self.id(listing):
                added[place] = self._item(listing)
        return replace(self, items=items, added=added)

    def _sibling(self, listing: int) -> int | None:
        """An earlier listing of the same group."""
        cells = self.patches["group"].cells if "group" in self.patches else {}
        if not (group := cells.get(listing)):
            return None
        built = cast(Words, self.fields["group"]).row_of(group) if "group" in self.fields else None
        return next((row for row, cell in cells.items() if cell == group and row < listing), built)

    def _item(self, listing: int) -> Item:
        row: dict[str, Any] = {column: self.value(column, listing) for column in self.patches}
        return Item(
            row.get("title") or row.get("article") or row["item"],
            matched=False,
            year=row["year"] if isinstance(row.get("year"), int) else 0,
            creator=row.get("creator") or "",
            tags=row.get("tags") or (),
            text=row.get("text") or "",
            ids=[row["item"]],
        )

    @cached_property
    def _columns(self) -> dict[str, str]:
        by_heading = {heading_key(heading): column for column, heading in self.headings.items()}
        return {heading_key(column): column for column in self.headings} | by_heading

    @cached_property
    def _built(self) -> int:
        return len(cast(Words, self.fields["item"]).by_row)
