"""The classic strategies and `markov`, beside their peers.

    python benchmarks/classic.py [markov] [user-knn] [item-knn] [scale] [--ratings 100000000]

The first three read the real data in ../shared. `scale` fits `markov` on generated ratings, in shards
on disk, over a narrow catalogue and a wide one.
"""

import argparse
import csv
import gzip
import resource
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import get_args

import numpy as np
import polars as pl
from scipy import sparse

from segue.domains import About, Catalogue, Draft, Item, Profile, Ratings, Scale, Shards
from segue.storage import Floats, Home, Ints, Part, PartWriter, Ragged, Strings, top_indices
from segue.strategies import Model, Query
from segue.strategies.helpers.similarity import Similarity
from segue.strategies.item_knn import ItemKnn
from segue.strategies.markov import Markov
from segue.strategies.user_knn import UserKnn
from segue.vocabulary import Pages, Vocabulary, write_vocabulary

DATA = Path(__file__).parents[2] / "shared" / "data"
SHARD = 4_000_000  # ratings
Row = tuple[str, str]


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The best wall time of some runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def vocabulary_of(home: Path, titles: list[str], sources: Ints, targets: Ints) -> Vocabulary:
    with Home(home).edit() as edit, edit.write("vocabulary") as part:
        write_vocabulary(part, Pages(titles), [(sources, targets)])
    return Vocabulary.open(home)


def no_links(home: Path) -> Vocabulary:
    return vocabulary_of(home, [], np.zeros(0, np.int32), np.zeros(0, np.int32))


def draft_of(name: str, rows: pl.DataFrame, articles: list[str], scale: Scale = "likes") -> Draft:
    """A domain from the columns user, article and rating."""
    users, members = np.unique(rows["user"].to_numpy(), return_inverse=True)
    items = rows["article"].cast(pl.Enum(articles)).to_physical().to_numpy().astype(np.int32)
    values = rows["rating"].to_numpy().astype(np.float32)
    matrix = sparse.csr_array((values, (members.astype(np.int32), items)), (len(users), len(articles)))
    span = (float(values.min()), float(values.max()))
    rated = Ragged(matrix.indptr, matrix.indices)
    ratings = Ratings(Strings.of(map(str, users)), rated, matrix.data, None, len(articles), scale, span)
    return Draft(name, [Item(article) for article in articles], About(scale=scale), Shards([ratings]))


def likes(name: str) -> pl.DataFrame:
    with gzip.open(DATA / "likes" / f"{name}.tsv.gz") as file:
        return pl.read_csv(file.read(), separator="\t").with_columns(rating=1.0)


def movielens() -> pl.DataFrame:
    rows = pl.read_csv(DATA / "movielens-small" / "ratings.csv")
    return rows.select(user="userId", article=pl.col("movieId").cast(pl.String), rating="rating")


def articles_in(rows: pl.DataFrame) -> list[str]:
    return rows["article"].unique().sort().to_list()


def top_ten(model: Model, query: Query) -> Ints:
    return top_indices(model.score(query), 10)


