"""Asking by id, business rules, live data and audiences, in Python, on the command line and over HTTP."""

import pickle
import shutil

import polars as pl
import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

import segue
from segue import SegueError, recommend_batch
from segue.recommender.conditions import Condition
from segue.web.app import create_app
from segue.web.tokens import Tokens

STYLES = {"j": "jazz|saxophone|bebop", "p": "punk|guitar|anarchy", "f": "folk|banjo|ballads"}


def items_of(prefix):
    """Ids are like `bj3`: a book on jazz. Each costs ten times its digit."""
    rows = [
        {"item": f"{prefix}{style}{n}", "title": f"Title {prefix}{style}{n}", "tags": tags, "price": 10 * n}
        | {
            "description": f"All about {tags.replace('|', ' and ')}.",
            "group": None,
            "stock": 1,
            "hidden": n == 7,
        }
        for style, tags in STYLES.items()
        for n in range(8)
    ]
    if prefix == "b":
        rows[0] |= {"group": "first", "price": 25}
        rows.append(rows[0] | {"item": "bj0-cheap", "title": "Title bj0, cheap", "price": 5, "stock": 0})
    return pl.DataFrame(rows)


def sales_of(prefix):
    """Users are like `j5`: a jazz fan, who has the items 5 and 6 of that style."""
    rows = [(f"{s}{n}", f"{prefix}{s}{(n + step) % 8}") for s in STYLES for n in range(8) for step in (0, 1)]
    return pl.DataFrame([*rows, ("j1", f"{prefix}f2")], ["user", "item"], orient="row")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    home = segue.Home(tmp_path_factory.mktemp("shops"))
    for name in ("books", "records"):
        segue.add_domain(home, name, sales_of(name[0]), items=items_of(name[0]))
    segue.build(home)
    return home


@pytest.fixture(scope="module")
def shop(built):
    return segue.load(built)


@pytest.fixture
def home(home, built):
    shutil.copytree(built.path, home.path)
    return home


def connect(home, name="", **kind):
    headers = {"Authorization": f"Bearer {Tokens(home).add(name, **kind)}"} if name else {}
    return TestClient(create_app(home), "http://localhost/api/v1", headers=headers)


def ids(results):
    return [result.item for result in results]


def ask(shop, **options):
    return shop.recommend("books", **{"user": "records:j3"} | options)


def test_a_user_gets_what_their_items_get_in_any_domain(shop):
    for domain in ("books", "records"):
        by_items = shop.recommend(domain, like_items=["records:rj3", "records:rj4"])
        assert shop.recommend(domain, user="records:j3") == by_items
        assert {item[1] for item in ids(by_items[:4])} == {"j"}
    assert {"rj3", "rj4"}.isdisjoint(ids(shop.recommend("records", user="j3", top=100)))


def test_ids_take_weights_in_either_form(shop):
    punk = shop.recommend("books", like_items={"records:rj1": -1, "records:rp1": 2})
    assert punk[0].item.startswith("bp")
    assert punk == shop.recommend("books", like_items=["records:rj1:-1", "records:rp1:2"])


def test_an_unknown_user_gets_the_popular_list_only_when_asked(shop):
    with pytest.raises(segue.UnknownNameError, match="records has no user 'zed'"):
        ask(shop, user="records:zed")
    results = ask(shop, user="records:zed", fallback=True, where="price<30")
    assert results == shop.recommend("books", strategy="popular", where="price<30")
    assert (results.fallback, results.notes[0].cause) == (True, "fell-back")
    assert not ask(shop, fallback=True).fallback


def test_a_known_user_with_nothing_to_go_on_may_fall_back_too(home):
    segue.add_domain(home, "tools", b"user,item\nann,t1\n", items=b"item,title\nt1,Zzyzx\n")
    segue.build(home)
    shop = segue.load(home)
    with pytest.raises(segue.CannotServeError):
        ask(shop, user="tools:ann")
    results = ask(shop, user="tools:ann", fallback=True)
    assert (results.fallback, ids(results)) == (True, ids(shop.recommend("books", strategy="popular")))


