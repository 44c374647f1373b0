"""The log's public object."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import date
from pathlib import Path
from sqlite3 import Connection
from typing import IO, Literal

import numpy as np

from segue.domains import Catalogue, Profile
from segue.errors import SegueError, UnknownNameError
from segue.log import linking, profiles, remedies, review, summaries
from segue.log.contexts import WHOLE_LOG, Context
from segue.log.events import DAY, FEEDBACK, Event, Stance
from segue.log.reading import Options
from segue.log.reports import Progress, Report
from segue.log.review import NameMatch
from segue.log.selection import select, source_named
from segue.log.store.database import DEFAULT_PERSON, VISIBILITIES, BusyError, Database, visibility_level
from segue.log.store.view import View
from segue.log.summaries import Interest, Period, SourceSummary
from segue.storage import Home, HomeLike
from segue.vocabulary import fold

Opinion = Literal["like", "dislike", "seen"]
PathLike = str | os.PathLike[str]
MEMORY = 30 * DAY  # how long a result that was shown and ignored stays so

_OPINIONS = {"like": Stance.LIKE, "dislike": Stance.DISLIKE, "seen": Stance.SEEN}
_FEEDBACK_SUBJECTS = (
    f"SELECT id FROM subjects WHERE source = (SELECT id FROM sources WHERE name = '{FEEDBACK}')"
)


class Log:
    """One person's events. With an `audience` of friends or public, only those shared so, read-only.

    Every method that takes a catalogue first matches the names again if that catalogue is a new one.
    """

    def __init__(
        self, home: HomeLike = None, *, person: str = DEFAULT_PERSON, audience: str = "private"
    ) -> None:
        self.home = Home(home)
        self._database = Database(self.home, person)
        self._audience = visibility_level(audience)
        self.person = self._database.person
        self.audience = VISIBILITIES[self._audience]

    def exists(self) -> bool:
        """Whether it holds any event."""
        with self._database.read() as connection:
            query = "SELECT 1 FROM sources WHERE visibility >= ?"
            return bool(connection.execute(query, (self._audience,)).fetchone())

    @contextmanager
    def view(self, catalogue: Catalogue | None = None) -> Iterator[View]:
        """The log at one moment, as arrays."""
        with self._database.read() as connection:
            if catalogue is None or linking.is_current(connection, catalogue):
                yield View(connection, self._audience, self.person)
                return
        with self._database.write() as connection:
            linking.match_names(connection, catalogue, self.home)
        with self._database.read() as connection:
            yield View(connection, self._audience, self.person)

    # Adding

    def add(
        self,
        paths: PathLike | Iterable[PathLike],
        catalogue: Catalogue,
        *,
        options: Options | None = None,
        remember: bool = False,
        can_ask: bool = True,
        progress: Progress | None = None,
    ) -> Report:
        """Import files, folders and zips, in one transaction. With `remember`, `sync` reads them again.

        An export with several people's profiles raises `ProfileChoiceError`, so that the caller can ask
        whose to take. Without `can_ask`, it is left out and reported like any file that cannot be read.
        """
        from segue.log import syncing

        given = [_absolute(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
        return syncing.add(
            self._owned(), given, catalogue, options or Options(),
            remember=remember, can_ask=can_ask, progress=progress,
        )  # fmt: skip

    def sync(self, catalogue: Catalogue, *, progress: Progress | None = None) -> Report:
        """Read what is new in the remembered files and folders."""
        from segue.log import syncing

        return syncing.sync(self._owned(), catalogue, progress)

    def remembered(self) -> list[str]:
        with self._owned().read() as connection:
            return [path for (path,) in connection.execute("SELECT path FROM remembered ORDER BY path")]

    def stop_syncing(self, path: PathLike) -> None:
        with self._write() as connection:
            if not connection.execute(
                "DELETE FROM remembered WHERE path = ?", [str(_absolute(path))]
            ).rowcount:
                raise SegueError(f"{path} is not remembered. `segue log sources` lists what is.")

    # Looking

    def events(self) -> Iterator[Event]:
        from segue.log.store.events import read_events

        with self._database.read() as connection:
            yield from (event for _, _, event in read_events(connection, self._audience))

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
            chosen = select(view, context, catalogue, self.home)
            if context and not chosen.any():
                raise nothing_selected(context)
            return summaries.interests(view, catalogue, chosen, top)

    def context_values(self, catalogue: Catalogue) -> dict[str, list[str]]:
        """The sources, kinds, places, people, entries and categories that a context could name."""
        with self.view(catalogue) as view:
            return summaries.context_values(view)

    def profiles_by_source(self, catalogue: Catalogue) -> dict[str, Profile]:
        with self.view(catalogue) as view:
            weights = profiles.Weigher(view, catalogue).by_source(view.counted)
        found = {name: profiles.as_profile(source) for name, source in weights.items()}
        return {name: profile for name, profile in found.items() if len(profile.nodes)}

    def profiles_by_period(self, catalogue: Catalogue, period: Period = "week") -> dict[date, Profile]:
        with self.view(catalogue) as view:
            weigher, firsts = profiles.Weigher(view, catalogue), summaries.periods(view, period)
            dated = view.counted & view.dated
            found = {
                day: weigher.profile(dated & (firsts == day)) for day in np.unique(firsts[dated]).tolist()
            }
        return {summaries.day_of(day): profile for day, profile in found.items() if len(profile.nodes)}

    # Matches

    def doubtful(self, catalogue: Catalogue, *, unmatched: bool = False, top: int = 50) -> list[NameMatch]:
        """Names with a likely article but no safe one. They count for nothing until they are corrected."""
        with self.view(catalogue) as view:
            return review.doubtful(view, unmatched=unmatched)[:top]

    def matches(self, catalogue: Catalogue, text: str) -> list[NameMatch]:
        """The names that contain a text, or whose article does."""
        with self.view(catalogue) as view:
            every = review.name_matches(view)
        return [match for match in every if fold(text) in f"{fold(match.name)} {fold(match.article or '')}"]

    def correct(self, name: int | str, article: str | None, catalogue: Catalogue) -> list[NameMatch]:
        """Settle for good what a name, given by its id or its text, means. None means no article."""
        title = None if article is None else review.title_of(catalogue, article)
        with self._write() as connection:
            return review.correct(View(connection, 0, self.person), name, title)

    # Feedback

    def feedback(self, article: str, opinion: Opinion, catalogue: Catalogue) -> str:
        """Record an opinion in place of any earlier one, and return the article's title."""
        from segue.log.store.events import Writer

        if opinion not in _OPINIONS:
            raise UnknownNameError.among("opinion", opinion, _OPINIONS)
        title = review.title_of(catalogue, article)
        event = Event(FEEDBACK, "item", title, title, stance=_OPINIONS[opinion], time=int(time.time()))
        with self._write() as connection:
            _withdraw(connection, title)
            connection.execute("DELETE FROM shown WHERE article = ?", (title,))
            Writer(connection).write([event])
            linking.match_names(connection, catalogue, self.home)
        return title

    def undo_feedback(self, article: str) -> bool:
        """Withdraw the opinion on an article, and return whether there was one."""
        from segue.log.store.forgetting import sweep

        with self._write() as connection:
            withdrawn = _withdraw(connection, article)
            sweep(connection)
        return withdrawn

    def opinions(self) -> dict[str, str]:
        """The feedback given, by article, newest first."""
        with self._database.read() as connection:
            rows = connection.execute(
                "SELECT key, stance FROM sources CROSS JOIN subjects ON source = sources.id"
                " CROSS JOIN events ON subject = subjects.id WHERE name = ? AND visibility >= ?"
                " ORDER BY events.id DESC",
                (FEEDBACK, self._audience),
            )
            return {article: Stance(stance).name.lower() for article, stance in rows}

    def record_shown(self, articles: Iterable[str]) -> None:
        """Note that results were shown. It is not worth waiting for, so during an import it does nothing."""
        if not self._database.path.exists():
            return
        now = int(time.time())
        with suppress(BusyError), self._owned().write(patience=0.05) as connection:
            connection.execute("DELETE FROM shown WHERE last < ?", (now - MEMORY,))
            connection.executemany(
                "INSERT INTO shown VALUES (?, 1, ?)"
                " ON CONFLICT DO UPDATE SET times = times + 1, last = excluded.last",
                [(article, now) for article in articles],
            )

    # Privacy and open data

    def set_visibility(self, source: str, visibility: str) -> None:
        level = visibility_level(visibility)
        with self._write() as connection:
            name = source_named(View(connection, 0, self.person), source)
            connection.execute("UPDATE sources SET visibility = ? WHERE name = ?", (level, name))

    def forget(
        self,
        catalogue: Catalogue,
        *,
        source: str | None = None,
        since: str | None = None,
        until: str | None = None,
        article: str | None = None,
        everything: bool = False,
    ) -> int:
        """Erase the events that fit all that is given, from the file as well, and return how many."""
        from segue.log.store.forgetting import forget

        context, article = Context.parse(source=source, since=since, until=until), (article or "").strip()
        if bool(context or article) == everything:
            raise SegueError("Say what to forget: a source, an interval or an article, or else everything.")
        with self._owned().write(erase=True) as connection:
            if not everything:
                linking.match_names(connection, catalogue, self.home)
            return forget(View(connection, 0, self.person), catalogue, context, article)

    def export(self, file: IO[bytes], catalogue: Catalogue, *, format: str = "jsonl") -> None:
        """Write all that this log's audience may see, as `jsonl`, `turtle` or `ntriples`."""
        if format not in ("jsonl", "turtle", "ntriples"):
            raise UnknownNameError.among("format", format, ("jsonl", "turtle", "ntriples"))
        with self.view(catalogue) as view:
            if format == "jsonl":
                from segue.log.sharing.jsonlines import write_lines

                write_lines(view, file)
            else:
                from segue.log.sharing.rdf import Graph

                Graph(view, catalogue).write(file, format)

    def query(self, sparql: str, catalogue: Catalogue) -> list[dict[str, str | None]]:
        """Run a SPARQL query on the log's RDF."""
        from segue.log.sharing.sparql import run

        with self.view(catalogue) as view:
            rows = run(view, catalogue, sparql)
        return [{name: getattr(term, "value", term) for name, term in row.items()} for row in rows]

    def _owned(self) -> Database:
        if self._audience:
            raise SegueError(
                f"{self.person}'s log is open for {self.audience} only, so it cannot be changed."
            )
        return self._database

    def _write(self) -> AbstractContextManager[Connection]:
        return self._owned().write()


def _withdraw(connection: Connection, title: str) -> bool:
    query = f"DELETE FROM events WHERE subject IN ({_FEEDBACK_SUBJECTS} AND key = ?)"
    return connection.execute(query, (title,)).rowcount > 0


def _absolute(path: PathLike) -> Path:
    return Path(path).expanduser().resolve()


def nothing_selected(context: Context) -> SegueError:
    return SegueError(f"This context selects nothing in the log: {context}. {remedies.WIDEN}")
