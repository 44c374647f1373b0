"""The files here are made up, in the published sets' layouts."""

import io
import tarfile
import zipfile

import polars as pl
import pytest
from support import make_vocabulary
from support_domains import VOCABULARY, draft_of, ratings_of

from segue.domains.importing import netflix
from segue.domains.store import Input, add_domain, domain_queries
from segue.errors import SegueError

MOVIELENS = {
    "ratings.csv": "userId,movieId,rating,timestamp\n1,7,4.5,964982703\n",
    "movies.csv": 'movieId,title,genres\n7,"Matrix, The (1999)",(no genres listed)\n',
    "links.csv": "movieId,imdbId,tmdbId\n7,0133093,603\n",
    "tags.csv": "userId,movieId,tag,timestamp\n1,7,noir,1\n2,7,noir,2\n",
}
MOVIELENS_1M = {
    "ratings.dat": "1::7::5::978300760\n1::8::2::978300761\n",
    "movies.dat": "7::Matrix, The (1999)::Action|Sci-Fi\n8::Misérables, Les: Part 2 (1995)::Drama\n",
    "users.dat": "1::F::1::10::48067\n",
}
MOVIELENS_100K = {
    "u.data": "1\t7\t5\t881250949\n1\t8\t2\t881250950\n",
    "u.item": f"7|Matrix, The (1999)|31-Mar-1999||http://example.org/?Matrix,%20The|0|1{'|0' * 17}\n"
    f"8|Misérables, Les (1995)|01-Jan-1995||http://example.org/|0|0|1|1{'|0' * 15}\n"
    f"9|unknown||||1{'|0' * 18}\n",
    "u.user": "1|24|M|technician|85711\n",
    "ua.base": "1\t7\t5\t881250949\n",
}
LASTFM = {
    "user_artists.dat": "userID\tartistID\tweight\n2\t5\t13883\n",
    "artists.dat": "id\tname\turl\tpictureURL\n5\tQueen\thttp://example.org/Queen\t\n",
    "tags.dat": "tagID\ttagValue\n1\tglam\n",
    "user_taggedartists.dat": "userID\tartistID\ttagID\tday\tmonth\tyear\n2\t5\t1\t1\t4\t2009\n",
}
DELICIOUS = {
    "user_taggedbookmarks-timestamps.dat": "userID\tbookmarkID\ttagID\ttimestamp\n"
    "8\t1\t1\t1289255362000\n8\t1\t2\t1289255362000\n",
    "bookmarks.dat": "id\tmd5\ttitle\turl\tmd5Principal\turlPrincipal\n1\tab\tUp\thttp://example.org/\tc\td\n",
    "tags.dat": "id\tvalue\n1\tpython\n2\tnoir\n",
}
GOODBOOKS = {
    "ratings.csv": "user_id,book_id,rating\n1,2,5\n",
    "books.csv": "book_id,goodreads_book_id,isbn,authors,original_publication_year,original_title,title\n"
    "2,99,439023483,Ann Author,2008.0,Other,Quiet Tale\n",
}
NETFLIX_TITLES = {"movie_titles.txt": "1,1999,The Matrix\n2,NULL,Yes, No, Maybe\n"}
NETFLIX_FILMS = {
    "mv_0000001.txt": "1:\n30,3,2005-09-06\n31,5,2005-05-13\n",
    "mv_0000002.txt": "2:\n30,1,2004-01-02\n",
}
NETFLIX_RATINGS = {"30": {"The Matrix": 3, "Yes, No, Maybe": 1}, "31": {"The Matrix": 5}}


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode("cp1252")


def as_folder(path, files):
    (path / "set").mkdir(parents=True)
    for name, content in files.items():
        (path / "set" / name).write_bytes(as_bytes(content))
    return path


def as_zip(path, files):
    with zipfile.ZipFile(path.with_suffix(".zip"), "w") as archive:
        for name, content in files.items():
            archive.writestr(f"set/{name}", as_bytes(content))
            archive.writestr(f"__MACOSX/set/{name}", b"\0")
    return path.with_suffix(".zip")


