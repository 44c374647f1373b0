"""Answering a table of profiles. The profiles are held as numbers, and the answers are streamed out."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple, Unpack

import numpy as np
import polars as pl

from segue.domains import Profile
from segue.domains.ratings import Mapper
from segue.errors import SegueError
from segue.progress import progress_bar
from segue.recommender.core import Options, Recommender
from segue.recommender.ranking import Ranked
from segue.recommender.taste import HEAVIEST
from segue.storage import Floats, Ints
from segue.storage.tables import ROW, Column, Source, Table, write_table
from segue.storage.threads import on_threads

CHUNK = 5000  # profiles in one task, fewer when the lists are long
COLUMNS = (
    Column("user", ("userId", "profile", "person"), type="id"),
    Column("article", ("title", "like", "item", "url")),
    Column("weight", type="number", required=False),
)


class BatchReport(NamedTuple):
    profiles: int
    unanswered: list[str]  # users with nothing known, or nothing linked to the domain. They get no rows
    unknown: list[str]  # titles

    def __str__(self) -> str:
        lines = [f"Answered {self.profiles - len(self.unanswered):,} of {self.profiles:,} profiles."]
        for what, names in (
            ("Unknown titles", self.unknown),
            ("Users with nothing to go on", self.unanswered),
        ):
            if names:
                lines.append(
                    f"{what} ({len(names):,}): {'; '.join(names[:5])}{'; …' if len(names) > 5 else ''}"
                )
        return "\n".join(lines)


class _Profiles(NamedTuple):
    """Profiles laid end to end."""

    offsets: Ints
    nodes: Ints
    weights: Floats

    def part(self, first: int, count: int) -> "_Profiles":
        offsets = self.offsets[first : first + count + 1]
        span = slice(offsets[0], offsets[-1])
        return _Profiles(offsets - offsets[0], self.nodes[span], self.weights[span])


def recommend_batch(
    recommender: Recommender,
    domain: str,
    profiles: Source,
    output: str | os.PathLike[str],
    *,
    mapper: Mapper = on_threads,
    **options: Unpack[Options],
) -> BatchReport:
    """Write `user`, `rank`, `article` and `score` for a table of `user`, `article` and optional `weight`.

    `mapper` runs the chunks: by default on threads, one a core.
    """
    recommender.rank(domain, [], **options)  # a mistake in the request shows before any reading
    table = Table(profiles, COLUMNS)
    users, known, unknown = _read(table, recommender)
    names = pl.Series(list(recommender.domain(domain).names))
    size = max(CHUNK * 10 // max(options.get("top", 10), 10), 1)
    chunks = [known.part(first, size) for first in range(0, len(users), size)]
    unanswered: list[str] = []

    def answers(advance: Callable[[int], None]) -> Iterator[pl.DataFrame]:
        done = 0
        for items, scores in mapper(partial(_rank, recommender, domain, options), chunks):
            rows, places = (items >= 0).nonzero()
            yield pl.DataFrame(
                {
                    "user": users.gather(rows + done),
                    "rank": places + 1,
                    "article": names.gather(items[rows, places]),
                    "score": scores[rows, places],
                }
            )
            unanswered.extend(users.gather((items[:, 0] < 0).nonzero()[0] + done))
            done += len(items)
            advance(len(items))
        if len(unanswered) == len(users):
            why = _why(recommender, domain, known, unknown, options)
            raise SegueError(f"No profile in {table.name} could be answered. {why}")

    with progress_bar("Profiles", len(users)) as advance:
        write_table(output, answers(advance))
    return BatchReport(len(users), unanswered, unknown)


def _why(
    recommender: Recommender, domain: str, known: _Profiles, unknown: list[str], options: Options
) -> str:
    """What the first profile is told when it asks alone."""
    first = [recommender.catalogue.name(node) for node in known.nodes[:1].tolist()] or unknown[:3]
    try:
        return " ".join(recommender.recommend(domain, first, **options).notes)
    except SegueError as error:
        return str(error)


def _read(table: Table, recommender: Recommender) -> tuple[pl.Series, _Profiles, list[str]]:
    """The users in order of first appearance, their profiles, and the titles that are not known."""
    node_of: dict[str, int] = {}
    runs, nodes, weights = [], [], []
    for batch in table.batches():
        table.require(batch, "user", "article")
        if (wild := batch.filter(pl.col("weight").abs() > HEAVIEST)).height:
            raise table.error(
                wild[ROW][0], f"the weight is past {HEAVIEST}. A plain like is 1, and a dislike -1."
            )
        titles = batch["article"].unique().to_list()
        for title in sorted(set(titles) - node_of.keys()):
            node_of[title] = _node(recommender, title)
        runs.append(batch["user"].rle().struct.unnest())  # a user's rows are nearly always together
        numbers = batch["article"].replace_strict(titles, [node_of[t] for t in titles], return_dtype=pl.Int32)
        nodes.append(numbers.to_numpy())
        weights.append(batch["weight"].fill_null(1).cast(pl.Float32).to_numpy())
    if not sum(map(len, nodes)):
        raise SegueError(f"{table.name} has no profiles. Give a row of user and article for each like.")
    run = pl.concat(runs)
    users = run["value"].unique(maintain_order=True)
    places = run["value"].replace_strict(users, pl.int_range(len(users), eager=True)).to_numpy()
    keys = (places << 32).repeat(run["len"].to_numpy())
    keys += np.concatenate(nodes) + 1
    order = keys.argsort(stable=True)
    keys = keys[order]
    last = np.append(keys[1:] != keys[:-1], True) & (
        keys.astype(np.int32) > 0
    )  # of a repeat, the last counts
    keys, order = keys[last], order[last]
    offsets = keys.searchsorted(np.arange(len(users) + 1) << 32)
    known = _Profiles(offsets, keys.astype(np.int32) - 1, np.concatenate(weights)[order])
    return users, known, [title for title, node in node_of.items() if node < 0]


def _node(recommender: Recommender, title: str) -> int:
    """In a table, an exact title means that article, and nobody is there to check a corrected typo."""
    node = recommender.catalogue.exact(title)
    if node is None:
        node = recommender.titles.read(title, guess=False).node
    return -1 if node is None else node


def _rank(recommender: Recommender, domain: str, options: Options, chunk: _Profiles) -> Ranked:
    nodes, weights = chunk.nodes.astype(np.intp), chunk.weights
    profiles = [
        Profile(nodes[start:end], weights[start:end]) for start, end in pairwise(chunk.offsets.tolist())
    ]
    return recommender.rank(domain, profiles, **options)
