"""The contract, on Segue's own formats; and plug-ins, installed as another package would be."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from segue.log.formats import Formats
from segue.storage.tables import File, unpacked
from segue.testing import FormatContract

EXPORTS = Path(__file__).parent / "exports"
SAMPLES = [
    f"{folder}/{name}"
    for folder in ("exports", "more-exports")
    for name in json.loads((EXPORTS.parent / folder / "expected.json").read_bytes())["files"]
]
DOCUMENTED = re.search(
    r"```python\n(.*?)```", (EXPORTS.parents[2] / "docs/plugins.md").read_text("utf-8"), re.S
)[1]
SEEN = "Film,Score,Seen\nInception,9,2024-01-31\nToy Story,4,2024-02-01\n"

BROKEN = """
from segue import Format

BLIND = Format("Blind", lambda file: 1 / 0, lambda file, reading: [])
CRASHING = Format("Crashing", lambda file: file.has_columns("Crash"), lambda file, reading: [None])
"""
ENTRY_POINTS = """
[segue.formats]
club = club:FORMAT
gone = no_such_module:FORMAT
wrong = broken:Format
blind = broken:BLIND
crashing = broken:CRASHING
"""
THEIR_TEST = """
import pathlib, pytest, club
from segue.testing import FormatContract

class TestClub(FormatContract):
    @pytest.fixture
    def export_format(self):
        return club.FORMAT

    @pytest.fixture
    def sample(self):
        return pathlib.Path("seen.csv")
"""


class TestBuiltIn(FormatContract):
    @pytest.fixture(params=SAMPLES)
    def sample(self, request):
        return EXPORTS.parent / request.param

    @pytest.fixture
    def export_format(self, sample):
        with unpacked(File.of(sample)) as members:
            return next(filter(None, map(Formats().recognise, members)))


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The environment of a Python that has the documented plug-in, and four broken ones."""
    folder = tmp_path_factory.mktemp("plug-in")
    with zipfile.ZipFile(wheel := folder / "club-1.0-py3-none-any.whl", "w") as archive:
        archive.writestr("club.py", DOCUMENTED)
        archive.writestr("broken.py", BROKEN)
        archive.writestr("club-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: club\nVersion: 1.0\n")
        archive.writestr("club-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("club-1.0.dist-info/entry_points.txt", ENTRY_POINTS)
        archive.writestr("club-1.0.dist-info/RECORD", "")
    install = [sys.executable, "-m", "pip", "install", "--no-index", "--target", folder / "site", wheel]
    subprocess.run(install, check=True, capture_output=True)
    paths = [str(folder / "site"), *filter(None, [os.environ.get("PYTHONPATH")])]
    return os.environ | {"PYTHONPATH": os.pathsep.join(paths)}


def python(environment, folder, *arguments):
    command = [sys.executable, "-m", *arguments]
    return subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)


def test_a_plug_in_is_used_and_broken_ones_block_nothing(installed, home, write, tmp_path):
    files = [
        write("seen.csv", SEEN),
        write("likes.txt", "Pulp Fiction\n"),
        write("odd.csv", "Crash,x\n1,2\n"),
    ]
    done = python(installed, tmp_path, "segue", "--home", home.path, "log", "add", *files, "--json")
    report = json.loads(done.stdout)
    assert [(one["format"], one["matched"]) for one in report["exports"]] == [
        ("Cinema club", 2),
        ("a plain list of titles", 1),
    ]
    assert "its plug-in failed" in report["ignored"][str(tmp_path / "odd.csv")]
    assert sorted(re.findall(r"The plug-in (\w+)", done.stderr)) == ["Blind", "gone", "wrong"]


def test_another_package_can_run_the_contract(installed, write, tmp_path):
    write("seen.csv", SEEN)
    done = python(installed, tmp_path, "pytest", write("test_club.py", THEIR_TEST))
    assert "6 passed" in done.stdout, done.stdout


def test_the_contract_catches_a_rating_that_is_no_share(write):
    module = {}
    exec(DOCUMENTED.replace("else event", "else event._replace(rating=row.rating)"), module)
    with pytest.raises(AssertionError, match="share of the scale"):
        FormatContract().test_the_sample_gives_sound_events(module["FORMAT"], write("seen.csv", SEEN))
