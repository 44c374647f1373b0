"""Answering a table of profiles. The profiles are held as numbers, and the answers are streamed out."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from segue.domains import Profile
from segue.domains.opinions import rating_column, rating_values, rating_weights
from segue.errors import SegueError
from segue.matching import Match, Matcher
from segue.progress import progress_bar
from segue.recommender.core import Recommender
from segue.recommender.reasons import as_text, reasons_for
from segue.recommender.request import Request
from segue.recommender.taste import HEAVIEST
from segue.storage import Floats, Ints, Ragged
from segue.storage.tables import ROW, Column, Source, Table, write_table
from segue.storage.threads import Mapper, on_threads

CHUNK = 5000  # profiles in one task, fewer when the lists are long
COLUMNS = (
    Column("user", ("userId", "profile", "person"), type="id"),
    Column("article", ("title", "like", "item", "url")),
    Column("weight", type="number", required=False),
)
_SHOWN = 5  # names in a line of the report


class BatchReport(NamedTuple):
    profiles: int
    unanswered: list[str]  # users with nothing known, or nothing linked to the domain. They get no rows
    unknown: list[str]  # titles
    notes: list[str]

    def __str__(self) -> str:
        lines = [f"Answered {self.profiles - len(self.unanswered):,} of {self.profiles:,} profiles."]
        lists = {"Unknown titles": self.unknown, "Users with nothing to go on": self.unanswered}
        for what, names in lists.items():
            if names:
                more = "; …" if len(names) > _SHOWN else ""
                lines.append(f"{what} ({len(names):,}): {'; '.join(names[:_SHOWN])}{more}")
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

    def each(self) -> list[Profile]:
        nodes, spans = self.nodes.astype(np.intp), pairwise(self.offsets.tolist())
        return [Profile(nodes[start:end], self.weights[start:end]) for start, end in spans]


def recommend_batch(
    recommender: Recommender,
    domain: str,
    profiles: Source,
    output: str | os.PathLike[str],
    *,
    explain: bool = False,
    encoding: str | None = None,
    mapper: Mapper = on_threads,
    **options: Any,
) -> BatchReport:
    """Answer a table of `user`, `article` and optional `weight` or `rating`.

    This writes `user`, `rank`, `article`, `score` and `item` and, with `explain=True`, `reasons`. The options
    are those of a `Request`, but for likes and the log. `mapper` runs the chunks: by default on threads.
    """
    request = Request(domain, explain=explain, **options)
    if refused := [name for name in request.personal() if name not in ("tags", "attributes")]:
        raise SegueError(f"A batch goes by its table alone, so it takes no {' or '.join(refused)}.")
    plan = recommender.plan(request)  # a mistake in the request shows before any reading
    table = Table(profiles, COLUMNS, encoding=encoding)
    if (rating := rating_column(table)).heading:
        table = Table(profiles, [*COLUMNS, rating], encoding=encoding)
    users, known, unknown = _read(table, rating, recommender.matcher)
    size = max(CHUNK * 10 // max(request.top, 10), 1)
    chunks = [known.part(first, size) for first in range(0, len(users), size)]
    unanswered: list[str] = []

    def answers(advance: Callable[[int], None]) -> Iterator[pl.DataFrame]:
        tasks = mapper(partial(_answer, recommender, request), chunks)
        for first, rows in zip(range(0, len(users), size), tasks, strict=True):
            asking = users.slice(first, size)
            unanswered.extend(asking.gather(np.setdiff1d(np.arange(len(asking)), rows["user"])))
            yield rows.with_columns(user=asking.gather(rows["user"]))
            advance(len(asking))
        if len(unanswered) == len(users):
            why = _why(recommender, request, known, unknown)
            raise SegueError(f"No profile in {table.name} could be answered. {why}")

    with progress_bar("Profiles", len(users)) as advance:
        write_table(output, answers(advance))
    unused = [f"Columns not used: {', '.join(table.unused)}."] if table.unused else []
    return BatchReport(
        len(users), unanswered, unknown, [*table.notes, *unused, *plan.notes, *recommender.notes]
    )


def _answer(recommender: Recommender, request: Request, chunk: _Profiles) -> pl.DataFrame:
    """A chunk's rows, in which a user is their place in the chunk."""
    plan = recommender.plan(request)
    queries = list(map(plan.query, chunk.each()))
    items, scores = plan.best_for_each(queries)
    users, places = (items >= 0).nonzero()
    distinct, which = np.unique(items[users, places], return_inverse=True)
    listed, domain = distinct.tolist(), plan.domain
    columns = {
        "user": users,
        "rank": places + 1,
        "article": pl.Series(map(domain.article, listed), dtype=pl.String).gather(which),
        "score": scores[users, places],
        "item": pl.Series([domain.ids[item] for item in listed], dtype=pl.String).gather(which),
    }
    if request.explain:
        reasons: list[str] = []
        for query, row in zip(queries, items, strict=True):
            reasons += map(as_text, reasons_for(row[row >= 0], plan.model, query, recommender.catalogue))
        columns["reasons"] = pl.Series(reasons, dtype=pl.String)
    return pl.DataFrame(columns)


