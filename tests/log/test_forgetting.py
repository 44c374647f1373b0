"""Forgetting erases what was asked, no more, and from all of the home."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from log_exports import calendar, film_ratings, scrobbles

from segue.errors import SegueError
from segue.log import Erasure
from segue.log.events import iso_time
from segue.log.store import LOCK_TIMEOUT

DIARY = "Date,Name,Year,Letterboxd URI,Rating,Watched Date\n" + "".join(
    f"{day},Alien,1979,https://boxd.it/a,4,{day}\n" for day in ("2020-05-01", "2022-05-01", "2024-05-01")
)


def holding(home, text):
    """In another process, since closing a database's file here would drop this one's locks."""
    script = "import pathlib, sys\nfor p in pathlib.Path(sys.argv[1]).rglob('*'):\n"
    script += "    if p.is_file() and sys.argv[2].encode() in p.read_bytes(): print(p.name)"
    return subprocess.check_output([sys.executable, "-Sc", script, home.path, text], text=True).split()


@pytest.fixture
def filled(add):
    add("ratings.csv", film_ratings(("Zzyzx Road", 2006, 5, "2023-01-01"), ("Alien", 1979, 5, "2024-01-01")))
    add("plays.csv", scrobbles(("Björk", "2023-01-01")))
    add("a.ics", calendar("SUMMARY:Opera|DTSTART:20240309T190000Z"))


def test_it_says_what_it_will_erase_and_takes_repeated_options(filled, cli, log, catalogue):
    log.correct("Zzyzx Road", "Inception", catalogue)
    asked = ["log", "forget", "--source", "letterboxd", "--source", "lastfm"]
    plan = "3 events (1 of lastfm, 2 of letterboxd); 1 correction.\n"
    assert cli(*asked, "--dry-run")[1:] == ("Nothing was erased.\n", f"This would erase {plan}")
    assert cli(*asked)[1:] == ("Erased 3 events.\n", f"This erases {plan}")
    assert [source.name for source in log.sources()] == ["calendar"]


@pytest.mark.parametrize(
    "options",
    [
        ["--source", "", "--until", "2024"],
        ["--article", " ", "--source", "lastfm"],
        ["--since", "", "--source", "lastfm"],
        ["--since", "2024", "--since", "2020"],
        ["--everything", "--log", "robin", "--log", "me"],
        ["--everything", "--log", ""],
    ],
)
def test_an_empty_or_doubled_option_erases_nothing(filled, cli, log, options):
    assert cli("log", "forget", *options).code == 1
    assert len(list(log.events())) == 4


def test_on_a_terminal_it_asks_first(filled, cli, log, monkeypatch):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("typer.confirm", lambda *_, **__: False)
    assert cli("log", "forget", "--everything").out == "Nothing was erased.\n"
    assert cli("log", "forget", "--everything", "--yes").out == "Erased 4 events.\n"


def test_it_reaches_copies_and_the_scratch_of_a_killed_import(filled, log, home, catalogue):
    killed = home.folder("scratch") / "segue-0123456789ab"
    killed.mkdir()
    (killed / "copy").write_text("Zzyzx Road")
    assert sorted(holding(home, "Zzyzx")) == ["copy", "earlier.sqlite", "latest.sqlite", "me.sqlite"]
    log.forget(catalogue, article="Zzyzx Road")
    assert holding(home, "Zzyzx") == []
    os.truncate(home.path / "logs/me.sqlite", 0)
    log.repair()
    assert len(list(log.events())) == 3


def test_no_private_copy_is_made_outside_the_home(cli, exports, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "there is no such folder"))
    assert "History" not in cli("log", "add", exports / "chrome", exports / "firefox").err
    assert cli("log", "export", tmp_path / "out.ttl").code == 0


def test_a_reader_that_keeps_the_text_in_the_file_is_reported(filled, cli, log, home):
    earlier = LOCK_TIMEOUT.set(0.01)
    with closing(sqlite3.connect(home.path / "logs/me.sqlite")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM events").fetchall()
        assert "erased, but their text may still be" in cli("log", "forget", "--source", "letterboxd").err
        assert "may still hold the text of erased events" in cli("doctor").err
        reader.rollback()
        assert cli("doctor", "--repair").code == 0
        assert holding(home, "Zzyzx") == []
    LOCK_TIMEOUT.reset(earlier)


def test_a_former_title_is_forgotten_too(add, log, home, catalogue):
    add("a.ics", calendar("SUMMARY:Seeing Radiohead live|DTSTART:20240309T190000Z"))
    add("b.ics", calendar("SUMMARY:A concert|DTSTART:20240309T190000Z"))
    log.forget(catalogue, article="Radiohead")
    assert not [name for name in holding(home, "Radiohead") if "sqlite" in name]


@pytest.mark.parametrize(("year", "left"), [("2020", ["2022", "2024"]), ("2024", ["2020", "2022"])])
def test_an_interval_takes_only_its_own_viewings_of_a_film(add, log, catalogue, year, left):
    add("diary.csv", DIARY)
    told = []
    assert (
        log.forget(catalogue, since=year, until=year, confirm=lambda erasure: told.append(erasure) or True)
        == 0
    )
    (event,) = log.events()
    assert [iso_time(time, event.precision)[:4] for time in (*event.earlier, event.time)] == left
    assert (event.repeats, event.rating, told) == (2, 0.8, [Erasure(changed=1)])


def test_an_undo_does_not_bring_back_what_an_interval_erased(add, log, catalogue):
    add("old.csv", film_ratings(("Alien", 1979, 1, "2020-01-01")))
    add("new.csv", film_ratings(("Alien", 1979, 5, "2024-01-01")))
    log.forget(catalogue, until="2020")
    assert log.undo_import(2, catalogue) == 1
    with pytest.raises(SegueError):
        log.undo_import(1, catalogue)
