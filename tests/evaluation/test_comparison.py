import importlib.util
import pickle
from dataclasses import dataclass, replace
from math import isnan

import numpy as np
import pytest
from evaluation_support import rated_catalogue
from pytest import approx
from support import make_draft, make_vocabulary

from segue.domains import Catalogue
from segue.errors import CannotServeError, SegueError
from segue.evaluation import Across, ColdItems, LeaveOut, RoundTrip, Settings, evaluate
from segue.evaluation.scoring import Fitted, run
from segue.evaluation.tuning import parse_grids
from segue.recommender import Recommender, Request
from segue.strategies import STRATEGIES, Model, Strategy, strategy_named


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    return rated_catalogue(tmp_path_factory.mktemp("home"))


@dataclass(frozen=True)
class InOrder(Strategy, Model):
    """Ranks items as the domain lists them, and refuses profiles that hold its first."""

    name = "in-order"

    def fit(self, catalogue):
        return {}

    def open(self, catalogue, arrays):
        return self

    def score(self, query):
        if query.domain.nodes[0] in query.profile.nodes:
            raise CannotServeError("It needs a profile without the first item.")
        return -np.arange(len(query.domain), dtype=np.float32)


def test_every_figure_on_a_split_small_enough_to_work_out(home):
    vocabulary = make_vocabulary(home, [("a", "x"), ("b", "x"), ("c", "y"), ("d", "y")])
    source = make_draft("source", {f"u{n}": ["x"] for n in range(10)}, community="club")
    target = make_draft("target", {f"u{n}": ["b", "d"] for n in range(10)}, items="ac", community="club")
    catalogue = Catalogue.of(vocabulary, [source, target])
    report = evaluate(catalogue, Across("target", "source"), {"mine": InOrder()}, Settings(top=2))
    second = 1 / np.log2(3)
    figures = report["accuracy"]["mine"] | report["ranks"]["mine"] | report["lists"]["mine"]
    expected = {
        "ndcg": second / (1 + second),
        "precision": 0.5,
        "recall": 0.5,
        "f1": 0.5,
        "mrr": 0.5,
        "hit_rate": 1,
        "half_life": (0.5**0.25 + 0.5**0.75) / (1 + 0.5**0.25),
        "served": 1,
        "rank": 3,
        "profile_rank": 3,
        "top_rank": 2,
        "coverage": 1,
        "adjusted_rank": 0.5,
        "popularity": 0.5,
        "ratability": -0.5,
        "ils_ratings": 0,
        "ils_links": 0.5,
        "personalisation": 0,
        "boldness": 0.5 / 0.4,
        "distinct": 2,
    }
    assert {name: figures[name] for name in expected} == approx(expected, abs=1e-6)
    assert figures["authority"] < report["lists"]["popular"]["authority"] == approx(0, abs=1e-3)
    assert report["differences"]["mine"]["ndcg"] == approx((expected["ndcg"] - 1,) * 3)
    assert report.facts.items() >= {"test_users": 2, "training_members": 8, "items": 4}.items()


def test_all_strategies_get_a_row_or_a_reason(catalogue):
    report = evaluate(catalogue, LeaveOut("films"), "all", Settings(top=5))
    assert set(report["accuracy"]) == set(STRATEGIES)
    for label in ("bridge", "ease", "item-knn", "demographic"):
        assert report["differences"][label]["ndcg"].low > 0
    assert report["ranks"]["user-knn"]["mae"] < report["ranks"]["user-knn"]["rmse"] < 2
    assert isnan(report["ranks"]["ease"]["rmse"])

    across = evaluate(catalogue, Across("films", "music"), "all")
    assert set(across["accuracy"]) | set(across.unserved) == set(STRATEGIES)
    assert "ease needs likes in films" in across.unserved["ease"]


def test_shared_users_let_a_collaborative_strategy_cross(catalogue):
    report = evaluate(catalogue, Across("films", "music", shared_users=True), "ease")
    assert report["differences"]["ease"]["ndcg"].low > 0.2


def test_lists_are_those_that_the_recommender_gives(catalogue):
    split, bridge = LeaveOut("films").split(catalogue), strategy_named("bridge")
    plan = Recommender.fit(split.train, {"bridge": bridge}).plan(Request("films"))
    ranked = plan.best_for_each([plan.query(case.profile) for case in split.cases])
    assert np.array_equal(run(Fitted.of(bridge, split.train), split).lists, ranked.items)


def test_a_user_who_is_not_served_counts_as_a_miss(catalogue):
    split = LeaveOut("music").split(catalogue)
    outcome = run(Fitted.of(InOrder(), split.train), split)
    refused = np.array([split.target.nodes[0] in case.profile.nodes for case in split.cases])
    assert 0 < refused.sum() < len(refused)
    assert outcome.each("served").tolist() == (~refused).tolist()
    assert not outcome.each("ndcg")[refused].any()


