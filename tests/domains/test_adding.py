import io
import pickle
import zlib

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import make_vocabulary
from support_domains import VOCABULARY, draft_of, ratings_of

from segue.domains import Catalogue
from segue.domains.importing import shards
from segue.domains.store import Input, add_domain, domain_queries, list_domains, load_drafts, remove_domain
from segue.errors import SegueError
from segue.vocabulary import Vocabulary


@pytest.fixture
def vocabulary(home):
    return make_vocabulary(home, **VOCABULARY)


pytestmark = pytest.mark.usefixtures("vocabulary")


def add(home, ratings=None, **options):
    tables = {k: v.encode() for k, v in options.items() if k in ("items", "tags", "users") and v}
    return add_domain(
        home, "films", ratings.encode() if isinstance(ratings, str) else ratings, **options | tables
    )


def test_likes_by_article_url_and_redirect(home):
    report = add(
        home,
        "user,article\nann,Matrix\nann,Matrix film\nann,not_there\n"
        "007,https://en.wikipedia.org/wiki/The_Matrix\n007,Up (2009 film)\n",
    )
    draft = draft_of(home)
    assert [item.article for item in draft.items] == ["The Matrix", "Up (2009 film)", "not_there"]
    assert ratings_of(draft) == {
        "007": {"The Matrix": 1, "Up (2009 film)": 1},
        "ann": {"The Matrix": 1, "not_there": 1},
    }
    assert (report.rows, report.matches.matched, report.matches.unlinked, report.matches.merged) == (
        5,
        4,
        1,
        2,
    )
    assert (draft.about.kind, draft.about.members, draft.about.ratings) == ("film", 2, 4)


def test_items_are_matched_by_name_and_left_out_rows_are_reported(home):
    report = add(
        home,
        "userId,movieId,rating\n1,1,5\n1,2,2\n2,3,4\n2,9,3\n,1,4\n3,1,\n2,9,1\n",
        items='movieId,title,genres\n1,"Matrix, The (1999)",Action|Noir\n2,Dune (1984),\n3,Home Video,\n',
    )
    draft = draft_of(home)
    assert ratings_of(draft) == {"1": {"Dune (1984 film)": 2, "The Matrix": 5}, "2": {"Home Video": 4}}
    dune, video, matrix = draft.items
    assert (matrix.title, matrix.year, matrix.tags) == ("The Matrix (1999)", 1999, ("Action", "Noir"))
    assert (dune.matched, video.matched) == (True, False)
    assert report.left_out == [
        ("no userId", 1, "the ratings, row 6"),
        ("no rating", 1, "the ratings, row 7"),
        ("1 item not in the items", 2, "movieId '9', row 5"),
    ]
    assert report.repeated == 0


def test_titles_and_years_need_no_table_of_items(home):
    add(home, "User,Title,Year\nann,Dune,1984\nann,Dune,2021\n")
    assert ratings_of(draft_of(home)) == {"ann": {"Dune (1984 film)": 1, "Dune (2021 film)": 1}}


def test_ratings_by_article_pick_up_the_listed_items(home):
    add(home, "user,article\nann,Matrix\nann,Noir\n", items="id,article,plot\n1,Matrix,Red pill\n2,Python,\n")
    draft = draft_of(home)
    assert [(i.article, i.text) for i in draft.items] == [
        ("Noir", ""),
        ("Python", ""),
        ("The Matrix", "Red pill"),
    ]
    assert ratings_of(draft) == {"ann": {"Noir": 1, "The Matrix": 1}}


@pytest.mark.parametrize(
    ("heading", "values", "scale", "liked"),
    [
        ("rating", [1, 0, 1], "likes", 2),
        ("rating", [1, -1, -1], "likes", 1),
        ("rating", [5, 5, 5], "likes", 3),
        ("rating", ["", "", ""], "likes", 3),
        ("rating", [0.5, 4, 5], "stars", 2),
        ("rating", [4, 4, 5], "stars", 3),
        ("score", [20, 85, 100], "stars", 2),
        ("rating", [1, 3, 4000], "counts", 3),
        ("playCount", [1, 2, 5], "counts", 3),
    ],
)
def test_the_scale_is_told_from_the_values(home, heading, values, scale, liked):
    add(home, f"user,article,{heading}\n" + "".join(f"ann,A{n},{value}\n" for n, value in enumerate(values)))
    ratings = draft_of(home).ratings.whole()
    assert (ratings.scale, ratings.likes().sum()) == (scale, liked)


