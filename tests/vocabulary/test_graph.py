import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import make_vocabulary

from segue.vocabulary import (
    NameIndex,
    Pages,
    Vocabulary,
    clean_title,
    fold,
    without_qualifier,
    write_vocabulary,
)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (" Pulp_Fiction ", "Pulp Fiction"),
        ("Pulp\xa0Fiction", "Pulp Fiction"),
        ("https://en.m.wikipedia.org/wiki/Bj%C3%B6rk?wprov=sfla1#Life", "Björk"),
        ("en.wikipedia.org/w/index.php?title=AC/DC&oldid=1", "AC/DC"),
        ("http://dbpedia.org/resource/Am%25C3%25A9lie", "Amélie"),
        ("https://en.wikipedia.org/wiki/Who's_Next%3F", "Who's Next?"),
        ("100%25 Love", "100%25 Love"),
    ],
)
def test_clean_title(text, title):
    assert clean_title(text) == title


@pytest.mark.parametrize(
    ("text", "key"),
    [("A. R. Rahman", "arrahman"), ("Simon & Garfunkel", "simonandgarfunkel"), ("Mø", "mo"), ("!!!", "!!!")],
)
def test_fold(text, key):
    assert fold(text) == key


@given(st.lists(st.text() | st.text("ab& ()!\n", max_size=8), max_size=12))
def test_the_name_index_is_sorted_by_folded_name(titles):
    index = NameIndex.of(titles)
    expected = sorted((fold(without_qualifier(title)), number) for number, title in enumerate(titles))
    assert list(zip(index.keys, index.numbers.tolist(), strict=True)) == expected


def test_finding_articles(home):
    links = [("Dune (novel)", "Frank Herbert"), ("Dune (1984 film)", "Dune (novel)")]
    vocabulary = make_vocabulary(home, links, redirects=[("Dune (book)", "Dune (novel)")])
    novel, film, herbert = map(vocabulary.exact, ("Dune (novel)", "Dune (1984 film)", "Frank Herbert"))
    assert vocabulary.find("dune_(book)") == novel and vocabulary.find("Dune") is None
    assert dict(vocabulary.named("DUNE")) == {
        "Dune (novel)": novel,
        "Dune (book)": novel,
        "Dune (1984 film)": film,
    }
    assert vocabulary.neighbours(novel).tolist() == sorted([film, herbert])
    assert vocabulary.linked(herbert, novel) and not vocabulary.linked(herbert, film)


def test_links_given_in_chunks_come_back_sorted_and_distinct_in_both_directions(home):
    chunks = np.random.default_rng(0).integers(0, 700, (5, 2, 3000))
    with home.edit() as edit, edit.write("vocabulary") as part:
        write_vocabulary(part, Pages([str(n) for n in range(700)]), chunks)
    vocabulary = Vocabulary.open(home)
    number = np.array([vocabulary.exact(str(n)) for n in range(700)])
    expected = {(a, b) for chunk in number[chunks].tolist() for a, b in zip(*chunk, strict=True) if a != b}
    assert [(a, b) for a in range(700) for b in vocabulary.links_from[a]] == sorted(expected)
    assert [(b, a) for b in range(700) for a in vocabulary.links_to[b]] == sorted(p[::-1] for p in expected)


def test_generic_titles_are_told_from_works(home):
    generic = ["1917", "300", "1990s", "44 BC", "1994 in film", "19th century", "May 4", "List of lists"]
    generic += ["ISBN", "Doi (identifier)", "Dune (disambiguation)", "Mercury", "PubMed"]
    works = ["1917 (2019 film)", "300 (film)", "20th Century Women", "20th century classical music", "10cc"]
    works += ["2001: A Space Odyssey", "Schindler's List", "May 1968 events in France", "3 Idiots"]
    works += ["2666", "1 in a Million", "Index of Metals (album)"]
    vocabulary = make_vocabulary(
        home,
        [(title, "Hub") for title in generic + works],
        disambiguation=["Mercury"],
        redirects=[("PMID (identifier)", "PubMed")],
    )
    assert [title for title in generic + works if vocabulary.generic[vocabulary.exact(title)]] == generic


def test_information_falls_with_degree_and_is_a_tenth_for_generic_articles(home):
    links = [(f"Film {n}", "United States") for n in range(7)] + [
        ("Film 0", "Surf music"),
        ("Film 0", "1994"),
    ]
    vocabulary = make_vocabulary(home, links)
    articles = np.array([vocabulary.exact(title) for title in ("Surf music", "United States", "1994")])
    assert vocabulary.information(articles) == pytest.approx([math.log(6), math.log(2.25), math.log(6) / 10])
