"""Each collaborative strategy against a dense version of its formula."""

from dataclasses import replace

import numpy as np
import pytest
from asking import ask, catalogue_of, fitted, random_stars, ranked, reasons_for
from support import make_draft, scenes_catalogue

from segue.errors import CannotServeError
from segue.strategies import item_knn, strategy_named
from segue.strategies.bayes import Bayes
from segue.strategies.ease import Ease
from segue.strategies.helpers import memory, ridge
from segue.strategies.plsi import Plsi
from segue.strategies.svd import Svd
from segue.strategies.user_knn import UserKnn

COLLABORATIVE = ["user-knn", "item-knn", "svd", "plsi", "bayes", "ease"]
TASTE = {"i000": 1, "i001": 0.5, "i002": -1}


def community(home, members=30, items=16):
    """A catalogue, its signed weights, and `TASTE` as a query and as a vector."""
    catalogue = catalogue_of(home, make_draft("d", random_stars(0, members, items)[1], scale="stars"))
    signed = catalogue.domain("d").ratings.whole().signed().toarray().astype(float)
    return catalogue, signed, ask(catalogue, "d", TASTE), np.r_[list(TASTE.values()), np.zeros(items - 3)]


def test_item_knn_keeps_the_best_cosines(tmp_path, monkeypatch):
    monkeypatch.setattr(item_knn, "BLOCK", 40)
    catalogue, signed, query, taste = community(tmp_path)
    unit = signed / np.sqrt((signed**2).sum(0) + 2)
    cosines = np.maximum(unit.T @ unit, 0) * (1 - np.eye(16))
    cosines[cosines < np.sort(cosines)[:, [-4]]] = 0
    model = fitted(item_knn.ItemKnn(neighbours=4, shrink=2), catalogue)
    assert model.score(query) == pytest.approx(taste @ cosines, abs=1e-6)


@pytest.mark.parametrize("members", [8, 30])
def test_ease_is_its_closed_form_with_few_members_or_many(tmp_path, monkeypatch, members):
    monkeypatch.setattr(ridge, "BLOCK", 5)
    catalogue, signed, query, taste = community(tmp_path, members)
    inverse = np.linalg.inv(signed.T @ signed + 3 * np.eye(16))
    weights = np.eye(16) - inverse / inverse.diagonal()
    assert fitted(Ease(penalty=3), catalogue).score(query) == pytest.approx(taste @ weights, abs=1e-5)


def test_svd_projects_on_the_leading_vectors(tmp_path):
    catalogue, signed, query, taste = community(tmp_path)
    leading = np.linalg.svd(signed)[2][:3]
    assert fitted(Svd(factors=3), catalogue).score(query) == pytest.approx(
        taste @ leading.T @ leading, abs=1e-4
    )


def test_bayes_is_the_smoothed_posterior(tmp_path):
    catalogue, signed, query, taste = community(tmp_path)
    likes = (signed > 0) * 1.0
    priors = (likes.sum(0) + 0.5) / 31
    given = (likes.T @ likes + 4 * priors[:, None]) / (likes.sum(0) + 4)
    expected = np.log(priors) + taste @ np.log(given / priors[:, None])
    assert fitted(Bayes(smoothing=4), catalogue).score(query) == pytest.approx(expected, abs=1e-5)


def test_plsi_recovers_separate_topics(tmp_path):
    members = {f"a{n}": ["A", "B"] for n in range(6)} | {f"b{n}": ["C", "D", "E", "F"] for n in range(6)}
    catalogue = catalogue_of(tmp_path, make_draft("d", members))
    scores = fitted(Plsi(topics=2), catalogue).score(ask(catalogue, "d", ["A", "C", "D", "E"]))
    assert scores == pytest.approx([1 / 8, 1 / 8, 3 / 16, 3 / 16, 3 / 16, 3 / 16], abs=1e-4)


@pytest.mark.parametrize("name", ["user-knn", "item-knn", "svd", "plsi", "ease"])
def test_shares_add_up_to_the_score(tmp_path, name):
    catalogue = scenes_catalogue(tmp_path)
    model, query = (
        fitted(strategy_named(name), catalogue),
        ask(catalogue, "music", ["Jazz music 0", "Jazz music 1"]),
    )
    first = ranked(model, query)[0]
    shares = [share for _, share, _ in reasons_for(model, catalogue, query, first)]
    assert sum(shares) == pytest.approx(model.score(query)[list(query.domain.names).index(first)], rel=1e-4)


