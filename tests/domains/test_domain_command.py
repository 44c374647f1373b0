import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from support import make_vocabulary
from support_domains import VOCABULARY, draft_of, ratings_of

from segue.storage.tables import read_table, write_table
from segue.vocabulary import Pages, write_vocabulary


@pytest.fixture
def add(cli, home, tmp_path):
    make_vocabulary(home, **VOCABULARY)
    (tmp_path / "r.tsv").write_text("ann\t1\t1\nann\t2\t0\nbob\t2\t1\n")
    (tmp_path / "i.csv").write_text("code,label\n1,The Matrix\n2,Dune\n3,=cmd()\n")
    ratings = (tmp_path / "r.tsv", "--header", "user,item,rating")
    items = ("--items", tmp_path / "i.csv", "--items-column", "item=code", "--items-column", "title=label")
    return lambda *more: cli("domain", "add", "films", *ratings, *items, *more)


def test_add_list_and_remove(cli, add):
    assert add("--terms", "CC0").out.splitlines()[:3] == [
        "Added films: 3 items, 3 ratings by 2 users.",
        "Read 3 rows as likes from 0 to 1.",
        "Matched 1 of 3 items (33.3%).",
    ]
    assert "33%" in (listing := cli("domain", "list").out) and "films: CC0" in listing
    assert add("--json", "--community", "club").json["replaced"]
    assert cli("domain", "list", "--json").json[0]["about"]["community"] == "club"
    assert "Did you mean 'films'?" in cli("domain", "remove", "film").err
    assert cli("domain", "remove", "films").code == 0
    assert cli("domain", "list", "--json").json == []


def test_corrections_outlive_a_new_vocabulary_and_a_new_import(cli, home, add, tmp_path):
    add()
    path = tmp_path / "review.csv"
    cli("domain", "review", "films", "--output", path)
    assert "'=cmd()" in path.read_text()
    rows = read_table(path, ["item", "title", "article", "candidates"])
    assert rows["title"].to_list() == ["Dune", "=cmd()"]
    assert "Dune (1984 film)" in rows["candidates"][0]
    write_table(path, rows.with_columns(article=pl.Series(["Dune (1984 film)", None])))
    assert "Corrected 1 item." in cli("domain", "correct", "films", path).out

    make_vocabulary(home, **VOCABULARY)
    assert ratings_of(draft_of(home))["bob"] == {"Dune (1984 film)": 1}
    assert "Kept 1 earlier correction." in add().out
    assert ratings_of(draft_of(home))["bob"] == {"Dune (1984 film)": 1}


def test_a_wrong_match_can_be_undone(cli, home, add, tmp_path):
    add()
    path = tmp_path / "review.tsv"
    cli("domain", "review", "films", "--all", "--output", path)
    assert "Corrected 0 items." in cli("domain", "correct", "films", path).out
    write_table(path, read_table(path).with_columns(article=None))
    assert "Corrected 1 item." in cli("domain", "correct", "films", path).out
    assert not any(item.matched for item in draft_of(home).items)


def test_mistaken_corrections_are_pointed_out(cli, add, tmp_path):
    add()
    (path := tmp_path / "fix.csv").write_text("item,article\n2,Doon\n")
    assert "not articles in the vocabulary: Doon" in cli("domain", "correct", "films", path).err
    path.write_text("item,article\n2,Noir\n77,Noir\n")
    assert "fix.csv, row 3: films has no item '77'" in cli("domain", "correct", "films", path).err


def test_a_full_disk_leaves_the_domain_as_it_was(home, add, tmp_path):
    resource = pytest.importorskip("resource")
    add()
    (path := tmp_path / "big.csv").write_text(
        "user,article\n" + "".join(f"u{n},Noir\n" for n in range(9_000))
    )
    run = subprocess.run(
        [sys.executable, "-B", "-m", "segue", "--home", home.path, "domain", "add", "films", path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000)),
        capture_output=True,
        text=True,
    )
    assert run.stderr.startswith("segue: ") and "Free some disk space" in run.stderr
    assert draft_of(home).about.ratings == 3


def test_a_domain_from_a_category(cli, home):
    pages = Pages(
        ["Board game", "List of board games", "Go", "Catan", "Klaus Teuber"],
        category_names=["Board games", "Eurogames", "Designers"],
        categories=(np.arange(5), np.array([0, 0, 0, 1, 2])),
        subcategories=(np.array([0, 1, 2]), np.array([1, 2, 0])),
    )
    with home.edit() as edit, edit.write("vocabulary") as part:
        write_vocabulary(part, pages, [])
    assert cli("domain", "add", "games", "--category", "board games", "--depth", 1).code == 0
    assert [item.article for item in draft_of(home).items] == ["Catan", "Go"]
    assert 'vocab fetch --category "Podcasts"' in cli("domain", "add", "pods", "--category", "Podcasts").err
