"""The ways into a log's store: to read it, to change it, and to erase from it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from segue.domains import Catalogue
from segue.errors import SegueError
from segue.log import linking
from segue.log.forgetting import Confirm, Erasure
from segue.log.store import Change, Database, Transaction


class _DeclinedError(SegueError):
    """Rolls an erasure back."""


@dataclass(frozen=True)
class LogAccess:
    """What one audience may do. Given a catalogue, the names are first matched to it, unless they are."""

    database: Database
    audience: str

    def owned(self) -> Database:
        if self.audience != "private":
            person = self.database.person
            raise SegueError(f"{person}'s log is open to {self.audience} only and cannot be changed.")
        return self.database

    @contextmanager
    def read(self, catalogue: Catalogue | None = None, *, check: bool = False) -> Iterator[Transaction]:
        with self.database.read(self.audience, check=check) as store:
            if catalogue is not None and self.database.read_only:
                self.catch_up(store, catalogue)  # in memory, for this once
            if catalogue is None or linking.is_current(store, catalogue):
                yield store
                return
        with self.database.write(Change.DERIVED) as store:
            self.catch_up(store, catalogue)
        with self.database.read(self.audience) as store:
            yield store

    @contextmanager
    def write(self, catalogue: Catalogue) -> Iterator[Transaction]:
        """Names that the change brings, or opens again, are matched at its end."""
        with self.owned().write() as store:
            self.catch_up(store, catalogue)
            yield store
            linking.match_names(store, catalogue, self.database.home)

    def erase(self, erase: Callable[[Transaction], Erasure], confirm: Confirm | None) -> int:
        """The one way in which anything leaves the log for good. Until it is confirmed, nothing has."""
        with suppress(_DeclinedError):
            with self.owned().write(Change.ERASURE) as store:
                erasure = erase(store)
                erasure.set_aside = sum(file.suffix == ".sqlite" for file in self.database.copies.set_aside())
                if confirm and not confirm(erasure):
                    raise _DeclinedError
            return erasure.events
        return 0

    def catch_up(self, store: Transaction, catalogue: Catalogue) -> None:
        if not linking.is_current(store, catalogue):
            linking.match_names(store, catalogue, self.database.home)
