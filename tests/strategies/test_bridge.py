from dataclasses import fields, replace

import numpy as np
import pytest
from asking import ask, catalogue_of, fitted, ranked, reasons_for, scores_by_name
from support import SCENES, make_draft, scenes_catalogue

from segue.describing.subjects import Subject
from segue.domains import Item, Ratings, Shards
from segue.errors import CannotServeError
from segue.storage import Ragged, Strings
from segue.strategies.bridge import Bridge, tables
from segue.strategies.bridge.community import learn_community, regress


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    return scenes_catalogue(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="module")
def model(catalogue):
    return fitted(Bridge(), catalogue)


def scenes_of(names):
    return [name.split()[0] for name in names]


def test_at_most_25_numbers_shape_it():
    assert len(fields(Bridge)) <= 25


@pytest.mark.parametrize("target", ["films", "music", "books"])
@pytest.mark.parametrize("like", ["films 1", "books 1", "theme 1"])
def test_a_scene_is_found_from_rated_and_unrated_items_and_plain_articles(catalogue, model, like, target):
    for scene in SCENES:
        assert scenes_of(ranked(model, ask(catalogue, target, [f"{scene} {like}"]))[:8]) == [scene] * 8


@pytest.mark.parametrize("target", ["films", "music", "books"])
@pytest.mark.parametrize(("punk", "jazz", "least"), [(1, 1, 4), (3, 3, 4), (4, 2, 3), (2, 1, 3)])
def test_each_of_several_tastes_gets_its_share_of_the_list(catalogue, model, target, punk, jazz, least):
    likes = [*(f"Punk films {n}" for n in range(punk)), *(f"Jazz films {n}" for n in range(jazz))]
    scenes = scenes_of(ranked(model, ask(catalogue, target, likes))[:10])
    assert min(scenes.count("Punk"), scenes.count("Jazz")) >= least
    assert "Folk" not in scenes


@pytest.mark.parametrize("foreign", [3, 6])
def test_one_like_that_the_community_knows_neither_takes_the_list_nor_is_lost(catalogue, model, foreign):
    likes = [*(f"Punk films {n}" for n in range(foreign)), "Jazz music 1"]
    scenes = scenes_of(ranked(model, ask(catalogue, "music", likes))[:10])
    assert scenes.count("Punk") >= 7 and scenes.count("Jazz") >= 1


@pytest.mark.parametrize("disliked", ["Jazz films 2", "Jazz music 2"])
def test_a_dislike_pushes_its_scene_away(catalogue, model, disliked):
    def jazz_lead(likes):
        scores = scores_by_name(model, ask(catalogue, "music", likes))
        return sum(scores[f"Jazz music {n}"] - scores[f"Folk music {n}"] for n in range(12))

    assert jazz_lead({"Punk films 1": 1, disliked: -1}) < jazz_lead(["Punk films 1"]) - 1


@pytest.mark.parametrize("seed", range(10))
def test_what_the_likes_add_is_all_of_a_score_but_its_popularity(catalogue, seed):
    model, random = fitted(Bridge(flatten=0, obscurity=0, tastes=1), catalogue), np.random.default_rng(seed)

    def without_likes():
        likes = {catalogue.name(int(n)): random.uniform(-1, 2) for n in random.choice(catalogue.size, 6)}
        query = ask(catalogue, "music", likes, adventure=random.random())
        _, added = model.contributions(query, np.arange(len(query.domain)))
        return model.score(query) - added.sum(axis=0)

    np.testing.assert_allclose(without_likes(), without_likes(), atol=1e-3)


def test_adventure_moves_away_from_popularity(catalogue, model):
    def distance(adventure):
        query = ask(catalogue, "music", ["Punk films 1"], adventure=adventure)
        return (model.score(query) - np.log(query.domain.likes + 1)).std()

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


def test_an_item_that_stands_on_its_tags_is_reached_through_them_but_has_no_path(home):
    links = [("Blade Runner", "Cyberpunk"), ("Jazz", "Saxophone"), *((f"A{n}", f"B{n}") for n in range(50))]
    vocabulary = catalogue_of(home, links=links).vocabulary
    pages = [
        Item(f"https://example.org/{t}", matched=False, tag_articles=[vocabulary.exact(t)])
        for t in ("Jazz", "Cyberpunk")
    ]
    catalogue = catalogue_of(home, make_draft("pages", {}, items=pages), links=links)
    model, query = fitted(Bridge(), catalogue), ask(catalogue, "pages", ["Blade Runner"])
    assert ranked(model, query)[0] == "https://example.org/Cyberpunk"
    ((liked, _, path),) = reasons_for(model, catalogue, query, "https://example.org/Cyberpunk")
    assert (liked, path) == ("Blade Runner", [])


