from pathlib import Path

import pytest
from support import make_vocabulary

from segue.errors import SegueError
from segue.matching import Tagger

TOPICS = [
    "Blog",
    "Video game",
    "Psychology",
    "Ambient music",
    "Björk",
    "Web 2.0",
    "Drug addict",
    "Spy",
    "Tights",
    "Iron",
    "Irony",
]
LINKS = [
    *(("Index", topic) for topic in TOPICS),
    *(("Python", meaning) for meaning in ("Python (programming language)", "Python (genus)")),
    *(("Punk", meaning) for meaning in ("Punk rock", "Punk subculture")),
    ("Python (programming language)", "Software"),
    ("Python (genus)", "Snake"),
    ("Punk rock", "Guitar"),
    *((f"Band {n}", "Metal music") for n in range(60)),
    *((f"Alloy {n}", "Metal") for n in range(150)),
    ("Index", "Happy (Pharrell Williams song)"),
    ("Index", "The"),
    ("Index", "Favorites"),
    ("Index", "List of video games"),
]


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    return make_vocabulary(home, LINKS, redirects={"Weblog": "Blog"}, disambiguation=["Python", "Punk"])


@pytest.fixture(scope="module")
def tagger(vocabulary):
    return Tagger(vocabulary)


def articles(tagger, *tags):
    return [match.article for match in tagger.match_all(tags)]


@pytest.mark.parametrize("tag", ["x", "the", "1990s", "<3", "favorites", "a" * 26, "happy", "tight", " "])
def test_tags_that_mean_no_article(tagger, tag):
    assert tagger.articles([tag]) == []


@pytest.mark.parametrize(
    ("tag", "article"),
    [
        ("bjork", "Björk"),
        ("web2.0", "Web 2.0"),
        ("#Video_Game", "Video game"),
        ("videogames", "Video game"),
        ("pyschology", "Psychology"),
        ("weblog", "Blog"),
        ("ambient", "Ambient music"),
        ("blogs", "Blog"),
        ("blogging", "Blog"),
        ("spies", "Spy"),
    ],
)
def test_tags_in_any_spelling(tagger, tag, article):
    assert articles(tagger, tag) == [article]


def test_a_tag_is_not_taken_for_the_thing_that_it_is_named_after(tagger):
    assert articles(tagger, "ironic") == ["Irony"]
    assert articles(tagger, "metal") == ["Metal music"]


def test_other_tags_settle_an_ambiguous_one(tagger):
    assert articles(tagger, "python", "software")[0] == "Python (programming language)"
    assert articles(tagger, "python", "snakes")[0] == "Python (genus)"
    assert articles(tagger, "punk", "guitar")[0] == "Punk rock"
    for others in ([], ["blog"], ["software", "snake"]):
        assert tagger.match_all(["python", *others])[0].status == "doubtful"


def test_an_item_is_the_union_of_its_tags(tagger, vocabulary):
    assert tagger.articles(["blog", "blogs", "spy", "zzz"]) == sorted(map(vocabulary.exact, ["Blog", "Spy"]))


def test_synonyms(tagger):
    if not Path("/usr/share/wordnet/index.noun").exists():
        pytest.skip("needs Debian's wordnet-base")
    match = tagger.match_all(["junkies"])[0]
    assert (match.article, match.reason) == ("Drug addict", "a synonym")


def test_without_wordnet(vocabulary, tmp_path, monkeypatch, caplog):
    with pytest.raises(SegueError, match="does not hold WordNet"):
        Tagger(vocabulary, wordnet=tmp_path)
    monkeypatch.delenv("WNSEARCHDIR", raising=False)
    monkeypatch.setattr("segue.matching.tags.wordnet._DEBIAN_FOLDER", tmp_path)
    assert articles(Tagger(vocabulary), "junkie", "blogs") == ["", "Blog"]
    assert "WordNet is absent" in caplog.text