def markov(home: Path, options: argparse.Namespace) -> Iterator[Row]:
    """Music for people's film likes, against personalised PageRank.

    PageRank gets only what `markov` reads: the music likes, and the links of the music and the profiles.
    """
    from sknetwork.ranking import PageRank

    links = pl.read_parquet(DATA / "wikipedia" / "links.parquet")
    titles = pl.concat([links["source"], links["target"]]).unique().to_list()
    ends = [
        links[end].cast(pl.Enum(titles)).to_physical().to_numpy().astype(np.int32) for end in links.columns
    ]
    vocabulary, music = vocabulary_of(home, titles, *ends), likes("music")
    catalogue = Catalogue.of(vocabulary, [draft_of("music", music, articles_in(music))])
    domain = catalogue.domain("music")
    yield "markov: fit music", f"{seconds(lambda: Markov().fit(catalogue)):.2f} s"
    model = Markov().open(catalogue, Markov().fit(catalogue))
    people = likes("films").group_by("user", maintain_order=True).agg("article")["article"].to_list()
    known = ([node for node in map(vocabulary.exact, liked) if node is not None] for liked in people)
    profiles = [Profile.of(dict.fromkeys(nodes, 1)) for nodes in known if len(nodes) >= 3][:500]
    ours = median(seconds(partial(top_ten, model, Query(domain, profile))) for profile in profiles)

    assert domain.ratings is not None
    liked, linked = (
        domain.ratings.whole().matrix().tocoo(),
        vocabulary.links_from.matrix(len(vocabulary)).tocoo(),
    )
    size = catalogue.size + liked.shape[0]
    rows = np.append(linked.row, liked.row + catalogue.size)
    columns = np.append(linked.col, domain.nodes[liked.col])
    graph = sparse.csr_matrix((np.ones(len(rows)), (rows, columns)), (size, size))
    read = np.isin(np.arange(size), np.concatenate([domain.nodes, *(p.nodes for p in profiles)]))
    graph = sparse.diags(read * 1.0) @ (graph + graph.T)
    graph = (graph + graph.T).sign().tocsr()
    used = (read | (np.diff(graph.indptr) > 0)).nonzero()[0]
    rank = partial(PageRank(damping_factor=0.85).fit_predict, graph[used][:, used])
    seeds = (dict.fromkeys(used.searchsorted(profile.nodes).tolist(), 1) for profile in profiles[:9])
    theirs = median(seconds(partial(rank, each)) for each in seeds)
    yield "markov: one profile, top ten", f"{ours * 1e3:.2f} ms"
    yield "  scikit-network's PageRank", f"{theirs * 1e3:.0f} ms, {theirs / ours:.0f} times as long"


def user_knn(home: Path, options: argparse.Namespace) -> Iterator[Row]:
    """Fit on four fifths of MovieLens and predict the rest, with 40 neighbours."""
    from surprise import Dataset, KNNWithMeans, Reader

    rows = movielens()
    hidden = np.random.default_rng(0).random(len(rows)) < 0.2
    train, test, articles = rows.filter(~hidden), rows.filter(hidden).sort("user"), articles_in(rows)
    catalogue = Catalogue.of(no_links(home), [draft_of("films", train, articles, "stars")])
    domain = catalogue.domain("films")
    assert domain.ratings is not None
    stars, signed = domain.ratings.whole().matrix(), domain.ratings.whole().signed()
    wanted = test.select("user", pl.col("article").cast(pl.Enum(articles)).to_physical())
    asked = {user: part["article"].to_numpy().astype(int) for (user,), part in wanted.group_by("user")}
    queries, items = [], []
    for member, user in enumerate(map(int, domain.ratings.whole().users)):
        if user in asked:
            row = slice(*stars.indptr[member : member + 2])
            profile = Profile(domain.nodes[stars.indices[row]], signed.data[row], stars.data[row])
            queries.append(Query(domain, profile))
            items.append(asked[user])
    dataset = Dataset(Reader(rating_scale=(0.5, 5)))
    trainset = dataset.construct_trainset([(*row, None) for row in train.rows()])
    testset = test.rows()

    def ours(similarity: Similarity, overlap_only: bool) -> Floats:
        strategy = UserKnn(similarity=similarity, neighbours=40, overlap_only=overlap_only)
        return strategy.open(catalogue, strategy.fit(catalogue)).predict_many(queries, items)

    def theirs(similarity: Similarity) -> Floats:
        model = KNNWithMeans(k=40, sim_options={"name": similarity}, verbose=False).fit(trainset)
        return np.array([prediction.est for prediction in model.test(testset)])

    # For an item that nobody rated, surprise predicts the community's mean and user-knn the person's.
    rated = test["article"].is_in(articles_in(train)).to_numpy()

    def error(run: Callable[[], Floats]) -> str:
        squares = (run() - test["rating"].to_numpy()) ** 2
        return f"RMSE {squares.mean() ** 0.5:.4f} ({squares[rated].mean() ** 0.5:.4f} on rated items)"

    for similarity in get_args(Similarity):
        peer = seconds(run := partial(theirs, similarity), 3)
        yield f"surprise's KNNWithMeans, {similarity}", f"{error(run)}, {peer:.3f} s"
        for overlap_only in (True, False):
            own = seconds(run := partial(ours, similarity, overlap_only), 3)
            yield f"  user-knn, {overlap_only=}", f"{error(run)}, {own:.3f} s, {peer / own:.1f} times as fast"


