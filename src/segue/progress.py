"""Progress and the time left, for steps that take minutes."""

import logging
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

log = logging.getLogger(__name__)

Advance = Callable[[int], None]
_SECONDS_BETWEEN_LINES = 15
_RECENT = 100  # the seconds of work by which the pace is judged
_DRAWING = threading.Lock()


class Step:
    """A piece of work under way. `total` may be unknown, or an estimate."""

    def __init__(self, label: str, total: int | None, done: int) -> None:
        self.label, self.total, self.done = label, total, done
        self.running = True
        self._marked = time.monotonic()
        self._marks = deque([(self._marked, done)], _RECENT)

    def advance(self, amount: int) -> None:
        self.done += amount
        if (now := time.monotonic()) >= self._marked + 1:
            self._marked = now
            self._marks.append((now, self.done))

    @property
    def share(self) -> float | None:
        return min(self.done / self.total, 1) if self.total else None

    @property
    def seconds_left(self) -> float | None:
        # The first second may be spent on what an earlier run has left, which says nothing of the pace.
        start, before = self._marks[min(1, len(self._marks) - 1)]
        if not self.total or self.done == before:
            return None
        return max(self.total - self.done, 0) * (time.monotonic() - start) / (self.done - before)


_watcher: ContextVar[Callable[[Step], None]] = ContextVar("watcher", default=lambda step: None)


@contextmanager
def watched(watcher: Callable[[Step], None]) -> Iterator[None]:
    """Tell `watcher` whenever a step inside this block starts, advances or ends. It may raise to stop it."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def progress_bar(label: str, total: int | None, *, done: int = 0) -> Iterator[Advance]:
    """Yield a function to call with each amount done. It draws a bar on a terminal, and logs otherwise."""
    step, watcher = Step(label, total, done), _watcher.get()
    shown = _bar if sys.stderr.isatty() and log.isEnabledFor(logging.INFO) else _lines

    def advance(amount: int) -> None:
        step.advance(amount)
        show()
        watcher(step)

    with shown(step) as show:
        try:
            watcher(step)
            yield advance
        finally:
            step.running = False
            watcher(step)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 5400 else f"{seconds / 3600:.1f} hours"


@cache
def _display() -> "Progress":
    """One for all steps, since those of several threads may run at once."""
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True)


def _redirecting(switch: Callable[[], None]) -> None:
    """Rich stands in for standard error while it draws, to print above its bars. Log lines must follow."""
    before = sys.stderr
    switch()
    for handler in logging.getLogger("segue").handlers:
        if isinstance(handler, logging.StreamHandler) and handler.stream is before:
            handler.setStream(sys.stderr)


@contextmanager
def _bar(step: Step) -> Iterator[Callable[[], None]]:
    from rich.markup import escape

    with _DRAWING:
        display = _display()
        task = display.add_task(escape(step.label), total=step.total, completed=step.done)
        _redirecting(display.start)
    try:
        yield lambda: display.update(task, completed=step.done)
    finally:
        with _DRAWING:
            display.remove_task(task)
            if not display.tasks:
                _redirecting(display.stop)


@contextmanager
def _lines(step: Step) -> Iterator[Callable[[], None]]:
    shown = time.monotonic()

    def show() -> None:
        nonlocal shown
        if time.monotonic() - shown >= _SECONDS_BETWEEN_LINES and (left := step.seconds_left):
            shown = time.monotonic()
            log.info("%s: %s, about %s left", step.label, f"{step.share:.0%}", duration(left))

    yield show
