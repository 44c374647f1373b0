import errno
import subprocess
import sys
from types import SimpleNamespace

import pytest

from segue import Home, SegueError, StaleBuildWarning, add_domain, build, load
from segue.recommender import builds
from segue.strategies import from_spec
from segue.strategies.bridge import Bridge
from segue.strategies.ease import Ease

RATINGS = b"user,article\n1,Up\n1,Heat\n2,Up\n2,Jaws\n3,Heat\n3,Up\n"


class Contrary(Ease):
    def open(self, catalogue, arrays):
        model = super().open(catalogue, arrays)
        return SimpleNamespace(score=lambda query: -model.score(query), explain=model.explain)


@pytest.fixture
def built(home):
    add_domain(home, "films", RATINGS)
    build(home, ["ease:penalty=7"])
    return home


def rewrite(home, key, **meta):
    """Leave a part with no arrays, and with some of its metadata changed."""
    with home.edit() as edit:
        before = edit.open(key).meta
        with edit.write(key) as part:
            part.meta |= before | meta


def spec(home, label):
    return home.snapshot().open(f"build/model/{label}").meta["spec"]


def test_an_older_build_is_made_again_with_its_strategies_and_settings(built):
    before = load(built).recommend("films", "Heat", strategy="ease")
    rewrite(built, "build/catalogue", layout=1)
    assert load(built).recommend("films", "Heat", strategy="ease") == before
    assert spec(built, "ease")["penalty"] == 7


def test_a_setting_that_is_no_more_is_dropped_and_the_others_kept(built, caplog):
    inner = {"strategy": "ease", "penalty": 7, "gone": 1}
    rewrite(built, "build/model/ease", spec={"strategy": "mixed", "parts": [inner, "popular"]})
    build(built)
    assert spec(built, "ease")["parts"][0]["penalty"] == 7
    assert "no longer has the setting gone" in caplog.text


def test_of_several_processes_only_one_builds_again(built):
    rewrite(built, "build/catalogue", layout=1)
    command = [sys.executable, "-m", "segue", "--home", built.path, "recommend", "films", "--like", "Heat"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) for _ in range(2)]
    outputs, errors = zip(*(process.communicate() for process in processes), strict=True)
    assert all(b"Up" in output for output in outputs)
    assert b"".join(errors).count(b"Building them again") == 1


def test_an_older_build_in_a_read_only_home_says_so(built, monkeypatch):
    def refuse(home):
        raise OSError(errno.EROFS, "Read-only file system")

    rewrite(built, "build/catalogue", layout=1)
    monkeypatch.setattr(Home, "edit", refuse)  # permissions would not stop root
    with pytest.raises(SegueError, match=r"older Segue .* read-only"):
        load(built)


def test_a_newer_build_is_left_alone(built):
    rewrite(built, "build/catalogue", layout=builds.LAYOUT + 1)
    with pytest.raises(SegueError, match="another version of Segue"):
        load(built)


def test_a_model_that_lacks_an_array_asks_to_be_built(built):
    rewrite(built, "build/model/ease")
    with pytest.raises(SegueError, match="another version") as caught:
        load(built).recommend("films", "Up", strategy="ease")
    assert caught.value.cause == "not-built"


def test_a_missing_plug_in_blocks_neither_a_load_nor_a_build(built, caplog):
    rewrite(built, "build/model/ease", spec={"strategy": "gone", "depth": 3})
    recommender = load(built)
    assert recommender.recommend("films", "Heat")
    with pytest.raises(SegueError, match="missing here"):
        recommender.recommend("films", "Heat", strategy="ease")
    assert list(build(built).seconds) == ["bridge", "popular"]
    assert "'depth': 3" in caplog.text


def test_a_subclass_is_served_as_itself_and_can_be_dropped(built):
    plain = load(built).recommend("films", "Heat", strategy="ease")
    build(built, {"mine": Contrary(penalty=7)})
    build(built)
    assert [r.item for r in load(built).recommend("films", "Heat", strategy="mine")] == [
        r.item for r in plain[::-1]
    ]
    assert "mine" not in build(built, drop=["mine"]).seconds


def test_only_what_is_built_can_be_dropped(built):
    with pytest.raises(SegueError, match="no built strategy named 'nonsense'"):
        build(built, drop=["nonsense"])
    assert "ease" not in build(built, drop=["EASE"]).seconds


def test_a_stale_build_says_so_as_data(built):
    assert not load(built).build.stale
    add_domain(built, "shows", RATINGS)
    with pytest.warns(StaleBuildWarning):
        recommender = load(built)
    assert (recommender.build.stale, recommender.build.starter) == (True, False)
    assert [note.cause for note in recommender.notes] == ["stale-build"]


@pytest.mark.parametrize(
    ("layout", "defaults"),
    [
        (1, {"factors": 56, "smoothing": 1.5, "taste": 1.0}),
        (2, {"flatten": 2.8, "words": 0.85, "few": 3.0, "reach": 30_000}),
        (3, {"direct": 0.6, "links": 1.6, "alike": 0.35, "names": 0.5, "length": 64}),
        (4, {"direct": 0.1, "links": 1.8, "backing": 8.0, "same": 0.56}),
    ],
)
def test_an_older_build_keeps_the_settings_that_were_chosen_but_not_its_defaults(built, layout, defaults):
    rewrite(built, "build/model/bridge", spec={"strategy": "bridge", "focus": 30} | defaults)
    for key in ("build/catalogue", "build/record"):
        rewrite(built, key, layout=layout)
    assert load(built).recommend("films", "Heat")
    assert from_spec(spec(built, "bridge")) == Bridge(focus=30)