@pytest.mark.parametrize("name", COLLABORATIVE)
def test_user_ids_are_not_joined_without_a_declared_community(tmp_path, name):
    catalogue = scenes_catalogue(tmp_path)
    model = fitted(strategy_named(name), catalogue)
    with pytest.raises(CannotServeError, match=f"{name} needs likes in music"):
        model.score(ask(catalogue, "music", ["Punk films 0"]))
    with pytest.raises(CannotServeError, match="needs ratings, and there are none in books"):
        model.score(ask(catalogue, "books", ["Punk books 0"]))


@pytest.mark.parametrize("name", COLLABORATIVE)
def test_shared_users_are_joined_by_id_not_by_row(tmp_path, name):
    films = {f"u{n}": [f"film {n % 2} {k}" for k in range(3)] for n in range(20)}
    music = {f"u{n}": [f"band {n % 2} {k}" for k in range(3)] for n in range(23, 4, -1)} | {"x": ["band 0 0"]}
    catalogue = catalogue_of(
        tmp_path, *(make_draft(d, m, community="c") for d, m in [("f", films), ("m", music)])
    )
    strategy = strategy_named(
        name, {"svd": {"factors": 2}, "plsi": {"topics": 2}, "bayes": {"smoothing": 9}}.get(name)
    )
    assert ranked(fitted(strategy, catalogue), ask(catalogue, "m", ["film 1 0"]))[0].startswith("band 1")


@pytest.mark.parametrize("name", COLLABORATIVE)
def test_a_declared_community_with_nobody_in_common_says_so(tmp_path, name):
    films, music = {"a": ["F", "G"], "b": ["F", "H"]}, {"c": ["M", "N"], "d": ["M", "O"]}
    catalogue = catalogue_of(
        tmp_path, make_draft("f", films, community="c"), make_draft("m", music, community="c")
    )
    with pytest.raises(CannotServeError):
        fitted(strategy_named(name), catalogue).score(ask(catalogue, "m", ["F"]))


@pytest.mark.parametrize("name", ["ease", "bayes"])
def test_quadratic_memory_is_refused_first(tmp_path, monkeypatch, caplog, name):
    (limit := tmp_path / "memory.max").write_text("1000000\n")
    monkeypatch.setattr(memory, "_CONTAINER_LIMIT", limit)
    large = make_draft(
        "large", {f"u{n}": [f"i{n}", "hit"] for n in range(600)} | {"all": [f"i{n}" for n in range(600)]}
    )
    catalogue = catalogue_of(
        tmp_path / "home", large, make_draft("small", {"u": ["A", "B"], "v": ["A", "C"]})
    )
    model = fitted(strategy_named(name), catalogue)
    assert "GB is free" in caplog.text
    assert sorted(ranked(model, ask(catalogue, "small", ["A"]))) == ["B", "C"]
    with pytest.raises(CannotServeError, match="601 items of large"):
        model.score(ask(catalogue, "large", ["hit"]))
    with pytest.raises(CannotServeError, match="Use item-knn"):
        strategy_named(name).fit(catalogue.with_domains([catalogue.domain("large")]))


def with_stars(catalogue, stars):
    query = ask(catalogue, "d", dict.fromkeys(stars, 1))
    return query._replace(profile=query.profile._replace(stars=np.array(list(stars.values()), np.float32)))


def literal_similarity(mine, theirs, similarity, overlap_only):
    both = (mine > 0) & (theirs > 0)
    if not both.any():
        return 0
    sides = [side[both if overlap_only else side > 0] for side in (mine, theirs)]
    if similarity == "cosine":
        return mine @ theirs / np.linalg.norm(sides[0]) / np.linalg.norm(sides[1])
    x, y = mine[both] - sides[0].mean(), theirs[both] - sides[1].mean()
    return x @ y / (np.sqrt((x @ x) * (y @ y)) or 1)


@pytest.mark.parametrize("similarity", ["cosine", "pearson"])
@pytest.mark.parametrize("overlap_only", [False, True])
def test_user_knn_predicts_by_the_equations(tmp_path, similarity, overlap_only):
    stars, members = random_stars(1, 33, 40, density=0.5)
    strangers, stars = [members.pop(f"u{n}") for n in (30, 31, 32)], stars[:30]
    catalogue = catalogue_of(tmp_path, make_draft("d", members, scale="stars"))
    deviations, expected = stars - (stars.sum(1) / (stars > 0).sum(1))[:, None], []
    for stranger in strangers:
        mine = np.array([stranger.get(f"i{n:03}", 0) for n in range(40)])
        weights = np.array([literal_similarity(mine, row, similarity, overlap_only) for row in stars])
        common = ((mine > 0) & (stars > 0)).sum(1)
        weights = np.maximum(weights * common / (common + 2), 0)[:, None] * (stars > 0)
        weights[weights < np.sort(weights, axis=0)[-5] - 1e-12] = 0
        expected.append(mine[mine > 0].mean() + (weights * deviations).sum(0) / weights.sum(0))
    model = fitted(
        UserKnn(similarity=similarity, overlap_only=overlap_only, neighbours=5, shrink=2), catalogue
    )
    queries, expected = [with_stars(catalogue, stranger) for stranger in strangers], np.clip(expected, 1, 5)
    assert model.predict_many(queries, [np.arange(40)] * 3) == pytest.approx(expected.ravel(), abs=1e-5)
    assert model.predict(queries[1], np.array([7, 3])) == pytest.approx(expected[1, [7, 3]], abs=1e-5)


