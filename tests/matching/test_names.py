import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.matching import Query, kind_name, likely_titles, parse_name
from segue.matching.kinds import announces
from segue.matching.names import ParsedName
from segue.matching.names.people import is_same_person


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Matrix, The (1999)", ParsedName(("The Matrix",), 1999)),
        ("Dune (Dune, #1)", ParsedName(("Dune",), series="Dune")),
        ("Seven (a.k.a. Se7en) (1995)", ParsedName(("Seven", "Se7en"), 1995)),
        ("Visitors, The (Visiteurs, Les) (1993)", ParsedName(("The Visitors", "Les Visiteurs"), 1993)),
        ("Avventura, L' (1960)", ParsedName(("L'Avventura",), 1960)),
        ("Naked Gun, The: From the Files", ParsedName(("The Naked Gun: From the Files",))),
        ("Heat (1995 film)", ParsedName(("Heat",), 1995, qualifier="1995 film")),
        ("Fawlty Towers (1975-1979)", ParsedName(("Fawlty Towers",), 1975)),
        ("Abbey Road (Remastered) [Deluxe Edition]", ParsedName(("Abbey Road",))),
        ("Gilead: A Novel", ParsedName(("Gilead",))),
        ("  Dark:  Season 1: Secrets ", ParsedName(("Dark",))),
        ("(500) Days of Summer (2009)", ParsedName(("(500) Days of Summer",), 2009)),
        ("1917 (2019)", ParsedName(("1917",), 2019)),
        ("Blade Runner 2049", ParsedName(("Blade Runner 2049",))),
        ("Crosby, Stills & Nash", ParsedName(("Crosby, Stills & Nash",))),
        ("( )", ParsedName(("( )",))),
    ],
)
def test_parse_name(text, name):
    assert parse_name(text) == name


@given(st.text(" ()[],:#aThe19", max_size=30))
def test_any_name_with_a_character_keeps_a_title(text):
    assert bool(parse_name(text).title) == bool(text.strip())


@pytest.mark.parametrize(
    ("query", "kind", "titles"),
    [
        ("Heat (1995)", "movies", ["Heat (1995 film)", "Heat (film)", "Heat"]),
        ("Low", "music", ["Low (band)", "Low (musician)", "Low (singer)", "Low"]),
        (
            Query("Emma", creator="Jane Austen"),
            "book",
            ["Emma (Austen novel)", "Emma (novel)", "Emma (book)", "Emma"],
        ),
        ("risk", "board games", ["Risk (board game)", "Risk"]),
        ("", "film", []),
    ],
)
def test_likely_titles(query, kind, titles):
    assert likely_titles(query, kind) == titles


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Joel Coen, Ethan Coen", "Coen brothers", True),
        ("The Wachowskis", "Lana Wachowski", True),
        ("Brothers Grimm", "Grimm, Jacob", True),
        ("The Russo Brothers", "Joel Coen", False),
        ("Frank Herbert", "Brian Herbert", False),
    ],
)
def test_a_family_is_the_same_creator_as_its_members(one, other, same):
    assert is_same_person(one, other) == same


def test_kinds_have_one_spelling():
    spellings = ["Movies", "artists", "TV Shows", "series", "board_games", "Cities", "chess"]
    assert list(map(kind_name, spellings)) == ["film", "music", "tv", "tv", "board game", "city", "chess"]


@pytest.mark.parametrize(
    ("label", "kind", "fits"),
    [
        ("1995 films", "film", True),
        ("Films based on novels", "film", True),
        ("Films based on novels", "book", False),
        ("American novels adapted into films", "book", True),
        ("American novels adapted into films", "film", False),
        ("American film directors", "film", False),
        ("Musical groups established in 1987", "music", True),
        ("Ethnic groups in Peru", "music", False),
        ("The Sopranos", "music", False),
        ("film producer", "music", False),
        ("2004 American television series debuts", "tv", True),
        ("National parks of Chile", "national park", True),
        ("Cities in Norway", "city", True),
    ],
)
def test_a_label_announces_the_kind_of_its_head_noun(label, kind, fits):
    assert announces(label, kind) == fits


@pytest.mark.parametrize("title", ["Birdman or (The Virtue)", "Birdman: Or (The Virtue)"])
def test_a_title_does_not_end_at_or(title):
    assert parse_name(f"{title} (2014)").titles == (title,)
