import numpy as np
import pytest
from asking import catalogue_of
from support import make_draft

from segue import SegueError
from segue.domains import Item


def weights(members, scale):
    return make_draft("d", members, scale=scale).ratings.whole().weights().round(2).tolist()


def test_low_stars_are_dislikes_and_middling_ones_weak_likes():
    assert weights({"u": dict(zip("abcde", range(1, 6), strict=True))}, "stars") == pytest.approx(
        [-1, -0.33, 0.33, 1, 1]
    )


def test_a_heavy_listener_weighs_no_more_than_a_light_one():
    assert weights({"heavy": {"a": 99_999, "b": 9}, "light": {"a": 3}}, "counts") == pytest.approx(
        [1, 0.2, 1]
    )


def test_a_zero_among_likes_is_a_dislike():
    assert weights({"u": {"a": 1, "b": 0, "c": -1}}, "likes") == [1, -1, -1]


def test_an_unmatched_item_is_not_the_article_of_its_name(home):
    draft = make_draft("films", {"u": ["Heat", "Alien", "Obscure"]}, items=[Item("Heat", matched=False)])
    catalogue = catalogue_of(home, draft, links=[("Heat", "Physics"), ("Alien", "Ridley Scott")])
    films = catalogue.domain("Films")
    assert films.articles.lengths().tolist() == [1, 0, 0]
    assert [catalogue.name(node) for node in films.nodes] == ["Alien", "Heat (films)", "Obscure"]
    assert films.items_at(np.array([*catalogue.titled("Heat"), catalogue.exact("Heat")])).tolist() == [1, -1]
    with pytest.raises(SegueError, match="Did you mean 'films'"):
        catalogue.domain("film")


def test_an_unmatched_item_is_not_another_domains_item_of_its_name(home):
    bands = [Item("Alien", matched=False), Item("Heat", matched=False)]
    drafts = [
        make_draft("films", {}, items=["Alien", Item("Heat", matched=False)], kind="film"),
        make_draft("music", {}, items=bands, kind="music"),
    ]
    catalogue = catalogue_of(home, *drafts, links=[("Alien", "Ridley Scott")])
    assert [list(domain.names) for domain in catalogue.domains.values()] == [
        ["Alien", "Heat (film)"],
        ["Alien (music)", "Heat (music)"],
    ]
    assert catalogue.exact("Alien") == catalogue.vocabulary.exact("Alien")
    assert catalogue.domain("music").title(0) == "Alien"


def test_items_that_share_an_article_keep_their_ids_and_nodes(home):
    items = [
        Item("Saga", "Dawn", ids=["7", "70"], identifiers=["isbn:1"]),
        Item("Saga", "Dusk", ids=["8"], own_name="Dusk"),
        Item("Dusk [9]", "Dusk", matched=False, ids=["9"]),
    ]
    catalogue = catalogue_of(home, make_draft("books", {}, items=items), links=[("Saga", "Fantasy")])
    books, saga = catalogue.domain("books"), catalogue.vocabulary.exact("Saga")
    assert list(books.ids) == ["8", "9", "7"]
    assert [books.item_with_id(key) for key in ("7", "70", "8", "0", "99")] == [2, 2, 0, None, None]
    assert books.own.tolist() == [saga, -1, saga]
    assert [books.article(item) for item in range(3)] == ["Saga", "Dusk [9]", "Saga"]
    assert [catalogue.label(books, item) for item in range(3)] == ["Dusk", "Dusk [9]", "Dawn"]
    assert catalogue.with_identifier("isbn:1") == [saga]
    assert catalogue.articles_of(books.nodes[:1])[1].tolist() == [saga]
    assert all(catalogue.exact(catalogue.name(node)) == node for node in range(catalogue.size))


def test_an_unmatched_item_does_not_take_the_plain_name_of_a_work_of_another_kind(home):
    films = make_draft("films", {}, items=["Dune (1984 film)"], kind="film")
    music = make_draft("music", {}, items=[Item("Dune", matched=False)], kind="music")
    assert list(catalogue_of(home, films, music).domain("music").names) == ["Dune (music)"]


def test_a_label_means_one_item_among_all_domains(home):
    films = make_draft("films", {}, items=[Item("Jaws (film)", "Jaws (1975)")], kind="film")
    books = [Item("Jaws (novel)", "Jaws"), Item("Jaws (1975)", "Jaws: The Log", matched=False)]
    catalogue = catalogue_of(home, films, make_draft("books", {}, items=books, kind="book"))
    labels = [catalogue.label(d, item) for d in catalogue.domains.values() for item in range(len(d))]
    assert labels == ["Jaws (1975)", "Jaws: The Log", "Jaws (novel)"]