@pytest.mark.parametrize("similarity", ["cosine", "pearson"])
def test_user_knn_agrees_with_surprise(tmp_path, similarity):
    surprise = pytest.importorskip("surprise", reason="needs scikit-surprise")
    _, members = random_stars(2, 25, 40)
    triples = [
        (user, item, float(star), None) for user, rated in members.items() for item, star in rated.items()
    ]
    peer = surprise.KNNWithMeans(k=40, sim_options={"name": similarity}, verbose=False)
    peer.fit(surprise.Dataset(surprise.Reader()).construct_trainset(triples))
    catalogue = catalogue_of(tmp_path, make_draft("d", members, scale="stars"))
    model = fitted(UserKnn(similarity=similarity, neighbours=40, overlap_only=True), catalogue)
    expected = [peer.predict("u0", item).est for item in catalogue.domain("d").names]
    assert model.predict(with_stars(catalogue, members["u0"]), np.arange(40)) == pytest.approx(
        expected, abs=1e-5
    )


def test_user_knn_lists_neighbours_and_says_what_it_lacks(tmp_path):
    members = {"twin": ["A", "B"], "half": ["A", "C"], "other": ["D"]}
    catalogue = catalogue_of(tmp_path, make_draft("d", members))
    model, query = fitted(UserKnn(), catalogue), ask(catalogue, "d", ["A", "B"])
    assert model.neighbours(query) == [("twin", pytest.approx(1)), ("half", pytest.approx(0.5))]
    with pytest.raises(CannotServeError, match="predicts star ratings"):
        model.predict(query, np.arange(2))
    with pytest.raises(CannotServeError, match="similarity=cosine"):
        fitted(UserKnn(similarity="pearson"), catalogue).score(query)


def test_user_knn_falls_back_on_the_persons_mean(tmp_path):
    draft = make_draft("d", {"u": {"A": 1, "B": 5}}, items=["C"], scale="stars")
    catalogue = catalogue_of(tmp_path, draft)
    model = fitted(UserKnn(), catalogue)
    assert model.predict(with_stars(catalogue, {"A": 2, "B": np.nan}), np.array([2])) == [2]
    with pytest.raises(CannotServeError, match="own stars"):
        model.predict(ask(catalogue, "d", ["A"]), np.array([2]))


@pytest.fixture
def people(tmp_path):
    members = {f"u{age}": ["Pop" if age < 40 else "Swing", "Hit"] for age in range(10, 70)}
    attributes = {f"u{age}": {"Age": str(age), "Town": ["Leeds", "York"][age % 2]} for age in range(10, 70)}
    return catalogue_of(tmp_path, replace(make_draft("d", members), attributes=attributes))


@pytest.mark.parametrize(
    ("attributes", "order"),
    [
        ({"age": "15", "town": "leeds"}, ["Hit", "Pop", "Swing"]),
        ({"AGE": " 104 "}, ["Hit", "Swing", "Pop"]),
    ],
)
def test_demographic_follows_the_persons_cluster(people, attributes, order):
    assert (
        ranked(fitted(strategy_named("demographic"), people), ask(people, "d", attributes=attributes))
        == order
    )


def test_demographic_says_what_it_lacks(people):
    model = fitted(strategy_named("demographic"), people)
    for attributes, message in [
        ({}, "age or town"),
        ({"town": "Hull"}, "leeds, york"),
        ({"age": "x"}, "number"),
    ]:
        with pytest.raises(CannotServeError, match=message):
            model.score(ask(people, "d", attributes=attributes))
    bare = people.with_domains([replace(people.domain("d"), attributes={})])
    with pytest.raises(CannotServeError, match="table of users"):
        fitted(strategy_named("demographic"), bare).score(ask(bare, "d", ["Pop"]))