def _why(recommender: Recommender, request: Request, known: _Profiles, unknown: list[str]) -> str:
    """What the first profile is told when it asks alone."""
    first = [recommender.catalogue.name(node) for node in known.nodes[:1].tolist()] or unknown[:3]
    try:
        return " ".join(recommender.answer(replace(request, like=first)).notes)
    except SegueError as error:
        return str(error)


def _read(table: Table, rating: Column, matcher: Matcher) -> tuple[pl.Series, _Profiles, list[str]]:
    """The users in order of first appearance, their profiles, and the titles that are not known."""
    if "weight" in table and rating.heading:
        raise SegueError(f"{table.name} has both a weight and a rating. Remove one.")
    number_of: dict[str, int] = {}
    runs, titles, values = [], [], []
    for batch in table.batches():
        table.require(batch, "user", "article")
        if (wild := batch.filter(pl.col("weight").abs() > HEAVIEST)).height:
            problem = f"the weight is past {HEAVIEST}. A plain like is 1, and a dislike -1."
            raise table.error(wild[ROW][0], problem)
        distinct = batch["article"].unique(maintain_order=True).to_list()
        numbers = [number_of.setdefault(title, len(number_of)) for title in distinct]
        titles.append(batch["article"].replace_strict(distinct, numbers, return_dtype=pl.Int32).to_numpy())
        runs.append(batch["user"].rle().struct.unnest())  # a user's rows are nearly always together
        values.append(rating_values(table, batch) if rating.heading else batch["weight"])
    if not number_of:
        raise SegueError(f"{table.name} has no profiles. Give a row of user and article for each like.")
    run = pl.concat(runs)
    users = run["value"].unique(maintain_order=True)
    places = run["value"].replace_strict(users, pl.int_range(len(users), eager=True)).to_numpy()
    owners, given = places.repeat(run["len"].to_numpy()), pl.concat(values)
    weights = given.fill_null(1).cast(pl.Float32).to_numpy(writable=True)
    if rating.heading:
        order = owners.argsort(stable=True)
        offsets = owners[order].searchsorted(np.arange(len(users) + 1))
        weights[order] = rating_weights(given.gather(order), offsets, rating.heading)
    matches = matcher.match_all(list(number_of))
    known = _gather(owners, np.concatenate(titles), weights, matches, len(users))
    return users, known, [match.text for match in matches if match.node is None]


def _gather(owners: Ints, titles: Ints, weights: Floats, matches: Sequence[Match], size: int) -> _Profiles:
    """Rows as profiles. Of a repeat the last counts, and whatever else a title may be gets no weight."""
    meant = np.array([-1 if match.node is None else match.node for match in matches], np.int32)
    others = Ragged.of([[node for node in match.same if node != match.node] for match in matches])
    rows = (others.lengths() > 0)[titles].nonzero()[0]
    places, extras = others.pairs(titles[rows])
    nodes = np.concatenate([extras, meant[titles]])
    keys = np.concatenate([owners[rows[places]], owners]) << 32 | nodes + 1
    weights = np.concatenate([np.zeros(len(extras), np.float32), weights])
    order = keys.argsort(stable=True)
    keys = keys[order]
    kept = np.append(keys[1:] != keys[:-1], True) & (keys.astype(np.int32) > 0)
    keys, order = keys[kept], order[kept]
    return _Profiles(keys.searchsorted(np.arange(size + 1) << 32), nodes[order], weights[order])
