"""Overlapping two stages of an import, which works because both spend their time outside the GIL."""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")


def read_ahead(items: Iterator[T]) -> Generator[T, None, None]:
    """The same items, each made in another thread while the one before is in use."""
    context = copy_context()  # so that whoever watches the progress still sees it

    def make_next() -> T | None:
        return context.run(next, items, None)

    with ThreadPoolExecutor(1) as background:
        coming = background.submit(make_next)
        while (item := coming.result()) is not None:
            coming = background.submit(make_next)
            yield item
