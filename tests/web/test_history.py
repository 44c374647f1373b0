"""Uploads, the list of imports, undoing and forgetting."""

import io
import sqlite3
from contextlib import closing

import pytest
from support_web import LETTERBOXD, imported

import segue
from segue.log import Log
from segue.web.tokens import Tokens
from segue.web.uploads import safe_path

HISTORY = ("viewing.csv", b"Title,Date\nBlade Runner,01/02/2024\n")
SHEET = ("mine.csv", b"Pick,Verdict\nAlien,9\nBlade Runner,2\nInception,7\n")


def test_an_upload_is_listed_read_again_and_undone(client, connect, home):
    job = imported(client, HISTORY, day_first="true")
    restarted = connect(token=Tokens(home).add("me"))
    assert restarted.get("/log/imports").json() == [job]
    again = imported(client, HISTORY, day_first="false", replaces=job["report"]["exports"][0]["id"])
    assert again["report"]["exports"][0]["replaced"] == [1]
    assert client.get("/log").json()["activity"]["netflix"] == {"2024-01-01": 1}
    (listed,) = client.get("/log/history").json()["imports"]
    assert (listed["name"], listed["sources"], listed["paths"]) == ("viewing.csv", {"netflix": 1}, [])
    for dry_run in (True, False):
        assert (
            client.delete(f"/log/history/{listed['id']}", params={"dry_run": dry_run}).json()["events"] == 1
        )
    assert client.delete(f"/log/history/{listed['id']}").status_code == 404


def test_a_dropped_folder_keeps_its_paths(client):
    film = b"Date,Name,Year,Letterboxd URI\n2024-01-01,%s,1979,https://boxd.it/a\n"
    files = [("export/watched.csv", film % b"Alien"), ("export/deleted/diary.csv", film % b"Stalker")]
    (export,) = imported(client, *files)["report"]["exports"]
    assert (export["path"], export["events"], export["skipped"]) == ("export", 1, {"deleted or orphaned": 1})


def test_a_folder_is_previewed_as_it_would_be_read(client):
    files = [(f"export/{HISTORY[0]}", HISTORY[1]), ("export/README.txt", b"Alien\nJaws\n")]
    answer = client.post("/log/imports/preview", files=[("files", file) for file in files]).json()
    (asked,) = answer["previews"]
    assert (asked["name"], asked["questions"][0]["option"]) == (HISTORY[0], "day_first")


@pytest.mark.parametrize(
    "name", ["../../a.csv", "/etc/a.csv", "C:\\Users\\sam\\a.csv", "x/../a.csv", "x//a.csv"]
)
def test_only_a_relative_path_is_kept(name):
    assert safe_path(name) == "a.csv"


def test_an_unclear_sheet_is_previewed_and_nothing_is_stored(client, anonymous):
    fields = {"columns": '{"title": "Pick", "rating": "Verdict"}', "scale": 10}
    (shown,) = client.post("/log/imports/preview", files={"files": SHEET}, data=fields).json()["previews"]
    assert [(row["title"], row["rating"]) for row in shown["rows"]][:2] == [
        ("Alien", 0.9),
        ("Blade Runner", 0.2),
    ]
    (asked,) = client.post("/log/imports/preview", files={"files": HISTORY}).json()["previews"]
    assert [question["option"] for question in asked["questions"]] == ["day_first"]
    assert client.get("/log/history").json() == {"imports": []}
    assert anonymous.post("/log/imports/preview", files={"files": SHEET}).status_code == 401
    assert imported(client, SHEET, **fields)["report"]["events"] == 3


def test_forgetting_from_a_terminal_erases_the_reports_of_uploads(client, cli, home):
    imported(client, LETTERBOXD)
    assert client.post("/log/forget", json={"until": "2021", "dry_run": True}).json()["sources"] == {
        "letterboxd": 2
    }
    assert client.post("/log/forget", json={"source": [""], "until": "2021"}).status_code == 422
    assert cli("log", "forget", "--everything").out == "Erased 5 events.\n"
    assert client.get("/log/imports").json() == []
    assert not [path for path in home.path.rglob("*") if path.is_file() and b"onerror" in path.read_bytes()]


def test_a_friends_export_is_never_taken_as_an_upload(connect, home, fill_log):
    fill_log(home)
    Log(home).set_visibility("letterboxd", "friends")
    Log(home, audience="friends").export(shared := io.BytesIO(), segue.load(home).catalogue)
    job = imported(connect(token=Tokens(home).add("robin")), ("shared.jsonl", shared.getvalue()))
    assert (job["state"], job["cause"]) == ("failed", "shared-export")


def test_a_locked_log_answers_that_it_is_busy(client, home, fill_log):
    fill_log(home)
    with closing(sqlite3.connect(home.path / "logs/me.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        reply = client.post("/log/feedback", json={"article": "Eminem", "opinion": "like"})
    assert (reply.status_code, reply.json()["cause"]) == (503, "locked-log")