@pytest.mark.parametrize(("scale", "value"), [("stars", 4), ("counts", 10)])
def test_repeats_keep_the_latest_or_add_up(home, scale, value):
    rows = "user,article,rating,date\nann,Matrix,4,2024-03-01\n"
    rows += "ann,Matrix,1,2024-01-01\nann,The Matrix,5,2024-02-01\n"
    assert add(home, rows, scale=scale).repeated == 1
    ratings = draft_of(home).ratings.whole()
    assert (ratings.values.tolist(), ratings.times.tolist()) == ([value], [1709251200])


def test_unmatched_namesakes_stay_apart(home):
    add(home, items="item,title\n1,Home Video\n2,Home Video\n")
    assert [(i.article, i.title) for i in draft_of(home).items] == [
        ("Home Video [1]", "Home Video"),
        ("Home Video [2]", "Home Video"),
    ]


def test_a_bookmark_is_the_union_of_its_tags(home, vocabulary):
    items = "item,title,tags\nhttps://example.org/a,The Matrix,python\nhttps://example.org/b,Other,\n"
    report = add(home, items=items, tags="item,tag\nhttps://example.org/a,noir\nlost,x\n", kind="tag")
    domain = Catalogue.of(vocabulary, [draft_of(home)]).domain("films")
    assert list(domain.names) == ["https://example.org/a", "https://example.org/b"]
    assert {vocabulary.title(article) for article in domain.articles[0]} == {"Python", "Noir"}
    assert report.matches.by_tags == 1
    assert report.notes == ["Left out 1 tag of items that are not listed."]


def test_users_attributes(home):
    add(home, "user,article\n1,Noir\n", users="UserID;Age;Country\n1;25;NA\n2;;Peru\n")
    assert draft_of(home).attributes == {"1": {"age": "25", "country": "NA"}, "2": {"country": "Peru"}}


def test_options_describe_an_unusual_table(home):
    first = Input(io.StringIO("ann\tNoir\t1\n"), header=["user", "article", "rating"])
    second = Input(
        b"who,what,article,mark\nbob,Noir,x,0\n", columns={"user": "who", "article": "what", "rating": "mark"}
    )
    add(home, [first, second])
    assert ratings_of(draft_of(home)) == {"ann": {"Noir": 1}, "bob": {"Noir": 0}}


def test_a_column_can_be_ignored(home):
    add(home, Input(b"user,article,time\nann,Noir,evening\n", columns={"timestamp": ""}))
    assert draft_of(home).ratings.whole().times is None


def test_a_domain_added_before_its_vocabulary_is_matched_later(tmp_path):
    home = tmp_path / "bare"
    report = add(home, "user,title\nann,The Matrix (1999)\nbob,Up\nbob,The Matrix (1999)\n")
    assert "no vocabulary" in report.notes[0]
    kind, queries = domain_queries(home, "films")
    assert (kind, [(q.name, q.year) for q in queries]) == ("film", [("The Matrix (1999)", 1999), ("Up", 0)])
    make_vocabulary(home, **VOCABULARY)
    assert ratings_of(draft_of(home)) == {
        "ann": {"The Matrix": 1},
        "bob": {"The Matrix": 1, "Up (2009 film)": 1},
    }


def test_a_new_vocabulary_splits_merged_items_and_is_matched_once(home):
    add(home, "user,article,plays\nann,Matrix,2\nann,The Matrix,3\n")
    assert ratings_of(draft_of(home)) == {"ann": {"The Matrix": 5}}
    vocabulary = make_vocabulary(home, [("Matrix", "The Matrix")])
    files = []
    for _ in range(2):
        with home.edit() as edit:
            assert ratings_of(*load_drafts(edit, vocabulary)) == {"ann": {"Matrix": 2, "The Matrix": 3}}
        files.append(home.snapshot().files)
    assert files[0] == files[1]


