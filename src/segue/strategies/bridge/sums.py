"""Adding up what shards report."""

from collections.abc import Iterable
from functools import reduce
from operator import add
from typing import Any


def add_up(reports: Iterable[tuple[Any, ...]]) -> tuple[Any, ...]:
    """The sum of each field. Only one report is held at a time, however many shards there are."""
    return reduce(lambda total, report: tuple(map(add, total, report)), reports)
