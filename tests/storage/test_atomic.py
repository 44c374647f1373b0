import sys
from pathlib import Path

import pytest

from segue.storage.atomic import atomic_write


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
@pytest.mark.parametrize(("private", "mode"), [(False, 0o640), (True, 0o600)])
def test_permissions_hold_from_the_first_byte(tmp_path, private, mode):
    path = tmp_path / "file"
    path.touch()
    path.chmod(0o640)
    with atomic_write(path, private=private) as draft:
        assert draft.stat().st_mode & 0o777 == mode
    assert path.stat().st_mode & 0o777 == mode


def test_a_file_that_a_reader_holds_is_replaced_once_it_lets_go(tmp_path, monkeypatch):
    rename, refusals = Path.replace, [PermissionError(), PermissionError()]

    def as_on_windows(source, target):
        if refusals:
            raise refusals.pop()
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with atomic_write(tmp_path / "file") as draft:
        draft.write_text("new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["new"]