def test_replacing_listing_and_removing(home):
    assert not add(home, "user,article\nann,Noir\n", users="user,age\nann,30\n").replaced
    assert str(add_domain(home, "Films", items=b"article\nNoir\nLost\n", credit="Ann")).startswith("Replaced")
    (summary,) = list_domains(home)
    assert (summary.name, summary.matches.rate, summary.about.credit) == ("films", 0.5, "Ann")
    assert draft_of(home).ratings is None
    remove_domain(home, "FILMS")
    assert list(home.snapshot().files) == ["vocabulary"]


@pytest.mark.parametrize(
    ("ratings", "items", "message"),
    [
        ("name,article\nann,Noir\n", None, "no column 'user'"),
        ("user,thing\nann,Noir\n", None, "no column 'article' or 'item'"),
        ("user,article\n", None, "a header but no rows"),
        ("user,article\nann,\n", None, "no row with both"),
        (
            "user,article,rating\nann,Noir,4\nann,Up,great\n",
            None,
            "row 3: the rating 'great' is not a number",
        ),
        ("user,article,rating\nann,Noir,1e40\n", None, "row 2: the rating is impossibly large"),
        ("user,movie\nann,17\n", None, "holds ids"),
        ("user,item\nann,17\n", None, "holds ids"),
        ("user,item\nann,17\n", "item,title\n1,Up\n", "No item of the ratings is in the items"),
        ("user,item\nann,1\n", "item,title\n1,Up\n1,Heat\n", "row 3: the item '1' already belongs to 'Up'"),
        ("user,item\nann,1\n", "item,price\n1,3\n", "no column 'title' or 'article'"),
        (None, None, "nothing to add"),
    ],
)
def test_bad_input_changes_nothing(home, ratings, items, message):
    add(home, "user,article\nann,Noir\n")
    before = sorted(home.path.rglob("*"))
    with pytest.raises(SegueError, match=message):
        add(home, ratings, items=items)
    assert sorted(home.path.rglob("*")) == before
    assert ratings_of(draft_of(home)) == {"ann": {"Noir": 1}}


@pytest.mark.parametrize("name", ["", "..", "a/b", "a\\b", "a,b", "x" * 41])
def test_unsafe_names_are_refused(home, name):
    with pytest.raises(SegueError, match="cannot name a domain"):
        add_domain(home, name, items=b"article\nNoir\n")


def twice_and_elsewhere(function, jobs):
    """Like a cluster whose workers die: every job is sent away, and run more than once."""
    for job in jobs:
        pickle.loads(pickle.dumps(function))(pickle.loads(pickle.dumps(job)))
        yield pickle.loads(pickle.dumps(function(job)))


ROWS = st.tuples(
    st.sampled_from("abcdefgé"), st.sampled_from(["Noir", "Matrix", "The Matrix", "Zed"]), st.integers(1, 9)
)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(ROWS, min_size=1, max_size=12), min_size=1, max_size=3))
def test_shards_hold_every_row_once(home, monkeypatch, partitions):
    monkeypatch.setattr(shards, "SHARD_ROWS", 5)
    frames = [pl.DataFrame(rows, ["user", "article", "plays"], orient="row") for rows in partitions]
    add(home, frames, mapper=twice_and_elsewhere)
    expected = {}
    for user, article, plays in (row for rows in partitions for row in rows):
        counts, article = expected.setdefault(user, {}), article.replace("The ", "").replace("Ma", "The Ma")
        counts[article] = counts.get(article, 0) + plays
    (draft,) = load_drafts(home.snapshot(), Vocabulary.open(home))
    assert ratings_of(draft) == expected
    for number, shard in enumerate(draft.ratings.shards):
        handle = pickle.dumps(shard)
        assert len(handle) < 1000
        users = pickle.loads(handle).load().users
        assert {zlib.crc32(user.encode()) % len(draft.ratings.shards) for user in users} <= {number}
