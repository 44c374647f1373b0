import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from segue import Home, SegueError
from segue.errors import DamagedError


def put(home, key, values):
    with home.edit() as edit, edit.write(key) as part:
        part.meta["note"] = "é"
        part.add({"values": np.array(values)})


def get(home, key):
    return home.read(lambda snapshot: snapshot.open(key)).arrays["values"]


@pytest.mark.parametrize("values", [[], [1, 2], [[1.5, 2], [3, 4]], [True], np.zeros((0, 3))])
def test_arrays_come_back_read_only(home, values):
    put(home, "build/a", values)
    stored = get(home, "build/a")
    np.testing.assert_array_equal(stored, np.array(values), strict=True)
    assert not stored.flags.writeable


def test_the_home_is_the_given_folder_then_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("SEGUE_HOME", str(tmp_path / "set"))
    assert (Home(tmp_path / "given").path.name, Home().path.name) == ("given", "set")


def test_a_failed_edit_changes_nothing_and_leaves_no_file(home):
    put(home, "vocabulary", [1])
    with pytest.raises(KeyboardInterrupt), home.edit() as edit, edit.write("vocabulary") as part:
        part.add({"values": np.array([2])})
        raise KeyboardInterrupt
    assert get(home, "vocabulary").tolist() == [1]
    assert len(list(home.path.glob("parts/*.part"))) == 1


def test_an_open_part_outlives_its_replacement(home):
    put(home, "vocabulary", [1])
    old = get(home, "vocabulary")
    put(home, "vocabulary", [2])
    assert (old.tolist(), get(home, "vocabulary").tolist()) == ([1], [2])


def test_a_reader_starts_again_when_a_writer_overtakes_it(home):
    put(home, "vocabulary", [1])
    writes = [[2]]

    def slow(snapshot):
        if writes:
            put(home, "vocabulary", writes.pop())
        return snapshot.open("vocabulary")

    assert home.read(slow).arrays["values"].tolist() == [2]


def test_writers_at_once_lose_nothing(home):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: put(Home(home.path), f"domain/d{n}", [n]), range(8)))
    assert [get(home, f"domain/d{n}").item() for n in range(8)] == list(range(8))


@pytest.mark.parametrize("seed", range(12))
def test_any_changed_or_missing_byte_is_found(home, seed):
    put(home, "build/model/bridge", np.arange(100))
    path = home.snapshot().path("build/model/bridge")
    data = bytearray(path.read_bytes())
    place = np.random.default_rng(seed).integers(len(data))
    data[place] ^= 1
    path.write_bytes(data[: place * (seed > 0)] if seed < 4 else data)
    with pytest.raises(DamagedError, match="damaged or missing") as caught:
        get(home, "build/model/bridge")
    assert caught.value.cause == "damaged-build"


def test_rot_that_keeps_the_time_is_found_by_a_full_check(home):
    put(home, "domain/films", np.arange(100))
    path = home.snapshot().path("domain/films")
    before = path.stat()
    with path.open("r+b") as file:
        file.seek(100)
        file.write(b"!")
    os.utime(path, (before.st_atime, before.st_mtime))
    assert [error.cause for error in home.damage()] == ["damaged-domain"]


def test_a_copied_home_opens(home, tmp_path):
    put(home, "vocabulary", [7])
    shutil.copytree(home.path, tmp_path / "copy", copy_function=shutil.copy)
    assert get(Home(tmp_path / "copy"), "vocabulary").tolist() == [7]


def test_a_newer_format_is_refused(home):
    put(home, "vocabulary", [1])
    (home.path / "manifest.json").write_text(json.dumps({"format": 99, "parts": {}}))
    with pytest.raises(SegueError, match="newer Segue"):
        put(home, "vocabulary", [2])
    assert len(list(home.path.glob("parts/*.part"))) == 1


