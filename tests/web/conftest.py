import shutil

import pytest
from fastapi.testclient import TestClient
from support_web import LETTERBOXD

import segue
from segue.log import Log
from segue.web.app import create_app
from segue.web.tokens import Tokens


@pytest.fixture(scope="session")
def starter(tmp_path_factory):
    """A home in which the starter catalogue has been built."""
    home = segue.Home(tmp_path_factory.mktemp("starter"))
    segue.load(home)
    return home


@pytest.fixture
def home(home, starter):
    shutil.copytree(starter.path, home.path)
    return home


@pytest.fixture
def connect(home):
    def client(access=None, token=None, host="localhost:8000"):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return TestClient(create_app(home, access), base_url=f"http://{host}/api/v1", headers=headers)

    return client


@pytest.fixture
def client(connect, home):
    """The home's owner, signed in."""
    return connect(token=Tokens(home).add("me"))


@pytest.fixture
def anonymous(connect):
    return connect()


@pytest.fixture
def service(connect, home):
    return connect(token=Tokens(home).add("shop", service=True))


@pytest.fixture
def fill_log(tmp_path):
    """Put five films into someone's log."""

    def fill(home, person="me"):
        path = tmp_path / LETTERBOXD[0]
        path.write_bytes(LETTERBOXD[1])
        log = Log(home, person=person)
        log.add([path], segue.load(home).catalogue)
        return log

    return fill
