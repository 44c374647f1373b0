"""Damaged logs, their good copies, whole backups, and homes that cannot be written to."""

import io
import os
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from random import Random

import pytest
from log_exports import film_ratings, message, scrobbles

from segue.errors import SegueError
from segue.log import Log, taste
from segue.log.store import LOCK_TIMEOUT, BusyError, copies

FIXTURES = Path(__file__).parent / "fixtures"
PAGE = 4096


def exported(log, catalogue):
    log.export(file := io.BytesIO(), catalogue)
    return file.getvalue()


@pytest.fixture
def path(home):
    return home.folder("logs") / "me.sqlite"


@pytest.fixture
def filled(add, log, catalogue):
    add("old.csv", film_ratings(("Alien", 1979, 2, "2020-01-01"), ("Zzyzx", 2000, 4, "2020-02-01")))
    add("new.csv", film_ratings(("Alien", 1979, 5, "2024-01-01")))
    add(
        "plays.csv",
        scrobbles(*((f"Band {n % 40}", f"{1980 + n // 12}-{n % 12 + 1:02}-01") for n in range(300))),
    )
    add("a.mbox", message("hello", "I will see Radiohead."), remember=True)
    log.correct("Zzyzx", "Toy Story", catalogue)
    log.record_shown([catalogue.exact("Björk")], catalogue)
    log.feedback("Eminem", "dislike", catalogue)


def harmed(page, random):
    """The page zeroed, overwritten, and with one bit changed among the bytes that are in use."""
    yield bytes(PAGE)
    yield random.randbytes(PAGE)
    used = [place for place, byte in enumerate(page) if byte]
    for place in random.sample(used, min(len(used), 40 if os.environ.get("SEGUE_EVERY_WRITE") else 2)):
        yield page[:place] + bytes([page[place] ^ 1 << random.randrange(8)]) + page[place + 1 :]


def test_no_damaged_page_gives_a_wrong_export_or_a_traceback(filled, log, catalogue, path):
    right, whole, random, refused = exported(log, catalogue), path.read_bytes(), Random(0), 0
    for start in range(0, len(whole), PAGE):
        for page in harmed(whole[start : start + PAGE], random):
            for file in path.parent.iterdir():
                file.unlink()
            path.write_bytes(whole[:start] + page + whole[start + PAGE :])
            try:
                assert exported(log, catalogue) == right, f"page {start // PAGE + 1}"
            except SegueError:
                refused += 1
            for use in (log.sources, log.imports, lambda: taste([log], catalogue)):
                with suppress(SegueError):
                    use()
    assert refused > len(whole) / PAGE


def test_damage_to_an_older_log_is_found_before_a_backup_is_replaced(cli, path, tmp_path):
    shutil.copyfile(FIXTURES / "whole-log.sqlite", path)
    backup = tmp_path / "backup.jsonl"
    assert cli("log", "export", backup).code == cli("doctor").code == 0
    whole = backup.read_bytes()
    assert len(whole.splitlines()) == 153
    shutil.copyfile(FIXTURES / "damaged-log-silent.sqlite", path)
    for command in (["doctor"], ["log", "export", backup], ["log", "forget", "--everything"]):
        assert "me.sqlite is damaged. Run `segue doctor --repair`" in cli(*command).err
    assert backup.read_bytes() == whole
    assert "Restored the log of me" in cli("doctor", "--repair").out
    assert cli("log", "export").out.encode() == whole


@pytest.mark.parametrize(
    "harm", [Path.unlink, lambda path: path.write_bytes(b""), lambda path: os.truncate(path, 9000)]
)
def test_a_lost_emptied_or_cut_log_is_restored(filled, log, catalogue, cli, path, harm):
    right = exported(log, catalogue)
    harm(path)
    assert cli("doctor").code == cli("log", "export").code == 1
    assert cli("doctor", "--repair").code == 0
    assert exported(log, catalogue) == right


def test_changes_to_a_damaged_log_never_displace_its_last_good_copy(filled, log, catalogue, path, caplog):
    log.set_visibility("lastfm", "public")
    right = list(log.events())
    path.write_bytes(path.read_bytes().replace(b"hello", b"jello", 1))
    for article in ("Radiohead", "Björk", "Inception"):
        log.feedback(article, "like", catalogue)
    assert "may be damaged" in caplog.text
    repair = log.repair()
    assert list(log.events()) == right and b"jello" in repair.set_aside.read_bytes()
    assert {source.visibility for source in log.sources()} == {"private"}


def test_a_large_log_is_copied_after_an_import_but_not_after_each_like(
    filled, add, log, catalogue, path, monkeypatch
):
    monkeypatch.setattr(copies, "SMALL", 0)
    add("more.csv", scrobbles(("Moby", "2025-01-01")))
    right = list(log.events())
    log.feedback("Radiohead", "like", catalogue)
    path.unlink()
    log.repair()
    assert list(log.events()) == right


def test_a_log_with_no_good_copy_is_set_aside_until_it_is_forgotten(cli, home, path):
    shutil.copyfile(FIXTURES / "damaged-log-silent.sqlite", path)
    assert "no good copy" in cli("doctor", "--repair").out
    (aside,) = home.path.glob("log-copies/me/*")
    assert aside.read_bytes() == (FIXTURES / "damaged-log-silent.sqlite").read_bytes()
    assert "1 damaged log that a repair set aside" in cli("log", "forget", "--everything").err
    assert not aside.exists()


def test_a_backup_that_was_cut_says_so(filled, log, home, catalogue, write):
    lines, copy = exported(log, catalogue).splitlines(keepends=True), Log(home, person="copy")
    for text in (b"".join(lines[:100]), b"".join(lines[:-1]), b"".join(lines)[:-9]):
        (report,) = copy.add(write("cut.jsonl", text), catalogue).exports
        assert report.problems[0].cause == "incomplete-backup"
    assert copy.add(write("whole.jsonl", b"".join(lines)), catalogue).exports[0].problems == []


def test_a_cut_backup_of_an_older_segue_says_so_too(cli):
    outcome = cli("log", "add", FIXTURES / "backup-cut.jsonl")
    assert "is incomplete, as if cut short: it has nothing of letterboxd" in outcome.out + outcome.err


def test_a_read_only_log_is_migrated_matched_and_read_in_memory(log, home, catalogue, path, monkeypatch):
    shutil.copyfile(FIXTURES / "whole-log.sqlite", path)
    before = {file: file.stat().st_mtime_ns for file in home.path.rglob("*")}
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # permissions do not bind root
        backup, profile = exported(log, catalogue), taste([log], catalogue).profile
        log.record_shown(profile.nodes[:3].tolist(), catalogue)
        with pytest.raises(SegueError, match="read-only"):
            log.feedback("Eminem", "like", catalogue)
    assert {file: file.stat().st_mtime_ns for file in home.path.rglob("*")} == before
    assert exported(log, catalogue) == backup


def test_a_locked_log_is_waited_for_only_so_long(filled, log, catalogue, path):
    earlier = LOCK_TIMEOUT.set(0.01)
    with closing(sqlite3.connect(path)) as other, pytest.raises(BusyError):
        other.execute("BEGIN IMMEDIATE")
        log.feedback("Eminem", "like", catalogue)
    LOCK_TIMEOUT.reset(earlier)