def tree(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def plant(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text('{"name": "mine"}')


THEIRS = ["starter/src/main.py", "parts/gear.part", "importing/a.txt", "scratch/notes/a.txt", "logs/a.log"]


@pytest.mark.parametrize("name", [*THEIRS, "manifest.json"])
def test_somebody_elses_folder_is_refused_and_untouched(home, cli, name):
    plant(home.path, name)
    before = tree(home.path)
    for command in (
        ["recommend", "music", "--like", "Alien"],
        ["log", "like", "Alien"],
        ["doctor", "--repair"],
    ):
        assert "is not a Segue home" in cli(*command).err
    assert tree(home.path) == before and not home.exists()


@pytest.mark.parametrize("name", [".DS_Store", "logs/me.sqlite", "downloads/lock", f"tokens/{'a' * 64}.json"])
def test_an_empty_folder_or_an_unmarked_home_is_taken(home, name):
    plant(home.path, name)
    put(home, "vocabulary", [1])
    assert home.exists()


def test_other_files_in_a_home_are_never_deleted(home, tmp_path):
    put(home, "vocabulary", [1])
    plant(home.path, *THEIRS)
    put(home, "vocabulary", [2])
    put(outside := Home(tmp_path / "outside"), "vocabulary", [3])
    put(inner := Home(home.path / "starter/1"), "vocabulary", [3])
    claimed = home.claim("downloads/set")
    for folder in (home.path, home.path / "starter/src", outside.path, inner.path, claimed):
        home.discard(folder)
    assert all((home.path / name).exists() for name in THEIRS)
    assert (outside.exists(), inner.path.exists(), claimed.exists()) == (True, False, False)


def test_the_scratch_of_a_killed_command_goes_and_that_of_a_living_one_stays(home):
    killed = "import os, segue, sys\nwith segue.Home(sys.argv[1]).scratch() as folder: os._exit(0)"
    with home.scratch() as living:
        subprocess.run([sys.executable, "-c", killed, home.path], check=True)
        assert len(list(home.path.glob("scratch/*/"))) == 2
        home.sweep_scratch()
        assert list(home.path.glob("scratch/*/")) == [living]
    assert not list(home.path.glob("scratch/*"))


HARMS = {
    "lost": lambda path: path.unlink(),
    "cut": lambda path: path.write_text(path.read_text()[:20]),
    "a changed letter": lambda path: path.write_text(
        path.read_text().replace("domain.films", "domain.filmz")
    ),
    "a wrong type": lambda path: path.write_text('{"format": 1, "parts": {"vocabulary": 5}}'),
    "a list": lambda path: path.write_text("[]"),
}


@pytest.mark.parametrize("copied", [True, False])
@pytest.mark.parametrize("harm", HARMS)
def test_a_lost_or_damaged_manifest_deletes_nothing_and_is_made_again(home, harm, copied):
    for key in ("vocabulary", "domain/films", "domain/films/ratings/0", "build/model/a.b"):
        put(home, key, [1])
    files, parts = home.snapshot().files, {path.name for path in home.path.glob("parts/*.part")}
    HARMS[harm](home.path / "manifest.json")
    if not copied:
        (home.path / "parts/manifest.json").unlink()
        del files["build/model/a.b"]
    with pytest.raises(DamagedError) as caught:
        put(home, "vocabulary", [2])
    assert caught.value.cause == "damaged-manifest"
    home.repair()
    assert home.snapshot().files == files
    put(home, "encoder", [1])
    assert parts <= {path.name for path in home.path.rglob("*.part")}


def test_what_comes_afterwards_is_done_only_once_the_edit_is_saved(home):
    seen = []
    with pytest.raises(KeyboardInterrupt), home.edit() as edit:
        edit.afterwards.append(lambda: seen.append("too soon"))
        raise KeyboardInterrupt
    with home.edit(), home.edit() as inner:
        inner.afterwards.append(lambda: seen.extend(home.snapshot().files))
        put(home, "vocabulary", [1])
    assert seen == ["vocabulary"]


def test_edits_inside_an_edit_are_one_change(home):
    with pytest.raises(KeyboardInterrupt), home.edit():
        put(home, "vocabulary", [1])
        assert get(home, "vocabulary").tolist() == [1]
        with ThreadPoolExecutor(1) as others:
            assert others.submit(home.snapshot).result().files == {}
        raise KeyboardInterrupt
    assert home.snapshot().files == {}
    with home.edit():
        put(home, "vocabulary", [1])
        put(home, "domain/films", [2])
    assert sorted(home.snapshot().files) == ["domain/films", "vocabulary"]
