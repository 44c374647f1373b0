"""What a folder or archive of ratings holds: a published data set in its own layout, or parts of a table."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from segue.domains.domain import About
from segue.domains.importing import netflix
from segue.domains.importing.inputs import ITEM, TITLE, USER, Input
from segue.errors import SegueError
from segue.storage.tables import ROW, Column, File, Source, files_in, holds_files, unpacked

_HETREC = "HetRec 2011 (Cantador, Brusilovsky and Kuflik, 2011)"
MOVIELENS = About(
    kind="film",
    scale="stars",
    credit="MovieLens, by GroupLens at the University of Minnesota (Harper and Konstan, 2015)",
    terms="For research; no commercial use without permission; cite it. See its README before passing it on.",
)
LASTFM = About(
    kind="music", scale="counts", credit=f"Last.fm, through {_HETREC}", terms="Non-commercial use only."
)
DELICIOUS = About(kind="bookmark", credit=f"Delicious, through {_HETREC}", terms="Non-commercial use only.")
GOODBOOKS = About(kind="book", scale="stars", credit="goodbooks-10k (zygmuntz)", terms="CC BY-SA 4.0")
NETFLIX = About(
    kind="film",
    scale="stars",
    credit="The Netflix Prize",
    terms="Non-commercial use only; no redistribution.",
)
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
_TABLES = ("*.csv", "*.tsv", "*.dat", "*.jsonl", "*.parquet", "*.gz", "*.xlsx")
_GENRES_100K = (
    "Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy Film-Noir Horror Musical "
    "Mystery Romance Sci-Fi Thriller War Western"
)


@dataclass(frozen=True)
class Dataset:
    ratings: Sequence[Input]
    items: Input | None = None
    tags: Input | None = None
    users: Input | None = None
    about: About = field(default_factory=About)  # with a kind only for a published set
    beside: Input | None = None


class _Files:
    """The files of one folder or archive, found by their last name."""

    def __init__(self, root: Path, given: Input, scratch: Path) -> None:
        self.root = root
        self.scratch = scratch
        self._encoding = given.encoding
        self._files = files_in(root, scratch / "files")

    def matching(self, *patterns: str) -> list[File]:
        return [
            File.of(file, encoding=self._encoding)
            for file in self._files
            if any(fnmatchcase(file.path.name.lower(), pattern) for pattern in patterns)
        ]

    def find(self, pattern: str, header: str = "") -> Input | None:
        found = self.matching(pattern)
        if len(found) > 1:
            raise SegueError(
                f"There are both {found[0].name} and {found[1].name}. Name one data set's folder."
            )
        return Input(found[0], name=found[0].name, header=header.split() or None) if found else None

    def need(self, pattern: str, header: str = "") -> Input:
        if found := self.find(pattern, header):
            return found
        raise SegueError(f"{self.root} has no {pattern.replace('*', '')}. Download the data set again.")


def open_dataset(sources: Sequence[Input], scratch: Path) -> Dataset:
    """Look inside any folders and archives. Files that need unpacking go to `scratch`."""
    ratings = []
    for number, given in enumerate(sources):
        path = Path(given.source).expanduser() if isinstance(given.source, str | os.PathLike) else None
        if path is None or not holds_files(path):
            ratings.append(given.named("the ratings"))
            continue
        (folder := scratch / f"source-{number}").mkdir()
        files = _Files(path, given, folder)
        read = next((read for marks, read in _LAYOUTS.items() if all(map(files.matching, marks))), None)
        if read and len(sources) > 1:
            raise SegueError(f"{path} is a whole data set. Add it as a domain of its own.")
        if read and (given.columns or given.header):
            raise SegueError(f"{path} is a whole data set, whose columns are known. Name none of them.")
        if read:
            return read(files)
        ratings += [replace(given, source=_with_folder_columns(p, path), name=p.name) for p in _parts(files)]
    return Dataset(ratings)


def _parts(files: _Files) -> list[File]:
    tables = files.matching(*_TABLES)
    if parts := files.matching("*.parquet") or files.matching("part[-_.]*") or (len(tables) == 1 and tables):
        return parts
    raise SegueError(
        f"{files.root} holds neither Parquet files nor MovieLens, Last.fm, goodbooks, Delicious or the "
        "Netflix Prize. Name the table of ratings inside it."
    )


def _with_folder_columns(part: File, root: Path) -> Source:
    """In `rating=5/part-0.parquet`, as Hive and Spark write it, the folder's name is a column."""
    folders = part.path.parent.relative_to(root).parts
    named = dict(folder.split("=", 1) for folder in folders if "=" in folder)
    if not named or part.path.suffix != ".parquet":
        return part
    columns = {name: pl.lit(unquote(value)).replace(_HIVE_NULL, None) for name, value in named.items()}
    return pl.scan_parquet(str(part.content), glob=False).with_columns(**columns)


