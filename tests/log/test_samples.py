"""Every sample export reads as expected.json says."""

import json
from pathlib import Path

import pytest

from segue.log import Options, Precision, ProfileChoiceError, Stance
from segue.log.events import iso_time

EXPECTED = json.loads((Path(__file__).parent / "exports" / "expected.json").read_bytes())["files"]
# The day on which a finished book was shelved says nothing of when it was read.
SHELVED_UNDATED = {
    "goodreads/goodreads_library_export.csv": ["The Odyssey"],
    "storygraph/storygraph_export.csv": ["Good Omens"],
}


def described(event):
    """An event in the words of expected.json."""
    scheme, _, identifier = event.identifier.partition(":")
    local = event.precision == Precision.LOCAL
    return {
        "title": event.title or None,
        "artist": event.creator if event.kind in ("book", "track", "album", "artist") else None,
        "kind": event.kind,
        "year": event.year,
        "rating": event.rating,
        "timestamp": None if event.time is None or local else iso_time(event.time, Precision.SECOND),
        "local_time": iso_time(event.time, Precision.LOCAL) if local else None,
        "precision": event.precision.name.lower(),
        "viewings": event.repeats,
        "plays": event.repeats,
        "liked": event.stance == Stance.LIKE,
        "tags": list(event.tags),
        "attendees": [person.address for person in event.people],
        "private": event.private,
        "lat": event.latitude,
        "lon": event.longitude,
        {"isbn": "isbn13", "musicbrainz": "artist_mbid"}.get(scheme, scheme): identifier,
    } | dict(event.details)


@pytest.mark.parametrize("name", EXPECTED)
def test_sample(name, log, catalogue, exports):
    expected = EXPECTED[name]
    window = {"since": "2024", "until": "2024"} if "window" in expected else {}
    options = Options(profiles=["all"], **window)
    report = log.add(exports / name, catalogue, options=options)
    (export,) = report.exports
    assert report.events == report.new == expected["events"]
    for apart in ("wishes", "negatives", "listed"):
        assert getattr(export, apart) == expected.get(apart, 0)
    assert export.skipped.get("podcast or audiobook", 0) == expected.get("non_music", 0)
    assert "damaged" not in export.skipped

    events = [described(event) for event in log.events() if event.stance <= Stance.SEEN]
    for check in expected["checks"]:
        check = {field: value for field, value in check.items() if field != "profile"}
        if check["title"] in SHELVED_UNDATED.get(name, ()):
            check |= {"timestamp": None, "precision": "second"}
        assert check in [{field: event.get(field) for field in check} for event in events]

    before = list(log.events())
    again = log.add(exports / name, catalogue, options=options)
    assert (again.events, again.new, again.matched) == (report.events, 0, report.matched)
    assert list(log.events()) == before


def test_a_shared_account_asks_whose_profile(log, catalogue, exports):
    path = exports / "netflix/ViewingActivity.csv"
    with pytest.raises(ProfileChoiceError) as asked:
        log.add([exports / "imdb", path], catalogue)
    assert asked.value.choices == ["Robin", "Sam"]
    assert not log.exists()
    for profile, events in EXPECTED["netflix/ViewingActivity.csv"]["events_by_profile"].items():
        assert log.add(path, catalogue, options=Options(profiles=[profile.lower()])).events == events


def test_firefox_without_its_side_file(add, exports):
    report = add("renamed", (exports / "firefox/places.sqlite").read_bytes())
    assert report.events == EXPECTED["firefox/places.sqlite"]["events_without_wal"]


def test_a_side_file_named_with_its_database_is_not_reported_as_unread(log, catalogue, exports):
    report = log.add(exports.glob("firefox/*"), catalogue)
    assert (report.events, report.ignored) == (EXPECTED["firefox/places.sqlite"]["events"], {})


def test_a_folder_gives_the_sum_of_its_files_and_is_not_written_to(log, catalogue, exports):
    def state():
        return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in exports.rglob("*")}

    before = state()
    folders = [path for path in exports.iterdir() if path.is_dir() and path.name != "icalendar"]
    report = log.add(folders, catalogue, options=Options(profiles=["all"]))
    assert report.events == sum(file["events"] for file in EXPECTED.values() if "window" not in file)
    assert state() == before
