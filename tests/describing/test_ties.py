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
    *((f"Article {n}", f"Article {n + 1}") for n in range(400)),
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
    assert reason.kind == "theme" and reason.topic in ("Vampires", "Gothic")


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
    music += [Item("The Band"), Item("Their Friends"), *(Item(f"Other {n}") for n in range(6))]
    members = {
        f"u{n}": ["The Band", "Their Friends"] if n % 2 else [f"Other {n % 6}", "Goths 1"] for n in range(60)
    }
    drafts = (
        make_draft("films", {}, items=[*films, Item("Roadshow")]),
        make_draft("music", members, items=music),
    )
    links = [
        ("Roadshow", "The Band"),
        ("Their Friends", "Article 0"),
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


def test_a_hit_is_not_explained_by_the_fans_of_something_unlike_it(home):
    members = {f"u{n}": ["The Hit", f"Other {n % 6}"] for n in range(60)}
    members |= {f"fan{n}": ["The Band", "The Hit", "Their Friends"] for n in range(30)}
    members |= {f"loner{n}": [f"Other {n % 6}", f"Other {(n + 1) % 6}"] for n in range(200)}
    links = [("Roadshow", "The Band"), ("Their Friends", "Article 0"), ("The Hit", "Article 9"), *LINKS]
    drafts = make_draft("films", {}, items=["Roadshow"]), make_draft("music", members)
    recommender = Recommender.fit(catalogue_of(home, *drafts, links=links), {"bridge": Bridge()})
    results = (recommender.explain("music", title, ["Roadshow"]) for title in ("Their Friends", "The Hit"))
    assert [[reason.kind for reason in result.reasons] for result in results] == [["fans"], ["loose"]]
