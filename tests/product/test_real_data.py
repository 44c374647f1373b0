"""The default strategy on the real likes, through the commands that users run."""

import json
import shutil
import subprocess
import sys
from itertools import pairwise, permutations

import numpy as np
import polars as pl
import pytest

import segue
from segue.matching import Matcher

DOMAINS = ("films", "music", "books")


@pytest.fixture(scope="module")
def holdout(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("holdout")

    def run(*arguments):
        command = [sys.executable, shared / "tools" / "holdout.py", *arguments, folder]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    run("split")
    wikipedia = shared / "data" / "wikipedia"
    segue.import_links(folder / "home", wikipedia / "links.parquet", categories=wikipedia / "categories.tsv")
    for name in DOMAINS:
        segue.add_domain(folder / "home", name, folder / "train" / f"{name}.tsv")
    segue.build(folder / "home")
    return segue.load(folder / "home"), folder, run


def test_it_beats_popularity_with_no_shared_user(holdout):
    recommender, folder, run = holdout
    for source, target in permutations(DOMAINS, 2):
        name = f"{source}-{target}.tsv"
        segue.recommend_batch(
            recommender, target, folder / "profiles" / name, folder / "answers" / name, top=200, adventure=0
        )
    figures = json.loads(run("score").splitlines()[-1])
    assert figures["vs_popular"] > 1.15
    assert figures["tail_vs_popular"] > 1.9


@pytest.mark.parametrize(
    ("domain", "like", "expected", "within", "is_linked"),
    [
        ("music", ["3 Idiots", "Lagaan"], "A. R. Rahman", 10, True),
        ("music", ["8 Mile"], "Eminem", 10, True),
        ("music", ["Fight Club", "The Matrix", "Inception"], "Rob Dougan", 10, True),
        ("books", ["Iron Maiden", "Blind Guardian"], "The Silmarillion", 15, False),
    ],
)
def test_small_tastes_survive_and_paths_are_real(holdout, domain, like, expected, within, is_linked):
    vocabulary = holdout[0].catalogue.vocabulary
    results = {result.article: result for result in holdout[0].recommend(domain, like, top=within)}
    assert bool(results[expected].reasons[0].path) == is_linked
    steps = [
        step for result in results.values() for reason in result.reasons for step in pairwise(reason.path)
    ]
    assert steps and all(vocabulary.linked(*map(vocabulary.exact, step)) for step in steps)


def test_five_thousand_articles_do_not_give_the_popular_list(holdout):
    recommender = holdout[0]
    vocabulary = recommender.catalogue.vocabulary
    around = np.concatenate(
        [vocabulary.neighbours(vocabulary.exact(hub)) for hub in ("India", "Japan", "Jazz")]
    )
    like = {
        f"https://en.wikipedia.org/wiki/{vocabulary.title(article)}" for article in around[:5000].tolist()
    }
    personal, popular = (
        {r.article for r in recommender.recommend("music", like, strategy=s)} for s in ("bridge", "popular")
    )
    assert len(personal & popular) <= 5


def test_well_known_films_with_no_ratings_get_some_places_but_do_not_take_over(holdout, shared, tmp_path):
    _, folder, _ = holdout
    home = segue.Home(shutil.copytree(folder / "home", tmp_path / "home"))
    source = shared / "data" / "movielens-small"
    ratings = pl.read_csv(source / "ratings.csv").select("rating", user="userId", item="movieId")
    films = pl.read_csv(source / "movies.csv").rename({"movieId": "item"})
    films = films.join(ratings["item"].value_counts(name="views"), on="item")
    new = films.filter(pl.col("title").str.contains(r"\(201[1-9]\)"))["item"].to_list()
    with home.edit() as edit:
        edit.drop("domain")
    segue.add_domain(home, "films", ratings.filter(~pl.col("item").is_in(new)), items=films, kind="film")
    segue.build(home)
    listed = segue.recommend_batch(segue.load(home), "films", members="films").to_frame()["item"]
    assert 0.01 < listed.cast(int).is_in(new).mean() < 0.2


def test_a_film_is_not_matched_to_the_song_of_its_name(holdout):
    matcher = Matcher(holdout[0].catalogue.vocabulary)
    assert not matcher.match("Rape Me (Baise-moi) (2000)", "film").article
    assert matcher.match("High School Musical (2006)", "film").article == "High School Musical"
