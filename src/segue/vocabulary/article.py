"""All that a vocabulary holds about one article, by title."""

from dataclasses import dataclass

import numpy as np

from segue.errors import UnknownNameError
from segue.storage import Ints
from segue.vocabulary.graph import Vocabulary


@dataclass(frozen=True)
class Article:
    article: str
    description: str
    text: str
    views: int | None  # in one month, if a clickstream has been imported
    wikidata: str  # such as Q42; empty if unknown
    disambiguation: bool
    generic: bool
    information: float
    links_to: list[str]
    linked_from: list[str]
    categories: list[str]
    redirects: list[str]


def describe(vocabulary: Vocabulary, title: str) -> Article:
    """The article for an exact title, redirect or URL. `Matcher` reads anything looser."""
    number = vocabulary.find(title)
    if number is None:
        raise UnknownNameError(f"The vocabulary has no article {title!r}.", "unknown-title")
    redirects = (vocabulary.redirect_targets == number).nonzero()[0] + len(vocabulary)

    def titles(numbers: Ints) -> list[str]:
        return sorted(map(vocabulary.spelling, numbers.tolist()))

    return Article(
        vocabulary.title(number),
        description=vocabulary.description(number),
        text=vocabulary.text(number),
        views=None if vocabulary.views is None else int(vocabulary.views[number]),
        wikidata=f"Q{vocabulary.wikidata[number]}" if vocabulary.wikidata[number] else "",
        disambiguation=bool(vocabulary.disambiguation[number]),
        generic=bool(vocabulary.generic[number]),
        information=round(float(vocabulary.information(np.array([number]))[0]), 4),
        links_to=titles(vocabulary.links_from[number]),
        linked_from=titles(vocabulary.links_to[number]),
        categories=[vocabulary.category_names[category] for category in vocabulary.categories[number]],
        redirects=titles(redirects),
    )