def test_a_filtered_list_is_the_long_list_less_what_fails(shop):
    whole = ask(shop, top=100, fields="price")
    passing = [r.item for r in whole if 20 < r.fields["price"] <= 50]
    assert ids(ask(shop, where=["price > 20", "Price<=50"])) == passing[:10]
    assert {item[:2] for item in ids(ask(shop, where="tags=banjo"))} == {"bf"}
    assert len(whole) == 21
    assert not any(item.endswith("7") for item in ids(whole))


def test_a_group_gives_the_one_variant_that_meets_every_condition(shop):
    def variants(**options):
        return [(r.item, r.title) for r in ask(shop, top=100, **options) if r.item.startswith("bj0")]

    assert variants() == variants(where="stock>0") == [("bj0", "Title bj0")]
    assert variants(where="price<10") == variants(boost="price<10:0.1") == [("bj0-cheap", "Title bj0, cheap")]
    assert variants(among=["bj0-cheap"]) == [("bj0-cheap", "Title bj0, cheap")]
    assert variants(where=["price<10", "stock>0"]) == variants(exclude_items="bj0-cheap") == []
    assert variants(like_items="bj0-cheap") == []


def test_candidates_are_ranked_and_unknown_ones_named(shop):
    results = ask(shop, among=["bp1", "books:bj2", "gone", "bj7"])
    assert ids(results) == ["bj2", "bp1"]
    assert [(note.cause, note.facts) for note in results.notes] == [("unknown-item", {"ids": ["gone"]})]
    assert ask(shop, among=[]) == []


@pytest.mark.parametrize("strategy", ["bridge", "popular"])
def test_a_whole_boost_puts_items_first_or_last(shop, strategy):
    first = ask(shop, boost={"tags=punk": 1, "tags=jazz": -1}, top=21, strategy=strategy)
    assert [item[1] for item in ids(first)] == list("p" * 7 + "f" * 7 + "j" * 7)


def test_similar_takes_an_id_and_the_same_rules(shop):
    results = shop.similar("books:bj1", where="price>=50", fields=["*"], top=2)
    assert sorted(ids(results)) == ["bj5", "bj6"]
    assert results[0].fields["tags"] == ["jazz", "saxophone", "bebop"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "cost<3"}, "no column named 'cost'"),
        ({"fields": "cost"}, "no column named 'cost'"),
        ({"where": "price=>3"}, "unknown operator =>"),
        ({"where": "__import__('os').getcwd()"}, "is no condition"),
        ({"where": "price<cheap"}, "takes a number"),
        ({"boost": "price<3"}, "needs an amount"),
        ({"boost": {"price<3": 2}}, "from -1 to 1"),
        ({"user": "", "like_items": "records:nope"}, "No item has the id 'records:nope'"),
        ({"like_items": "records:rj1:nan"}, "weight must be"),
        ({"user": "recrods:j3", "fallback": True}, "Did you mean 'records'"),
        ({"log": True}, "only by one of them"),
        ({"offset": -1}, "offset must be"),
    ],
)
def test_a_mistake_is_named(shop, options, message):
    with pytest.raises(SegueError, match=message):
        ask(shop, **options)


@given(st.from_regex(r"\w+", fullmatch=True), st.sampled_from(["=", "!=", "<", "<=", ">", ">="]), st.text())
def test_any_quoted_value_is_kept_as_it_is(column, operator, value):
    assert Condition.parse(f'{column} {operator} "{value}"') == (column, operator, value)


RULES = {"where": "price<40", "boost": "tags=folk:0.05", "fields": ["price"], "top": 3, "offset": 1}


def assert_as_alone(shop, rows, users):
    for user in users:
        alone = shop.recommend("books", user=f"records:{user}", **RULES)
        found = rows.filter(user=user)
        assert found["score"].to_list() == pytest.approx([result.score for result in alone], abs=1e-3)
        assert found["rank"].to_list() == [2, 3, 4]
    assert rows["price"].max() < 40


