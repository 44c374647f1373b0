import time
from email.utils import formatdate
from itertools import pairwise

import pytest

from segue import SegueError
from segue.vocabulary.http import Client, NetworkError


@pytest.fixture
def client():
    with Client() as client:
        yield client


def test_the_user_agent_carries_the_contact_and_stays_one_header(server):
    server.files["/x"] = b"{}"
    with Client(contact="zoë@example.org)\r\nX-Other: 1") as client:
        client.json(f"{server.url}/x")
    headers = server.requests[0].headers
    assert headers["User-Agent"].startswith("Segue/") and "(zo%C3%AB@example.org%29" in headers["User-Agent"]
    assert "X-Other" not in headers


def test_the_rate_is_wikimedias_published_one(monkeypatch):
    monkeypatch.delenv("SEGUE_RATE")
    monkeypatch.delenv("SEGUE_CONTACT")
    wikipedia = "https://en.wikipedia.org/w/api.php"
    with Client(contact="me@example.org") as named, Client() as anonymous:
        assert (named.rate(wikipedia), anonymous.rate(wikipedia)) == (200, 10)
        assert anonymous.rate("http://127.0.0.1/api.php") == 200


def test_requests_are_paced(server):
    server.files["/x"] = b"{}"
    with Client(rate=600) as client:
        began = time.monotonic()
        for _ in range(4):
            client.json(f"{server.url}/x")
    assert server.requests[-1].time - began >= 0.3


def test_retry_after_is_obeyed_in_seconds_and_as_a_date(server, client):
    server.files["/x"], server.faults["/x"] = b"[1]", [(429, 1), (503, formatdate(0, usegmt=True))]
    assert client.json(f"{server.url}/x") == [1]
    assert next(later.time - earlier.time for earlier, later in pairwise(server.requests)) >= 1
    assert client.requests == 3


@pytest.mark.parametrize(
    ("body", "faults", "cause"),
    [
        (b"{}", [503] * 7, "failed 7 times .*503"),
        (b"{}", [(429, 3600)], "pause of 60 minutes"),
        (b"{}", [403], "403 Forbidden.*--contact"),
        (None, [], "404"),
        (b"<html>", [], "did not answer in JSON"),
        (b'{"error": {"code": "toomanyvalues", "info": "Too many."}}', [], "refused a request: Too many"),
    ],
)
def test_lasting_faults_are_reported(server, client, body, faults, cause):
    server.files["/x"], server.faults["/x"] = body, faults
    with pytest.raises(NetworkError, match=cause):
        client.json(f"{server.url}/x")


@pytest.mark.parametrize("url", ["", "no scheme", "file:///x", "http://"])
def test_a_bad_address_is_refused(client, url):
    with pytest.raises(NetworkError, match="not a web address"):
        client.text(url)


@pytest.mark.parametrize("rate", ["fast", "0", "-1", "nan"])
def test_a_bad_rate_is_refused(monkeypatch, rate):
    monkeypatch.setenv("SEGUE_RATE", rate)
    with pytest.raises(SegueError, match="requests a minute"):
        Client()


@pytest.mark.parametrize(
    ("later", "ranges"), [(b"0123456789", True), (b"0123456789", False), (b"changed since", True)]
)
def test_a_later_run_finishes_a_download_without_mixing_versions(server, tmp_path, later, ranges):
    server.files["/x"], server.faults["/x"] = b"0123456789", ["drop", 404]
    with Client() as client, pytest.raises(NetworkError):
        client.download(f"{server.url}/x", tmp_path / "x")
    assert not (tmp_path / "x").exists()
    server.files["/x"], server.ranges = later, ranges
    with Client() as client:
        client.download(f"{server.url}/x", tmp_path / "x")
    assert server.requests[-1].headers["Range"] == "bytes=5-"
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("x", later)]
