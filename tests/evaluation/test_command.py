import re
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from support import SCENES

from segue.domains.store import add_domain
from segue.evaluation import LeaveOut, evaluate, load_catalogue
from segue.evaluation.scoring import Fitted, run
from segue.recommender import Recommender
from segue.strategies import strategy_named
from segue.vocabulary.tables import import_links


def likes(domain, members=60):
    random = np.random.default_rng(len(domain))
    rows = [
        (f"u{n}", f"{SCENES[n % 3]} {domain} {item}", f"{2020 + place % 2}-03-01")
        for n in range(members)
        for place, item in enumerate(random.choice(12, 6, replace=False))
    ]
    return pl.DataFrame(rows, ["user", "article", "timestamp"], orient="row")


@pytest.fixture
def filled(home):
    links = [(f"{s} {d} {n}", s) for s in SCENES for d in ("films", "records") for n in range(12)]
    import_links(home, pl.DataFrame(links, ["source", "target"], orient="row"))
    add_domain(home, "films", likes("films"), community="club")
    add_domain(home, "records", likes("records").drop("timestamp"), community="club")


def titles(outcome):
    return [report["title"] for report in outcome.json["reports"]]


def test_with_no_arguments_it_covers_each_domain_and_each_pair(filled, cli):
    reports = cli("evaluate", "--json").json["reports"]
    assert [(report["protocol"], report["facts"]["domain"]) for report in reports] == [
        ("leave-out", "films"),
        ("leave-out", "records"),
        ("cross", "films"),
        ("cross", "records"),
    ]
    assert all(set(report["tables"]["accuracy"]) == {"bridge", "popular"} for report in reports)
    assert set(reports[0]["tables"]["differences"]["bridge"]["ndcg"]) == {"value", "low", "high"}


def test_tuning_starts_from_the_live_settings_and_hands_its_winner_to_a_build(filled, cli):
    cli("build", "--default", "item-knn:shrink=3")
    (report,) = cli("evaluate", "films", "--json").json["reports"]
    assert report["strategies"]["item-knn"]["shrink"] == 3
    outcome = cli("evaluate", "films", "--tune", "item-knn:neighbours=1,20", "--stage", "--json")
    winner = outcome.json["reports"][0]["strategies"]["item-knn"]
    assert (winner["neighbours"], winner["shrink"]) == (20, 3)
    staged, live = cli("builds", "--json").json["builds"]
    assert staged["strategies"]["item-knn"] == winner and live["current"] and staged["id"] in outcome.err
    assert "give --tune" in cli("evaluate", "films", "--build").err


def test_the_lists_that_are_judged_are_those_that_users_get(filled, home):
    names = [f"{scene} films {n}" for scene in SCENES for n in range(12)]
    creators = [f"Director {place // 4}" for place in range(len(names))]
    items = pl.DataFrame({"item": names, "title": names, "article": names, "creator": creators})
    add_domain(home, "films", likes("films").rename({"article": "item"}), items=items)
    split = LeaveOut("films").split(load_catalogue(home))
    fitted = Fitted.of(strategy_named("bridge"), split.train)
    recommender, films = Recommender(fitted.catalogue, {"bridge": fitted.model}), split.target
    for case, listed in zip(split.cases, run(fitted, split).lists, strict=True):
        served = recommender.recommend("films", profile=case.profile, explain=False)
        assert [films.ids[item] for item in listed] == [result.item for result in served]
        plain = recommender.recommend("films", profile=case.profile, explain=False, per_creator=0)
        assert [result.item for result in plain] != [result.item for result in served]


def test_a_report_gives_data_frames(filled, home):
    report = evaluate(load_catalogue(home), LeaveOut("films"))
    assert report.to_frame()["ndcg"].to_list() == [row["ndcg"] for row in report["accuracy"].values()]
    assert report.to_frame("differences")["ndcg_low"].item() == report["differences"]["bridge"]["ndcg"].low
    assert "novelty_gain" in report._repr_html_()


def test_a_seed_repeats_and_another_differs(filled, cli):
    first, again, other = (cli("evaluate", "films", "--json", "--seed", seed).out for seed in (1, 1, 2))
    assert first == again != other and "NaN" not in first


def test_the_terminal_lists_who_could_not_serve_and_why(filled, cli):
    outcome = cli("evaluate", "films", "--strategy", "all")
    assert re.search(r"Could not serve.*folksonomy +folksonomy needs tags", outcome.out, re.DOTALL)
    assert re.search(r"^ ease +0\.\d{3} ", outcome.out, re.MULTILINE)
    assert "Evaluating ease" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "table"),
    [
        ("--protocol time", "accuracy"),
        ("--protocol cold", "accuracy"),
        ("--protocol round-trip", "accuracy"),
        ("--via records", "accuracy"),
        ("--from records --shared-users", "accuracy"),
        ("--hold 1 --sweep", "adventure"),
        ("--tune ease:penalty=1,10", "tuning"),
        ("--protocol adaptability", "adaptability"),
        ("--protocol coherence", "coherence"),
        ("--protocol periods --period year", "periods"),
        ("--protocol confidence", "thresholds"),
        ("--protocol similarity --way article", "similarity"),
    ],
)
def test_each_protocol_runs(filled, cli, arguments, table):
    (report,) = cli("evaluate", "films", *arguments.split(), "--json").json["reports"]
    assert report["tables"][table]


