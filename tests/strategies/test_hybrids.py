from dataclasses import dataclass

import numpy as np
import pytest
from asking import ask, catalogue_of, fitted, ranked, reasons_for
from support import make_draft, scenes_catalogue

from segue.domains import Item, Profile
from segue.errors import CannotServeError, SegueError
from segue.strategies import Evidence, Model, Strategy, discount, diversify
from segue.strategies.chains import Augmented, Cascade, MetaLevel
from segue.strategies.discounted import DAY, Discounted
from segue.strategies.diversified import Diversified
from segue.strategies.hybrids import Mixed, Switching, Weighted
from segue.strategies.user_knn import UserKnn


@dataclass(frozen=True)
class Fixed(Strategy, Model):
    """A user's own strategy: always these scores, or a refusal if there are none."""

    name = "fixed"
    scores: tuple = ()

    def fit(self, catalogue):
        return {}

    def open(self, catalogue, arrays):
        return self

    def score(self, query):
        if not self.scores:
            raise CannotServeError("fixed has no scores.")
        return np.array(self.scores, float)

    def explain(self, query, items):
        return [[Evidence(int(query.profile.nodes[0]), self.scores[item])] for item in items]


FORWARD, BACKWARD, NOTHING = Fixed((5, 4, 3, 2, 1)), Fixed((100, 200, 300, 400, 500)), Fixed()


@pytest.fixture
def letters(tmp_path):
    return catalogue_of(tmp_path, make_draft("d", {}, items="ABCDE"), links=[("x", "y")])


@pytest.mark.parametrize(
    ("strategy", "likes", "order"),
    [
        (Weighted(parts=[FORWARD, BACKWARD], weights=[2, 1]), "x", "ABCDE"),
        (Weighted(parts=[FORWARD, BACKWARD], weights=[1, 2]), "x", "EDCBA"),
        (Weighted(parts=[NOTHING, BACKWARD]), "x", "EDCBA"),
        (Switching(parts=[NOTHING, BACKWARD, FORWARD]), "x", "EDCBA"),
        (Switching(parts=[BACKWARD, FORWARD], min_likes=[2, 0]), "x", "ABCDE"),
        (Switching(parts=[BACKWARD, FORWARD], min_likes=[2, 0]), "xy", "EDCBA"),
        (Mixed(parts=[FORWARD, BACKWARD]), "x", "AEBDC"),
        (Mixed(parts=[FORWARD, BACKWARD]), "A", "BECD"),
        (Mixed(parts=[Fixed((0, 1, 0, 0, 0)), BACKWARD]), "x", "BEDCA"),
        (Cascade(first=FORWARD, second=BACKWARD, candidates=3), "x", "CBADE"),
        (Cascade(first=FORWARD, second=BACKWARD, candidates=3), "A", "DCBE"),
        (Cascade(first=FORWARD, second=NOTHING), "x", "ABCDE"),
        (Augmented(first=NOTHING, second=BACKWARD), "x", "EDCBA"),
        (Weighted(parts=[Mixed(parts=[FORWARD, BACKWARD]), NOTHING]), "x", "AEBDC"),
    ],
)
def test_hybrids_give_the_order_that_they_promise(letters, strategy, likes, order):
    assert "".join(ranked(fitted(strategy, letters), ask(letters, "d", likes))) == order


@pytest.mark.parametrize("kind", [Weighted, Switching, Mixed])
def test_a_hybrid_whose_parts_all_refuse_gives_their_reasons(letters, kind):
    with pytest.raises(CannotServeError, match=r"fixed has no scores.*ease needs ratings"):
        fitted(kind(parts=[NOTHING, "ease"]), letters).score(ask(letters, "d", "x"))


def test_reasons_come_from_the_parts_that_counted(letters):
    query = ask(letters, "d", "x")
    mixed, weighted = (fitted(kind(parts=[FORWARD, BACKWARD]), letters) for kind in (Mixed, Weighted))
    assert [reasons_for(mixed, letters, query, name)[0][1] for name in "AE"] == [5, 500]
    assert reasons_for(weighted, letters, query, "A") == [("x", pytest.approx(6 / 2**0.5), [])]


@pytest.mark.parametrize("strategy", [Augmented(second="ease"), MetaLevel(size=8)])
def test_a_chain_carries_a_collaborative_strategy_across_domains(tmp_path, strategy):
    catalogue = scenes_catalogue(tmp_path)
    model, query = fitted(strategy, catalogue), ask(catalogue, "music", ["Folk books 3"])
    best = ranked(model, query)[:5]
    assert all(name.startswith("Folk") for name in best)
    assert [liked for liked, _, _ in reasons_for(model, catalogue, query, best[0])] == ["Folk books 3"]


def test_meta_level_finds_neighbours_who_rated_nothing_in_common(tmp_path):
    items = [Item(name, tags=[tag]) for name, tag in zip("ABCDEF", "xxyyzz", strict=True)]
    catalogue = catalogue_of(tmp_path, make_draft("d", {"u": ["B", "F"], "v": ["C"]}, items=items))
    query = ask(catalogue, "d", ["A"])
    with pytest.raises(CannotServeError):
        fitted(UserKnn(), catalogue).score(query)
    assert ranked(fitted(MetaLevel(), catalogue), query)[:3] == ["B", "E", "F"]


def test_discount_halves_by_age_and_keeps_the_undated():
    now = 20_000 * DAY
    times = np.array([now, now - 30 * DAY, now - 60 * DAY, 0, 1])
    profile = Profile(np.arange(5), np.array([1, 1, -1, 1, 1], np.float32), times=times)
    assert discount(profile, half_life=30).weights == pytest.approx([1, 0.5, -0.25, 1, 2**-30])
    assert discount(undated := profile._replace(times=None)) is undated
    with pytest.raises(SegueError, match="above 0"):
        discount(profile, half_life=0)


@pytest.mark.parametrize("name", ["item-knn", "content", "markov", "walk"])
@pytest.mark.parametrize(("days", "scene"), [([9000, 8000], "Punk"), ([8000, 9000], "Jazz")])
def test_discounting_lets_the_newer_taste_win(tmp_path, name, days, scene):
    catalogue = scenes_catalogue(tmp_path)
    query = ask(catalogue, "music", ["Punk music 0", "Jazz music 0"])
    query = query._replace(profile=query.profile._replace(times=np.array(days) * DAY))
    assert ranked(fitted(Discounted(of=name), catalogue), query)[0].startswith(scene)


@pytest.fixture
def sequels(tmp_path):
    links = [(item, "Saga") for item in "ABC"] + [("D", "x"), ("E", "y")]
    return catalogue_of(tmp_path, make_draft("d", {}, items="ABCDE"), links=links)


@pytest.mark.parametrize(("strength", "order"), [(0, "ABCDE"), (0.1, "ABCDE"), (0.5, "ADBCE")])
def test_diversity_breaks_up_a_run_of_alike_items(sequels, strength, order):
    model = fitted(Diversified(of=FORWARD, strength=strength), sequels)
    assert "".join(ranked(model, ask(sequels, "d", "x"))) == order


def test_diversify_leaves_filtered_items_out(sequels):
    scores = np.array([5, 4, -np.inf, 2, 1])
    varied = diversify(scores, ask(sequels, "d", "x"), sequels, strength=0.9)
    assert np.argsort(-varied).tolist() == [0, 3, 1, 4, 2]
    assert (varied[2], scores[0]) == (-np.inf, 5)
