"""What a person already has is recognised among the items, and a namesake is not taken for it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import make_draft, make_vocabulary

from segue.domains import Catalogue, Item
from segue.errors import UnknownNameError
from segue.matching import Matcher, Query, Strictness, is_same_person


def listed(title, year=0, creator="", **more):
    """An item that matched no article."""
    return Item(title, matched=False, year=year, creator=creator, **more)


FILMS = [
    listed("Django Unchained (2012)", 2012),
    listed("Star Wars: Episode IV - A New Hope (1977)", 1977),
    listed("Star Wars: Episode V - The Empire Strikes Back (1980)", 1980),
    listed("Seven (a.k.a. Se7en) (1995)", 1995),
    listed("Amelie (Fabuleux destin d'Amélie Poulain, Le) (2001)", 2001),
    listed("Kill Bill Volume 1", 2003),
    listed("Kill Bill Volume 2", 2004),
    listed("Harry Potter and the Sorcerer's Stone (2001)", 2001),
    listed("Dead Man (1995)", 1995),
    listed("Band of Brothers (2001)", 2001),
    listed("Les Mis\N{REPLACEMENT CHARACTER}rables"),
    listed("The Professional (1994)", 1994, identifiers=["imdb:tt0110413"]),
    listed("Monty Python's Life of Brian"),
    listed("X2"),
    Item("Star Trek (film)", "Star Trek (2009)", year=2009),
    Item("King Kong (1933 film)", year=1933),
    Item("King Kong (2005 film)", year=2005),
    Item("Stalker (1979 film)"),
    Item("Dreamgirls (film)"),
    Item("Crave (film)"),
]
BOOKS = [
    Item("Alice's Adventures in Wonderland"),
    Item("Frankenstein"),
    Item("Strange Case of Dr Jekyll and Mr Hyde"),
    Item("The Colour of Magic"),
    listed("Twilight (The Mediator, #6)", 2005, "Meg Cabot"),
    listed("Twilight (Twilight, #1)", 2005, "Stephenie Meyer"),
    listed("Dune (Dune, #1)", 1965, "Frank Herbert"),
    listed("Huckleberry Finn", 1884, "Mark Twain"),
    listed("The Adventures of Huckleberry Finn", 1884, "Twain, Mark"),
    listed("Huckleberry Finn Among the Indians", 1889, "Mark Twain"),
    Item("Eros [1]", "Eros", matched=False, creator="Ann Lee"),
    Item("Eros [2]", "Eros", matched=False, creator="Bo Chan"),
    listed("Northern Lights", 1995, "Philip Pullman", aliases=["The Golden Compass"]),
]
LINKS = [
    *((item.article, "Cinema") for item in FILMS if item.matched),
    ("Alice's Adventures in Wonderland", "Lewis Carroll"),
    ("Frankenstein", "Mary Shelley"),
    ("Strange Case of Dr Jekyll and Mr Hyde", "Robert Louis Stevenson"),
    ("The Colour of Magic", "Terry Pratchett"),
    ("1984 (play)", "George Orwell"),
    ("Nineteen Eighty-Four", "George Orwell"),
    ("Ghosts (play)", "Henrik Ibsen"),
    ("The Charlatans (American band)", "San Francisco"),
    *((f"Festival {n}", "The Charlatans (English band)") for n in range(5)),
    *(
        ("Index", title)
        for title in (
            "Star Wars (film)",
            "Star Trek (2009)",
            "The Golden Road (1913 novel)",
            "The Gift (essay)",
            "Smash (Russian band)",
            "White Noise (band)",
            "3 (TV series)",
            "Dune (1984 film)",
            "Dune (2021 film)",
            "Wonder Woman (film)",
        )
    ),
]


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    categories = [("Nineteen Eighty-Four", "1949 British novels")]
    vocabulary = make_vocabulary(tmp_path_factory.mktemp("home"), LINKS, categories=categories)
    films = make_draft("films", {}, items=FILMS, kind="film")
    return Catalogue.of(vocabulary, [films, make_draft("books", {}, items=BOOKS, kind="book")])


@pytest.fixture(scope="module")
def matcher(catalogue):
    return Matcher.of(catalogue)


@pytest.mark.parametrize(
    ("query", "kind", "item"),
    [
        (Query("Django Unchained", 2012), "film", "Django Unchained (2012)"),
        (Query("Star Wars", 1977), "film", "Star Wars: Episode IV - A New Hope (1977)"),
        (Query("The Empire Strikes Back"), "film", "Star Wars: Episode V - The Empire Strikes Back (1980)"),
        (Query("Se7en", 1995), "film", "Seven (a.k.a. Se7en) (1995)"),
        (Query("Amélie", 2001), "film", "Amelie (Fabuleux destin d'Amélie Poulain, Le) (2001)"),
        (Query("Kill Bill: Vol. 2", 2004), "film", "Kill Bill Volume 2"),
        (Query("Harry Potter and the Philosopher's Stone", 2001), "film", FILMS[7].article),
        (Query("Les Misérables", 2012), "film", FILMS[10].article),
        (Query("Léon", ids=("imdb:tt0110413",)), "film", "The Professional (1994)"),
        (Query("Sieben", 1995, alias="Se7en"), "film", "Seven (a.k.a. Se7en) (1995)"),
        (Query("King Kong", 2005), "film", "King Kong (2005 film)"),
        (Query("King Kong", latest=1999), "film", "King Kong (1933 film)"),
        (Query("Life of Brian", 1979), "film", "Monty Python's Life of Brian"),
        (Query("X2: X-Men United", 2003), "film", "X2"),
        (Query("Band of Brothers", 2001), "tv", "Band of Brothers (2001)"),
        (Query("Alice in Wonderland", 1865, "Lewis Carroll"), "book", "Alice's Adventures in Wonderland"),
        (Query("Frankenstein: The 1818 Text", 1818, "Mary Wollstonecraft Shelley"), "book", "Frankenstein"),
        (Query("Dr. Jekyll and Mr. Hyde", 1886, "Robert Louis Stevenson"), "book", BOOKS[2].article),
        (Query("The Color of Magic (Discworld, #1)", 1983, "Terry Pratchett"), "book", "The Colour of Magic"),
        (Query("Twilight", 2005, "Meyer, Stephenie"), "book", "Twilight (Twilight, #1)"),
        (Query("The Golden Compass (His Dark Materials, #1)"), "book", "Northern Lights"),
        (Query("Dead Man Walking", 1995), "film", None),
        (Query("Kill Bill: Vol. 3", 2004), "film", None),
        (Query("King Kong", 1976), "film", None),
        (Query("Dune Messiah", 1969, "Frank Herbert"), "book", None),
        (Query("Dune", creator="Someone Else"), "book", None),
        (Query("Frankenstein", 1931), "film", None),
    ],
    ids=lambda value: getattr(value, "name", None),
)
def test_an_item_is_recognised_with_or_without_an_article(catalogue, matcher, query, kind, item):
    assert [catalogue.name(node) for node in matcher.match(query, kind).same] == ([item] if item else [])


@pytest.mark.parametrize(
    ("query", "kind", "article"),
    [
        (Query("1984", 1949, "George Orwell"), "book", "Nineteen Eighty-Four"),
        (Query("Ghosts", 1986, "Paul Auster"), "book", ""),
        (Query("The Golden Road: How Ancient India Transformed the World", 2024), "book", ""),
        (Query("The Gift", creator="Cecelia Ahern"), "book", ""),
        (Query("Smash (ESP)"), "music", ""),
        (Query("The Charlatans"), "music", ""),
        (Query("White Noise with Black Screen"), "music", ""),
        (Query("3%"), "tv", ""),
        (Query("Dune", latest=2019), "film", "Dune (1984 film)"),
        (Query("Dune", latest=1980), "film", ""),
        (Query("Wonder Woman 1984"), "film", ""),
    ],
    ids=lambda value: getattr(value, "name", None),
)
def test_contrary_evidence_outweighs_an_equal_name(matcher, query, kind, article):
    assert matcher.match(query, kind).article == article


def test_another_edition_is_the_same_book_and_a_sequel_is_not(catalogue, matcher):
    same = matcher.match(Query("Huckleberry Finn", 1884, "Mark Twain"), "book").same
    assert list(map(catalogue.name, same)) == ["Huckleberry Finn", "The Adventures of Huckleberry Finn"]


def test_what_a_domain_prints_can_be_typed_back(catalogue, matcher):
    for strictness in Strictness:
        assert matcher.match("Star Trek (2009)", "", strictness).same == (
            catalogue.exact("Star Trek (film)"),
        )


def test_items_with_one_title_are_a_tie(matcher):
    match = matcher.match("Eros", "", Strictness.FORGIVING)
    assert (match.tied, sorted(match.candidates), len(match.same)) == (True, ["Eros [1]", "Eros [2]"], 2)


def test_a_tie_is_asked_about_and_may_be_either(catalogue, matcher):
    match = matcher.match("King Kong", "", Strictness.FORGIVING)
    assert match.tied
    assert sorted(map(catalogue.name, match.same)) == ["King Kong (1933 film)", "King Kong (2005 film)"]


@pytest.mark.parametrize("text", ["Taken", "Mean Girls", "Brave", "Up"])
def test_an_unknown_title_is_not_turned_into_a_known_one(matcher, text):
    match = matcher.match(text, "", Strictness.FORGIVING)
    assert (match.status, match.same) == ("none", ())


def test_each_strictness_reads_more_than_the_last(matcher):
    texts = ["Stalker (1979 film)", "stalker 1979", "Stalkre"]
    read = [
        [bool(matcher.match(text, "", strictness).article) for text in texts] for strictness in Strictness
    ]
    assert read == [[True, False, False], [True, True, False], [True, True, True]]


def test_a_required_title_fails_with_near_ones(matcher):
    with pytest.raises(UnknownNameError, match=r"Near titles: Stalker \(1979 film\)") as caught:
        matcher.require("Stalkre")
    assert caught.value.cause == "unknown-title"


def test_people_are_compared_by_initial_and_surname():
    assert is_same_person("Herbert, F.", "Frank Herbert, Brian Herbert")
    assert is_same_person("Kurt Vonnegut Jr.", "Kurt Vonnegut")
    assert not is_same_person("Frank Herbert", "Brian Herbert")


TITLES = st.sampled_from([item.article for item in FILMS + BOOKS])


@given(st.text(max_size=20) | TITLES | st.builds("{} {}".format, TITLES, st.text("():, 19by", max_size=6)))
def test_any_text_gives_a_consistent_match(catalogue, matcher, text):
    for strictness in Strictness:
        for kind in ("", "film", "music"):
            match = matcher.match(text, kind, strictness)
            assert match.text == text
            assert (match.status == "matched") == bool(match.article) == (match.node is not None)
            assert catalogue.is_item[list(match.same)].all()
