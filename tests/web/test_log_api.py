import json
import os

from support_web import LETTERBOXD, MARKUP, NETFLIX, imported

from segue.web.imports import SILENCE, STOPPED, Job


def liked(client, **body):
    answer = client.post("/recommend", json={"domain": "music"} | body).json()
    return {reason["liked"] for result in answer["results"] for reason in result["reasons"]}


def test_an_upload_is_read_and_then_deleted(client, connect, home):
    job = imported(client, (f"../../{LETTERBOXD[0]}", LETTERBOXD[1]), ("notes.bin", b"\0\1\2"))
    report = job["report"]
    assert (report["events"], report["new"], report["matched"]) == (5, 5, 4)
    assert (report["exports"][0]["path"], list(report["ignored"])) == ("ratings.csv", ["notes.bin"])
    assert not list(home.path.parent.rglob("ratings.csv"))
    assert connect().get(f"/log/imports/{job['id']}").json() == job  # as another worker sees it

    assert client.delete("/log/sources/letterboxd").json() == {"events": 5}
    assert client.get("/log/imports").json() == client.get("/log").json()["sources"] == []


def test_a_shared_account_asks_whose_rows_to_read(client, home):
    job = imported(client, NETFLIX)
    assert (job["state"], sorted(job["choices"])) == ("failed", ["Robin", "Sam"])
    assert str(home.path) not in job["detail"]
    assert imported(client, NETFLIX, profiles="Sam")["report"]["events"] == 1


def test_a_running_import_blocks_another_until_it_falls_silent(client, home):
    folder = home.path / "uploads/me/1"
    folder.mkdir(parents=True)
    Job(id="1", files=["a.csv"]).write(folder)
    assert client.post("/log/imports", files={"files": LETTERBOXD}).status_code == 409
    os.utime(folder, (0, folder.stat().st_mtime - SILENCE - 1))
    assert client.get("/log/imports/1").json()["detail"] == STOPPED


def test_with_no_likes_the_log_answers_within_a_context(client, cli, home, fill_log):
    fill_log(home)
    assert (
        client.post("/recommend", json={"domain": "music"}).json() == cli("recommend", "music", "--json").json
    )
    assert liked(client, context={"until": "2021"}) == {"Pulp Fiction", "Trainspotting (film)"}
    assert liked(client, like=["Amélie"]) == {"Amélie"}
    assert liked(client, like=["Amélie"], log=True) > {"Amélie"}


def test_the_log_describes_itself(client, home, fill_log):
    fill_log(home)
    assert client.get("/log").json()["activity"]["letterboxd"]["2021-03-01"] == 1
    assert client.get("/log/contexts").json()["source"] == ["letterboxd"]
    interests = client.post("/log/interests", json={"since": "2024"}).json()["interests"]["letterboxd"]
    assert {interest["article"] for interest in interests} == {"Spirited Away", "Lagaan"}
    assert "Lagaan" in [json.loads(line).get("title") for line in client.get("/log/export").iter_lines()]


def test_a_match_can_be_corrected(client, home, fill_log):
    fill_log(home)
    (name,) = client.get("/log/matches", params={"unmatched": True}).json()["matches"]
    assert name["name"] == MARKUP
    client.put(f"/log/matches/{name['id']}", json={"article": "Amélie"}).raise_for_status()
    assert liked(client, context={"since": "2024-12"}) == {"Amélie"}


def test_feedback_counts_until_it_is_undone(client):
    client.post("/log/feedback", json={"article": "Amélie", "opinion": "like"}).raise_for_status()
    assert client.get("/log/feedback").json() == {"Amélie": "like"}
    assert liked(client) == {"Amélie"}
    assert client.delete("/log/feedback", params={"article": "Amélie"}).json() == {"events": 1}
    assert client.get("/log/feedback").json() == {}
