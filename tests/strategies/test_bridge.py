from dataclasses import replace

import numpy as np
import pytest
from asking import ask, catalogue_of, fitted, ranked, reasons_for, scores_by_name
from support import SCENES, make_draft, scenes_catalogue

from segue.domains import Item, Ratings, Shards
from segue.errors import CannotServeError
from segue.storage import Ragged, Strings
from segue.strategies.bridge import Bridge, fitting
from segue.strategies.bridge.community import _regress


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    return scenes_catalogue(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="module")
def model(catalogue):
    return fitted(Bridge(), catalogue)


@pytest.mark.parametrize("target", ["films", "music", "books"])
@pytest.mark.parametrize("like", ["films 1", "books 1", "theme 1"])
def test_a_scene_is_found_from_rated_and_unrated_items_and_plain_articles(catalogue, model, like, target):
    for scene in SCENES:
        best = ranked(model, ask(catalogue, target, [f"{scene} {like}"]))[:8]
        assert [name.split()[0] for name in best] == [scene] * 8


@pytest.mark.parametrize("disliked", ["Jazz films 2", "Jazz music 2"])
def test_a_dislike_pushes_its_scene_away(catalogue, model, disliked):
    def jazz_lead(likes):
        scores = scores_by_name(model, ask(catalogue, "music", likes))
        return sum(scores[f"Jazz music {n}"] - scores[f"Folk music {n}"] for n in range(12))

    assert jazz_lead({"Punk films 1": 1, disliked: -1}) < jazz_lead(["Punk films 1"]) - 1


@pytest.mark.parametrize("seed", range(10))
def test_the_shares_of_a_score_add_up_to_it(catalogue, model, seed):
    random = np.random.default_rng(seed)
    likes = {catalogue.name(int(node)): random.uniform(-1, 2) for node in random.choice(catalogue.size, 6)}
    query = ask(catalogue, "music", likes, adventure=random.random())
    prior = np.log(query.domain.likes + 4)
    shares = model.shares(query, np.arange(len(query.domain)))
    np.testing.assert_allclose(shares.sum(axis=0) + prior, model.score(query), atol=1e-3)


def test_adventure_moves_away_from_popularity(catalogue, model):
    def distance(adventure):
        query = ask(catalogue, "music", ["Punk films 1"], adventure=adventure)
        return (model.score(query) - np.log(query.domain.likes + 4)).std()

    assert distance(0) < distance(0.5) < distance(1)


def test_a_huge_profile_of_mostly_noise_keeps_its_taste(home):
    noise = [f"Year {n}" for n in range(5000)]
    links = [(article, "Calendar") for article in noise]
    links += [
        (f"{s} {kind} {n}", f"{s} scene") for s in SCENES for kind in ("song", "page") for n in range(20)
    ]
    members = {f"u{n}": [f"{SCENES[n % 5 % 3]} song {(n + k) % 20}" for k in range(4)] for n in range(200)}
    catalogue = catalogue_of(home, make_draft("music", members), links=links)
    query = ask(catalogue, "music", [*noise, *(f"Folk page {n}" for n in range(20))])
    assert all(name.startswith("Folk") for name in ranked(fitted(Bridge(), catalogue), query)[:10])


@pytest.mark.parametrize("community", ["", "club"])
def test_user_ids_are_joined_only_within_one_community(home, community):
    def draft(name):
        return make_draft(
            name,
            {f"u{n}": [f"{name} {n % 3}{(n + k) % 4}" for k in (0, 1)] for n in range(600)},
            community=community,
        )

    catalogue = catalogue_of(home, draft("films"), draft("music"), links=[("A", "B")])
    model, query = fitted(Bridge(), catalogue), ask(catalogue, "music", ["films 21"])
    if community:
        assert sorted(ranked(model, query)[:3]) == ["music 20", "music 21", "music 22"]
    else:
        with pytest.raises(CannotServeError, match="Nothing links these likes to music"):
            model.score(query)


def test_an_item_that_stands_on_its_tags_is_reached_through_them(home):
    links = [("Blade Runner", "Cyberpunk"), ("Jazz", "Saxophone"), *((f"A{n}", f"B{n}") for n in range(50))]
    vocabulary = catalogue_of(home, links=links).vocabulary
    pages = [
        Item(f"https://example.org/{t}", matched=False, tag_articles=[vocabulary.exact(t)])
        for t in ("Jazz", "Cyberpunk")
    ]
    catalogue = catalogue_of(home, make_draft("pages", {}, items=pages), links=links)
    model, query = fitted(Bridge(), catalogue), ask(catalogue, "pages", ["Blade Runner"])
    assert ranked(model, query)[0] == "https://example.org/Cyberpunk"
    assert reasons_for(model, catalogue, query, "https://example.org/Cyberpunk")[0][2] == [
        "Blade Runner",
        "Cyberpunk",
    ]


def test_the_regression_is_ridge_regression_on_the_other_items():
    likes = (np.random.default_rng(0).random((200, 8)) < 0.3).astype(np.float32)
    gram = likes.T @ likes
    counts, others = gram.diagonal(), np.arange(1, 8)
    literal = np.linalg.solve(gram[1:, 1:] + np.diag(10 + 0.4 * counts[1:]), gram[others, 0])
    rarity = ((counts[1:] + 5) / (counts.mean() + 5)) ** -0.12
    np.testing.assert_allclose(_regress(gram, 10)[:, 0], [0, *literal * rarity], atol=1e-5)


def test_shards_give_the_scores_of_the_whole(catalogue, model):
    def halves(domain):
        whole = domain.ratings.whole()
        users, matrix = list(whole.users), whole.matrix()
        parts = [(users[half::2], matrix[half::2]) for half in (0, 1)]
        shards = [
            Ratings(Strings.of(u), Ragged(m.indptr, m.indices), m.data, None, whole.size) for u, m in parts
        ]
        return replace(domain, ratings=Shards(shards))

    split = catalogue.with_domains(halves(d) if d.ratings else d for d in catalogue.domains.values())
    query = ask(catalogue, "music", ["Punk films 1", "Jazz music 2"])
    # The scale of tastes is measured on the first shard alone, so it differs a little.
    np.testing.assert_allclose(fitted(Bridge(), split).score(query), model.score(query), atol=0.1)


def test_items_beyond_the_reach_of_taste_are_reached_by_links(catalogue, monkeypatch):
    monkeypatch.setattr(fitting, "REACH", 5)
    assert ranked(fitted(Bridge(), catalogue), ask(catalogue, "music", ["Folk films 1"]))[0].startswith(
        "Folk"
    )


def test_an_item_with_no_links_and_no_ratings_is_no_reason_and_has_none(home):
    links = [(f"{kind} {n}", f"Scene {n % 2}") for kind in ("Film", "Page") for n in range(8)]
    pages = make_draft("pages", {}, items=[*(f"Page {n}" for n in range(8)), "Blank"])
    catalogue = catalogue_of(
        home, pages, make_draft("films", {}, items=[f"Film {n}" for n in range(7)]), links=links
    )
    model = fitted(Bridge(), catalogue)
    assert [
        reasons_for(model, catalogue, ask(catalogue, "pages", [f"Film {n}"]), "Blank") for n in (0, 1)
    ] == [[], []]
    with pytest.raises(CannotServeError):
        model.score(ask(catalogue, "films", ["Blank"]))
