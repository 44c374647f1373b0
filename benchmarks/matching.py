"""Matching on the shared data: agreement with the reference mappings, the entity linker, and speed.

The reference names are split in two by a checksum. The matcher was tuned on half 0, so half 1 is reported.
"""

import argparse
import re
import tempfile
import time
import zlib
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np

from segue.matching import Gazetteer, Linker, Matcher, Tagger, find_names, parse_name
from segue.vocabulary import Vocabulary, clean_title, fold, split_qualifier, without_qualifier
from segue.vocabulary.tables import import_links

T = TypeVar("T")
DATA = Path(__file__).parents[2] / "shared" / "data"
MENTIONS = Path(__file__).parents[1] / "tests" / "matching" / "mentions"
REFERENCES = {
    "film": "mappings/MappingMovielens2DBpedia-1.2.tsv",
    "music": "mappings/MappingLastfm2DBpedia-1.2.tsv",
    "book": "dbbook/DBbook_Items_DBpedia_mapping.tsv",
}
LIKED = {"film": ["movie"], "music": ["music_band", "music_artist"], "book": ["book"]}
MARKED = re.compile(r"\[\[(?P<article>[^]|]*)(?:\|(?P<words>[^]]*))?\]\]")


def timed(work: Callable[..., T], *arguments: object) -> tuple[T, float]:
    """A result and the CPU seconds that it took."""
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def rows(path: str, encoding: str = "utf-8") -> list[list[str]]:
    return [line.split("\t") for line in (DATA / path).read_text(encoding).split("\n") if line]


def reference(kind: str, half: int) -> list[tuple[str, str]]:
    return [
        (name, clean_title(address))
        for _, name, address in rows(REFERENCES[kind])
        if name.strip() and address.startswith("http") and zlib.crc32(name.encode()) % 2 == half
    ]


def liked(kind: str, half: int) -> list[tuple[str, str]]:
    """Liked articles, each under its title without the qualifier."""
    titles = (title for _, label, title in rows("likes/kinds.tsv")[1:] if label in LIKED[kind])
    pairs = ((without_qualifier(title), title) for title in titles)
    return [(name, title) for name, title in pairs if zlib.crc32(name.encode()) % 2 == half]


def is_namesake(name: str, article: str) -> bool:
    """Whether a reference row is plausible on its face: the same name, and no other year."""
    parsed, (title, qualifier) = parse_name(name), split_qualifier(article)
    year = re.match(r"\d{4}", qualifier)
    clash = year is not None and parsed.year and abs(int(year[0]) - parsed.year) > 1
    return fold(title) in map(fold, parsed.titles) and not clash


def measure_names(
    vocabulary: Vocabulary, half: int, names: Callable[[str, int], list[tuple[str, str]]]
) -> None:
    matcher = Matcher(vocabulary)
    results: dict[str, list[tuple[bool, ...]]] = defaultdict(list)
    seconds: dict[str, float] = defaultdict(float)
    for kind in REFERENCES:
        pairs = names(kind, half)
        matches, taken = timed(matcher.match_all, [name for name, _ in pairs], kind)
        for label in (kind, "all"):
            seconds[label] += taken
            results[label] += [
                (
                    bool(m.article),
                    m.article == right,
                    vocabulary.exact(right) is not None,
                    is_namesake(name, right),
                )
                for (name, right), m in zip(pairs, matches, strict=True)
            ]
    print(f"{names.__name__:10}{'count':>6}{'agree':>8}{'answered':>10}{'agree*':>8}{'a second':>10}")
    for label in (*REFERENCES, "all"):
        answered, agrees, present, plausible = np.array(results[label]).T
        print(
            f"{label:8}{len(agrees):8,}{agrees[answered].mean():8.1%}{answered[present].mean():10.1%}"
            f"{agrees[answered & plausible].mean():8.1%}{len(agrees) / seconds[label]:10,.0f}"
        )
    print("* where the reference's own article has the item's name and no other year\n")


