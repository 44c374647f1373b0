from itertools import combinations
from math import isnan, log2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from scipy.sparse import csr_array

from segue.evaluation import metrics
from segue.storage.sparse import unit_rows

array = np.array
seeds = st.integers(0, 10_000)


def test_accuracy_of_a_worked_list():
    found = metrics.accuracy(array([7, 3, 9, 4, 5]), array([3, 4, 5]), top=4)
    ndcg = (1 / log2(3) + 1 / log2(5)) / (1 + 1 / log2(3) + 1 / 2)
    assert found == approx((ndcg, 2 / 4, 2 / 3, 4 / 7, 1 / 2, 1))


def test_a_short_list_has_misses_at_its_end():
    assert metrics.accuracy(array([1]), array([1]), top=10).precision == 0.1
    assert metrics.accuracy(array([], int), array([1]), top=10) == (0,) * 6


def test_accuracy_is_undefined_with_nothing_to_find():
    assert all(map(isnan, metrics.accuracy(array([1]), array([], int), top=10)))


@given(seeds)
def test_accuracy_agrees_with_scikit_learn(seed):
    outside = pytest.importorskip("sklearn.metrics")
    random = np.random.default_rng(seed)
    scores, wanted = random.random(30), random.choice(30, random.integers(1, 15), replace=False)
    items = np.argsort(-scores)[:10]
    truth, listed = np.isin(np.arange(30), wanted), np.isin(np.arange(30), items)
    found = metrics.accuracy(items, wanted, 10)
    assert found.ndcg == approx(outside.ndcg_score([truth], [scores], k=10))
    assert found[1:4] == approx(outside.precision_recall_fscore_support(truth, listed, average="binary")[:3])


def test_equal_scores_share_their_rank():
    assert metrics.ranks_of(array([5, 1, 1, 9, -np.inf]), np.arange(5)).tolist() == [2, 3.5, 3.5, 1, 5]


def test_half_life_halves_at_rank_five_and_ignores_dislikes():
    assert metrics.half_life(array([5.0]), array([2.0])) == approx(0.5)
    assert metrics.half_life(array([1.0, 2, 3]), array([2.0, 1, -1])) == approx(1)
    assert metrics.half_life(array([9.0, 1]), array([2.0, 1])) == approx((2 / 4 + 1) / (2 + 0.5**0.25))


def test_a_rarer_hit_gains_more():
    gains = metrics.novelty(array([7.5, 0.5, 3.5]), members=15)
    assert gains.tolist() == [1, 4, 2]
    ideal = 4 + 1 / np.log2(3)
    assert metrics.weighted_ndcg(array([0, 2]), array([0, 1]), gains, 2) == approx(1 / ideal)
    assert metrics.weighted_ndcg(array([1, 2]), array([0, 1]), gains, 2) == approx(4 / ideal)
    assert metrics.weighted_ndcg(array([1, 0]), array([0, 1]), gains, 2) == approx(1)


def test_kendall_tau_of_a_worked_pair_of_orders():
    assert metrics.kendall_tau(array([1.0, 2, 3, 4]), array([1.0, 3, 2, 4])) == approx((5 - 1) / 6)


@pytest.mark.parametrize("size", [5, 60, 1500])
def test_rank_correlations_agree_with_scipy_despite_ties(size):
    first, noise = np.random.default_rng(size).integers(5, size=(2, size)).astype(float)
    assert metrics.kendall_tau(first, first + noise) == approx(stats.kendalltau(first, first + noise)[0])
    assert metrics.spearman(first, first + noise) == approx(stats.spearmanr(first, first + noise)[0])


@pytest.mark.parametrize("flat", [[], [1.0], [2.0, 2.0], [np.nan, np.nan]])
def test_rank_correlations_need_something_to_order(flat):
    other = np.arange(len(flat), dtype=float)
    assert isnan(metrics.kendall_tau(array(flat), other)) and isnan(metrics.spearman(array(flat), other))


def test_errors_skip_missing_predictions():
    assert metrics.errors(array([4, 2, np.nan]), array([5, 5, 1])) == approx((2, 5**0.5))


def test_flat_predictions_have_a_boldness_of_one():
    assert metrics.boldness(np.linspace(0.005, 0.995, 100)) == approx(1)
    assert metrics.boldness(array([0.0, 1.0])) == 2.5
    assert metrics.boldness(array([0.5])) == 0


def test_footrule_of_worked_lists():
    assert metrics.footrule(array([1, 2, 3]), array([1, 2, 3])) == 0
    assert metrics.footrule(array([1, 2, 3]), array([4, 5])) == 1
    assert metrics.footrule(array([1, 2, 3]), array([2, 1, 4])) == approx((1 + 1 + 1 + 1) / 12)


@given(seeds)
def test_personalisation_is_the_mean_footrule_of_all_pairs(seed):
    random = np.random.default_rng(seed)
    lists = [random.choice(9, 4, replace=False) for _ in range(7)]
    expected = np.mean([metrics.footrule(*pair) for pair in combinations(lists, 2)])
    assert metrics.personalisation([*lists, array([], int)]) == approx(expected)


@pytest.mark.parametrize("count", [2, 300], ids=["summed", "from a table of cosines"])
def test_list_similarities_are_mean_cosines(count):
    random = np.random.default_rng(count)
    dense = random.random((12, 20)) * (random.random((12, 20)) < 0.4)
    dense[0] = 0
    vectors = unit_rows(csr_array(dense))
    cosines = (vectors @ vectors.T).toarray()
    lists = [random.choice(12, 4, replace=False) for _ in range(count)]
    within = [np.mean([cosines[pair] for pair in combinations(items, 2)]) for items in lists]
    between = [cosines[np.ix_(a, b)].mean() for a, b in zip(lists, lists[::-1], strict=True)]
    assert metrics.intra_list_similarity(lists, vectors) == approx(within, abs=1e-5)
    assert metrics.between_list_similarity(lists, lists[::-1], vectors) == approx(between, abs=1e-5)
    assert np.isnan(metrics.intra_list_similarity([array([3]), array([], int)], vectors)).all()


def test_bootstrap_agrees_with_scipy_and_repeats():
    values = np.random.default_rng(0).exponential(size=400)
    outside = stats.bootstrap((values,), np.mean, method="percentile", rng=0).confidence_interval
    estimate = metrics.bootstrap(np.append(values, np.nan))
    assert estimate == approx((values.mean(), *outside), abs=0.015)
    assert estimate == metrics.bootstrap(values)
