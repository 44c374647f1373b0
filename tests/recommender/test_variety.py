"""Few of one creator or series, and a series from its first unread volume."""

from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import make_draft, make_vocabulary

from segue import Model, Recommender, Request, recommend_batch
from segue.domains import Catalogue, Item
from segue.recommender.taste import Interpretation
from segue.strategies import Evidence

SAGA = [f"Part {n} (Saga, #{n})" for n in range(1, 7)]
BY_KING = [f"King {n}" for n in range(5)]
OTHERS = [f"Other {n:02}" for n in range(30)]
BEST_FIRST = [SAGA[3], SAGA[5], SAGA[4], *BY_KING, *OTHERS, *SAGA[:3]]


class Fixed(Model):
    reads = frozenset({"adventure"})

    def score(self, query):
        return np.array([100 - BEST_FIRST.index(name) for name in query.domain.names], np.float32)


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    creators = dict.fromkeys(SAGA, "Ann Author") | dict.fromkeys(BY_KING, "Stephen King")
    items = [Item(title, matched=False, creator=creators.get(title, "")) for title in BEST_FIRST]
    vocabulary = make_vocabulary(tmp_path_factory.mktemp("home"), [("A", "B")])
    catalogue = Catalogue.of(vocabulary, [make_draft("books", {}, items=items)])
    return Recommender(catalogue, {"bridge": Fixed(), "popular": Fixed()})


def names(books, like=OTHERS[-1], **options):
    return [result.name for result in books.recommend("books", like, **options)]


def test_a_series_starts_at_its_first_volume_and_takes_its_best_score(books):
    results = books.recommend("books", OTHERS[-1], top=6)
    assert [result.name for result in results] == [*SAGA[:2], *BY_KING[:2], *OTHERS[:2]]
    assert [result.score for result in results] == [100, 99, 97, 96, 92, 91]


def test_a_first_volume_with_no_reason_of_its_own_names_the_one_that_has(books):
    class Reasoned(Fixed):
        def explain(self, query, items):
            reason = Evidence(query.profile.nodes.item(0), 1, kind="theme", topic="Dragons")
            return [[reason] * (query.domain.names[item] == SAGA[3]) for item in items]

    first, *_ = Recommender(books.catalogue, {"bridge": Reasoned()}).recommend("books", OTHERS[-1])
    assert (first.name, first.reasons) == (SAGA[0], [])
    assert first.why == "Start here for Part 4. In common with Other 29: Dragons"


def test_it_goes_on_from_the_first_volume_that_is_unread_and_allowed(books):
    assert names(books, SAGA[:2], top=2) == SAGA[2:4]
    assert names(books, SAGA[0], exclude=SAGA[1], top=2) == SAGA[2:4]


def test_the_limit_can_be_changed(books):
    assert names(books, per_creator=1, top=3) == [SAGA[0], BY_KING[0], OTHERS[0]]
    assert names(books, per_creator=1, adventure=0, top=2) == [SAGA[0], BY_KING[0]]


@pytest.mark.parametrize(
    "options", [{"per_creator": 0}, {"adventure": 0}, {"strategy": "popular"}, {"among": BEST_FIRST}]
)
def test_some_lists_are_not_limited(books, options):
    assert names(books, **options) == BEST_FIRST[:10]


def test_ones_own_wishes_are_not_limited(books):
    reading = books.read(request := Request("books", OTHERS[-1], top=6))
    wished = frozenset(map(books.catalogue.exact, [SAGA[3], BY_KING[3]]))
    results = books.answer(request, Interpretation(reading.profile, wished=wished))
    assert [result.name for result in results] == [SAGA[3], *SAGA[:2], *BY_KING[:2], BY_KING[3]]
    assert [result.wished for result in results] == [True, False, False, False, False, True]


def test_what_was_held_back_fills_a_list_that_would_be_short(books):
    assert names(books, exclude_items=[*OTHERS, *BY_KING]) == SAGA


@given(st.sets(st.sampled_from(BEST_FIRST), min_size=1, max_size=12), st.integers(1, 25), st.integers(1, 3))
def test_pages_and_batches_agree_with_one_long_list(books, likes, size, limit):
    whole = books.recommend("books", likes, top=100, per_creator=limit)
    assert sorted(result.name for result in whole) == sorted({*BEST_FIRST} - likes)
    assert [result.score for result in whole] == sorted((result.score for result in whole), reverse=True)
    assert (
        max(Counter(result.creator for result in whole[:15] if result.creator).values(), default=0) <= limit
    )

    options = {"top": size, "offset": size, "per_creator": limit}
    page = books.recommend("books", likes, **options)
    assert page == whole[size : 2 * size]
    profiles = pl.DataFrame({"user": "ann", "article": sorted(likes)})
    if page:
        rows = recommend_batch(books, "books", profiles, **options).to_frame()
        assert rows.select("rank", "item", "score").rows() == [(r.rank, r.item, r.score) for r in page]
