"""Other people's work that setup downloads: whose it is, on what terms, and where the rating sets are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from segue.domains import About
from segue.domains.importing import datasets
from segue.setup import listenbrainz
from segue.setup.recipes import Recipe
from segue.storage import Home
from segue.vocabulary.http import Client, NetworkError


@dataclass(frozen=True)
class Download:
    """What to show someone before anything is fetched."""

    name: str
    credit: str
    terms: str
    megabytes: int  # roughly
    commercial: bool = True  # whether its terms allow commercial use

    def __str__(self) -> str:
        return f"{self.name} (about {self.megabytes} MB): {self.credit}\n    {self.terms}"


@dataclass(frozen=True)
class RatingSet(Download):
    service: str = ""
    files: Sequence[str] = ()  # under the service's address: one archive, or the files of one folder

    def folder(self, home: Home) -> Path:
        return home.claim(f"downloads/{self.name}")

    def download(self, client: Client, home: Home) -> Path:
        """Fetch whatever is not there yet, and return what `add_domain` should read."""
        folder, is_archive = self.folder(home), len(self.files) == 1
        if self is LISTENBRAINZ:
            return listenbrainz.download(client, folder)
        for file in self.files:
            url, path = f"{client.addresses[self.service]}/{file}", folder / Path(file).name
            if not path.exists():
                client.download(url, path, checksum=_published_sum(client, url) if is_archive else None)
        return path if is_archive else folder


def _grouplens(name: str, about: About, megabytes: int, file: str) -> RatingSet:
    return RatingSet(name, about.credit, about.terms, megabytes, False, "grouplens", [file])


WIKIPEDIA = Download("Wikipedia", "Wikipedia's contributors", "CC BY-SA 4.0", 90)
CLICKSTREAM = Download("the clickstream", "The Wikimedia Foundation", "CC0", 480)
ENCODER = Download(
    "the encoder", "all-MiniLM-L6-v2 by Sentence Transformers, as ONNX by Xenova", "Apache 2.0", 24
)
MOVIELENS = _grouplens("ml-latest-small", datasets.MOVIELENS, 1, "movielens/ml-latest-small.zip")
MOVIELENS_32M = _grouplens("ml-32m", datasets.MOVIELENS, 239, "movielens/ml-32m.zip")
LASTFM = _grouplens("lastfm-2k", datasets.LASTFM, 3, "hetrec2011/hetrec2011-lastfm-2k.zip")
LISTENBRAINZ = RatingSet("listenbrainz", "ListenBrainz's listeners", "CC0", listenbrainz.MEGABYTES)
GOODBOOKS = RatingSet(
    "goodbooks-10k",
    datasets.GOODBOOKS.credit,
    datasets.GOODBOOKS.terms,
    72,
    service="goodbooks",
    files=["books.csv", "ratings.csv"],
)
RATING_SETS = {  # by domain: the usual set, and the large one
    "films": (MOVIELENS, MOVIELENS_32M),
    "music": (LASTFM, LISTENBRAINZ),
    "books": (GOODBOOKS, GOODBOOKS),
}


def ratings_for(recipe: Recipe) -> RatingSet | None:
    if recipe.name not in RATING_SETS:
        return None
    ratings = RATING_SETS[recipe.name][recipe.large]
    return ratings if ratings.commercial or not recipe.commercial else None


def _published_sum(client: Client, url: str) -> str | None:
    """The MD5 that lies beside an archive, if one does. A zip's own CRCs are checked in any case."""
    try:
        found = re.search(r"\b[0-9a-f]{32}\b", client.text(f"{url}.md5")[:200])
    except NetworkError as error:
        if error.cause in ("not-found", "forbidden"):
            return None
        raise
    return found[0] if found else None
