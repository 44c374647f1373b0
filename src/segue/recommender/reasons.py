"""Reasons: a model's evidence, with its nodes named."""

from collections.abc import Sequence
from dataclasses import dataclass

from segue.domains import Catalogue
from segue.storage import Ints
from segue.strategies import Evidence, Model, Query


@dataclass
class Reason:
    """One like's part in a result's score."""

    liked: str
    share: float
    """What this like added to the score."""
    path: Sequence[str]
    """Linked articles from the like to the result. It is empty where taste alone is the reason."""
    category: str | None
    """One that both are in, where that counted and no path did."""

    def __str__(self) -> str:
        if self.path:
            return " → ".join(self.path)
        if self.category:
            return f"{self.liked}, also in {self.category}"
        return f"close in taste to {self.liked}"


def reasons_for(items: Ints, model: Model, query: Query, catalogue: Catalogue) -> list[list[Reason]]:
    """For each item, its reasons, strongest first."""
    name, categories = catalogue.name, catalogue.vocabulary.category_names

    def named(evidence: Evidence) -> Reason:
        category = None if evidence.category is None else categories[evidence.category]
        return Reason(name(evidence.liked), float(evidence.share), list(map(name, evidence.path)), category)

    return [list(map(named, terms)) for terms in model.explain(query, items)] if len(items) else []


def as_text(reasons: Sequence[Reason]) -> str:
    """For one cell of a table."""
    return "; ".join(map(str, reasons))
