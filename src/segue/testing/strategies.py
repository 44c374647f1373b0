"""What every strategy must do, tried on a small catalogue with an obvious right answer."""

import json
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from segue import Home, add_domain, import_links
from segue.describing.ties import RANKS
from segue.domains import Catalogue, Profile
from segue.errors import CannotServeError
from segue.evaluation import load_catalogue
from segue.storage import Ints, Part, PartWriter, prefixed, scoped, top_indices
from segue.strategies import Model, Query, Strategy, from_spec, storable_spec
from segue.strategies.helpers.ranking import own_items

SCENES = ("Punk", "Jazz", "Folk")
PUNK = {"Punk music 0": 1, "Punk music 1": 1, "Punk music 2": 1}
TOLERANCE = 1e-4


def scenes(home: Home) -> Catalogue:
    """Films and music with one community, and books with none. Each member keeps to one of three scenes.

    Items are named like `Punk films 3`. Each is tagged with its scene, and links to a hub and to some of
    the scene's themes. `Punk films 11` is another director's work under the article of `Punk films 10`.
    """
    random, links = np.random.default_rng(0), list[tuple[str, str]]()
    items: dict[str, list[dict[str, str]]] = {"films": [], "music": [], "books": []}
    for domain, scene, number in product(items, SCENES, range(12)):
        title, article = f"{scene} {domain} {number}", f"{scene} {domain} {min(number, 10)}"
        items[domain].append(
            {"item": title, "title": title, "article": article, "creator": title, "tags": scene}
        )
        themes = [f"{scene} theme {theme}" for theme in random.choice(6, 3, replace=False)]
        links += [(article, target) for target in ("United States", *themes)]
    import_links(home, pl.DataFrame(links, ["source", "target"], orient="row"))
    towns = {f"u{number}": SCENES[number % 3] for number in range(150)}
    users = pl.DataFrame({"user": list(towns), "town": list(towns.values())})

    def likes(domain: str) -> Iterator[dict[str, str]]:
        for user, scene in towns.items():
            for number in random.choice(12, 5, replace=False):
                yield {"user": user, "item": f"{scene} {domain} {number}"}

    for domain in ("films", "music"):
        ratings = pl.DataFrame(likes(domain))
        add_domain(home, domain, ratings, items=pl.DataFrame(items[domain]), users=users, community="town")
    add_domain(home, "books", items=pl.DataFrame(items["books"]))
    return load_catalogue(home)


def query_of(catalogue: Catalogue, domain: str, weights: Mapping[str, float]) -> Query:
    nodes = {node: weight for name, weight in weights.items() if (node := catalogue.exact(name)) is not None}
    return Query(catalogue.domain(domain), Profile.of(nodes))


def best_items(model: Model, query: Query, count: int) -> Ints:
    scores = model.score(query)
    scores[own_items(query.domain, query.profile)] = -np.inf
    return top_indices(scores, count)


def assert_answers_or_refuses(model: Model, query: Query) -> None:
    try:
        scores = model.score(query)
    except CannotServeError as lack:
        assert str(lack).endswith((".", "?")), "a refusal says in a sentence what is lacking"
    else:
        assert scores.shape == (len(query.domain),)
        assert np.isfinite(scores).all()
        ends = np.unique([scores.argmin(), scores.argmax()])
        assert len(model.explain(query, ends)) == len(ends)


