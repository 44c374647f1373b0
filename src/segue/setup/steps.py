"""`set_up`: download, match, fetch and build."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from segue.domains.importing.report import DomainReport
from segue.domains.layout import StoredDomain
from segue.domains.store import add_domain
from segue.errors import DamagedError, Note, SegueError
from segue.recommender import build
from segue.setup.articles import ITEMS, fetch_for_domains, scratch_home
from segue.setup.sources import RatingSet, rating_sets
from segue.storage import Home, HomeLike, Snapshot
from segue.vocabulary import Vocabulary
from segue.vocabulary.api import Wikipedia
from segue.vocabulary.http import Client, NetworkError

log = logging.getLogger(__name__)


def set_up(
    home: HomeLike,
    client: Client,
    *,
    domains: Sequence[str] = (),
    movielens: str = "small",
    limit: int = ITEMS,
) -> list[DomainReport]:
    """Make the domains `films`, `music` and `books`, or those named, from open rating sets, and build.

    Until every download has finished only the home's caches change, so a run that is interrupted leaves
    the home working, and the next carries on from there. `limit` is how many of each set's most rated
    items to fetch articles for. A set that cannot be downloaded is left out with a warning, unless all are.
    """
    home = Home(home)
    sets = rating_sets(domains, movielens)
    home.read(lambda snapshot: _refuse_to_replace(snapshot, sets))
    log.info("Step 1 of 4: downloading the rating sets. They are other people's work, on these terms:")
    for each in sets:
        log.info("  %s: %s\n    %s", each.domain, each.about.credit, each.about.terms)
    log.info("  articles: Wikipedia's contributors\n    CC BY-SA 4.0")
    downloaded = _download(client, sets, home.folder("downloads"))

    if "vocabulary" in home.snapshot() and Vocabulary.open(home).complete:
        log.info("Step 2 of 4 is not needed: the vocabulary is a whole Wikipedia.")
    else:
        log.info("Step 2 of 4: fetching the items' articles")
        # A domain that has not been built would displace the starter catalogue, so these wait aside.
        with scratch_home(home, "waiting") as waiting, Wikipedia(home, client) as wikipedia:
            for each, path in downloaded:
                _add(waiting, each, path)
            fetch_for_domains(wikipedia, home=waiting, limit=limit)
            wikipedia.save()

    log.info("Step 3 of 4: matching")
    reports = [_add(home, each, path) for each, path in downloaded]
    log.info("Step 4 of 4: building")
    build(home)
    return reports


def _download(client: Client, sets: Sequence[RatingSet], folder: Path) -> list[tuple[RatingSet, Path]]:
    downloaded, failures = [], {}
    with FileLock(folder / "lock"):  # two runs must not add to one partial file
        for each in sets:
            try:
                downloaded.append((each, each.download(client, folder)))
            except NetworkError as error:
                failures[each.domain] = error
    if not downloaded:
        raise failures[sets[0].domain]
    for domain, failure in failures.items():
        log.warning(Note(f"Carrying on without {domain}. {failure}", "set-left-out", domain=domain))
    return downloaded


def _refuse_to_replace(snapshot: Snapshot, sets: Sequence[RatingSet]) -> None:
    for each in sets:
        name = each.domain
        if f"domain/{name}" in snapshot and StoredDomain(snapshot, name).about.credit != each.about.credit:
            raise SegueError(
                f"You already have a domain of your own named {name!r}.", "own-domain", domain=name
            )


def _add(home: Home, ratings: RatingSet, path: Path) -> DomainReport:
    try:
        return add_domain(home, ratings.domain, path, credit=ratings.about.credit, terms=ratings.about.terms)
    except DamagedError:
        raise
    except SegueError as error:
        shutil.rmtree(path if path.is_dir() else path.parent)
        problem = f"The download of {ratings.name} was unusable and is discarded ({error})"
        raise SegueError(problem, "try-later") from error
