"""`set_up`: download in the background, and build in three stages as the downloads arrive.

1. The clickstream, the ratings and the first domains' lists of works give a ranked, described catalogue.
2. The other lists follow, and the opening paragraphs of the most read quarter.
3. The other paragraphs follow, and the articles of the rated items' ids. The encoder joins.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
from filelock import FileLock, Timeout

from segue.domains.importing.report import DomainReport
from segue.errors import SegueError
from segue.progress import Advance, Step, progress_bar
from segue.setup import items
from segue.setup.articles import fetch_for_domains, look_up_ids
from segue.setup.lookahead import Lookahead, looking_ahead
from segue.setup.plan import SetupPlan, plan_setup
from segue.setup.publishing import Publisher
from segue.setup.recipes import Recipe
from segue.setup.sources import CLICKSTREAM, WIKIPEDIA, ratings_for
from segue.setup.tasks import TaskQueue, task_queue
from segue.starter import lists
from segue.storage import Home, HomeLike
from segue.storage.tables import TableError
from segue.storage.threads import batched
from segue.vocabulary import Vocabulary
from segue.vocabulary.api import Wikipedia
from segue.vocabulary.api.queries import TITLES_AT_ONCE, WORKS_AT_ONCE
from segue.vocabulary.api.wikipedia import commonest_targets
from segue.vocabulary.api.works import as_table
from segue.vocabulary.clickstream import Clickstream, download_clickstream, read_clickstream
from segue.vocabulary.graph import stored_vocabulary
from segue.vocabulary.http import Client, NetworkError

log = logging.getLogger(__name__)

STAGES = 3
_FIRST_DOMAINS = 3  # the others are listed while these are built
_LEADS_AT_ONCE = 1_000  # are encoded while the next are fetched
_CHECKED_TARGETS = 1_500
_CATEGORY_CHOICE = 10  # articles gathered from a category for each that is listed
_MONTHS = "downloads/clickstream"
_ASKING = "Asking Wikipedia"


@dataclass(frozen=True)
class SetupProgress:
    stages_built: int  # of `STAGES`. After each, the home answers better
    steps: dict[str, float | None]  # those under way, each with the share that is done, if that is known
    seconds_left: float | None  # until the last request, at the recent pace


@dataclass(frozen=True)
class SetupReport:
    domains: list[DomainReport]
    failures: dict[str, SegueError]  # by source. Another run asks those again


def set_up(home: HomeLike, client: Client, **options: Any) -> list[DomainReport]:
    """Carry out `plan_setup(home, **options)`. A source that fails is left out with a warning."""
    return run_setup(plan_setup(home, **options), client).domains


def run_setup(
    plan: SetupPlan, client: Client, on_progress: Callable[[SetupProgress], None] = lambda progress: None
) -> SetupReport:
    """However it ends, the home answers as after the last stage, and the next run carries on from there.

    `on_progress` is called often and from two threads, and may raise to stop the run.
    """
    log.info("Setup downloads other people's work, on these terms:")
    for each in plan.downloads:
        log.info("  %s", each)
    tracker = _Tracker(on_progress)
    requests = sum(r.expected // WORKS_AT_ONCE + r.size // TITLES_AT_ONCE for r in plan.recipes)
    with (
        _alone(plan.home),
        Wikipedia(plan.home, client) as wikipedia,
        task_queue(tracker.watch) as network,
        progress_bar(_ASKING, requests) as advance,
    ):
        return _Run(plan, wikipedia, network, tracker, advance).run()


@contextmanager
def _alone(home: Home) -> Iterator[None]:
    try:
        held = FileLock(home.folder("downloads") / "lock").acquire(timeout=0)
    except Timeout:
        raise SegueError("Setup is running in this home already.", "setup-running") from None
    with held:
        yield


class _Tracker:
    def __init__(self, report: Callable[[SetupProgress], None]) -> None:
        self._report = report
        self._steps: dict[str, Step] = {}
        self.stages_built = 0

    def watch(self, step: Step) -> None:
        self._steps[step.label] = step
        running = {label: step for label, step in self._steps.copy().items() if step.running}
        left = running[_ASKING].seconds_left if _ASKING in running else None
        self._report(SetupProgress(self.stages_built, {k: step.share for k, step in running.items()}, left))


class _Run:
    def __init__(
        self, plan: SetupPlan, wikipedia: Wikipedia, network: TaskQueue, tracker: _Tracker, advance: Advance
    ) -> None:
        self._plan, self._home, self._wikipedia = plan, plan.home, wikipedia
        self._network, self._tracker, self._advance = network, tracker, advance
        self._ask = partial(network.start, WIKIPEDIA.name)
        self._publisher = Publisher(plan, wikipedia, network, self._language())

    def run(self) -> SetupReport:
        plan, publisher = self._plan, self._publisher
        self._gather_first()
        with looking_ahead(plan, self._network) as lookahead:
            self._gather_leads(lookahead)
            self._network.attempt(WIKIPEDIA.name, self._finish_articles)
            self._publish(STAGES, lookahead.close)
        reports = [
            publisher.reports[recipe.name] for recipe in plan.recipes if recipe.name in publisher.reports
        ]
        return SetupReport(reports, self._network.failures)

    def _language(self) -> str:
        try:
            return self._wikipedia.site.language
        except NetworkError as error:
            self._network.fail(WIKIPEDIA.name, error)
        stored = self._home.read(stored_vocabulary)
        return stored.language if stored else "en"

    def _gather_first(self) -> None:
        """Get the clickstream, the ratings and the lists, and build as soon as there is something to."""
        publisher, recipes, client = self._publisher, self._plan.recipes, self._wikipedia.client
        month = self._network.start(CLICKSTREAM.name, self._download_month)
        downloads = {
            recipe.name: self._network.start(ratings.name, partial(ratings.download, client, self._home))
            for recipe in recipes
            if (ratings := ratings_for(recipe))
        }
        if self._plan.refresh:
            self._ask(partial(self._wikipedia.works.refresh, [name for r in recipes for name in r.infoboxes]))
        listings = [(recipe, self._ask(partial(self._list, recipe))) for recipe in recipes]
        if path := month.result():
            publisher.clickstream = self._network.attempt(CLICKSTREAM.name, partial(self._read_month, path))
        publisher.ratings = {
            name: path for name, download in downloads.items() if (path := download.result())
        }
        for count, (recipe, listing) in enumerate(listings, 1):
            if (works := listing.result()) is not None and works.height:
                publisher.add_works(recipe, works)
            is_due = count >= min(_FIRST_DOMAINS, len(listings)) and not self._tracker.stages_built
            if is_due and (publisher.works or publisher.ratings):
                self._publish_first()
        if not self._tracker.stages_built:
            failure = self._network.failures.get(WIKIPEDIA.name)
            wanted = " or ".join(repr(name) for r in recipes for name in r.infoboxes or [r.category])
            raise failure or SegueError(
                f"{self._wikipedia.url} has no articles for {wanted}. Check the name."
            )

    def _publish_first(self) -> None:
        """Unless an earlier run has done as much."""
        if self._home.read(self._publisher.is_listed):
            self._tracker.stages_built = 1
        else:
            self._publish(1)

    def _download_month(self) -> Path | None:
        """A month that is newer than the vocabulary's."""
        if not self._plan.clickstream:
            return None
        stored, folder = self._home.read(stored_vocabulary), self._home.claim(_MONTHS)
        held = stored.clickstream if stored else ""
        return download_clickstream(self._wikipedia.client, folder, self._publisher.language, held=held)

    def _read_month(self, path: Path) -> Clickstream:
        try:
            return read_clickstream(path)
        except TableError:
            self._home.discard(path.parent)
            raise

    def _list(self, recipe: Recipe) -> pl.DataFrame:
        wikipedia, advance = self._wikipedia, self._advance
        tables = [wikipedia.works.with_infobox(name, advance) for name in recipe.infoboxes]
        if recipe.category:
            root, most = wikipedia.category_named(recipe.category), _CATEGORY_CHOICE * recipe.size
            listings = wikipedia.works.in_category(root, advance, depth=recipe.depth, most=most)
            tables.append(as_table(work for listing in listings.values() for work in listing.works))
        works = pl.concat(tables).unique("title")
        if works.is_empty():
            log.warning("%s lists no articles for %s.", wikipedia.url, recipe.name)
        elif self._publisher.language == "en":
            named = {*items.starter_titles(recipe), *lists.subjects()["article"]}
            wikipedia.identify(named.difference(works["title"]), "Starter titles")
        return works

    def _gather_leads(self, lookahead: Lookahead) -> None:
        """Fetch the leads and then the rated items' ids, and meanwhile encode what has arrived."""
        publisher, wikipedia, leads = self._publisher, self._wikipedia, self._outdated_leads()
        early = list(batched(leads[: len(leads) // 4], _LEADS_AT_ONCE))
        slices = [*early, *batched(leads[len(leads) // 4 :], _LEADS_AT_ONCE)]
        fetches = [self._ask(partial(wikipedia.fetch_leads, titles, self._advance)) for titles in slices]
        look_up = partial(
            look_up_ids, wikipedia, list(publisher.ratings), self._plan.most_rated, publisher.language
        )
        ids = self._network.start("Wikidata", look_up)
        for count, (titles, fetch) in enumerate(zip(slices, fetches, strict=True), 1):
            fetch.result()
            lookahead.add(wikipedia.leads(titles))
            if count == len(early) and not (fetches[-1].done() or self._plan.refresh):
                self._publish(2, lookahead.stop)
        ids.result()

    def _outdated_leads(self) -> list[str]:
        """The listed works whose leads are new or have changed, most read first."""
        if not self._publisher.chosen:
            return []
        works = pl.concat(self._publisher.chosen.values()).sort("views", "length", "title", descending=True)
        return self._wikipedia.outdated(dict(zip(works["title"], works["revision"], strict=True)))

    def _finish_articles(self) -> None:
        """Check the commonest links that nobody has read, since most of those go through redirects.

        A wiki in another language has other infoboxes. There, the rated items' titles are guessed.
        """
        publisher, wikipedia = self._publisher, self._wikipedia
        if Vocabulary.open(self._home).complete:
            return
        targets = commonest_targets(publisher.chosen_leads())
        unread = targets.filter(publisher.views_of(targets) == 0)
        wikipedia.identify(unread.head(_CHECKED_TARGETS), "Link targets")
        if unlisted := [name for name in publisher.ratings if name not in publisher.works]:
            fetch_for_domains(wikipedia, domains=unlisted, limit=self._plan.most_rated)
            if len(wikipedia):
                wikipedia.save()

    def _publish(self, stage: int, before_encoding: Callable[[], None] = lambda: None) -> None:
        has_month = self._publisher.clickstream is not None
        with progress_bar(f"Building stage {stage} of {STAGES}", None):
            self._publisher.publish(is_last=stage == STAGES, before_encoding=before_encoding)
            self._tracker.stages_built = stage
        if has_month:
            self._home.discard(self._home.claim(_MONTHS))  # the vocabulary holds all of it now
        log.info("Stage %d of %d is built, and in use.", stage, STAGES)
