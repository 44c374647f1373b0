"""Each kind of reason is given where it is true, and the weak ones never."""

import numpy as np
import pytest
from asking import catalogue_of
from support import make_draft

from segue.domains import Item
from segue.recommender import Recommender
from segue.strategies.bridge import Bridge

NOVELS = ["Ubik", "Valis", "Emma", "Persuasion", "Dracula", "Carmilla", "Vathek"]
FILMS = ["Blade Runner", "Paycheck", "Clueless", "Nosferatu", "Vampyr", "Heat"]
LINKS = [
    *((name, "Hardcover") for name in [*NOVELS, "Heat"]),
    *((name, "Philip K. Dick") for name in ("Ubik", "Valis", "Blade Runner", "Paycheck")),
    ("Clueless", "Emma"),
    ("Nosferatu", "Carmilla"),
    *((f"Article {n}", f"Article {n + 1}") for n in range(400)),
]
FRIENDS = [
    Item(name, text="Washboards, jugs and tea chests played in cellars.")
    for name in ("The Band", "Their Friends")
]
VAMPIRES = ["Dracula", "Carmilla", "Nosferatu", "Vampyr"]


@pytest.fixture(scope="module")
def recommender(tmp_path_factory):
    def item(name):
        creator = "Jane Austen" if name in ("Emma", "Persuasion") else ""
        return Item(name, creator=creator, tags=["vampires", "gothic"] * (name in VAMPIRES))

    guide = Item("A Guide", matched=False, text="A reader's companion to Blade Runner.")
    members = {f"u{n}": ["Heat", "Vampyr"] if n % 2 else ["Paycheck", "Clueless"] for n in range(40)}
    drafts = (
        make_draft("books", {}, items=[*map(item, NOVELS), guide]),
        make_draft("films", members, items=map(item, FILMS)),
    )
    catalogue = catalogue_of(tmp_path_factory.mktemp("home"), *drafts, links=LINKS)
    return Recommender.fit(catalogue, {"bridge": Bridge()})


@pytest.mark.parametrize(
    ("like", "domain", "result", "text", "path"),
    [
        ("Emma", "films", "Clueless", "Directly linked with Emma", ["Emma", "Clueless"]),
        (
            "Carmilla",
            "films",
            "Nosferatu",
            "Directly linked with Carmilla. In common: Gothic, Vampires",
            ["Carmilla", "Nosferatu"],
        ),
        ("Emma", "books", "Persuasion", "By Jane Austen, like Emma", []),
        (
            "Ubik",
            "films",
            "Paycheck",
            "Connected with Ubik through Philip K. Dick",
            ["Ubik", "Philip K. Dick", "Paycheck"],
        ),
        ("Blade Runner", "books", "A Guide", "Its description names Blade Runner", []),
        ("A Guide", "films", "Blade Runner", "Named in the description of A Guide", []),
        ("Heat", "films", "Vampyr", "Liked by people who like Heat", []),
    ],
)
def test_the_first_reason(recommender, like, domain, result, text, path):
    (reason, *_) = recommender.explain(domain, result, [like]).reasons
    assert (reason.liked, reason.text, reason.path) == (like, text, path)


def test_a_shared_theme_is_named(recommender):
    (reason,) = recommender.explain("films", "Nosferatu", ["Dracula"]).reasons
    assert (reason.kind, reason.text) == ("theme", "In common with Dracula: Gothic, Vampires")


