"""Whatever routes the API has, a log opens only to its owner's token."""

import re
import sqlite3
from functools import partial
from pathlib import Path

import pytest
from support_web import LETTERBOXD, imported

import segue
from segue.log import Log
from segue.web.guard import Access
from segue.web.tokens import Tokens

# A token, and what only the owner's log can put into an answer.
PRIVATE = re.compile(r'segue_[\w-]{43}|Lagaan|onerror|ratings\.csv|"from_log":true|"wished":true')
KNOWN = {  # values that get a request past its checks, by the name of a parameter or a field
    "domain": "music",
    "article": "Amélie",
    "title": "Amélie",
    "members": "music",
    "user": "music:cust-2",
    "item": "music:Amélie",
    "like": "Amélie",
    "dislike": "Amélie",
    "source": "letterboxd",
    "opinion": "like",
    "visibility": "public",
}


def example(schema, document, name=""):
    """The least value that a schema allows. Text with no known use names the log's owner."""
    if "$ref" in schema:
        return example(document["components"]["schemas"][schema["$ref"].rpartition("/")[2]], document, name)
    if "anyOf" in schema:
        return example(schema["anyOf"][0], document, name)
    if schema.get("type") == "object":
        return {key: example(schema["properties"][key], document, key) for key in schema.get("required", ())}
    if schema.get("type") == "array":
        return [example(schema.get("items", {}), document, name)]
    plain = {"integer": 1, "number": 1, "boolean": True}
    return KNOWN.get(name) or schema.get("enum", [plain.get(schema.get("type"), "me")])[0]


def requests(document, job):
    """For each route: its least request, and that with each optional field, alone and beside a taste."""
    for template, methods in document["paths"].items():
        for method, route in methods.items():
            given = {
                p["name"]: example(p["schema"], document, p["name"]) for p in route.get("parameters", ())
            }
            path = template.removeprefix("/api/v1").format_map(given | {"job": job})
            in_query = [p for p in route.get("parameters", ()) if p["in"] == "query"]
            query = {p["name"]: given[p["name"]] for p in in_query if p.get("required")}
            schema = route.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema")
            body = schema and example(schema, document)
            yield method, path, query, body
            for parameter in in_query:
                yield method, path, query | {parameter["name"]: given[parameter["name"]]}, body
            if schema and "$ref" in schema:
                fields = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]["properties"]
                values = {name: example(field, document, name) for name, field in fields.items()}
                if "profiles" in values:
                    values["profiles"] = [{"like": ["Amélie"]}]
                tastes = [{name: values[name]} for name in ("like", "dislike", "profiles") if name in values]
                for name, value in values.items():
                    yield method, path, query, body | {name: "me"}
                    for taste in [{}, *tastes]:
                        yield method, path, query, body | taste | {name: value}


def send(everything, caller):
    with caller:
        return [
            caller.request(method, path, params=query, json=body) for method, path, query, body in everything
        ]


def writes_to_a_log(request):
    method, path, _, _ = request
    return path.startswith("/log") and method != "get"


@pytest.fixture
def ask_everything(client, home):
    """Fill the owner's log, and give a function that sends every request as someone else."""
    job = imported(client, LETTERBOXD)["id"]
    client.post("/log/feedback", json={"article": "Toy Story", "opinion": "like"}).raise_for_status()
    Log(home).wish("Yann Tiersen", segue.load(home).catalogue)
    # Reading comes first, so that a caller's own feedback is not yet in their log.
    everything = sorted(requests(client.get("/openapi.json").json(), job), key=writes_to_a_log)

    return partial(send, everything)


def state(home):
    return list(Log(home).events()), Log(home).sources(), Tokens(home).name_of("me")


def leaks(responses):
    return {response.url.path for response in responses if PRIVATE.search(response.text)}


def test_these_requests_do_reach_the_log_with_its_owners_token(ask_everything, client, home):
    before = state(home)
    assert {"/api/v1/recommend", "/api/v1/log/export", "/api/v1/log/imports"} <= leaks(ask_everything(client))
    assert state(home) != before


def test_another_persons_token_reads_and_changes_nothing_of_it(ask_everything, connect, home):
    before = state(home)
    sam = connect(token=Tokens(home).add("sam"))
    responses = ask_everything(sam)
    assert leaks(responses) == {"/api/v1/me/link"}
    links = [each.json() for each in responses if each.url.path == "/api/v1/me/link"]
    assert {Tokens(home).holder(each["link"].partition("=")[2]).person for each in links} == {"sam"}
    assert state(home) == before
    assert max(response.status_code for response in responses) < 500


@pytest.mark.parametrize("caller", ["nobody", "service", "revoked"])
def test_without_a_persons_token_no_log_is_even_opened(ask_everything, connect, home, monkeypatch, caller):
    token = None if caller == "nobody" else Tokens(home).add("me", service=caller == "service")
    if caller == "revoked":
        Tokens(home).revoke("me")
    opened, connect_to = [], sqlite3.connect
    with monkeypatch.context() as patch:
        patch.setattr(
            sqlite3, "connect", lambda path, *a, **k: opened.append(path) or connect_to(path, *a, **k)
        )
        responses = ask_everything(connect(token=token))
    assert [path for path in opened if "logs" in Path(path).parts] == []
    assert leaks(responses) == set()
    assert max(response.status_code for response in responses) < 500
    refusals = {response.status_code for response in responses if response.url.path.startswith("/api/v1/log")}
    assert refusals == {403 if caller == "service" else 401}


def test_only_a_service_token_reaches_customers_or_changes_a_shop(connect, home, service):
    likes = "user,article\ncust-1,Amélie\ncust-1,Air\ncust-2,Air\ncust-3,Amélie\ncust-3,Air\n"
    segue.add_domain(home, "music", likes.encode())
    segue.build(home)
    everything = list(requests(service.get("/openapi.json").json(), job="none"))

    def ask(caller):
        return {
            each.url.path for each in send(everything, caller) if each.is_success and "cust-" in each.text
        }

    before = home.snapshot().files, segue.load(home).recommend("music", user="music:cust-2")
    assert ask(connect()) == ask(connect(token=Tokens(home).add("sam"))) == set()
    assert (home.snapshot().files, segue.load(home).recommend("music", user="music:cust-2")) == before
    assert {"/api/v1/audience", "/api/v1/recommend/batch"} <= ask(
        connect(token=Tokens(home).add("shop", service=True))
    )


def test_the_catalogue_is_open_on_loopback_though_the_log_is_not(anonymous, home, fill_log):
    fill_log(home)
    for taste in ({"like": ["Amélie"]}, {"dislike": ["Amélie"]}):
        assert not anonymous.post("/recommend", json={"domain": "music", **taste}).json()["from_log"]
    assert anonymous.post("/recommend", json={"domain": "music"}).status_code == 401
    assert anonymous.get("/search?q=am").status_code == anonymous.get("/domains").status_code == 200


def test_only_a_service_token_opens_a_services_route(anonymous, client, service):
    assert [each.get("/builds").status_code for each in (anonymous, client, service)] == [401, 403, 200]


def test_the_servers_own_token_opens_one_log_and_no_other_server(connect):
    access = Access("robin", token="segue_once")
    assert connect(access, "segue_once").get("/log").json()["person"] == "robin"
    assert connect(token="segue_once").get("/log").status_code == 401
    assert "segue_once" not in repr(access)
