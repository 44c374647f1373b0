"""The words for a model's evidence."""

import pytest
from asking import ask, catalogue_of
from support import make_draft

from segue.domains import Item
from segue.recommender.reasons import Reasons
from segue.strategies import Evidence


@pytest.fixture(scope="module")
def why(tmp_path_factory):
    members = {f"u{n}": [f"Film {k:03}" for k in range(200 - n)] for n in range(200)}
    drafts = make_draft("films", members), make_draft("books", {}, items=[Item("Dune (novel)")])
    links = [("Dune (novel)", "Sand"), *((f"Film {n:03}", "Sand") for n in range(200))]
    catalogue = catalogue_of(tmp_path_factory.mktemp("home"), *drafts, links=links)
    query = ask(catalogue, "films", ["Dune (novel)"])

    def why(place, kind, topic=""):
        evidence = Evidence(catalogue.exact("Dune (novel)"), 1, (), kind, topic)
        return Reasons(catalogue).of(query, place - 1, [evidence])[1]

    return why


@pytest.mark.parametrize(
    ("place", "kind", "topic", "line"),
    [
        (2, "loose", "", "Widely liked: number 2 of 200"),
        (15, "loose", "", "Widely liked: number 15 of 200"),
        (100, "loose", "", "A loose fit with Dune"),
        (2, "theme", "Deserts", "In common with Dune: Deserts. Widely liked: number 2 of 200"),
        (15, "theme", "Deserts", "In common with Dune: Deserts"),
        (2, "fans", "Tremors (1990)", "Widely liked: number 2 of 200"),
        (2, "link", "", "Directly linked with Dune"),
        (2, "link", "Deserts", "Directly linked with Dune. In common: Deserts"),
        (2, "link", "Dune", "Directly linked with Dune"),
        (100, "fans", "Tremors (1990)", "Dune leads to Tremors, whose fans like this too"),
        (100, "fans", "Dune (2021)", "Liked by people who like Dune (2021)"),
    ],
)
def test_one_line_says_why(why, place, kind, topic, line):
    assert why(place, kind, topic) == line


def test_two_likes_do_not_make_an_item_widely_liked(home):
    films = [f"Film {n}" for n in range(30)]
    draft = make_draft("films", {"ann": films[:1], "bob": films[:2]}, items=films)
    catalogue = catalogue_of(home, draft, links=[(film, "Sand") for film in films])
    assert Reasons(catalogue).of(ask(catalogue, "films", ["Film 5"]), 0, []) == ([], "")