def _named(table: pl.DataFrame, source: Input) -> Input:
    return Input(table.drop(ROW, strict=False), name=source.name)


def _movielens(files: _Files) -> Dataset:
    items = files.need("movies.csv")
    if links := files.find("links.csv"):
        movies = items.open([ITEM, TITLE, Column("genres", required=False)]).read().drop(ROW)
        ids = links.open([ITEM, Column("imdb", ("imdb id",))]).read()
        items = _named(movies.join(ids, on="item", how="left", maintain_order="left"), items)
    return Dataset([files.need("ratings.csv")], items, files.find("tags.csv"), about=MOVIELENS)


def _movielens_dat(files: _Files) -> Dataset:
    """The 1M and 10M sets."""
    return Dataset(
        [files.need("ratings.dat", "user item rating timestamp")],
        files.need("movies.dat", "item title genres"),
        files.find("tags.dat", "user item tag"),
        files.find("users.dat", "user gender age occupation"),
        MOVIELENS,
    )


def _movielens_100k(files: _Files) -> Dataset:
    """It has a column of 0 and 1 for each genre."""
    items = files.need("u.item", f"item title released video imdb unknown {_GENRES_100K}")
    genres = _GENRES_100K.split()
    rows = items.open([ITEM, TITLE, *map(Column, genres)]).read()
    tags = pl.concat_list(pl.when(pl.col(genre) == "1").then(pl.lit(genre)) for genre in genres)
    return Dataset(
        [files.need("u.data", "user item rating timestamp")],
        _named(rows.select("item", "title", tags=tags.list.drop_nulls()), items),
        users=files.find("u.user", "user age gender occupation"),
        about=MOVIELENS,
    )


def _hetrec_tags(files: _Files, uses: Input | None) -> Input | None:
    """HetRec numbers its tags, and names them in a table of their own."""
    if uses is None or (names := files.find("tags.dat")) is None:
        return None
    number = Column("number", ("tag id", "id"))
    tags = names.open([number, Column("tag", ("tag value", "value"))]).read().drop(ROW)
    return _named(uses.open([USER, ITEM, number]).read().join(tags, on="number", maintain_order="left"), uses)


def _lastfm(files: _Files) -> Dataset:
    tags = _hetrec_tags(files, files.find("user_taggedartists.dat"))
    return Dataset([files.need("user_artists.dat")], files.need("artists.dat"), tags, about=LASTFM)


def _delicious(files: _Files) -> Dataset:
    """Each use of a tag is a row, so a bookmark with three tags is one like three times over."""
    uses = files.find("user_taggedbookmarks-timestamps.dat") or files.need("user_taggedbookmarks.dat")
    return Dataset([uses], files.need("bookmarks.dat"), _hetrec_tags(files, uses), about=DELICIOUS)


def _goodbooks(files: _Files) -> Dataset:
    return Dataset([files.need("ratings*.csv")], files.need("books.csv"), about=GOODBOOKS)


def _netflix(files: _Files) -> Dataset:
    """The original, with a file for each film, perhaps still in its inner archive; or four joined files."""
    titles = files.need("movie_titles.*")
    tables = files.matching("mv_*.txt") or files.matching("combined_data_*.txt")
    if not tables:
        with unpacked(File.of(files.need("training_set.tar").source), files.scratch / "inner") as members:
            tables = members
    items = _named(netflix.read_titles(File.of(titles.source)), titles)
    return Dataset(netflix.convert_ratings(tables, files.scratch), items, about=NETFLIX)


_LAYOUTS: dict[tuple[str, ...], Callable[[_Files], Dataset]] = {
    ("movies.csv", "ratings.csv"): _movielens,
    ("movies.dat", "ratings.dat"): _movielens_dat,
    ("u.data", "u.item"): _movielens_100k,
    ("user_artists.dat",): _lastfm,
    ("user_taggedbookmarks*.dat",): _delicious,
    ("books.csv", "ratings*.csv"): _goodbooks,
    ("movie_titles.*",): _netflix,
}
