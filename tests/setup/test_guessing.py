"""Rating sets on a wiki that has none of the infoboxes, where the items' titles have to be guessed."""

import hashlib
import json

import pytest
from support_servers import mediawiki
from support_setup import FILMS, MUSIC, archive, articles_of

from segue.vocabulary import Vocabulary
from segue.vocabulary.article import describe


def film(year, links=""):
    return f"{links} [[Category:{year} films]] [[Category:American films]]"


PAGES = {
    "Pulp Fiction": film(1994, "[[Surf music]] [[Crime]]"),
    "The Matrix": film(1999, "[[Cyberpunk]] [[Muse (band)|Muse]]"),
    "Seven (1995 film)": film(1995, "[[Crime]]"),
    "Fargo": "[[Fargo (1952 film)]] [[Fargo (1996 film)]] [[Fargo, North Dakota]] {{disambiguation}}",
    "Fargo (1996 film)": film(1996, "[[Crime]]"),
    "Heat": "Energy. [[Category:Thermodynamics]] [[Category:Physical quantities]] [[Category:Heat transfer]]",
    "Heat (1995 film)": film(1995, "[[Crime]]"),
    "Speed": "[[Category:Physical quantities]] [[Category:Velocity]] [[Category:Temporal rates]]",
    "Speed (1994 film)": film(1994, "[[Crime]]"),
    "Radiohead": "[[Art rock]] [[Category:English art rock groups]]",
    "Muse": "Goddesses. [[Category:Greek goddesses]] [[Category:Muses]] [[Category:Arts deities]]",
    "Muse (band)": "[[Art rock]] [[Nineteen Eighty-Four]] [[Category:English art rock groups]]",
    "Malice Mizer": "[[Art rock]] [[Category:Japanese rock music groups]]",
    "Within the Ruins": "[[Category:American metalcore musical groups]]",
    "Brave New World": "By [[Aldous Huxley]]. [[Category:1932 British novels]]",
    "The Da Vinci Code": "A franchise. [[Category:Media franchises]] [[Category:Hoaxes]] [[Category:Codes]]",
    "The Da Vinci Code (Brown novel)": "By [[Dan Brown]]. [[Category:2003 American novels]]",
    "Surf rock": "A genre.",
    "Surf music": "#REDIRECT [[Surf rock]]",
    **dict.fromkeys(["Crime", "Cyberpunk", "Art rock", "Aldous Huxley", "Dan Brown"], "Text."),
}


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    with mediawiki(tmp_path_factory.mktemp("wiki"), PAGES) as url:
        yield url


def wikidata(parameters):
    seven = {
        "value": {"value": "tt0114369"},
        "page": {"value": "https://en.wikipedia.org/wiki/Seven_(1995_film)"},
    }
    return json.dumps(
        {"results": {"bindings": [seven] if "tt0114369" in parameters["query"] else []}}
    ).encode()


@pytest.fixture
def services(server, wiki):
    """A few films. The sets' own files are in `test_the_real_rating_sets`."""
    server.wiki, server.files["/sparql"] = wiki, wikidata
    server.files["/other/clickstream/"] = b"2026-09/"
    server.files["/other/clickstream/2026-09/clickstream-enwiki-2026-09.tsv.gz"] = b"Crime\tHeat\tother\t10"
    server.files[FILMS] = archive(
        {
            "ml/movies.csv": "movieId,title,genres\n1,Pulp Fiction (1994),\n2,Heat (1995),\n3,Lost (1920),\n",
            "ml/links.csv": "movieId,imdbId,tmdbId\n1,0110912,680\n",
            "ml/ratings.csv": "userId,movieId,rating\n1,1,5\n1,2,4\n2,2,5\n2,3,1\n",
        }
    )
    return server


def test_the_real_rating_sets(cli, home, services, shared):
    data = shared / "data"
    for path, folder in ((FILMS, "movielens-small"), (MUSIC, "lastfm-2k")):
        services.files[path] = archive({f"set/{f.name}": f.read_bytes() for f in (data / folder).iterdir()})
    services.files[f"{FILMS}.md5"] = (
        f"MD5 (a.zip) = {hashlib.md5(services.files[FILMS]).hexdigest()}".encode()
    )
    services.files["/books/books.csv"] = (data / "goodbooks/books.csv").read_bytes()
    services.files["/books/ratings.csv"] = (data / "goodbooks/ratings-first-rows.csv").read_bytes()
    services.faults = {
        FILMS: ["drop"],
        MUSIC: [429],
        "/sparql": [503],
        "/api.php": [None, "maxlag", 429, "drop"],
    }

    outcome = cli("setup", "--limit", 60)
    assert outcome.code == 0, outcome.err
    assert not any(services.faults.values())
    assert outcome.err.index("Non-commercial use only") < outcome.err.index("Stage 1")
    films = {"Pulp Fiction", "The Matrix", "Seven (1995 film)", "Fargo (1996 film)", "Speed (1994 film)"}
    assert articles_of(home, "films") & PAGES.keys() == films
    assert articles_of(home, "music") & PAGES.keys() == {"Radiohead", "Muse (band)"}
    assert articles_of(home, "books") & PAGES.keys() == {"Brave New World", "The Da Vinci Code (Brown novel)"}
    assert {"Crime", "Surf rock"} < set(describe(Vocabulary.open(home), "Pulp Fiction").links_to)
    for band in ("Radiohead", "Muse (band)"):
        assert "Art rock" in describe(Vocabulary.open(home), band).links_to
    first, *_ = cli("recommend", "music", "--like", "Radiohead", "--json").json["results"]
    assert (first["article"], first["reasons"][0]["kind"]) == ("Muse (band)", "theme")


def test_names_stand_in_when_wikidata_fails(cli, home, services):
    del services.files["/sparql"]
    assert "Wikidata did not answer" in cli("setup", "--only", "films").err
    assert "Pulp Fiction" in articles_of(home, "films")


def test_fetch_finds_the_articles_for_a_domain_of_bare_titles(cli, home, services, tmp_path):
    (tmp_path / "bands.csv").write_text("title\nMALICE MIZER\nWithin The Ruins\nMuse\nNobody At All\n")
    assert cli("domain", "add", "music", "--items", tmp_path / "bands.csv").code == 0
    assert cli("vocab", "fetch").code == 0
    assert articles_of(home, "music") == {"Malice Mizer", "Within the Ruins", "Muse (band)"}
