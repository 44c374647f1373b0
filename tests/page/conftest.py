"""The page, driven in Chromium against a real server. Each test has a person of its own."""

import shutil
from contextlib import ExitStack
from itertools import count
from typing import NamedTuple

import pytest
from support_web import LETTERBOXD, serving

import segue
from segue.log import Log
from segue.web.tokens import Tokens

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
NUMBERS = count()


class Site(NamedTuple):
    url: str
    home: segue.Home


class Person:
    def __init__(self, home, folder, name=None):
        self.name = name or f"person{next(NUMBERS)}"
        self.token = Tokens(home).add(self.name)
        self.log = Log(home, person=self.name)
        self._home, self._folder = home, folder

    @property
    def catalogue(self):
        return segue.load(self._home).catalogue

    def add(self, name=LETTERBOXD[0], content=LETTERBOXD[1]):
        (path := self._folder / name).write_bytes(content)
        self.log.add([path], self.catalogue)
        return self


@pytest.fixture(scope="package")
def browser():
    from support_page import playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH: see .ci/packages")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture(scope="package")
def site(_built_starter, tmp_path_factory):
    home = segue.Home(shutil.copytree(_built_starter, tmp_path_factory.mktemp("site") / "home"))
    with serving(home, "--workers", "1") as (url, _):
        yield Site(url, home)


@pytest.fixture
def new_person(site, tmp_path):
    return lambda name=None, home=site.home: Person(home, tmp_path, name)


@pytest.fixture
def person(new_person):
    return new_person()


@pytest.fixture
def open_page(browser, site):
    """Opens a browser of its own. A script error, a breach of the policy or another host fails the test."""
    from support_page import LAPTOP, TIMEOUT

    faults = []

    def opened(person=None, url=site.url, **device):
        stored = [{"name": "token", "value": person.token}] if person else []
        context = browser.new_context(
            base_url=url,
            reduced_motion="reduce",
            storage_state={"origins": [{"origin": url, "localStorage": stored}]},
            **{"viewport": LAPTOP} | device,
        )
        contexts.enter_context(context)
        context.set_default_timeout(TIMEOUT)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line))
        context.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request))
        return context.new_page()

    with ExitStack() as contexts:
        yield opened
    assert not faults


@pytest.fixture
def page(open_page, person):
    return open_page(person)
