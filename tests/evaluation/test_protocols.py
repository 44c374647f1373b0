"""Test users never reach training, and each protocol withholds what it says."""

from dataclasses import replace
from zlib import crc32

import numpy as np
import polars as pl
import pytest
from evaluation_support import DAY, everything, rated_catalogue, with_ratings

from segue import add_domain, import_links
from segue.domains import Shards
from segue.errors import SegueError
from segue.evaluation import Across, ByTime, ColdItems, LeaveOut, RoundTrip, Settings, load_catalogue, members

PROTOCOLS = [
    LeaveOut("films"),
    ByTime("films"),
    ColdItems("films"),
    Across("films", "music", via=["books"]),
    Across("films", "music", shared_users=True),
    RoundTrip("films", ["music", "books"]),
]


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    return rated_catalogue(tmp_path_factory.mktemp("home"))


def users_of(split):
    return {case.user for case in split.cases}


@pytest.mark.parametrize("protocol", PROTOCOLS, ids=repr)
def test_test_users_never_reach_training(catalogue, protocol):
    split = protocol.split(catalogue)
    assert len(split.cases) > 5
    for domain in split.train.domains.values():
        if domain.ratings is not None:
            ratings = domain.ratings.whole()
            assert users_of(split).isdisjoint({*ratings.users, *domain.attributes})
            assert domain.likes.tolist() == ratings.likes().tolist()
            assert (domain.about.members, domain.about.ratings) == (len(ratings.users), len(ratings.values))


@pytest.mark.parametrize("protocol", [p for p in PROTOCOLS if not isinstance(p, ColdItems)], ids=repr)
def test_training_is_the_same_whatever_the_test_users_rated(catalogue, protocol):
    split, changed = protocol.split(catalogue), []
    for domain in catalogue.domains.values():
        if domain.ratings is not None:
            ratings = domain.ratings.whole()
            theirs = np.isin(list(ratings.users), list(users_of(split)))[ratings.items.owners()]
            values = np.where(theirs & (ratings.values > 3), 9 - ratings.values, ratings.values)
            domain = with_ratings(domain, replace(ratings, values=values))
        changed.append(domain)
    other = protocol.split(catalogue.with_domains(changed))
    assert everything(catalogue) != everything(catalogue.with_domains(changed))
    assert everything(other.train) == everything(split.train)


@pytest.mark.parametrize("protocol", PROTOCOLS[:5], ids=repr)
def test_no_withheld_rating_is_in_its_profile(catalogue, protocol):
    split = protocol.split(catalogue)
    assert not any(np.isin(split.target.nodes[c.items], c.profile.nodes).any() for c in split.cases)


def test_folds_part_the_members_and_seeds_shuffle_them(catalogue):
    folds = [users_of(LeaveOut("music").split(catalogue, Settings(fold=fold))) for fold in range(5)]
    assert sum(map(len, folds)) == len(set().union(*folds)) == 150
    assert users_of(LeaveOut("music").split(catalogue, Settings(seed=1))) != folds[0]


def test_a_case_depends_neither_on_sharding_nor_on_who_else_is_tested(catalogue):
    films = catalogue.domain("films")
    whole = films.ratings.whole()
    places = np.array([crc32(user.encode()) % 4 for user in whole.users])[whole.items.owners()]
    sharded = replace(films, ratings=Shards([members.select(whole, places == n) for n in range(4)]))
    few = LeaveOut("films").split(catalogue.with_domains([sharded]), Settings(users=7))
    many = LeaveOut("films").split(catalogue)
    assert [(c.user, *c.items) for c in few.cases] == [(c.user, *c.items) for c in many.cases[:7]]
    assert len(few.train.domain("films").ratings.shards) == 4


@pytest.mark.parametrize(("hold", "withheld"), [(1, 1), (3, 3), (0.5, 5), (0.01, 1), (99, 9)])
def test_leave_out_withholds_a_number_or_a_share_but_never_all(catalogue, hold, withheld):
    cases = LeaveOut("films", hold).split(catalogue).cases
    assert {(len(case.items), len(case.profile.nodes)) for case in cases} == {(withheld, 10 - withheld)}


def test_play_counts_in_a_profile_say_nothing_of_the_withheld_favourite(catalogue):
    films = catalogue.domain("films")
    plays = replace(films.ratings.whole(), scale="counts", values=np.arange(1500, dtype=np.float32) % 10 + 1)
    split = LeaveOut("films", 0.5).split(catalogue.with_domains([with_ratings(films, plays)]))
    assert {case.profile.weights.max() for case in split.cases} == {1}


