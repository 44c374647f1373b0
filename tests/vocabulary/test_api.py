"""The API client against a real MediaWiki."""

import json
import lzma
import re
import time
from types import SimpleNamespace

import pytest
from support import make_vocabulary
from support_dumps import tables, write_dump
from support_servers import dead_address, mediawiki

from segue.vocabulary import Vocabulary
from segue.vocabulary.api import Wikipedia, cache
from segue.vocabulary.article import describe
from segue.vocabulary.dump import import_dump
from segue.vocabulary.http import Client, NetworkError

PAGES = {
    "Template:Navigation": "[[Chess]] [[Category:Filed by template]]",
    "Catan": """{{Infobox game|designer=[[Teuber]]}} A [[board_game#Kinds|game]] with [[dice&#x20;cup]]s.
        [[Red link]] [[Catan]] [[#Rules]] [[{{PAGENAME}} (film)]] [[:Category:Games]] [[Talk:Catan]]
        [[wikt:hex]] [[File:Box.png|thumb|From [[Caf%C3%A9]] ''Kosmos]] <nowiki>[[Not a link]]</nowiki>
        <math>[[Comment]]</math>
        <!-- [[Comment]] --><ref name="a/b" /> [[Trade: A History]] <ref>[[Newspaper]]</ref>
        {{Navigation}} [[category: Board_games|Sort key]]""",
    "Klaus Teuber": "He made [[Settlers of Catan]].",
    "Teuber": "#REDIRECT [[Klaus Teuber]]",
    "Settlers of Catan": "#REDIRECT [[Catan]]",
    "Settlers": "#REDIRECT [[Settlers of Catan]]",
    "Blitz": "#REDIRECT [[Chess#Time control]]",
    "Lightning": "#REDIRECT [[Blitz]]",
    "Bullet": "#REDIRECT [[Chess#Time control]]",
    "Western chess": "#REDIRECT [[Chess]]",
    "Loop": "#REDIRECT [[Pool]]",
    "Pool": "#REDIRECT [[Loop]]",
    "Broken": "#REDIRECT [[Nowhere]]",
    "Elsewhere": "#REDIRECT [[Talk:Catan]]",
    "Talk:Catan": "Talk.",
    "Go": "[[Go (game)]] or [[Chess]] {{Disambiguation}}",
    "Chess": "{{Italic disambiguation}} [[Board game]] [[Category:Abstract games]]",
    "Shogi": "[[Chess]] [[Category:Chess variants]]",
    "Category:Abstract games": "[[Category:Board games]]",
    "Category:Chess variants": "[[Category:Abstract games]]",
    "Category:Board games": "[[Category:Chess variants]]",
    **dict.fromkeys(["Board game", "Dice cup", "Café", "Trade: A History", "Newspaper", "Comment"], "Text."),
}


@pytest.fixture(scope="module")
def musicians(shared):
    with lzma.open(shared / "data/wikipedia/wikitext.jsonl.xz", "rt", encoding="utf-8") as lines:
        pages = {page["title"]: page["text"] for page in map(json.loads, lines)}
    return {title: text for title, text in pages.items() if not text.upper().startswith("#REDIRECT")}


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    with mediawiki(tmp_path_factory.mktemp("wiki"), PAGES) as url:
        yield url


@pytest.fixture
def wikipedia(home, server, wiki):
    server.wiki = wiki
    with Client() as client, Wikipedia(home, client) as wikipedia:
        yield wikipedia


def test_links_are_those_of_the_prose_with_redirects_resolved(wikipedia):
    wikipedia.fetch(["Catan"])
    catan = describe(wikipedia.save(), "Catan")
    assert catan.links_to == ["Board game", "Café", "Dice cup", "Klaus Teuber", "Trade: A History"]
    assert (catan.categories, catan.redirects) == (["Board games"], ["Settlers of Catan"])


