import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SCENES

from segue import SegueError, recommend_batch

TITLES = [f"{scene} {domain} {n}" for scene in SCENES for domain in ("films", "music") for n in range(3)]


@pytest.fixture(scope="module")
def batch(recommender, tmp_path_factory):
    output = tmp_path_factory.mktemp("batch") / "answers.parquet"

    def answer(profiles, **options):
        report = recommend_batch(recommender, "music", profiles, output, **options)
        return pl.read_parquet(output), report

    return answer


def items_of(answers, user):
    return answers.filter(user=user)["item"].to_list()


def test_users_keep_their_order_and_their_ids(batch):
    profiles = b"User,Title,shop\nb,Punk films 1,x\n007,Jazz theme 2,y\nc,Qqq,z\nb,folk music 2,w\n"
    answers, report = batch(profiles, top=5)
    assert (report.profiles, report.unanswered, report.unknown) == (3, ["c"], ["Qqq"])
    assert report.notes == ["Columns not used: shop."]
    assert answers.columns == ["user", "rank", "article", "score", "item"]
    assert answers["user"].to_list() == ["b"] * 5 + ["007"] * 5
    assert answers["rank"].to_list() == [1, 2, 3, 4, 5] * 2


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from(TITLES), st.integers(1, 3)), min_size=1),
    st.sampled_from(
        [{}, {"diversity": 0.7}, {"forbid": "Punk works"}, {"exclude": "Jazz music 4", "top": 50}]
    ),
)
def test_each_user_gets_what_they_get_alone(recommender, batch, rows, options):
    answers, _ = batch(
        pl.DataFrame(rows, ["user", "article", "weight"], orient="row"), explain=True, **options
    )
    for user in {user for user, _, _ in rows}:
        alone = recommender.recommend("music", {t: weight for u, t, weight in rows if u == user}, **options)
        found = answers.filter(user=user)
        assert found["score"].to_list() == pytest.approx([result.score for result in alone], abs=1e-3)
        assert found["item"][0] == alone[0].item
        assert all(str(reason) in found["reasons"][0] for reason in alone[0].reasons[:1])


@pytest.mark.parametrize(
    ("heading", "low", "high"), [("rating", 1, 5), ("My Rating", 2, 9), ("feedback", "dislike", "like")]
)
def test_opposite_ratings_give_opposite_lists(batch, heading, low, high):
    rows = [("ann", "Punk", low), ("ann", "Jazz", high), ("bob", "Punk", high), ("bob", "Jazz", low)]
    lines = [f"user,article,{heading}", *(f"{user},{scene} films 1,{value}" for user, scene, value in rows)]
    answers, _ = batch("\n".join(lines).encode(), top=5)
    assert all(item.startswith("Jazz") for item in items_of(answers, "ann"))
    assert all(item.startswith("Punk") for item in items_of(answers, "bob"))


def test_a_title_with_no_rating_is_only_left_out(batch):
    rated = "user,article,rating\nann,Jazz films 1,5\nann,Folk films 1,2\n"
    first = items_of(batch(rated.encode())[0], "ann")
    again = items_of(batch(f"{rated}ann,{first[0]},\n".encode())[0], "ann")
    assert again[:9] == first[1:]


def test_a_named_encoding_is_used(batch):
    answers, _ = batch("user,article\nЯна,Jazz films 1\n".encode("koi8-r"), encoding="koi8-r", top=1)
    assert answers["user"].to_list() == ["Яна"]


@pytest.mark.parametrize(
    ("profiles", "message"),
    [
        (b"user,article\na,Qqq\n", '"Qqq" is not known'),
        (b"user,article\n", "no profiles"),
        (b"user,article,weight\na,Jazz films 1,1e9\n", "row 2: the weight is past"),
        (b"user,article,weight,rating\na,Jazz films 1,1,5\n", "both a weight and a rating"),
    ],
)
def test_a_table_that_cannot_be_answered_writes_nothing(recommender, tmp_path, profiles, message):
    with pytest.raises(SegueError, match=message):
        recommend_batch(recommender, "music", profiles, tmp_path / "answers.csv")
    assert not (tmp_path / "answers.csv").exists()