def test_liked_from_decides_what_is_a_hit(catalogue):
    for liked_from, hits in ((None, {4, 5}), (5, {5})):
        cases = LeaveOut("films").split(catalogue, Settings(liked_from=liked_from)).cases
        assert {value for case in cases for value in case.values[case.liked]} == hits


def test_by_time_everything_known_comes_before_what_is_withheld(catalogue):
    split, films = ByTime("films").split(catalogue), catalogue.domain("films")
    learnt = split.target.ratings.whole().times.max()
    assert learnt == pytest.approx(np.quantile(films.ratings.whole().times, 0.8), abs=3 * DAY)
    for case, member in zip(
        split.cases, members.ratings_of(films, [c.user for c in split.cases]).values(), strict=True
    ):
        earliest = member.times[np.isin(member.items.values, case.items)].min()
        assert earliest > learnt and earliest >= case.profile.times.max()


def test_cold_items_lose_every_rating(catalogue):
    split = ColdItems("films").split(catalogue)
    assert split.candidates.sum() == 4
    assert not split.candidates[split.target.ratings.whole().items.values].any()
    assert all(split.candidates[case.items].all() for case in split.cases)


def test_shared_users_are_hidden_unless_asked_for(catalogue):
    for shared, community in ((False, ""), (True, "club")):
        train = Across("films", "music", shared_users=shared).split(catalogue).train
        assert {domain.about.community for domain in train.domains.values()} == {community}


def test_a_namesake_in_another_community_stays_in_training(catalogue):
    music = catalogue.domain("music")
    apart = catalogue.with_domains(
        [catalogue.domain("films"), replace(music, about=replace(music.about, community=""))]
    )
    assert RoundTrip("films", ["music"]).split(apart).train.domain("music").about.members == 150
    with pytest.raises(SegueError, match=r"share no users"):
        Across("films", "music").split(apart)


@pytest.mark.parametrize(
    ("protocol", "message"),
    [
        (LeaveOut("books"), "books has no ratings"),
        (LeaveOut("flims"), "Did you mean 'films'"),
        (LeaveOut("films", 0), "but it takes a whole number"),
        (LeaveOut("films", 1.5), "but it takes a whole number"),
        (LeaveOut("films", float("nan")), "but it takes a whole number"),
        (ByTime("music"), "have no times"),
        (Across("films", "films"), "both source and target"),
        (RoundTrip("films", ["films"]), "needs another domain"),
    ],
)
def test_a_protocol_says_what_it_lacks(catalogue, protocol, message):
    with pytest.raises(SegueError, match=message):
        protocol.split(catalogue)


def test_ratings_that_were_all_stamped_at_once_cannot_be_split_by_time(catalogue):
    films = catalogue.domain("films")
    stamped = with_ratings(films, replace(films.ratings.whole(), times=np.full(1500, DAY)))
    with pytest.raises(SegueError, match="one and the same time"):
        ByTime("films").split(catalogue.with_domains([stamped]))


@pytest.mark.parametrize("protocol", [LeaveOut("pages"), ColdItems("pages"), ByTime("pages")], ids=repr)
def test_test_users_tags_never_reach_training(home, protocol):
    import_links(home, pl.DataFrame({"source": [f"Topic{n}" for n in range(50)], "target": "Web"}))
    uses = [
        (f"u{n}", f"http://example.org/{(n + k) % 20}", f"topic{n}", DAY * (18_000 + k))
        for n in range(50)
        for k in range(8)
    ]
    table = pl.DataFrame(uses, ["user", "item", "tag", "timestamp"], orient="row")
    items = table.select("item", title="item", tags=pl.lit("web")).unique(maintain_order=True)
    add_domain(home, "pages", table.drop("tag"), items=items, tags=table.drop("timestamp"), kind="bookmark")
    split = protocol.split(load_catalogue(home))
    others = {f"topic{n}" for n in range(50) if f"u{n}" not in users_of(split)} | {"web"}
    pages, vocabulary = split.train.domain("pages"), split.train.vocabulary
    assert len(others) < 50 and set(pages.tag_names) == others
    assert {vocabulary.title(article).lower() for article in pages.articles.values} == others
    for item, address in enumerate(pages.ids):
        given = {tag for _, page, tag, _ in uses if page == address} | {"web"}
        assert {pages.tag_names[tag] for tag in pages.tags[item]} == given & others