def test_titles_lead_where_the_wiki_says(wikipedia):
    leads = {"catan": "Catan", "Settlers": "Catan", "Cafe\u0301": "Café", " klaus_Teuber": "Klaus Teuber"}
    leads["https://en.wikipedia.org/wiki/Dice_cup"] = "Dice cup"
    nowhere = [
        "Nope",
        "Loop",
        "Broken",
        "Elsewhere",
        "Talk:Catan",
        "Go|Chess",
        "x" * 300,
        "",
        "..",
        "%41",
        "\udcff",
    ]
    assert wikipedia.fetch([*leads, *nowhere]) == leads | dict.fromkeys(nowhere, "")


def test_disambiguation_pages_are_marked(wikipedia):
    wikipedia.fetch(["Go", "Chess"])
    vocabulary = wikipedia.save()
    assert [describe(vocabulary, title).disambiguation for title in ("Go", "Chess")] == [True, False]


def test_redirects_to_sections_are_known_and_outlast_later_fetches(home, wikipedia):
    wikipedia.fetch(["Lightning"])
    wikipedia.save()
    with Wikipedia(home, wikipedia.client) as later:
        later.fetch(["Catan"])
        vocabulary = later.save()
    names = describe(vocabulary, "Chess").redirects
    assert names == ["Blitz", "Bullet", "Lightning", "Western chess"]
    assert [vocabulary.leads_to_section(name) for name in names] == [True, True, True, False]


def test_passing_faults_change_nothing(wikipedia, server):
    server.faults["/api.php"] = ["maxlag", 429, None, "drop", "maxlag", 503]
    assert wikipedia.fetch(["Teuber"]) == {"Teuber": "Klaus Teuber"}
    assert len(server.requests) == 7
    assert all(request.parameters["maxlag"] == "5" for request in server.requests)


def test_a_later_run_asks_only_for_what_is_new(cli, home, wikipedia, server):
    assert cli("vocab", "fetch", "Catan", "Nope").code == 0
    server.requests.clear()
    assert cli("vocab", "fetch", "Catan", "Nope", "Shogi").code == 0
    assert server.titles_asked() == ["Shogi", "Chess"]
    assert describe(Vocabulary.open(home), "Catan").categories == ["Board games"]


def test_replies_are_asked_for_again_after_a_month(cli, wikipedia, server, monkeypatch):
    assert cli("vocab", "fetch", "Shogi").code == 0
    server.requests.clear()
    monkeypatch.setattr(cache, "time", SimpleNamespace(time=lambda: time.time() + 31 * 86_400))
    assert cli("vocab", "fetch", "Shogi").code == 0
    assert server.titles_asked() == ["Shogi", "Chess"]


def test_an_interrupted_run_keeps_the_vocabulary_and_resumes(cli, home, wikipedia, server):
    make_vocabulary(home, [("Old", "Older")])
    server.faults["/api.php"] = [None, None, 404]
    assert cli("vocab", "fetch", "Shogi").code == 1
    assert len(Vocabulary.open(home)) == 2
    server.requests.clear()
    assert cli("vocab", "fetch", "Shogi").code == 0
    assert server.titles_asked() == ["Chess"]


def test_fetching_adds_to_the_vocabulary_and_merges_renamed_articles(home, wikipedia):
    make_vocabulary(
        home,
        [("Old", "Settlers of Catan"), ("Catan", "Older")],
        categories=[("Old", "Antiques"), ("Settlers of Catan", "1995 games")],
        redirects=[("Aged", "Old"), ("Board game", "Older")],
        disambiguation=["Older", "Settlers of Catan"],
    )
    wikipedia.fetch(["Catan"])
    vocabulary = wikipedia.save()
    catan, old = describe(vocabulary, "Catan"), describe(vocabulary, "Aged")
    assert (old.links_to, old.categories) == (["Catan"], ["Antiques"])
    assert {"Older", "Board game"} < set(catan.links_to)
    assert (catan.categories, catan.disambiguation) == (["1995 games", "Board games"], False)
    assert describe(vocabulary, "Older").disambiguation
    assert wikipedia.save().info() == vocabulary.info()


def test_another_languages_vocabulary_is_not_mixed_in(cli, home, wikipedia, server, tmp_path):
    import_dump(home, write_dump(tmp_path / "dump", tables()))
    assert "language is 'de'" in cli("vocab", "fetch", "Catan").err
    assert not server.titles_asked()


