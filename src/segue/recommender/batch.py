"""Answering many profiles. They are held as numbers, and the answers are streamed out."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from segue.domains import Profile
from segue.errors import SegueError
from segue.progress import progress_bar
from segue.recommender.core import Recommender
from segue.recommender.plan import Plan
from segue.recommender.profiles import Profiles, of_members, read_profiles
from segue.recommender.reasons import as_text
from segue.recommender.request import Request
from segue.recommender.results import field_heading, flat_column
from segue.recommender.shelves import ItemRef
from segue.recommender.taste import Interpretation
from segue.storage.tables import Source, write_table
from segue.storage.tabular import Tabular
from segue.storage.threads import Mapper, on_threads

CHUNK = 5000  # profiles in one task, fewer when the lists are long
_SHOWN = 5  # names in a line of the report
_TYPES: dict[str | None, type[pl.DataType]] = {"number": pl.Float64, "boolean": pl.Boolean}
_SHARED = ("about", "tags", "attributes", "fallback")  # the options of taste that all profiles can share


@dataclass
class BatchReport(Tabular):
    build: str
    notes: list[str]
    unknown: list[str] = field(default_factory=list)  # titles and ids
    profiles: int = 0
    unanswered: list[str] = field(default_factory=list)  # users with nothing to go on, who get no rows
    fell_back: list[str] = field(default_factory=list)  # and those who got the popular list instead
    answers: pl.DataFrame | None = None  # unless they were written to a file

    def __str__(self) -> str:
        answered = f"Answered {self.profiles - len(self.unanswered):,} of {self.profiles:,} profiles"
        lines = [f"{answered} from build {self.build}." if self.build else f"{answered}."]
        lists = {
            "Unknown titles": self.unknown,
            "Users with nothing to go on": self.unanswered,
            "Users who got the popular list": self.fell_back,
        }
        for what, names in lists.items():
            if names:
                more = "; …" if len(names) > _SHOWN else ""
                lines.append(f"{what} ({len(names):,}): {'; '.join(names[:_SHOWN])}{more}")
        return "\n".join(lines)

    def to_frame(self) -> pl.DataFrame:
        """The answers or, where those went to a file, the report's lines."""
        return pl.DataFrame({"report": str(self).splitlines()}) if self.answers is None else self.answers


