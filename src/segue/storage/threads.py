"""Work in batches, and on threads where NumPy, SciPy and Polars do without the interpreter's lock."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextvars import copy_context
from functools import partial
from itertools import islice
from typing import Any, TypeVar

T = TypeVar("T")
Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]
"""Like the built-in `map`, in order. A cluster supplies one that runs on its workers."""

THREADS = min(os.cpu_count() or 1, 8)  # each may hold a shard, so more would cost memory


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """As `itertools.batched`, which Python 3.11 lacks."""
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def on_threads(function: Callable[[Any], Any], tasks: Sequence[Any]) -> Iterator[Any]:
    """As `map`, on all cores."""
    if len(tasks) < 2:
        yield from map(function, tasks)
        return
    from concurrent.futures import ThreadPoolExecutor

    from threadpoolctl import threadpool_limits

    with threadpool_limits(1), ThreadPoolExecutor(THREADS) as pool:
        yield from in_order((pool.submit(function, task) for task in tasks), ahead=THREADS)


def in_order(futures: Iterable[Any], *, ahead: int) -> Iterator[Any]:
    """The results of futures that start as they are drawn. Only a few run ahead, so memory stays bounded."""
    running: deque[Any] = deque()
    for future in futures:
        running.append(future)
        if len(running) > ahead:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def read_ahead(items: Iterator[T]) -> Generator[T, None, None]:
    """The same items, each made in another thread while the one before is in use."""
    from concurrent.futures import ThreadPoolExecutor

    # In this context, so that whoever watches the progress still sees it.
    make_next = partial(copy_context().run, next, items, None)
    with ThreadPoolExecutor(1) as background:
        coming = background.submit(make_next)
        while (item := coming.result()) is not None:
            coming = background.submit(make_next)
            yield item
