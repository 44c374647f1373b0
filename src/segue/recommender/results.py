"""What a recommender hands back. The JSON of each record is its fields."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, overload
from urllib.parse import quote

from segue.domains import Catalogue, Domain
from segue.errors import Note
from segue.matching import Match
from segue.recommender.reasons import Reason
from segue.strategies import DEFAULT


class Build(NamedTuple):
    """What is true of every answer from one set of models."""

    starter: bool = False  # the home has no domain of its own yet
    stale: bool = False  # its data has changed since
    id: str = ""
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
    rank: int | None
    """From 1. An item that is explained, but not in the list, has none."""
    score: float
    reasons: Sequence[Reason]

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"reasons": [vars(reason).copy() for reason in self.reasons]}


def details(catalogue: Catalogue, domain: Domain, item: int) -> tuple[Any, ...]:
    """The fields of a result that are the same in any list: those before `rank`."""
    article = domain.article(item)
    url = article if article.startswith(("https://", "http://")) else None
    if domain.own[item] >= 0:
        url = f"https://{catalogue.vocabulary.language}.wikipedia.org/wiki/{quote(article.replace(' ', '_'))}"
    year = domain.years.item(item) or None
    name, title, creator = domain.names[item], domain.title(item), domain.creators[item]
    return domain.name, domain.ids[item], article, name, title, year, creator, url


@dataclass(eq=False)
class Recommendations(Sequence[Result]):
    """A domain's results, best first, with how the request was read and anything the reader should know."""

    domain: str
    results: list[Result]
    meanings: Sequence[Match]
    """What each like and dislike was taken to mean."""
    unmatched: Sequence[str]
    """Those that were left out, for meaning nothing or several things."""
    notes: Sequence[str]
    from_log: bool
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
        }
