from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from asking import ask, catalogue_of, fitted, random_stars, ranked, reasons_for, scores_by_name
from scipy.sparse import csr_array
from support import make_draft, make_vocabulary

from segue.domains import Item, Shards
from segue.errors import CannotServeError
from segue.strategies.markov import Markov
from segue.strategies.markov.sampling import sample, statistics
from segue.strategies.markov.tree import mrkd_leaves, z_scores

LINKS = {"r1": "f2", "r2": "f1 f2 f3", "r3": "f2", "r4": "f2 f4 f5 f6"}
THESIS = Markov(own_article=False, leaf_width=1)


@pytest.fixture
def example(tmp_path):
    """The thesis's figure 5.1: three members who rate 3 : 4 : 3, and two who rate r2 and r3 alike."""
    members = {f"a{n}": {"r1": 3 * n, "r2": 4 * n, "r4": 3 * n} for n in (1, 2, 3)}
    members |= {f"b{n}": {"r2": n, "r3": n} for n in (1, 2)}
    links = [(item, article) for item, articles in LINKS.items() for article in articles.split()]
    return catalogue_of(tmp_path, make_draft("d", members, scale="stars"), links=links)


def test_the_worked_example_has_its_priors(example):
    arrays = THESIS.fit(example)
    items = THESIS.open(example, arrays).prior(example.domain("d"))
    articles = dict(zip(map(example.name, arrays["0/articles"]), np.exp(-arrays["0/surprises"]), strict=True))
    assert items == pytest.approx([0.075, 0.211, 0.089, 0.124], abs=6e-4)
    assert items.sum() == pytest.approx(0.5)
    expected = {"f1": 0.042, "f2": 0.149, "f3": 0.042, "f4": 0.025, "f5": 0.025, "f6": 0.025}
    assert articles == pytest.approx(expected, abs=6e-4)


def test_the_product_puts_the_item_with_more_links_first(example):
    query = ask(example, "d", ["f2", "f3", "f4", "f5"])
    assert ranked(fitted(replace(THESIS, likelihood="sum"), example), query)[:2] == ["r2", "r4"]
    assert ranked(fitted(THESIS, example), query)[:2] == ["r4", "r2"]


def test_whichever_item_links_to_more_of_a_profile_wins(example):
    model = fitted(THESIS, example)
    for profile in combinations([f"f{n}" for n in range(1, 7)], 4):
        r2, r4 = (len(set(profile) & set(LINKS[item].split())) for item in ("r2", "r4"))
        if r2 != r4:
            assert ranked(model, ask(example, "d", profile))[0] == ("r2" if r2 > r4 else "r4")


def test_long_lists_of_items_score_as_short_ones_do(example, monkeypatch):
    model, query = fitted(THESIS, example), ask(example, "d", ["f2", "f3", "f6"])
    expected = model.score(query)
    monkeypatch.setattr("segue.strategies.markov.model._LONG", 0)
    assert model.score(query).tolist() == expected.tolist()


def test_unlinked_items_come_last_by_prior(example):
    assert ranked(fitted(THESIS, example), ask(example, "d", ["f6"])) == ["r4", "r2", "r3", "r1"]