def tar_bytes(files):
    with tarfile.open(fileobj=(tape := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(as_bytes(content))
            archive.addfile(entry, io.BytesIO(as_bytes(content)))
    return tape.getvalue()


def as_tar(path, files):
    path.with_suffix(".tgz").write_bytes(tar_bytes(files))
    return path.with_suffix(".tgz")


@pytest.fixture(autouse=True)
def _vocabulary(home):
    make_vocabulary(home, **VOCABULARY)


@pytest.mark.parametrize("pack", [as_folder, as_zip, as_tar])
@pytest.mark.parametrize(
    ("files", "scale", "ratings", "tags"),
    [
        (MOVIELENS, "stars", {"1": {"The Matrix": 4.5}}, ["noir", "noir"]),
        (MOVIELENS_1M, "stars", {"1": {"Misérables, Les: Part 2 (1995)": 2, "The Matrix": 5}}, ["Drama"]),
        (
            MOVIELENS_100K,
            "stars",
            {"1": {"Misérables, Les (1995)": 2, "The Matrix": 5}},
            ["Adventure", "Animation"],
        ),
        (LASTFM, "counts", {"2": {"Queen (band)": 13883}}, ["glam"]),
        (DELICIOUS, "likes", {"8": {"http://example.org/": 1}}, ["python", "noir"]),
        (GOODBOOKS, "stars", {"1": {"Quiet Tale (2008)": 5}}, []),
        (NETFLIX_TITLES | NETFLIX_FILMS, "stars", NETFLIX_RATINGS, []),
        (NETFLIX_TITLES | {"training_set.tar": tar_bytes(NETFLIX_FILMS)}, "stars", NETFLIX_RATINGS, []),
        (
            NETFLIX_TITLES | {"combined_data_1.txt": "".join(NETFLIX_FILMS.values())},
            "stars",
            NETFLIX_RATINGS,
            [],
        ),
    ],
)
def test_published_layouts(home, tmp_path, pack, files, scale, ratings, tags):
    add_domain(home, "set", pack(tmp_path / "data", files))
    draft = draft_of(home)
    assert (draft.about.scale, ratings_of(draft), [*draft.items[0].tags]) == (scale, ratings, tags)
    assert draft.about.kind and draft.about.credit and draft.about.terms


def test_published_ids_and_attributes_are_kept(home, tmp_path):
    add_domain(home, "set", as_zip(tmp_path / "data", MOVIELENS))
    _, (first, *_) = domain_queries(home, "set")
    assert first.ids == ("imdb:tt0133093",)
    add_domain(home, "set", as_zip(tmp_path / "data", MOVIELENS_1M))
    assert draft_of(home).attributes == {"1": {"gender": "F", "age": "1", "occupation": "10"}}
    add_domain(home, "set", as_zip(tmp_path / "data", MOVIELENS_100K))
    assert draft_of(home).attributes == {"1": {"age": "24", "gender": "M", "occupation": "technician"}}


def test_a_bad_netflix_row_is_found_in_its_own_file(home, tmp_path, monkeypatch):
    monkeypatch.setattr(netflix, "_GROUP", 2)
    files = (
        NETFLIX_TITLES | NETFLIX_FILMS | {"mv_0000003.txt": "3:\n", "mv_0000004.txt": "4:\n1,x,2005-01-01\n"}
    )
    with pytest.raises(SegueError, match=r"data.zip/set/mv_0000004.txt, row 2: the rating 'x'"):
        add_domain(home, "set", as_zip(tmp_path / "data", files))


def test_a_folder_of_parquet_parts(home, tmp_path):
    rows = pl.DataFrame({"user": [1, 1, 2], "article": ["Noir", "Python", "Noir"], "rating": [5, 2, 5]})
    for (rating,), part in rows.group_by("rating"):
        part.drop("rating").write_parquet(tmp_path / "parts" / f"rating={rating}" / "0.parquet", mkdir=True)
    (tmp_path / "parts" / "_SUCCESS").touch()
    add_domain(home, "set", tmp_path / "parts")
    assert ratings_of(draft_of(home)) == {"1": {"Noir": 5, "Python": 2}, "2": {"Noir": 5}}


@pytest.mark.parametrize("pack", [as_zip, as_tar])
def test_a_cut_off_archive_is_named(home, tmp_path, pack):
    path = pack(tmp_path / "data", MOVIELENS)
    path.write_bytes(path.read_bytes()[:-60])
    with pytest.raises(SegueError, match=r"data.\w+ is cut off"):
        add_domain(home, "set", path)


def test_an_unknown_folder_is_refused(home, tmp_path):
    with pytest.raises(SegueError, match="Name the table of ratings inside it"):
        add_domain(home, "set", as_folder(tmp_path / "data", {"a.csv": "", "b.csv": ""}))


@pytest.mark.parametrize(
    ("folder", "items", "members", "ratings"),
    [
        ("movielens-small", 9_742, 610, 100_836),
        ("lastfm-2k", 17_632, 1_892, 92_834),
        ("goodbooks", 10_000, 5, 99),
    ],
)
def test_the_real_sets_lose_nothing(shared, tmp_path, folder, items, members, ratings):
    report = add_domain(tmp_path / "bare", "set", shared / "data" / folder)
    assert (report.matches.items, report.about.members, report.about.ratings) == (items, members, ratings)


@pytest.mark.parametrize("layout", [{"columns": {"rating": "timestamp"}}, {"header": ["user", "item"]}])
def test_the_columns_of_a_published_set_cannot_be_named(home, tmp_path, layout):
    with pytest.raises(SegueError, match="whose columns are known"):
        add_domain(home, "set", Input(as_zip(tmp_path / "data", MOVIELENS), **layout))