def test_taste_survives_an_intermediate_domain_and_a_round_trip(tmp_path, monkeypatch, catalogue):
    monkeypatch.setattr("segue.evaluation.scoring.RELAYED", 8)  # of 36 items
    through = evaluate(catalogue, Across("films", "music", via=["books"]), "content")
    assert set(through["accuracy"]) == {"content", "content via books", "popular"}
    assert through["differences"]["content via books"]["ndcg"].low > 0.2
    back = evaluate(catalogue, RoundTrip("films", ["music", "books"]), ["content", "ease"])
    assert set(back["differences"]) == {"content via music", "content via music, books"}
    assert back["accuracy"]["content via music"]["recall"] > 0.7
    assert list(back.unserved) == ["ease"]


def test_cold_items_are_ranked_among_themselves(catalogue):
    split = ColdItems("films").split(catalogue)
    outcome = run(Fitted.of(strategy_named("content"), split.train), split)
    assert all(split.candidates[items].all() for items in outcome.lists)
    assert outcome.ranks.max() <= split.candidates.sum()


def test_a_mapper_that_sends_its_work_away_gives_the_same_report(catalogue, monkeypatch):
    monkeypatch.setattr("segue.evaluation.scoring._CHUNK_USERS", 7)
    sent = []

    def mapper(function, chunks):
        sent.extend(chunks)
        return [pickle.loads(pickle.dumps(function))(pickle.loads(pickle.dumps(chunk))) for chunk in chunks]

    here, away = (
        evaluate(catalogue, LeaveOut("films"), ["bridge", "user-knn"], Settings(mapper=each)).to_json()
        for each in (map, mapper)
    )
    assert here == away and len(sent) == 3 * 5


def test_training_shards_can_be_sent_too(catalogue):
    (shard,) = LeaveOut("films").split(catalogue).target.ratings.shards
    assert list(pickle.loads(pickle.dumps(shard)).load().users) == list(shard.load().users)


def test_a_sweep_covers_only_strategies_that_heed_adventure(catalogue):
    report = evaluate(catalogue, LeaveOut("films"), ["bridge", "ease"], sweep=True)
    assert list(report["adventure"]) == [f"bridge at {level}" for level in (0, 0.25, 0.5, 0.75, 1)]
    assert report["adventure"]["bridge at 0.5"]["ndcg"] == report["accuracy"]["bridge"]["ndcg"]


def test_tuning_chooses_on_other_users_and_reports_the_winner(catalogue):
    tested = []

    def mapper(function, chunks):
        tested.append({case.user for chunk in chunks for case in chunk})
        return map(function, chunks)

    grid = parse_grids(["item-knn:neighbours=1,20", "item-knn:shrink=0"])
    report = evaluate(catalogue, LeaveOut("films"), settings=Settings(mapper=mapper), tune=grid)
    assert [row["chosen"] for row in report["tuning"].values()] == ["", "yes"]
    assert report.strategies["item-knn"].items() >= {"neighbours": 20, "shrink": 0}.items()
    assert tested[0] == tested[1] and tested[0].isdisjoint(tested[-1])


def test_two_settings_of_one_strategy_can_be_compared(catalogue):
    report = evaluate(catalogue, LeaveOut("films"), ["ease:penalty=1", "ease"], against="ease")
    assert set(report["differences"]) == {"ease:penalty=1", "popular"}


@pytest.mark.parametrize("text", ["ease", "penalty=1,2", "ease:penalty=", "item-knn:shrink=1,neighbours=2"])
def test_a_grid_that_cannot_be_read_shows_an_example(text):
    with pytest.raises(SegueError, match="as in ease:penalty=30,300"):
        parse_grids([text])


def test_ndcg_and_its_tail_agree_with_the_holdout_tool(shared, home):
    spec = importlib.util.spec_from_file_location("holdout", shared / "tools" / "holdout.py")
    spec.loader.exec_module(holdout := importlib.util.module_from_spec(spec))
    likes = holdout.read(shared / "data" / "likes" / "books.tsv.gz")
    catalogue = Catalogue.of(make_vocabulary(home, [("a", "b")]), [make_draft("books", likes)])
    split = LeaveOut("books", 0.5).split(catalogue)
    fitted, names = Fitted.of(strategy_named("item-knn"), split.train), list(split.target.names)
    long = run(fitted, split, replace(Settings(), top=200))
    answers = {c.user: [names[i] for i in items] for c, items in zip(split.cases, long.lists, strict=True)}
    truth = {case.user: [names[item] for item in case.wanted] for case in split.cases}
    head = sorted(names, key=lambda name: (-split.target.likes[names.index(name)], name))[: holdout.HEAD]
    outcome = run(fitted, split)
    assert outcome.mean("ndcg") == approx(holdout.ndcg(answers, truth, set()))
    assert outcome.mean("tail_ndcg") == approx(holdout.ndcg(answers, truth, set(head)))
    assert outcome.mean("tail_ndcg") > 0
