import pytest

from segue.errors import SegueError
from segue.web.guard import Access
from segue.web.server import choose_access
from segue.web.tokens import Tokens
from segue.web.uploads import Job

SHARED = Access(None, frozenset({"segue.example"}))
OPEN = {"/api/v1/health": 200, "/api/v1/ready": 200}
FEEDBACK = {"article": "Amélie", "opinion": "like"}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Host": "elsewhere.example:8000", "Origin": "http://elsewhere.example:8000"},
        {"Host": "localhost.elsewhere.example"},
        {"Host": "127.0.0.1.elsewhere.example"},
        {"Host": "localhost:80@elsewhere.example"},
        {"Host": "0.0.0.0:8000"},
        {"Host": ""},
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_a_page_elsewhere_can_neither_read_nor_change_the_log(client, headers):
    assert client.get("/log", headers=headers).status_code == 403
    assert client.post("/log/feedback", json=FEEDBACK, headers=headers).status_code == 403
    assert client.get("/log/feedback").json() == {}


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:9000", "127.0.0.1:8000", "[::1]:8000"])
def test_this_machines_own_page_is_welcome(client, host):
    headers = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
    response = client.post("/log/feedback", json=FEEDBACK, headers=headers)
    assert (response.status_code, response.headers["Cache-Control"]) == (200, "no-store")


def test_a_link_from_elsewhere_opens_the_page_under_a_strict_policy(client):
    page = client.get("http://localhost/", headers={"Sec-Fetch-Site": "cross-site"})
    policy = page.raise_for_status().headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert client.get("http://localhost/static/%2e%2e/app.py").status_code == 404


@pytest.mark.parametrize(("host", "names"), [("0.0.0.0", []), ("", []), ("127.0.0.1", ["segue.example"])])
def test_serving_beyond_this_machine_requires_tokens(home, host, names):
    with pytest.raises(SegueError, match="requires tokens"):
        choose_access(home, host, names=names, person="me")
    Tokens(home).add("robin")
    assert choose_access(home, host, names=names, person="me").person is None


def test_every_route_but_health_needs_a_token(connect):
    stranger, forger = connect(SHARED, host="segue.example"), connect(SHARED, "segue_guess")
    paths = stranger.get("/openapi.json").json()["paths"]
    assert len(paths) > 15
    for path, methods in paths.items():
        for method in methods:
            statuses = {
                c.request(method, path.removeprefix("/api/v1")).status_code for c in (stranger, forger)
            }
            assert statuses == {OPEN.get(path, 401)}, path
    assert connect(SHARED, host="elsewhere.example").get("/health").status_code == 403


def test_a_token_opens_its_own_log_and_only_what_others_share(connect, home, fill_log):
    fill_log(home, "robin")
    (home.path / "uploads/robin/1").mkdir(parents=True)
    Job(id="1", files=[]).write(home.path / "uploads/robin/1")
    robin, sam = (connect(SHARED, Tokens(home).add(name)) for name in ("Robin", "sam"))
    sam.post("/log/feedback", json=FEEDBACK).raise_for_status()

    def all_that_sam_sees():
        reads = [
            sam.get(f"/log{part}?of=robin") for part in ("", "/contexts", "/export", "/matches?unmatched=1")
        ]
        reads += [sam.post("/log/interests?of=robin", json={})]
        reads += [sam.post("/recommend", json={"domain": "music", "with": ["robin"]})]
        return "".join(response.text for response in reads)

    assert "letterboxd" not in all_that_sam_sees() and "Lagaan" not in all_that_sam_sees()
    assert sam.get("/log").json()["others"] == []
    assert (robin.get("/log/imports/1").status_code, sam.get("/log/imports/1").status_code) == (200, 404)
    assert sam.get("/log?of=../robin").status_code == 422

    robin.patch("/log/sources/letterboxd", json={"visibility": "friends"}).raise_for_status()
    assert "Lagaan" in all_that_sam_sees()
    assert sam.get("/log").json()["others"] == ["robin"]
    sam.delete("/log/sources/letterboxd?of=robin")
    assert robin.get("/log").json()["sources"][0]["events"] == 5


def test_tokens_are_stored_hashed_and_can_be_revoked_while_serving(cli, connect, home):
    token = cli("serve", "token", "add", "robin").out.strip()
    robin = connect(SHARED, token)
    assert robin.get("/log").json()["person"] == "robin"
    assert not any(token in f"{path} {path.read_text()}" for path in (home.path / "tokens").iterdir())
    assert "robin" in cli("serve", "token", "list").out
    assert cli("serve", "token", "revoke", "robin").code == 0
    assert robin.get("/log").status_code == 401
    assert "No token has" in cli("serve", "token", "revoke", "robin").err
