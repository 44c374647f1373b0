"""The linker's rules. benchmarks/matching.py scores it on the labelled texts in mentions/."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import make_vocabulary

from segue.matching import Linker, find_names

FAMOUS = [
    "Lisbon", "London", "Michael Jordan", "J. R. R. Tolkien", "Bank of England", "Björk", "Budget",
    "Project plan", "Freddie Mercury", "Queen (band)", "Mercury (planet)", "Mercury (element)", "Victoria",
]  # fmt: skip
LINKS = [
    *((f"Page {n}", title) for title in FAMOUS for n in range(20)),
    ("Queen (band)", "Freddie Mercury"),
    ("Government budget", "Beauty queen"),
    ("Siege of Lisbon", "Treaty of Lisbon"),
    ("Page 1", "Obscure Person"),
]


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    return make_vocabulary(tmp_path_factory.mktemp("home"), LINKS)


def linked(linker, text, people=()):
    return [mention.article for mention in linker.link(text, people)]


@pytest.mark.parametrize(
    ("text", "articles"),
    [
        ("We fly from London to Lisbon, then back to London.", ["London", "Lisbon"]),
        ("Lisbon", ["Lisbon"]),
        ("Ten Things To Do In Lisbon", ["Lisbon"]),
        ("I like J.R.R. Tolkien and Bjork's records", ["J. R. R. Tolkien", "Björk"]),
        ("The Bank of England raised rates", ["Bank of England"]),
        ("We saw Queen with Freddie Mercury", ["Queen (band)", "Freddie Mercury"]),
        ("We saw the Queen", []),
        ("It is about Mercury", []),
        ("Here is the Budget and the Project Plan", []),
        ("A book by Jack London, at 4 London Road", []),
        ("A letter from Obscure Person", []),
        ("Hi Victoria, please ask Michael Jordan", []),
        ("Michael Jordan will send it", []),
        ("see Lisbon@example.org or https://example.org/Lisbon", []),
    ],
)
def test_link(vocabulary, text, articles):
    assert linked(Linker(vocabulary), text) == articles


@pytest.mark.parametrize(
    "colleague",
    ["Michael Jordan", "Jordan, Michael", "Dr. Mike B. Jordan (Sales)", "michael.jordan@example.org"],
)
def test_a_colleague_is_not_their_famous_namesake(vocabulary, colleague):
    text, linker = "I saw Michael Jordan in Lisbon", Linker(vocabulary)
    assert linked(linker, text, [colleague]) == ["Lisbon"]
    assert linked(linker, text) == ["Michael Jordan", "Lisbon"]
    linker.add_people([colleague])
    assert linked(linker, text) == ["Lisbon"]


def test_a_correspondents_first_name_is_no_place(vocabulary):
    assert linked(Linker(vocabulary, ["Victoria Okafor", "Jack London"]), "I saw Victoria in London") == [
        "London"
    ]


@given(
    st.lists(st.sampled_from([*FAMOUS, "of", "the", "'s", ".", "\n", "&"]) | st.text(max_size=5), max_size=12)
)
def test_mentions_are_distinct_and_come_from_the_text(vocabulary, words):
    text = " ".join(words)
    mentions = Linker(vocabulary).resolve(find_names(text))
    assert all(mention.text in text for mention in mentions)
    assert len({mention.number for mention in mentions}) == len(mentions)
