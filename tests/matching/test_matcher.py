import subprocess
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import make_draft, make_vocabulary

from segue.domains import Catalogue, Item
from segue.matching import Known, Matcher, Query
from segue.vocabulary import Vocabulary

CATEGORIES = {
    "The Matrix": ["1999 films"],
    "The Matrix (soundtrack)": ["1999 soundtrack albums"],
    "Dune": ["Landforms", "Sand", "Deserts"],
    "Dune (novel)": ["1965 American novels", "American novels adapted into films"],
    "Dune (1984 film)": ["1984 films", "Films based on novels"],
    "Dune (2021 film)": ["2021 films"],
    "Ghostbusters": ["1984 films"],
    "Ghostbusters (2016 film)": ["2016 films"],
    "Alien (film)": ["1979 films"],
    "Les Visiteurs": ["1993 films"],
    "Rocky II": ["1979 films"],
    "Malcolm X": ["1925 births", "American Muslims"],
    "Freakonomics": ["2005 non-fiction books"],
    "Nirvana": ["Buddhist concepts", "Salvation", "Sanskrit words"],
    "Nirvana (band)": ["American grunge musical groups"],
    "Nirvana (British band)": ["British rock groups"],
    "Kesha": ["American pop singers", "1987 births", "Living people"],
    "Miles Davis": ["American jazz trumpeters"],
    "The Office (American TV series)": ["2005 American television series debuts"],
    "The Office (British TV series)": ["2001 British television series debuts"],
    "Catan": ["Board games introduced in 1995"],
    "Some Author": ["1950 births", "English novelists"],
}
LINKS = [
    ("Dune (novel)", "Frank Herbert"),
    ("Freakonomics", "Steven Levitt"),
    ("Nirvana (band)", "Grunge"),
    ("Nirvana (British band)", "London"),
    ("Crash (Ballard novel)", "London"),
    ("The Idiot (novel)", "Fyodor Dostoevsky"),
    ("Mercury", "Mercury (planet)"),
    ("Mercury", "Mercury (element)"),
    ("Dune (1984 film)", "David Lynch"),
]
REDIRECTS = {"Ghost Busters": "Ghostbusters", "Kurt's band": "Nirvana (band)", "Minor Work": "Some Author"}


@pytest.fixture(scope="module")
def matcher(tmp_path_factory):
    categories = [(article, name) for article, names in CATEGORIES.items() for name in names]
    home = tmp_path_factory.mktemp("home")
    return Matcher(
        make_vocabulary(home, LINKS, categories=categories, redirects=REDIRECTS, disambiguation=["Mercury"])
    )


@pytest.mark.parametrize(
    ("query", "kind", "article"),
    [
        ("Matrix, The (1999)", "film", "The Matrix"),
        ("matrix", "Movies", "The Matrix"),
        ("The Matrix", "album", "The Matrix (soundtrack)"),
        ("Dune (Dune, #1)", "book", "Dune (novel)"),
        (Query("Dune", 2005, "Herbert, Frank"), "book", "Dune (novel)"),
        (Query("Dune", 1985), "film", "Dune (1984 film)"),
        (Query("Dune", creator="David Lynch"), "film", "Dune (1984 film)"),
        ("Dune (2021 film)", "film", "Dune (2021 film)"),
        ("Ghostbusters", "film", "Ghostbusters"),
        ("Ghostbusters (2016)", "film", "Ghostbusters (2016 film)"),
        ("Visitors, The (Visiteurs, Les) (1993)", "film", "Les Visiteurs"),
        ("Rocky 2", "film", "Rocky II"),
        ("Freakonomics: A Rogue Economist Explores Everything", "book", "Freakonomics"),
        (Query("The Idiot", creator="Fyodor Dostoyevsky"), "book", "The Idiot (novel)"),
        (Query("Crash", creator="J.G. Ballard"), "book", "Crash (Ballard novel)"),
        ("NIRVANA", "music", "Nirvana (band)"),
        ("Nirvana (UK)", "music", "Nirvana (British band)"),
        ("Kurt's Band", "music", "Nirvana (band)"),
        ("Ke$ha", "music", "Kesha"),
        ("Kesha feat. Someone", "music", "Kesha"),
        ("Miles Davis Quintet", "music", "Miles Davis"),
        ("The Office (U.S.)", "tv", "The Office (American TV series)"),
        ("Catan", "board games", "Catan"),
        ("http://dbpedia.org/resource/Dune_%2528novel%2529", "film", "Dune (novel)"),
        (Query("Anything", article="Ghost_Busters"), "film", "Ghostbusters"),
    ],
)
def test_matches(matcher, query, kind, article):
    match = matcher.match(query, kind)
    assert (match.status, match.article, match.node) == (
        "matched",
        article,
        matcher.vocabulary.exact(article),
    )


