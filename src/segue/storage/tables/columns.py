"""The columns that a caller asks for, and how they are found in a header."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Literal, Self

from segue.errors import SegueError
from segue.text import heading_key

ROW = "#row"
"""The column that numbers rows for messages: by line in a text file, and from 1 in any other table."""


class TableError(SegueError):
    """A file that cannot be read as it stands. Its fact `problem`, if any, says why without naming it."""

    @classmethod
    def at(cls, name: str, row: int | str, problem: str, cause: str = "") -> Self:
        """A problem in a row, or at a place that is described."""
        problem = f"{row if isinstance(row, str) else f'row {row}'}: {problem}"
        return cls(f"{name}, {problem}", cause, problem=problem)


@dataclass(frozen=True)
class Column:
    """A column to read. `required` is about the header: any cell may be blank."""

    name: str
    aliases: Sequence[str] = ()
    _: KW_ONLY
    type: Literal["text", "id", "number", "time"] = "text"
    required: bool = True
    heading: str | None = None  # the one name to look for, where the user has chosen it; empty for none
    by_name: bool = True  # whether its name is a heading to look for, as its aliases are

    @property
    def headings(self) -> Sequence[str]:
        if self.heading is None:
            return [self.name, *self.aliases] if self.by_name else self.aliases
        return [self.heading] if self.heading else []

    @cached_property
    def keys(self) -> list[str]:
        return list(map(heading_key, self.headings))


def locate(columns: Sequence[Column], header: Sequence[str]) -> dict[str, int]:
    """The place in `header` of each column that it has. No place serves two columns."""
    keys = [heading_key(heading) for heading in header]
    places: dict[str, int] = {}
    for column in sorted(columns, key=lambda column: column.heading is None):
        for key in column.keys:
            if key in keys and keys.index(key) not in places.values():
                places[column.name] = keys.index(key)
                break
    return places
