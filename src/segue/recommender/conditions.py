"""Conditions on the columns of an items table, such as `price<20`. They are data, and are never run."""

import re
from typing import NamedTuple, Self

from segue.domains.listings import OPERATORS
from segue.errors import SegueError

_CONDITION = re.compile(r"([^<>=!~]+)([<>=!~]+)(.*)", re.DOTALL)
_QUOTED = re.compile(r"""(["'])(.*)\1""", re.DOTALL)


class Condition(NamedTuple):
    column: str
    operator: str
    value: str

    @classmethod
    def parse(cls, text: str) -> Self:
        known = " ".join(OPERATORS)
        if not (parts := _CONDITION.fullmatch(text.encode(errors="replace").decode())):
            problem = (
                f"{text!r} is no condition. Write a column, an operator ({known}) and a value: price<20."
            )
            raise SegueError(problem, "bad-condition")
        column, operator, value = (part.strip() for part in parts.groups())
        operator = "=" if operator == "==" else operator
        if operator not in OPERATORS:
            raise SegueError(
                f"{text!r} has the unknown operator {operator}. Use one of: {known}", "bad-condition"
            )
        quoted = _QUOTED.fullmatch(value)
        return cls(column, operator, quoted[2] if quoted else value)


def split_amount(text: str) -> tuple[str, float | None]:
    """A text less the number after its last colon, as in `sale=yes:0.2`, and that number if there is one."""
    start, colon, end = text.rpartition(":")
    try:
        return (start, float(end)) if colon else (text, None)
    except ValueError:
        return text, None
