"""The open rating sets, and where they come from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from segue.domains import About
from segue.domains.importing.datasets import GOODBOOKS, LASTFM, MOVIELENS
from segue.errors import UnknownNameError
from segue.vocabulary.http import Client, NotFoundError, address

GROUPLENS_URL = "https://files.grouplens.org/datasets"
GOODBOOKS_URL = "https://raw.githubusercontent.com/zygmuntz/goodbooks-10k/master"
_MOVIELENS_SETS = {"small": "ml-latest-small", "32m": "ml-32m"}


@dataclass(frozen=True)
class Addresses:
    """Mirrors. One left out is read from its variable, such as `SEGUE_API_URL`, or else is the usual one."""

    grouplens: str | None = None
    goodbooks: str | None = None
    api: str | None = None
    wikidata: str | None = None


@dataclass(frozen=True)
class RatingSet:
    domain: str
    about: About
    name: str
    urls: Sequence[str]  # one archive, or the files of one folder

    def download(self, client: Client, downloads: Path) -> Path:
        """Fetch whatever is not there yet, and return what `add_domain` should read."""
        paths = [downloads / self.name / url.rpartition("/")[2] for url in self.urls]
        for url, path in zip(self.urls, paths, strict=True):
            if not path.exists():
                client.download(url, path, checksum=_published_sum(client, url) if len(paths) == 1 else None)
        return paths[0] if len(paths) == 1 else downloads / self.name


def rating_sets(domains: Sequence[str], movielens: str, addresses: Addresses) -> list[RatingSet]:
    """The sets for these domains, or all three if none is named."""
    if (films := _MOVIELENS_SETS.get(movielens.lower())) is None:
        raise UnknownNameError.among("MovieLens set", movielens, _MOVIELENS_SETS)
    grouplens = address(addresses.grouplens, "SEGUE_GROUPLENS_URL", GROUPLENS_URL).rstrip("/")
    goodbooks = address(addresses.goodbooks, "SEGUE_GOODBOOKS_URL", GOODBOOKS_URL).rstrip("/")
    sets = [
        RatingSet("films", MOVIELENS, films, [f"{grouplens}/movielens/{films}.zip"]),
        RatingSet("music", LASTFM, "lastfm-2k", [f"{grouplens}/hetrec2011/hetrec2011-lastfm-2k.zip"]),
        RatingSet(
            "books", GOODBOOKS, "goodbooks-10k", [f"{goodbooks}/books.csv", f"{goodbooks}/ratings.csv"]
        ),
    ]
    wanted, offered = {domain.strip().lower() for domain in domains}, [each.domain for each in sets]
    if unknown := wanted.difference(offered):
        raise UnknownNameError.among("rating set", min(unknown), offered)
    return [each for each in sets if each.domain in wanted or not wanted]


def _published_sum(client: Client, url: str) -> str | None:
    """The MD5 that lies beside an archive, if one does. A zip's own CRCs are checked in any case."""
    try:
        found = re.search(r"\b[0-9a-f]{32}\b", client.text(f"{url}.md5")[:200])
    except NotFoundError:
        return None
    return found[0] if found else None
