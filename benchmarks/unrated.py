"""How items with no ratings are ranked, given views. The views are GENERATED: true popularity times noise.

    python benchmarks/unrated.py [--home FOLDER] [--fold 0|1] [--strategy bridge:SETTING=VALUE]

New films: MovieLens's films after 2010 lose their ratings. Profiles are its users' likes of older films,
and other people's likes of music. The figure is the top-ten places that they take, over those when rated.
No ratings: each domain of the Facebook likes loses all of its own, and is asked for with people's likes in
another. The figures are NDCG@10 over that of ranking by views, overall and without the 100 most liked.
Tune on fold 0 and report fold 1.
"""

import argparse
import zlib
from collections.abc import Collection, Mapping
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from accuracy_home import DATA, add_home_option, add_wikipedia

import segue
from segue.domains.store import add_domain
from segue.text import before

KINDS = {"films": "film", "music": "music", "books": "book"}
LAST_RATED_YEAR, LIKED_STARS = 2010, 4
TOP, HEAD, PEOPLE = 10, 100, 1000
DISCOUNTS = 1 / np.log2(np.arange(TOP) + 2)

Likes = Mapping[str, list[str]]


def noisy_views(popularity: pl.Series, noise: float) -> pl.Series:
    """What is read is only roughly what is liked, so each count is multiplied by a log-normal factor."""
    factors = np.random.default_rng(0).lognormal(0, noise, len(popularity))
    return pl.Series((1000 * (popularity.to_numpy() + 1) * factors).astype(np.int64))


def by_user(likes: pl.DataFrame, fold: int) -> dict[str, list[str]]:
    rows = likes.group_by(pl.col("user").cast(pl.String)).agg("article").sort("user").rows()
    return {user: articles for user, articles in rows if zlib.crc32(user.encode()) % 2 == fold}


def lists(home: segue.Home, domain: str, profiles: Likes, top: int, options: argparse.Namespace) -> Likes:
    """Each profile's best items, by their ids."""
    recommender, label = segue.load(home), before(options.strategy, ":")
    settings = {"top": top, "explain": False, "strategy": label, "adventure": options.adventure}
    return {
        user: [result.item for result in recommender.recommend(domain, like, **settings)]
        for user, like in profiles.items()
    }


def new_films(home: segue.Home, likes: Mapping[str, pl.DataFrame], options: argparse.Namespace) -> None:
    ratings = pl.read_csv(DATA / "movielens-small/ratings.csv").rename({"userId": "user", "movieId": "item"})
    films = pl.read_csv(DATA / "movielens-small/movies.csv").rename({"movieId": "item"})
    films = films.join(ratings["item"].value_counts(), on="item", maintain_order="left")
    films = films.with_columns(views=noisy_views(films["count"], options.noise)).drop("count")
    new = films.filter(pl.col("title").str.extract(r"\((\d{4})\)\s*$").cast(int) > LAST_RATED_YEAR)["item"]
    older = ratings.filter(~pl.col("item").is_in(new.implode()))
    add_domain(home, "music", likes["music"], kind="music")
    music = dict(list(by_user(likes["music"], options.fold).items())[:PEOPLE])

    places: dict[str, list[int]] = {"films": [], "music": []}
    for rated in (ratings, older):
        add_domain(home, "films", rated, items=films, kind="film")
        segue.build(home, [options.strategy])
        domain = segue.load(home).catalogue.domain("films")
        names = {int(domain.ids[item]): domain.names[item] for item in range(len(domain))}
        liked = older.filter(pl.col("rating") >= LIKED_STARS)
        liked = liked.with_columns(article=pl.col("item").replace_strict(names, default=None)).drop_nulls()
        for source, profiles in (("films", by_user(liked, options.fold)), ("music", music)):
            answers = lists(home, "films", profiles, TOP, options).values()
            places[source].append(int(np.isin([int(item) for items in answers for item in items], new).sum()))
    for source, (when_rated, when_hidden) in places.items():
        share = when_hidden / max(when_rated, 1)
        print(f"New films, from {source:6} {when_hidden:5} places of {when_rated:5} when rated: {share:.2f}")


def ndcg(answers: Likes, truth: Likes, left_out: Collection[str]) -> float:
    scores = []
    for user, items in answers.items():
        if wanted := set(truth[user]).difference(left_out):
            hits = [item in wanted for item in items if item not in left_out][:TOP]
            scores.append(DISCOUNTS[: len(hits)] @ hits / DISCOUNTS[: len(wanted)].sum())
    return float(np.mean(scores))


def no_ratings(home: segue.Home, likes: Mapping[str, pl.DataFrame], options: argparse.Namespace) -> None:
    people = {name: by_user(table, options.fold) for name, table in likes.items()}
    ratios = []
    for target, table in likes.items():
        items = table["article"].value_counts().sort("count", "article", descending=True)
        items = items.select("article", item="article", views=noisy_views(items["count"], options.noise))
        sources = [name for name in KINDS if name != target]
        add_domain(home, target, items=items, kind=KINDS[target])
        for source in sources:
            add_domain(home, source, likes[source], kind=KINDS[source])
        segue.build(home, [options.strategy])
        head, by_views = (
            set(items["article"][:HEAD]),
            items.sort("views", descending=True)["article"].to_list(),
        )
        for source in sources:
            users = [user for user in people[source] if user in people[target]][:PEOPLE]
            profiles = {user: people[source][user] for user in users}
            tens, answers = (lists(home, target, profiles, top, options) for top in (TOP, TOP + HEAD))
            viewed = dict.fromkeys(users, by_views[: TOP + HEAD])
            overall = ndcg(tens, people[target], ()) / ndcg(viewed, people[target], ())
            tail = ndcg(answers, people[target], head) / ndcg(viewed, people[target], head)
            ratios.append((overall, tail))
            print(f"No ratings, {source:5} to {target:5}: {overall:.2f} overall, {tail:.2f} in the tail")
    print("No ratings, mean:           {:.2f} overall, {:.2f} in the tail".format(*np.mean(ratios, axis=0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_home_option(parser)
    parser.add_argument("--fold", type=int, choices=[0, 1], default=1)
    parser.add_argument("--strategy", default="bridge", help="with any settings")
    parser.add_argument("--adventure", type=float, default=0.5)
    parser.add_argument("--noise", type=float, default=1, help="the standard deviation of its logarithm")
    parser.add_argument("--only", choices=["new-films", "no-ratings"])
    options = parser.parse_args()

    likes = {name: pl.read_csv(DATA / f"likes/{name}.tsv.gz", separator="\t") for name in KINDS}
    with TemporaryDirectory() as scratch:
        home = segue.Home(options.home or scratch)
        add_wikipedia(home)
        for name, measure in (("new-films", new_films), ("no-ratings", no_ratings)):
            if options.only in (None, name):
                with home.edit() as edit:
                    edit.drop("domain")
                measure(home, likes, options)


if __name__ == "__main__":
    main()