@pytest.mark.parametrize(
    "source",
    [
        {"members": "records"},
        {"profiles": sales_of("r")},
        {"profiles": sales_of("r").with_columns(domain=pl.lit("records"))},
        {"profiles": sales_of("records:r")},
    ],
)
def test_a_batch_by_id_gives_each_what_they_get_alone(shop, source):
    report = recommend_batch(shop, "books", **source, **RULES)
    assert (report.profiles, report.build) == (24, shop.build.id)
    assert_as_alone(shop, report.to_frame(), ["j1", "p4", "f7"])


def test_a_batch_can_fall_back_and_says_for_whom(shop):
    report = recommend_batch(shop, "books", b"user,item\na,records:rj1\nb,records:x\n", fallback=True, top=1)
    assert (report.unknown, report.fell_back) == (["records:x"], ["b"])
    assert report.to_frame()["fallback"].to_list() == [False, True]


def test_live_data_counts_with_no_build(home):
    shop = segue.load(home)
    shop.live.add_events([{"domain": "records", "user": "new", "item": "rp1"}])
    assert ask(shop, user="records:new")[0].item.startswith("bp")

    best = ask(shop)[0].item
    shop.live.put_items("books", [{"item": best, "hidden": True}, {"item": "bp1", "tags": ["Horror"]}])
    assert best not in ids(ask(shop))
    assert ids(ask(shop, require="horror")) == ["bp1"]
    assert best not in ids(pickle.loads(pickle.dumps(shop)).recommend("books", like_items="records:rj3"))


def test_a_new_item_is_recommended_filtered_and_liked(home):
    shop = segue.load(home)
    new = {"item": "n1", "title": "Fresh", "tags": ["punk", "guitar", "anarchy"], "price": 3}
    shop.live.put_items("books", [new | {"description": "All about punk and guitar and anarchy."}])
    assert "n1" in ids(ask(shop, user="records:p1", require="Punk", where="price<20"))
    assert "n1" in ids(ask(shop, user="records:p1"))
    assert "n1" not in ids(ask(shop, user="records:p1", forbid="Punk", top=100))

    shop.live.add_events([{"domain": "books", "user": "fan", "item": "n1"}])
    for taste in ({"like_items": "books:n1"}, {"user": "books:fan"}):
        assert shop.recommend("records", **taste)[0].item.startswith("rp")
        assert "n1" not in ids(shop.recommend("books", top=100, **taste))
    rows = (
        recommend_batch(shop, "books", members="books", top=100, explain=True).to_frame().filter(user="fan")
    )
    assert rows["item"].to_list() == ids(shop.recommend("books", user="fan", top=100))
    assert {member.user[0] for member in shop.audience("books:n1", "records", top=5).users} == {"p"}


def test_an_audience_is_the_fans_who_do_not_have_it(shop):
    assert {member.user[0] for member in shop.audience("books:bp2", "records", top=8).users} == {"p"}
    own = shop.audience("books:bp2", "books", top=6).to_frame()
    assert sorted(own["user"]) == ["p0", "p3", "p4", "p5", "p6", "p7"]
    assert own["score"].is_sorted(descending=True)


def test_results_are_frames_and_tables_in_which_text_stays_text(home):
    shop = segue.load(home)
    shop.live.put_items("books", [{"item": "bj1", "title": "<script>x</script>"}])
    results = ask(shop, among=["bj1"], fields=["price", "title"])
    assert results.to_frame().select("rank", "item", "price").rows() == [(1, "bj1", 10)]
    assert results.to_pandas()["field_title"].tolist() == [results[0].title] == ["<script>x</script>"]
    assert "&lt;script&gt;" in results._repr_html_()
    assert "<script>" not in results._repr_html_()
    assert ask(shop, among=[]).to_frame().columns[:2] == ["rank", "item"]


