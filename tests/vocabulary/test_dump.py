import getpass
import gzip
import hashlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import make_vocabulary
from support_dumps import NUMBER, ODD, TEXT, sql, tables, write_dump
from support_servers import dead_address, running

from segue.vocabulary import Vocabulary
from segue.vocabulary.article import describe
from segue.vocabulary.dump import DumpError, SqlTable, import_dump
from segue.vocabulary.dump import sql as reader
from segue.vocabulary.dump.lookups import TitleLookup


def check_tiny_wikipedia(vocabulary):
    odd = ODD.replace("_", " ")
    assert vocabulary.info() == {"articles": 5, "links": 4, "redirects": 2, "categories": 3, "language": "de"}
    dune, herbert = describe(vocabulary, "Dune"), describe(vocabulary, "F. Herbert")
    assert (dune.links_to, dune.linked_from) == (["Frank Herbert", "NULL"], [odd])
    assert (dune.categories, dune.wikidata, dune.disambiguation) == (["Novels"], "Q190192", False)
    assert (herbert.links_to, herbert.redirects) == ([], ["F. Herbert", "Herbert"])
    assert [vocabulary.leads_to_section(name) for name in herbert.redirects] == [True, False]
    assert herbert.categories == ["No page"]
    assert describe(vocabulary, "Mercury").disambiguation
    assert vocabulary.subcategories[vocabulary.category("Books")].tolist() == [vocabulary.category("Novels")]


@pytest.mark.parametrize("layout", [{}, {"gzipped": True, "row_per_line": True}], ids=str)
@pytest.mark.parametrize(
    "columns", [{}, {"ids": False, "titles": True}, {"titles": True}, {"first_id": 2**40}], ids=str
)
def test_every_layout_gives_the_same_wikipedia(home, tmp_path, layout, columns):
    check_tiny_wikipedia(import_dump(home, write_dump(tmp_path / "dump", tables(**columns), **layout)))


def test_column_order_comes_from_the_file(home, tmp_path):
    backwards = {
        table: (dict(reversed(columns.items())), [row[::-1] for row in rows])
        for table, (columns, rows) in tables().items()
    }
    check_tiny_wikipedia(import_dump(home, write_dump(tmp_path / "dump", backwards)))


def test_windows_line_endings(home, tmp_path):
    for path in write_dump(tmp_path / "dump", tables(), row_per_line=True).iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    check_tiny_wikipedia(import_dump(home, tmp_path / "dump"))


def test_a_whole_real_wikipedia(cli, shared):
    assert cli("vocab", "import-dump", shared / "data/dumps/chwiki-20240501").code == 0
    facts = cli("vocab", "info", "--json").json
    assert (facts["articles"], facts["links"], facts["language"]) == (582, 1120, "ch")


@pytest.mark.parametrize(
    ("name", "column", "rows"),
    [
        ("aawiki-20260101/aawiki-20260101-pagelinks", "pl_target_id", 637),
        ("aawiki-20260101/aawiki-20260101-categorylinks", "cl_target_id", 156),
        ("loginwiki-20240501-page_props", "pp_page", 0),
    ],
)
def test_real_tables_of_today(shared, name, column, rows):
    assert sum(map(len, SqlTable(shared / f"data/dumps/{name}.sql.gz").batches(column))) == rows