class StrategyContract:
    """Subclass it under a name that pytest collects, and set `strategy`."""

    strategy: Strategy
    personal = True  # whether its lists follow the profile
    domains: tuple[str, ...] = ("music", "films")  # where it can recommend from likes in music
    sure_of = 3  # how many of its first results must be of the profile's scene

    @pytest.fixture(scope="class")
    @classmethod
    def catalogue(cls, tmp_path_factory: pytest.TempPathFactory) -> Catalogue:
        return scenes(Home(tmp_path_factory.mktemp("scenes")))

    @pytest.fixture(scope="class")
    @classmethod
    def model(cls, catalogue: Catalogue) -> Model:
        return cls.strategy.open(catalogue, cls.strategy.fit(catalogue))

    def test_scores_are_finite_floats_that_the_caller_may_change(
        self, model: Model, catalogue: Catalogue
    ) -> None:
        query = query_of(catalogue, "music", PUNK)
        scores = model.score(query)
        kept = scores.copy()
        scores[:] = -np.inf
        assert kept.shape == (len(query.domain),)
        assert np.isfinite(kept).all()
        assert_array_equal(model.score(query), kept)
        assert query.profile.weights.tolist() == [1, 1, 1]

    def test_a_stranger_gets_their_scene(self, model: Model, catalogue: Catalogue) -> None:
        if not self.personal:
            return
        for domain, scene in product(self.domains, SCENES):
            query = query_of(catalogue, domain, {f"{scene} music {number}": 1 for number in range(3)})
            for item in best_items(model, query, self.sure_of).tolist():
                assert query.domain.title(item).startswith(scene)
        with pytest.raises(CannotServeError):  # a popular list must not pass for a personal one
            model.score(query_of(catalogue, "music", {}))

    @pytest.mark.filterwarnings("error")
    def test_odd_profiles_get_an_answer_or_a_reason(self, model: Model, catalogue: Catalogue) -> None:
        profiles: list[Mapping[str, float]] = [{}, PUNK, {"Punk music 0": -1}, {"Punk music 0": 0}]
        profiles += [{name: 1} for name in ("Punk theme 1", "Punk books 0", "Punk films 11")]
        profiles.append({"Punk music 0": 1, "Jazz music 0": -1, "Folk films 0": 0, "Jazz books 1": 1e-9})
        profiles.append({catalogue.name(node): 1 for node in range(catalogue.size)})
        for domain, weights in product(("music", "books"), profiles):
            assert_answers_or_refuses(model, query_of(catalogue, domain, weights))

    def test_batches_and_threads_give_the_same_scores(self, model: Model, catalogue: Catalogue) -> None:
        likes = [f"{scene} music {number}" for scene in SCENES for number in range(4)]
        queries = [query_of(catalogue, "music", {like: 1}) for like in likes]
        alone = np.stack([model.score(query) for query in queries])
        assert_allclose(model.score_many(queries), alone, TOLERANCE, TOLERANCE)
        with ThreadPoolExecutor(4) as threads:
            assert_array_equal(np.stack(list(threads.map(model.score, queries))), alone)

    def test_fitted_again_and_stored_it_answers_alike(
        self, model: Model, catalogue: Catalogue, tmp_path: Path
    ) -> None:
        strategy = from_spec(json.loads(json.dumps(storable_spec(self.strategy))))
        assert (type(strategy), vars(strategy)) == (type(self.strategy), vars(self.strategy))
        with PartWriter(tmp_path / "part") as writer:
            catalogue.save(writer)
            writer.add(prefixed("model", strategy.fit(catalogue)))
        part, expected = Part(tmp_path / "part"), model.score(query_of(catalogue, "music", PUNK))
        whole = Catalogue.load(catalogue.vocabulary, part, catalogue.encoder)
        for removed in (None, "books", "films"):
            stored = whole.with_domains(each for name, each in whole.domains.items() if name != removed)
            mapped = strategy.open(stored, scoped("model", part.arrays))
            assert_allclose(mapped.score(query_of(stored, "music", PUNK)), expected, TOLERANCE, TOLERANCE)

    def test_reasons_name_likes_and_follow_real_links(self, model: Model, catalogue: Catalogue) -> None:
        for domain in self.domains:
            query = query_of(catalogue, domain, PUNK | {"Jazz music 0": -1})
            items = best_items(model, query, 12)
            for item, reasons in zip(items.tolist(), model.explain(query, items), strict=True):
                by_share = sorted(reasons, key=lambda reason: -reason.share)
                assert reasons in (by_share, sorted(by_share, key=lambda reason: RANKS[reason.kind]))
                assert {catalogue.name(reason.liked) for reason in reasons} <= PUNK.keys()
                for reason in (each for each in reasons if each.path):
                    assert (reason.path[0], reason.path[-1]) == (reason.liked, query.domain.own[item])
                    assert all(catalogue.vocabulary.linked(*step) for step in pairwise(reason.path))
