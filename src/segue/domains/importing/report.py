"""What an import read, matched and left out."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from segue.domains.domain import About
from segue.storage.tabular import Tabular
from segue.text import counted

if TYPE_CHECKING:
    import polars as pl


class LeftOut(NamedTuple):
    reason: str
    rows: int
    first: str  # where the first of them is

    def __str__(self) -> str:
        return f"  {self.rows:,} left out: {self.reason} (first: {self.first})"


@dataclass(frozen=True)
class MatchCounts:
    """Listed items by what became of them. `matched`, `unlinked`, `doubtful` and `unmatched` add up."""

    items: int
    matched: int
    unlinked: int  # with a given article that the vocabulary lacks
    doubtful: int
    unmatched: int
    by_tags: int  # not matched, but linked through their tags
    merged: int  # one item with another

    @property
    def rate(self) -> float:
        return self.matched / self.items

    def __str__(self) -> str:
        others = {
            "with an article that the vocabulary lacks, kept with no links": self.unlinked,
            "doubtful": self.doubtful,
            "unmatched": self.unmatched,
            "of those linked through their tags or a related article": self.by_tags,
            "merged with another item, of one group or with nothing to tell them apart": self.merged,
        }
        lines = [f"Matched {self.matched:,} of {counted(self.items, 'item')} ({self.rate:.1%})."]
        return "\n".join(lines + [f"  {count:,} {what}" for what, count in others.items() if count])


@dataclass(frozen=True)
class DomainReport(Tabular):
    name: str
    about: About
    matches: MatchCounts
    replaced: bool = False
    rows: int = 0  # of ratings, as read
    column: str = ""  # the heading of the ratings, if they have values
    span: tuple[float, float] | None = None  # the lowest and highest value given
    top: float | None = None  # of a scale of stars
    repeated: int = 0
    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def to_frame(self) -> "pl.DataFrame":
        """One row of counts."""
        import polars as pl

        about, left_out = self.about, sum(out.rows for out in self.left_out)
        held = {"members": about.members, "ratings": about.ratings, "scale": about.scale}
        return pl.DataFrame([{"domain": self.name, **vars(self.matches), **held, "left_out": left_out}])

    def lines(self) -> list[str]:
        """Those that are a `Note` have a cause, for a shell to add its remedy."""
        about, verb = self.about, "Replaced" if self.replaced else "Added"
        lines = [f"{verb} {self.name}: {sizes(self.matches.items - self.matches.merged, about)}."]
        if self.rows:
            span = ""
            if self.span:
                lowest, highest = self.span
                span = f" from {lowest:,.10g} to {highest:,.10g}"
                span += f" out of {self.top:g}" if self.top and self.top > highest else ""
            column = f", by their {self.column}" if self.column.lower() not in ("", "rating") else ""
            lines.append(f"Read {counted(self.rows, 'row')} as {about.scale}{span}{column}.")
        if self.repeated:
            lines.append(_repeats(self.repeated, about))
        lines += map(str, self.left_out)
        lines += [str(self.matches), *self.notes]
        sources = {"Credit": about.credit, "Terms": about.terms}
        return lines + [f"{label}: {text}" for label, text in sources.items() if text]


@dataclass(frozen=True)
class AppendReport:
    name: str
    about: About  # of the whole domain, now
    rows: int  # of ratings, as read
    new_items: int
    new_members: int
    new_ratings: int  # the other rows were left out, or repeat a user and item
    left_out: list[LeftOut]
    notes: list[str]

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        gains = {"item": self.new_items, "user": self.new_members, "rating": self.new_ratings}
        gained = ", ".join(counted(count, f"new {noun}") for noun, count in gains.items())
        lines = [f"Appended to {self.name}: {gained}."]
        if (repeated := self.rows - self.new_ratings - sum(out.rows for out in self.left_out)) > 0:
            lines.append(_repeats(repeated, self.about))
        return [*lines, *map(str, self.left_out), *self.notes]


def _repeats(count: int, about: About) -> str:
    rule = "were added up" if about.scale == "counts" else "the latest was kept"
    return f"  {count:,} repeated a user and item, and {rule}"


def sizes(items: int, about: About) -> str:
    held = f"{counted(about.ratings, 'rating')} by {counted(about.members, 'user')}"
    return f"{counted(items, 'item')}, {held if about.ratings else 'no ratings'}"
