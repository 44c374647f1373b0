import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from log_exports import message, scrobbles

from segue.errors import SegueError

VISIT = "INSERT INTO visits (url, visit_time, transition) VALUES (12, ?, 805306368)"


def test_a_shared_account_in_a_folder_does_not_hold_up_the_other_files(log, catalogue, write, exports):
    folder = write("inbox/a.csv", scrobbles(("Radiohead", "2024-01-01 10:00"))).parent
    log.add(folder, catalogue, remember=True)
    shared = write("inbox/b.csv", (exports / "netflix/ViewingActivity.csv").read_bytes())
    write("inbox/c.csv", scrobbles(("Pixies", "2024-01-02 10:00")))
    report = log.sync(catalogue)
    assert report.new == 1
    assert "Robin, Sam" in report.ignored[str(shared)]


def test_a_mailbox_is_read_from_where_it_was_left(add, log, catalogue, write):
    mailbox = "".join(message(f"number {n}", "x" * 200) for n in range(5))
    add("Inbox", mailbox, remember=True)
    assert not log.sync(catalogue).exports
    write("Inbox", mailbox + message("new", "x" * 200))
    report = log.sync(catalogue)
    assert (report.events, report.new) == (2, 1)
    write("Inbox", message("after compacting") + mailbox)
    assert log.sync(catalogue).new == 1


def test_a_running_browsers_history_even_after_it_is_cleared(log, catalogue, exports, write):
    path = write("History", (exports / "chrome/History").read_bytes())
    with closing(sqlite3.connect(path, isolation_level=None)) as browser:
        browser.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL")
        log.add(path, catalogue, remember=True)
        browser.execute(VISIT, [13390000000000000])
        report = log.sync(catalogue)
        assert (report.events, report.new) == (1, 1)
        browser.execute("DELETE FROM visits")
        browser.execute(VISIT, [13391000000000000])
        assert log.sync(catalogue).new == 1


def test_a_folder_gains_files_and_may_go_missing(log, catalogue, write):
    folder = write("drop/a.csv", scrobbles(("Björk", "2024-01-01"))).parent
    log.add(folder, catalogue, remember=True)
    write("drop/b.csv", scrobbles(("Radiohead", "2024-01-01")))
    assert log.sync(catalogue).events == 1
    folder.rename(folder.with_name("gone"))
    assert list(log.sync(catalogue).ignored) == log.remembered() == [str(folder)]
    log.stop_syncing(folder)
    with pytest.raises(SegueError, match="No source is remembered"):
        log.sync(catalogue)


def test_a_sync_does_not_bring_back_what_was_forgotten(add, log, catalogue, write, liked):
    plays = [("Björk", "2024-01-01"), ("Radiohead", "2024-01-02"), ("Eminem", "2024-01-03")]
    add("a.csv", scrobbles(*plays[:2]), remember=True)
    log.forget(catalogue, article="Björk")
    write("a.csv", scrobbles(*plays))
    log.sync(catalogue)
    assert liked() == {"Radiohead", "Eminem"}
    log.forget(catalogue, source="lastfm")
    assert log.remembered() == []


@pytest.mark.parametrize("options", [["--every", "5"], ["--stop", "a", "--watch"], ["--stop", "a", "--json"]])
def test_an_option_that_would_do_nothing_is_refused(options, cli):
    outcome = cli("log", "sync", *options)
    assert outcome.code and options[0] in outcome.err


def test_watching(add, home, write):
    mailbox = message("first")
    add("Inbox", mailbox, remember=True)
    command = [sys.executable, "-m", "segue", "--home", home.path, "log", "sync", "--watch", "--every", "0.1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher:
        try:
            assert watcher.stdout.readline() == "Nothing new.\n"
            write("draft", mailbox + message("second")).replace(home.path.with_name("Inbox"))
            assert "1 new" in watcher.stdout.readline()
        finally:
            watcher.kill()
