"""Encodings, archives, workbooks, JSON records and the limits on each."""

import bz2
import gzip
import io
import json
import pickle
import tarfile
import zipfile
from datetime import UTC, date, datetime

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from segue.storage.tables import Column, File, Table, TableError, files_in, holds_files, limits, records

RATINGS = b"user,title\nann,Up\n"
TITLES = [  # model-written
    ("cp1252", "Amélie|Léon|La Règle du jeu|À bout de souffle"),
    ("cp1252", "Das weiße Band|Die Ärzte|Der Himmel über Berlin|Heat"),
    ("cp1252", "Y tu mamá también|Cien años de soledad|Pedro Páramo"),
    ("cp1252", "Ocean’s Eleven|Beyoncé|Mission: Impossible – Fallout"),
    ("cp1250", "Człowiek z żelaza|Popiół i diament|Nóż w wodzie|Dzień świra"),
    ("cp1251", "Сталкер|Солярис|Брат|Pulp Fiction"),
    ("cp1253", "Κυνόδοντας|Ο Θίασος|Πολίτικη Κουζίνα"),
    ("cp1254", "Kış Uykusu|Babam ve Oğlum|Eşkıya|Hababam Sınıfı"),
    ("cp932", "七人の侍|千と千尋の神隠し|東京物語"),
    ("cp949", "기생충|올드보이|살인의 추억"),
    ("big5", "花樣年華|重慶森林|悲情城市|臥虎藏龍"),
    ("utf-16-le", "Amélie|Брат"),
]


def titles(source, **settings):
    return Table(source, ["user", "title"], **settings).read()["title"].to_list()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def workbook(**sheets):
    """Each sheet is its rows, by the cell where they start."""
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"default_date_format": "d/m/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for start, cells in rows.items():
                sheet.write_row(start, cells)
    return buffer.getvalue()


SHEET = {"A1": ["user", "title"], "A2": ["ann", "Up"]}


@pytest.mark.parametrize(("encoding", "names"), TITLES)
def test_an_encoding_is_found_and_named(encoding, names):
    names = names.split("|")
    table = Table("\r\n".join(["user;title", *(f"u;{name}" for name in names)]).encode(encoding), ["title"])
    assert table.read()["title"].to_list() == names
    (note,) = table.notes
    assert note.cause == "encoding" and names[0] in note


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        ("cp1252", "Malèna"),
        ("cp1252", "Léon"),
        ("cp1251", "Сталкер и Солярис"),
        ("utf-16", "Amélie"),
        ("utf-16-le", "Amélie"),
    ],
)
@pytest.mark.parametrize("others", [1, 500])
def test_one_title_beyond_ascii_is_enough(encoding, title, others):
    names = [*["The Third Man"] * others, title]
    data = "".join(f"{name}\r\n" for name in ["title", *names]).encode(encoding)
    assert Table(data).read()["title"].to_list() == names


def test_a_given_encoding_is_used_or_refused():
    data = "user,title\nann,Malèna\n".encode("cp1252")
    assert titles(data, encoding="Windows-1252") == ["Malèna"]
    assert titles(zipped({"a.csv": data}), encoding="cp1251") == ["Malиna"]
    assert titles(b'\xef\xbb\xbf{"user": 1, "title": "Up"}', encoding="utf8") == ["Up"]
    assert Table(RATINGS).notes == []
    with pytest.raises(TableError, match="not utf-8 text") as refusal:
        titles(data, encoding="utf-8")
    assert refusal.value.cause == "encoding"
    with pytest.raises(TableError, match="no encoding named 'rot13'"):
        titles(data, encoding="rot13")


PACKED = {
    "bzip2": bz2.compress(RATINGS, 1),
    "zip": zipped({"r.csv": RATINGS, "README": "Ratings", "__MACOSX/._r.csv": RATINGS}),
    "gzip in a tar": tarred({"r.csv.gz": gzip.compress(RATINGS)}),
    "workbook": workbook(Empty={}, Notes={"A1": ["Mine"]}, Films=SHEET),
}


@pytest.mark.parametrize("source", PACKED.values(), ids=PACKED)
def test_the_one_table_in_a_container_is_read(source):
    assert titles(source) == ["Up"]


