"""A log speaks of items, whether or not they have an article, and whatever a later build calls them."""

import io
import json

import numpy as np
import pytest
from log_exports import film_ratings
from support import make_draft, make_vocabulary

from segue.domains import Catalogue, Item
from segue.domains.ratings import star_weights
from segue.errors import SegueError
from segue.log import Log, taste

DAY = "2024-01-01"
ALIEN = Item("Alien (film)", "Alien", year=1979, ids=["a"])
VIDEO = Item("Our Summer Video", matched=False, year=2020, ids=["v"])
DAWN = Item("Saga (film series)", "Dawn", year=2001, ids=["dawn"])
DUSK = Item("Saga (film series)", "Dusk", year=2003, ids=["dusk"], own_name="Dusk")


@pytest.fixture
def films(tmp_path):
    """A catalogue of these items."""
    titles = ["Alien (film)", "Saga (film series)", "Summer (2020 film)", "Heat (1995 film)"]
    vocabulary = make_vocabulary(tmp_path / "vocabulary", [(title, "Cinema") for title in titles])
    return lambda *items: Catalogue.of(vocabulary, [make_draft("films", {}, items=items, kind="film")])


def by_id(catalogue, by_node):
    domain = catalogue.domain("films")
    return {domain.ids[n]: by_node[node] for n, node in enumerate(domain.nodes.tolist()) if node in by_node}


def weights(log, catalogue):
    profile = taste([log], catalogue).profile
    return by_id(catalogue, dict(zip(profile.nodes.tolist(), profile.weights.tolist(), strict=True)))


def restored(log, catalogue, write):
    log.export(backup := io.BytesIO(), catalogue)
    copy = Log(log.home, person="copy")
    copy.add(write("backup.jsonl", backup.getvalue()), catalogue)
    return copy


def test_an_item_with_no_article_is_recognised_and_its_namesake_is_not(log, films, write):
    namesake = Item("Our Summer Video (1950)", "Our Summer Video", matched=False, year=1950, ids=["old"])
    catalogue = films(ALIEN, VIDEO, namesake)
    log.add(write("ratings.csv", film_ratings(("Our Summer Video", 2020, 5, DAY))), catalogue)
    assert weights(log, catalogue) == {"v": 1}


def test_a_doubtful_name_is_left_out_until_it_is_corrected(log, films, write):
    twins = [Item(f"Twin ({n})", "Twin", matched=False, year=2000, ids=[n]) for n in "xy"]
    catalogue = films(ALIEN, *twins)
    log.add(write("ratings.csv", film_ratings(("Alien", 1979, 5, DAY), ("Twin", 2000, 5, DAY))), catalogue)
    assert weights(log, catalogue) == {"a": 1, "x": 0, "y": 0}
    log.correct("Twin", "Twin (y)", catalogue)
    assert weights(log, catalogue) == {"a": 1, "y": 1}


def test_a_wish_can_still_be_recommended(log, films, write):
    catalogue = films(ALIEN, VIDEO)
    log.feedback("Alien", "like", catalogue)
    log.add(write("watchlist.csv", film_ratings(("Our Summer Video", 2020, "", DAY))), catalogue)
    assert weights(log, catalogue) == {"a": 1}


def test_an_item_that_is_added_later_is_recognised(log, films, write):
    rows = film_ratings(("Alien", 1979, 5, DAY), ("Our Summer Video", 2020, 1, DAY))
    log.add(write("ratings.csv", rows), films(ALIEN))
    assert weights(log, films(ALIEN, VIDEO)) == {"a": 1, "v": -1}


@pytest.mark.parametrize("from_backup", [False, True])
def test_opinions_corrections_and_showings_follow_their_items(from_backup, log, films, write):
    before = films(ALIEN, VIDEO, DAWN, DUSK)
    log.add(write("ratings.csv", film_ratings(("Zomervideo", 2020, 3, DAY))), before)
    log.correct("Zomervideo", "Our Summer Video", before)
    log.feedback("Dawn", "like", before)
    log.feedback("Dusk", "dislike", before)
    log.record_shown([before.exact("Our Summer Video")], before)
    if from_backup:
        log = restored(log, before, write)

    after = films(  # the video gains an article, and the shared one passes to the other film
        Item("Summer (2020 film)", "Our Summer Video", year=2020, ids=["v"]),
        Item("Saga (film series)", "Dawn", year=2001, ids=["dawn"], own_name="Dawn"),
        Item("Saga (film series)", "Dusk", year=2003, ids=["dusk"]),
    )
    assert weights(log, after) == pytest.approx({"v": 1 / 3, "dawn": 1, "dusk": -1}, abs=1e-6)
    assert by_id(after, taste([log], after).profile.ignored) == {"v": 1}
    log.feedback("Dusk", "seen", after)
    assert log.opinions() == {"Saga (film series)": "seen", "Dawn": "like"}
    assert log.undo_feedback("dawn", after)
    assert weights(log, after).keys() == {"v", "dusk"}


def test_an_id_that_another_table_uses_for_something_else_is_not_followed(log, films):
    log.feedback("Alien", "like", films(ALIEN))
    other = films(Item("Heat (1995 film)", "Heat", ids=["a"]), Item("Alien (film)", "Alien", ids=["b"]))
    assert weights(log, other) == {"b": 1}


def test_an_opinion_waits_for_its_item_to_come_back(log, films):
    log.feedback("Alien", "like", films(ALIEN, VIDEO))
    log.feedback("Our Summer Video", "dislike", films(ALIEN, VIDEO))
    assert weights(log, films(ALIEN)) == {"a": 1}
    assert weights(log, films(ALIEN, VIDEO)) == {"a": 1, "v": -1}


@pytest.mark.parametrize("stars", [0.5, 2, 2.5, 3, 4, 5])
def test_stars_weigh_as_they_do_in_training(stars, log, films, write):
    catalogue = films(ALIEN, VIDEO)
    log.feedback("Our Summer Video", "like", catalogue)
    log.add(write("ratings.csv", film_ratings(("Alien", 1979, stars, DAY))), catalogue)
    training = make_draft("films", {"ann": {"A": stars, "B": 5}}, scale="stars").ratings.whole().weights()
    assert weights(log, catalogue)["a"] == pytest.approx(training[0], abs=1e-6)
    assert training[0] == pytest.approx(star_weights(np.array([stars / 5]))[0], abs=1e-6)


@pytest.mark.parametrize("typed", ["Matrix, The", "Dune 1984", "Titanic (1997)", "Godfather 2"])
def test_every_command_reads_a_title_as_a_like_is_read(typed, cli, write):
    (meaning,) = cli("recommend", "music", "--like", typed, "--json").json["meanings"]
    for command in ("seen", "dislike", "like"):
        assert meaning["article"] in cli("log", command, typed).err
    assert cli("log", "undo", typed).code == 0
    cli("log", "add", write("ratings.csv", film_ratings(("Zzyzx", 2000, 5, DAY))))
    assert cli("log", "correct", "Zzyzx", typed, "--json").json[0]["article"] == meaning["article"]
    assert cli("log", "forget", "--article", typed).out == "Erased 1 event.\n"


def test_a_slip_erases_nothing(log, catalogue):
    log.feedback("Pulp Fictoin", "like", catalogue)
    with pytest.raises(SegueError, match="Pulp Fiction"):
        log.forget(catalogue, article="Pulp Fictoin")
    log.export(lines := io.BytesIO(), catalogue)
    assert json.loads(lines.getvalue().splitlines()[1])["articles"] == ["Pulp Fiction"]
