import inspect
import re
import stat
import subprocess
import sys
import zipfile

from log_exports import scrobbles

from segue.log import Context
from segue.web.bodies import ContextBody


def test_an_unrelated_zip_is_left_out_and_named(cli, exports, tmp_path):
    with zipfile.ZipFile(tmp_path / "fonts.zip", "w") as archive:
        archive.writestr("README.txt", "Pulp Fiction")
    outcome = cli("log", "add", tmp_path / "fonts.zip", *exports.glob("l*/*.zip"), "--json")
    assert (outcome.json["events"], outcome.json["new"], outcome.json["matched"]) == (9, 9, 9)
    assert "fonts.zip: not an export" in outcome.err


def test_the_report_says_what_was_skipped_and_not_matched(cli, exports, write):
    path = exports / "netflix/ViewingActivity.csv"
    asked = cli("log", "add", path)
    assert asked.code and "Robin, Sam" in asked.err and "--profile" in asked.err
    out = cli("log", "add", path, "--profile", "Sam").out
    assert "3 events, 3 new" in out and "2 trailer or preview" in out
    unknown = write("NetflixViewingHistory.csv", "Title,Date\nA Film Nobody Lists,1/15/24\n")
    assert "A Film Nobody Lists" in cli("log", "add", unknown).out


def test_with_nobody_to_ask_a_shared_account_is_left_out_and_the_rest_import(cli, exports):
    outcome = cli("log", "add", exports / "netflix", exports / "imdb", "--json")
    assert outcome.json["events"] == 4 + 3 + 9
    assert "Robin, Sam" in outcome.err and "--profile" in outcome.err


def test_a_missing_file_imports_nothing(cli, exports):
    outcome = cli("log", "add", exports / "imdb", "nowhere.csv")
    assert outcome.code and "nowhere.csv does not exist" in outcome.err
    assert cli("log", "sources", "--json").json["sources"] == []


def test_every_command(cli, write, tmp_path):
    cli("log", "add", write("a.csv", scrobbles(("Bjorky", "2024-01-01"))), "--remember")
    (match,) = cli("log", "doubtful", "--unmatched", "--json").json
    steps = [
        (["correct", f"#{match['id']}", "Björk"], "corrected"),
        (["matches", "bjork"], "Bjorky"),
        (["like", "Inception"], "Inception"),
        (["dislike", "Toy Story"], "Toy Story"),
        (["seen", "the matrix"], "The Matrix"),
        (["undo", "inception"], "Withdrawn"),
        (["show", "--until", "2024"], "Björk"),
        (["contexts"], "lastfm"),
        (["sync"], "Nothing new"),
        (["share", "lastfm", "public"], "public"),
        (["sources"], "Synced"),
        (["query", "SELECT ?name { [] schema:creator ?name }"], "Bjorky"),
        (["export", tmp_path / "out.ttl", "--for", "public"], "with: lastfm."),
        (["forget", "--source", "feedback"], "Erased 2 events"),
    ]
    for arguments, said in steps:
        outcome = cli("log", *arguments)
        assert outcome.code == 0 and said in outcome.out + outcome.err, (arguments, outcome)
    assert stat.S_IMODE((tmp_path / "out.ttl").stat().st_mode) == 0o600


def test_a_query_imports_nothing_heavy(add, home):
    add("a.csv", scrobbles(("Björk", "2024-01-01")))
    script = """
import sys, segue
from segue.log import Context, Log, taste
taste([Log(sys.argv[1])], segue.load(sys.argv[1]).catalogue, context=Context.parse(since="2024"))
print(*{"polars", "scipy", "icalendar", "pyoxigraph", "rapidfuzz"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script, home.path], text=True).strip() == ""


def test_forgetting_takes_every_value_and_refuses_an_empty_one(cli, write):
    cli("log", "add", write("a.csv", scrobbles(("Björk", "2024-01-01"), ("Eminem", "2024-01-02"))))
    cli("log", "like", "Inception", "Toy Story", "Radiohead")
    for empty in (["--source", ""], ["--source", ","], ["--article", " "], ["--since", ""]):
        assert "empty" in cli("log", "forget", *empty, "--until", "2024").err
    assert "2 events" in cli("log", "forget", "--article", "Inception", "--article", "Eminem").out
    assert "3 events" in cli("log", "forget", "--source", "lastfm", "--source", "feedback").out


def test_every_interface_has_the_same_context_options(cli):
    options = set(inspect.signature(Context).parameters)
    assert set(ContextBody.model_fields) == options - {"sparql"}  # whose cost has no bound
    for command in (["recommend"], ["log", "show"]):
        assert options <= set(re.findall(r"--(\w+)", cli(*command, "--help").out))
