import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import make_draft, make_vocabulary

from segue.domains import Catalogue, Item
from segue.matching import Matcher, Strictness

FILMS = [
    "The Matrix", "Amélie", "Dune (1984 film)", "Dune (2021 film)", "Crash (1996 film)", "Crash (2004 film)",
    "Pulp Fiction", "Trainspotting (film)", "Rocky II", "Toy Story 2", "Blade Runner",
    "2001: A Space Odyssey", "Alien (film)", "Aliens (film)", "The Godfather Part II", "12 Monkeys",
    "Dawn of the Dead",
]  # fmt: skip
MUSIC = ["Nirvana (band)", "A. R. Rahman", "The Beatles", "Guns N' Roses", "!!!", "Sigur Rós"]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    plain = [
        "Nirvana",
        "Dawn of the Dead (1978 film)",
        "Dawn of the Dead (2004 film)",
        "Pulp Fiction (1994 film)",
        "Nirvana (1997 film)",
        "Nirvana (1997 soundtrack)",
        "Dune",
        "Matrix (mathematics)",
        "Lisbon",
        "Lisbon (song)",
        "Existentialism",
        "Dune (novel)",
    ]
    links = [(title, f"About {title}") for title in [*FILMS, *MUSIC, *plain]]
    links += [("Trainspotting (film)", "Trainspotting (novel)"), ("Mercury (planet)", "Mercury (element)")]
    links += [("Dune (novel)", "Frank Herbert"), ("Trainspotting (novel)", "Irvine Welsh")]
    links += [("Rahman (name)", "Rahman (actor)"), ("Herbert Franke", "The Godfather II")]
    vocabulary = make_vocabulary(
        tmp_path_factory.mktemp("home"),
        links,
        redirects={"Fab Four": "The Beatles"},
        disambiguation=["Mercury"],
    )
    drafts = [
        make_draft("films", {"u": FILMS}, items=[Item("Blade Runner", year=1982)], kind="film"),
        make_draft("music", {"u": MUSIC}, kind="music"),
        make_draft("books", {"u": ["Trainspotting (novel)", "Unlinked Book"]}, kind="book"),
    ]
    matcher = Matcher.of(Catalogue.of(vocabulary, drafts))
    return lambda text: matcher.match(text, strictness=Strictness.FORGIVING)


@pytest.mark.parametrize(
    ("typed", "article"),
    [
        ("the matrix", "The Matrix"),
        ("MATRIX", "The Matrix"),
        ("Matrix, The (1999)", "The Matrix"),
        ("The Matrix 1999", "The Matrix"),
        ("  amelie\n", "Amélie"),
        ("Dune 1984", "Dune (1984 film)"),
        ("dune (2021)", "Dune (2021 film)"),
        ("dune book", "Dune (novel)"),
        ("Dune (novel)", "Dune (novel)"),
        ("Nirvana", "Nirvana (band)"),
        ("nirvana band", "Nirvana (band)"),
        ("Nirvana (1997)", "Nirvana (1997 film)"),
        ("Dawn of the Dead (2004)", "Dawn of the Dead (2004 film)"),
        ("Pulp Fiction (1994)", "Pulp Fiction"),
        ("https://en.wikipedia.org/wiki/Nirvana", "Nirvana"),
        ("https://en.m.wikipedia.org/wiki/Am%C3%A9lie?wprov=sfti1#Plot", "Amélie"),
        ("Pulp_Fiction", "Pulp Fiction"),
        ("Pulp Fictoin", "Pulp Fiction"),
        ("AR Rahman", "A. R. Rahman"),
        ("guns n roses", "Guns N' Roses"),
        ("beatles", "The Beatles"),
        ("fab four", "The Beatles"),
        ("sigur ros", "Sigur Rós"),
        ("!!!", "!!!"),
        ("alien", "Alien (film)"),
        ("2001 a space odyssey", "2001: A Space Odyssey"),
        ("trainspotting novel", "Trainspotting (novel)"),
        ("unlinked book", "Unlinked Book"),
        ("lisbon", "Lisbon"),
        ("existentialsm", "Existentialism"),
        ("rocky 2", "Rocky II"),
        ("godfather 2", "The Godfather Part II"),
        ("The Godfather Part Two", "The Godfather Part II"),
        ("twelve monkeys", "12 Monkeys"),
        ("Dune (Dune, #1)", "Dune (novel)"),
        ("Blade Runner (Director's Cut) (1982)", "Blade Runner"),
        ("Herbert, Frank", "Frank Herbert"),
        ("Trainspotting by Irvine Welsh", "Trainspotting (novel)"),
        ("Trainspotting - Frank Herbert", None),
        ("Rocky III", None),
        ("Toy Story 3", None),
        ("Blade Runner 2017", None),
        ("The Matrix 2999", None),
        ("", None),
    ],
)
def test_typed_titles(read, typed, article):
    assert read(typed).article == (article or "")