def measure_wrong_kinds(vocabulary: Vocabulary, half: int) -> None:
    """Ask for unqualified titles as a kind that they are not. Answering with that very title is wrong."""
    labelled = [row for row in rows("likes/kinds.tsv")[1:] if zlib.crc32(row[-1].encode()) % 2 == half]
    others = {
        "film": ("movie_actor", "music_band", "book"),
        "music": ("book_writer", "movie", "book", "music_genre"),
        "book": ("movie_actor", "music_band", "movie", "book_writer"),
    }
    for kind, labels in others.items():
        titles = [title for _, label, title in labelled if label in labels and "(" not in title]
        matches = Matcher(vocabulary).match_all(titles, kind)
        wrong = sum(fold(match.article) == fold(title) for match, title in zip(matches, titles, strict=True))
        print(f"titles of other kinds accepted as {kind}: {wrong / len(titles):.1%} of {len(titles):,}")


def measure_linker(vocabulary: Vocabulary, name: str, mails: int) -> None:
    lines = (MENTIONS / f"{name}.txt").read_text("utf-8").splitlines()
    people, *marked = (line.replace("\\n", "\n") for line in lines if not line.startswith("#"))
    texts = [MARKED.sub(lambda link: link["words"] or link["article"], line) for line in marked]
    linker = Linker(vocabulary, people.removeprefix("@ ").split("; "))
    right = {
        (number, link["article"]) for number, line in enumerate(marked) for link in MARKED.finditer(line)
    }
    given = {(number, mention.article) for number, text in enumerate(texts) for mention in linker.link(text)}
    hits = len(right & given)
    print(
        f"\nlinker, {name} set of {len(right)} mentions: "
        f"precision {hits / len(given):.1%} ({hits} of {len(given)}), recall {hits / len(right):.1%}"
    )
    random = np.random.default_rng(0)
    bodies = [" ".join(random.choice(texts, 20)) for _ in range(mails)]
    names, finding = timed(lambda: list(map(find_names, bodies)))
    _, resolving = timed(lambda: list(map(linker.resolve, names)))
    size = sum(map(len, bodies)) // mails
    print(f"mails of {size:,} bytes a second: {mails / finding:,.0f} read, {mails / resolving:,.0f} resolved")


def measure_tags(vocabulary: Vocabulary) -> None:
    spelled = dict(rows("lastfm-2k/tags.dat", "latin-1"))
    items: dict[str, list[str]] = defaultdict(list)
    for _, artist, tag, *_ in rows("lastfm-2k/user_taggedartists.dat")[1:]:
        items[artist].append(spelled[tag])
    tagger = Tagger(vocabulary)
    articles, taken = timed(lambda: list(map(tagger.articles, items.values())))
    described = sum(map(bool, articles)) / len(items)
    print(f"tags of {len(items):,} Last.fm artists: {taken:.1f} s, {described:.1%} of artists get an article")


def measure_gazetteer(home: Path) -> None:
    _, building = timed(Gazetteer.open, home)
    _, finding = timed(lambda: Gazetteer.open(home).find("Lisbon"))
    fixes = np.random.default_rng(0).normal([[48], [8]], 1, (2, 1_000_000))
    _, placing = timed(Gazetteer.open(home).nearest, *fixes)
    print(f"gazetteer: built in {building:.1f} s, opened and searched in {finding * 1000:.0f} ms, ", end="")
    print(f"a million scattered fixes in {placing:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, help="a home that already holds the shared vocabulary")
    parser.add_argument("--no-texts", action="store_true", help="import only links and categories")
    parser.add_argument("--half", type=int, choices=(0, 1), default=1)
    parser.add_argument("--mentions", choices=("development", "test"), default="test")
    parser.add_argument("--mails", type=int, default=5_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        links, categories = DATA / "wikipedia/links.parquet", DATA / "wikipedia/categories.tsv"
        texts = None if options.no_texts else DATA / "texts/articles.parquet"
        if options.home:
            vocabulary = Vocabulary.open(options.home)
        else:
            vocabulary = import_links(folder, links, categories=categories, texts=texts)
        measure_names(vocabulary, options.half, reference)
        measure_names(vocabulary, options.half, liked)
        measure_wrong_kinds(vocabulary, options.half)
        measure_linker(vocabulary, options.mentions, options.mails)
        measure_tags(vocabulary)
        measure_gazetteer(Path(folder))


if __name__ == "__main__":
    main()
