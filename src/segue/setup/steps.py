"""`set_up`: download, match, fetch and build."""

import logging
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from segue.domains.importing.report import DomainReport
from segue.domains.layout import StoredDomain
from segue.domains.store import add_domain
from segue.errors import DamagedError, SegueError
from segue.recommender import build
from segue.setup.articles import ITEMS, fetch_for_domains
from segue.setup.sources import Addresses, RatingSet, rating_sets
from segue.storage import Home, HomeLike, Snapshot
from segue.vocabulary import Vocabulary
from segue.vocabulary.api import Wikipedia
from segue.vocabulary.http import Client

log = logging.getLogger(__name__)

_USUAL = Addresses()


def set_up(
    home: HomeLike,
    client: Client,
    *,
    domains: Sequence[str] = (),
    movielens: str = "small",
    limit: int = ITEMS,
    addresses: Addresses = _USUAL,
) -> list[DomainReport]:
    """Make the domains `films`, `music` and `books`, or those named, from open rating sets, and build.

    Until every download has finished only the home's caches change, so a run that is interrupted leaves
    the home working, and the next carries on from there. `limit` is how many of each set's most rated
    items to fetch articles for.
    """
    home = Home(home)
    sets = rating_sets(domains, movielens, addresses)
    home.read(lambda snapshot: _refuse_to_replace(snapshot, sets))
    log.info("Step 1 of 4: downloading the rating sets. They are other people's work, on these terms:")
    for each in sets:
        log.info("  %s: %s\n    %s", each.domain, each.about.credit, each.about.terms)
    log.info("  articles: Wikipedia's contributors\n    CC BY-SA 4.0")
    downloads = home.folder("downloads")
    with FileLock(downloads / "lock"):  # two runs must not add to one partial file
        paths = [each.download(client, downloads) for each in sets]

    if "vocabulary" in home.snapshot() and Vocabulary.open(home).complete:
        log.info("Step 2 of 4 is not needed: the vocabulary is a whole Wikipedia.")
    else:
        log.info("Step 2 of 4: fetching the items' articles")
        with (
            tempfile.TemporaryDirectory(dir=home.folder("cache"), ignore_cleanup_errors=True) as folder,
            Wikipedia(home, client, url=addresses.api) as wikipedia,
        ):
            # A domain that has not been built would displace the starter catalogue, so these wait aside.
            for each, path in zip(sets, paths, strict=True):
                _add(Home(folder), each, path)
            fetch_for_domains(wikipedia, home=Home(folder), limit=limit, wikidata=addresses.wikidata)
            wikipedia.save()

    log.info("Step 3 of 4: matching")
    reports = [_add(home, each, path) for each, path in zip(sets, paths, strict=True)]
    log.info("Step 4 of 4: building")
    build(home)
    return reports


def _refuse_to_replace(snapshot: Snapshot, sets: Sequence[RatingSet]) -> None:
    for each in sets:
        if (
            f"domain/{each.domain}" in snapshot
            and StoredDomain(snapshot, each.domain).about.credit != each.about.credit
        ):
            raise SegueError(
                f"You already have a domain of your own named {each.domain!r}. Name the others with --only, "
                f"or run `segue domain remove {each.domain}` first."
            )


def _add(home: Home, ratings: RatingSet, path: Path) -> DomainReport:
    try:
        return add_domain(home, ratings.domain, path, credit=ratings.about.credit, terms=ratings.about.terms)
    except DamagedError:
        raise
    except SegueError as error:
        shutil.rmtree(path if path.is_dir() else path.parent)
        raise SegueError(
            f"The download of {ratings.name} was unusable and is discarded. Run `segue setup` again. "
            f"({error})"
        ) from error