def test_what_the_real_mariadb_dump_writes(home, tmp_path):
    daemon = shutil.which("mariadbd", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if not (daemon and shutil.which("mariadb-dump")):
        pytest.skip("needs Debian's mariadb-server: run .ci/packages")

    def run(program, *arguments, text=b""):
        return subprocess.run(
            [program, "--no-defaults", *arguments], input=text, capture_output=True, check=True
        )

    with tempfile.TemporaryDirectory() as folder:  # a socket's path has to be short
        socket = Path(folder, "socket")
        options = [f"--datadir={folder}", f"--user={getpass.getuser()}", "--innodb-log-file-size=4M"]
        command = [
            daemon,
            "--no-defaults",
            *options,
            f"--socket={socket}",
            "--skip-networking",
            "--skip-grant-tables",
        ]
        with running(command, socket.exists):
            script = b"SET NAMES binary; CREATE DATABASE dewiki; USE dewiki;\n"
            script += b"".join(sql(table, *content) for table, content in tables().items())
            run("mariadb", "--binary-mode", f"--socket={socket}", text=script)
            for table in tables():
                dumped = run("mariadb-dump", f"--socket={socket}", "dewiki", table).stdout
                assert b"VALUES\n(" in dumped and b"),\n(" in dumped
                (tmp_path / f"dewiki-20260901-{table}.sql").write_bytes(dumped)
    check_tiny_wikipedia(import_dump(home, tmp_path))


_TRICKY = st.lists(st.sampled_from([*"'\\\"(),;\n\r\0\x1asné ", "),(", ";\n", "NULL"]), max_size=6).map(
    "".join
)


@given(
    rows=st.lists(st.tuples(_TRICKY, st.none() | st.integers(-9, 2**62), _TRICKY), max_size=20),
    row_per_line=st.booleans(),
    block=st.sampled_from([16, 100, 10_000]),
)
def test_any_rows_come_back_wherever_the_blocks_end(tmp_path_factory, rows, row_per_line, block):
    path = tmp_path_factory.getbasetemp() / "rows.sql"
    columns = {"a": TEXT, "b": "bigint(20)", "c": TEXT}
    path.write_bytes(sql("t", columns, rows, row_per_line=row_per_line, rows_per_insert=15))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reader, "BLOCK", block)
        assert [row for batch in SqlTable(path).batches(*columns) for row in batch.rows()] == rows


@pytest.mark.parametrize("gzipped", [False, True])
def test_a_file_cut_anywhere_is_refused(tmp_path, gzipped):
    path = next(
        write_dump(tmp_path / "dump", {"pagelinks": tables()["pagelinks"]}, gzipped=gzipped).iterdir()
    )
    whole = path.read_bytes()
    for length in range(len(whole) if gzipped else whole.index(b"completed")):
        path.write_bytes(whole[:length])
        with pytest.raises(DumpError, match=path.name):
            list(SqlTable(path).batches("pl_from"))


