"""Segue's own parsers as fuzz targets. On any bytes, each may raise `SegueError` and nothing else.

    pip install atheris
    python tests/fuzz.py table -max_total_time=180

`tests/product/test_fuzz.py` replays the seeds and whatever the fuzzer has found.
"""

import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

EXPORTS = Path(__file__).parent / "log" / "exports"
SCRATCH = tempfile.TemporaryDirectory()


def saved(data, name):
    path = Path(SCRATCH.name, name)
    path.write_bytes(data)
    return path


@cache
def recommender():
    import segue

    return segue.load(Path(SCRATCH.name, "home"))


def table(data):
    from segue.storage.tables import Column, read_table

    read_table(
        data,
        [Column("user", type="id"), "item", Column("rating", type="number"), Column("time", type="time")],
    )


def dump(data):
    from segue.vocabulary.dump import SqlTable

    list(SqlTable(saved(data, "page.sql")).batches("page_id", "page_title"))


def export(data):
    import segue

    log = segue.Log(Path(SCRATCH.name, "home"))
    for path in Path(SCRATCH.name, "home", "logs").glob("*"):
        path.unlink()
    log.add([saved(data, "export")], recommender().catalogue)


def text(data):
    """Everything that parses one typed or written line."""
    from segue import Context, Matcher, matching
    from segue.strategies import registry
    from segue.vocabulary.api.wikitext import Site

    line = data.decode(errors="replace")
    options = ("since", "until", "radius", "near", "weekday", "kind")
    for parse in (
        recommender().matcher.match,
        recommender().search,
        matching.find_names,
        registry.from_text,
        lambda line: Matcher(recommender().catalogue.vocabulary).match(line, "film"),
        lambda line: [matching.identifier(scheme, line) for scheme in ("imdb", "isbn", "musicbrainz")],
        Site("en", frozenset({"talk"}), frozenset({"category"})).read,
        *(
            lambda line, option=option: Context.parse(**{"near": "Lisbon", option: line})
            for option in options
        ),
    ):
        with refusal():
            parse(line)


def refusal():
    from segue import SegueError

    return suppress(SegueError)


SEEDS = {
    table: [
        b'user,item,rating,time\n1,Alien,4.5,2024-01-02\n2,"Dune, Part Two",3,1700000000\n',
        b"My list\r\n\r\nUser;Item;Rating;Time\r\nann;Am\xe9lie;3,5;13/02/2024 10:00\r\n",
        b'{"user": 1, "item": "Alien", "rating": 5, "time": "3 Feb 2024"}\n',
    ],
    dump: [
        b"CREATE TABLE `page` (\n  `page_id` int NOT NULL,\n  `page_title` varbinary(255)\n) ENGINE=InnoDB;\n"
        b"INSERT INTO `page` VALUES (1,'A\\'b),('),(2,NULL);\n"
        b"INSERT INTO `page` VALUES\n(3,'C'),\n(4,'\\\\');\n"
        b"-- Dump completed on 2026-01-01\n"
    ],
    export: [path.read_bytes() for path in sorted(EXPORTS.glob("*/*"))],
    text: [
        b"Matrix, The (a.k.a. Dune, #1) (1999)",
        b"https://en.wikipedia.org/w/index.php?title=Am%C3%A9lie",
        b"weighted:parts=ease+content,weights=2+1",
        b"[[A|b]] {{c|[[Category:D]]}} <!-- [[E]] --> Dr Jo Bloggs met Miles Davis.",
        *b'2024-06 30d 38.7,-9.1 3mi mon-thu tt0133093 ="0441172717"'.split(),
    ],
}


def attempt(target, data):
    with refusal():
        target(data)


if __name__ == "__main__":
    import atheris

    target = globals()[sys.argv[1]]
    with atheris.instrument_imports(include=["segue"]):
        for seed in SEEDS[target]:
            attempt(target, seed)
    corpus = Path(SCRATCH.name, "corpus")
    corpus.mkdir()
    for number, seed in enumerate(SEEDS[target]):
        (corpus / str(number)).write_bytes(seed)
    atheris.Setup([sys.argv[0], str(corpus), *sys.argv[2:]], lambda data: attempt(target, data))
    atheris.Fuzz()
