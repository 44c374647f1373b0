"""The strategies that read links, text and tags."""

import numpy as np
import pytest
from asking import ask, catalogue_of, fitted, ranked, reasons_for, scores_by_name
from support import make_draft

from segue.domains import Item
from segue.errors import CannotServeError
from segue.strategies.content import Content
from segue.strategies.folksonomy import Folksonomy
from segue.strategies.walk import Walk


def test_content_is_the_cosine_of_tf_idf(tmp_path):
    texts = {"A": "The sea, the SEA, a whale", "B": "the whale", "C": "the sea ship", "D": "the moon"}
    catalogue = catalogue_of(tmp_path, make_draft("d", {}, items=[Item(n, text=t) for n, t in texts.items()]))
    # The words sea, whale and ship weigh 1, 1 and 2; "the" is everywhere and weighs nothing.
    expected = {"A": 1, "B": 1 / 5**0.5, "C": 2 / 5, "D": 0}
    assert scores_by_name(fitted(Content(), catalogue), ask(catalogue, "d", ["A"])) == pytest.approx(expected)


def test_content_crosses_domains_by_link_category_tag_and_creator(tmp_path):
    film = Item("Film", tags=["Noir"], creator="Ann Lee")
    books = ["Linked", "Filed", Item("Tagged", tags=["noir"]), Item("Made", creator="ann lee"), "Apart"]
    catalogue = catalogue_of(
        tmp_path,
        make_draft("films", {}, items=[film]),
        make_draft("books", {}, items=books),
        links=[("Film", "Paris"), ("Paris", "Linked"), ("Apart", "Rome")],
        categories=[("Film", "Heists"), ("Filed", "Heists")],
    )
    model, query = fitted(Content(), catalogue), ask(catalogue, "books", ["Film"])
    scores = scores_by_name(model, query)
    assert {name for name in scores if scores[name] > 0} == {"Linked", "Filed", "Tagged", "Made"}
    path = ["Film", "Paris", "Linked"]
    assert reasons_for(model, catalogue, query, "Linked") == [("Film", pytest.approx(scores["Linked"]), path)]
    ((filed,),) = model.explain(query, query.domain.items_at(np.array([catalogue.exact("Filed")])))
    assert (filed.kind, filed.topic) == ("category", "Heists")
    assert ranked(model, ask(catalogue, "books", ["Rome"]))[0] == "Apart"
    assert ranked(model, ask(catalogue, "books", {"Film": 1, "Paris": -1}))[-1] == "Linked"


@pytest.fixture
def tagged(tmp_path):
    tags = {
        "Bird": ["jazz", "bebop", "Jazz"],
        "Dizzy": ["jazz", "bebop"],
        "Monk": ["bebop"],
        "Miles": ["jazz"] * 9,
        "Nas": ["Hip-Hop", "rap"],
        "Guru": ["hip hop", "rap", "rap", "jazz"],
    }
    music = make_draft("music", {}, items=[Item(name, tags=own) for name, own in tags.items()])
    films = make_draft("films", {}, items=[Item("8 Mile", tags=["Rap"])])
    return catalogue_of(tmp_path, music, films, make_draft("books", {}, items=["Emma"]), links=[("Rap", "x")])


def test_folksonomy_reaches_an_item_through_its_tags_cluster(tagged):
    model, query = fitted(Folksonomy(clusters=2), tagged), ask(tagged, "music", ["Monk"])
    assert model.affinities(query.profile) == [(["jazz", "bebop"], pytest.approx(1))]
    assert ranked(model, query) == ["Miles", "Bird", "Dizzy", "Guru", "Nas"]
    assert reasons_for(model, tagged, query, "Miles") == [("Monk", pytest.approx(np.log(10)), [])]


@pytest.mark.parametrize("like", ["8 Mile", "Rap"])
def test_folksonomy_takes_tags_from_other_domains_and_from_titles(tagged, like):
    assert set(ranked(fitted(Folksonomy(clusters=2), tagged), ask(tagged, "music", [like]))[:2]) == {
        "Nas",
        "Guru",
    }


def test_folksonomy_gives_the_top_items_for_tags(tagged):
    model = fitted(Folksonomy(), tagged)
    assert ranked(model, ask(tagged, "music", tags=["JAZZ"]))[:4] == ["Miles", "Bird", "Dizzy", "Guru"]
    assert ranked(model, ask(tagged, "music", tags=["jazz", "hip-hop"]))[:2] == ["Guru", "Miles"]


def test_folksonomy_says_what_it_lacks(tagged):
    model = fitted(Folksonomy(), tagged)
    for query, message in [
        (ask(tagged, "books", ["Monk"]), "needs tags, and books has none"),
        (ask(tagged, "music", ["Emma"]), "needs likes whose tags"),
        (ask(tagged, "music", tags=["beebop"]), "Did you mean 'bebop'"),
        (ask(tagged, "films", tags=["jazz"]), "No item of films"),
    ]:
        with pytest.raises(CannotServeError, match=message):
            model.score(query)


LINKS = [("Film", "Theme"), ("Theme", "A"), ("Film", "Hub"), ("B", "Hub"), ("Hub", "B"), ("C", "Hub")]
LIKES = {"u": ["A", "D"], "v": ["A", "B", "C"]}
NODES = ["A", "B", "C", "D", "Film", "Theme", "Hub", "u", "v"]


@pytest.fixture
def graph(tmp_path):
    """A catalogue, its directed edges, and the exact PageRank of all nodes for a like of Film."""
    edges = np.zeros((9, 9))
    for source, target in LINKS + [(user, item) for user in LIKES for item in LIKES[user]]:
        edges[NODES.index(source), NODES.index(target)] = 1
    steps = (edges + edges.T) / (edges + edges.T).sum(0)
    ranks = 0.15 * np.linalg.solve(np.eye(9) - 0.85 * steps, np.eye(9)[4])
    return catalogue_of(tmp_path, make_draft("d", LIKES), links=LINKS), edges, ranks


def test_walk_is_personalised_pagerank(graph):
    catalogue, _, ranks = graph
    model, query = fitted(Walk(), catalogue), ask(catalogue, "d", ["Film"])
    assert model.score(query) == pytest.approx(ranks[:4], abs=4e-6)
    path = ["Film", "Theme", "A"]
    assert reasons_for(model, catalogue, query, "A") == [("Film", pytest.approx(ranks[0], abs=1e-5), path)]


def test_hits_gives_the_leading_eigenvector(graph):
    catalogue, edges, ranks = graph
    leading = np.abs(np.linalg.eigh(edges.T @ np.diag(ranks) @ edges)[1][:, -1])
    scores = fitted(Walk(authority="hits"), catalogue).score(ask(catalogue, "d", ["Film"]))
    assert scores == pytest.approx(leading[:4], abs=1e-3)