def test_a_workbooks_cells_keep_their_meaning_and_their_row():
    rows = {
        "B2": ["My films"],
        "B4": ["User", "Title", "Stars", "Seen"],
        "B5": ["007", 1984, 4.5, date(2024, 2, 1)],
        "B7": [123456789012345, '"Heroes", live', "", datetime(2024, 2, 1, 0, 1)],
    }
    columns = [
        Column("user", type="id"),
        "title",
        Column("stars", type="number"),
        Column("seen", type="time"),
    ]
    table = Table(workbook(Films=rows, Notes={"A1": ["Mine"]}), columns, name="a.xlsx")
    day = int(datetime(2024, 2, 1, tzinfo=UTC).timestamp())
    assert table.read().rows() == [
        ("007", "1984", 4.5, day, 5),
        ("123456789012345", '"Heroes", live', None, day + 60, 7),
    ]
    assert table.notes == ["a.xlsx/Films was read, and not 'Notes'."]


REFUSED = {
    "several tables .'A', 'B'": lambda: workbook(A=SHEET, B=SHEET),
    "no table": lambda: zipped({}),
    "is empty": lambda: workbook(A={}),
    "Cell limit exceeded": lambda: workbook(A=SHEET | {"XFD1048576": ["x"]}),
    "cannot be read as a workbook": lambda: b"\xd0\xcf\x11\xe0" + bytes(600),
    "cut off or damaged": lambda: tarred({"a.csv": RATINGS * 999})[:-40],
    "inside an archive": lambda: zipped({"a.zip": zipped({"a.csv": RATINGS})}),
    "nested deeper": lambda: b'{"user": 1, "title": "Up", "x": ' + b'{"a":' * 900 + b"1" + b"}" * 901,
    "row 1: it is cut off, or is not valid": lambda: b'{"user": 1, "title": ' + b"[" * 100_000,
    "row 2: the title 'xxx.* longer than the limit": lambda: b"user,title\nann," + b"x" * (2 << 20),
    "more follows": lambda: b'[{"user": 1, "title": "Up"}][{"user": 2, "title": "Up"}]',
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals_name_the_cause(message):
    with pytest.raises(TableError, match=message):
        titles(REFUSED[message]())


@pytest.mark.parametrize(
    "pack", [gzip.compress, lambda data: zipped({"a": data}), lambda data: tarred({"a": data})]
)
def test_a_bomb_is_refused(pack, monkeypatch):
    monkeypatch.setattr(limits, "HARMLESS", 1000)
    with pytest.raises(TableError, match="zip bomb"):
        titles(pack(RATINGS + b"\n" * 1_000_000))


@pytest.mark.parametrize("start", [b"", RATINGS * 99, b'[{"user": "'])
def test_an_endless_line_is_refused(start, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD", 1000)
    monkeypatch.setattr("segue.storage.tables.files.BLOCK", 1000)
    with pytest.raises(TableError, match="line or record longer"):
        titles(start + b"x" * 500_000)


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_an_archives_files_stay_in_the_scratch_folder_and_can_travel(pack, tmp_path):
    path = tmp_path / "set"
    path.write_bytes(pack({"../out.csv": RATINGS, "/abs/a.csv": RATINGS, "_SUCCESS": b"", "a/.b.crc": b""}))
    found = pickle.loads(pickle.dumps(files_in(path, tmp_path / "scratch")))
    assert holds_files(path)
    assert [file.path.relative_to(path).as_posix() for file in found] == ["../out.csv", "abs/a.csv"]
    assert [titles(file) for file in found] == [["Up"], ["Up"]]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["scratch", "set"]


def test_json_rows_that_each_have_keys_of_their_own():
    lines = (json.dumps({"user": n, "title": ["a", "b"], f"key{n}": float("nan")}) for n in range(3000))
    assert titles("\n".join(lines).encode()) == ["a|b"] * 3000


@given(
    st.lists(st.text('},{"a\\] ', max_size=12), max_size=5), st.sampled_from([None, 1]), st.sampled_from("ac")
)
def test_a_long_array_reads_as_json_does(texts, indent, inner):
    values = [{"a": text, "b": [{inner: 1}, {inner: "x" * 2000}]} for text in texts] * 40
    data = json.dumps({"rows": values, "after": [{"a": 1}, {"a": 2}]}, indent=indent).encode()
    assert list(records.records(File.of(data), lambda *problem: pytest.fail(str(problem)), "rows")) == values
