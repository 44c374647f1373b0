import json
from datetime import date

import pytest
from log_exports import film_ratings, scrobbles
from support import make_draft, make_vocabulary

from segue.domains import Catalogue, Item
from segue.errors import SegueError
from segue.log import Context, Log, taste

DAY = "2024-01-01"


def plays(artist, count, month="2024-01"):
    return [(artist, f"{month}-01T{n // 60:02}:{n % 60:02}") for n in range(count)]


def test_ratings_turn_to_dislikes_below_the_middle_and_wishes_are_nothing(add, weights):
    films = [
        ("Alien", 1979, 5, DAY),
        ("Heat", 1995, 4, DAY),
        ("Inception", 2010, 2.5, DAY),
        ("Dune", 1984, 2, DAY),
    ]
    add("ratings.csv", film_ratings(*films, ("Toy Story", 1995, "", DAY)))
    add("watchlist.csv", film_ratings(("The Matrix", 1999, "", DAY)))
    expected = {
        "Alien (film)": 1,
        "Heat (1995 film)": 1,
        "Inception": 0,
        "Dune (1984 film)": -1 / 3,
        "Toy Story": 0.5,
    }
    assert weights() == pytest.approx(expected, abs=1e-6)


def test_plays_count_as_logarithms(add, weights):
    add("a.csv", scrobbles(*plays("Björk", 99), *plays("Radiohead", 9)))
    assert weights() == pytest.approx({"Björk": 1, "Radiohead": 0.5})


def test_recency_counts_only_if_asked(add, weights):
    add("ratings.csv", film_ratings(("Alien", 1979, 5, "2020-01-01"), ("Inception", 2010, 5, "2020-01-21")))
    assert weights() == {"Alien (film)": 1, "Inception": 1}
    assert weights(half_life=10) == {"Alien (film)": 0.25, "Inception": 1}
    with pytest.raises(SegueError, match="half-life"):
        weights(half_life=0)


def test_many_plays_do_not_drown_some_ratings(add, weights, catalogue):
    artists, films = (list(catalogue.domain(name).names) for name in ("music", "films"))
    add("a.csv", scrobbles(*(play for artist in artists if '"' not in artist for play in plays(artist, 20))))
    add("ratings.csv", film_ratings(*((film, "", 5, DAY) for film in films[:60])))
    found = weights()
    assert sum(found.get(name, 0) for name in artists) == pytest.approx(
        sum(found.get(f, 0) for f in films), 0.01
    )


def test_two_people_have_an_equal_say_and_only_in_what_they_share(add, weights, home, catalogue, write):
    add("likes.txt", "Pulp Fiction")
    robin = Log(home, person="robin")
    robin.add(
        [write("r.txt", "Inception\nToy Story"), write("r.csv", scrobbles(*plays("Björk", 3)))], catalogue
    )
    friend = Log(home, person="robin", audience="friends")
    with pytest.raises(SegueError, match="shared nothing"):
        weights(friend)
    robin.set_visibility("list", "friends")
    assert weights(friend) == {"Pulp Fiction": 1, "Inception": 0.5, "Toy Story": 0.5}
    with pytest.raises(SegueError, match="cannot be changed"):
        friend.feedback("Inception", "like", catalogue)


def test_feedback_overrules_exports_and_can_be_undone(add, log, catalogue, weights):
    add("a.csv", scrobbles(*plays("Björk", 3)))
    for article, opinion in [
        ("Björk", "like"),
        ("björk", "dislike"),
        ("Inception", "like"),
        ("Toy Story", "seen"),
    ]:
        log.feedback(article, opinion, catalogue)
    assert weights() == {"Björk": -1, "Inception": 1, "Toy Story": 0}
    assert log.opinions() == {"Toy Story": "seen", "Inception": "like", "Björk": "dislike"}
    assert log.undo_feedback("Björk") and not log.undo_feedback("Björk")
    assert weights()["Björk"] == 1
    with pytest.raises(SegueError, match="not known"):
        log.feedback("Xqzw", "like", catalogue)


def test_what_is_shown_counts_as_ignored_until_there_is_feedback(add, log, catalogue):
    add("likes.txt", "Pulp Fiction")
    log.record_shown(map(catalogue.exact, ["Björk", "Radiohead"]), catalogue)
    log.record_shown(map(catalogue.exact, ["Björk", "Radiohead"]), catalogue)
    log.feedback("Radiohead", "like", catalogue)
    assert taste([log], catalogue).profile.ignored == {catalogue.exact("Björk"): 2}


def test_reading_creates_no_log(log, catalogue, home):
    log.record_shown(map(catalogue.exact, ["Björk"]), catalogue)
    with pytest.raises(SegueError, match="log is empty"):
        taste([log], catalogue)
    assert (log.sources(), log.activity(), log.interests(catalogue), log.doubtful(catalogue)) == (
        [],
        {},
        {},
        [],
    )
    assert not (home.path / "logs").exists()


