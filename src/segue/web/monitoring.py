"""What is recorded of each request: its time in a histogram, and a line of JSON.

Both name the route and never the URL, which holds searches, titles and customers' ids.
"""

import asyncio
import os
import re
import secrets
import sys
import time
from bisect import bisect_left
from datetime import UTC, datetime
from functools import cache
from http import HTTPMethod
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from prometheus_client.core import HistogramMetricFamily
from starlette.types import Scope

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"  # the variable that says where workers keep their counts

_BOUNDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0)  # seconds
_SERIES = np.dtype([("labels", "S192"), ("counts", np.int64, len(_BOUNDS) + 1), ("seconds", float, (1,))])
_MOST_SERIES = 4096  # far more than routes, methods and statuses can make
_METHODS = frozenset(HTTPMethod.__members__)
_PLAIN_ID = re.compile(rb"[\w.:=-]{1,100}")
_WHOLE_WRITE = 4096  # bytes that a pipe takes at once, so that workers' lines never mix
_LINGER = 0.1  # seconds that a line may wait for others


class Durations:
    """A histogram of all workers' requests. Each counts in a mapped file of its own, which outlives it.

    prometheus_client's multiprocess mode works alike, but added 5% to the cost of a recommendation.
    """

    def __init__(self, worker: str) -> None:
        self._folder = Path(os.environ[SHARED_FOLDER]) if SHARED_FOLDER in os.environ else None
        self._table: Any = np.zeros(_MOST_SERIES, _SERIES)
        if self._folder:
            self._table = np.memmap(self._folder / f"{worker}.segue", _SERIES, "w+", shape=_MOST_SERIES)
        self._rows = count()
        self._series = cache(self._new_series)

    def _new_series(self, method: str, route: str, status: int) -> tuple[memoryview, "memoryview[float]"]:
        row = next(self._rows)
        self._table["labels"][row] = f"{method} {route} {status}".encode()
        return self._table["counts"][row].data, self._table["seconds"][row].data

    def observe(self, method: str, route: str, status: int, seconds: float) -> None:
        counts, total = self._series(method, route, status)
        counts[bisect_left(_BOUNDS, seconds)] += 1
        total[0] += seconds

    def metric(self) -> HistogramMetricFamily:
        paths = self._folder.glob("*.segue") if self._folder else ()
        rows = np.concatenate([np.fromfile(path, _SERIES) for path in paths] or [self._table])
        rows = rows[rows["counts"].any(axis=1)]
        meaning = "The time from a request's headers to those of its answer."
        family = HistogramMetricFamily(
            "segue_request_duration_seconds", meaning, labels=["method", "route", "status"]
        )
        for labels in np.unique(rows["labels"]):
            series = rows[rows["labels"] == labels]
            buckets = zip([*map(str, _BOUNDS), "+Inf"], series["counts"].sum(axis=0).cumsum(), strict=True)
            family.add_metric(labels.decode().split(), list(buckets), series["seconds"].sum())
        return family


class Monitor:
    def __init__(self, *, access_log: bool = False) -> None:
        worker = secrets.token_hex(5)
        self.durations = Durations(worker)
        self._ids = (f"{worker}-{number:x}".encode() for number in count())
        self._access_log = access_log
        self._waiting: list[tuple[Any, ...]] = []

    def request_id(self, given: bytes | None) -> bytes:
        """The caller's or a proxy's id for the request, or else a new one."""
        return given if given and _PLAIN_ID.fullmatch(given) else next(self._ids)

    def record(self, scope: Scope, route: str, request_id: bytes, status: int, started: float) -> None:
        seconds = time.perf_counter() - started
        method = scope["method"] if scope["method"] in _METHODS else "other"
        self.durations.observe(method, route, status, seconds)
        if self._access_log:
            if not self._waiting:
                asyncio.get_running_loop().call_later(_LINGER, self.flush)
            caller, build = scope["user"], scope.get("build")
            self._waiting.append((started, request_id, method, route, status, seconds, caller, build))

    def flush(self) -> None:
        """Print the waiting lines. Making many at once is far cheaper than making each in its turn."""
        waiting, self._waiting = self._waiting, []
        epoch, text = time.time() - time.perf_counter(), b""
        for started, request_id, method, route, status, seconds, caller, build in waiting:
            fields = {
                "time": datetime.fromtimestamp(epoch + started, UTC),
                "id": request_id.decode(),
                "method": method,
                "route": route,
                "status": status,
                "latency_ms": int(seconds * 1e6) / 1000,
                "caller": caller.name,
                "build": build,
            }
            line = orjson.dumps(fields, option=orjson.OPT_APPEND_NEWLINE)
            if len(text) + len(line) > _WHOLE_WRITE:
                _print(text)
                text = b""
            text += line
        if text:
            _print(text)


def _print(text: bytes) -> None:
    sys.stdout.buffer.write(text)
    sys.stdout.buffer.flush()