def literal(stars, leaves, linked):
    """Equations 5.12 to 5.25 as one dense matrix. Gives P(r), P(f) and P(f | r)."""
    p_leaf = np.array([len(leaf) for leaf in leaves]) / len(stars)
    r_given_l = np.array([(stars[leaf] / stars[leaf].sum(1, keepdims=True)).mean(0) for leaf in leaves])
    leaf_edges, link_edges = (r_given_l > 0).sum(0), linked.sum(1)
    f_given_r = linked / (leaf_edges + link_edges)[:, None]
    p_item = p_leaf @ r_given_l
    l_given_r = (leaf_edges / (leaf_edges + link_edges) * r_given_l * p_leaf[:, None] / p_item).T
    r_given_f = (f_given_r * p_item[:, None] / (p_item @ f_given_r)).T
    a, b, c = len(leaves), *linked.shape
    chain = np.block(
        [
            [np.zeros((a, a)), r_given_l, np.zeros((a, c))],
            [l_given_r, np.zeros((b, b)), f_given_r],
            [np.zeros((c, a)), r_given_f, np.zeros((c, c))],
        ]
    )
    assert chain.sum(1) == pytest.approx(1)
    values, vectors = np.linalg.eig(chain.T)
    assert values.real.min() == pytest.approx(-1)
    prior = vectors[:, values.real.argmax()].real
    prior /= prior.sum()
    return prior[a : a + b], prior[a + b :], f_given_r


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("likelihood", ["product", "sum"])
@pytest.mark.parametrize("leaf_width", [None, 1.5])
def test_scores_equal_the_dense_literal_equations(tmp_path, seed, likelihood, leaf_width):
    stars, members = random_stars(seed, 20, 10)
    random, names = (
        np.random.default_rng(seed),
        [f"i{n:03}" for n in range(10)] + [f"f{n}" for n in range(15)],
    )
    links = [(item, names[n]) for item in names[:10] for n in random.choice(25, 3) if names[n] != item]
    links += [(article, names[random.integers(10)]) for article in names[10:]] + [
        ("liked", "f0"),
        ("f1", "liked"),
    ]
    catalogue = catalogue_of(tmp_path, make_draft("d", members, scale="stars"), links=links)
    linked = np.array([[a == b or (a, b) in links or (b, a) in links for b in names] for a in names[:10]])
    leaves = mrkd_leaves(z_scores(csr_array(stars)), leaf_width) if leaf_width else [[n] for n in range(20)]
    p_item, p_article, f_given_r = literal(stars, leaves, linked)

    profile = linked[0] | np.isin(names, ["f0", "f1"])
    expected = p_item * f_given_r[:, profile].sum(1) / p_article[profile].mean()
    if likelihood == "product":
        expected *= [p_article[profile & ~own].prod() for own in linked]
    model = fitted(Markov(likelihood=likelihood, leaf_width=leaf_width), catalogue)
    scores = model.score(ask(catalogue, "d", ["i000", "liked"]))
    assert model.prior(catalogue.domain("d")) == pytest.approx(p_item, rel=1e-4)
    assert scores[expected > 0] == pytest.approx(np.log(expected[expected > 0]), abs=1e-3)
    assert (scores[expected == 0] < scores[expected > 0].min()).all()


def test_shards_give_the_same_prior(tmp_path):
    _, members = random_stars(0, 40, 10)
    items, links = [f"i{n:03}" for n in range(10)], [("i000", "f"), ("i001", "f"), ("i002", "i003")]
    whole = catalogue_of(tmp_path, make_draft("d", members, scale="stars"), links=links)
    parts = [dict(list(members.items())[start::4]) for start in range(4)]
    shards = Shards([make_draft("d", part, items=items, scale="stars").ratings.whole() for part in parts])
    sharded = whole.with_domains([replace(whole.domain("d"), ratings=shards)])
    one, four = (fitted(Markov(), each).prior(each.domain("d")) for each in (whole, sharded))
    assert four == pytest.approx(one, rel=1e-6)


def test_parts_that_are_not_connected_keep_their_share(tmp_path):
    members = {"a": ["A"], "b": ["A"], "c": ["A"], "d": ["B"]}
    catalogue = catalogue_of(tmp_path, make_draft("d", members), links=[("A", "x"), ("B", "y")])
    assert fitted(Markov(), catalogue).prior(catalogue.domain("d")) == pytest.approx([3 / 8, 1 / 8])


def test_a_large_profile_does_not_underflow(tmp_path):
    links = [(item, f"f{n}") for item, count in {"A": 3000, "B": 2999, "C": 10}.items() for n in range(count)]
    catalogue = catalogue_of(tmp_path, make_draft("d", {"u": ["B", "C"], "v": ["A", "C"]}), links=links)
    query = ask(catalogue, "d", [f"f{n}" for n in range(3000)])
    assert ranked(fitted(Markov(), catalogue), query) == ["A", "B", "C"]


@pytest.mark.parametrize("members", [{}, {"u": ["Old"], "v": ["Old"]}])
def test_unrated_items_and_domains_are_reached_by_their_links(tmp_path, members):
    draft = make_draft("d", members, items=["New", "Old"])
    catalogue = catalogue_of(tmp_path, draft, links=[("New", "x"), ("liked", "x"), ("Old", "y")])
    assert ranked(fitted(Markov(), catalogue), ask(catalogue, "d", ["liked"])) == ["New", "Old"]


def test_a_weaker_like_counts_for_less(example):
    model = fitted(THESIS, example)
    assert ranked(model, ask(example, "d", {"f1": 1, "f4": 0.2}))[0] == "r2"
    assert ranked(model, ask(example, "d", {"f1": 0.2, "f4": 1}))[0] == "r4"
    plain = scores_by_name(model, ask(example, "d", ["f4"]))
    assert scores_by_name(model, ask(example, "d", {"f4": 0.3, "f1": -1})) == pytest.approx(plain)


