"""Imports in any order: listed, undone, and read again."""

import io
import itertools
from pathlib import Path

import pytest
from log_exports import calendar, film_ratings, scrobbles

from segue.errors import SegueError
from segue.log import Log, Options
from segue.log.events import iso_time

FIXTURES = Path(__file__).parent / "fixtures"
HISTORY = "Title,Date\nBlade Runner,01/02/2024\n"
ACCOUNT = (
    "Profile Name,Start Time,Duration,Title\nSam,2024-03-10 20:05:00,01:50:00,Alien\n"
    "Robin,2024-03-11 20:05:00,01:20:00,Heat\n"
)


def exported(log, catalogue):
    log.export(file := io.BytesIO(), catalogue)
    return file.getvalue()


def days(log):
    return sorted(iso_time(event.time, event.precision)[:10] for event in log.events())


def shelf(*books):
    rows = (f"{title},Someone,{stars},{day},read\n" for title, stars, day in books)
    return "Title,Author,My Rating,Date Read,Exclusive Shelf\n" + "".join(rows)


@pytest.mark.parametrize("years", [(2021, 2025), (2025, 2021)])
def test_the_later_rating_wins_and_undoing_it_brings_back_the_earlier(log, catalogue, years):
    ids = {year: log.add(FIXTURES / f"lb-{year}.zip", catalogue).exports[0].id for year in years}
    assert [event.rating for event in log.events()] == [1.0]
    assert log.undo_import(ids[2025], catalogue) == 0
    assert [event.rating for event in log.events()] == [0.2]


@pytest.mark.parametrize("day", ["2019/01/01", ""])
@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_rating_that_changed_under_one_date_is_that_of_the_later_export(add, log, order, day):
    exports = [
        shelf(("Dune", 2, day), ("Emma", 3, "2020/01/01")),
        shelf(("Dune", 5, day), ("Emma", 3, "2020/01/01"), ("Beloved", 3, "2024/01/01")),
    ]
    for number in order:
        add(f"{number}.csv", exports[number])
    assert {event.title: event.rating for event in log.events()}["Dune"] == 1.0


def test_the_later_opinion_and_correction_win_over_any_backup(add, log, home, catalogue, write):
    add("ratings.csv", film_ratings(("Zzyzx", 2000, 5, "2024-01-01")))
    backups = []
    for opinion, article in (("seen", "The Matrix"), ("dislike", "Toy Story"), ("like", "Inception")):
        log.feedback("Eminem", opinion, catalogue)
        log.correct("Zzyzx", article, catalogue)
        backups.append(write(f"{opinion}.jsonl", exported(log, catalogue)))
    fresh = [(Log(home, person=f"copy{n}"), order) for n, order in enumerate(itertools.permutations(backups))]
    for one, order in [(log, backups[:2]), *fresh]:
        for backup in order:
            one.add(backup, catalogue)
        assert one.opinions() == {"Eminem": "like"}
        assert [match.article for match in one.matches(catalogue, "Zzyzx")] == ["Inception"]
        assert exported(one, catalogue).splitlines()[1:] == backups[-1].read_bytes().splitlines()[1:]


def test_an_old_backup_does_not_move_a_calendar_entry_back(add, log, catalogue):
    add("a.ics", calendar("SUMMARY:Opera|DTSTART:20240309T190000Z|DTEND:20240309T220000Z"))
    backup = exported(log, catalogue)
    add("a.ics", calendar("SUMMARY:Opera|DTSTART:20240302T190000Z|DTEND:20240302T220000Z"))
    add("backup.jsonl", backup)
    assert days(log) == ["2024-03-02"]


def test_undoing_leaves_the_log_as_if_the_import_had_never_been(home, catalogue, exports):
    for folder in ("letterboxd", "lastfm", "spotify", "icalendar"):
        files = sorted((exports / folder).iterdir())
        both, one = Log(home, person=f"{folder}-both"), Log(home, person=f"{folder}-one")
        first = both.add(files[0], catalogue)
        for log in (both, one):
            log.add(files[1:] or exports / "imdb", catalogue)
        for export in first.exports:
            both.undo_import(export.id, catalogue)
        lines = [sorted(exported(log, catalogue).splitlines()[1:]) for log in (both, one)]
        assert lines[0] == lines[1]


