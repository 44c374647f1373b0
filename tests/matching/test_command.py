import csv

import pytest
from support import make_vocabulary


@pytest.fixture
def films(home):
    titles = ["Dune (1984 film)", "Dune (2021 film)", "Amélie (film)"]
    make_vocabulary(home, [(title, "Cinema") for title in titles])


@pytest.mark.parametrize(
    ("separator", "encoding", "header"),
    [
        (",", "utf-8", ["name", "year"]),
        (";", "utf-8-sig", ["Title", "Release Year"]),
        ("\t", "utf-16", ["NAME", "YEAR"]),
    ],
)
def test_one_row_out_for_each_row_in(cli, films, tmp_path, separator, encoding, header):
    rows = [
        header,
        ["Dune", "2021"],
        ["Dune", ""],
        ["", "1999"],
        ["Amélie", "2001"],
        ["Dune", "2021"],
        ["NA", ""],
    ]
    names, matches = tmp_path / "names.csv", tmp_path / "matches.tsv"
    names.write_text("\n".join(map(separator.join, rows)), encoding)
    outcome = cli("match", "film", "--batch", names, "--output", matches)
    assert (outcome.code, outcome.out) == (0, "")
    assert outcome.err.endswith("3 matched, 1 doubtful, 2 not found.\n")
    written = csv.DictReader(matches.read_text("utf-8").splitlines(), delimiter="\t")
    assert [(row["name"], row["article"]) for row in written] == [
        ("Dune", "Dune (2021 film)"),
        ("Dune", ""),
        ("", ""),
        ("Amélie", "Amélie (film)"),
        ("Dune", "Dune (2021 film)"),
        ("NA", ""),
    ]


@pytest.mark.parametrize(
    "text",
    [
        'name\nAmélie\n""\n\nUp\n\n',
        'name\nAmélie\n""\n\n12" Up\n\n',
        '{"name": "Amélie"}\n{"name": null}\n\n{"name": "Up"}\n',
    ],
)
def test_a_blank_name_keeps_its_row_but_an_empty_line_is_no_row(cli, films, tmp_path, text):
    (tmp_path / "names.csv").write_text(text, "utf-8")
    answers = cli("match", "film", "--batch", tmp_path / "names.csv", "--json").json
    assert [answer["article"] for answer in answers] == ["Amélie (film)", "", ""]


def test_a_header_alone_gives_a_header_alone(cli, films, tmp_path):
    (tmp_path / "names.csv").write_text("name\n")
    assert (
        cli("match", "film", "--batch", tmp_path / "names.csv").out
        == "name,article,status,reason,candidates\n"
    )


def test_names_as_arguments(cli, films):
    assert "Dune (1984 film)" in cli("match", "film", "Dune (1984)").out
    assert cli("match", "film", "Dune", "--json").json[0]["status"] == "doubtful"


def test_the_starter_answers_in_an_empty_home(cli):
    answers = cli("match", "film", "Matrix, The (1999)", "Middlemarch", "--json").json
    assert [answer["article"] for answer in answers] == ["The Matrix", ""]


def test_mistakes(cli, films, tmp_path):
    (tmp_path / "names.csv").write_text("label,year\nDune,1984\n")
    for arguments, message in [
        ([], "either names or --batch"),
        (["Dune", "--wikidata"], "--wikidata needs"),
        (["--batch", tmp_path / "names.csv"], "'name'"),
        (["--batch", tmp_path / "names.csv", "--output", tmp_path / "names.csv"], "would replace"),
        (["--batch", tmp_path / "absent.csv"], "absent.csv"),
    ]:
        outcome = cli("match", "film", *arguments)
        assert outcome.code == 1 and message in outcome.err


def test_a_batch_in_a_named_encoding(cli, films, tmp_path):
    names = tmp_path / "names.csv"
    names.write_text("name\nAmélie\n", "mac-roman")
    (found,) = cli("match", "film", "--batch", names, "--encoding", "mac-roman", "--json").json
    assert (found["name"], found["article"]) == ("Amélie", "Amélie (film)")