@pytest.mark.parametrize(
    ("query", "kind"),
    [
        ("Malcolm X (1992)", "film"),
        ("The Matrix (1950)", "film"),
        ("The Matrix", "book"),
        ("Alien: Covenant", "film"),
        ("Alien: Covenant (2017)", "film"),
        ("Rocky III", "film"),
        ("Dune", "music"),
        ("Mercury", "music"),
        ("Minor Work", "book"),
        (Query("Crash", creator="Jerry Spinelli"), "book"),
        (Query("Dune", creator="Somebody Else"), "book"),
        (Query("Anything", article="Mercury"), "film"),
        ("", "film"),
        ("Dune" + " (x)" * 10_000, "book"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_wrong_match_is_worse_than_none(matcher, query, kind):
    match = matcher.match(query, kind)
    assert (match.article, match.node) == ("", None)
    assert match.status != "matched" and match.reason


def test_a_close_call_lists_the_candidates(matcher):
    match = matcher.match("The Office", "tv")
    assert (match.status, match.reason) == ("doubtful", "several articles fit")
    assert sorted(match.candidates) == ["The Office (American TV series)", "The Office (British TV series)"]


def test_a_given_article_is_kept_though_the_vocabulary_lacks_it(matcher):
    match = matcher.match(Query("x", article="https://en.wikipedia.org/wiki/New_Film"), "film")
    assert (match.status, match.article, match.node) == ("matched", "New Film", None)


@given(st.lists(st.sampled_from([*CATEGORIES, *REDIRECTS]) | st.text(max_size=12), max_size=8))
def test_a_batch_answers_as_single_queries_do(matcher, names):
    assert matcher.match_all(names, "film") == [matcher.match(name, "film") for name in names]


def test_known_items_stand_in_for_categories(home):
    vocabulary = make_vocabulary(home, [("Jaws", "Sea"), ("Emma", "Jane Austen")])
    films = make_draft("films", {}, items=[Item("Jaws", year=1975)], kind="film")
    books = make_draft("books", {}, items=[Item("Emma", year=1815, creator="Jane Austen")], kind="book")
    matcher = Matcher(vocabulary, Known.of(Catalogue.of(vocabulary, [films, books])))
    assert matcher.match("Sea", "film").status == "doubtful"
    assert matcher.match("Jaws (1975)", "film").article == "Jaws"
    assert matcher.match("Jaws (2010)", "film").article == ""
    assert matcher.match(Query("Emma", creator="Kaoru Mori"), "book").article == ""
    assert matcher.match("Emma", "film").status == "none"


def test_a_name_is_enough_in_a_small_table_of_links_alone(home):
    links = [("Lagaan", "A. R. Rahman"), ("Heat", "Heat (1995 film)"), ("Mercury (planet)", "Sun")]
    matcher = Matcher(make_vocabulary(home, links))
    films = matcher.match_all(["lagaan (2001)", "Heat", "Mercury", Query("Lagaan", creator="Other")], "film")
    assert [match.article for match in films] == ["Lagaan", "Heat (1995 film)", "", ""]
    assert matcher.match("A.R. Rahman", "music").article == "A. R. Rahman"


def test_a_name_is_not_enough_where_categories_could_have_told(home):
    vocabulary = make_vocabulary(home, [("Lagaan", "India")], categories=[("Lagaan", "2001 films")])
    assert Matcher(vocabulary).match("India", "film").status == "doubtful"


def test_signposts_change_no_look_up(matcher, monkeypatch):
    monkeypatch.setattr("segue.vocabulary.names._SKIP_KEYS", 7)
    index = matcher.vocabulary.names
    with_skip_keys = index.with_skip_keys()
    for name in ["", "zzz", *index.keys, *(key + "a" for key in index.keys)]:
        assert with_skip_keys.named(name) == index.named(name)


def test_links_show_the_kind_of_an_article_with_no_label(home):
    links = [(f"Act {n} (band)", target) for n in range(40) for target in ("Indie rock", "Guitar")]
    links += [(f"Stream {n} (river)", target) for n in range(40) for target in ("Water", "Fish")]
    links += [("Wilco", "Indie rock"), ("Wilco", "Guitar"), ("Blue Nile", "Water"), ("Blue Nile", "Fish")]
    matches = Matcher(make_vocabulary(home, links)).match_all(["Wilco", "Blue Nile"], "music")
    assert [match.article for match in matches] == ["Wilco", ""]


@pytest.mark.parametrize(
    ("name", "articles", "meant"),
    [
        ("Hunger", ["Hunger (novel)"], "Hunger (novel)"),
        ("Hunger", ["Hunger (el-Bisatie novel)"], ""),
        ("Star Wars", ["Star Wars (manga)"], ""),
        ("Nightfall", ["Night Fall (novel)"], ""),
        ("War & Peace", ["War and Peace (novel)"], "War and Peace (novel)"),
        ("The Tale of Genji", ["The Tale Of Genji"], "The Tale Of Genji"),
        ("Book of Days", ["Book Of Days (novel)", *["Book of Days (novel)"] * 3], "Book of Days (novel)"),
    ],
)
def test_a_bare_title_is_a_book_only_if_nothing_hints_at_another(home, name, articles, meant):
    links = [(f"Page {number}", article) for number, article in enumerate(articles)]
    vocabulary = make_vocabulary(home, links, categories=[("Page 0", "Maps")])
    assert Matcher(vocabulary).match(name, "book").article == meant


def test_a_stray_spelling_does_not_stand_in_for_an_article_of_another_kind(home):
    links = [("Gossip", "Ann Of The Isles"), *((f"Film {n}", "Ann of the Isles") for n in range(3))]
    vocabulary = make_vocabulary(home, links, categories=[("Ann of the Isles", "1970 births")])
    assert not Matcher(vocabulary).match("Ann of the Isles", "book").article


def test_qualifiers_are_stored_by_their_nouns_and_found_again_where_they_are_not(home):
    nouns = {"Heat (1995 American film)": "film", "Dark (German TV series)": "TV series", "Up": ""}
    stored = make_vocabulary(home, [(title, "Page") for title in nouns])
    older = Vocabulary(stored.part)
    older.part = SimpleNamespace(arrays={})
    for vocabulary in (stored, older):
        names, numbers = vocabulary.qualifiers
        assert {title: names[numbers[vocabulary.exact(title)]] for title in nouns} == nouns


def test_matching_loads_nothing_heavy():
    code = "import sys; from segue.matching import *; print({'polars', 'scipy', 'httpx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_pages_that_link_to_a_bare_title_show_its_kind(home):
    links = [("Ann Author", f"Story {n} (novel)") for n in range(8)] + [("Ann Author", "Copper Sun")]
    links += [("Atlas", f"Stream {n} (river)") for n in range(8)] + [("Atlas", "Blue Nile")]
    vocabulary = make_vocabulary(home, links, categories=[("Atlas", "Maps")])
    matches = Matcher(vocabulary).match_all(["Copper Sun", "Blue Nile"], "book")
    assert [match.article for match in matches] == ["Copper Sun", ""]


def test_a_date_is_no_work_and_a_dated_other_title_beats_an_undated_namesake(tmp_path):
    links = [(title, "Nineteen Eighty-Four") for title in ("1984", "1984 (Studio One)")]
    links += [("List of Our Dreams", "1984"), ("Nineteen Eighty-Four (film)", "John Hurt")]
    categories = [("Nineteen Eighty-Four (film)", "1984 films")]
    matcher = Matcher(make_vocabulary(tmp_path, links, categories=categories))
    match = matcher.match(Query("1984 (Nineteen Eighty-Four) (1984)"), "film")
    assert match.article == "Nineteen Eighty-Four (film)"
    assert "1984" not in match.candidates
    assert matcher.match(Query("List of Our Dreams"), "film").status == "none"
