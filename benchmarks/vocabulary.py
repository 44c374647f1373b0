"""Time and peak memory of `vocab import` on the shared links, and of `vocab import-dump` on a generated dump.

    python benchmarks/vocabulary.py --links 200_000_000

The dump has English Wikipedia's proportions. It is imported at a quarter of the size and at the full
size, and the line through the two is extended to English Wikipedia. Allow 40 bytes of disk a link.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import processes
from zlib_ng import gzip_ng

from segue.storage import Ints
from segue.vocabulary import Vocabulary
from segue.vocabulary.dump import SqlTable

WIKIPEDIA = Path(__file__).parents[2] / "shared" / "data" / "wikipedia"
ENGLISH_ARTICLES, ENGLISH_LINKS = 7_235_024, 709_918_564
# Rows for each article. Wikimedia publishes no row counts, so these are estimates.
REDIRECTS, CATEGORIES, PAGES, TARGETS, PROPERTIES, MEMBERSHIPS = 1.55, 0.35, 8.5, 12, 7, 28
ROWS_PER_LINK = 2  # the rest of pagelinks starts or ends outside the articles
CHUNK, STATEMENT = 1_000_000, 20_000
COLUMNS = {
    "page": "page_id int, page_namespace int, page_title varbinary(255), page_is_redirect tinyint, "
    "page_is_new tinyint, page_random double, page_touched binary(14), page_links_updated binary(14), "
    "page_latest int, page_len int, page_content_model varbinary(32), page_lang varbinary(35)",
    "redirect": "rd_from int, rd_namespace int, rd_title varbinary(255), rd_interwiki varbinary(32), "
    "rd_fragment varbinary(255)",
    "page_props": "pp_page int, pp_propname varbinary(60), pp_value blob, pp_sortkey float",
    "linktarget": "lt_id bigint, lt_namespace int, lt_title varbinary(255)",
    "categorylinks": "cl_from int, cl_sortkey varbinary(230), cl_timestamp timestamp, "
    "cl_sortkey_prefix varbinary(255), cl_type enum('page'), cl_collation_id smallint, cl_target_id bigint",
    "pagelinks": "pl_from int, pl_from_namespace int, pl_target_id bigint",
}
_SYLLABLES = ["ka", "lo", "mi", "ran", "te", "su", "vor", "ni", "del", "ga", "bu", "os", "fi", "wen", "ar"]
WORDS = pl.Series([f"{a}{b}{c}".title() for a in _SYLLABLES for b in _SYLLABLES for c in _SYLLABLES])
ENDINGS = pl.Series(["_(film)", "\\'s_War", "_de_Café", "_(1984_album)", *[""] * 13])

Rows = list[Ints | pl.Series | str]


class Generator:
    """Pages are numbered articles first, then redirects, categories and the rest; ids scatter them."""

    def __init__(self, articles: int, links: int) -> None:
        self.random = np.random.default_rng(0)
        self.articles, self.links = articles, links
        self.titled = int(articles * (1 + REDIRECTS))
        self.categories = int(articles * CATEGORIES)
        self.page_ids = self.random.permutation(int(articles * PAGES * 1.3))[: int(articles * PAGES)] + 1
        self.target_ids = self.random.permutation(articles * TARGETS) + 1

    def write(self, folder: Path) -> None:
        sizes: dict[str, tuple[int, Callable[[Ints], Rows]]] = {
            "page": (len(self.page_ids), self.page),
            "redirect": (self.titled - self.articles, self.redirect),
            "page_props": (self.articles * PROPERTIES, self.page_props),
            "linktarget": (len(self.target_ids), self.linktarget),
            "categorylinks": (self.articles * MEMBERSHIPS, self.categorylinks),
            "pagelinks": (self.links * ROWS_PER_LINK, self.pagelinks),
        }
        for table, (count, rows) in sizes.items():
            columns = ",\n".join("  `{}` {}".format(*column.split()) for column in COLUMNS[table].split(", "))
            path = folder / f"enwiki-20260901-{table}.sql.gz"
            with gzip_ng.open(path, "wb", compresslevel=1) as file:  # type: ignore[no-untyped-call]
                file.write(f"CREATE TABLE `{table}` (\n{columns}\n) ENGINE=InnoDB;\n".encode())
                for start in range(0, count, CHUNK):
                    values = rows(np.arange(start, min(start + CHUNK, count)))
                    frame = pl.select(pl.lit(v).alias(str(place)) for place, v in enumerate(values))
                    for part in frame.iter_slices(STATEMENT):
                        text = part.write_csv(
                            include_header=False, quote_style="never", line_terminator="),\n("
                        )
                        file.write(f"INSERT INTO `{table}` VALUES\n({text[:-3]};\n".encode())
                file.write(b"-- Dump completed on 2026-09-01\n")

    def title(self, pages: Ints) -> pl.Series:
        size = len(WORDS)
        digits = (pages, pages // size + pages * 7, pages // size**2 + pages * 13)
        first, second, third = (WORDS.gather(digit % size) for digit in digits)
        return "'" + first + "_" + second + "_" + third + ENDINGS.gather(pages % len(ENDINGS)) + "'"

    def namespace(self, pages: Ints) -> Ints:
        return np.select([pages < self.titled, pages < self.titled + self.categories], [0, 14], 1)

    def popular(self, among: int, count: int) -> Ints:
        return (among * self.random.random(count) ** 3).astype(np.int64)

    def page(self, pages: Ints) -> Rows:
        redirect = ((pages >= self.articles) & (pages < self.titled)).astype(np.int8)
        chance, stamp = pl.Series(self.random.random(len(pages)).round(12)), "'20260901000000'"
        named: Rows = [self.page_ids[pages], self.namespace(pages), self.title(pages), redirect]
        return [*named, "0", chance, stamp, stamp, pages * 19, pages % 99_999, "'wikitext'", "NULL"]

    def redirect(self, rows: Ints) -> Rows:
        targets = self.title(self.popular(self.articles, len(rows)))
        return [self.page_ids[self.articles + rows], "0", targets, "''", "''"]

    def page_props(self, rows: Ints) -> Rows:
        hidden = (rows >= self.titled) & (rows < self.titled + self.categories // 50)
        names = pl.Series(["'defaultsort'", "'wikibase_item'", "'hiddencat'"])
        values = "'Q" + pl.Series(rows + 1).cast(pl.String) + "'"
        return [self.page_ids[rows], names.gather((rows < self.articles) + 2 * hidden), values, "NULL"]

    def linktarget(self, pages: Ints) -> Rows:
        red_link = (pages >= self.titled + self.categories) & (pages % 3 == 0)
        return [self.target_ids[pages], np.where(red_link, 0, self.namespace(pages)), self.title(pages)]

    def categorylinks(self, rows: Ints) -> Rows:
        """A third of the rows are articles', and a quarter of those are in hidden categories."""
        pages = self.random.integers(0, np.where(rows % 3, len(self.page_ids), self.articles))
        targets = self.target_ids[self.titled + self.popular(self.categories, len(rows))]
        return [
            self.page_ids[pages],
            self.title(pages),
            "'2026-09-01 00:00:00'",
            "''",
            "'page'",
            "1",
            targets,
        ]

    def pagelinks(self, rows: Ints) -> Rows:
        """Links from articles come first. One in nine goes through a redirect."""
        inside, count = rows < self.links, len(rows)
        sources = self.random.integers(
            np.where(inside, 0, self.titled), np.where(inside, self.articles, len(self.page_ids))
        )
        redirects = self.random.integers(self.articles, self.titled, count)
        targets = np.where(rows % 9, self.popular(self.articles, count), redirects)
        return [self.page_ids[sources], self.namespace(sources), self.target_ids[targets]]


