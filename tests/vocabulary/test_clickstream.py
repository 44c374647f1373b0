import gzip
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import make_vocabulary
from support_dumps import tables, write_dump

from segue.vocabulary import Vocabulary, clickstream
from segue.vocabulary.clickstream import download_clickstream, import_clickstream
from segue.vocabulary.dump import import_dump
from segue.vocabulary.http import Client, NetworkError

MONTH = r"""other-search	Pulp_Fiction	external	900
Pulp_Fiction	"\"Weird_Al\"_Yankovic"	link	40
Main_Page	Pulp_Fiction	link	70
NaN	Pulp_Fiction	other	11
other-empty	Main_Page	external	99999
Pulp_Fiction	Main_Page	other	12
Pulp_Fiction	100%25_Café	link	10
other-empty	null	external	15
"""
VIEWS = {"Pulp Fiction": 981, '"Weird Al" Yankovic': 40, "NaN": 0, "100%25 Café": 10, "null": 15}
CLICKS = {("Pulp Fiction", '"Weird Al" Yankovic'): 40, ("Pulp Fiction", "100%25 Café"): 10}


def saved(folder, content, name="clickstream-enwiki-2026-09.tsv.gz"):
    path = Path(folder) / name
    path.write_bytes(gzip.compress(content.encode()) if isinstance(content, str) else content)
    return path


def counts(vocabulary):
    titles = list(map(vocabulary.title, range(len(vocabulary))))
    clicks = {
        (title, titles[target]): count
        for article, title in enumerate(titles)
        for target, count in zip(vocabulary.links_from[article], vocabulary.clicks(article), strict=True)
    }
    return dict(zip(titles, vocabulary.views, strict=True)), clicks


@pytest.mark.parametrize(
    "content",
    [MONTH, MONTH.rstrip().encode(), f"\ufeffprev\tcurr\ttype\tn\n{MONTH}\n".replace("\n", "\r\n").encode()],
)
def test_a_month_alone(cli, home, tmp_path, content):
    assert "articles 5; links 2" in cli("vocab", "import-clickstream", saved(tmp_path, content)).err
    assert counts(Vocabulary.open(home)) == (VIEWS, CLICKS)
    assert "981 views a month" in cli("vocab", "show", "Pulp Fiction").out


_TITLES = st.sampled_from(["A", "B b", 'C "c"', "D\\d", '"E\\', "É", "NaN", "#", "F,f"])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(_TITLES, _TITLES, st.sampled_from(["link", "other"]), st.integers(10, 99)), min_size=1)
)
def test_counts_add_up_across_blocks(rows):
    def cell(title):
        title = title.replace(" ", "_")
        return '"' + title.replace("\\", "\\\\").replace('"', '\\"') + '"' if '"' in title else title

    views, clicks = Counter(), Counter()
    for source, target, kind, count in rows:
        views.update({source: 0, target: count})
        clicks.update({(source, target): count} if kind == "link" and source != target else {})
    text = "".join(f"{cell(source)}\t{cell(target)}\t{kind}\t{n}\n" for source, target, kind, n in rows)
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(clickstream, "_BLOCK", 40)
        assert counts(import_clickstream(Path(folder) / "home", saved(folder, text))) == (views, clicks)


def test_it_adds_to_tables_and_a_later_month_displaces_its_counts(home, tmp_path):
    make_vocabulary(home, [("Pulp Fiction", "Surf music")], redirects=[("null", "Surf music")])
    views, clicks = counts(import_clickstream(home, saved(tmp_path, MONTH)))
    assert (views["Surf music"], views["Pulp Fiction"], "null" in views) == (15, 981, False)
    assert clicks == CLICKS | {("Pulp Fiction", "Surf music"): 0}

    later = saved(tmp_path, "Pulp_Fiction\tSurf_music\tlink\t20\n")
    views, clicks = counts(import_clickstream(home, later))
    assert (sum(views.values()), sum(clicks.values()), len(clicks)) == (20, 20, 3)
    assert len(import_clickstream(home, later, replace=True)) == 2


def test_a_dump_gains_only_the_counts(cli, home, tmp_path):
    before = import_dump(home, write_dump(tmp_path / "dump", tables()))
    source, target = (before.title(side[0]) for side in next(before.links()))
    text = f"{source}\t{target}\tlink\t30\nNew\t{target}\tlink\t12\n".replace(" ", "_")
    assert "language is 'de'" in cli("vocab", "import-clickstream", saved(tmp_path, text)).err
    after = import_clickstream(home, saved(tmp_path, text, "month.gz"))
    assert after.complete and after.info() == before.info() | {"views": 42}
    assert {link: count for link, count in counts(after)[1].items() if count} == {(source, target): 30}


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (gzip.compress(MONTH.encode())[:-20], "cut off or damaged"),
        (MONTH.encode()[:-6], "row 8 is not"),
        (b"source,target\nA,B\n", "row 1 is not"),
        (b"A\tB\tlink\t10\textra\n", "row 1 is not"),
        (b"<html>" * 9000, "row 1 is not"),
        (b"\x89PNG\xff\xfe\n", "not UTF-8"),
        (b"", "holds no rows"),
    ],
    ids=range(7),
)
def test_a_bad_file_changes_nothing(cli, home, tmp_path, content, problem):
    make_vocabulary(home, [("Old", "Older")])
    outcome = cli("vocab", "import-clickstream", saved(tmp_path, content))
    assert outcome.code == 1 and problem in outcome.err
    assert len(Vocabulary.open(home)) == 2


def test_the_newest_month_that_is_out_is_downloaded(server, tmp_path):
    name = "clickstream-enwiki-2026-09.tsv.gz"
    server.files["/other/clickstream/"] = b'<a href="2026-09/">2026-09/</a> <a href="2026-10/">2026-10/</a>'
    server.files[f"/other/clickstream/2026-09/{name}"] = b"rows"
    with Client() as client:
        assert download_clickstream(client, tmp_path, "en").read_bytes() == b"rows"
        assert download_clickstream(client, tmp_path, "en", held=name) is None
        with pytest.raises(NetworkError, match="no recent month"):
            download_clickstream(client, tmp_path, "xx")
