"""Which rows are one item, and which item an article belongs to."""

import random

import pytest
from support import make_vocabulary
from support_domains import draft_of, ratings_of

from segue.domains import Catalogue
from segue.domains.store import add_domain, correct_domain, review_domain

ARTICLES = ["The Gift (novel)", "Babe (film)", "Saga (novel series)", "Queen (band)", "Emma (novel)"]


@pytest.fixture(autouse=True)
def vocabulary(home):
    redirects = {"Dawn": "Saga (novel series)#Dawn", "Dusk": "Saga (novel series)#Dusk"}
    return make_vocabulary(home, [(article, "Art") for article in ARTICLES], redirects=redirects)


def add(home, items, ratings=None, kind="book"):
    return add_domain(home, "shelf", ratings and ratings.encode(), items=items.encode(), kind=kind)


def ids(home):
    return sorted(list(item.ids) for item in draft_of(home).items)


def test_namesakes_with_equal_claims_are_both_doubtful(home):
    report = add(home, "sku,title,year\nB1,The Gift,2008\nB2,The Gift,1994\nB3,Emma,1815\n")
    assert (report.matches.matched, report.matches.doubtful, report.matches.merged) == (1, 2, 0)
    assert "the item B2 fits The Gift (novel)" in "".join(review_domain(home, "shelf")["reason"])
    assert [(item.title, item.matched, [*item.tag_articles]) for item in draft_of(home).items[1:]] == [
        ("The Gift", False, []),
        ("The Gift", False, []),
    ]
    correct_domain(home, "shelf", b"item,article\nB2,The Gift (novel)\n")
    assert {item.ids[0]: item.matched for item in draft_of(home).items} == {
        "B1": False,
        "B2": True,
        "B3": True,
    }


def test_the_closer_title_keeps_the_article(home):
    add(home, 'item,title\n1,"Babe, The (1992)"\n2,Babe (1995)\n', "user,item\nann,1\n", kind="film")
    assert [([*item.ids], item.title, item.matched) for item in draft_of(home).items] == [
        (["2"], "Babe (1995)", True),
        (["1"], "The Babe (1992)", False),
    ]


@pytest.mark.parametrize(
    ("header", "first", "second", "merged"),
    [
        ("title", "The Gift", '"Gift, The"', True),
        ("title", "The Gift", "The Gift Returns", False),
        ("title", "The Gift (red)", "The Gift (blue)", False),
        ("year", "1994", "", True),
        ("year", "1994", "1995", False),
        ("author", "Frank Herbert", '"Herbert, F."', True),
        ("author", "Kurt Vonnegut Jr.", '"Kurt Vonnegut, Ann Lee"', True),
        ("author", "Frank Herbert", "Brian Herbert", False),
        ("imdb", "tt0000001", "tt0000002", False),
        ("isbn", "9780441172719", "9780439023481", True),
        ("group", "a", "b", False),
    ],
)
def test_rows_of_one_article_merge_only_if_nothing_tells_them_apart(home, header, first, second, merged):
    report = add(home, f"item,article,{header}\n1,The Gift (novel),{first}\n2,The Gift (novel),{second}\n")
    assert ids(home) == ([["1", "2"]] if merged else [["1"], ["2"]])
    assert report.matches.matched == 2  # the owner said so
    assert {item.article for item in draft_of(home).items} == {"The Gift (novel)"}


def test_a_group_joins_rows_whatever_they_are(home):
    items = "item,title,group\n1,Gift box,g\n2,The Gift,g\n3,Red mug,m\n4,Blue mug,m\n5,Red mug,\n"
    add(home, items, "user,item\nann,1\nann,4\nbob,2\n")
    assert ids(home) == [["2", "1"], ["4", "3"], ["5"]]
    assert ratings_of(draft_of(home)) == {
        "ann": {"Blue mug": 1, "The Gift (novel)": 1},
        "bob": {"The Gift (novel)": 1},
    }


def test_sections_of_one_article_keep_their_ratings(home, vocabulary):
    add_domain(home, "shelf", b"user,article\nann,Dawn\nbob,Dusk\ncat,Saga (novel series)\n")
    draft = draft_of(home)
    assert ratings_of(draft) == {"ann": {"Dawn": 1}, "bob": {"Dusk": 1}, "cat": {"Saga (novel series)": 1}}
    catalogue = Catalogue.of(vocabulary, [draft])
    shelf = catalogue.domain("shelf")
    assert set(shelf.own) == {vocabulary.exact("Saga (novel series)")}
    assert [catalogue.exact(shelf.title(item)) for item in range(3)] == shelf.nodes.tolist()


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Andalusian Dog, An (Chien andalou, Un) (1929)", "An Andalusian Dog (1929)"),
        ("Seven (a.k.a. Se7en) (1995)", "Seven (1995)"),
        ("Lost, The (Director's Cut) (1984)", "The Lost (Director's Cut) (1984)"),
        ("(500) Days of Summer (2009)", "(500) Days of Summer (2009)"),
        ("Yes, No, Maybe", "Yes, No, Maybe"),
    ],
)
def test_titles_are_shown_as_people_write_them(home, vocabulary, written, shown):
    add(home, f'item,title\n1,"{written}"\n', kind="film")
    shelf = Catalogue.of(vocabulary, [draft_of(home)]).domain("shelf")
    assert shelf.spellings(0) == list(dict.fromkeys([shown, written]))


@pytest.mark.parametrize("seed", range(8))
def test_every_id_and_label_leads_back_to_its_item_in_any_order(home, vocabulary, seed):
    choose = random.Random(seed).choice
    titles = ["The Gift", "Gift", "The Gift (novel)", "Art", "Dawn", "Mug", "Mug [1]"]
    columns = [titles, ["", "1990", "1991"], ["", "", *ARTICLES[:2]], ["", "", "", "g"]]
    rows = [f"{n},{','.join(map(choose, columns))}\n" for n in range(25)]
    add(home, "item,title,year,article,group\n" + "".join(reversed(rows)))
    backwards = ids(home)
    add(home, "item,title,year,article,group\n" + "".join(rows))
    assert ids(home) == backwards
    catalogue = Catalogue.of(vocabulary, [draft_of(home)])
    shelf = catalogue.domain("shelf")
    assert {shelf.item_with_id(str(n)) for n in range(25)} == set(range(len(shelf)))
    for item, node in enumerate(shelf.nodes.tolist()):
        label = catalogue.label(shelf, item)
        assert shelf.item_with_id(shelf.ids[item]) == item
        assert catalogue.exact(catalogue.name(node)) == node
        assert catalogue.exact(label) == node or catalogue.titled(label) == [node]


def test_ratings_by_title_tell_namesakes_apart_by_their_creator(home):
    ratings = b"user,title,author\nann,Home,Toni Morrison\nbob,Home,Harlan Coben\nbob,Emma,Jane Austen\n"
    add_domain(home, "books", ratings)
    assert ids(home) == [["Emma"], ["Home, Harlan Coben"], ["Home, Toni Morrison"]]
    assert {item.creator for item in draft_of(home).items} == {"Toni Morrison", "Harlan Coben", "Jane Austen"}


def test_a_title_that_looks_like_a_numbered_namesake_stays_apart(home):
    add(home, "item,title\n1,Mug\n2,Mug\n3,Mug [1]\n")
    assert ids(home) == [["1"], ["2"], ["3"]]
