"""The fuzz targets on their seeds, on cut-off copies of those, and on what the fuzzer has found."""

import fuzz
import pytest

import segue


@pytest.mark.parametrize("target", fuzz.SEEDS, ids=lambda target: target.__name__)
def test_a_seed_is_read_and_a_cut_off_one_is_read_or_refused(target):
    target(fuzz.SEEDS[target][0])
    for seed in fuzz.SEEDS[target]:
        fuzz.attempt(target, seed[: len(seed) * 2 // 3])


def test_a_damaged_calendar_entry_with_two_titles_costs_only_itself(home, tmp_path):
    entry = "BEGIN:VEVENT\nDTSTART:20240101T100000Z\nSUMMARY:Concert\n{}END:VEVENT\n"
    (tmp_path / "a.ics").write_text(
        "BEGIN:VCALENDAR\n" + entry.format("SUMMARY:Again\nUID:1\nUID:2\n") + entry.format("")
    )
    report = segue.Log(home).add([tmp_path / "a.ics"], fuzz.recommender().catalogue)
    assert (report.events, report.exports[0].skipped) == (1, {"damaged": 1})