def recommend_batch(
    recommender: Recommender,
    domain: str,
    profiles: Source | None = None,
    output: str | os.PathLike[str] | None = None,
    *,
    members: str | None = None,
    explain: bool = False,
    encoding: str | None = None,
    mapper: Mapper = on_threads,
    **options: Any,
) -> BatchReport:
    """Answer every one of a domain's `members`, or a table of `user`, `article` or `item`, and `weight`.

    The answers have `user`, `rank`, `article`, `score` and `item`, then any `reasons` and `fields`. With no
    `output` they are in the report. The options are those of a `Request`, but for likes and the log.
    `mapper` runs the chunks: by default on threads.
    """
    request = Request(domain, explain=explain, **options)
    if refused := [name for name in request.personal() if name not in _SHARED]:
        raise SegueError(f"A batch goes by its profiles alone, so it takes no {' or '.join(refused)}.")
    if (profiles is None) == (members is None):
        raise SegueError("A batch takes either a table of profiles or a domain's members.")
    plan = recommender.plan(request)  # a mistake in the request shows before any reading
    report = BatchReport(recommender.build.id, [*plan.notes, *recommender.notes])
    groups: Iterable[Profiles]
    if profiles is None:
        shelf = recommender.shelves[members or ""]
        groups = (of_members(ratings, shelf) for ratings in recommender.live.members(shelf.domain.name))
        source, total = shelf.domain.name, shelf.domain.about.members
    else:
        table, known, report.unknown = read_profiles(profiles, recommender.shelves, encoding)
        unused = [f"Columns not used: {', '.join(table.unused)}."] if table.unused else []
        report.notes[:0] = [*table.notes, *unused]
        groups, source, total = [known], table.name, len(known.users)
    size = max(CHUNK * 10 // max(request.offset + request.top, 10), 1)

    def answers(advance: Callable[[int], None]) -> Iterator[pl.DataFrame]:
        chunks: list[Profiles] = []
        for group in groups:
            chunks = list(group.chunks(size))
            for chunk, (rows, lacking) in zip(
                chunks, mapper(partial(_answer, recommender, request), chunks), strict=True
            ):
                report.profiles += len(chunk.users)
                (report.fell_back if request.fallback else report.unanswered).extend(lacking)
                yield rows
                advance(len(chunk.users))
        if len(report.unanswered) == report.profiles:
            raise SegueError(
                f"No profile in {source} could be answered. {_why(recommender, plan, chunks, report)}"
            )

    with progress_bar("Profiles", total) as advance:
        if output is None:
            report.answers = pl.concat(answers(advance), how="vertical_relaxed")
        else:
            write_table(output, answers(advance))
    return report


def _answer(recommender: Recommender, request: Request, chunk: Profiles) -> tuple[pl.DataFrame, list[str]]:
    """A chunk's rows, and the users who had nothing to go on."""
    plan, profiles = recommender.plan(request), chunk.each()
    with_new = np.unique(chunk.offsets[1:].searchsorted(np.flatnonzero(chunk.nodes < 0), side="right"))
    readings = {row: _reading(recommender, chunk, profiles[row]) for row in with_new.tolist()}
    queries = list(map(plan.query, profiles))
    for row, reading in readings.items():
        queries[row] = plan.query(reading.profile, reading.new)
    items, scores = plan.best_for_each(queries, readings)
    lacking = np.flatnonzero((items < 0).all(axis=1))
    if request.fallback and len(lacking):
        popular = recommender.plan(replace(request, strategy="popular"))
        items[lacking], scores[lacking] = popular.best_for_each([queries[row] for row in lacking])

    users, places = (items >= 0).nonzero()
    distinct, which = np.unique(items[users, places], return_inverse=True)
    listings = plan.listings(distinct.tolist())
    details = list(map(plan.shelf.details, listings))
    rows = pl.DataFrame(
        {
            "user": chunk.users.gather(users),
            "rank": places + request.offset + 1,
            "article": pl.Series([each.article for each in details], dtype=pl.String).gather(which),
            "score": scores[users, places],
            "item": pl.Series([each.item for each in details], dtype=pl.String).gather(which),
        }
    )
    if request.fallback:
        rows = rows.with_columns(fallback=np.isin(users, lacking))
    if request.explain:
        texts: list[str] = []
        for row, (query, best) in enumerate(zip(queries, items, strict=True)):
            listed = best[best >= 0].tolist()
            said = (
                [([], "")] * len(listed)
                if row in lacking
                else plan.reasons(query, listed, recommender.reasons)
            )
            texts += [as_text(reasons) or why for reasons, why in said]
        rows = rows.with_columns(reasons=pl.Series(texts, dtype=pl.String))
    for name in plan.fields:
        values = [plan.shelf.listings.value(name, listing) for listing in listings]
        kind = _TYPES.get(plan.shelf.listings.kind(name), pl.String)  # the same in every chunk
        rows = rows.with_columns(flat_column(field_heading(name, rows), values, kind).gather(which))
    return rows, chunk.users.gather(lacking).to_list()


def _reading(recommender: Recommender, chunk: Profiles, profile: Profile) -> Interpretation:
    """A profile, with its items that are new since the build set apart."""
    built, new = profile.nodes >= 0, []
    for node, weight in zip(profile.nodes[~built].tolist(), profile.weights[~built].tolist(), strict=True):
        name, item = chunk.new[-1 - node]
        new.append((ItemRef(recommender.shelves[name], item), weight))
    return Interpretation(Profile(profile.nodes[built], profile.weights[built]), new=new)


def _why(recommender: Recommender, plan: Plan, chunks: list[Profiles], report: BatchReport) -> str:
    """What one of the profiles is told when it asks alone."""
    if not chunks:
        return "It has no members."
    nodes = chunks[0].nodes[chunks[0].nodes >= 0][:1].tolist()
    try:
        like = list(map(recommender.catalogue.name, nodes)) or report.unknown[:3]
        return " ".join(recommender.answer(replace(plan.request, like=like, log=False)).notes)
    except SegueError as error:
        return str(error)
