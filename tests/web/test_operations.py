"""Health, metrics, request logs and stopping, on real servers where the workers matter."""

import json
import os
import re
import socket
import sqlite3
import stat
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families
from support_web import serving

import segue
from segue.web.app import create_app
from segue.web.guard import Access
from segue.web.tokens import Tokens

ASK = {"domain": "games", "like": ["Chess"]}


@pytest.fixture
def built(home):
    segue.add_domain(home, "games", b"user,article\na,Chess\na,Go\nb,Go\n")
    return segue.build(home).build


def sample(text, name, **labels):
    samples = (each for family in text_string_to_metric_families(text) for each in family.samples)
    return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())


def later(client, path):
    time.sleep(0.06)  # the server looks at its home 20 times a second
    return client.get(path)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_server_follows_promotion_and_rollback(built, service, home):
    staged = segue.build(home, live=False).build
    assert later(service, "/ready").json()["build"] == built.id
    assert service.post(f"/builds/{staged.id}/use").json()["current"]
    assert later(service, "/ready").json()["build"] == staged.id
    assert service.post("/builds/rollback").json()["id"] == built.id
    assert later(service, "/ready").json()["build"] == built.id
    assert [each["current"] for each in service.get("/builds").json()["builds"]] == [False, True]
    assert service.post("/builds/nonsense/use").status_code == 404


@pytest.mark.parametrize("moved", ["manifest.json", ""], ids=["manifest", "home"])
def test_a_server_that_had_data_never_falls_back_to_the_starter(built, anonymous, home, tmp_path, moved):
    (home.path / moved).rename(tmp_path / "away")
    assert later(anonymous, "/ready").status_code == 503
    assert anonymous.get("/health").json()["status"] == "degraded"
    assert anonymous.post("/recommend", json=ASK).json()["results"][0]["title"] == "Go"
    with pytest.raises(segue.SegueError):  # as a worker that is replaced now would start
        create_app(home, starter=False)
    (tmp_path / "away").rename(home.path / moved)
    assert later(anonymous, "/ready").json()["build"] == built.id


def test_nor_when_its_last_domain_is_removed(built, anonymous, home):
    segue.remove_domain(home, "games")
    assert not later(anonymous, "/health").json()["starter"]
    assert anonymous.post("/recommend", json=ASK).status_code == 404


def test_a_mistyped_home_is_evident(home, cli):
    assert f"none in {home.path}" in cli("serve", "--allow-host", "segue.example").err
    with serving(home, "--workers", "1") as (url, process):
        assert httpx.get(f"{url}/api/v1/health").json()["starter"]
        assert f"no data in {home.path}" in process.stderr.readline()


def test_a_fault_in_the_home_is_503_and_shows_no_path(client, home):
    (home.folder("logs") / "me.sqlite").write_bytes(b"rubbish" * 1000)
    response = client.get("/log")
    assert response.status_code == 503 and str(home.path) not in response.text


def test_a_locked_log_is_503(client, home, fill_log):
    fill_log(home)
    with closing(sqlite3.connect(home.path / "logs/me.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        response = client.post("/log/feedback", json={"article": "Amélie", "opinion": "like"})
        assert client.post("/recommend", json={"domain": "music"}).status_code == 200
    assert (response.status_code, response.json()["cause"]) == (503, "locked-log")
    assert "Retry-After" in response.headers


def test_beyond_loopback_metrics_need_a_service_token(connect, home):
    tokens = None, Tokens(home).add("me"), Tokens(home).add("prometheus", service=True)
    responses = [connect(Access(None), token).get("http://localhost/metrics") for token in tokens]
    assert [response.status_code for response in responses] == [401, 403, 200]


def test_callers_cannot_add_series(anonymous):
    for number in range(3):
        anonymous.request(f"M{number}", f"/nowhere/{number}")
        anonymous.get(f"http://localhost/static/{number}.js")
    text = anonymous.get("http://localhost/metrics").text
    assert text.count("segue_request_duration_seconds_count") == 2


def test_metrics_count_every_workers_requests_even_after_one_is_killed(built, home):
    def count():
        text = httpx.get(f"{url}/metrics", timeout=60).text
        assert sample(text, "segue_build_info", id=built.id) == 1
        return sample(text, "segue_request_duration_seconds_count", route="/api/v1/recommend", status="200")

    with serving(home, "--workers", "2") as (url, process):
        for _ in range(20):  # each on a connection of its own
            httpx.post(f"{url}/api/v1/recommend", json=ASK, timeout=60).raise_for_status()
        assert count() == 20
        workers = [
            child for child in psutil.Process(process.pid).children() if "spawn_main" in str(child.cmdline())
        ]
        workers[0].kill()
        until(lambda: not workers[0].is_running())
        assert [count() for _ in range(5)] == [20] * 5


def test_the_request_log_is_json_with_ids_and_without_secrets(built, home):
    with serving(home, "--workers", "1", "--access-log") as (url, process):
        token = Tokens(home).add("robin")
        headers = {"Authorization": f"Bearer {token}", "X-Request-ID": "from-proxy"}
        given = httpx.get(f"{url}/api/v1/search?q=embarrassing", headers=headers)
        made = httpx.get(f"{url}/api/v1/log", headers={"X-Request-ID": 'not "plain"'})
        process.terminate()
        text = process.stdout.read()
    *_, search, refused = map(json.loads, text.splitlines())
    assert search["id"] == given.headers["X-Request-ID"] == "from-proxy"
    assert (search["route"], search["caller"], search["build"]) == ("/api/v1/search", "robin", built.id)
    assert (refused["id"], refused["status"]) == (made.headers["X-Request-ID"], 401)
    assert search["latency_ms"] > 0 and not re.search(f"embarrassing|plain|{token}", text)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGTERM")
@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_stop_finishes_the_requests_under_way_and_takes_no_more(built, home, workers):
    def is_closed():
        with suppress(ConnectionError), socket.create_connection(address):
            return False
        return True

    body = json.dumps(ASK).encode()
    head = f"POST /api/v1/recommend HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
    with serving(home, "--workers", workers) as (url, process):
        address = "127.0.0.1", urlsplit(url).port
        with socket.create_connection(address) as connection, connection.makefile("rb") as answer:
            connection.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
            assert b"100" in answer.readline()
            process.terminate()
            until(is_closed)
            connection.sendall(body)
            assert b'"title":"Go"' in answer.read()
        assert process.wait(60) == 0
        assert "Traceback" not in process.stderr.read()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX terminal")
def test_the_browser_gets_the_token_through_a_private_file(home, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/draft && mv {tmp_path}/draft {tmp_path}/asked\n')
    browser.chmod(0o700)
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "segue", "--home", home.path, "serve", "--port", "0", "--workers", "1"]
    environment = os.environ | {"BROWSER": str(browser)}
    with (
        subprocess.Popen(command, stdin=theirs, stderr=theirs, env=environment) as process,
        os.fdopen(ours) as terminal,
    ):
        try:
            link, url, token = re.search(r"((http\S+)#token=(\S+))", terminal.readline()).groups()
            until((tmp_path / "asked").exists)
            asked = (tmp_path / "asked").read_text().strip()
            page = Path(asked.removeprefix("file://"))
            assert token not in asked and link in page.read_text()
            assert stat.S_IMODE(page.parent.stat().st_mode) == 0o700
            signed_in = httpx.get(f"{url}api/v1/me", headers={"Authorization": f"Bearer {token}"}, timeout=60)
            assert signed_in.json()["person"] == "me"
        finally:
            process.terminate()
            os.close(theirs)
    assert not page.exists()
