import time

import polars as pl
import pytest
from pydantic import TypeAdapter

import segue
from segue.domains.store import add_domain
from segue.web import answers, limits

DESCRIBED = TypeAdapter(answers.Answer)  # by the OpenAPI document
ASK = {"domain": "music", "like": ["Pulp Fiction"]}


def articles(answer):
    return [result["article"] for result in answer["results"]]


@pytest.mark.parametrize(
    ("body", "arguments"),
    [
        ({}, []),
        ({"like": ["pulp fictoin", "Qqqq zzzz"]}, ["--like", "pulp fictoin", "--like", "Qqqq zzzz"]),
        (
            {"top": 3, "adventure": 1, "dislike": ["Toy Story"]},
            ["--top", 3, "--adventure", 1, "--dislike", "Toy Story"],
        ),
        ({"require": ["Jazz"]}, ["--require", "Jazz"]),
        ({"strategy": "markov"}, ["--strategy", "markov"]),
    ],
)
def test_recommend_gives_what_the_command_gives(client, cli, body, arguments):
    answer = client.post("/recommend", json=ASK | body).json()
    likes = [] if "like" in body else ["--like", "Pulp Fiction"]
    assert answer == cli("recommend", "music", *likes, *arguments, "--json").json
    assert DESCRIBED.dump_python(DESCRIBED.validate_python(answer), mode="json") == answer
    assert answer["results"]


def test_reasons_can_be_left_out(client):
    plain, explained = (client.post("/recommend", json=ASK | {"explain": e}).json() for e in (False, True))
    assert articles(plain) == articles(explained)
    assert not plain["results"][0]["reasons"]
    assert explained["results"][0]["reasons"][0]["path"][0] == "Pulp Fiction"


@pytest.mark.parametrize("headers", [{}, {"Content-Type": "application/x-www-form-urlencoded"}])
def test_json_need_not_be_labelled(client, headers):
    response = client.post("/recommend", content='{"domain": "music", "like": ["Amélie"]}', headers=headers)
    assert "Yann Tiersen" in articles(response.json())


def test_a_batch_answers_each_profile_even_if_one_fails(client):
    profiles = [{"user": 7, "like": ["Pulp Fiction"]}, {"user": "b", "like": ["Qqqq zzzz"]}]
    first, second = client.post("/recommend/batch", json={"domain": "music", "profiles": profiles}).json()[
        "answers"
    ]
    assert first == {"user": 7} | client.post("/recommend", json=ASK | {"explain": False}).json()
    assert (second["user"], second["results"], second["unmatched"]) == ("b", [], ["Qqqq zzzz"])


def test_a_batch_of_many_unknown_titles_is_refused(client):
    profiles = [{"like": [f"Qqqq {n}"]} for n in range(limits.UNKNOWN_TITLES + 1)]
    answer = client.post("/recommend/batch", json={"domain": "music", "profiles": profiles}).json()
    assert "not known as spelt" in answer["detail"]


def test_explain_agrees_with_recommend(client):
    answer = client.post("/recommend", json=ASK).json()
    best = answer["results"][0] | {"build": answer["build"]}
    assert client.post("/explain", json=ASK | {"article": best["article"]}).json() == best


def test_similar_stays_in_the_items_domain(client, home):
    answer = client.get("/similar", params={"title": "The Hobbit"}).json()
    assert articles(answer) == [result.article for result in segue.load(home).similar("The Hobbit")]
    assert "The Lord of the Rings" in articles(answer)


def test_discover_adds_details_and_narrowings(client):
    answer = client.post("/discover", json={"domain": "books", "like": ["Blade Runner"]}).json()
    dick = next(r for r in answer["results"] if r["article"].startswith("Do Androids"))
    assert (dick["creator"], dick["year"]) == ("Philip K. Dick", 1968)
    assert len(answer["narrowings"]) == 5


def test_search_and_domains(client):
    assert articles(client.get("/search", params={"q": "pulp f"}).json()) == ["Pulp Fiction"]
    about = client.get("/domains").json()
    assert about["starter"]
    assert {d["name"]: d["matched"] == d["items"] > 250 for d in about["domains"]} == dict.fromkeys(
        ["books", "films", "games", "music", "tv"], True
    )


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({"domain": "musik"}, 404, "Did you mean 'music'"),
        ({"strategy": "/etc/settings.toml"}, 404, "no strategy named"),
        ({"top": 0}, 422, "top must be 1 or more."),
        ({"top": limits.TOP + 1}, 422, f"{limits.TOP:,} or less"),
        ({"adventure": 2}, 422, "adventure must be 1 or less."),
        ({"adventure": "much"}, 422, "adventure must be a valid number"),
        ({"likes": ["Heat"]}, 422, "no field named likes."),
        ({"like": ["x"] * (limits.PROFILE + 1)}, 422, f"{limits.PROFILE:,} at most"),
        ({"like": ["x" * (limits.TEXT + 1)]}, 422, "like.0 may be 2,000 characters"),
        ({"like": ["Qqqq zzzz"]}, 422, "is not known"),
        ({"like": []}, 422, "log"),
        ({"like": ["x" * limits.BODY]}, 413, "4 MiB"),
    ],
)
def test_mistakes_get_one_clear_message(client, body, status, words):
    response = client.post("/recommend", json=ASK | body)
    assert response.status_code == status
    assert words in response.json()["detail"]
    assert len(response.text) < 500


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[]",
        b"\xff\xfe{",
        b"[" * 100_000,
        b'{"domain": "\\ud800"}',
        b'{"\\ud800": 1}',
        b'{"domain": "music", "adventure": NaN}',
    ],
    ids=range(8),
)
def test_a_broken_body_is_the_callers_mistake(client, body):
    assert client.post("/recommend", content=body).status_code in (400, 422)


@pytest.mark.parametrize("request_", [("POST", "/recommend?top=3"), ("DELETE", "/log/sources/x?of=robin")])
def test_a_parameter_that_a_route_lacks_is_refused(client, request_):
    assert "no parameter named" in client.request(*request_, json=ASK).json()["detail"]


def test_a_refusal_has_its_cause(client):
    assert client.post("/recommend", json={"domain": "music"}).json()["cause"] == "empty-log"


def test_a_body_in_chunks_is_limited_too(client):
    assert client.post("/recommend", content=iter([b" " * (1 << 20)] * 5)).status_code == 413


def test_a_new_build_is_picked_up_and_no_request_fails_meanwhile(client, home):
    def domains():
        time.sleep(0.06)  # the server looks at its home 20 times a second
        return [domain["name"] for domain in client.get("/domains").json()["domains"]]

    likes = pl.DataFrame({"user": ["a", "a", "b"], "article": ["Chess", "Go", "Go"]})
    add_domain(home, "games", likes)
    assert domains() == ["books", "films", "games", "music", "tv"]
    segue.build(home)
    assert domains() == ["games"]
    (home.path / "manifest.json").write_text("{")
    assert domains() == ["games"]
    assert articles(client.post("/recommend", json={"domain": "games", "like": ["Chess"]}).json()) == ["Go"]
