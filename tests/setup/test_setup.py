"""`segue setup` from end to end: the shared rating files, a real MediaWiki, and a stand-in for Wikidata."""

import hashlib
import io
import json
import zipfile

import pytest
from support import make_vocabulary
from support_dumps import tables, write_dump
from support_servers import dead_address, mediawiki

from segue.domains.store import review_domain
from segue.vocabulary import Vocabulary
from segue.vocabulary.article import describe
from segue.vocabulary.dump import import_dump

FILMS, MUSIC = "/movielens/ml-latest-small.zip", "/hetrec2011/hetrec2011-lastfm-2k.zip"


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


def archive(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as zipped:
        for name, content in files.items():
            zipped.writestr(name, content)
    return buffer.getvalue()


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
    server.files[FILMS] = archive(
        {
            "ml/movies.csv": "movieId,title,genres\n1,Pulp Fiction (1994),\n2,Heat (1995),\n3,Lost (1920),\n",
            "ml/links.csv": "movieId,imdbId,tmdbId\n1,0110912,680\n",
            "ml/ratings.csv": "userId,movieId,rating\n1,1,5\n1,2,4\n2,2,5\n2,3,1\n",
        }
    )
    return server


def articles_of(home, domain):
    return set(review_domain(home, domain, everything=True)["article"].drop_nulls()) - {""}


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
    assert outcome.err.index("Non-commercial use only") < outcome.err.index("Step 2")
    films = {"Pulp Fiction", "The Matrix", "Seven (1995 film)", "Fargo (1996 film)", "Speed (1994 film)"}
    assert articles_of(home, "films") == films
    assert articles_of(home, "music") == {"Radiohead", "Muse (band)"}
    assert articles_of(home, "books") == {"Brave New World", "The Da Vinci Code (Brown novel)"}
    assert describe(Vocabulary.open(home), "Pulp Fiction").links_to == ["Crime", "Surf rock"]
    results = cli("recommend", "music", "--like", "Radiohead", "--top", 30, "--json").json["results"]
    paths = [reason["path"] for result in results for reason in result["reasons"]]
    assert ["Radiohead", "Art rock", "Muse (band)"] in paths


def test_an_interrupted_setup_changes_nothing_and_resumes(cli, home, services):
    make_vocabulary(home, [("Old", "Older")])
    before = home.snapshot().files
    services.faults["/api.php"] = [None, None, 404]
    assert cli("setup", "--only", "films").code == 1
    assert home.snapshot().files == before

    services.requests.clear()
    assert cli("setup", "--only", "Films").code == 0
    assert {request.path for request in services.requests} == {"/api.php"}
    assert "Pulp Fiction" not in services.titles_asked()
    assert articles_of(home, "films") == {"Pulp Fiction", "Heat (1995 film)"}
    assert describe(Vocabulary.open(home), "Old").links_to == ["Older"]

    services.requests.clear()
    assert cli("setup", "--only", "films").code == 0
    assert not services.requests


def test_names_stand_in_when_wikidata_fails(cli, home, services):
    del services.files["/sparql"]
    assert "Wikidata did not answer" in cli("setup", "--only", "films").err
    assert "Pulp Fiction" in articles_of(home, "films")


def test_a_set_that_cannot_be_had_does_not_hold_back_the_others(cli, home, services):
    outcome = cli("setup", "--only", "music", "--only", "films")
    assert outcome.code == 1 and "Later, run `segue setup --only music`" in outcome.err
    assert cli("recommend", "films", "--like", "Pulp Fiction", "--json").json["results"]
    assert not list(home.folder("cache").rglob("*.part"))


def test_a_wrong_checksum_or_a_broken_archive_is_fetched_again(cli, home, services):
    services.files[f"{FILMS}.md5"] = b"0" * 32
    assert "does not match its published checksum" in cli("setup", "--only", "films").err
    del services.files[f"{FILMS}.md5"]
    whole = services.files[FILMS]
    services.files[FILMS] = whole.replace(b"Pulp", b"Gulp")
    assert "discarded" in cli("setup", "--only", "films").err
    assert not home.snapshot().files
    services.files[FILMS] = whole
    assert cli("setup", "--only", "films").code == 0


def test_the_large_movielens_set_and_a_whole_wikipedia(cli, home, services, tmp_path):
    import_dump(home, write_dump(tmp_path / "dump", tables()))
    services.files["/movielens/ml-32m.zip"] = services.files.pop(FILMS)
    assert cli("setup", "--only", "films", "--movielens", "32M").code == 0
    assert all(request.path.startswith("/movielens/ml-32m.zip") for request in services.requests)


def test_a_domain_of_the_users_own_is_not_replaced(cli, services, tmp_path):
    (tmp_path / "mine.csv").write_text("user,article\n1,Heat\n")
    assert cli("domain", "add", "films", tmp_path / "mine.csv").code == 0
    assert "domain of your own named 'films'" in cli("setup").err
    assert not services.requests


def test_fetch_finds_the_articles_for_a_domain_of_bare_titles(cli, home, services, tmp_path):
    (tmp_path / "bands.csv").write_text("title\nMALICE MIZER\nWithin The Ruins\nMuse\nNobody At All\n")
    assert cli("domain", "add", "music", "--items", tmp_path / "bands.csv").code == 0
    assert cli("vocab", "fetch").code == 0
    assert articles_of(home, "music") == {"Malice Mizer", "Within the Ruins", "Muse (band)"}


def test_with_no_network_setup_says_what_works_offline(cli, home):
    with dead_address() as url:
        outcome = cli("setup", "--grouplens-url", url)
    assert outcome.code == 1 and "Offline, `segue recommend` still works" in outcome.err
    assert not home.snapshot().files


@pytest.mark.parametrize(
    ("option", "choices"), [("--only", "books, films, music"), ("--movielens", "32m, small")]
)
def test_an_unknown_set_lists_the_choices(cli, option, choices):
    assert choices in cli("setup", option, "other").err