def test_the_command_line_and_http_agree_with_python(shop, home, cli, tmp_path):
    expected = ask(shop, **RULES).to_json()
    flags = [
        "--where",
        "price<40",
        "--boost",
        "tags=folk:0.05",
        "--field",
        "price",
        "--top",
        3,
        "--offset",
        1,
    ]
    assert expected["build"] == shop.build.id != ""
    api, body = (
        connect(home, "shop", service=True),
        {"domain": "books", **RULES, "boost": {"tags=folk": 0.05}},
    )
    sent = api.post("/recommend", json=body | {"user": "records:j3"}).json()
    assert cli("recommend", "books", "--user", "records:j3", *flags, "--json").json == sent
    assert sent["results"] == expected["results"]
    assert (
        cli("recommend", "books", "--user", "records:j3", *flags, "--csv")
        .out.split("\n")[0]
        .endswith(",price")
    )

    assert (
        cli("recommend", "books", "--members", "records", *flags, "--output", tmp_path / "all.csv").code == 0
    )
    assert_as_alone(shop, pl.read_csv(tmp_path / "all.csv"), ["j3"])
    for asking in ({"members": "records"}, {"profiles": [{"user": "records:j3"}, {"user": "records:zed"}]}):
        answers = api.post("/recommend/batch", json=body | asking | {"explain": True}).json()["answers"]
        assert [a["results"] for a in answers if a["user"].endswith("j3")] == [sent["results"]]
    assert answers[1]["causes"][0]["cause"] == "unknown-user"

    found = api.post("/audience", json={"item": "books:bp2", "domain": "records", "top": 3}).json()
    assert found == shop.audience("books:bp2", "records", top=3).to_json()
    assert found == cli("audience", "books:bp2", "--in", "records", "--top", 3, "--json").json


def test_members_come_a_page_at_a_time(home, monkeypatch):
    monkeypatch.setattr("segue.web.limits.BATCH", 10)
    api, users, start = connect(home, "shop", service=True), [], 0
    while start is not None:
        page = api.post(
            "/recommend/batch", json={"domain": "books", "members": "records", "start": start}
        ).json()
        users, start = users + [answer["user"] for answer in page["answers"]], page["next"]
    assert sorted(users) == sorted(set(sales_of("r")["user"]))


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("/recommend", {"user": "records:j3"}),
        ("/recommend", {"user": "records:zed", "fallback": True}),
        ("/discover", {"user": "records:j3"}),
        ("/explain", {"user": "records:j3", "article": "books:bj1"}),
        ("/recommend/batch", {"profiles": [{"user": "records:j3"}]}),
        ("/recommend/batch", {"members": "records"}),
        ("/audience", {"item": "records:rj1"}),
    ],
)
def test_members_need_a_service_token(home, route, body):
    callers = connect(home), connect(home, "robin"), connect(home, "shop", service=True)
    assert [api.post(route, json={"domain": "books"} | body).status_code for api in callers] == [
        401,
        403,
        200,
    ]


@pytest.mark.parametrize(("yes", "no"), [("TRUE", "FALSE"), ("1", "0"), ("Y", "N"), ("x", ""), ("true", "0")])
def test_hidden_is_read_as_people_spell_it(tmp_path, yes, no):
    items = f"item,title,Hidden\na,Ash,{yes}\nb,Birch,{no}\n".encode()
    segue.add_domain(tmp_path / "trees", "trees", b"user,item\n1,a\n2,b\n", items=items)
    segue.build(tmp_path / "trees")
    assert ids(segue.load(tmp_path / "trees").recommend("trees", strategy="popular")) == ["b"]


ODD = st.sampled_from(
    ["", " ", ":", "books:", "books:bj1", "records:j3", "bj0", "*", "price", "\x00", "1e999"]
)
ODD |= st.sampled_from(
    ["price<1e999", "tags<a", "hidden=2", "price=", "item>=3", "Category:", "price<3:1", "^"]
)
ODD |= st.text(max_size=8)
LISTS = ["like_items", "exclude_items", "among", "where", "boost", "fields", "require", "forbid"]


@pytest.fixture(scope="module")
def service(built):
    return connect(built, "shop", service=True)


@given(st.sampled_from(["/recommend", "/discover"]), st.sampled_from([*LISTS, "user", "about"]), ODD)
def test_odd_text_gets_an_answer_or_a_refusal(service, route, option, text):
    body = {"domain": "books", "user": "records:j3", option: [text] if option in LISTS else text}
    assert service.post(route, json=body).status_code in (200, 403, 404, 422)
    assert service.post("/audience", json={"domain": "books", "item": text}).status_code in (200, 404)
    assert service.get("/filters", params={"domain": "books", "q": text}).status_code == 200
