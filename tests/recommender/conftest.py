import pytest
from support import scenes_catalogue

from segue import Recommender
from segue.strategies import strategy_named


@pytest.fixture(scope="module")
def recommender(tmp_path_factory):
    catalogue = scenes_catalogue(tmp_path_factory.mktemp("home"))
    names = ("bridge", "popular", "item-knn")
    return Recommender.fit(catalogue, {name: strategy_named(name) for name in names})
