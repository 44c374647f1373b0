import csv
import io
import json
import subprocess
import sys
import warnings

import pytest
from support import write_scenes

import segue

PUNK = ("recommend", "music", "--like", "Punk films 1")


@pytest.fixture
def tables(tmp_path):
    return write_scenes(tmp_path)


@pytest.fixture
def built(cli, tables):
    for command in (
        ("vocab", "import", tables / "links.csv"),
        ("domain", "add", "films", tables / "films.csv"),
        ("domain", "add", "music", tables / "music.csv"),
        ("build",),
    ):
        assert cli(*command).code == 0
    return cli


def test_every_form_of_output_gives_one_list(built, home, tmp_path):
    expected = [result.article for result in segue.load(home).recommend("music", like=["Punk films 1"])]
    assert [result["article"] for result in built(*PUNK, "--json").json["results"]] == expected
    assert [row["article"] for row in csv.DictReader(io.StringIO(built(*PUNK, "--csv").out))] == expected
    assert f"1    {expected[0]}" in built(*PUNK).out
    (tmp_path / "in.tsv").write_text("user\tarticle\nann\tPunk films 1\n")
    assert (
        built("recommend", "music", "--batch", tmp_path / "in.tsv", "--output", tmp_path / "out.csv").code
        == 0
    )
    assert [
        row["article"] for row in csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    ] == expected


def test_several_domains_and_how_titles_were_read(built):
    outcome = built(
        "recommend", "films,music", "--like", "punk flims 1", "--like", "Qqq", "--top", 2, "--json"
    )
    assert [result["domain"] for result in outcome.json["results"]] == ["films", "films", "music", "music"]
    assert outcome.json["unmatched"] == ["Qqq"]
    assert '"punk flims 1" is Punk films 1' in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("recommend", "wine", "--like", "x"), "Choose from: films, music"),
        (("recommend", "music"), "segue log add"),
        (("recommend", "music", "--like", "Qqq"), '"Qqq" is not known'),
        ((*PUNK, "--strategy", "markov"), "segue build --strategy markov"),
        ((*PUNK, "--json", "--csv"), "Choose one"),
        (("recommend", "music", "--batch", "absent.csv"), "--output"),
        (("recommend", "music", "--batch", "absent.csv", "--output", "x.csv"), "absent.csv"),
        (("build", "--strategy", "magic"), "no strategy named 'magic'"),
    ],
)
def test_mistakes_get_one_message(built, arguments, message):
    outcome = built(*arguments)
    assert (outcome.code, outcome.out) == (1, "")
    assert message in outcome.err


def test_a_model_older_than_its_data_says_so(built, home, tables):
    built("domain", "add", "music", tables / "music.csv")
    outcome = built(*PUNK, "--json")
    assert "segue build" in outcome.err
    assert "segue build" in outcome.json["notes"][0]
    with pytest.warns(segue.StaleBuildWarning):
        segue.load(home)
    with warnings.catch_warnings(action="error"):  # which a terminal would show with a line of source
        assert [built("log", command).code for command in ("doubtful", "show")] == [0, 0]
    built("build")
    assert built(*PUNK, "--json").json["notes"] == []


def test_a_domain_that_was_added_but_not_built_says_so(built, tables):
    built("domain", "add", "songs", tables / "music.csv")
    assert "segue build" in built("recommend", "songs", "--like", "Punk films 1").err


def test_a_removed_domain_is_not_served(built):
    built("domain", "remove", "music")
    assert "no domain named 'music'" in built(*PUNK).err


def test_strategies_stay_built_until_dropped(built):
    built("build", "--strategy", "markov")
    built("build")
    assert built(*PUNK, "--strategy", "markov").code == 0
    built("build", "--drop", "markov")
    assert built(*PUNK, "--strategy", "markov").code == 1


def test_a_damaged_model_names_the_remedy_and_the_remedy_works(built, home):
    home.snapshot().path("build/model/bridge").write_bytes(b"rubbish" * 100)
    assert "Run `segue build`" in built(*PUNK).err
    assert "Run `segue build`" in built("doctor").err
    built("build")
    assert (built(*PUNK).code, built("doctor").code) == (0, 0)


def test_a_query_loads_no_heavy_library(built, home):
    code = "import sys, segue.cli\ntry: segue.cli.main()\nfinally: print(*sys.modules, file=sys.stderr)"
    run = subprocess.run(
        [sys.executable, "-c", code, "--home", home.path, *PUNK], capture_output=True, text=True, check=True
    )
    assert not {"polars", "scipy", "httpx", "fastapi", "rapidfuzz"} & set(run.stderr.split())


@pytest.mark.parametrize("title", ["Bell\x07 \x1b[31mred", "=HYPERLINK(A1)"])
def test_a_title_stays_text_in_csv(cli, tmp_path, title):
    (tmp_path / "films.jsonl").write_text(
        "\n".join(json.dumps({"user": "a", "article": t}) for t in (title, "Up"))
    )
    cli("domain", "add", "films", tmp_path / "films.jsonl")
    cli("build")
    (row,) = csv.DictReader(io.StringIO(cli("recommend", "films", "--like", "Up", "--csv").out))
    assert all(cell.isprintable() and not cell.startswith("=") for cell in row.values())
    assert row["item"]


def test_a_like_given_as_a_domain_is_shown_its_option(cli):
    assert '--like "Lagaan"' in cli("recommend", "music", "Lagaan").err
