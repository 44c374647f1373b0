import json
import os
import shutil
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
    assert len(list((home.path / "parts").iterdir())) == 1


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
    assert len(list((home.path / "parts").iterdir())) == 1
