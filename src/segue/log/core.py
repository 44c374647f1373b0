"""The log's public object."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import IO, Literal, get_args

from segue.domains import Catalogue, Profile
from segue.errors import SegueError, UnknownNameError
from segue.log import feedback, forgetting, history, linking, review, summaries, wishes
from segue.log.access import LogAccess
from segue.log.contexts import WHOLE_LOG, Context
from segue.log.events import Event
from segue.log.feedback import Opinion
from segue.log.forgetting import Confirm, Erasure
from segue.log.history import ImportSummary
from segue.log.lists import write_list
from segue.log.options import Options
from segue.log.references import Reference, node_meant
from segue.log.reports import LogReport, Progress
from segue.log.selection import check_names, nothing_selected, select, source_named
from segue.log.store import (
    DEFAULT_PERSON,
    BusyError,
    Change,
    Database,
    NameMatch,
    Repair,
    Transaction,
    View,
    visibility_named,
)
from segue.log.summaries import Interest, Period, SourceSummary
from segue.log.wishes import Wish
from segue.storage import Home, HomeLike

Syntax = Literal["jsonl", "turtle", "ntriples"]
PathLike = str | os.PathLike[str]


class Log:
    """One person's events. With an `audience` of friends or public, only those shared so, read-only.

    Every method that takes a catalogue first matches the names again if that catalogue is a new one.
    An `article` is a title as people type them.
    """

    def __init__(
        self, home: HomeLike = None, *, person: str = DEFAULT_PERSON, audience: str = "private"
    ) -> None:
        self.home = Home(home)
        self._database = Database(self.home, person)
        self.person = self._database.person
        self.audience = visibility_named(audience)
        self._access = LogAccess(self._database, self.audience)

    def friend(self, person: str) -> "Log":
        """A log as this person may see it: another's only as far as it is shared with friends."""
        log = Log(self.home, person=person, audience="friends")
        return self if log.person == self.person else log

    def with_company(self, people: Iterable[str]) -> "list[Log]":
        """This log and those of some friends, each once."""
        return list({log.person: log for log in (self, *map(self.friend, people))}.values())

    def exists(self) -> bool:
        """Whether it holds any event."""
        with self._access.read() as store:
            return bool(store.sources())

    @contextmanager
    def view(self, catalogue: Catalogue | None = None) -> Iterator[View]:
        """The log at one moment, as arrays."""
        with self._access.read(catalogue) as store:
            yield View(store)

    # Adding

    def add(
        self,
        paths: PathLike | Iterable[PathLike],
        catalogue: Catalogue,
        *,
        options: Options | None = None,
        remember: bool = False,
        can_ask: bool = True,
        replaces: int | None = None,
        uploaded: bool = False,
        progress: Progress | None = None,
    ) -> LogReport:
        """Import files, folders and zips, in one transaction. With `remember`, `sync` reads them again.

        An export with several people's profiles raises `ProfileChoiceError`, so that the caller can ask
        whose to take. Without `can_ask`, it is left out and reported like any file that cannot be read.

        A file that was imported before takes the place of that import. So do the files that name one as
        `replaces`, and with no paths that is its own file. `uploaded` files are not looked for again.
        """
        from segue.log import syncing
        from segue.log.finding import FileSet

        named = [_absolute(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
        given = FileSet({}, options or Options(), can_ask=can_ask, uploaded=uploaded)
        database = self._access.owned()
        if replaces is not None:
            named = syncing.read_again(database, replaces, named, given)
        return syncing.add(database, named, given, catalogue, remember=remember, progress=progress)

    def sync(self, catalogue: Catalogue, *, progress: Progress | None = None) -> LogReport:
        """Read what is new in the remembered files and folders."""
        from segue.log import syncing

        return syncing.sync(self._access.owned(), catalogue, progress)

    def remembered(self) -> list[str]:
        with self._access.owned().read() as store:
            return store.synced.paths()

    def stop_syncing(self, path: PathLike) -> None:
        with self._access.owned().write() as store:
            if not store.synced.remove(str(_absolute(path))):
                raise SegueError(f"{path} is not remembered.", "not-remembered")

    def imports(self) -> list[ImportSummary]:
        """Every import that the log still holds something of, newest first."""
        with self._access.owned().read() as store:
            return history.imports(View(store, overruled=True))

    def undo_import(self, number: int, catalogue: Catalogue, *, confirm: Confirm | None = None) -> int:
        """Take back one import, whatever came after it, and return how many events went with it."""

        def undo(store: Transaction) -> Erasure:
            erasure = forgetting.undo(store, number)
            linking.match_names(store, catalogue, self.home)
            return erasure

        return self._access.erase(undo, confirm)

    # Looking

    def events(self) -> Iterator[Event]:
        with self._access.read() as store:
            yield from (stored.event for stored in store.events())

    def sources(self) -> list[SourceSummary]:
        with self.view() as view:
            return summaries.sources(view)

    def activity(self, period: Period = "month") -> dict[str, dict[str, int]]:
        """How many events each source has in each period, known by its first day."""
        with self.view() as view:
            return summaries.activity(view, period)

    def interests(
        self, catalogue: Catalogue, *, context: Context = WHOLE_LOG, top: int = 10
    ) -> dict[str, list[Interest]]:
        """Each source's strongest likes."""
        with self.view(catalogue) as view:
            check_names(context, view.source_ids)
            chosen = select(view, context, catalogue, self.home)
            if context and not chosen.any():
                raise nothing_selected(context)
            return summaries.interests(view, catalogue, chosen, top)

    def context_values(self, catalogue: Catalogue) -> dict[str, list[str]]:
        """The sources, kinds, places, people, entries and categories that a context could name."""
        with self.view(catalogue) as view:
            return summaries.context_values(view, catalogue, self.home)

    def profiles_by_source(self, catalogue: Catalogue) -> dict[str, Profile]:
        with self.view(catalogue) as view:
            return summaries.profiles_by_source(view, catalogue)

    def profiles_by_period(self, catalogue: Catalogue, period: Period = "week") -> dict[date, Profile]:
        with self.view(catalogue) as view:
            return summaries.profiles_by_period(view, catalogue, period)

    # Matches

    def doubtful(self, catalogue: Catalogue, *, unmatched: bool = False, top: int = 50) -> list[NameMatch]:
        """Names with a likely article but no safe one. They count for nothing until they are corrected."""
        with self.view(catalogue) as view:
            return review.doubtful(view, unmatched=unmatched)[:top]

    def matches(self, catalogue: Catalogue, text: str = "", *, corrected: bool = False) -> list[NameMatch]:
        """The names that contain a text, or whose article or creator does. Commonest first."""
        with self.view(catalogue) as view:
            return review.search(view, text, corrected=corrected)

    def correct(self, name: int | str, article: str | None, catalogue: Catalogue) -> list[NameMatch]:
        """Settle for good what a name, given by its id or its text, means. None means no article."""
        meaning = None
        if article is not None:  # an exact title is taken at its word, even beside a better-known item
            node = catalogue.exact(article)
            meaning = Reference.to(node_meant(article, catalogue) if node is None else node, catalogue)
        with self._access.write(catalogue) as store:
            return review.correct(View(store), name, meaning)

    def undo_correction(self, name: int | str, catalogue: Catalogue) -> list[NameMatch]:
        """Have a corrected name matched as if it never had been."""
        with self._access.write(catalogue) as store:
            reopened = review.uncorrect(View(store), name)
        with self.view() as view:
            return review.with_ids(view, reopened)

    # Wishes

    def wishes(self, catalogue: Catalogue) -> list[Wish]:
        """What is on a watchlist or a to-read shelf, or was saved, and has not been had. Newest first."""
        with self.view(catalogue) as view:
            return wishes.wishes(view, catalogue)

    def wished(self, catalogue: Catalogue) -> frozenset[int]:
        """The nodes of those."""
        with self.view(catalogue) as view:
            return wishes.wished_nodes(view, catalogue)

    def export_wishes(self, file: IO[bytes], catalogue: Catalogue, *, layout: str) -> int:
        """Write the films as `letterboxd` imports them, or the books as `goodreads` does, and count them."""
        return write_list(file, layout, (wish.to_event() for wish in self.wishes(catalogue)))

    def wish(self, article: str, catalogue: Catalogue) -> str:
        """Save something for later, and return its name."""
        node = node_meant(article, catalogue)
        with self._access.write(catalogue) as store:
            wishes.save(store, node, catalogue)
        return catalogue.name(node)

    def undo_wish(self, article: str, catalogue: Catalogue) -> str:
        """Take back a wish that was saved here, and return its name."""
        with self._access.write(catalogue) as store:
            return wishes.withdraw(store, article, catalogue)

    # Feedback

    def feedback(self, article: str, opinion: Opinion, catalogue: Catalogue) -> str:
        """Record an opinion in place of any earlier one, and return the name of what it is on."""
        _check_choice("opinion", opinion, get_args(Opinion))
        node = node_meant(article, catalogue)
        with self._access.write(catalogue) as store:
            feedback.give(store, node, opinion, catalogue)
        return catalogue.name(node)

    def undo_feedback(self, article: str, catalogue: Catalogue | None = None) -> bool:
        """Withdraw an opinion, and return whether there was one. With no catalogue, give its exact name."""
        if catalogue and article not in self.opinions(catalogue):
            article = catalogue.name(node_meant(article, catalogue))
        with self._access.owned().write() as store:
            return feedback.withdraw(store, article)

    def opinions(self, catalogue: Catalogue | None = None) -> dict[str, str]:
        """The feedback given, by name, newest first."""
        with self._access.read(catalogue) as store:
            return feedback.standing(store)

    def record_shown(self, nodes: Iterable[int], catalogue: Catalogue) -> None:
        """Note that results were shown. It is not worth waiting for, so during an import it does nothing."""
        if self._database.path.exists() and not self._database.read_only:
            with suppress(BusyError), self._access.owned().write(Change.DERIVED, timeout=0.05) as store:
                store.showings.count({Reference.to(node, catalogue) for node in nodes}, int(time.time()))

    # Privacy and open data

    def set_visibility(self, source: str, visibility: str) -> None:
        with self._access.owned().write(Change.LARGE) as store:
            store.set_visibility(source_named(source, store.sources()), visibility_named(visibility))

    def make_private(self) -> None:
        """Stop sharing every source."""
        if self._database.path.exists():
            with self._access.owned().write(Change.LARGE) as store:
                store.make_private()

    def forget(
        self,
        catalogue: Catalogue,
        *,
        source: str | Sequence[str] | None = None,
        since: str | None = None,
        until: str | None = None,
        article: str | Sequence[str] | None = None,
        everything: bool = False,
        confirm: Confirm | None = None,
    ) -> int:
        """Erase the events that fit all that is given, from all of the home, and return how many."""
        context, articles = forgetting.scope(source, since, until, article, everything=everything)

        def forget(store: Transaction) -> Erasure:
            if articles:
                self._access.catch_up(store, catalogue)
            return forgetting.forget(store, catalogue, context, articles)

        return self._access.erase(forget, confirm)

    def export(self, file: IO[bytes], catalogue: Catalogue, *, format: str = "jsonl") -> None:
        """Check the log, and write what its audience may see as `jsonl`, `turtle` or `ntriples`."""
        _check_choice("format", format, get_args(Syntax))
        with self._access.read(catalogue, check=True) as store:
            if self.audience != "private" and store.imports.shared_by():
                raise SegueError("This log holds what someone shared. It is not passed on.")
            if format == "jsonl":
                from segue.log.sharing.jsonlines import write_lines

                write_lines(store, file)
            else:
                from segue.log.sharing.rdf import LogGraph

                LogGraph(store, catalogue).write(file, format)

    def query(self, sparql: str, catalogue: Catalogue) -> list[dict[str, str | None]]:
        """Run a SPARQL query on the log's RDF."""
        from segue.log.sharing.sparql import run

        with self._access.read(catalogue) as store:
            rows = run(store, catalogue, sparql)
        return [{name: getattr(term, "value", term) for name, term in row.items()} for row in rows]

    # Care

    def check(self) -> None:
        """Read all of the log, and raise `DamagedError` unless it is as it was written."""
        self._database.check()

    def repair(self) -> Repair | None:
        """If the log is damaged, set it aside and restore its last good copy."""
        return self._access.owned().repair()


def _check_choice(what: str, given: str, choices: Sequence[str]) -> None:
    if given not in choices:
        raise UnknownNameError.among(what, given, choices)


def _absolute(path: PathLike) -> Path:
    return Path(path).expanduser().resolve()
