"""An export reads the same however it is packed or encoded, and a calendar however it repeats."""

import csv
import gzip
import io
import tarfile

import pytest
import xlsxwriter
from log_exports import calendar, film_ratings

from segue.errors import SegueError
from segue.log.events import iso_time

RATINGS = film_ratings(("Amélie", 2001, 4.5, "2024-01-31"), ("Up", 2009, 3, "2024-02-01"))
RUSSIAN = ["Сталкер", "Солярис", "Брат", "Pulp Fiction"]


def workbook(rows):
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "content",
    [gzip.compress(RATINGS.encode()), workbook(csv.reader(RATINGS.splitlines()))],
    ids=["gz", "xlsx"],
)
def test_a_packed_table_is_the_same_export(content, add, log):
    add("ratings", content)
    assert [(event.title, event.year, event.rating) for event in log.events()] == [
        ("Amélie", 2001, 0.9),
        ("Up", 2009, 0.6),
    ]
    assert add("ratings.csv", RATINGS).new == 0


def test_a_tar_file_gives_what_its_folder_does(log, catalogue, exports, tmp_path):
    with tarfile.open(tmp_path / "takeout.tgz", "w:gz") as archive:
        for name in ("firefox", "mbox", "timeline"):
            archive.add(exports / name, name)
    packed = log.add(tmp_path / "takeout.tgz", catalogue)
    loose = log.add([exports / name for name in ("firefox", "mbox", "timeline")], catalogue)
    assert (loose.events, loose.new, packed.ignored) == (packed.events, 0, {})


def test_a_list_in_a_spreadsheets_one_column(add, log):
    names = ["Pulp Fiction", "Paris, Texas", 'The "Burbs"']
    add("a.xlsx", workbook([name] for name in names))
    assert [event.title for event in log.events()] == names
    assert add("a.csv", 'Pulp Fiction\n"Paris, Texas"\n').new == 0


def test_an_encoding_is_named_and_can_be_given(cli, write, log):
    out = cli("log", "add", write("a.txt", "\r\n".join(RUSSIAN).encode("cp1251"))).out
    assert "read as Windows-1251, as in 'Сталкер'" in out and "--encoding" in out
    old_mac = write("b.txt", "Amélie\nHeat".encode("mac-roman"))
    assert cli("log", "add", old_mac, "--encoding", "mac-roman", "--kind", "film").code == 0
    assert [event.title for event in log.events()] == [*RUSSIAN, "Amélie", "Heat"]
    assert "no encoding named" in cli("log", "add", old_mac, "--encoding", "elvish").err


def test_every_bad_file_is_named_with_its_own_cause(log, catalogue, write):
    contents = {"a.csv": b"", "b.zip": b"PK\x03\x04", "c.gz": gzip.compress(b"Up" * 99)[:-9], "d": b"{}"}
    with pytest.raises(SegueError) as refusal:
        log.add([write(name, content) for name, content in contents.items()], catalogue)
    for said in ("a.csv: it is empty", "b.zip: it is cut off", "c.gz: it is cut off", "d: not an export"):
        assert said in str(refusal.value)


def test_a_change_to_this_and_later_occurrences(add, log):
    series = "UID:a|SUMMARY:Choir|DTSTART:20240101T180000Z|RRULE:FREQ=WEEKLY;COUNT=4"
    later = "UID:a|SUMMARY:Band|RECURRENCE-ID;RANGE=THISANDFUTURE:20240115T180000Z|DTSTART:20240116T190000Z"
    add("a.ics", calendar(series))
    assert add("a.ics", calendar(series, later)).new == 0
    assert sorted((iso_time(event.time, event.precision), event.title) for event in log.events()) == [
        ("2024-01-01T18:00:00Z", "Choir"),
        ("2024-01-08T18:00:00Z", "Choir"),
        ("2024-01-16T19:00:00Z", "Band"),
        ("2024-01-23T19:00:00Z", "Band"),
    ]


@pytest.mark.parametrize(
    "start", [":20240101T200000", ":20240101T200000Z", ";TZID=Asia/Tokyo:20240101T200000"]
)
@pytest.mark.parametrize("until", ["20240103", "20240103T200000", "20240103T230000Z"])
def test_a_rules_last_day_counts(start, until, add):
    assert add("a.ics", calendar(f"DTSTART{start}|RRULE:FREQ=DAILY;UNTIL={until};X-NAME=1")).events == 3


def test_a_cancelled_occurrence_is_left_out(add):
    series = "UID:a|DTSTART;VALUE=DATE:20240101|RRULE:FREQ=DAILY;COUNT=3"
    off = "UID:a|RECURRENCE-ID;VALUE=DATE:20240102|DTSTART;VALUE=DATE:20240102|STATUS:CANCELLED"
    (export,) = add("a.ics", calendar(series, off)).exports
    assert (export.events, export.skipped) == (2, {"cancelled": 1})