@pytest.mark.parametrize(
    ("options", "articles"),
    [
        ({"depth": 0}, ["Catan"]),
        ({"depth": 1}, ["Catan", "Chess"]),
        ({"depth": 9}, ["Catan", "Chess", "Shogi"]),
        ({"depth": 9, "limit": 2}, ["Catan", "Chess"]),
    ],
)
def test_a_category_is_walked_to_a_depth_despite_cycles(wikipedia, options, articles):
    assert wikipedia.fetch_category("category:board_games", **options) == articles


def test_a_category_becomes_a_domain(cli, wikipedia):
    assert cli("vocab", "fetch", "--category", "Board games", "--category", "Filed by template").code == 0
    assert cli("vocab", "show", "Catan", "--json").json["categories"] == ["Board games", "Filed by template"]
    assert cli("domain", "add", "games", "--category", "Board games").code == 0
    assert cli("build").code == 0
    results = cli("recommend", "games", "--like", "Klaus Teuber", "--json").json["results"]
    assert results[0]["article"] == "Catan"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["Nope"], "no article named 'Nope'"),
        (["--category", "Nope"], "has no articles"),
        ([], "No domain has"),
    ],
)
def test_fetching_nothing_is_an_error(cli, home, wikipedia, arguments, cause):
    outcome = cli("vocab", "fetch", *arguments)
    assert outcome.code == 1 and cause in outcome.err
    assert "vocabulary" not in home.snapshot()


def test_a_damaged_cache_says_what_to_do(cli, home, wikipedia):
    next(home.folder("cache").iterdir()).write_bytes(b"not a database" * 100)
    assert "only a cache: delete it" in cli("vocab", "fetch", "Catan").err


def test_an_address_that_is_no_wiki_or_cannot_be_reached(cli, server):
    server.files["/api.php"] = b'{"hello": 1}'
    assert "does not answer as MediaWiki's API does" in cli("vocab", "fetch", "Catan").err
    with dead_address() as url:
        assert "Offline" in cli("vocab", "fetch", "Catan", "--api-url", url).err


def test_page_properties_and_endless_continuation(wikipedia, server):
    """Debian's MediaWiki has neither Wikibase nor Disambiguator, so this reply is written out."""
    assert wikipedia.site.language == "en"
    page = {"ns": 0, "title": "Mercury", "pageprops": {"disambiguation": "", "wikibase_item": "Q48397"}}
    server.wiki, server.files["/api.php"] = None, json.dumps({"query": {"pages": [page]}}).encode()
    wikipedia.fetch(["Mercury"])
    mercury = describe(wikipedia.save(), "Mercury")
    assert (mercury.disambiguation, mercury.wikidata) == (True, "Q48397")
    server.files["/api.php"] = b'{"query": {}, "continue": {"continue": "||"}}'
    with pytest.raises(NetworkError, match="keeps sending"):
        wikipedia.fetch(["Venus"])


def test_real_articles_arrive_whole_through_continuation(home, server, musicians, tmp_path):
    with (
        mediawiki(tmp_path, musicians, render=False) as server.wiki,
        Client() as client,
        Wikipedia(home, client) as wikipedia,
    ):
        assert wikipedia.fetch(musicians) == {title: title for title in musicians}
        vocabulary = wikipedia.write(home)
    assert any("rvcontinue" in request.parameters for request in server.requests)
    assert max(len(request.parameters.get("titles", "").split("|")) for request in server.requests) == 50
    for title, text in musicians.items():
        filed = re.findall(r"^\[\[Category:([^]|]+)", re.sub(r"(?s)<!--.*?-->", "", text), re.MULTILINE)
        assert {name.strip() for name in filed} <= set(describe(vocabulary, title).categories)
    links = describe(vocabulary, "10 Years (band)").links_to
    assert {"Knoxville, Tennessee", "Nu metal", "Post-grunge"} < set(
        links
    ) and "Blabbermouth.net" not in links
