"""Progress and the time left, for steps that take minutes."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LINES = 15


@contextmanager
def progress_bar(label: str, total: int | None, *, done: int = 0) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with each amount done. It draws a bar on a terminal, and logs otherwise."""
    if not (sys.stderr.isatty() and log.isEnabledFor(logging.INFO)):
        yield _Lines(label, total, done).advance
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(label), total=total, completed=done)
        yield lambda amount: bar.advance(task, amount)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 5400 else f"{seconds / 3600:.1f} hours"


class _Lines:
    def __init__(self, label: str, total: int | None, done: int) -> None:
        self._label, self._total = label, total
        self._done = self._first = done
        self._start = self._shown = time.monotonic()

    def advance(self, amount: int) -> None:
        self._done += amount
        now = time.monotonic()
        if self._total and amount and now - self._shown >= _SECONDS_BETWEEN_LINES:
            self._shown = now
            left = (self._total - self._done) * (now - self._start) / (self._done - self._first)
            log.info("%s: %.0f%%, about %s left", self._label, 100 * self._done / self._total, duration(left))
