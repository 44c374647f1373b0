import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import make_vocabulary

from segue import SegueError
from segue.vocabulary import Vocabulary
from segue.vocabulary.article import describe
from segue.vocabulary.tables import import_links


def pairs(rows, columns=("source", "target")):
    return pl.DataFrame(rows, schema=dict.fromkeys(columns, pl.String), orient="row")


def links_of(vocabulary):
    title = vocabulary.title
    return {(title(a), title(b)) for a in range(len(vocabulary)) for b in vocabulary.links_from[a].tolist()}


def test_import_info_and_show(cli, tmp_path):
    (tmp_path / "links.csv").write_text(
        "Source;Target\nDune;Herbert\nDune;Frank_Herbert\nDune;Dune\nSand;Dune\n"
    )
    (tmp_path / "redirects.tsv").write_text("source\ttarget\nHerbert\tFrank Herbert#Life\nArrakis\tDune\n")
    (tmp_path / "categories.csv").write_text(
        "article,category\nArrakis,Category:1965_novels\nEmma,Romances\n"
    )
    tables = ("--redirects", tmp_path / "redirects.tsv", "--categories", tmp_path / "categories.csv")
    report = cli("vocab", "import", tmp_path / "links.csv", *tables).err
    assert "no link or redirect: 1, such as 'Emma'" in report and "links to no article: 2" in report
    facts = cli("vocab", "info", "--json").json
    assert [facts[name] for name in ("articles", "links", "redirects", "categories")] == [3, 2, 2, 1]
    assert cli("vocab", "show", "ARRAKIS").out.split("\n\n")[1:] == [
        "Links to (1)\n  Frank Herbert",
        "Linked from (1)\n  Sand",
        "Categories (1)\n  1965 novels",
        "Redirects (1)\n  Arrakis\n",
    ]
    assert cli("vocab", "show", "Frank Herbret").out.startswith("Frank Herbert (")
    assert "Near titles: Frank Herbert." in cli("vocab", "show", "Frank Hertz").err


def test_an_encoding_is_named_when_guessed_and_can_be_given(cli, home, tmp_path):
    (tmp_path / "links.csv").write_text("source,target\nСолярис,Андрей Тарковский\n", encoding="cp1251")
    assert "--encoding" in cli("vocab", "import", tmp_path / "links.csv").err
    (tmp_path / "links.csv").write_text("source,target\nŁódź,Poland\n", encoding="cp852")
    assert cli("vocab", "import", tmp_path / "links.csv", "--encoding", "cp852").code == 0
    assert links_of(Vocabulary.open(home)) == {("Łódź", "Poland")}


def test_redirects_that_reach_a_section_are_known(home):
    redirects = [
        ("Sequel", "Film#Sequel"),
        ("Part II", "Sequel"),
        ("Remake", "https://en.wikipedia.org/wiki/The_Film#Remake"),
        ("The Film", "Film"),
        ("The Film", "Film#Too late"),
        ("C sharp", "C#"),
    ]
    vocabulary = import_links(home, pairs([("Film", "C#")]), redirects=pairs(redirects))
    assert all(map(vocabulary.leads_to_section, ["Sequel", "Part II", "part_II", "Remake"]))
    assert not any(map(vocabulary.leads_to_section, ["Film", "The Film", "C sharp", "Unknown"]))


def test_an_empty_home_shows_the_starter_vocabulary(cli):
    outcome = cli("vocab", "info", "--json")
    assert outcome.json["starter"] and outcome.json["articles"] > 900 and "starter catalogue" in outcome.err
    assert "Quentin Tarantino" in cli("vocab", "show", "Pulp Fiction", "--json").json["links_to"]


def test_urls_and_underscores_are_cleaned_but_case_and_inner_spaces_stay(home):
    rows = [
        ("https://en.wikipedia.org/wiki/Am%C3%A9lie#Plot", "http://dbpedia.org/resource/AC/DC"),
        ("Ame\u0301lie", "AC/DC"),
        ("iPod", "IPod"),
        ("A  B", "A_B"),
        ("NA", "007"),
    ]
    vocabulary = import_links(home, pd.DataFrame(rows, columns=["source", "target"]))
    assert links_of(vocabulary) == {("Amélie", "AC/DC"), ("iPod", "IPod"), ("A  B", "A B"), ("NA", "007")}


def test_links_to_categories_are_memberships(home):
    rows = [("Dune", "Sand"), ("Dune", "Category:Novels"), ("Category:Novels", "Category:Books")]
    vocabulary = import_links(home, pairs(rows))
    assert (len(vocabulary), describe(vocabulary, "Dune").categories) == (2, ["Novels"])
    assert vocabulary.subcategories[vocabulary.category("books")].tolist() == [vocabulary.category("Novels")]


def test_loops_and_second_targets_are_reported(home, caplog):
    redirects = pairs([("Loop", "Pool"), ("Pool", "Loop"), ("R", "A"), ("R", "B"), ("A", "A")])
    vocabulary = import_links(home, pairs([("B", "R"), ("B", "Loop")]), redirects=redirects)
    assert links_of(vocabulary) == {("B", "A")}
    assert "redirects that loop: 2" in caplog.text and "such as 'R'" in caplog.text


_TITLES = st.sampled_from("ABCDEFGHIJ")


@given(links=st.lists(st.tuples(_TITLES, _TITLES)), redirects=st.dictionaries(_TITLES, _TITLES))
def test_any_redirects_resolve_as_following_them_one_by_one_would(tmp_path_factory, links, redirects):
    def end(title):
        for _ in range(10):
            title = redirects.get(title, title)
        return title if redirects.get(title, title) == title else None

    links = [*links, ("Y", "Z")]
    home = tmp_path_factory.getbasetemp() / "chains"
    vocabulary = import_links(home, pairs(links), redirects=pairs(list(redirects.items())))
    ends = {(end(source), end(target)) for source, target in links}
    assert links_of(vocabulary) == {(a, b) for a, b in ends if a and b and a != b}
    assert len(vocabulary) == len(
        {end(title) for pair in (*links, *redirects.items()) for title in pair} - {None}
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("source,target\n", "holds no links"),
        ("source,other\nA,B\n", "no column 'target'"),
        ("source,target\nA,B\nC,\n", "row 3: the target is blank"),
    ],
)
def test_a_bad_table_is_named_and_changes_nothing(home, tmp_path, text, cause):
    make_vocabulary(home, [("Old", "Older")])
    (tmp_path / "links.csv").write_text(text)
    with pytest.raises(SegueError, match=f"links.csv.*{cause}"):
        import_links(home, tmp_path / "links.csv")
    assert links_of(Vocabulary.open(home)) == {("Old", "Older")}