def test_reasons_prefer_a_direct_link_and_then_a_rare_article(tmp_path):
    links = [(side, shared) for side in ("Film", "Band", "Other film") for shared in ("Rare", "Hub")]
    links += [("Other film", "Band"), ("Choir", "Hub"), ("Duo", "Hub")]
    catalogue = catalogue_of(tmp_path, make_draft("d", {"u": ["Band", "Choir", "Duo"]}), links=links)
    model = fitted(Markov(), catalogue)
    for like, path in {"Film": ["Film", "Rare", "Band"], "Other film": ["Other film", "Band"]}.items():
        ((liked, _, found),) = reasons_for(model, catalogue, ask(catalogue, "d", [like]), "Band")
        assert (liked, found) == (like, path)


def test_an_item_with_only_tags_enters_through_their_articles(tmp_path):
    links = [("Jazz", "Bebop"), ("Bird", "Bebop"), ("Other", "x")]
    page = Item("a page", matched=False, tag_articles=[make_vocabulary(tmp_path, links).exact("Jazz")])
    catalogue = catalogue_of(tmp_path, make_draft("d", {}, items=[page, "Other"]), links=links)
    model, query = fitted(Markov(), catalogue), ask(catalogue, "d", ["Bird"])
    assert ranked(model, query) == ["a page", "Other"]
    assert reasons_for(model, catalogue, query, "a page")[0][2] == []  # a path to its tag would not end at it


def test_z_scores_of_the_text_and_of_equal_ratings():
    scores = z_scores(csr_array([[1.0, 2], [2, 4], [3, 3], [5, 0]])).toarray()
    assert scores == pytest.approx(np.array([[-1, 1], [-1, 1], [0, 0], [0, 0]]) / 2**0.5)


def points(rows):
    """A sparse matrix in which NaN is missing and zero is a value."""
    rows = np.array(rows, float)
    return csr_array((rows[~np.isnan(rows)], (~np.isnan(rows)).nonzero()), rows.shape)


def test_the_tree_of_the_text():
    leaves = mrkd_leaves(points([[-1, 0, 1], [-1, 0, 2], [-1, 0, 3], [-2, 5, np.nan]]), 1)
    assert sorted(leaf.tolist() for leaf in leaves) == [[0], [1, 2], [3]]


@pytest.mark.parametrize("seed", range(5))
def test_the_tree_equals_its_recursive_definition(seed):
    random = np.random.default_rng(seed)
    rows = np.where(random.random((60, 12)) < 0.3, random.integers(-4, 5, (60, 12)) / 2, np.nan)

    def split(node):
        low, high = np.fmin.reduce(rows[node]), np.fmax.reduce(rows[node])
        widest = np.nan_to_num(high - low).argmax()
        if not high[widest] - low[widest] > 1:
            return [node.tolist()]
        left = rows[node, widest] < (low[widest] + high[widest]) / 2
        return split(node[left]) + split(node[~left])

    assert sorted(leaf.tolist() for leaf in mrkd_leaves(points(rows), 1)) == sorted(split(np.arange(60)))


def test_a_sample_keeps_the_three_statistics():
    random = np.random.default_rng(0)
    ratings = csr_array((random.random((600, 200)) < random.random((600, 1)) ** 3 + 0.1) * 1.0)
    drawn = sample(ratings, members=60, items=100, tolerance=0.02, seed=0)
    per_item, per_member, density = statistics(np.diff(ratings.indptr), 200)
    assert (drawn.shape[0], len(set(drawn.indices))) == (60, 100)
    assert drawn.nnz / 100 == pytest.approx(per_item / 10, rel=0.02)
    assert drawn.nnz / 60 == pytest.approx(per_member / 2, rel=0.02)
    assert drawn.nnz / (60 * 100) == pytest.approx(density, rel=0.02)


def test_a_sample_that_cannot_keep_them_says_so(example):
    model = fitted(Markov(sample_members=1, tolerance=0.01), example)
    with pytest.raises(CannotServeError, match="larger sample or tolerance"):
        model.score(ask(example, "d", ["f1"]))


def test_a_sample_as_large_as_the_community_changes_nothing(example):
    whole, sampled = (
        fitted(s, example).prior(example.domain("d")) for s in (Markov(), Markov(sample_members=9))
    )
    assert sampled == pytest.approx(whole)
