"""Strategies from another distribution, and classes that a program defines for itself."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest

import segue
from segue.errors import SegueError
from segue.strategies import MissingStrategyError, from_spec, settings_of, storable_spec, to_spec
from segue.strategies.ease import Ease
from segue.strategies.hybrids import Mixed
from segue.testing.strategies import scenes

PLUG_IN = """
from dataclasses import dataclass

from segue.strategies.ease import Ease


@dataclass(frozen=True, kw_only=True)
class Contrary(Ease):
    sign: int = -1

    def fit_community(self, community):
        arrays = super().fit_community(community)
        return arrays | {"hat": self.sign * arrays["hat"]}
"""
ITS_TESTS = """
from segue.testing import StrategyContract
from segue_contrary import Contrary

class TestContrary(StrategyContract):
    strategy = Contrary(sign=1)
"""
ASK = ("recommend", "music", "--like", "Punk music 0", "--strategy", "contrary", "--json")


@pytest.fixture
def site(tmp_path):
    """A folder of installed distributions, laid out as pip leaves them."""
    (info := tmp_path / "site/segue_contrary-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: segue-contrary\nVersion: 1.0\n")
    points = ["contrary = segue_contrary:Contrary", "ease = segue_contrary:Contrary", "odd = json:loads"]
    (info / "entry_points.txt").write_text("\n".join(["[segue.strategies]", *points]))
    (info.parent / "segue_contrary.py").write_text(PLUG_IN)
    return info.parent


def python(site, *arguments):
    path = os.pathsep.join([str(site), *sys.path])
    command = [sys.executable, "-B", "-m", *map(str, arguments)]
    return subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True)


@pytest.fixture
def run(site, home):
    scenes(home)
    return lambda *arguments: python(site, "segue", "--home", home.path, *arguments)


def test_a_plug_in_is_built_served_and_evaluated_under_its_name(run):
    assert "contrary" in run("build", "--strategy", "contrary", "--strategy", "ease").stdout
    assert "contrary" in run("build").stdout
    assert not json.loads(run(*ASK).stdout)["results"][0]["title"].startswith("Punk")
    outcome = run("evaluate", "music", "--strategy", "all", "--users", "5", "--json")
    (report,) = json.loads(outcome.stdout)["reports"]
    assert report["strategies"]["contrary"] == {"strategy": "contrary", "penalty": 200, "sign": -1}
    assert report["strategies"]["ease"] == {"strategy": "ease", "penalty": 200}
    assert "The plug-in odd (json:loads) cannot be loaded" in outcome.stderr


@pytest.mark.parametrize("fault", ["uninstalled", "import", "fit"])
def test_a_missing_or_broken_plug_in_blocks_no_build(run, site, fault):
    assert run("build", "--strategy", "contrary", "--strategy", "mixed:parts=contrary+ease").returncode == 0
    if fault == "uninstalled":
        shutil.rmtree(site)
    else:
        broken = f"1 / 0\n{PLUG_IN}" if fault == "import" else PLUG_IN.replace("self.sign *", "1 / 0 *")
        (site / "segue_contrary.py").write_text(broken)
    if fault != "fit":
        asked = run(*ASK)
        assert asked.returncode == 1 and "contrary" in asked.stderr and "Traceback" not in asked.stderr
    built = run("build")
    assert built.returncode == 0 and "contrary" in built.stderr and "contrary" not in built.stdout


def test_a_plug_in_runs_the_contract_suite(site):
    (site / "test_contrary.py").write_text(ITS_TESTS)
    assert "6 passed" in python(site, "pytest", site / "test_contrary.py", "-p", "no:cacheprovider").stdout


def test_a_subclass_is_never_taken_for_its_parent(home):
    @dataclass(frozen=True, kw_only=True)
    class Scaled(Ease):
        factor: float

        def fit_community(self, community):
            arrays = super().fit_community(community)
            return arrays | {"hat": self.factor * arrays["hat"]}

    blend = Mixed(parts=(Scaled(factor="2"), Ease()))
    assert from_spec(to_spec(blend)) == blend
    assert settings_of(to_spec(Scaled(factor=1))["strategy"]) == {"penalty": 200, "factor": None}
    scenes(home)
    segue.build(home, {"twice": Scaled(factor=2), "once": Ease()})
    segue.build(home)
    recommend = segue.load(home).recommend
    twice, once = (recommend("music", like=["Punk music 0"], strategy=name)[0] for name in ("twice", "once"))
    assert twice.score == pytest.approx(2 * once.score)


def test_a_stored_name_imports_nothing():
    with pytest.raises(MissingStrategyError, match="Import it first, or install it as a plug-in"):
        from_spec({"strategy": "this.Mine"})
    assert "this" not in sys.modules


def test_settings_that_could_not_be_read_back_are_refused():
    @dataclass(frozen=True, kw_only=True)
    class WithArray(Ease):
        weights: np.ndarray

    class Plain(Ease):
        def __init__(self, depth):
            super().__init__(penalty=depth)

    for strategy in (WithArray(weights=np.ones(2)), Plain(3)):
        with pytest.raises(SegueError, match="cannot be stored"):
            storable_spec(strategy)
