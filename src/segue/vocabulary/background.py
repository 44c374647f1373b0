"""Overlapping two stages of an import, which works because both spend their time outside the GIL."""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import TypeVar

T = TypeVar("T")


def read_ahead(items: Iterator[T]) -> Generator[T, None, None]:
    """The same items, each made in another thread while the one before is in use."""
    with ThreadPoolExecutor(1) as background:
        start_next = partial(background.submit, copy_context().run, next, items, None)
        coming = start_next()
        while (item := coming.result()) is not None:
            coming = start_next()
            yield item
