from dataclasses import replace

import numpy as np
import pytest
from evaluation_support import rated_catalogue
from pytest import approx
from support import make_draft, make_vocabulary

from segue.domains import Catalogue, Item, Profile
from segue.errors import SegueError
from segue.evaluation import LeaveOut, Settings, adaptability, coherence, confidence, periods, similarity
from segue.evaluation.vectors import article_vectors
from segue.storage import Ragged


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    return rated_catalogue(tmp_path_factory.mktemp("home"))


def liking(catalogue, *titles):
    return Profile.of({catalogue.exact(title): 1 - place / 100 for place, title in enumerate(titles)})


def test_a_personal_strategy_adapts_and_popular_does_not(catalogue, monkeypatch):
    monkeypatch.setattr("segue.evaluation.studies.adaptability.RELAYED", 6)  # of 36 items
    rows = adaptability(catalogue, "films", "ease")["adaptability"]
    assert rows["ease"]["heavy"] < rows["ease"]["light"] and rows["ease"]["heavy_less_light"].high < 0
    assert rows["popular"]["heavy_less_light"].value == approx(0, abs=0.05)


def test_a_like_that_resembles_its_profile_ranks_better(catalogue):
    report = coherence(catalogue, "music", "item-knn")
    assert report["coherence"]["item-knn"]["with_resemblance"] < -0.3
    assert report["coherence"]["item-knn"]["median_rank"] <= 8  # the rest of the scene


def test_periods_come_from_the_times_of_ratings(catalogue):
    report = periods(catalogue, "films", "ease", period="year")
    ease, popular = report["periods"]["ease"], report["periods"]["popular"]
    assert ease["profile_rank"] < popular["profile_rank"] / 2
    assert ease["period_footrule"] == 1
    assert report.facts["training_members"] == 150 - report.facts["test_users"]
    with pytest.raises(SegueError, match="in each of two weeks"):
        periods(catalogue, "films", "ease", period="week")


def test_periods_of_one_history_are_paired_every_way(catalogue):
    punk, jazz = (liking(catalogue, *(f"{scene} music {n}" for n in range(4))) for scene in ("Punk", "Jazz"))
    report = periods(catalogue, "music", "ease", histories={"me": [punk, punk, jazz]})
    assert "6 pairs" in report.title
    assert report["periods"]["ease"]["period_footrule"] == approx(4 / 6)
    assert report["periods"]["ease"]["rank_with_likeness"] < -0.7


def test_the_threshold_is_the_mean_score_of_a_withheld_like(catalogue):
    split = LeaveOut("music", 1).split(catalogue)
    expected = np.mean([split.target.likes[case.wanted] for case in split.cases])
    assert confidence(catalogue, "music", "popular")["thresholds"]["popular"]["threshold"] == approx(expected)


def test_sources_are_held_against_the_threshold(catalogue):
    sources = {
        "many": liking(catalogue, *(f"Punk music {n}" for n in range(8))),
        "one": liking(catalogue, "Punk music 1"),
        "places": liking(catalogue, "United States"),
    }
    report = confidence(catalogue, "music", "item-knn", Settings(top=20), sources=sources)
    rows, threshold = report["sources"], report["thresholds"]["item-knn"]
    assert (rows["item-knn, many"]["items_above"], rows["item-knn, one"]["items_above"]) == (4, 0)
    assert "needs likes in music" in rows["item-knn, places"]["note"]
    assert threshold["precision_above"] > threshold["precision_below"]


def test_an_item_of_several_articles_is_the_union_of_their_links(home):
    vocabulary = make_vocabulary(home, [("a", "x"), ("b", "x"), ("y", "b"), ("c", "z")])
    rows = Ragged.of([[vocabulary.exact(title) for title in titles] for titles in ("ab", "a", "c", "")])
    vectors = article_vectors(vocabulary, rows)
    assert (vectors @ vectors.T).toarray()[0] == approx([1, 2 / (4 * 2) ** 0.5, 0, 0])


def test_similarity_is_preserved_where_links_follow_taste(catalogue):
    report = similarity(catalogue, "music", ways=["article"])
    row = report["similarity"]["article, over 0"]
    assert row["items"] == 36 and row["co_rated"] == approx(3 * 66 / 630)
    assert row["spearman"] > 0.7 and row["closest"] > row["rest"]
    assert [plot.title[12:15] for plot in report.plots[:3]] == ["(a)", "(b)", "(c)"]


def test_similarity_is_lost_when_the_articles_are_shuffled(catalogue):
    music = catalogue.domain("music")
    shuffled = replace(music, own=np.random.default_rng(0).permutation(music.own))
    report = similarity(catalogue.with_domains([shuffled]), "music", ways=["article"])
    assert abs(report["similarity"]["article, over 0"]["spearman"]) < 0.15


def test_similarity_by_each_way_of_matching_and_at_each_density(home):
    genres = {"Western": "ABCD", "Horror": "EFGH"}
    films = {f"{letter}lpha (film)": genre for genre, letters in genres.items() for letter in letters}
    vocabulary = make_vocabulary(home, films.items())
    items = [Item(title, title.split()[0], tags=[genre.lower()]) for title, genre in films.items()]
    titles = list(films)
    likes = {f"w{n}": titles[:4] for n in range(30)} | {f"h{n}": titles[4:6] for n in range(30)}
    draft = make_draft("films", likes | {"all": titles[4:]}, items=items, kind="film")
    rows = similarity(Catalogue.of(vocabulary, [draft]), "films")["similarity"]
    expected = {
        f"{way}, over {n}": size for way in ("article", "name", "tags") for n, size in ((0, 8), (25, 6))
    }
    assert {key: row["items"] for key, row in rows.items()} == expected
    assert min(row["spearman"] for row in rows.values()) > 0.9
    assert rows["tags, over 0"]["tags_with_links"] == approx(1)


def test_a_way_of_matching_that_finds_nothing_is_listed(home):
    draft = make_draft("films", {"u": list("abcdef")})
    report = similarity(Catalogue.of(make_vocabulary(home, [("x", "y")]), [draft]), "films")
    assert set(report.unserved) == {"article", "name", "tags"} and not report.tables
