from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import scenes_catalogue

from segue import (
    History,
    NothingKnownError,
    Recommender,
    SegueError,
    recommend_batch,
)
from segue.domains import Profile
from segue.recommender.ranking import _best_of_rows, best
from segue.strategies import strategy_named


@pytest.fixture(scope="module")
def recommender(tmp_path_factory):
    catalogue = scenes_catalogue(tmp_path_factory.mktemp("home"))
    return Recommender.fit(
        catalogue, {name: strategy_named(name) for name in ("bridge", "popular", "item-knn")}
    )


def articles(results):
    return [result.article for result in results]


def test_likes_and_dislikes_never_come_back(recommender):
    results = recommender.recommend("music", ["punk music 1"], ["Jazz music 2"], top=100)
    assert len(results) == 34
    assert not {"Punk music 1", "Jazz music 2"} & set(articles(results))
    assert [result.score for result in results] == sorted((result.score for result in results), reverse=True)


def test_every_path_is_made_of_links(recommender):
    vocabulary = recommender.catalogue.vocabulary
    traced = [
        (r, why) for r in recommender.recommend("books", "Folk films 3") for why in r.reasons if why.path
    ]
    assert len(traced) >= 5
    for result, reason in traced:
        assert (reason.path[0], reason.path[-1]) == ("Folk films 3", result.article)
        assert all(vocabulary.linked(*map(vocabulary.exact, step)) for step in pairwise(reason.path))
        assert "United States" not in reason.path


def test_filters_still_fill_the_list(recommender):
    def ask(**filters):
        return articles(recommender.recommend("music", "Punk films 1", **filters))

    assert [name[:4] for name in ask(require=["category:jazz works"])] == ["Jazz"] * 10
    assert len(ask(forbid="Punk works")) == 10
    assert not any(name.startswith("Punk") for name in ask(forbid="Punk works"))
    assert ask(exclude=[ask()[0].lower()])[:9] == ask()[1:]
    vocabulary = recommender.catalogue.vocabulary
    linked = {vocabulary.title(n) for n in vocabulary.neighbours(vocabulary.exact("Folk theme 1"))}
    assert set(ask(require=["Folk theme 1"], top=36)) == {name for name in linked if " music " in name}


def test_filters_that_leave_nothing_say_which_to_drop(recommender):
    results = recommender.recommend("music", "Punk films 1", require=["Jazz works", "Folk theme 1"])
    assert results == []
    assert 'Dropping require "Folk theme 1" would leave 12' in results.notes[0]


def test_an_unknown_profile_is_refused_with_near_titles(recommender):
    with pytest.raises(NothingKnownError, match="Near titles: Punk"):
        recommender.recommend("music", ["Punk flicks"])
    assert recommender.recommend("music", ["Qqq", "Punk films 1"]).unmatched == ["Qqq"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"top": 0}, "top must be"),
        ({"adventure": float("nan")}, "adventure must be"),
        ({"strategy": "markov"}, "segue build --strategy markov"),
        ({"strategy": "brige"}, "Did you mean 'bridge'"),
        ({"require": ["Zzz"]}, "needs a category or an article"),
    ],
)
def test_mistakes_name_their_remedy(recommender, options, message):
    with pytest.raises(SegueError, match=message):
        recommender.recommend("music", "Punk films 1", **options)


def test_ignored_results_give_way(recommender):
    profile = Profile.of({recommender.catalogue.exact("Punk films 1"): 1})
    first = articles(recommender.recommend("music", history=History(profile), top=3))

    def after(showings):
        ignored = {recommender.catalogue.exact(name): showings for name in first}
        return articles(recommender.recommend("music", history=History(profile, ignored), top=3))

    assert after(2) == first
    assert not set(after(5)) & set(first)


def test_explaining_one_item_agrees_with_the_list(recommender):
    result = recommender.recommend("music", "Punk films 1")[3]
    alone = recommender.explain("music", result.article, "Punk films 1")
    assert (alone.score, alone.reasons[0].path) == (result.score, result.reasons[0].path)


def test_similar_items_come_from_the_items_own_domain(recommender):
    assert all(name.startswith("Jazz films") for name in articles(recommender.similar("Jazz films 1", top=5)))


def test_similar_lists_only_what_shares_a_fan_and_reads_its_title_once(recommender):
    results = recommender.similar("jazz films 1", top=30)
    assert sorted(articles(results)) == sorted(f"Jazz films {n}" for n in range(12) if n != 1)
    assert [meaning.article for meaning in results.meanings] == ["Jazz films 1"]


def test_results_that_only_fill_the_list_are_pointed_out(recommender):
    assert not recommender.recommend("films", "Jazz films 1", strategy="item-knn", top=11).notes
    (note,) = recommender.recommend("films", "Jazz films 1", strategy="item-knn", top=15).notes
    assert "from number 12 on scored 0" in note


@pytest.mark.parametrize(
    ("option", "text", "notes"),
    [
        ("exclude", "Jazz music 2", []),
        ("exclude", "jazz musik 2", ['Excluded for "jazz musik 2": Jazz music 2.']),
        (
            "exclude",
            "Jazz theme 1",
            ['Not excluded: "Jazz theme 1" is an article, but not an item of any domain.'],
        ),
        ("forbid", "punk thene 1", ['In the filter, "punk thene 1" is Punk theme 1.']),
    ],
)
def test_filters_say_how_they_were_read(recommender, option, text, notes):
    assert recommender.recommend("music", "Jazz films 1", **{option: text}).notes == notes


def test_dislikes_alone_are_not_passed_off_as_taste(recommender):
    (note,) = recommender.recommend("music", dislike="Jazz films 1").notes
    assert "With no like" in note


@given(st.integers(1, 700), st.integers(1, 20), st.integers(2, 2000))
def test_ranking_a_block_is_ranking_each_row(width, top, distinct):
    scores = np.random.default_rng(width).integers(0, distinct, (4, width)).astype(np.float32)
    scores[scores == 0] = -np.inf
    for row, items in zip(scores, _best_of_rows(scores, min(top, width)).items, strict=True):
        assert items[items >= 0].tolist() == best(row, top).tolist()


def test_a_batch_gives_each_user_what_they_get_alone(recommender, tmp_path):
    rows = [
        ("b", "Punk films 1"),
        ("007", "Jazz theme 2"),
        ("c", "Qqq"),
        ("b", "folk music 2"),
        ("b", "Punk films 1"),
    ]
    profiles = pl.DataFrame(rows, ["User", "Title"], orient="row")
    report = recommend_batch(recommender, "music", profiles, tmp_path / "out.parquet", top=5)
    assert (report.profiles, report.unanswered, report.unknown) == (3, ["c"], ["Qqq"])
    answers = pl.read_parquet(tmp_path / "out.parquet")
    assert answers["user"].to_list() == ["b"] * 5 + ["007"] * 5
    assert answers["rank"].to_list() == [1, 2, 3, 4, 5] * 2
    alone = [
        r
        for like in (["Punk films 1", "Folk music 2"], "Jazz theme 2")
        for r in recommender.recommend("music", like, top=5)
    ]
    assert answers["article"].to_list() == articles(alone)
    assert answers["score"].to_list() == pytest.approx([result.score for result in alone], abs=1e-4)


def test_a_batch_with_nothing_known_writes_nothing(recommender, tmp_path):
    with pytest.raises(SegueError, match='"Qqq" is not known'):
        recommend_batch(
            recommender, "music", pl.DataFrame({"user": ["a"], "article": ["Qqq"]}), tmp_path / "o.csv"
        )
    assert not (tmp_path / "o.csv").exists()