@pytest.mark.parametrize("like", [*NOVELS, *FILMS])
@pytest.mark.parametrize("domain", ["books", "films"])
def test_no_reason_is_false_or_goes_through_a_format(recommender, like, domain):
    vocabulary = recommender.catalogue.vocabulary
    for result in recommender.recommend(domain, [like]):
        for reason in result.reasons:
            assert "Hardcover" not in reason.text
            assert reason.kind != "community" or (like in FILMS and domain == "films")
            if reason.path:
                assert (reason.path[0], reason.path[-1]) == (like, result.name)
                stops = np.array(list(map(vocabulary.exact, reason.path)))
                assert all(map(vocabulary.linked, stops[:-1], stops[1:]))


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    """A film links to a band, whose fans like another. Horror and gothic rock go together on records."""
    graves = "The dead walk among the graves."
    films = [Item(f"Horror {n}", matched=False, tags=["horror"], text=graves) for n in range(10)]
    farces = ["Vows", "Vows Again", *(f"Farce {n}" for n in range(9))]
    films += [Item(name, matched=False, tags=["farce", "weddings"]) for name in farces]
    music = [Item(f"Goths {n}", matched=False, tags=["gothic rock"], text=graves) for n in range(20)]
    music += [*FRIENDS, *(Item(f"Other {n}") for n in range(6))]
    members = {
        f"u{n}": ["The Band", "Their Friends"] if n % 2 else [f"Other {n % 6}", "Goths 1"] for n in range(60)
    }
    members = {user: [*likes, "The Hit"] for user, likes in members.items()}
    drafts = (
        make_draft("films", {}, items=[*films, Item("Roadshow")]),
        make_draft("music", members, items=music),
    )
    links = [
        ("Roadshow", "The Band"),
        ("Their Friends", "Article 0"),
        ("The Hit", "Article 9"),
        *((f"Other {n}", "Article 1") for n in range(6)),
    ]
    catalogue = catalogue_of(tmp_path_factory.mktemp("home"), *drafts, links=[*links, *LINKS])
    return Recommender.fit(catalogue, {"bridge": Bridge()})


@pytest.mark.parametrize(
    ("like", "domain", "result", "text"),
    [
        ("Roadshow", "music", "Their Friends", "Roadshow leads to The Band, whose fans like this too"),
        ("Horror 1", "music", "Goths 0", "Gothic rock, which may suit a fan of Horror 1"),
        ("Vows", "films", "Vows Again", "Has Vows in its title"),
    ],
)
def test_where_little_is_shared(scenes, like, domain, result, text):
    assert [reason.text for reason in scenes.explain(domain, result, [like]).reasons] == [text]


def test_a_hit_is_not_explained_by_the_fans_of_something_unlike_it(scenes):
    result = scenes.explain("music", "The Hit", ["Roadshow"])
    assert (result.reasons, result.why) == ([], "Widely liked: number 1 of 29")


def test_a_theme_of_free_text_is_said_to_be_asked_for(scenes):
    assert scenes.recommend("films", about="some horror, please")[0].why == "Horror, as you asked"


@pytest.fixture(scope="module")
def words(tmp_path_factory):
    def items(name, tags, text):
        return [Item(f"{name} {n}", matched=False, tags=tags, text=text) for n in range(8)]

    films = [
        *items("Voyage", ["Sci-Fi"], "Starships cross the void."),
        *items("Crypt", ["gothic"], "Graves."),
    ]
    films += items("Fangs", ["vampire"], "Blood at night.")
    others = items("Orbit", ["science fiction"], "Starships cross the void.")
    others += [*items("Goths", ["gothic rock"], "Graves."), *items("Brass", ["swing"], "Trumpets.")]
    others += [Item("Vampire Weekend", matched=False, tags=["vampire weekend"], text="Blood at night.")]
    films += [Item("Far Stars (film)", matched=False, tags=["Sci-Fi"], text="Starships cross the void.")]
    others += [Item("Far Stars (novel)", matched=False, tags=["Sci-Fi"], text="Starships cross the void.")]
    drafts = make_draft("films", {}, items=films), make_draft("others", {}, items=others)
    catalogue = catalogue_of(tmp_path_factory.mktemp("home"), *drafts, links=LINKS)
    return Recommender.fit(catalogue, {"bridge": Bridge()})


@pytest.mark.parametrize(
    ("like", "result", "theme"),
    [("Voyage 1", "Orbit 1", "Science fiction"), ("Crypt 1", "Goths 1", "Gothic")],
)
def test_a_genre_is_shared_in_any_spelling_and_through_its_subgenres(words, like, result, theme):
    (reason,) = words.explain("others", result, [like]).reasons
    assert (reason.kind, reason.topic) == ("theme", theme)


def test_the_like_that_a_result_is_a_version_of_comes_first(words):
    result = words.explain("others", "Far Stars (novel)", {"Voyage 1": 2, "Far Stars (film)": 1})
    assert result.why == "Shares its title and its subject with Far Stars"


def test_free_text_is_no_namesake_of_a_page_that_has_no_title(home):
    tags = ["jazz", "punk"] * 8
    pages = [Item(f"https://example.org/{n}", matched=False, tags=[tag]) for n, tag in enumerate(tags)]
    catalogue = catalogue_of(home, make_draft("pages", {}, items=pages), links=LINKS)
    (result,) = Recommender.fit(catalogue, {"bridge": Bridge()}).recommend("pages", about="jazz", top=1)
    assert result.why == "Jazz, as you asked"