def item_knn(home: Path, options: argparse.Namespace) -> Iterator[Row]:
    """Fit 100 neighbours an item, both on all cores."""
    from implicit.nearest_neighbours import CosineRecommender

    with (DATA / "lastfm-2k" / "user_artists.dat").open() as file:
        plays = pl.DataFrame(
            list(csv.reader(file, delimiter="\t"))[1:], ["user", "article", "rating"], orient="row"
        )
    tables = {"music likes": likes("music"), "movielens-small": movielens(), "lastfm-2k": plays}
    for name, rows in tables.items():
        draft = draft_of("items", rows.with_columns(rating=1.0), articles_in(rows))
        catalogue = Catalogue.of(no_links(home), [draft])
        assert draft.ratings is not None
        matrix = sparse.csr_matrix(draft.ratings.whole().matrix(), dtype=np.float64)
        own = seconds(partial(ItemKnn(neighbours=100).fit, catalogue), 3)
        with warnings.catch_warnings(action="ignore"):  # implicit warns about its own conversions
            peer = seconds(partial(CosineRecommender(K=100).fit, matrix, show_progress=False), 3)
        yield f"item-knn: fit {name}", f"{own:.3f} s"
        yield "  implicit's cosine model", f"{peer:.3f} s, {peer / own:.1f} times as long"


@dataclass(frozen=True)
class StoredShard:
    path: Path
    size: int

    def load(self) -> Ratings:
        arrays = Part(self.path).arrays
        return Ratings(
            Strings.of([]), Ragged.load("items", arrays), arrays["stars"], None, self.size, "stars", (1, 5)
        )


def skewed(random: np.random.Generator, size: int, count: int) -> Ints:
    """Numbers below `size`, the low ones far more often."""
    return (size * random.random(count) ** 3).astype(np.int32)


def generated_shard(path: Path, random: np.random.Generator, items: int, count: int) -> StoredShard:
    """About 38 ratings a member, as in the Netflix Prize, mostly within one of 20 tastes."""
    members = max(1, count // 38)
    rows, columns = skewed(random, members, count), skewed(random, items, count)
    columns = np.where(random.random(count) < 0.8, columns // 20 * 20 + rows % 20, columns) % items
    rated = Ragged.from_pairs(rows, columns, members)
    with PartWriter(path) as part:
        part.add(rated.save("items") | {"stars": random.integers(1, 6, len(rated.values)).astype(np.float32)})
    return StoredShard(path, items)


def scale(home: Path, options: argparse.Namespace) -> Iterator[Row]:
    """Each item has 20 links into a million articles."""
    random, titles = np.random.default_rng(0), [f"Article {number}" for number in range(1_000_000)]
    for items in (17_770, 600_000):
        sources = np.arange(len(titles) - items, len(titles), dtype=np.int32).repeat(20)
        vocabulary = vocabulary_of(home, titles, sources, skewed(random, len(titles), len(sources)))
        count = -(-options.ratings // SHARD)
        shards = [
            generated_shard(home / f"{n}.shard", random, items, options.ratings // count)
            for n in range(count)
        ]
        draft = Draft(
            "films", [Item(title) for title in titles[-items:]], About(scale="stars"), Shards(shards)
        )
        catalogue = Catalogue.of(vocabulary, [draft])
        start = time.perf_counter()
        model = Markov().open(catalogue, Markov().fit(catalogue))
        fit, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        domain, ratings = catalogue.domain("films"), sum(len(shard.load().values) for shard in shards)
        queries = [
            Query(domain, Profile.of(dict.fromkeys(random.choice(domain.nodes, 10), 1))) for _ in range(50)
        ]
        answer = median(seconds(partial(top_ten, model, query)) for query in queries)
        yield (
            f"markov: {ratings:,} ratings, {items:,} items",
            f"fit {fit:.1f} s, answer {answer * 1e3:.2f} ms",
        )
        yield "  peak memory of this process so far", f"{peak:.1f} GB"


def main() -> None:
    parts = {"scale": scale, "markov": markov, "user-knn": user_knn, "item-knn": item_knn}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--ratings", type=int, default=4_000_000, help="to generate for `scale`")
    options = parser.parse_args()
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"unknown part: {', '.join(unknown)}")
    for name in options.parts or parts:
        with tempfile.TemporaryDirectory() as folder:
            for what, figure in parts[name](Path(folder), options):
                print(f"{what:48} {figure}", flush=True)


if __name__ == "__main__":
    main()
