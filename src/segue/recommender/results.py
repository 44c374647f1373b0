"""What a recommender hands back. The JSON of each record is its fields."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from segue.domains.fields import SEPARATOR, Value
from segue.errors import Note
from segue.matching import Match
from segue.recommender.reasons import Reason
from segue.storage.tabular import Tabular
from segue.strategies import DEFAULT

if TYPE_CHECKING:
    import polars as pl

_FRAMED = ("rank", "item", "title", "year", "creator", "score", "why", "article", "domain")


class Build(NamedTuple):
    """What is true of every answer from one set of models."""

    starter: bool = False  # the home has no domain of its own yet
    stale: bool = False  # its data has changed since
    id: str = ""  # none for models that are held only in memory
    default: str = DEFAULT  # the strategy for a request that names none

    @property
    def notes(self) -> list[Note]:
        if self.starter:
            return [Note("From the small, model-written starter catalogue.", "starter")]
        if self.stale:
            return [Note("The data has changed since these models were built.", "stale-build")]
        return []


@dataclass
class Result:
    """One item, with its place in a list."""

    domain: str
    item: str
    """The id that the domain's owner gave it."""
    article: str
    """Its article's title or, with none, its own name or URL."""
    name: str
    """What means this item alone, as a like or an exclusion: its article, unless another item shares that."""
    title: str
    year: int | None
    creator: str
    url: str | None
    description: str
    """One line on what it is, where that is known."""
    rank: int | None
    """From 1. An item that is explained, but not in the list, has none."""
    score: float
    reasons: Sequence[Reason] = ()
    why: str = ""
    """The reasons in one sentence."""
    wished: bool = False
    """Whether it is on the person's own watchlist, to-read shelf or the like."""
    fields: dict[str, Any] | None = None
    """The columns of the items table that were asked for."""

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"reasons": [vars(reason).copy() for reason in self.reasons]}


@dataclass(eq=False)
class Recommendations(Sequence[Result], Tabular):
    """A domain's results, best first, with how the request was read and anything the reader should know."""

    domain: str
    results: list[Result]
    meanings: Sequence[Match]
    """What each like and dislike was taken to mean."""
    unmatched: Sequence[str]
    """Those that were left out, for meaning nothing or several things."""
    notes: Sequence[str]
    from_log: bool
    people: Sequence[str]
    """Those whose logs counted."""
    fallback: bool
    """Whether this is the popular list, given because there was nothing to go on."""
    build: str
    """The id of the build that answered."""
    starter: bool
    """Whether this is the starter catalogue."""
    stale: bool
    """Whether the data has changed since the models were built."""

    def __len__(self) -> int:
        return len(self.results)

    @overload
    def __getitem__(self, place: int) -> Result: ...
    @overload
    def __getitem__(self, place: slice) -> list[Result]: ...
    def __getitem__(self, place: int | slice) -> Result | list[Result]:
        return self.results[place]

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self.results == list(other)

    def to_json(self, worded: Callable[[object], str] = str) -> dict[str, Any]:
        """`worded` adds a shell's remedy to each note."""
        return vars(self) | {
            "results": [result.to_json() for result in self.results],
            "meanings": [meaning.to_json() for meaning in self.meanings],
            "notes": list(map(worded, self.notes)),
            "causes": causes_of(self.notes),
        }

    def to_frame(self) -> "pl.DataFrame":
        """A row for each result, with the columns that were asked for."""
        import polars as pl

        kinds = {"rank": pl.Int64, "year": pl.Int64, "score": pl.Float64}
        columns = {name: [getattr(result, name) for result in self] for name in _FRAMED}
        frame = pl.DataFrame(columns, {name: kinds.get(name, pl.String) for name in _FRAMED})
        rows = [result.fields or {} for result in self]
        return frame.with_columns(
            pl.Series(field_heading(name, frame), [row.get(name) for row in rows], strict=False)
            for name in dict.fromkeys(name for row in rows for name in row)
        )


def causes_of(notes: Sequence[str]) -> list[dict[str, Any]]:
    """For programs: each note that has a cause, by its place among the notes."""
    return [
        {"note": place, "cause": note.cause, "facts": dict(note.facts)}
        for place, note in enumerate(notes)
        if isinstance(note, Note) and note.cause
    ]


def field_heading(name: str, frame: "pl.DataFrame") -> str:
    """For an owner's column, beside those of a table of results."""
    return f"field_{name}" if name in frame else name


def flat_column(name: str, values: Sequence[Value], kind: "type[pl.DataType] | None" = None) -> "pl.Series":
    """For a file: CSV cannot hold a list, so it is spelt as in an items table."""
    import polars as pl

    cells = [SEPARATOR.join(value) if isinstance(value, list) else value for value in values]
    return pl.Series(name, cells, dtype=kind, strict=False)
