import time
from pathlib import Path

import pytest

import segue
from segue.log import Context, Log, taste


@pytest.fixture(scope="session")
def exports():
    return Path(__file__).parent / "exports"


@pytest.fixture(scope="session")
def starter_home(tmp_path_factory):
    """A home that has prepared the starter catalogue and the gazetteer, which take a second each."""
    from segue.matching import Gazetteer

    home = segue.Home(tmp_path_factory.mktemp("starter"))
    segue.load(home)
    Gazetteer.open(home)
    return home


@pytest.fixture(scope="session")
def catalogue(starter_home):
    return segue.load(starter_home).catalogue


@pytest.fixture
def home(tmp_path, starter_home):
    import shutil

    return segue.Home(shutil.copytree(starter_home.path, tmp_path / "home"))


@pytest.fixture
def log(home):
    return Log(home)


@pytest.fixture(autouse=True)
def set_zone(monkeypatch):
    def set_zone(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    set_zone("UTC")
    yield set_zone
    monkeypatch.undo()
    time.tzset()


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def add(log, catalogue, write):
    """Write a file and import it."""

    def add(name, content, *, remember=False, **options):
        options = segue.log.Options(**options)
        return log.add(write(name, content), catalogue, options=options, remember=remember)

    return add


@pytest.fixture
def weights(log, catalogue):
    """The profile for a context, by article."""

    def weights(*others, half_life=None, **context):
        profile = taste(
            [log, *others], catalogue, context=Context.parse(**context), half_life=half_life
        ).profile
        return dict(zip(map(catalogue.name, profile.nodes.tolist()), profile.weights.tolist(), strict=True))

    return weights


@pytest.fixture
def liked(weights):
    return lambda *others, **context: {a for a, weight in weights(*others, **context).items() if weight > 0}
