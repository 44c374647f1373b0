"""Setup's requests, sent one after another from a thread, so that the waiting overlaps with the work."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from contextvars import copy_context
from multiprocessing.pool import ThreadPool
from typing import TypeVar

from segue.errors import Note, SegueError
from segue.progress import Step, watched

T = TypeVar("T")
log = logging.getLogger(__name__)


class TaskQueue:
    """Once a source has failed, nothing more is asked of it. The others go on."""

    def __init__(self, thread: ThreadPool) -> None:
        self._thread = thread
        self.failures: dict[str, SegueError] = {}

    def start(self, source: str, task: Callable[[], T]) -> Future[T | None]:
        outcome: Future[T | None] = Future()

        def run() -> None:
            try:
                outcome.set_result(self.attempt(source, task))
            except BaseException as error:  # Polars raises KeyboardInterrupt in whichever thread is using it
                outcome.set_exception(error)

        self._thread.apply_async(copy_context().run, (run,))
        return outcome

    def attempt(self, source: str, task: Callable[[], T]) -> T | None:
        """Do a task here and now."""
        try:
            return None if source in self.failures else task()
        except SegueError as error:
            self.fail(source, error)
            return None

    def fail(self, source: str, error: SegueError) -> None:
        self.failures[source] = error
        log.warning(Note(f"Carrying on without {source}. {error}"))


@contextmanager
def task_queue(watcher: Callable[[Step], None]) -> Iterator[TaskQueue]:
    """Leaving the block waits for no request: the thread is a daemon, and stops at its next sign of life."""
    is_over = False

    def watch(step: Step) -> None:
        if is_over:
            raise CancelledError
        watcher(step)

    with ThreadPool(1) as thread, watched(watch):
        try:
            yield TaskQueue(thread)
        finally:
            is_over = True
