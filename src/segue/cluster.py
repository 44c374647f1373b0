"""Running Segue's shards and chunks on a Dask cluster.

Importing, fitting, batches and evaluation all hand their pieces to a `Mapper`. This module supplies one
that runs them on workers, so a cluster executes exactly the functions that one machine does. Workers read
and write the home folder directly, so they must see it, and the input files, under the same paths.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from segue.errors import SegueError, require
from segue.storage.threads import Mapper, in_order

TIMEOUT = 10  # seconds to wait for the scheduler, and for its first worker


@contextmanager
def connect(address: str) -> Iterator[Mapper]:
    """A mapper on the workers of the scheduler at an address such as `tcp://127.0.0.1:8786`."""
    require("distributed", extra="cluster")
    from dask import config
    from distributed import Client, KilledWorker

    try:
        client: Any = Client(address, timeout=TIMEOUT, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise SegueError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`."
        ) from error
    # A model in memory is sent as part of the task graph, on purpose: see `_map`.
    with client, config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        try:
            client.wait_for_workers(1, timeout=TIMEOUT)
        except TimeoutError as error:
            raise SegueError(
                f"The scheduler has no workers. Start some with `dask worker {address}`."
            ) from error
        try:
            yield partial(_map, client)
        except KilledWorker as error:
            raise SegueError(
                "One task kept killing its worker. Give each worker thread 2 GB or more."
            ) from error


def _map(client: Any, function: Callable[[Any], Any], tasks: Sequence[Any]) -> Iterator[Any]:
    # The function carries the model. As one task's result it reaches each worker once and stays there,
    # and, unlike scattered data, the scheduler can make it again when a worker dies.
    held = client.submit(_Sealed(function).open, pure=False)
    ahead = 2 * sum(client.nthreads().values()) + 1
    yield from in_order((client.submit(_run, held, _Sealed(task), pure=False) for task in tasks), ahead=ahead)


class _Sealed:
    """Hides a value from Dask, which would otherwise search and rebuild its tuples and lists."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def open(self) -> Any:
        return self._value


def _run(function: Callable[[Any], Any], task: _Sealed) -> Any:
    return function(task.open())
