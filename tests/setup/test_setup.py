"""`segue setup` from end to end: a real MediaWiki with infoboxes, and a small clickstream and rating sets."""

import errno
import io
import json
import tarfile

import pytest
import zstandard
from support_dumps import tables, write_dump
from support_servers import dead_address, mediawiki
from support_setup import FILMS, MONTH, MUSIC, archive, articles_of, leads_asked, month, work

import segue
from segue.domains.store import add_domain, list_domains
from segue.setup import Recipe, listenbrainz, plan_setup, publishing, run_setup, set_up
from segue.vocabulary import Vocabulary
from segue.vocabulary.article import describe
from segue.vocabulary.dump import import_dump
from segue.vocabulary.http import Client

PAGES = {
    **{f"Template:Infobox {name}": "Box" for name in ("film", "musical artist", "book", "television")},
    **{f"Template:Infobox {name}": "Box" for name in ("video game", "podcast")},
    "Template:Infobox Podcast": "#REDIRECT [[Template:Infobox podcast]]",
    "Oppenheimer (film)": work(
        "film",
        "2023 film by Christopher Nolan",
        "'''''Oppenheimer''''' is a thriller<ref>[[Variety]]</ref> on [[Atom bomb|the bomb]].",
        "|director=[[Christopher Nolan]]",
    ),
    "Oppy": "#REDIRECT [[Oppenheimer (film)]]",
    "Atom bomb": "#REDIRECT [[Nuclear weapon]]",
    **dict.fromkeys(["Nuclear weapon", "Christopher Nolan", "Los Angeles"], "Text."),
    "Heat (1995 film)": work("film", "1995 film by Michael Mann", "Robbers in [[Los Angeles]]."),
    "Heat (1986 film)": work("film", "1986 film by Dick Richards", "A bodyguard."),
    "Pulp Fiction": work("film", "1994 film by Quentin Tarantino", "Crime in [[Los Angeles]]."),
    "Rebecca (novel)": work("book", "1938 novel by Daphne du Maurier", "{{Infobox film}} A house."),
    "Billie Eilish": work(
        "musical artist", "American singer", "From [[Los Angeles]].", "|genre=[[Pop]], emo"
    ),
    "Johnny Depp": work("musical artist", "American actor and musician", "An actor."),
    "Severance (TV series)": work("television", "American television series", "An office."),
    "Hades (video game)": work("video game", "2020 video game", "A [[roguelike]]."),
    "Serial (podcast)": work("podcast", "American podcast", "[[Los Angeles]] [[Category:Crime shows]]"),
    "S-Town": work("podcast", "American podcast", "[[Los Angeles]] [[Category:Southern shows]]"),
    "Category:Southern shows": "[[Category:Crime shows]]",
}
VIEWS = {
    "Johnny_Depp": 9000,
    "Rebecca_(novel)": 8000,
    "Oppenheimer_(film)": 5000,
    "Heat_(1995_film)": 900,
    "Pulp_Fiction": 800,
    "Billie_Eilish": 700,
    "Heat_(1986_film)": 20,
    "S-Town": 10,
    "1984": 10,
}


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    with mediawiki(tmp_path_factory.mktemp("wiki"), PAGES) as url:
        yield url


@pytest.fixture
def services(server, wiki):
    server.wiki = wiki
    server.files |= {
        "/sparql": b'{"results": {"bindings": []}}',
        "/other/clickstream/": b'<a href="2026-09/">2026-09/</a> <a href="2026-10/">2026-10/</a>',
        MONTH: month(VIEWS),
        FILMS: archive(
            {
                "ml/movies.csv": "movieId,title\n1,Pulp Fiction (1994)\n2,Heat (1995)\n3,Lost (1920)\n",
                "ml/links.csv": "movieId,imdbId,tmdbId\n1,0110912,680\n",
                "ml/ratings.csv": "userId,movieId,rating\n1,1,5\n1,2,4\n2,2,5\n2,3,1\n",
            }
        ),
        MUSIC: archive(
            {
                "artists.dat": "id\tname\n1\tRadiohead\n",
                "user_artists.dat": "userID\tartistID\tweight\n1\t1\t90\n",
            }
        ),
        "/books/books.csv": b"book_id,title,authors\n1,Rebecca,Daphne du Maurier\n",
        "/books/ratings.csv": b"user_id,book_id,rating\n1,1,5\n",
    }
    return server


