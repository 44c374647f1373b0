import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from segue.storage import Ragged, Strings, top_indices, top_of_rows


@given(st.lists(st.text()))
def test_strings_come_back_as_given(texts):
    strings = Strings.load("s", Strings.of(texts).save("s"))
    assert list(strings) == texts == [strings[place] for place in range(len(strings))]


@given(st.lists(st.lists(st.integers(0, 50)), min_size=1), st.data())
def test_pairs_are_the_entries_of_the_rows_asked_for(rows, data):
    asked = data.draw(st.lists(st.integers(0, len(rows) - 1)))
    owners, values = Ragged.of(rows).pairs(np.array(asked, int))
    assert list(zip(owners, values, strict=True)) == [
        (n, v) for n, row in enumerate(asked) for v in rows[row]
    ]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 2**31 - 1))))
def test_rows_from_pairs_are_sorted_and_distinct(pairs):
    rows = Ragged.from_pairs(*np.array(pairs, np.int64).reshape(-1, 2).T, 6)
    assert [rows[n].tolist() for n in range(6)] == [sorted({v for r, v in pairs if r == n}) for n in range(6)]


@given(st.integers(0, 40_000), st.integers(1, 5000), st.integers(0, 30))
def test_top_indices_are_a_stable_sort(size, distinct, count):
    scores = np.random.default_rng(size).integers(0, distinct, size).astype(np.float32)
    assert top_indices(scores, count).tolist() == np.argsort(-scores, stable=True)[:count].tolist()


@given(st.integers(0, 3), st.integers(0, 2000), st.integers(0, 30), st.sampled_from([0, 0.5, 0.999, 1]))
def test_rows_rank_as_each_would_alone_without_what_is_ruled_out(size, width, count, ruled_out):
    random = np.random.default_rng(width)
    scores = random.integers(0, 50, (size, width)).astype(np.float32)
    scores[random.random(scores.shape) < ruled_out] = -np.inf
    ranked = top_of_rows(scores, count)
    for row, items, values in zip(scores, ranked.items, ranked.scores, strict=True):
        expected = [item for item in np.argsort(-row, stable=True)[:count] if row[item] > -np.inf]
        assert top_indices(row, count).tolist() == items[items >= 0].tolist() == expected
        assert values[items >= 0].tolist() == row[expected].tolist()
