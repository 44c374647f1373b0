import numpy as np
import pytest
from support import make_vocabulary

from segue.matching import Gazetteer, distance_km


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def gazetteer(folder):
    return Gazetteer.open(folder)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("lisboa", ("Lisbon", "Portugal", "")),
        ("München", ("Munich", "Germany", "")),
        ("Москва", ("Moscow", "Russia", "")),
        ("Paris", ("Paris", "France", "")),
        ("Paris, TX", ("Paris", "United States", "Texas")),
        ("London, Ontario, Canada", ("London", "Canada", "Ontario")),
        ("New York", ("New York City", "United States", "New York")),
        ("LA", ("Los Angeles", "United States", "California")),
        ("Florida", ("Florida", "United States", "Florida")),
        ("Holland", ("Netherlands", "Netherlands", "")),
        ("Lisbon, Japan", None),
        ("Scotland, Japan", None),
        ("Nowhereville", None),
        ("", None),
    ],
)
def test_find(gazetteer, text, place):
    found = gazetteer.find(text)
    assert (found and (found.name, found.country, found.region)) == place


def test_a_fix_belongs_to_its_city_and_not_to_a_district(gazetteer):
    fixes = {(38.7139, -9.1394): "Lisbon", (48.8584, 2.2945): "Paris", (38.8, -9.38): "Sintra"}
    assert {fix: gazetteer.at(*fix).name for fix in fixes} == fixes


def test_a_place_has_its_time_zone(gazetteer):
    zones = {"Lisbon": "Europe/Lisbon", "El Paso, Texas": "America/Denver", "Japan": "Asia/Tokyo"}
    assert {name: gazetteer.find(name).time_zone for name in zones} == zones


def test_fixes_that_are_nowhere(gazetteer):
    assert gazetteer.nearest([0, 90, np.nan, 95, 0], [0, 0, 0, 0, 180]).tolist() == [-1] * 5
    assert gazetteer.nearest([], []).tolist() == []


def test_many_fixes_answer_as_single_ones_do(gazetteer):
    latitudes, longitudes = np.random.default_rng(0).normal([[51], [0]], 1, (2, 300))
    towns = gazetteer.nearest(latitudes, longitudes)
    assert towns.tolist() == [
        gazetteer.nearest([a], [b])[0] for a, b in zip(latitudes, longitudes, strict=True)
    ]
    assert (towns >= 0).mean() > 0.5


def test_contains(gazetteer):
    belem_porto_badajoz = [38.69, 41.15, 38.88], [-9.22, -8.61, -6.97]
    assert gazetteer.contains(gazetteer.find("Lisbon"), *belem_porto_badajoz).tolist() == [True, False, False]
    assert gazetteer.contains(gazetteer.find("Portugal"), *belem_porto_badajoz).tolist() == [
        True,
        True,
        False,
    ]


def test_distance():
    assert distance_km([0, 0, 90], [179.5, -179.5, 7], 0, 179.5) == pytest.approx(
        [0, 111.2, 10_007.5], abs=0.1
    )


def test_a_places_article(gazetteer, home):
    links = [("Paris", "France"), ("Portland, Oregon", "Lisbon"), ("Reading", "Book"), ("Book", "Portland")]
    vocabulary = make_vocabulary(home, links, disambiguation=["Portland"])
    expected = {"Paris": "Paris", "Lisboa": "Lisbon", "Portland": "Portland, Oregon", "France": "France"}
    for name, title in expected.items():
        assert gazetteer.find(name).article(vocabulary) == vocabulary.exact(title)
    for name in ("Paris, Texas", "Reading"):
        assert gazetteer.find(name).article(vocabulary) is None


def test_a_damaged_copy_is_made_again(home):
    (home.folder("gazetteer") / "places-2.part").write_bytes(b"damaged")
    assert Gazetteer.open(home).find("Porto").country == "Portugal"
    assert [path.name for path in home.folder("gazetteer").iterdir()] == ["places-2.part"]