def test_a_domain_that_lacks_what_a_protocol_needs_is_skipped_aloud(filled, cli):
    outcome = cli("evaluate", "--protocol", "time", "--json")
    assert len(titles(outcome)) == 1 and "Skipped: The ratings of records have no times" in outcome.err


def test_a_log_is_studied_by_source_and_by_period(filled, cli, tmp_path):
    diary = tmp_path / "diary.csv"
    rows = [
        f"2024-0{1 + n % 2}-05,Punk films {n},,https://boxd.it/{n},5,,,2024-0{1 + n % 2}-05" for n in range(8)
    ]
    diary.write_text("\n".join(["Date,Name,Year,Letterboxd URI,Rating,Rewatch,Tags,Watched Date", *rows]))
    cli("build")
    assert cli("log", "add", diary, "--json").json["matched"] == 8
    (report,) = cli("evaluate", "records", "--protocol", "confidence", "--json").json["reports"]
    assert report["tables"]["sources"]["bridge, letterboxd"]["likes"] == 8
    assert "2 pairs" in titles(cli("evaluate", "films", "--protocol", "periods", "--log", "me", "--json"))[0]


def test_the_page_holds_its_plots_and_keeps_names_as_text(filled, home, tmp_path):
    pytest.importorskip("matplotlib")
    from segue.evaluation import LeaveOut, evaluate, load_catalogue, write_page
    from segue.strategies import strategy_named

    label = "<b>$\\frac$ & 音"
    report = evaluate(load_catalogue(home), LeaveOut("films"), {label: strategy_named("bridge")}, sweep=True)
    write_page(tmp_path / "report.html", [report])
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<b>" not in page and "&lt;b&gt;$\\frac$ &amp; 音" in page
    sources = re.findall(r'(?:src|href)="([^"]*)"', page)
    drawn = ["".join(ElementTree.fromstring(b64decode(s.partition(",")[2])).itertext()) for s in sources]
    assert len(drawn) == 5 and all(label in words for words in drawn)
    assert "Authority against popularity" in drawn[3] and "Accuracy against adventure" in drawn[4]


def test_ratings_alone_can_be_evaluated(home, cli):
    add_domain(home, "films", likes("films"))
    outcome = cli("evaluate", "--strategy", "ease", "--strategy", "markov", "--json")
    (report,) = outcome.json["reports"]
    assert report["tables"]["lists"]["ease"]["authority"] is None and "markov" in report["unserved"]
    assert "There is no vocabulary" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("flims", "Did you mean 'films'"),
        ("films --strategy eese", "Did you mean 'ease'"),
        ("films --users 0", "users is 0, but it takes a whole number, 1 or more"),
        ("films --fold 5", "takes a whole number from 0 to 4"),
        ("films --adventure nan", "takes a number from 0 to 1"),
        ("films --liked-from 7", "lower --liked-from"),
        ("films --period year", "--period means nothing to leave-out"),
        ("films --from records --hold 0", "--hold means nothing to cross"),
        ("films --tune ease:penality=1", "Did you mean 'penalty'"),
        ("films --protocol similarity --way nmae", "Did you mean 'name'"),
        ("films --protocol periods --log robin", "robin has no log"),
        ("films --html no/such/folder.html", "in a folder that exists"),
    ],
)
def test_a_mistake_gets_one_message(filled, cli, arguments, message):
    outcome = cli("evaluate", *arguments.split())
    assert outcome.code == 1 and message in outcome.err and not outcome.out


def test_an_empty_home_says_where_ratings_come_from(cli):
    outcome = cli("evaluate")
    assert outcome.code == 1 and "segue domain add" in outcome.err


@pytest.mark.parametrize("members", [1, 2, 3])
@pytest.mark.parametrize("protocol", ["leave-out", "time", "cold", "adaptability", "coherence", "confidence"])
def test_a_tiny_community_gives_a_report_or_a_message(home, cli, members, protocol):
    add_domain(home, "films", likes("films", members))
    outcome = cli("evaluate", "--protocol", protocol, "--strategy", "ease")
    assert "popular" in outcome.out if outcome.code == 0 else "segue: " in outcome.err


def test_a_narrow_terminal_gets_whole_figures(filled, cli, monkeypatch):
    wide = cli("evaluate", "films").out
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    narrow = re.sub(r"\x1b\[[\d;]*m", "", cli("evaluate", "films").out)
    assert max(len(line) for line in narrow.splitlines() if line.startswith(" ")) <= 60
    assert sorted(re.findall(r"\d\.\d+", narrow)) == sorted(re.findall(r"\d\.\d+", wide))


def test_an_option_that_a_study_has_no_use_for_is_not_passed_over_in_silence(filled, cli):
    outcome = cli("evaluate", "films", "--protocol", "similarity", "--way", "article", "--users", "5")
    assert outcome.code == 0 and "--users changes nothing" in outcome.err