class Cost(NamedTuple):
    links: int
    seconds: float
    processor_seconds: float
    gigabytes: float


def run(home: Path, *arguments: str | Path) -> Cost:
    """One whole `segue vocab` process."""
    seconds, cpu, megabytes = processes.run(home, "vocab", *arguments)
    return Cost(len(Vocabulary.open(home).links_from.values), seconds, cpu, megabytes / 1000)


def generate(folder: Path, articles: int, links: int) -> None:
    Generator(articles, links).write(folder)


def reading_speed(path: Path) -> tuple[float, float]:
    """Millions of rows a second, by the clock and by processor time."""
    start, used = time.perf_counter(), time.process_time()
    rows = sum(map(len, SqlTable(path).batches("pl_from", "pl_target_id"))) / 1e6
    return rows / (time.perf_counter() - start), rows / (time.process_time() - used)


def measure_dump(articles: int, links: int) -> tuple[Cost, tuple[float, float]]:
    # A child starts with its parent's peak memory, so this process leaves the heavy work to another.
    with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(1, get_context("spawn")) as worker:
        folder = Path(name)
        worker.submit(generate, folder, articles, links).result()
        speed = worker.submit(reading_speed, next(folder.glob("*-pagelinks.sql.gz"))).result()
        worker.shutdown()
        return run(folder / "home", "import-dump", folder), speed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--links", type=int, default=10_000_000, help="links between the dump's articles")
    parser.add_argument("--skip-tables", action="store_true", help="leave out `vocab import`")
    options = parser.parse_args()

    costs = {}
    if not options.skip_tables:
        with tempfile.TemporaryDirectory() as home:
            tables = (WIKIPEDIA / "links.parquet", "--categories", WIKIPEDIA / "categories.tsv")
            costs["vocab import, shared links"] = run(Path(home), "import", *tables)
    articles = options.links * ENGLISH_ARTICLES // ENGLISH_LINKS
    small, _ = measure_dump(articles // 4, options.links // 4)
    large, speed = measure_dump(articles, options.links)
    further = (ENGLISH_LINKS - large.links) / (large.links - small.links)
    extended = (far + (far - near) * further for near, far in zip(small[1:], large[1:], strict=True))
    costs |= {
        "import-dump, generated": small,
        "import-dump, generated, larger": large,
        "English Wikipedia, EXTRAPOLATED": Cost(ENGLISH_LINKS, *extended),
    }
    print(f"{'':32}{'links':>13}{'seconds':>9}{'CPU s':>8}{'peak GB':>9}")
    for label, cost in costs.items():
        print("{:32}{:13,}{:9.1f}{:8.1f}{:9.2f}".format(label, *cost))
    print("Reading pagelinks from gzip: {:.1f}M rows a second, {:.1f}M a CPU second".format(*speed))


if __name__ == "__main__":
    main()
