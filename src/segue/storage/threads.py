"""A `map` on all cores, for work that NumPy and SciPy do without the interpreter's lock."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from threadpoolctl import threadpool_limits

THREADS = min(os.cpu_count() or 1, 8)  # each may hold a shard, so more would cost memory


def on_threads(function: Callable[[Any], Any], tasks: Sequence[Any]) -> Iterator[Any]:
    """Results come in order, and only a few tasks run ahead of the reader, so memory stays bounded."""
    if len(tasks) < 2:
        yield from map(function, tasks)
        return
    with threadpool_limits(1), ThreadPoolExecutor(THREADS) as pool:
        running: deque[Future[Any]] = deque()
        for task in tasks:
            running.append(pool.submit(function, task))
            if len(running) > THREADS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
