import numpy as np
import pytest
from log_exports import calendar, film_ratings, message, scrobbles, track

from segue.errors import SegueError
from segue.log import Context
from segue.log.store.view import wall_clock

LISBON, PORTO = (38.72, -9.14), (41.15, -8.61)


@pytest.fixture
def life(add):
    """A trip in June, a film club in March, and a second trip to Lisbon in September."""
    add(
        "plays.csv",
        scrobbles(
            ("Radiohead", "2024-03-05T20:30"),  # a Tuesday
            ("Björk", "2024-06-10T23:00"),
            ("Eminem", "2024-06-12T15:00"),
            ("Daft Punk", "2024-07-20T23:30"),  # a Saturday
            ("Pink Floyd", "2024-09-02T12:00"),
        ),
    )
    add("ratings.csv", film_ratings(("Alien", 1979, 5, "2024-03-05"), ("Inception", 2010, 5, "2023-01-01")))
    add(
        "trip.gpx",
        track(
            (*LISBON, "2024-06-10T12:00:00"),
            (*LISBON, "2024-06-11T09:00:00"),
            (*PORTO, "2024-06-12T12:00:00"),
            (*PORTO, "2024-06-12T18:00:00"),
            (*LISBON, "2024-06-14T12:00:00"),
        ),
    )
    add(
        "life.ics",
        calendar(
            "SUMMARY:Film club|DTSTART:20240305T190000Z|DTEND:20240305T220000Z|"
            'ATTENDEE;CN="Example, Robin":mailto:robin@example.com',
            "SUMMARY:away|LOCATION:Hotel Tejo, Lisbon|CATEGORIES:Holiday|"
            "DTSTART;VALUE=DATE:20240901|DTEND;VALUE=DATE:20240904",
        ),
    )
    mail = (
        message("hi", "Try Miles Davis."),
        message("trip", "When in Lisbon, hear Taylor Swift.", sender="k@x.org"),
    )
    add("mail.mbox", "".join(mail))


def test_contexts(life, liked):
    cases = [
        ({"source": "Last.fm", "until": "2024-06-10"}, {"Radiohead", "Björk"}),
        ({"kind": "films"}, {"Alien (film)", "Inception"}),
        ({"without": "music,mail,gpx,calendar", "since": "2024"}, {"Alien (film)"}),
        ({"weekday": "weekend", "kind": "music"}, {"Daft Punk"}),
        ({"near": "Lisbon"}, {"Lisbon", "Björk", "Pink Floyd", "Taylor Swift"}),
        ({"near": "38.7,-9.1", "radius": "10", "kind": "music", "until": "2024-08"}, {"Björk"}),
        ({"near": "Lisbon", "radius": "400km", "kind": "music"}, {"Björk", "Eminem", "Pink Floyd"}),
        ({"near": "Porto"}, {"Eminem"}),
        ({"near": "hotel tejo", "kind": "music"}, {"Pink Floyd"}),
        ({"person": "robin example"}, {"Radiohead", "Alien (film)", "Miles Davis"}),
        ({"person": "Robin@example.com"}, {"Miles Davis"}),
        ({"event": "film CLUB"}, {"Radiohead", "Alien (film)"}),
        ({"category": "holiday", "kind": "music"}, {"Pink Floyd"}),
        ({"sparql": "SELECT ?e { ?e a schema:WatchAction }", "since": "2024"}, {"Alien (film)"}),
    ]
    assert [(context, liked(**context)) for context, _ in cases] == cases


def test_what_a_context_leaves_out_is_still_seen(life, weights):
    assert weights(near="Porto")["Inception"] == 0


def test_a_context_that_selects_nothing_says_so(life, liked):
    for context in (
        {"near": "Tokyo"},
        {"near": "Xyzzy"},
        {"person": "Rob"},
        {"event": "clu"},
        {"since": "2030"},
    ):
        with pytest.raises(SegueError, match="selects nothing"):
            liked(**context)
    with pytest.raises(SegueError, match="Did you mean 'lastfm'"):
        liked(source="lastfn")


def test_the_values_that_contexts_can_take(life, log, catalogue):
    values = log.context_values(catalogue)
    assert (values["near"], values["category"], values["event"]) == (
        ["Lisbon"],
        ["Holiday"],
        ["Film club", "away"],
    )


