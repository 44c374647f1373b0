"""Well-known titles are imported as each service spells them, into catalogues of the real data.

The list is model-written. `listed_as` is a pattern for the names under which a catalogue may hold the
same thing; where it is empty, that is the same letters in the same order.
"""

import csv
import io
import json
import re
import shutil
import unicodedata
from functools import partial
from pathlib import Path

import pytest
from log_exports import film_ratings, scrobbles

import segue
from segue.log import Log

DOMAINS = {"film": "films", "book": "books", "music": "music"}
with (Path(__file__).parent / "fixtures" / "known_titles.tsv").open(encoding="utf-8") as file:
    TITLES = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
# The catalogue has each of these beside the item that is left out: a translated forename, half an omnibus.
SECOND_LISTINGS = {"Fryderyk Chopin (music)", "Alice's Adventures in Wonderland"}


def table(header, rows):
    text = io.StringIO()
    csv.writer(text).writerows([header.split(","), *rows])
    return text.getvalue()


def letterboxd(films):
    return "ratings.csv", film_ratings(*((film["title"], film["year"], 4, "2024-03-05") for film in films))


def imdb(films):
    """With ids that no catalogue has, so that the titles decide."""
    rows = ((f"tt99{n:06}", 8, "2024-03-05", f["title"], "Movie", f["year"]) for n, f in enumerate(films))
    return "ratings.csv", table("Const,Your Rating,Date Rated,Title,Title Type,Year", rows)


def goodreads(books):
    rows = ((book["title"], book["creator"], 4, book["year"], "read") for book in books)
    return "library.csv", table("Title,Author,My Rating,Original Publication Year,Exclusive Shelf", rows)


def storygraph(books):
    """It gives neither a year nor a series."""
    rows = ((re.sub(r" \(.*#.*", "", book["title"]), book["creator"], "read", 4) for book in books)
    return "library.csv", table("Title,Authors,Read Status,Star Rating", rows)


def lastfm(artists):
    return "scrobbles.csv", scrobbles(*((artist["title"], "2024-03-05T20:30") for artist in artists))


def spotify(artists):
    play = {"endTime": "2024-03-05 20:30", "trackName": "Song", "msPlayed": 200_000}
    return "StreamingHistory0.json", json.dumps([play | {"artistName": one["title"]} for one in artists])


def letters(title):
    name = re.sub(r"^the |, the$", "", re.sub(r" \(.*", "", title.lower())).replace("&", "and")
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKD", name))


def listed(rows, results):
    """The results that are one of these titles, and not a film of another year or another's book."""
    by_letters, found = {}, []
    for result in results:
        by_letters.setdefault(letters(result.title), []).append(result)
    for row in rows:
        pattern = re.compile(row["listed_as"], re.IGNORECASE)
        named = (r for r in results if pattern.search(r.title) or pattern.search(r.name))
        for result in named if row["listed_as"] else by_letters.get(letters(row["title"]), ()):
            year = result.year or int((re.findall(r"\((\d{4})\b", result.name) or [0])[0])
            is_remake = row["kind"] == "film" and year and abs(year - int(row["year"])) > 1
            if not is_remake and not re.search(r"\(.*(series|franchise)\)", result.name):
                found.append((row["title"], result.name))
    return found


@pytest.fixture(scope="module")
def with_vocabulary(shared, tmp_path_factory):
    home, wikipedia = tmp_path_factory.mktemp("vocabulary"), shared / "data" / "wikipedia"
    segue.import_links(home, wikipedia / "links.parquet", categories=wikipedia / "categories.tsv")
    return home


@pytest.fixture(scope="module", params=["likes", "open", "starter"])
def real_home(request, shared, with_vocabulary, tmp_path_factory):
    folder, data = tmp_path_factory.mktemp(request.param), shared / "data"
    home = folder / "home"
    if request.param == "starter":
        return home
    shutil.copytree(with_vocabulary, home)
    sets = {name: data / "likes" / f"{name}.tsv.gz" for name in DOMAINS.values()}
    if request.param == "open":
        sets = {"films": data / "movielens-small", "music": data / "lastfm-2k", "books": folder / "books"}
        sets["books"].mkdir()
        shutil.copy(data / "goodbooks" / "books.csv", sets["books"])
        shutil.copy(data / "goodbooks" / "ratings-first-rows.csv", sets["books"] / "ratings.csv")
    for name, path in sets.items():
        segue.add_domain(home, name, path)
    segue.build(home)
    return home


@pytest.mark.parametrize(
    ("service", "kind"),
    [
        (letterboxd, "film"),
        (imdb, "film"),
        (goodreads, "book"),
        (storygraph, "book"),
        (lastfm, "music"),
        (spotify, "music"),
    ],
)
def test_none_is_recommended(real_home, write, service, kind):
    recommender, rows = segue.load(real_home), [row for row in TITLES if row["kind"] == kind]
    everything = {"domain": DOMAINS[kind], "like": ["Quentin Tarantino"], "top": 100_000, "adventure": 0}
    recommend = partial(recommender.recommend, **everything, explain=False)
    assert len(listed(rows, recommend(log=False))) > len(rows) / 4
    # Neighbouring rows may spell one title in two ways, and must not stand in for each other.
    for half, some in enumerate((rows[::2], rows[1::2])):
        person = f"{service.__name__}{half}"
        report = Log(real_home, person=person).add(write(*service(some)), recommender.catalogue)
        assert report.events > 0.95 * len(some)
        assert {name for _, name in listed(some, recommend(log=person))} <= SECOND_LISTINGS
