"""The contract suite on each of Segue's own strategies, and what those must do besides."""

import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from asking import ask, fitted
from support import make_draft, make_vocabulary

from segue.domains import Catalogue, Item
from segue.storage import Home, PartWriter, prefixed
from segue.strategies import STRATEGIES, Model, Strategy, parse, strategy_named
from segue.testing import StrategyContract
from segue.testing.strategies import PUNK, assert_answers_or_refuses, scenes

# Variety is the point of `diversified`, so only its first choice is bound to the scene.
EXCEPTIONS = {"popular": {"personal": False}, "diversified": {"sure_of": 1}}
for name in STRATEGIES:
    suite = f"Test{name.title().replace('-', '')}"
    globals()[suite] = type(
        suite, (StrategyContract,), {"strategy": strategy_named(name), **EXCEPTIONS.get(name, {})}
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("contract")


@pytest.fixture(scope="module")
def catalogue(folder):
    return scenes(Home(folder / "home"))


@dataclass(frozen=True)
class Impostor(Strategy, Model):
    """It passes off the popular list as a personal one."""

    def fit(self, catalogue):
        return {}

    def open(self, catalogue, arrays):
        return self

    def score(self, query):
        return query.domain.likes * 1.0


def test_the_contract_catches_a_popular_list_in_disguise(catalogue):
    with pytest.raises(AssertionError):
        StrategyContract().test_a_stranger_gets_their_scene(Impostor(), catalogue)


def test_popular_counts_likes_whoever_asks(catalogue):
    model = fitted(strategy_named("popular"), catalogue)
    for likes in ({}, PUNK):
        np.testing.assert_array_equal(
            model.score(ask(catalogue, "music", likes)), catalogue.domain("music").likes
        )


@pytest.mark.parametrize(
    ("text", "reads"),
    [
        ("ease", set()),
        ("demographic", {"attributes"}),
        ("discounted", {"about", "adventure"}),
        ("mixed:parts=folksonomy+demographic", {"tags", "attributes"}),
    ],
)
def test_a_model_says_what_it_reads_of_a_query(catalogue, text, reads):
    assert fitted(parse(text)[1], catalogue).reads == reads


@pytest.mark.parametrize("name", ["bridge", "content", "markov", "walk"])
def test_an_item_that_shares_an_article_has_all_of_its_links(tmp_path, name):
    links = [
        (article, f"{article[0]} theme {n}") for article in ("A", "A book", "B", "B book") for n in range(40)
    ]
    films = make_draft("films", {}, items=["A", Item("A", own_name="A remake"), "B"])
    books = make_draft("books", {}, items=["A book", "B book"])
    catalogue = Catalogue.of(make_vocabulary(tmp_path, links), [films, books])
    model = fitted(strategy_named(name), catalogue)
    original, remake = (model.score(ask(catalogue, "books", [like])) for like in ("A", "A remake"))
    assert remake[0] > remake[1]
    scores = model.score(ask(catalogue, "films", ["A book"]))
    assert scores[1] > scores[2]
    if name != "walk":  # which takes one more step to reach the article
        assert remake == pytest.approx(original, rel=0.01)
        assert scores[1] == pytest.approx(scores[0], rel=0.1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", STRATEGIES)
@pytest.mark.parametrize("links", [[], [("A", "B"), ("C", "B")]])
def test_no_domain_fails_the_fit(name, tmp_path, links):
    drafts = [
        make_draft("single", {"u": ["A"]}),
        make_draft("hated", {"u": {"A": -1, "C": -1}, "v": {"A": -1}}),
        make_draft("stars", {"u": {"A": 3, "D": 3}, "v": {"D": 3, "C": 3}}, items=["E"], scale="stars"),
        make_draft("plays", {"u": {"A": 0, "D": 9e6}, "v": {"C": 0}}, scale="counts", community="both"),
        make_draft("unrated", {}, items=[Item("Page", matched=False, tags=["x"]), "C"], community="both"),
    ]
    catalogue = Catalogue.of(make_vocabulary(tmp_path, links), drafts)
    model = fitted(strategy_named(name), catalogue)
    for domain in catalogue.domains:
        for like in ("A", "D", "E", "Page"):
            assert_answers_or_refuses(model, ask(catalogue, domain, {like: 1}))


ANSWER = """
import sys
from pathlib import Path
import numpy as np
from segue.domains import Catalogue, Profile
from segue.storage import Part, scoped
from segue.strategies import STRATEGIES, Query, from_spec
from segue.vocabulary import Vocabulary

for name in STRATEGIES:
    part = Part(Path(sys.argv[1], name))
    catalogue = Catalogue.load(Vocabulary.open(Path(sys.argv[1], "home")), part)
    model = from_spec({"strategy": name}).open(catalogue, scoped("model", part.arrays))
    query = Query(catalogue.domain("music"), Profile.of({catalogue.exact("Punk music 0"): 1}))
    model.score(query), model.explain(query, np.arange(3))
    assert not {"scipy", "polars", "importlib.metadata"} & sys.modules.keys(), name
"""


def test_answering_loads_no_heavy_library_and_reads_no_entry_point(catalogue, folder):
    for name in STRATEGIES:
        with PartWriter(folder / name) as part:
            catalogue.save(part)
            part.add(prefixed("model", strategy_named(name).fit(catalogue)))
    answered = subprocess.run([sys.executable, "-c", ANSWER, folder], capture_output=True, text=True)
    assert answered.returncode == 0, answered.stderr