def test_the_regression_is_ridge_regression_on_the_other_items():
    likes = (np.random.default_rng(0).random((200, 8)) < 0.3).astype(np.float32)
    gram = likes.T @ likes
    literal = np.linalg.solve(gram[1:, 1:] + np.diag(10 + gram.diagonal()[1:]), gram[1:, 0])
    np.testing.assert_allclose(regress(gram, Bridge(penalty=10, rarity=0))[:, 0], [0, *literal], atol=1e-5)


@pytest.mark.parametrize("head", [5, 2500])
def test_the_community_speaks_only_for_pairs_that_two_members_like(catalogue, head):
    domain = catalogue.domain("music")
    likes = domain.ratings.whole().signed()
    together = (likes.T @ likes).toarray()
    items, values = learn_community(domain, Bridge(head=head))
    assert (values > 0).any(axis=1).all()
    assert np.take_along_axis(together, items, axis=1)[values > 0].min() >= 2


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
    np.testing.assert_allclose(fitted(Bridge(), split).score(query), model.score(query), atol=0.02)


def test_items_beyond_the_reach_of_taste_are_reached_by_links(catalogue, monkeypatch):
    monkeypatch.setattr(tables, "REACH", 5)
    model = fitted(Bridge(), catalogue)
    for scene in SCENES:
        assert ranked(model, ask(catalogue, "music", [f"{scene} films 1"]))[0].startswith(scene)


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


@pytest.mark.parametrize("likes", [[], ["Punk films 1"]])
@pytest.mark.parametrize("adventure", [0, 0.5])
def test_free_text_leads_by_its_words_with_no_encoder(catalogue, model, likes, adventure):
    query = ask(catalogue, "music", likes, about="some quiet jazz, please", adventure=adventure)
    assert scenes_of(ranked(model, query)[:5]) == ["Jazz"] * 5


@pytest.mark.parametrize("source", ["films", "music"])
def test_a_new_item_is_scored_beside_the_others_by_its_tags(catalogue, model, source):
    new = [Subject("", ["folk"], name="New folk"), Subject("", ["punk"], name="New punk")]
    query = ask(catalogue, "music", [f"Punk {source} {n}" for n in range(3)])
    folk, punk = model.score_new(query, new)
    scores = scores_by_name(model, query)
    assert punk > max(score for name, score in scores.items() if not name.startswith("Punk")) > folk
    ((reason, *_),) = model.explain_new(query, new, np.array([1]))
    assert (reason.kind, reason.topic) == ("theme", "Punk")


@pytest.mark.parametrize("source", ["films", "music", "books"])
def test_an_item_appeals_most_to_those_who_like_its_scene(catalogue, model, source):
    music, source = catalogue.domain("music"), catalogue.domain(source)
    appeal = model.appeal(music, list(music.names).index("Jazz music 3"), source)
    assert scenes_of(source.names[item] for item in np.argsort(-appeal)[:8]) == ["Jazz"] * 8


def with_unrated(home, **views):
    """Two scenes of 30 well-liked films, and for each an unrated one that shares the first film's tags."""
    random = np.random.default_rng(0)
    films = {scene: [f"{scene} {n}" for n in range(30)] for scene in ("Noir", "Farce")}
    items = [
        Item(name, matched=False, tags=[scene, f"{scene}{n % 10}"], ids=[name])
        for scene, names in films.items()
        for n, name in enumerate([*names, f"{scene} new"])
    ]
    members = {f"u{n}": random.choice(films["Noir" if n % 2 else "Farce"], 8, False) for n in range(400)}
    catalogue = catalogue_of(home, make_draft("films", members, items=items))
    domain = catalogue.domain("films")
    seen = np.array([views.get(name.replace(" ", "_"), 0) for name in domain.names])
    return catalogue.with_domains([replace(domain, views=seen)])


def test_an_unrated_item_that_plainly_fits_stands_among_the_rated_but_claims_no_community(home):
    catalogue = with_unrated(home)
    model, query = fitted(Bridge(), catalogue), ask(catalogue, "films", ["Noir 0", "Noir 10"])
    names = ranked(model, query)
    assert names.index("Noir new") < 10 < 25 < names.index("Farce new")
    (reasons,) = model.explain(query, np.array([list(query.domain.names).index("Noir new")]))
    assert reasons and "community" not in {reason.kind for reason in reasons}


def test_a_sequel_that_has_only_its_title_is_near_to_what_that_names(home):
    members = {
        f"u{n}": [f"Film {(n + k) % 30}" for k in range(3)] + ["Night Train"][: n % 2] for n in range(90)
    }
    films = ["Night Train", *(f"Film {n}" for n in range(30))]
    unrated = [Item(name, matched=False) for name in ("Night Train 2", "Day Boat 2")]
    links = [(film, f"Studio {n % 5}") for n, film in enumerate(films)]
    catalogue = catalogue_of(home, make_draft("films", members, items=[*films, *unrated]), links=links)
    names = ranked(fitted(Bridge(), catalogue), ask(catalogue, "films", ["Night Train"]))
    assert names.index("Night Train 2") < 10 < names.index("Day Boat 2")