def test_days_are_those_of_the_local_clock(life, liked, set_zone):
    set_zone("Europe/Berlin")
    assert liked(weekday="sun", kind="music") == {"Daft Punk"}
    set_zone("America/Los_Angeles")
    assert liked(since="2024-03-05", until="2024-03-05", kind="film") == {"Alien (film)"}


def test_the_local_clock_follows_summer_time(set_zone):
    set_zone("Europe/Berlin")
    change = 1711846800  # 31 March 2024, 01:00 UTC
    times = np.array([change - 10**6, change - 1, change, change + 10**6])
    assert (wall_clock(times) - times).tolist() == [3600, 3600, 7200, 7200]


def test_parsing():
    context = Context.parse(since="2024-2", until="2024-12", weekday=["fri-mon"], near="1, -2", radius="500m")
    assert [str(np.datetime64(end, "s")) for end in context.interval] == [
        "2024-02-01T00:00:00",
        "2024-12-31T23:59:59",
    ]
    assert (context.days, context.position, context.kilometres) == ([0, 4, 5, 6], (1, -2), 0.5)
    assert Context(source="Spotify, lastfm") == Context(source=["spotify", "lastfm"])
    assert not Context.parse(source=[], since="", radius=None)


@pytest.mark.parametrize(
    "given",
    [
        {"since": "01/02/2024"},
        {"since": "2024-13"},
        {"since": "2025", "until": "2024"},
        {"weekday": "t"},
        {"near": "91,0"},
        {"near": "Lisbon", "radius": "-1"},
        {"radius": "5"},
    ],
)
def test_mistakes(given):
    with pytest.raises(SegueError):
        Context.parse(**given)


@pytest.fixture
def tokyo(add):
    """From Saturday 8 June to the Sunday in Tokyo, which is nine hours ahead."""
    add(
        "plays.csv",
        scrobbles(
            ("Radiohead", "2024-06-07T14:00"),  # Friday night there
            ("Björk", "2024-06-07T23:00"),  # Saturday morning
            ("Eminem", "2024-06-08T22:00"),  # Sunday morning
            ("Daft Punk", "2024-06-09T16:00"),  # Monday
        ),
    )
    days = "DTSTART;VALUE=DATE:20240608|DTEND;VALUE=DATE:20240610"
    return lambda fields: add("life.ics", calendar(f"{fields}|CATEGORIES:Holiday|{days}"))


@pytest.mark.parametrize(
    "entry",
    [
        "SUMMARY:away|LOCATION:Inn, 1-2-3 Ginza, Tokyo 104-0061, Japan",
        "SUMMARY:away in Tokyo",
        "SUMMARY:away|GEO:35.68;139.69",
    ],
)
def test_the_days_of_a_trip_are_those_of_the_place(tokyo, liked, log, catalogue, set_zone, entry):
    tokyo(entry)
    assert log.context_values(catalogue)["near"] == ["Tokyo"]
    for zone in ("UTC", "America/Los_Angeles"):
        set_zone(zone)
        for trip in ({"near": "Tokyo"}, {"near": "Japan"}, {"event": "away"}, {"category": "holiday"}):
            assert liked(kind="music", **trip) == {"Björk", "Eminem"}
            assert liked(kind="music", weekday="sat", **trip) == {"Björk"}
            assert liked(kind="music", since="2024-06-09", **trip) == {"Eminem"}


def test_an_entry_with_no_place_has_the_days_of_this_machine(tokyo, liked, log, catalogue):
    tokyo("SUMMARY:away|LOCATION:Home")
    assert liked(kind="music", event="away") == {"Eminem", "Daft Punk"}
    assert log.context_values(catalogue)["near"] == []


def test_a_rewatch_is_in_both_periods_and_is_as_fresh_as_its_last_viewing(add, log, liked, weights):
    viewings = [("Alien,1979", "2019-05-01"), ("Alien,1979", "2024-05-01"), ("Inception,2010", "2024-05-01")]
    rows = "".join(f"{day},{film},https://boxd.it/x,5,,,{day}\n" for film, day in viewings)
    add("diary.csv", f"Date,Name,Year,Letterboxd URI,Rating,Rewatch,Tags,Watched Date\n{rows}")
    assert liked(until="2019") == {"Alien (film)"}
    assert liked(since="2024") == {"Alien (film)", "Inception"}
    assert weights(half_life=30) == weights() == {"Alien (film)": pytest.approx(1.1), "Inception": 1}
    assert [source.events for source in log.sources()] == [2]
    assert log.activity("year") == {"letterboxd": {"2019-01-01": 1, "2024-01-01": 2}}
