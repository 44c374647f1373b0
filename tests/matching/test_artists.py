import pytest
from support import make_draft, make_vocabulary

from segue.domains import Catalogue
from segue.matching import Matcher

ARTISTS = [
    "David Bowie", "Eminem", "Hans Zimmer", "Tyler, the Creator", "Earth, Wind & Fire", "Earth (band)",
    "AC/DC", "Bob Marley", "Bob Marley and the Wailers", "Hall & Oates", "Black Eyed Peas",
    "The Black Eyed Peas", "P!nk",
]  # fmt: skip


@pytest.fixture(scope="module")
def matcher(tmp_path_factory):
    links = [(title, "Music") for title in [*ARTISTS, "Blood (band)"]]
    vocabulary = make_vocabulary(tmp_path_factory.mktemp("home"), links)
    return Matcher.of(Catalogue.of(vocabulary, [make_draft("music", {"u": ARTISTS}, kind="music")]))


@pytest.mark.parametrize(
    ("name", "article"),
    [
        ("David Bowie, Queen", "David Bowie"),
        ("Eminem • Rihanna", "Eminem"),
        ("Eminem, Rihanna", "Eminem"),
        ("Eminem - Topic", "Eminem"),
        ("Hans Zimmer/Lisa Gerrard", "Hans Zimmer"),
        ("Hans Zimmer; Lisa Gerrard", "Hans Zimmer"),
        ("Tyler, The Creator, Frank Ocean", "Tyler, the Creator"),
        ("Earth, Wind & Fire", "Earth, Wind & Fire"),
        ("AC/DC", "AC/DC"),
        ("Blood, Sweat & Tears", ""),
        ("Pink", "P!nk"),
    ],
)
def test_joined_artists_count_for_the_first(matcher, name, article):
    assert matcher.match(name, "music").article == article


@pytest.mark.parametrize(
    ("name", "same"),
    [
        ("Bob Marley & The Wailers", {"Bob Marley and the Wailers", "Bob Marley"}),
        ("Black Eyed Peas", {"Black Eyed Peas", "The Black Eyed Peas"}),
        ("Daryl Hall & John Oates", {"Hall & Oates"}),
        ("Earth, Wind & Fire", {"Earth, Wind & Fire"}),
    ],
)
def test_an_artist_is_known_under_each_listing(matcher, name, same):
    assert set(map(matcher.known.name, matcher.match(name, "music").same)) == same