def test_an_item_that_is_tagged_with_its_own_name_is_not_about_those_words(words):
    (reason,) = words.explain("others", "Vampire Weekend", ["Fangs 1"]).reasons
    assert reason.kind != "theme"


def reason_between(home, like, result, *others):
    """In a catalogue where everything about war is close in meaning to both, whatever ties them."""
    text = "Soldiers march through mud and smoke."
    films = [Item(f"Front {n}", matched=False, tags=["war", "punk", "techno"], text=text) for n in range(8)]
    films += [Item(f"Farce {n}", matched=False, tags=["farce"], text="Doors slam.") for n in range(20)]
    songs = [Item(f"March {n}", matched=False, tags=["war"], text=text) for n in range(8)]
    songs += [Item(f"Waltz {n}", matched=False, tags=["waltz"], text="Couples turn.") for n in range(20)]
    ends = [
        Item(name, matched=False, **{"text": text} | end)
        for name, end in (("Ours", like), ("Theirs", result))
    ]
    drafts = (
        make_draft("films", {}, items=[*films, ends[0]]),
        make_draft("music", {}, items=[*songs, ends[1], *others]),
    )
    recommender = Recommender.fit(catalogue_of(home, *drafts, links=LINKS), {"bridge": Bridge()})
    (reason,) = recommender.explain("music", "Theirs", ["Ours"]).reasons
    return reason


@pytest.mark.parametrize(
    ("theme", "words", "is_shared"),
    [
        ("war", {"tags": ["war"]}, True),
        ("war", {"tags": ["brass"] * 9 + ["war"]}, False),
        ("war", {"text": "Soldiers march through mud and smoke in a war."}, True),
        ("war", {"text": "Soldiers march through mud and smoke for War Child."}, False),
        ("war", {"text": "soldiers, war, march, through, mud, smoke, brass"}, True),
        ("war", {"text": "soldiers, march, through, mud, smoke, brass, war"}, False),
        ("war", {"text": "brass, war, soldiers, march, mud, smoke", "tags": ["brass"] * 9 + ["war"]}, False),
        ("punk", {"tags": ["ska punk"]}, True),
        ("punk", {"tags": ["post-punk"]}, False),
        ("techno", {"tags": ["techno-thriller"]}, False),
        ("classical", {"tags": ["classical antiquity"]}, False),
        ("romance", {"tags": ["romantic comedy"]}, True),
    ],
)
def test_a_theme_is_shared_only_by_what_states_it(home, theme, words, is_shared):
    others = [Item(f"Also {n}", matched=False, tags=[theme], text="Soldiers march.") for n in range(3)]
    reason = reason_between(home, {"tags": [theme]}, words, *others)
    assert (reason.topic.lower() == theme) == is_shared


def test_a_subgenre_takes_the_place_of_its_genre(home):
    tagged = {"tags": ["ska punk", "war"]}
    others = [Item(f"Also {n}", matched=False, text="Soldiers march.", **tagged) for n in range(8)]
    assert sorted(reason_between(home, tagged, tagged, *others).topic.split(", ")) == ["Ska punk", "War"]


def test_the_name_of_an_artist_is_no_theme(home):
    tagged = {"tags": ["zorblax"]}
    others = [Item(name, matched=False, text="Soldiers march.", **tagged) for name in ("Zorblax", "Also")]
    assert reason_between(home, tagged, tagged, *others).kind != "theme"


def test_a_navigation_box_does_not_give_a_theme_to_what_has_words_of_its_own(home):
    text = "Toys and lamps come to life."
    films = [Item(f"Toys {n}", tags=["pixar"], text=text) for n in range(8)]
    films += [Item("Aladdin", text=text), *(Item(f"Farce {n}", text="Doors slam.") for n in range(20))]
    links = [("Aladdin", "Pixar"), ("Pixar", "Aladdin"), *(("Aladdin", f"Article {n}") for n in range(50))]
    links += [(f"Toys {n}", "Pixar") for n in range(8)]
    catalogue = catalogue_of(home, make_draft("films", {}, items=films), links=[*links, *LINKS])
    recommender = Recommender.fit(catalogue, {"bridge": Bridge()})
    results = (recommender.explain("films", title, ["Toys 1"]) for title in ("Toys 2", "Aladdin"))
    assert ["Pixar" in result.why for result in results] == [True, False]
