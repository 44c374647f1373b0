"""Encoding opening paragraphs as they arrive, on other threads, so that the last build finds them done."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial

from segue.describing.subjects import without_name
from segue.encoding import Encoder
from segue.encoding.store import KEY, add_encoder
from segue.setup.plan import SetupPlan
from segue.setup.sources import ENCODER
from segue.setup.tasks import TaskQueue
from segue.storage import Floats
from segue.storage.threads import THREADS, batched
from segue.vocabulary import without_qualifier
from segue.vocabulary.api.queries import Page
from segue.vocabulary.graph import summary_of

_TEXTS_AT_ONCE = 200  # about a second's work, which is what stopping waits for


class Lookahead:
    """It only fills the encoder's cache, so whatever is cancelled or fails here is done by the build."""

    def __init__(self, encoder: Encoder | None, threads: ThreadPoolExecutor) -> None:
        self._encoder, self._threads = encoder, threads
        self._tasks: set[Future[Floats]] = set()

    def add(self, leads: Sequence[Page]) -> None:
        if self._encoder is None:
            return
        texts = [
            without_name(without_qualifier(page.title), summary_of(page.description, page.text))
            for page in leads
        ]
        for batch in batched(texts, _TEXTS_AT_ONCE):
            self._tasks.add(task := self._threads.submit(self._encoder.encode_all, batch))
            task.add_done_callback(self._tasks.discard)

    def stop(self) -> None:
        wait([task for task in self._tasks.copy() if not task.cancel()])

    def close(self) -> None:
        """Stop for good, and give back the model's memory."""
        self.stop()
        self._encoder = None


@contextmanager
def looking_ahead(plan: SetupPlan, network: TaskQueue) -> Iterator[Lookahead]:
    """With the home's encoder, or else with the one that the last stage will add."""
    with plan.home.scratch() as scratch, ThreadPoolExecutor(THREADS) as threads:
        part = plan.home.read(lambda snapshot: snapshot.open(KEY) if KEY in snapshot else None)
        if part is None and plan.encoder:
            added = network.attempt(ENCODER.name, partial(add_encoder, scratch, plan.encoder))
            part = added.part if added else None
        lookahead = Lookahead(Encoder(part, plan.home.folder("vectors")) if part else None, threads)
        try:
            yield lookahead
        finally:
            lookahead.close()
