"""Setup from the page. Every address that it knows is a server on loopback."""

import os
import threading
import time

import pytest
from support_servers import serving
from support_setup import FILMS, archive

from segue.web.setups import CRASHED, Run, Setups
from segue.web.tokens import Tokens

START = {"contact": "owner@den.test"}


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with serving(monkeypatch) as server:
        yield server


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def ended(client):
    wait_for(lambda: client.get("/setup").json()["state"] != "running")
    return client.get("/setup").json()


def test_the_terms_are_shown_with_no_request(client, server):
    state = client.get("/setup").json()
    assert (state["state"], state["stages"], server.requests) == ("idle", 3, [])
    assert any("GroupLens" in each["credit"] and not each["commercial"] for each in state["downloads"])


def test_only_the_owner_may(anonymous, service, connect, home):
    callers = [anonymous, service, connect(token=Tokens(home).add("robin"))]
    for method in ("GET", "POST", "DELETE"):
        assert [each.request(method, "/setup", json=START).status_code for each in callers] == [401, 403, 403]
    assert Setups(home).read().state == "idle"


@pytest.mark.parametrize(
    "contact", ["", "Sam", "sam@example.org", "a@b.c\r\nHost: x", "a@b.c\0", "a@b.c" * 99]
)
def test_an_unusable_contact_starts_nothing(client, home, contact):
    assert client.post("/setup", json={"contact": contact}).status_code == 422
    assert Setups(home).read().state == "idle"


def test_one_run_at_a_time_that_any_worker_follows_and_stops(client, connect, home, server):
    released = threading.Event()
    server.files["/api.php"] = lambda parameters: released.wait(180) and b""
    try:
        assert client.post("/setup", json=START).json()["state"] == "running"
        other = connect(token=Tokens(home).add("me"))
        assert other.post("/setup", json=START).json()["cause"] == "setup-running"
        wait_for(lambda: server.requests and other.get("/setup").json()["steps"])
        assert "owner@den.test" in server.requests[0].headers["User-Agent"]
        other.delete("/setup")
        assert ended(client)["state"] == "stopped"
    finally:
        released.set()
    assert not any(b"den.test" in path.read_bytes() for path in home.path.glob("downloads/run.*"))


def test_a_run_says_why_it_failed_and_the_next_is_served(client, server):
    client.post("/setup", json=START)
    failed = ended(client)
    assert (failed["state"], failed["stages_built"]) == ("failed", 0)
    assert "404" in failed["detail"]

    movies = "movieId,title\n1,Pulp Fiction (1994)\n2,Heat (1995)\n"
    ratings = "userId,movieId,rating\n1,1,5\n1,2,4\n2,2,5\n"
    links = "movieId,imdbId,tmdbId\n1,0110912,680\n"
    server.files[FILMS] = archive({"ml/movies.csv": movies, "ml/ratings.csv": ratings, "ml/links.csv": links})
    client.post("/setup", json=START)
    done = ended(client)
    assert (done["state"], done["stages_built"]) == ("done", 3)
    assert any(failure.startswith("Wikipedia") for failure in done["failures"])
    wait_for(lambda: not client.get("/domains").json()["starter"])
    assert {each["name"]: each["ratings"] for each in client.get("/domains").json()["domains"]}["films"] == 3


def test_a_run_that_died_with_its_server_is_not_running(client, home):
    home.folder("downloads")
    Setups(home).write(Run(state="running", stages_built=1))
    os.utime(home.path / "downloads/run.json", (0, 0))
    state = client.get("/setup").json()
    assert (state["state"], state["stages_built"], state["detail"]) == ("failed", 1, CRASHED)
