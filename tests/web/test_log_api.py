import json
import os

from hypothesis import given
from hypothesis import strategies as st
from support_web import LETTERBOXD, MARKUP, NETFLIX, imported

from segue.web.uploads import HEARTBEAT_TIMEOUT, STOPPED, Job


def liked(client, **body):
    answer = client.post("/recommend", json={"domain": "music"} | body).json()
    return {reason["liked"] for result in answer["results"] for reason in result["reasons"]}


def test_an_upload_is_read_and_then_deleted(client, connect, home):
    job = imported(client, (f"../../{LETTERBOXD[0]}", LETTERBOXD[1]), ("notes.bin", b"\0\1\2"))
    report = job["report"]
    assert (report["events"], report["new"], report["matched"]) == (5, 5, 4)
    assert (report["exports"][0]["path"], list(report["ignored"])) == ("ratings.csv", ["notes.bin"])
    assert not list(home.path.parent.rglob("ratings.csv"))
    assert (
        connect().get(f"/log/imports/{job['id']}", headers=client.headers).json() == job
    )  # in another worker

    assert client.delete("/log/sources/letterboxd").json() == {"events": 5}
    assert client.get("/log/imports").json() == client.get("/log").json()["sources"] == []


def test_a_shared_account_asks_whose_rows_to_read(client, home):
    job = imported(client, NETFLIX)
    assert (job["state"], sorted(job["choices"])) == ("failed", ["Robin", "Sam"])
    assert str(home.path) not in job["detail"]
    assert imported(client, NETFLIX, profiles="Sam")["report"]["events"] == 1


def test_an_import_takes_the_options_that_its_messages_ask_for(client):
    history = ("NetflixViewingHistory.csv", b"Title,Date\nBlade Runner,01/02/2024\n")
    assert imported(client, history)["detail"].endswith("in the import options, and add the file again.")
    imported(client, history, ("list.txt", b"Wanda Gates"), day_first="true", kind="book")
    assert client.get("/log").json()["activity"]["netflix"] == {"2024-02-01": 1}
    assert sorted(client.get("/log/contexts").json()["kind"]) == ["book", "film"]


def test_the_logs_messages_name_no_command(client, home, fill_log):
    def detail(**body):
        return client.post("/recommend", json={"domain": "music"} | body).json()["detail"]

    assert detail() == "The log is empty. Add an export, or name a like."
    fill_log(home)
    assert detail(context={"radius": 5}) == "A radius needs a place. Name one, such as Lisbon."
    assert detail(context={"since": "2025"}).endswith("Widen it.")
    assert detail(**{"with": ["robin"]}).endswith("They can mark a source of their log for friends.")


def test_dislikes_alone_answer_as_the_command_does(client, cli, home, fill_log):
    for _ in ("an empty log", "a full one"):
        answer = client.post("/recommend", json={"domain": "music", "dislike": ["Eminem"]}).json()
        assert answer == cli("recommend", "music", "--dislike", "Eminem", "--json").json
        fill_log(home)


def test_results_that_are_shown_and_ignored_give_way(client, home, fill_log):
    def best():
        return client.post("/recommend", json={"domain": "music", "top": 2}).json()["results"][0]["article"]

    fill_log(home)
    first = best()
    for still_first in (True, True, False):
        client.post("/log/shown", json={"articles": [first, first, "No such thing"]}).raise_for_status()
        assert (best() == first) == still_first


def test_a_running_import_blocks_another_until_it_falls_silent(client, home):
    folder = home.path / "uploads/me/1"
    folder.mkdir(parents=True)
    Job(id="1", files=["a.csv"]).write(folder)
    assert client.post("/log/imports", files={"files": LETTERBOXD}).status_code == 409
    os.utime(folder, (0, folder.stat().st_mtime - HEARTBEAT_TIMEOUT - 1))
    assert client.get("/log/imports/1").json()["detail"] == STOPPED


def test_with_no_likes_the_log_answers_within_a_context(client, cli, home, fill_log):
    fill_log(home)
    assert (
        client.post("/recommend", json={"domain": "music"}).json() == cli("recommend", "music", "--json").json
    )
    assert liked(client, context={"until": "2021"}) == {"Pulp Fiction", "Trainspotting (film)"}
    assert liked(client, like=["Amélie"]) == {"Amélie"}
    assert liked(client, like=["Eminem"], log=True, top=50) > {"Eminem"}


def test_odd_values_in_a_well_formed_request_are_never_a_server_error(client, home, fill_log):
    """Schemathesis seldom guesses a domain's name, so its requests stop short of the recommender."""
    fill_log(home)
    odd = ["", " ", "\0", "(", "Category:", "0000", "9999", "2024-02-30", "nan,nan", "1e999", "91,181", "٣"]
    text = st.sampled_from([*odd, "Amélie", "Jazz", "Dune", "2021", "sat", "film", "me"]) | st.text(
        max_size=8
    )
    texts, share = st.lists(text, max_size=2), st.floats(0, 1)
    context = st.dictionaries(
        st.sampled_from(["since", "until", "near", "radius", "person", "event"]), text, max_size=2
    )
    context |= st.dictionaries(st.sampled_from(["source", "kind", "without", "weekday"]), texts, max_size=1)
    fields = dict.fromkeys(["like", "dislike", "exclude", "require", "forbid", "tags", "with"], texts)
    fields |= {
        "adventure": share,
        "diversity": share,
        "context": context,
        "half_life": st.floats(0.01, 1e308),
    }
    field = st.one_of(st.tuples(st.just(name), values) for name, values in fields.items())

    @given(st.lists(field, max_size=3).map(dict))
    def ask(body):
        assert client.post("/discover", json={"domain": "music"} | body).status_code < 500

    ask()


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


def test_an_import_takes_an_interval_and_refuses_an_unknown_option(client):
    assert imported(client, LETTERBOXD, until="2021")["report"]["events"] == 2
    assert client.post("/log/imports", files={"files": LETTERBOXD}, data={"knd": "film"}).status_code == 422


def test_any_match_can_be_found_changed_and_changed_back(client):
    imported(client, LETTERBOXD)
    everything = client.get("/log/matches", params={"text": ""}).json()["matches"]
    sure = next(match for match in everything if match["status"] == "matched")
    assert sure in client.get("/log/matches", params={"text": sure["name"].upper()}).json()["matches"]

    address = f"/log/matches/{sure['id']}"
    changed = client.put(address, json={"article": None}).json()
    assert client.get("/log/matches", params={"corrected": True}).json() == changed
    assert client.delete(address).json() == {"matches": [sure]}
    assert client.delete(address).json()["cause"] == "not-corrected"


def test_a_wish_is_saved_listed_and_taken_back(client):
    assert client.post("/log/wishes", json={"article": "pulp fiction"}).json() == {"article": "Pulp Fiction"}
    (wish,) = client.get("/log/wishes").json()["wishes"]
    assert (wish["name"], wish["kind"], wish["year"]) == ("Pulp Fiction", "film", 1994)
    assert client.get("/log/feedback").json() == {}
    exported = client.get("/log/wishes/export", params={"layout": "letterboxd"}).text
    assert exported.splitlines()[1].startswith("Pulp Fiction,1994,")
    assert client.delete("/log/wishes", params={"article": "Pulp Fiction"}).status_code == 200
    assert client.get("/log/wishes").json() == {"wishes": []}