def test_views_stand_in_for_likes(home):
    catalogue = with_unrated(home)
    likes = dict(zip(catalogue.domain("films").names, catalogue.domain("films").likes, strict=True))
    views = {name.replace(" ", "_"): 100 * count for name, count in likes.items()}
    catalogue = with_unrated(home, **views | {"Noir_new": 10**6, "Farce_new": 1})
    prior = dict(zip(likes, Bridge().fit(catalogue)["to/films/prior"], strict=True))
    assert prior["Noir new"] == pytest.approx(np.log(max(likes.values())), abs=0.05)
    assert prior["Farce new"] == min(prior.values())


def test_an_item_that_the_build_lacks_counts_by_its_weight(catalogue, model):
    folk, punk = Subject("", ("folk",), name="New folk"), Subject("", ("punk",), name="New punk")
    query = ask(catalogue, "music", new=[(folk, 1), (punk, -1)])
    names = ranked(model, query)
    assert scenes_of([*names[:5], *names[-5:]]) == ["Folk"] * 5 + ["Punk"] * 5
    ((reason,),) = model.explain(query, query.domain.items_at(np.array([catalogue.exact(names[0])])))
    assert query.subject(reason.liked) == folk


@pytest.mark.parametrize("target", ["music", "films"])
def test_a_batch_of_mixed_profiles_scores_as_each_does_alone(catalogue, model, target):
    random, films = np.random.default_rng(0), list(catalogue.domain("films").names)
    profiles = [
        dict(zip(random.choice(films, 4, False), [1, 1, 1, sign], strict=True)) for sign in [1, -1] * 20
    ]
    queries = [ask(catalogue, target, profile) for profile in profiles]
    np.testing.assert_allclose(model.score_many(queries), list(map(model.score, queries)), atol=1e-3)


@pytest.mark.parametrize("scene", SCENES)
def test_a_domain_with_no_ratings_borrows_a_taste_space(catalogue, scene):
    by_taste = fitted(Bridge(nearness=0), catalogue)
    names = ranked(by_taste, ask(catalogue, "books", [f"{scene} music 1"], adventure=0))
    assert scenes_of(names[:8]) == [scene] * 8


def test_views_that_say_little_of_likes_count_for_little(home):
    catalogue = with_unrated(home)
    domain = catalogue.domain("films")

    def prior_of_a_hit(views):
        views[list(domain.names).index("Noir new")] = 10**6
        viewed = catalogue.with_domains([replace(domain, views=views)])
        return Bridge().fit(viewed)["to/films/prior"][views.argmax()]

    assert prior_of_a_hit(1000 - domain.likes) < prior_of_a_hit(domain.likes + 1) - 0.1


def test_a_community_that_knows_a_long_profile_answers_alone(home):
    catalogue = with_unrated(home)
    query = ask(catalogue, "films", [f"Noir {n}" for n in range(20)])
    scores = [fitted(Bridge(many=300, focus=focus), catalogue).score(query) for focus in (0, 50)]
    np.testing.assert_array_equal(*scores)


def test_each_of_three_unlike_likes_brings_what_it_is_closest_to(catalogue, model):
    names = ranked(model, ask(catalogue, "books", [f"{scene} films 1" for scene in SCENES]))
    assert set(scenes_of(names[:10])) == set(SCENES)


def test_a_long_profile_is_served_by_its_main_tastes_not_by_its_mean(catalogue):
    """No scene is a large enough share to count as one of a few tastes, so only the length tells."""
    likes = [f"{scene} {domain} {n}" for scene in SCENES for domain in ("films", "books") for n in range(8)]
    model = fitted(Bridge(tastes=3), catalogue)
    scenes = scenes_of(ranked(model, ask(catalogue, "music", likes))[:9])
    assert sorted(scenes) == sorted([*SCENES] * 3)


@pytest.mark.parametrize("length", [2, 3, 5, 45])
def test_a_batch_splits_the_same_profiles_as_are_split_alone(catalogue, model, length):
    random = np.random.default_rng(length)
    names = [name for domain in ("films", "books", "music") for name in catalogue.domain(domain).names]
    profiles = [
        dict(zip(random.choice(names, length, False), random.uniform(-0.5, 2, length), strict=True))
        for _ in range(60)
    ]
    queries = [ask(catalogue, "music", profile) for profile in profiles]
    np.testing.assert_allclose(model.score_many(queries), list(map(model.score, queries)), atol=1e-3)