def ratings(home):
    return {domain.name: domain.about.ratings for domain in list_domains(home)}


def test_five_domains_of_today(cli, home, services):
    services.faults = {MONTH: ["drop"], MUSIC: [429], "/api.php": [None, None, "maxlag", 503]}
    outcome = cli("setup", "--limit", 2)
    assert outcome.code == 0, outcome.err
    assert outcome.err.index("Non-commercial use only") < outcome.err.index("Stage 1")
    assert ratings(home) == {"films": 4, "music": 1, "books": 1, "tv": 0, "games": 0}
    assert articles_of(home, "music") == {"Billie Eilish", "Radiohead"}
    assert articles_of(home, "tv") == {"Severance (TV series)", "The Wire"}

    recommender = segue.load(home)
    results = recommender.recommend("films", ["Billie Eilish"])
    assert sorted((result.article, result.item) for result in results if result.item != "3") == [
        ("Amélie", "Amélie"),
        ("Heat (1995 film)", "2"),
        ("Oppenheimer (film)", "Oppenheimer (film)"),
        ("Pulp Fiction", "1"),
    ]
    new = next(result for result in results if result.article == "Oppenheimer (film)")
    assert (new.year, new.creator) == (2023, "Christopher Nolan")
    typed = ["Heat 1986", "oppy", "Skyrim", "1984"]
    assert [meaning.article for meaning in recommender.recommend("music", typed).meanings] == [
        "Heat (1986 film)",
        "Oppenheimer (film)",
        "The Elder Scrolls V: Skyrim",
        "Nineteen Eighty-Four",
    ]

    vocabulary = Vocabulary.open(home)
    article = describe(vocabulary, "Oppenheimer (film)")
    assert (article.text, article.views) == ("Oppenheimer is a thriller on the bomb.", 5000)
    assert article.links_to == ["Christopher Nolan", "Nuclear weapon"]
    assert describe(vocabulary, "Pulp Fiction").links_to == ["Los Angeles"]  # and none that a model wrote
    assert describe(vocabulary, "1984").article == "1984"
    kinds = [vocabulary.kinds(vocabulary.find(title)) for title in ("Rebecca (novel)", "Johnny Depp", "1984")]
    assert kinds == [["book"], ["music"], []]
    assert "Heat (1986 film)" not in leads_asked(services)

    services.requests.clear()
    assert cli("setup", "--limit", 2).code == 0
    assert not services.requests
    assert [plan_setup(home, refresh=again).recipes[0].size for again in (True, False)] == [2, 10_000]


def test_the_starters_other_domains_stay(home, services):
    with Client() as client:
        reports = set_up(home, client, domains=["Films"], encoder=None)
    assert [report.name for report in reports] == ["films"]
    assert [result.article for result in segue.load(home).recommend("tv", ["Baltimore"])] == ["The Wire"]


def test_it_answers_after_each_stage_and_resumes(home, services):
    seen = []

    def interrupt(progress):
        seen.append(progress)
        if progress.stages_built:
            raise KeyboardInterrupt

    with Client() as client:
        plan = plan_setup(home, domains=["films"], encoder=None)
        assert [each.name for each in plan.downloads] == ["Wikipedia", "the clickstream", "ml-latest-small"]
        assert not services.requests
        with pytest.raises(KeyboardInterrupt):
            run_setup(plan, client, interrupt)
        assert any(progress.seconds_left is not None for progress in seen)
        assert "Oppenheimer (film)" in [
            result.article for result in segue.load(home).recommend("films", ["Heat"])
        ]
        assert not describe(Vocabulary.open(home), "Oppenheimer (film)").text

        services.requests.clear()
        set_up(home, client, domains=["films"], encoder=None)
    assert describe(Vocabulary.open(home), "Oppenheimer (film)").text
    assert {request.path for request in services.requests} == {"/api.php", "/sparql"}
    assert not any("generator" in request.parameters for request in services.requests)


def test_a_full_disk_changes_nothing(cli, home, services, monkeypatch):
    def build(home):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(publishing, "build", build)
        outcome = cli("setup", "--only", "films")
    assert outcome.code == 1 and "space" in outcome.err
    assert not home.snapshot().files
    services.requests.clear()
    assert cli("setup", "--only", "films").code == 0
    assert not {MONTH, FILMS} & {request.path for request in services.requests}


