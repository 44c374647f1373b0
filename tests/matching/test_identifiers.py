"""Wikidata is played by a real SPARQL engine on loopback, holding a few statements in Wikidata's shape."""

import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs

import pytest
from support import make_vocabulary

from segue.matching import Matcher, Query, fetch_identifiers, identifier
from segue.vocabulary.http import Client, NetworkError

MBID = "a74b1b7f-71a5-4011-9441-d0b5e4122711"
STATEMENTS = f"""
@prefix wd: <http://www.wikidata.org/entity/> . @prefix wdt: <http://www.wikidata.org/prop/direct/> .
wd:Q1 wdt:P345 "tt0133093" . wd:Q2 wdt:P434 "{MBID}" .
wd:Q3 wdt:P212 "978-0-441-01359-3" ; wdt:P629 wd:Q4 . wd:Q5 wdt:P957 "0-8044-2957-X" .
wd:Q6 wdt:P345 "tt0000006" . wd:Q7 wdt:P345 "tt0000006" .
"""
PAGES = {1: "The_Matrix", 2: "Radiohead", 4: "Dune_(novel)", 5: "Am%C3%A9lie", 6: "One", 7: "Other"}


@pytest.fixture
def wikidata(monkeypatch):
    """The queries that the service has been sent."""
    oxigraph = pytest.importorskip("pyoxigraph")
    store, queries = oxigraph.Store(), []
    sitelinks = "".join(
        f"<https://en.wikipedia.org/wiki/{page}> <http://schema.org/about> wd:Q{item} ;"
        " <http://schema.org/isPartOf> <https://en.wikipedia.org/> ."
        for item, page in PAGES.items()
    )
    store.load(STATEMENTS + sitelinks, oxigraph.RdfFormat.TURTLE)

    class Service(BaseHTTPRequestHandler):
        def do_POST(self):
            queries.append(
                parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["query"][0]
            )
            reply = store.query(queries[-1]).serialize(format=oxigraph.QueryResultsFormat.JSON)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(reply if self.path == "/sparql" else b"{}")

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Service) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("SEGUE_WIKIDATA_URL", f"http://127.0.0.1:{server.server_port}/sparql")
        monkeypatch.setenv("SEGUE_RATE", "1000000")
        yield queries
        server.shutdown()


@pytest.mark.parametrize(
    ("scheme", "value", "spelled"),
    [
        ("imdb", "133093", "imdb:tt0133093"),
        ("imdb", "https://www.imdb.com/title/tt10872600/?ref_=x", "imdb:tt10872600"),
        ("imdb", 'tt1" } DROP', ""),
        ("isbn", '="0441013597"', "isbn:9780441013593"),
        ("isbn", "441013597", "isbn:9780441013593"),
        ("isbn", "0-8044-2957-X", "isbn:9780804429573"),
        ("isbn", "9780441013590", ""),
        ("isbn", "0441013598", ""),
        ("isbn", "9.78044e+12", ""),
        ("isbn", '=""', ""),
        ("musicbrainz", f"https://musicbrainz.org/artist/{MBID.upper()}", f"musicbrainz:{MBID}"),
        ("wikidata", "q42", "wikidata:Q42"),
        ("unknown", "1", ""),
    ],
)
def test_identifier(scheme, value, spelled):
    assert identifier(scheme, value) == spelled


def test_ids_are_asked_once_and_then_answered_offline(home, wikidata):
    expected = {
        "imdb:tt0133093": "The Matrix",
        f"musicbrainz:{MBID}": "Radiohead",
        "isbn:9780441013593": "Dune (novel)",
        "isbn:9780804429573": "Amélie",
        "wikidata:Q2": "Radiohead",
        "imdb:tt0000006": "",  # claimed by two articles
        "imdb:tt0000009": "",
    }
    with Client() as client:
        assert fetch_identifiers(expected, home, client) == 5
        sent = len(wikidata)
        with (home.path / "identifiers" / "answers.jsonl").open("a") as cache:
            cache.write('\n{"format": 1, "langu')  # as a kill would leave it
        assert fetch_identifiers(expected, home, client) == 0
    matcher = Matcher(make_vocabulary(home, [("The Matrix", "Radiohead")]), home=home)
    assert {key: matcher.match(Query("", ids=(key,)), "film").article for key in expected} == expected
    assert len(wikidata) == sent


def test_a_reply_of_another_shape_is_a_network_error_which_setup_survives(home, wikidata):
    client = Client(addresses={"wikidata": os.environ["SEGUE_WIKIDATA_URL"] + "/other"})
    with client, pytest.raises(NetworkError, match="does not answer the query"):
        fetch_identifiers(["imdb:tt0133093"], home, client)


def test_a_spent_budget_leaves_the_later_ids_for_the_next_call(home, wikidata, caplog):
    ids = ["imdb:tt0133093", *(f"imdb:tt{number:07}" for number in range(100, 249))]
    with Client() as client:
        assert (fetch_identifiers(ids, home, client, budget=0), len(wikidata)) == (1, 1)
        assert "names stand in for 50 ids" in caplog.text
        assert (fetch_identifiers(ids, home, client, budget=0), len(wikidata)) == (0, 2)


def test_the_command_sends_ids_only_when_asked(cli, home, wikidata, tmp_path):
    make_vocabulary(home, [("The Matrix", "Cyberpunk")])
    names = tmp_path / "names.csv"
    names.write_text("name,imdbId\nMátrix reloaded or not,133093\n", "utf-8")
    command = ("match", "film", "--batch", names, "--json")
    assert cli(*command).json[0]["article"] == ""
    assert not wikidata
    assert cli(*command, "--wikidata").json[0]["article"] == "The Matrix"
    assert cli(*command).json[0]["reason"] == "imdb:tt0133093"
