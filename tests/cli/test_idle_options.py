"""An option that would change nothing is refused, before anything is read, written or fetched."""

import pytest


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("domain add films a.csv --depth 3", "--depth only works with --category"),
        ("domain add films a.csv --items-column title=Name", "--items-column only works with --items"),
        ("domain add films a.csv --items-header item,title", "--items-header only works with --items"),
        ("domain add films --items a.csv --column title=Name", "--column only works with RATINGS"),
        ("domain add films --items a.csv --header item,title", "--header only works with RATINGS"),
        ("domain add films --items a.csv --month-first", "--day-first/--month-first only works with"),
        ("domain add films --items a.csv --keep-zeros", "--keep-zeros only works with RATINGS"),
        ("domain add films a.csv --append --wordnet .", "--append and --wordnet do not go together"),
        ("domain add films --items a.csv --category Films", "--items and --category do not go together"),
        ("match film Heat --encoding cp1251", "--encoding only works with --batch"),
        ("recommend films --members films --encoding cp1251", "--encoding only works with --batch"),
        ("audience films:1 --in films --json --output a.csv", "--json and --output do not go together"),
        ("log add a.csv --preview --remember", "--preview and --remember do not go together"),
        ("log add a.csv --preview --again 1", "--preview and --again do not go together"),
        ("setup --terms --depth 3", "--depth only works with --category"),
        ("setup --terms --name podcasts", "--name only works with --infobox or --category"),
        ("vocab fetch --depth 3 --api-url http://127.0.0.1:1", "--depth only works with --category"),
        ("serve --port 9000 invite robin", "--port means nothing to invite"),
        ("builds --json rollback", "--json means nothing to rollback"),
    ],
)
def test_it_is_refused_by_name(cli, home, command, message):
    outcome = cli(*command.split())
    assert outcome.code and message in outcome.err
    assert not home.exists()