@pytest.mark.parametrize(
    ("path", "content", "source", "rated", "is_listed"),
    [
        (FILMS, None, "ml-latest-small", 0, True),
        (FILMS, archive({"movies.csv": "", "ratings.csv": ""}), "ml-latest-small", 0, True),
        (f"{FILMS}.md5", b"0" * 32, "ml-latest-small", 0, True),
        (MONTH, None, "the clickstream", 4, True),
        (MONTH, month(VIEWS)[:-30], "the clickstream", 4, True),
        ("/api.php", None, "Wikipedia", 4, False),
    ],
    ids=range(6),
)
def test_one_failing_source_does_not_stop_the_others(
    cli, home, services, path, content, source, rated, is_listed
):
    sound = dict(services.files)
    services.files[path] = content
    services.faults[path] = [None, 403] if path == "/api.php" else []
    outcome = cli("setup", "--only", "films")
    assert outcome.code == 1 and f"Set up without {source}" in outcome.err
    assert (ratings(home)["films"], "Oppenheimer (film)" in articles_of(home, "films")) == (rated, is_listed)
    assert segue.load(home).recommend("films", ["Los Angeles"])

    services.files = sound
    assert cli("setup", "--only", "films").code == 0
    assert ratings(home)["films"] == 4 and describe(Vocabulary.open(home), "Oppy").views == 5000


def test_a_sound_download_outlasts_a_fault_elsewhere(cli, home, services, monkeypatch):
    def add_elsewhere(where, *arguments, **options):
        if options.get("beside") is not None:
            raise segue.SegueError("The store is down.")
        return add_domain(where, *arguments, **options)

    monkeypatch.setattr(publishing, "add_domain", add_elsewhere)
    assert "The store is down." in cli("setup", "--only", "films").err
    assert (home.path / "downloads/ml-latest-small/ml-latest-small.zip").exists()


def test_a_failed_refresh_takes_nothing_away(cli, home, services):
    assert cli("setup", "--only", "films").code == 0
    before = articles_of(home, "films")
    services.faults["/api.php"] = [403]
    assert cli("setup", "--refresh").code == 1
    home.discard(home.claim("downloads/ml-latest-small"))
    del services.files[FILMS]
    assert cli("setup", "--refresh").code == 1
    assert (articles_of(home, "films"), ratings(home)["films"]) == (before, 4)


def test_the_non_commercial_sets_can_be_left_out_for_good(cli, home, services):
    assert "Non-commercial" not in cli("setup", "--commercial", "--terms").out
    assert not services.requests
    assert cli("setup", "--commercial", "--only", "films", "--only", "books").code == 0
    assert [each.commercial for each in plan_setup(home, encoder=None).downloads] == [True, True]
    assert (ratings(home)["films"], ratings(home)["books"]) == (0, 1)
    assert not [request for request in services.requests if request.path.startswith((FILMS, MUSIC))]


def statistics(listeners):
    plays = [
        {
            "artist_name": "Billie Eilish",
            "artist_mbid": "f4abc0b5-3f7a-4eff-8f78-ac078dbce533",
            "listen_count": 90,
        },
        {"artist_name": "Untagged", "artist_mbid": None, "listen_count": 7},
    ]
    table = "".join(json.dumps({"user_id": user, "data": plays}) + "\n" for user in range(listeners)).encode()
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as members:
        for name, content in (("COPYING", b"CC0"), ("lbdump/statistics/artists_all_time.jsonl", table)):
            member = tarfile.TarInfo(f"dump/{name}")
            member.size = len(content)
            members.addfile(member, io.BytesIO(content))
    return zstandard.compress(buffer.getvalue())


def serve_statistics(server, content):
    base, name = "/listenbrainz/fullexport/", "listenbrainz-statistics-dump-20261015-000002.tar.zst"
    finished, unfinished = (f"listenbrainz-dump-{number}-20261015-000002-full/" for number in (999, 1000))
    server.files |= {
        base: f"{finished} {unfinished}".encode(),
        base + unfinished: name.encode(),
        base + finished: f"{name} {name}.sha256".encode(),
        base + finished + name: content,
    }


