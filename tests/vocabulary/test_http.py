import os
import socket
import socketserver
import threading
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from support_servers import dead_address

from segue import SegueError
from segue.vocabulary import http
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


@pytest.fixture
def pauses(monkeypatch):
    """The client's pauses, on a clock that only they move."""
    taken = []
    clock = SimpleNamespace(monotonic=lambda: sum(taken), sleep=taken.append, time=lambda: 1000)
    monkeypatch.setattr(http, "time", clock)
    return taken


@pytest.mark.parametrize(
    ("contact", "rate"),
    [
        ("jane@wikimail.org", 200),
        ("https://jane.dev/", 200),
        ("wikipedia:en; User:Jane", 200),
        ("[[User:Jane]]", 200),
        ("", 10),
        ("Jane Doe", 10),
        ("User:Jane", 10),
        ("you@example.org", 10),
    ],
)
def test_the_rate_is_what_wikimedia_allows_the_contact(monkeypatch, contact, rate):
    monkeypatch.delenv("SEGUE_RATE")
    monkeypatch.delenv("SEGUE_CONTACT")
    with Client(contact=contact) as client:
        assert client.rate(http.SERVICES["api"]) == rate
        assert client.rate("http://127.0.0.1/api.php") == 200


def test_wikimedias_other_services_are_asked_once_a_second(monkeypatch):
    monkeypatch.delenv("SEGUE_RATE")
    with Client(contact="jane@wikimail.org") as client:
        assert [client.rate(http.SERVICES[name]) for name in ("api", "dumps", "wikidata")] == [200, 60, 60]


def test_a_contact_that_wikimedia_would_ignore_for_its_length_is_refused():
    with pytest.raises(SegueError, match="too long"):
        Client(contact="x" * 500 + "@wikimail.org")


def test_requests_are_paced(server, pauses):
    server.files["/x"] = b"{}"
    with Client(rate=600) as client:
        for _ in range(3):
            client.json(f"{server.url}/x")
    assert pauses == pytest.approx([0, 0.1, 0.1])


def test_a_wiki_is_rested_after_a_slow_reply(server, pauses, monkeypatch):
    monkeypatch.delenv("SEGUE_RATE")
    monkeypatch.setattr(http, "_SLOW_REPLY", 0)
    server.files["/api.php"] = server.files["/sparql"] = b"{}"
    with Client() as client:
        for service in ("wikidata", "api", "api"):
            client.json(client.addresses[service])
    assert pauses == pytest.approx([0, 0.3, 5])


def test_retry_after_is_obeyed_in_seconds_and_as_a_date(server, client, pauses):
    server.files["/x"], server.faults["/x"] = b"[1]", [(429, 7), (503, formatdate(1020, usegmt=True))]
    assert client.json(f"{server.url}/x") == [1]
    assert pauses == pytest.approx([0, 7, 20])


@pytest.mark.parametrize(("code", "times"), [("maxlag", 24), ("internal_api_error_DBConnectionError", 3)])
def test_a_wiki_that_lags_or_loses_its_database_is_waited_for(server, client, pauses, code, times):
    replies = iter([b'{"error": {"code": "%s"}}' % code.encode()] * times + [b"[1]"])
    server.files["/x"] = lambda _: next(replies)
    assert client.json(f"{server.url}/x") == [1]
    assert sum(pauses) == pytest.approx(120 if code == "maxlag" else 0.5 + 1 + 2)


class SocksProxy(socketserver.StreamRequestHandler):
    """Passes one request on to the test's server, whatever its address."""

    def handle(self):
        self.rfile.read(3)
        self.wfile.write(b"\5\0")
        self.rfile.read(10)
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        with socket.create_connection(self.server.onward) as onward:
            onward.sendall(self.rfile.read1())
            self.wfile.write(onward.makefile("rb").read())


@pytest.fixture
def use_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return lambda address: monkeypatch.setenv("ALL_PROXY", address)


def test_a_socks_proxy_is_used(server, use_proxy):
    server.files["/x"] = b"[1]"
    with socketserver.TCPServer(("127.0.0.1", 0), SocksProxy) as proxy, dead_address() as url:
        proxy.onward = server.server_address
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        use_proxy(f"socks5://127.0.0.1:{proxy.server_address[1]}")
        with Client() as client:
            assert client.json(f"{url}/x") == [1]


def test_a_proxy_that_is_down_or_of_no_known_kind_is_one_message(server, use_proxy):
    with dead_address() as url:
        use_proxy(url.replace("http", "socks5"))
        with Client() as client, pytest.raises(NetworkError, match="Cannot reach"):
            client.text(server.url)
        use_proxy(url.replace("http", "gopher"))
        with pytest.raises(SegueError, match="ALL_PROXY"):
            Client()


@pytest.mark.parametrize(
    ("body", "faults", "cause"),
    [
        (b"{}", [503] * 7, "failed 7 times .*503"),
        (b"{}", [(429, 3600)], "pause of 60 minutes"),
        (b"{}", [403], "403 Forbidden"),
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
