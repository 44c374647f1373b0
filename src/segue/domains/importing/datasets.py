"""What a folder or archive of ratings holds: a published data set in its own layout, or parts of a table."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from segue.domains.domain import About
from segue.domains.importing import netflix
from segue.domains.importing.archives import Member, holds_files, members
from segue.domains.importing.inputs import ITEM, TITLE, USER, Input
from segue.errors import SegueError
from segue.storage.tables import ROW, Column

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
_TABLES = (".csv", ".tsv", ".dat", ".jsonl", ".parquet", ".gz")


@dataclass(frozen=True)
class Dataset:
    ratings: Sequence[Input]
    items: Input | None = None
    tags: Input | None = None
    users: Input | None = None
    about: About = field(default_factory=About)  # with a kind only for a published set


class _Files:
    """The files of one folder or archive, found by their last name."""

    def __init__(self, root: Path, scratch: Path) -> None:
        self.root = root
        self.scratch = scratch
        self.members = members(root, scratch / "files")

    def matching(self, pattern: str) -> list[Member]:
        return [member for member in self.members if Path(member.name.name.lower()).match(pattern)]

    def input(self, member: Member, header: str = "") -> Input:
        return Input(member.path, name=f"{self.root}/{member.name}", header=header.split() or None)

    def find(self, pattern: str, header: str = "") -> Input | None:
        found = self.matching(pattern)
        if len(found) > 1:
            both = f"{found[0].name} and {found[1].name}"
            raise SegueError(f"{self.root} holds both {both}. Name one data set's own folder.")
        return self.input(found[0], header) if found else None

    def need(self, pattern: str, header: str = "") -> Input:
        if found := self.find(pattern, header):
            return found
        raise SegueError(f"{self.root} has no {pattern.replace('*', '')}. Download the data set again.")


def open_dataset(sources: Sequence[Input], scratch: Path) -> Dataset:
    """Look inside any folders and archives. Files that need unpacking go to `scratch`."""
    ratings = []
    for number, source in enumerate(sources):
        path = Path(source.source).expanduser() if isinstance(source.source, str | os.PathLike) else None
        if path is None or not holds_files(path):
            ratings.append(source)
            continue
        (folder := scratch / f"source-{number}").mkdir()
        files = _Files(path, folder)
        read = next((read for marks, read in _LAYOUTS.items() if all(map(files.matching, marks))), None)
        if read and len(sources) > 1:
            raise SegueError(f"{path} is a whole data set. Add it as a domain of its own.")
        if read:
            return read(files)
        ratings += [replace(source, source=part.source, name=part.name) for part in _parts(files)]
    return Dataset(ratings)


def _parts(files: _Files) -> list[Input]:
    tables = [member for member in files.members if member.name.name.lower().endswith(_TABLES)]
    parts = (
        files.matching("*.parquet") or files.matching("part[-_.]*") or (tables if len(tables) == 1 else [])
    )
    if not parts:
        raise SegueError(
            f"{files.root} holds neither Parquet files nor MovieLens, Last.fm, goodbooks, Delicious or the "
            "Netflix Prize. Name the table of ratings inside it."
        )
    return [_with_folder_columns(files.input(part), part) for part in parts]


def _with_folder_columns(table: Input, part: Member) -> Input:
    """In `rating=5/part-0.parquet`, as Hive and Spark write it, the folder's name is a column."""
    named = dict(folder.split("=", 1) for folder in part.name.parts[:-1] if "=" in folder)
    if not named or part.name.suffix != ".parquet":
        return table
    columns = {name: pl.lit(unquote(value)).replace(_HIVE_NULL, None) for name, value in named.items()}
    return replace(table, source=pl.scan_parquet(part.path, glob=False).with_columns(**columns))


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
    tables = [
        files.input(member) for member in files.matching("mv_*.txt") or files.matching("combined_data_*.txt")
    ]
    if not tables:
        inner = files.need("training_set.tar")
        unpacked = members(Path(str(inner.source)), files.scratch / "training_set")
        tables = [Input(member.path, name=f"{inner.name}/{member.name}") for member in unpacked]
    items = _named(netflix.read_titles(titles), titles)
    return Dataset(netflix.convert_ratings(tables, files.scratch), items, about=NETFLIX)


_LAYOUTS: dict[tuple[str, ...], Callable[[_Files], Dataset]] = {
    ("movies.csv", "ratings.csv"): _movielens,
    ("movies.dat", "ratings.dat"): _movielens_dat,
    ("user_artists.dat",): _lastfm,
    ("user_taggedbookmarks*.dat",): _delicious,
    ("books.csv", "ratings*.csv"): _goodbooks,
    ("movie_titles.*",): _netflix,
}