def test_the_large_sets_are_remembered(cli, home, services):
    services.files["/movielens/ml-32m.zip"] = services.files.pop(FILMS)
    serve_statistics(services, statistics(3))
    outcome = cli("setup", "--large", "--only", "films", "--only", "music")
    assert outcome.code == 0, outcome.err
    assert (ratings(home)["films"], ratings(home)["music"]) == (4, 3)
    assert articles_of(home, "music") == {"Billie Eilish", "Radiohead"}
    assert {"ml-32m", "listenbrainz"} < {each.name for each in plan_setup(home, refresh=True).downloads}
    assert "ml-latest-small" in [each.name for each in plan_setup(home, movielens="Small").downloads]


def test_only_the_start_of_listenbrainz_is_fetched(server, tmp_path, monkeypatch):
    serve_statistics(server, (whole := statistics(20_000))[: len(whole) // 2] + bytes(3_000_000))
    monkeypatch.setattr(listenbrainz, "MEGABYTES", 1)
    with Client() as client:
        plays = segue.storage.tables.read_table(listenbrainz.download(client, tmp_path))
    assert 1000 < plays.height < 20_000 and set(plays["plays"]) == {"90"}


@pytest.mark.parametrize(
    ("options", "name", "articles"),
    [
        (["--infobox", "Template:Infobox Podcast"], "podcast", {"Serial (podcast)", "S-Town"}),
        (["--infobox", "podcast", "--name", "Shows", "--limit", 1], "shows", {"S-Town"}),
        (["--category", "Crime shows"], "crime shows", {"Serial (podcast)", "S-Town"}),
        (["--category", "Category:Crime_shows", "--depth", 0], "crime shows", {"Serial (podcast)"}),
    ],
)
def test_any_infobox_or_category_makes_a_domain(cli, home, services, options, name, articles):
    assert cli("setup", *options).code == 0
    assert {result.article for result in segue.load(home).recommend(name, ["Pulp Fiction"])} == articles
    assert [recipe.name for recipe in plan_setup(home, refresh=True).recipes] == [name]


def test_a_whole_wikipedia_keeps_its_graph(home, services, tmp_path):
    dump = write_dump(tmp_path / "dump", tables())
    for file in list(dump.iterdir()):
        file.rename(file.with_name(file.name.replace("dewiki", "enwiki")))
    before = import_dump(home, dump)
    services.files[MONTH] = month({before.title(0).replace(" ", "_"): 42})
    with Client() as client:
        set_up(home, client, domains=[Recipe("shows", infoboxes=["podcast"])], encoder=None)
    assert Vocabulary.open(home).info() == before.info() | {"views": 42}


def test_the_encoder_is_added_and_used(cli, home, services, sentence_model):
    assert cli("setup", "--only", "films", "--encoder", sentence_model).code == 0
    results = segue.load(home).recommend("films", about="nuclear physics")
    assert results[0].article == "Oppenheimer (film)"


def test_a_domain_of_the_users_own_is_neither_replaced_nor_sent(cli, home, services, tmp_path):
    (tmp_path / "mine.csv").write_text("item,title,imdb\n1,Secret taste,tt7654321\n")
    add_domain(home, "films", items=tmp_path / "mine.csv")
    assert "domain of your own named 'films'" in cli("setup", "--only", "films").err
    assert not services.requests
    assert cli("setup").code == 0
    assert segue.load(home).catalogue.domain("films").title(0) == "Secret taste"
    assert not [
        r for r in services.requests if "Secret" in str(r.parameters) or "7654321" in str(r.parameters)
    ]


def test_with_no_network_setup_says_what_works_offline(cli, home):
    with dead_address() as url:
        options = (f"--{service}-url={url}" for service in ("api", "dumps", "grouplens", "goodbooks"))
        outcome = cli("setup", *options)
    assert outcome.code == 1 and "Offline, `segue recommend` still works" in outcome.err
    assert not home.snapshot().files


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        (["--only", "other"], "books, films, games, music, tv"),
        (["--movielens", "other"], "32m, small"),
        (["--infobox", "podcast", "--name", "a/b"], "cannot name a domain"),
        (["--name", "shows"], "--infobox or --category"),
        (["--infobox", "nonsense"], "has no articles for 'nonsense'"),
    ],
)
def test_a_mistake_is_named(cli, home, services, options, problem):
    outcome = cli("setup", *options)
    assert outcome.code == 1 and problem in outcome.err
    assert not home.snapshot().files
