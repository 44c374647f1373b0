"""What every registered strategy must do, with its default settings."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from asking import ask
from support import SCENES, make_draft, make_vocabulary, scenes_catalogue

from segue.domains import Catalogue, Item
from segue.errors import CannotServeError
from segue.storage import Part, PartWriter, top_indices
from segue.strategies import STRATEGIES, from_spec, strategy_named, to_spec

PUNK = {"Punk music 0": 1, "Punk music 1": 1, "Punk music 2": 1}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("contract")


@pytest.fixture(scope="module")
def catalogue(folder):
    """Three scenes, whose members live in a town each. Films and music share their members."""
    scenes = scenes_catalogue(folder, community="town")
    towns = {f"u{n}": {"town": SCENES[n % 3]} for n in range(150)}
    return scenes.with_domains(replace(domain, attributes=towns) for domain in scenes.domains.values())


@pytest.fixture(scope="module", params=STRATEGIES)
def strategy(request):
    return strategy_named(request.param)


@pytest.fixture(scope="module")
def arrays(strategy, catalogue):
    return strategy.fit(catalogue)


@pytest.fixture(scope="module")
def model(strategy, catalogue, arrays):
    return strategy.open(catalogue, arrays)


def best(model, query, count):
    scores, own = model.score(query), query.domain.items_at(query.profile.nodes)
    scores[own[own >= 0]] = -np.inf
    return top_indices(scores, count)


def assert_answers_or_refuses(model, query):
    try:
        scores = model.score(query)
    except CannotServeError as lack:
        assert str(lack).endswith((".", "?"))
    else:
        assert scores.shape == (len(query.domain),)
        assert np.isfinite(scores).all()
        ends = np.unique([scores.argmin(), scores.argmax()])
        assert len(model.explain(query, ends)) == len(ends)


def store(path, catalogue, arrays):
    with PartWriter(path) as part:
        catalogue.save(part)
        part.add({f"model/{name}": array for name, array in arrays.items()})
    return Part(path)


def test_scores_are_finite_floats_that_the_caller_may_change(model, catalogue):
    query = ask(catalogue, "music", PUNK)
    scores = model.score(query)
    kept = scores.copy()
    scores[:] = -np.inf
    assert kept.shape == (36,)
    assert np.isfinite(kept).all()
    np.testing.assert_array_equal(model.score(query), kept)
    assert query.profile.weights.tolist() == [1, 1, 1]


@pytest.mark.parametrize("domain", ["music", "films"])
@pytest.mark.parametrize("scene", SCENES)
def test_a_stranger_gets_their_scene(strategy, model, catalogue, domain, scene):
    query = ask(catalogue, domain, {f"{scene} music {n}": 1 for n in range(3)})
    items = best(model, query, 3)
    if strategy.name == "popular":
        assert query.domain.likes[items[0]] >= np.sort(query.domain.likes)[-4]
    else:
        # Variety is the point of one strategy, so only its first choice is bound to the scene.
        items = items[:1] if strategy.name == "diversified" else items
        assert {query.domain.names[item].split()[0] for item in items} == {scene}


def test_nothing_to_go_on_is_not_answered_with_a_popular_list(strategy, model, catalogue):
    query = ask(catalogue, "music", {})
    if strategy.name == "popular":
        np.testing.assert_array_equal(model.score(query), query.domain.likes)
    else:
        with pytest.raises(CannotServeError):
            model.score(query)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("domain", ["music", "books"])
def test_odd_profiles_get_an_answer_or_a_reason(model, catalogue, domain):
    everything = {catalogue.name(node): 1 for node in range(catalogue.size)}
    mixed = {"Punk music 0": 1, "Jazz music 0": -1, "Folk films 0": 0, "Jazz books 1": 1e-9}
    dislike, seen = {"Punk music 0": -1}, {"Punk music 0": 0}
    for weights in ({}, PUNK, dislike, seen, {"Punk theme 1": 1}, {"Punk books 0": 1}, mixed, everything):
        assert_answers_or_refuses(model, ask(catalogue, domain, weights))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("links", [[], [("A", "B"), ("C", "B")]])
def test_no_domain_fails_the_fit(strategy, tmp_path, links):
    drafts = [
        make_draft("single", {"u": ["A"]}),
        make_draft("hated", {"u": {"A": -1, "C": -1}, "v": {"A": -1}}),
        make_draft("stars", {"u": {"A": 3, "D": 3}, "v": {"D": 3, "C": 3}}, items=["E"], scale="stars"),
        make_draft("plays", {"u": {"A": 0, "D": 9e6}, "v": {"C": 0}}, scale="counts", community="both"),
        make_draft("unrated", {}, items=[Item("Page", matched=False, tags=["x"]), "C"], community="both"),
    ]
    catalogue = Catalogue.of(make_vocabulary(tmp_path, links), drafts)
    model = strategy.open(catalogue, strategy.fit(catalogue))
    for domain in catalogue.domains:
        for like in ("A", "D", "E", "Page"):
            assert_answers_or_refuses(model, ask(catalogue, domain, {like: 1}))


def test_batches_and_threads_give_the_same_scores(model, catalogue):
    queries = [ask(catalogue, "music", {f"{scene} music {n}": 1}) for scene in SCENES for n in range(4)]
    alone = np.stack([model.score(query) for query in queries])
    np.testing.assert_allclose(model.score_many(queries), alone, rtol=1e-4, atol=1e-4)
    with ThreadPoolExecutor(4) as threads:
        np.testing.assert_array_equal(np.stack(list(threads.map(model.score, queries))), alone)


def test_fitting_again_gives_the_same_model(strategy, model, catalogue):
    query, again = ask(catalogue, "music", PUNK), strategy.open(catalogue, strategy.fit(catalogue))
    np.testing.assert_allclose(again.score(query), model.score(query), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("removed", [None, "books", "films"])
def test_a_stored_model_answers_alike(strategy, model, catalogue, arrays, tmp_path, removed):
    part = store(tmp_path / "part", catalogue, arrays)
    stored = Catalogue.load(catalogue.vocabulary, part)
    stored = stored.with_domains(domain for name, domain in stored.domains.items() if name != removed)
    reopened = from_spec(json.loads(json.dumps(to_spec(strategy))))
    assert reopened == strategy
    mapped = reopened.open(stored, {name: part.arrays[f"model/{name}"] for name in arrays})
    np.testing.assert_allclose(
        mapped.score(ask(stored, "music", PUNK)), model.score(ask(catalogue, "music", PUNK)), 1e-4, 1e-4
    )


@pytest.mark.parametrize("domain", ["music", "films"])
def test_reasons_name_likes_and_follow_real_links(model, catalogue, domain):
    query = ask(catalogue, domain, PUNK | {"Jazz music 0": -1})
    items = best(model, query, 5)
    for item, reasons in zip(items, model.explain(query, items), strict=True):
        assert [r.share for r in reasons] == sorted((r.share for r in reasons), reverse=True)
        for reason in reasons:
            assert catalogue.name(reason.liked) in PUNK
            if path := list(reason.path):
                assert (path[0], path[-1]) == (reason.liked, query.domain.nodes[item])
                assert all(catalogue.vocabulary.linked(a, b) for a, b in pairwise(path))


ANSWER = """
import sys
from pathlib import Path
import numpy as np
from segue.domains import Catalogue, Profile
from segue.storage import Part, scoped
from segue.strategies import STRATEGIES, Query, strategy_named
from segue.vocabulary import Vocabulary

for name in STRATEGIES:
    part = Part(Path(sys.argv[1], name))
    catalogue = Catalogue.load(Vocabulary.open(sys.argv[1]), part)
    model = strategy_named(name).open(catalogue, scoped("model", part.arrays))
    query = Query(catalogue.domain("music"), Profile.of({catalogue.exact("Punk music 0"): 1}))
    model.score(query), model.explain(query, np.arange(3))
    assert not {"scipy", "polars"} & sys.modules.keys(), name
"""


def test_answering_loads_no_heavy_library(catalogue, folder):
    for name in STRATEGIES:
        store(folder / name, catalogue, strategy_named(name).fit(catalogue))
    answered = subprocess.run([sys.executable, "-c", ANSWER, folder], capture_output=True, text=True)
    assert answered.returncode == 0, answered.stderr
