"""Each feature through Python, the command line and HTTP, on a small input and a large one.

The home holds the shared links and likes. A command is a whole process; Python and HTTP are warm.
"""

import argparse
import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import httpx
import polars as pl
from log import write_lastfm
from processes import run
from serving import DATA, build_home, running

import segue
from segue.cli.common import print_table
from segue.evaluation import LeaveOut, Settings, evaluate, load_catalogue
from segue.storage.tables import read_table
from segue.web.tokens import Tokens

Work = Callable[[], object]


class Feature(NamedTuple):
    name: str
    python: Work
    command: Work | None = None
    http: Work | None = None


def timed(work: Work | None) -> str:
    """The median of up to nine runs within a second, after one to warm up unless that took a second."""
    if work is None:
        return "–"
    times: list[float] = []
    while len(times) < 10 and sum(times) < 1:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    seconds = median(times[1:] or times)
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1e3:.2g} ms"


class Paths:
    def __init__(self, home: Path, scratch: Path, client: httpx.Client) -> None:
        self.home, self.scratch, self.client = home, scratch, client
        self.recommender = segue.load(home)
        self.likes = read_table(DATA / "likes/films.tsv.gz", ["user", "article"]).select("user", "article")
        self.films = self.likes["article"].unique(maintain_order=True).to_list()

    def command(self, *arguments: object) -> Work:
        return partial(run, self.home, *arguments)

    def post(self, route: str, **body: Any) -> Work:
        return lambda: self.client.post(route, json=body).raise_for_status()

    def get(self, route: str, **query: Any) -> Work:
        return lambda: self.client.get(route, params=query).raise_for_status()

    def recommend(self, name: str, like: list[str], **options: Any) -> Feature:
        flags = [part for title in like for part in ("--like", title)]
        for option, value in options.items():
            flags += [f"--{option}", value[0] if isinstance(value, list) else value]
        return Feature(
            name,
            partial(self.recommender.recommend, "music", like, **options),
            self.command("recommend", "music", *flags),
            self.post("/recommend", domain="music", like=like, **options),
        )

    def asking(self) -> Iterator[Feature]:
        vocabulary = self.recommender.catalogue.vocabulary
        articles = [vocabulary.title(number) for number in range(0, len(vocabulary), len(vocabulary) // 2000)]
        yield self.recommend("Recommend, 2 likes", self.films[:2])
        yield self.recommend("Recommend, 2,000 likes", self.films[:2000])
        yield self.recommend("Recommend, 2,000 articles that are no items", articles[:2000])
        yield self.recommend("Recommend, top 1,000", self.films[:2], top=1000)
        yield self.recommend("Recommend, loosely typed", ["pulp fictoin", "the matrix 1999"])
        yield self.recommend("Recommend, filtered", self.films[:2], require=["Jazz"])
        yield self.recommend("Recommend, diversified", self.films[:2], diversity=0.5)
        yield self.recommend("Recommend, markov", self.films[:2], strategy="markov")
        similar = partial(self.recommender.similar, "Radiohead")
        yield Feature(
            "Similar", similar, self.command("similar", "Radiohead"), self.get("/similar", title="Radiohead")
        )
        for text in ("s", "slumdog m"):
            yield Feature(
                f"Type-ahead, {text!r}",
                partial(self.recommender.search, text),
                http=self.get("/search", q=text),
            )

    def batches(self) -> Iterator[Feature]:
        for size in (10, 1000, 25_000):
            lists = self.likes.group_by("user", maintain_order=True).agg(like="article").head(size)
            profiles, answers = self.scratch / "profiles.csv", self.scratch / "answers.csv"
            lists.explode("like").write_csv(profiles)
            yield Feature(
                f"Batch, {size:,} profiles",
                partial(segue.recommend_batch, self.recommender, "music", profiles, answers),
                self.command("recommend", "music", "--batch", profiles, "--output", answers),
                self.post("/recommend/batch", domain="music", profiles=lists.to_dicts())
                if size <= 1000
                else None,
            )

    def logs(self) -> Iterator[Feature]:
        people = (f"person-{number}" for number in count())

        def upload(path: Path) -> None:
            job = self.client.post("/log/imports", files={"files": (path.name, path.read_bytes())}).json()[
                "id"
            ]
            while self.client.get(f"/log/imports/{job}").json()["state"] == "running":
                time.sleep(0.02)

        for size in (100, 100_000):
            path = write_lastfm(self.scratch / "plays.csv", size)
            yield Feature(
                f"Log import, {size:,} plays",
                lambda path=path: segue.Log(self.home, person=next(people)).add(
                    [path], self.recommender.catalogue
                ),
                lambda path=path: run(self.home, "log", "add", path, "--log", next(people)),
                partial(upload, path),
            )
            context = segue.Context.parse(weekday=["weekend"])
            yield Feature(
                f"Recommend from that log of {size:,}, with a context",
                partial(self.recommender.recommend, "films", log="benchmark", context=context),
                self.command("recommend", "films", "--log", "benchmark", "--weekday", "weekend"),
                self.post("/recommend", domain="films", context={"weekday": ["weekend"]}),
            )

    def data(self) -> Iterator[Feature]:
        vocabulary, names = self.recommender.catalogue.vocabulary, self.scratch / "names.csv"
        for size in (10, 9000):
            titles = read_table(DATA / "movielens-small/movies.csv", ["title"])["title"].head(size)
            pl.DataFrame({"name": titles}).write_csv(names)
            yield Feature(
                f"Match {size:,} films",
                lambda titles=titles: segue.Matcher(vocabulary).match_all(titles.to_list(), "film"),
                self.command("match", "film", "--batch", names, "--output", self.scratch / "matches.csv"),
            )
        for domain in ("books", "music"):
            ratings = DATA / f"likes/{domain}.tsv.gz"
            yield Feature(
                f"Evaluate {domain}, with all metrics",
                lambda domain=domain: evaluate(
                    load_catalogue(self.home), LeaveOut(domain), settings=Settings()
                ),
                self.command("evaluate", domain),
            )
            add = partial(segue.add_domain, self.home, domain, ratings)
            yield Feature(f"Add the {domain} likes", add, self.command("domain", "add", domain, ratings))
        segue.build(self.home, drop=["markov"])
        yield Feature("Build", partial(segue.build, self.home), self.command("build"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, help="a home that another benchmark built, to copy")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        if options.home:
            shutil.copytree(options.home, home)
        build_home(home)
        run(home, "build", "--strategy", "markov")
        with running(home, workers=1) as (url, _), httpx.Client(base_url=url, timeout=120) as client:
            client.headers["Authorization"] = f"Bearer {Tokens(segue.Home(home)).add('benchmark')}"
            paths = Paths(home, Path(scratch), client)
            features = (f for group in (paths.asking, paths.batches, paths.logs, paths.data) for f in group())
            rows = [[name, *map(timed, ways)] for name, *ways in features]
    print_table(["Feature", "Python", "Command", "HTTP"], rows)


if __name__ == "__main__":
    main()
