"""A GENERATED English Wikipedia of the real size: a month's clickstream, and the works that setup lists.

Its first titles, links, names and paragraphs are the shared ones. The others, and every count, are made up.
The sizes are those of September 2026, as others report them.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl
from zlib_ng import gzip_ng

from segue.storage import Ints

DATA = Path(__file__).parents[2] / "shared" / "data"
MONTH = "clickstream-enwiki-2026-09.tsv.gz"
ARTICLES, LINK_ROWS, OTHER_ROWS, EXTERNAL_ROWS = 5_000_000, 21_200_000, 1_000_000, 11_400_000
# By infobox: its articles, and their description.
WORKS = {
    "film": (170_000, "film"),
    "musical artist": (130_000, "rock band"),
    "book": (56_000, "novel"),
    "television": (60_000, "television series"),
    "video game": (30_000, "video game"),
    "game": (2_700, "board game"),
    "animanga/Header": (8_000, "manga series"),
}
LEAD_LINKS, REDIRECTS = 30, 8  # of an average listed work
_EXTERNAL = pl.Series(["other-search", "other-empty", "other-internal", "other-external", "other-other"])
_SYLLABLES = ["ka", "lo", "mi", "ran", "te", "su", "vor", "ni", "del", "ga", "bu", "os", "fi", "wen", "ar"]
_WORDS = pl.Series([f"{a}{b}{c}".title() for a in _SYLLABLES for b in _SYLLABLES for c in _SYLLABLES])
_ENDINGS = pl.Series(["'s War", " de Café", ' "Live"', " (album)", " 100%", *[""] * 36])
_FIRST_ID = 1_000  # above those that a new wiki has used


def _invented(numbers: Ints) -> pl.Series:
    size = len(_WORDS)
    digits = (numbers, numbers // size + numbers * 7, numbers * 13)
    first, second, third = (_WORDS.gather(digit % size) for digit in digits)
    return first + " " + second + " " + third + _ENDINGS.gather(numbers % len(_ENDINGS))


def _real_works() -> pl.DataFrame:
    """Names that the rating sets know, as `title`, `infobox` and `year`."""
    films = pl.read_parquet(DATA / "texts/articles.parquet").filter(origin="wikipedia")
    artists = pl.read_csv(DATA / "lastfm-2k/artists.dat", separator="\t", quote_char=None)
    books = pl.read_csv(DATA / "goodbooks/books.csv", infer_schema=False)
    year = r"\b((?:1[5-9]|20)\d\d)\b"
    tables = [
        films.select(title="article", infobox=pl.lit("film"), year=pl.col("text").str.extract(year)),
        artists.select(title="name", infobox=pl.lit("musical artist"), year=pl.lit(None, pl.String)),
        books.select(
            title=pl.col("title").str.replace(r" \(.*", ""),
            infobox=pl.lit("book"),
            year=pl.col("original_publication_year").str.extract(year),
        ),
    ]
    works = pl.concat(tables).filter(pl.col("title").str.contains(r"^[A-Z0-9][^#<>\[\]|{}_:%&]{1,99}$"))
    return works.filter(~pl.col("title").str.contains(r"\s\s|\s$")).unique(
        "title", keep="first", maintain_order=True
    )


def generate(folder: Path, scale: float) -> None:
    """Write the clickstream, and `works.parquet` for `fill_wiki`."""
    random = np.random.default_rng(0)
    real, tables, start = _real_works(), [], 0
    for infobox, (count, noun) in WORKS.items():
        numbers = np.arange(start, start := start + int(count * scale))
        invented = pl.DataFrame({"title": _invented(numbers), "year": (1950 + numbers % 77).astype(str)})
        table = pl.concat([real.filter(infobox=infobox).select("title", "year"), invented]).head(len(numbers))
        description = pl.concat_str("year", pl.lit(noun), separator=" ", ignore_nulls=True)
        place = pl.int_range(pl.len()) / pl.len() * pl.Series(random.lognormal(0, 1, len(table)))
        tables.append(table.select("title", infobox=pl.lit(infobox), description=description, place=place))
    works = pl.concat(tables).sort("place")

    shared = pl.read_parquet(DATA / "wikipedia/links.parquet")
    shared = shared.head(int(len(shared) * scale))
    linked = shared["target"].value_counts(sort=True)["target"].append(shared["source"].unique().sort())
    names = pl.concat([pl.Series(["NaN"]), linked, _invented(np.arange(start, int(ARTICLES * scale)))])
    others = (
        names.unique(maintain_order=True)
        .to_frame("title")
        .join(works, on="title", how="anti", maintain_order="left")
    )
    titles = pl.concat([works["title"], others["title"]]).head(int(ARTICLES * scale))
    # Both lists are in order of fame. Dealt together, they give the order of all articles.
    shares = [np.linspace(0, 1, count) for count in (len(works), len(titles) - len(works))]
    titles = titles.gather(np.concatenate(shares).argsort(kind="stable"))
    _write_month(folder / MONTH, titles, shared, scale, random)

    paragraphs = pl.read_parquet(DATA / "texts/articles.parquet").filter(pl.col("text").str.len_chars() > 300)
    links = titles.gather(_famous(random, len(titles), len(works) * LEAD_LINKS)).reshape((-1, LEAD_LINKS))
    text = paragraphs["text"].sample(len(works), with_replacement=True, seed=0)
    works.with_columns(text=text, links=links.arr.to_list()).write_parquet(folder / "works.parquet")


def _famous(random: np.random.Generator, among: int, count: int) -> Ints:
    return (among * random.random(count) ** 4).astype(np.int64)


def _write_month(
    path: Path, titles: pl.Series, shared: pl.DataFrame, scale: float, random: np.random.Generator
) -> None:
    size = len(titles)
    numbered = titles.to_frame("title").with_row_index()
    for side in ("source", "target"):
        shared = shared.join(numbered, left_on=side, right_on="title").drop(side).rename({"index": side})
    more, other, external = (int(rows * scale) for rows in (LINK_ROWS, OTHER_ROWS, EXTERNAL_ROWS))
    more -= len(shared)
    turns = np.arange(external)  # every article is reached by search, and the more famous in other ways too
    prev = np.concatenate([shared["source"], _famous(random, size, more + other), size + turns // size])
    curr = np.concatenate([shared["target"], _famous(random, size, more + other), turns % size])
    kind = np.repeat([0, 1, 2], [len(shared) + more, other, external])
    counts = 10 + random.lognormal(0, 1, len(curr)) * np.where(kind == 2, 3e7 / (curr + 100.0), 30)

    cell = pl.first().str.replace_all(" ", "_")
    quoted = pl.format('"{}"', cell.str.replace_all(r'(["\\])', r"\$1"))
    cells = titles.to_frame().select(pl.when(cell.str.contains('"')).then(quoted).otherwise(cell)).to_series()
    cells, types = cells.append(_EXTERNAL), pl.Series(["link", "other", "external"])
    with gzip_ng.open(path, "wb", compresslevel=3) as file:  # type: ignore[no-untyped-call]
        for rows in np.array_split(random.permutation(len(curr)), 32):
            columns = cells.gather(prev[rows]), cells.gather(curr[rows]), types.gather(kind[rows])
            table = pl.DataFrame(dict(zip("abcd", (*columns, counts[rows].astype(int)), strict=True)))
            file.write(table.write_csv(separator="\t", include_header=False, quote_style="never").encode())


def fill_wiki(database: Path, works: pl.DataFrame) -> None:
    """Write the works straight into a MediaWiki 1.39's tables, since importing them would take hours."""
    random = np.random.default_rng(0)
    infoboxes = {name: _FIRST_ID + number for number, name in enumerate(WORKS)}
    redirect = _FIRST_ID + len(works)
    with closing(sqlite3.connect(database)) as wiki, wiki:

        def insert(table: str, *row: object) -> None:
            wiki.execute(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(row))})", row)

        def add_page(number: int, title: str, *, is_redirect: bool, length: int = 0) -> None:
            name, stamp = title.replace(" ", "_"), "20260901000000"
            insert(
                "page", number, 0, name, is_redirect, 0, 0.5, stamp, stamp, number, length, "wikitext", None
            )

        for name, number in infoboxes.items():
            insert("linktarget", number, 10, f"Infobox {name}".replace(" ", "_"))
        shuffled = works.with_row_index("rank").sample(fraction=1, shuffle=True, seed=0)
        for number, work in enumerate(shuffled.iter_rows(named=True), _FIRST_ID):
            title, text = work["title"], _wikitext(work)
            add_page(number, title, is_redirect=False, length=len(text))
            insert("revision", number, number, 0, 1, "20260901000000", 0, 0, len(text), 0, "0")
            insert("revision_comment_temp", number, 1)
            insert("slots", number, 1, number, number)
            insert("content", number, len(text), "0", 1, f"tt:{number}")
            insert("text", number, text, "utf-8")
            insert("templatelinks", number, infoboxes[work["infobox"]], 0)
            insert("page_props", number, "wikibase-shortdesc", work["description"], None)
            for count in range(
                random.geometric(1 / (REDIRECTS + 1)) - 1 if work["rank"] < len(works) / 6 else 0
            ):
                add_page(redirect := redirect + 1, f"{title} {_WORDS[count]}", is_redirect=True)
                insert("redirect", redirect, 0, title.replace(" ", "_"), "", "")


def _wikitext(work: dict[str, str]) -> str:
    creator, genre, *links = (f"[[{link}]]" for link in work["links"])
    infobox = f"{{{{Infobox {work['infobox']}\n| creator = {creator}\n| genre = {{{{hlist|{genre}}}}}\n}}}}"
    footnote = f"<ref>{{{{cite web |url=https://example.org/ |title={work['text'][:99]}}}}}</ref>"
    opening = f"'''{work['title']}''', by {creator}: {work['text']}{footnote * 8}"
    return f"{infobox}\n{opening}\n\nSee {', '.join(links)}.\n\n== Plot ==\nNot in the lead."
