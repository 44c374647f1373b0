"""Long work runs in a process of its own, so that it cannot stall a worker."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")

HEARTBEAT_TIMEOUT = 120  # seconds without a sign of life, after which a process is taken to have died
_REPORT_EVERY = 0.25  # seconds
_NICENESS = 5  # recommendations come first
_OWN_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)  # Windows ignores `process_group`


def launch(
    module: str,
    arguments: Sequence[str],
    on_crash: Callable[[], object],
    environment: Mapping[str, str] | None = None,
) -> None:
    """Run a module in its own process group, so that it finishes even if the server is interrupted."""
    command = [sys.executable, "-Pm", module, *arguments]
    process = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, env=environment, process_group=0, creationflags=_OWN_GROUP
    )

    def watch() -> None:
        if process.wait():
            on_crash()

    threading.Thread(target=watch, daemon=True).start()


def reporting(
    work: Callable[[], T], report: Callable[[], object], stop: Callable[[], bool] = lambda: False
) -> Future[T]:
    """In such a process: do the work in a thread, and report on it until it ends or is told to stop."""
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    working = ThreadPoolExecutor(1).submit(work)
    while wait([working], _REPORT_EVERY).not_done and not stop():
        with suppress(PermissionError):  # on Windows, readers can keep this report out. The next will do.
            report()
    return working
