"""What is recorded of each request: its time in a Prometheus histogram, and a line of JSON.

Both name the route and never the URL, which holds searches, titles and customers' ids.
"""

import asyncio
import os
import re
import secrets
import sys
import time
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache
from http import HTTPMethod
from itertools import count

import orjson
from prometheus_client import Histogram, Metric, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from starlette.types import Scope

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"  # the variable that says where workers keep their counts

_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)  # seconds
_METHODS = frozenset(HTTPMethod.__members__)
_PLAIN_ID = re.compile(rb"[\w.:=-]{1,100}")
_LINES_AT_ONCE = 8  # under 4,096 bytes, which a pipe takes whole, so that workers' lines never mix
_LINGER = 0.1  # seconds that a line may wait for others


class Monitor:
    def __init__(self, *, access_log: bool = False) -> None:
        self._durations = Histogram(
            "segue_request_duration_seconds",
            "The time from a request's headers to those of its answer.",
            ["method", "route", "status"],
            buckets=_BUCKETS,
            registry=None,
        )
        self._series = cache(self._durations.labels)
        self._worker, self._numbers = secrets.token_hex(5).encode(), count()
        self._access_log = access_log
        self._lines: list[bytes] = []

    def request_id(self, given: bytes | None) -> bytes:
        """The caller's or a proxy's id for the request, or else a new one."""
        return (
            given if given and _PLAIN_ID.fullmatch(given) else b"%s-%x" % (self._worker, next(self._numbers))
        )

    def record(self, scope: Scope, route: str, request_id: bytes, status: int, started: float) -> None:
        seconds = time.perf_counter() - started
        method = scope["method"] if scope["method"] in _METHODS else "other"
        self._series(method, route, status).observe(seconds)
        if not self._access_log:
            return
        line = {
            "time": datetime.now(UTC),
            "id": request_id.decode(),
            "method": method,
            "route": route,
            "status": status,
            "latency_ms": round(seconds * 1000, 3),
            "caller": scope["user"].name,
            "build": scope.get("build"),
        }
        self._lines.append(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))
        if len(self._lines) == 1:
            asyncio.get_running_loop().call_later(_LINGER, self.flush)
        elif len(self._lines) == _LINES_AT_ONCE:
            self.flush()

    def flush(self) -> None:
        lines, self._lines = self._lines, []
        if lines:
            sys.stdout.buffer.write(b"".join(lines))
            sys.stdout.buffer.flush()

    def exposition(self, gauges: Iterable[Metric]) -> bytes:
        """Prometheus's text: the requests of all workers, living or dead, and then the gauges."""
        requests: Collector = self._durations
        if SHARED_FOLDER in os.environ:
            requests = MultiProcessCollector(None)  # type: ignore[no-untyped-call]
        return generate_latest(_Collected([*requests.collect(), *gauges]))


class _Collected:
    def __init__(self, metrics: list[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> list[Metric]:
        return self._metrics