def test_a_new_catalogue_matches_again_and_keeps_corrections(add, log, catalogue, tmp_path):
    add("a.csv", scrobbles(*plays("Portishead X", 1), *plays("Bjorky", 1), *plays("Radiohead", 1)))
    assert [match.name for match in log.doubtful(catalogue, unmatched=True)] == ["Portishead X", "Bjorky"]
    log.correct("bjorky", "Björk", catalogue)
    log.correct("Radiohead", None, catalogue)
    add(
        "b.csv", "uts,artist,artist_mbid,track\n1751630409,Bjorky,87c5dedd-371d-4a53-9f7f-80522fb7f3cb,Army\n"
    )

    names = ["Portishead X", "Bjorky", "Björk", "Radiohead"]
    vocabulary = make_vocabulary(tmp_path / "other", [(name, "Music") for name in names])
    other = Catalogue.of(vocabulary, [make_draft("music", {}, items=map(Item, names), kind="music")])
    interests = log.interests(other)["lastfm"]
    assert [(interest.article, interest.events) for interest in interests] == [
        ("Björk", 2),
        ("Portishead X", 1),
    ]


def test_a_name_of_several_works_must_be_told_apart(add, log, catalogue):
    add("ratings.csv", film_ratings(("Dune", 1984, 5, DAY), ("Dune", 2021, 5, DAY)))
    with pytest.raises(SegueError, match="several works"):
        log.correct("Dune", "Inception", catalogue)
    assert [match.year for match in log.correct("Dune (2021)", "Inception", catalogue)] == [2021]


def test_by_source_and_by_period(add, log, catalogue):
    add("a.csv", scrobbles(*plays("Björk", 2), *plays("Radiohead", 1, "2024-03")))
    add("likes.txt", "Pulp Fiction")

    def names(profiles):
        return {key: set(map(catalogue.name, profile.nodes.tolist())) for key, profile in profiles.items()}

    assert names(log.profiles_by_source(catalogue)) == {
        "lastfm": {"Björk", "Radiohead"},
        "list": {"Pulp Fiction"},
    }
    assert names(log.profiles_by_period(catalogue)) == {
        date(2024, 1, 1): {"Björk"},
        date(2024, 2, 26): {"Radiohead"},
    }
    assert log.activity() == {"lastfm": {"2024-01-01": 2, "2024-03-01": 1}, "list": {}}


def test_of_two_full_likes_the_better_rated_is_listed_first(add, log, catalogue):
    add("ratings.csv", film_ratings(("Alien", 1979, 5, "2020-01-01"), ("Inception", 2010, 4, DAY)))
    assert [one.article for one in log.interests(catalogue)["letterboxd"]] == ["Alien (film)", "Inception"]


def test_a_context_over_two_logs_may_name_a_source_of_either_and_no_other(add, log, catalogue, write):
    add("likes.txt", "Pulp Fiction")
    robin = Log(log.home, person="robin")
    robin.add(write("r.csv", scrobbles(*plays("Björk", 3))), catalogue)
    robin.set_visibility("lastfm", "friends")
    logs = log.with_company(["Robin", "robin", "me"])
    found = taste(logs, catalogue, context=Context.parse(source="Last.fm"))
    assert (len(logs), found.people) == (2, ["robin"])
    assert found.notes == ["The log has no events for source last.fm, so this list does not follow it."]
    for mistake in ({"source": "lastfm,lastfn"}, {"without": "lastfn"}):
        with pytest.raises(SegueError, match="no source named 'lastfn'"):
            taste(logs, catalogue, context=Context.parse(**mistake))
    with pytest.raises(SegueError, match="radius has no centre"):
        taste(logs, catalogue, context=Context.parse(near="Xqzw", radius=5))


def test_a_friend_with_no_events_in_a_period_is_left_out_with_a_note(add, log, catalogue, write):
    add("mine.csv", scrobbles(("Radiohead", "2024-03-05T20:30")))
    robin = Log(log.home, person="robin")
    robin.add(write("r.csv", scrobbles(("Björk", "2020-01-01T12:00"))), catalogue)
    robin.set_visibility("lastfm", "friends")
    found = taste(log.with_company(["robin"]), catalogue, context=Context(since="2024"))
    assert found.people == ["me"]
    assert [(note.cause, note.facts) for note in found.notes] == [("person-left-out", {"person": "robin"})]
    assert "no events for since 2024" in found.notes[0]


def spotify(*ends):
    played = [
        {"endTime": t, "artistName": a, "trackName": "Song - Live", "msPlayed": 240_000} for a, t in ends
    ]
    return json.dumps(played)


def test_a_play_that_two_services_recorded_counts_once(add, weights):
    both = [("Radiohead", f"2024-03-05T20:{minute:02}") for minute in (0, 4, 8, 12, 16)]
    both += [("Björk", "2024-03-06T09:00"), ("Björk", "2024-03-06T09:04")]
    add("scrobbles.csv", scrobbles(*both, ("Eminem", "2024-03-07T09:00")))
    alone = weights()
    ends = [(artist, f"{start[:10]} {start[11:14]}{int(start[14:]) + 4:02}") for artist, start in both]
    add("StreamingHistory0.json", spotify(*ends))
    assert weights() == alone
    assert weights(source="spotify")["Björk"] == alone["Björk"]

    add("StreamingHistory1.json", spotify(("Eminem", "2024-03-07 15:00")))  # another play, hours later
    assert weights()["Eminem"] == alone["Björk"]