@pytest.mark.parametrize(
    ("typed", "choices"),
    [
        ("crash", ["Crash (1996 film)", "Crash (2004 film)"]),
        ("Rahman", ["A. R. Rahman", "Rahman (actor)", "Rahman (name)"]),
        ("Mercury", ["Mercury (element)", "Mercury (planet)"]),
    ],
)
def test_a_real_tie_lists_the_choices(read, typed, choices):
    meaning = read(typed)
    assert (meaning.article, meaning.tied, list(meaning.choices)) == ("", True, choices)


def test_a_book_and_its_film_are_no_tie_but_the_other_is_named(read):
    meaning = read("Trainspotting")
    assert {meaning.article, *meaning.choices} == {"Trainspotting (film)", "Trainspotting (novel)"}


def test_near_titles_are_offered(read):
    assert "Near titles: Pulp Fiction" in str(read("pulp fic"))
    assert read("odyssey").choices[0] == "2001: A Space Odyssey"


@given(st.text(st.characters(), max_size=30))
def test_any_text_gives_a_known_node_or_none(read, text):
    meaning = read(text)
    assert (meaning.node is None) == (meaning.article == "")


def test_every_item_with_the_typed_title_is_reported(tmp_path):
    vocabulary = make_vocabulary(tmp_path, [("The Gift (film)", "Sam Raimi"), ("Eros (film)", "Eros")])
    gifts = [Item(f"The Gift ({year})", "The Gift", matched=False, year=year) for year in (1986, 2008)]
    eros = [Item("Eros (film)", "Eros (2004)"), Item("Eros (2004)", matched=False)]
    drafts = [
        make_draft("films", {"u": ["The Gift (film)"], "v": ["The Gift (film)"]}, items=eros, kind="film"),
        make_draft("books", {}, items=gifts, kind="book"),
    ]
    catalogue = Catalogue.of(vocabulary, drafts)
    gift, eros = Matcher.of(catalogue).match_all(["The Gift", "Eros (2004)"], "", Strictness.FORGIVING)
    assert gift.tied
    assert set(map(catalogue.name, gift.same)) == {"The Gift (1986)", "The Gift (2008)", "The Gift (film)"}
    assert (eros.article, eros.choices) == ("Eros (2004)", ["Eros (film)"])  # its name means it alone
    assert set(map(catalogue.name, eros.same)) == {"Eros (2004)", "Eros (film)"}


def test_a_franchise_wins_where_its_items_would_tie(tmp_path):
    games = ["Call of Duty: Black Ops", "Call of Duty: Warzone"]
    vocabulary = make_vocabulary(tmp_path, [(game, "Call of Duty") for game in games])
    matcher = Matcher.of(Catalogue.of(vocabulary, [make_draft("games", {"u": games}, kind="game")]))
    assert matcher.match("call of duty", strictness=Strictness.FORGIVING).article == "Call of Duty"
    assert matcher.match("warzone", strictness=Strictness.FORGIVING).article == "Call of Duty: Warzone"


@pytest.mark.parametrize(
    ("name", "kind", "article"),
    [
        ("Sid Meier's Civilization VI", "game", "Civilization VI"),
        ("Civilization VI: Platinum Edition", "game", "Civilization VI"),
        ("CATAN", "board game", "Catan"),
        ("Portal", "board game", ""),
        ("The Office (U.S.)", "tv", "The Office (American TV series)"),
        ("Attack on Titan 2nd Season", "series", "Attack on Titan"),
    ],
)
def test_games_and_series_as_services_name_them(tmp_path, name, kind, article):
    games = ["Civilization VI", "Catan", "Portal (video game)"]
    series = ["The Office (American TV series)", "The Office (British TV series)", "Attack on Titan"]
    vocabulary = make_vocabulary(tmp_path, [(title, "Pastime") for title in games + series])
    catalogue = Catalogue.of(vocabulary, [make_draft("games", {"u": games}), make_draft("tv", {"u": series})])
    match = Matcher.of(catalogue).match(name, kind)
    assert (match.article, list(map(catalogue.name, match.same))) == (article, [article] if article else [])
