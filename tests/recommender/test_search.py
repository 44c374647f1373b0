import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import make_draft, make_vocabulary

from segue.domains import Catalogue, Item
from segue.matching import Matcher
from segue.recommender.search import Suggestion, TitleSearch

PLACES = {"London": 30, "Long Island": 8, "Lonsdale": 1, "Dune": 2, "The Hague": 3}
FILMS = [
    Item("Pulp Fiction", year=1994, creator="Quentin Tarantino"),
    Item("Dune (1984 film)", year=1984),
    Item("Dune (2021 film)", year=2021),
    Item("The Matrix"),
    Item("Lone Star", "Lone Star (1996)"),
    Item("Home video 7", title="Zoo holiday", matched=False),
]


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    links = [(f"Page {n}", place) for place, degree in PLACES.items() for n in range(degree)]
    links += [(name, "Page 0") for name in [f.article for f in FILMS[:5]] + ["Björk", "Thelonious Monk"]]
    vocabulary = make_vocabulary(
        tmp_path_factory.mktemp("home"),
        links,
        redirects={"Big Smoke": "London", "Londinium": "London"},
        disambiguation=["London (disambiguation)"],
    )
    films = make_draft("films", {"a": ["Dune (2021 film)"], "b": ["Dune (2021 film)"]}, items=FILMS)
    music = make_draft("music", {"a": ["Björk"]}, items=["Thelonious Monk"])
    catalogue = Catalogue.of(vocabulary, [films, music])
    return TitleSearch(Matcher.of(catalogue))


@pytest.mark.parametrize(
    ("text", "articles"),
    [
        ("lon", ["Lone Star", "London", "Long Island", "Lonsdale"]),
        ("dune", ["Dune (2021 film)", "Dune (1984 film)", "Dune"]),
        ("Dune (19", ["Dune (1984 film)"]),
        ("Lone Star (19", ["Lone Star"]),
        ("dune 1984", ["Dune (1984 film)"]),
        ("big sm", ["London"]),
        ("BJO", ["Björk"]),
        ("matr", ["The Matrix"]),
        ("hague", ["The Hague"]),
        ("fict", ["Pulp Fiction"]),
        ("taran", ["Pulp Fiction"]),
        ("pulp fictoin", ["Pulp Fiction"]),
        ("zoo", ["Home video 7"]),
        ("https://en.wikipedia.org/wiki/Long_Island", ["Long Island"]),
        ("qqqqqq", []),
        ("Bone Scar", []),
    ],
)
def test_known_items_come_first_and_then_well_linked_articles(search, text, articles):
    assert [found.article for found in search.find(text)] == articles


def test_a_suggestion_says_what_it_is(search):
    assert search.find("pulp") == [
        Suggestion("Pulp Fiction", "Pulp Fiction", ["films"], 1994, "Quentin Tarantino")
    ]
    assert search.find("london") == [Suggestion("London", "London")]


def test_no_text_gives_the_best_known_of_each_domain(search):
    assert [found.article for found in search.find(" ", top=2)] == ["Dune (2021 film)", "Björk"]


@given(st.text(st.sampled_from("lonPage 1()!\0é")) | st.text(), st.integers(1, 50))
def test_any_text_gives_distinct_suggestions(search, text, top):
    articles = [found.article for found in search.find(text, top=top)]
    assert len(set(articles)) == len(articles) <= top
