"""A `map` on all cores, for work that NumPy and SciPy do without the interpreter's lock."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]
"""Like the built-in `map`, in order. A cluster supplies one that runs on its workers."""

THREADS = min(os.cpu_count() or 1, 8)  # each may hold a shard, so more would cost memory


def on_threads(function: Callable[[Any], Any], tasks: Sequence[Any]) -> Iterator[Any]:
    """As `map`."""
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