def flip_middle_byte(data):
    return data[: len(data) // 2] + bytes([data[len(data) // 2] ^ 0xFF]) + data[len(data) // 2 + 1 :]


@pytest.mark.parametrize(
    ("table", "damage", "cause"),
    [
        ("page", lambda _: None, "lacks"),
        ("page_props", lambda _: None, "lacks"),
        ("linktarget", lambda _: None, "lacks"),
        ("page", lambda _: b"<html>Not found</html>", "no CREATE TABLE"),
        ("page", lambda text: text.replace(b"'Dune',0", b"'Dune'"), "do not fit"),
        ("page", lambda text: text.replace(b"'NULL',0", b"'NULL',0,0"), "do not fit"),
        ("page", lambda text: text.replace(b"'Mercury'", b"'Mercury"), "do not fit"),
        ("page", lambda text: text.replace(b"Mercury", b"\0" * 7), "zero bytes"),
        ("page", lambda text: text.replace(b"'Dune'", b"0x44756E65"), "in hex"),
        ("page", lambda text: text.replace(b"page_title", b"title"), "no column page_title"),
        ("page", lambda _: sql("page", tables()["page"][0], []), "no articles"),
        ("redirect", lambda text: text.replace(b"VALUES", b"SELECT"), "corrupt near"),
        ("pagelinks", lambda text: text.replace(b"(1,", b"(x,"), "do not fit"),
        ("pagelinks", lambda text: text.replace(b"(4,", b"(4"), "do not fit"),
        ("pagelinks", lambda text: text[: text.rindex(b"INSERT")], "cut off"),
        ("pagelinks", lambda _: sql("pagelinks", {"pl_from": NUMBER, "pl_target_id": NUMBER}, []), "no link"),
        ("pagelinks", lambda text: flip_middle_byte(gzip.compress(text)), "corrupt|cut off"),
    ],
)
def test_a_bad_dump_names_its_file_and_changes_nothing(home, tmp_path, table, damage, cause):
    make_vocabulary(home, [("Old", "Older")])
    path = write_dump(tmp_path / "dump", tables()) / f"dewiki-20260901-{table}.sql"
    damaged = damage(path.read_bytes())
    path.unlink() if damaged is None else path.write_bytes(damaged)
    with pytest.raises(DumpError, match=cause) as error:
        import_dump(home, path.parent)
    assert path.name in str(error.value)
    assert len(Vocabulary.open(home)) == 2


def test_two_dumps_in_one_folder_are_refused(cli, tmp_path):
    (write_dump(tmp_path / "dump", tables()) / "dewiki-20260801-page.sql").touch()
    assert (
        "mixes dumps (dewiki-20260801, dewiki-20260901)" in cli("vocab", "import-dump", tmp_path / "dump").err
    )


def test_titles_that_share_a_hash_are_told_apart(monkeypatch):
    monkeypatch.setattr(pl.Series, "hash", lambda titles: titles.str.len_bytes())
    lookup = TitleLookup(pl.Series(["ab", "cd", "e", "fg"]))
    assert lookup(pl.Series(["fg", "zz", "ab", "e", "long"])).tolist() == [3, -1, 0, 2, -1]


@pytest.fixture
def published(server, tmp_path):
    sums = "0" * 40 + "  dewiki-20260901-pages-articles.xml.bz2\n"
    for path in write_dump(tmp_path / "published", tables(), gzipped=True).iterdir():
        server.files[f"/dewiki/20260901/{path.name}"] = path.read_bytes()
        sums += f"{hashlib.sha1(path.read_bytes()).hexdigest()}  {path.name}\n"
    server.files["/dewiki/latest/dewiki-latest-sha1sums.txt"] = sums.encode()
    return "/dewiki/20260901/dewiki-20260901-page.sql.gz"


def test_a_download_resumes_and_is_not_repeated(cli, home, server, published, tmp_path):
    server.faults[published] = [429, "drop"]
    assert cli("vocab", "download-dump", "de", tmp_path / "got").code == 0
    ranges = [request.headers.get("Range") for request in server.requests if request.path == published]
    assert ranges == [None, None, f"bytes={len(server.files[published]) // 2}-"]
    check_tiny_wikipedia(import_dump(home, tmp_path / "got"))
    server.requests.clear()
    assert cli("vocab", "download-dump", "dewiki", tmp_path / "got").code == 0
    assert len(server.requests) == 1  # the sums


def test_a_wrong_checksum_leaves_no_file(cli, server, published, tmp_path):
    server.files[published] += b"!"
    outcome = cli("vocab", "download-dump", "de", tmp_path / "got")
    assert outcome.code == 1 and "page.sql.gz does not match its published checksum" in outcome.err
    assert not list((tmp_path / "got").glob("*-page.sql*"))


@pytest.mark.parametrize("table", ["pagelinks", "linktarget"])
def test_an_unfinished_dump_is_refused_before_any_download(cli, server, published, tmp_path, table):
    listing = "/dewiki/latest/dewiki-latest-sha1sums.txt"
    server.files[listing] = server.files[listing].replace(table.encode(), b"imagelinks")
    message = cli("vocab", "download-dump", "de", tmp_path / "got").err
    assert f"does not list {table}" in message and "earlier --date" in message
    assert len(server.requests) == 1


def test_with_no_network_a_download_says_what_works_offline(cli, tmp_path):
    with dead_address() as url:
        outcome = cli("vocab", "download-dump", "de", tmp_path / "got", "--dumps-url", url)
    assert outcome.code == 1 and "Offline, `segue recommend` still works" in outcome.err