def test_undoing_an_edit_brings_back_the_old_title_and_its_names(add, log, catalogue):
    add("a.ics", calendar("SUMMARY:Seeing Radiohead live|DTSTART:20240309T190000Z"))
    before = exported(log, catalogue)
    (edit,) = add("b.ics", calendar("SUMMARY:Seeing Eminem live|DTSTART:20240309T190000Z")).exports
    assert b"Radiohead" not in exported(log, catalogue)
    log.undo_import(edit.id, catalogue)
    assert exported(log, catalogue) == before


def test_a_file_read_again_with_the_right_order_of_day_and_month_puts_the_dates_right(add, log, catalogue):
    for wrong, right in itertools.permutations([(True, "2024-02-01"), (False, "2024-01-02")]):
        (first,) = add("viewing.csv", HISTORY, day_first=wrong[0]).exports
        log.set_visibility("netflix", "friends")
        log.correct("Blade Runner", "Inception", catalogue)
        (second,) = add("netflix.csv", HISTORY, day_first=right[0]).exports
        assert (days(log), second.replaced) == ([right[1]], [first.id])
        assert [(one.id, one.options.day_first) for one in log.imports()] == [(second.id, right[0])]
        assert log.sources()[0].visibility == "friends"
        assert log.matches(catalogue, "Blade")[0].article == "Inception"


def test_the_same_file_is_one_import_and_another_profile_is_another(add, log):
    ids = [add("a.csv", ACCOUNT, profiles=[name]).exports[0].id for name in ("Sam", "Sam", "Robin")]
    assert ids == [1, 1, 2] and len(days(log)) == 2


def test_an_import_is_read_again_from_its_own_file_with_its_options(add, log, catalogue, write):
    add("a.csv", ACCOUNT, profiles=["Sam"], since="2024")
    (again,) = log.add([], catalogue, replaces=1, options=Options(profiles=["Robin"])).exports
    assert (days(log), again.removed, log.imports()[0].options.since) == (["2024-03-11"], 1, "2024")
    for options, problem in (
        (Options(profiles=["Nobody"]), "no profile"),
        (Options(since="2030"), "nothing"),
    ):
        with pytest.raises(SegueError, match=problem):
            log.add([], catalogue, replaces=again.id, options=options)
    write("a.csv", scrobbles(("Björk", "2024-01-01")))
    with pytest.raises(SegueError, match="has changed"):
        log.add([], catalogue, replaces=again.id)
    assert days(log) == ["2024-03-11"]


def test_syncs_add_to_one_import_and_undoing_it_stops_them(add, log, catalogue, write):
    add("plays.csv", scrobbles(("Björk", "2024-01-01")), remember=True)
    for day in ("2024-02-01", "2024-03-01"):
        write("plays.csv", scrobbles(("Björk", day), ("Moby", day)))
        log.sync(catalogue)
    assert [(one.id, one.sources, one.synced) for one in log.imports()] == [(1, {"lastfm": 5}, True)]
    assert (log.undo_import(1, catalogue), log.remembered()) == (5, [])


def test_what_an_older_segue_stored_is_one_import_for_each_source(log, home, catalogue):
    (home.folder("logs") / "me.sqlite").write_bytes((FIXTURES / "whole-log.sqlite").read_bytes())
    sources = {source.name for source in log.sources()}
    imports = {one.name: one.id for one in log.imports()}
    assert imports.keys() == sources - {"feedback"}
    log.undo_import(imports["imdb"], catalogue)
    assert {source.name for source in log.sources()} == sources - {"imdb"}


def test_the_commands_list_and_undo(cli, write):
    cli("log", "add", write("viewing.csv", HISTORY), "--day-first")
    assert "viewing.csv   Netflix   1        day_first=True" in cli("log", "imports").out
    assert cli("log", "undo-import", 1, "--dry-run").err == "This would erase 1 event (1 of netflix).\n"
    assert cli("log", "undo-import", 1).out == "Erased 1 event.\n"
    assert cli("log", "imports", "--json").json == {"imports": []}
    assert "has no import 1. `segue log imports`" in cli("log", "undo-import", 1).err
