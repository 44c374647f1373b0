"""What matching is asked, and what it answers."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

Status = Literal["matched", "doubtful", "none"]


class Query(NamedTuple):
    """One item as a catalogue or an export describes it."""

    name: str
    year: int = 0
    creator: str = ""
    article: str = ""  # a given title or URL, which settles the matter
    ids: tuple[str, ...] = ()  # as `identifier` spells them


class Known(NamedTuple):
    """An article that is known to be an item of some kind."""

    article: str
    kind: str
    year: int = 0
    creator: str = ""

    @classmethod
    def of(cls, catalogue: Any, *names: str) -> list[Known]:
        """The items of a `Catalogue`'s named domains, or of all those that state their kind."""
        domains = [catalogue.domain(name) for name in names] or catalogue.domains.values()
        return [
            cls(article, domain.about.kind, year, creator)
            for domain in domains
            if domain.about.kind
            for article, year, creator in zip(
                domain.names, domain.years.tolist(), domain.creators, strict=True
            )
        ]


class Match(NamedTuple):
    """An answer. Only a `matched` one has an article; the first candidate is the best guess."""

    status: Status
    article: str = ""
    number: int | None = None  # also None for a given article that the vocabulary lacks
    reason: str = ""
    candidates: tuple[str, ...] = ()
