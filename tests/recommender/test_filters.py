"""A genre goes by what an item is, and a person or a place by links."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import make_draft, make_vocabulary

import segue
from segue import Recommender, SegueError
from segue.describing.genres import GENRES, genre_named
from segue.domains import Catalogue, Item
from segue.recommender.themes import Texts
from segue.strategies.popular import Popular

ITEMS = [
    Item("Tagged", tags=["Horror", "Sci-Fi"]),
    Item("Told", text="A 1979 science-fiction horror film about vampires."),
    Item("Filed"),
    Item("Spoof", text="A comedy with Chris Rock, set in Paris."),
    Item("Crowded", tags=["rock"] * 20 + ["jazz"]),
    Item("All That Jazz", text="All That Jazz is a rock musical."),
    Item("Memoir", text="Non-fiction about a rock band and its “jazz” years."),
    Item("Tour", tags=["paris"], text="Musical groups tour the Western Front."),
]
LINKS = [
    *[("Spoof", target) for target in ("Horror film", "Science fiction", "Paris", "Vampire", "Chris Rock")],
    *[("Crowded", target) for target in ("Jazz", "Paris")],
    *[(item.name, "Film") for item in ITEMS],
    ("Paris", "Filed"),
    ("Tour", "Gothic metal"),
    ("Tour", "Outer space"),
]


def fitted(home, items, links, **more):
    draft = make_draft("films", {"a": [item.name for item in items]}, items=items)
    return Recommender.fit(
        Catalogue.of(make_vocabulary(home, links, **more), [draft]), {"popular": Popular()}
    )


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    return fitted(
        tmp_path_factory.mktemp("home"), ITEMS, LINKS, categories=[("Filed", "British horror films")]
    )


def names(recommender, **options):
    return {result.name for result in recommender.recommend("films", strategy="popular", **options)}


@pytest.mark.parametrize(
    ("concepts", "expected"),
    [
        (["Horror", "horror", "Horror film", "Horror films"], {"Tagged", "Told", "Filed"}),
        (["Sci-Fi", "scifi", "Science fiction", "science-fiction film"], {"Tagged", "Told"}),
        (["Jazz"], {"Memoir"}),
        (["Rock", "Rock music"], {"Crowded", "All That Jazz", "Memoir"}),
        (["Vampire", "vampires"], {"Told"}),
        (["Musical"], {"All That Jazz"}),
        (["Gothic metal", "Western"], set()),
        (["Fiction"], {"Told"}),
        (["Comedies", "comedy"], {"Spoof"}),
        (["Paris", "paris"], {"Spoof", "Crowded", "Filed"}),
        (["Chris Rock", "chris rock"], {"Spoof"}),
        (["Category:British horror films"], {"Filed"}),
    ],
)
def test_what_a_name_covers(films, concepts, expected):
    for concept in concepts:
        assert names(films, require=concept) == expected, concept
        assert names(films, forbid=concept) == names(films) - expected, concept


@pytest.mark.parametrize(("option", "value"), [("forbid", "Western"), ("require", "Film")])
def test_a_filter_that_removed_nothing_says_so(films, option, value):
    answer = films.recommend("films", strategy="popular", **{option: value}).to_json()
    assert answer["notes"] == [f'The filter {option} "{value}" removed nothing.']
    assert answer["causes"] == [
        {"note": 0, "cause": "idle-filter", "facts": {"option": option, "value": value}}
    ]


def test_a_subject_that_no_words_mention_goes_by_links_and_says_so(films):
    results = films.recommend("films", strategy="popular", require="Outer space")
    assert ([result.name for result in results], results.notes[0].cause) == (["Tour"], "filter-read")


def test_with_no_words_at_all_only_a_brief_pages_own_links_count(home):
    links = [("Brief", "Free jazz"), ("Brief", "Daft Punk"), ("Long", "Jazz"), ("Jazz", "Cited")]
    links += [("Long", f"Topic {n}") for n in range(40)]
    bare = fitted(home, [Item("Brief"), Item("Long"), Item("Cited")], links)
    assert (names(bare, require="Jazz"), names(bare, require="Punk")) == ({"Brief"}, set())


@pytest.mark.parametrize(
    ("text", "first"),
    [("", "Horror"), ("sci", "Science fiction"), ("fi", "Science fiction"), ("par", "Paris")],
)
def test_the_box_offers_only_filters_that_work(films, text, first):
    offers = films.filters("films", text)
    assert offers[0].concept == first
    assert [len(names(films, require=offer.concept)) for offer in offers] == [offer.items for offer in offers]


def test_a_crowds_rare_tag_does_not_count_but_the_owners_does(home):
    crowd = b"user,item,tag\n" + b"".join(b"u%d,1,pop\n" % n for n in range(20)) + b"u0,1,jazz\nu0,2,jazz\n"
    segue.add_domain(home, "crowd", items=b"item,title\n1,Star\n2,Sax\n", tags=crowd)
    segue.add_domain(home, "owned", items=b"item,title,genres\n1,Diva,Blues\n2,Horn,\n", tags=crowd)
    segue.build(home)
    recommender = segue.load(home)

    def passing(domain, concept):
        return [result.item for result in recommender.recommend(domain, about="jazz pop", require=concept)]

    assert (passing("crowd", "Jazz"), passing("owned", "Jazz"), passing("owned", "Blues")) == (
        ["2"],
        ["2"],
        ["1"],
    )
    recommender.live.put_items("owned", [{"item": "1", "tags": ["Funk"]}])
    assert (passing("owned", "Funk"), passing("owned", "Blues")) == (["1"], [])


def test_every_genre_is_known_by_its_own_name():
    assert [genre_named(genre) for genre in GENRES] == list(GENRES)


@given(st.text(max_size=12))
def test_any_text_is_a_filter_or_a_clear_error(films, text):
    try:
        assert names(films, require=[text]).isdisjoint(names(films, forbid=[text]))
    except SegueError as error:
        assert error.cause == "unknown-filter"


@given(st.lists(st.lists(st.sampled_from(["war", "warm", "award", "wars", "é", "-"]), max_size=4)))
def test_only_whole_words_are_found(texts):
    found = Texts(" ".join(words) for words in texts).having(("war",))
    assert found.rows.tolist() == [not {"war", "wars"}.isdisjoint(words) for words in texts]
