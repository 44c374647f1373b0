from itertools import pairwise

import pytest
from support import make_draft, make_vocabulary

from segue import NothingKnownError, Profile, Recommender, Request, SegueError
from segue.domains import Catalogue, Item
from segue.strategies.popular import Popular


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
        recommender.recommend("music", ["Punk films"])
    assert recommender.recommend("music", ["Qqq", "Punk films 1"]).unmatched == ["Qqq"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"top": 0}, "top must be"),
        ({"adventure": float("nan")}, "adventure must be"),
        ({"strategy": "markov"}, "markov is not built"),
        ({"strategy": "brige"}, "Did you mean 'bridge'"),
        ({"require": ["Zzz"]}, "a category or an article"),
    ],
)
def test_mistakes_name_their_remedy(recommender, options, message):
    with pytest.raises(SegueError, match=message):
        recommender.recommend("music", "Punk films 1", **options)


def test_ignored_results_give_way(recommender):
    profile = Profile.of({recommender.catalogue.exact("Punk films 1"): 1})
    first = articles(recommender.recommend("music", profile=profile, top=3))

    def after(showings):
        ignored = {recommender.catalogue.exact(name): showings for name in first}
        return articles(recommender.recommend("music", profile=profile._replace(ignored=ignored), top=3))

    assert after(2) == first
    assert not set(after(5)) & set(first)


def test_explaining_one_item_agrees_with_the_list(recommender):
    result = recommender.recommend("music", "Punk films 1")[3]
    alone = recommender.explain("music", result.article, "Punk films 1")
    assert alone == result
    below = recommender.explain("music", result.article, "Punk films 1", top=3)
    assert (below.rank, below.score, below.reasons[0].path) == (None, result.score, result.reasons[0].path)


@pytest.mark.parametrize(("title", "message"), [("Qqq", "is not known"), ("Jazz films 1", "is not in music")])
def test_only_an_item_of_the_domain_can_be_explained(recommender, title, message):
    with pytest.raises(SegueError, match=message):
        recommender.explain("music", title, "Punk films 1")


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


def test_a_request_is_the_arguments_of_recommend(recommender):
    request = Request("music", "Punk films 1", top=3)
    assert recommender.answer(request) == recommender.recommend("music", iter(["Punk films 1"]), top=3)
    assert [result.rank for result in recommender.answer(request)] == [1, 2, 3]


@pytest.fixture
def shop(home):
    """Two films of one title, of which only one has an article."""
    vocabulary = make_vocabulary(home, [("Heat (1995 film)", "Crime"), ("Up", "Crime")])
    items = [
        Item("Heat (1995 film)", "Heat", ids=["007"], year=1995),
        Item("Heat (1986)", "Heat", matched=False, ids=["sku-2"], year=1986),
        Item("Up", ids=["sku-3"]),
    ]
    likes = {"a": ["Heat (1995 film)", "Heat (1986)", "Up"], "b": ["Heat (1995 film)"]}
    return Recommender.fit(
        Catalogue.of(vocabulary, [make_draft("films", likes, items=items)]), {"popular": Popular()}
    )


def test_results_carry_their_owners_ids(shop):
    first, second = shop.recommend("films", "Up", strategy="popular")
    assert (first.item, first.article, first.year) == ("007", "Heat (1995 film)", 1995)
    assert first.url == "https://en.wikipedia.org/wiki/Heat_%281995_film%29"
    assert (second.item, second.title, second.url) == ("sku-2", "Heat", None)


@pytest.mark.parametrize("option", ["like", "dislike", "exclude"])
def test_an_item_is_left_out_by_title_and_year_but_its_namesake_is_not(shop, option):
    results = shop.recommend("films", strategy="popular", **{option: "Heat (1986)"})
    assert [result.item for result in results] == ["007", "sku-3"]


def test_an_exclusion_covers_every_item_with_that_title(home):
    vocabulary = make_vocabulary(
        home, [("The Gift", "Crime"), ("The Gift (novel)", "Crime"), ("Up", "Crime")]
    )
    items = [
        Item("The Gift"),
        Item("The Gift (novel)", "The Gift"),
        Item("Gift 2", "The Gift", matched=False),
    ]
    draft = make_draft("books", {"a": ["The Gift", "The Gift (novel)", "Gift 2", "Up"]}, items=items)
    recommender = Recommender.fit(Catalogue.of(vocabulary, [draft]), {"popular": Popular()})
    assert articles(recommender.recommend("books", strategy="popular", exclude="The Gift")) == ["Up"]
