"""The open rating sets, and where they come from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from segue.domains import About
from segue.domains.importing.datasets import GOODBOOKS, LASTFM, MOVIELENS
from segue.errors import UnknownNameError
from segue.vocabulary.http import Client, NetworkError

_MOVIELENS_SETS = {"small": "ml-latest-small", "32m": "ml-32m"}


@dataclass(frozen=True)
class RatingSet:
    domain: str
    about: About
    name: str
    service: str
    files: Sequence[str]  # under the service's address: one archive, or the files of one folder

    def download(self, client: Client, downloads: Path) -> Path:
        """Fetch whatever is not there yet, and return what `add_domain` should read."""
        is_archive = len(self.files) == 1
        for file in self.files:
            url, path = f"{client.addresses[self.service]}/{file}", downloads / self.name / Path(file).name
            if not path.exists():
                client.download(url, path, checksum=_published_sum(client, url) if is_archive else None)
        return path if is_archive else path.parent


def rating_sets(domains: Sequence[str], movielens: str) -> list[RatingSet]:
    """The sets for these domains, or all three if none is named."""
    if (films := _MOVIELENS_SETS.get(movielens.lower())) is None:
        raise UnknownNameError.among("MovieLens set", movielens, _MOVIELENS_SETS)
    sets = [
        RatingSet("films", MOVIELENS, films, "grouplens", [f"movielens/{films}.zip"]),
        RatingSet("music", LASTFM, "lastfm-2k", "grouplens", ["hetrec2011/hetrec2011-lastfm-2k.zip"]),
        RatingSet("books", GOODBOOKS, "goodbooks-10k", "goodbooks", ["books.csv", "ratings.csv"]),
    ]
    wanted, offered = {domain.strip().lower() for domain in domains}, [each.domain for each in sets]
    if unknown := wanted.difference(offered):
        raise UnknownNameError.among("rating set", min(unknown), offered)
    return [each for each in sets if each.domain in wanted or not wanted]


def _published_sum(client: Client, url: str) -> str | None:
    """The MD5 that lies beside an archive, if one does. A zip's own CRCs are checked in any case."""
    try:
        found = re.search(r"\b[0-9a-f]{32}\b", client.text(f"{url}.md5")[:200])
    except NetworkError as error:
        if error.cause in ("not-found", "forbidden"):
            return None
        raise
    return found[0] if found else None
