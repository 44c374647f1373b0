"""All that a vocabulary holds about one article, by title."""

from dataclasses import dataclass

import numpy as np

from segue.errors import UnknownNameError
from segue.storage import Ints, top_indices
from segue.vocabulary.graph import Vocabulary
from segue.vocabulary.titles import clean_title, fold, split_qualifier

_SUGGESTIONS = 6


@dataclass(frozen=True)
class Article:
    article: str
    wikidata: str  # such as Q42; empty if unknown
    disambiguation: bool
    generic: bool
    information: float
    links_to: list[str]
    linked_from: list[str]
    categories: list[str]
    redirects: list[str]


def describe(vocabulary: Vocabulary, text: str) -> Article:
    """The article for a title, redirect or URL, or for a name in any case if only one article has it."""
    number = _find(vocabulary, text)
    redirects = (vocabulary.redirect_targets == number).nonzero()[0] + len(vocabulary)

    def titles(numbers: Ints) -> list[str]:
        return sorted(vocabulary.spelling(other)[0] for other in numbers.tolist())

    return Article(
        vocabulary.title(number),
        wikidata=f"Q{vocabulary.wikidata[number]}" if vocabulary.wikidata[number] else "",
        disambiguation=bool(vocabulary.disambiguation[number]),
        generic=bool(vocabulary.generic[number]),
        information=round(float(vocabulary.information(np.array([number]))[0]), 4),
        links_to=titles(vocabulary.links_from[number]),
        linked_from=titles(vocabulary.links_to[number]),
        categories=[vocabulary.category_names[category] for category in vocabulary.categories[number]],
        redirects=titles(redirects),
    )


def _find(vocabulary: Vocabulary, text: str) -> int:
    text = text.encode(errors="replace").decode()
    if (number := vocabulary.find(text)) is not None:
        return number
    title = clean_title(text)
    name = split_qualifier(title)[0]
    namesakes = vocabulary.named(name)
    alike = {number for spelling, number in namesakes if fold(spelling) == fold(title)}
    if len(alike) == 1:
        return alike.pop()
    near = np.array(sorted({number for _, number in namesakes} or _starting_like(vocabulary, name)), np.intp)
    best = near[top_indices(vocabulary.degree(near), _SUGGESTIONS)].tolist()
    remedy = f"Did you mean: {' | '.join(map(vocabulary.title, best))}?" if best else "Check its spelling."
    raise UnknownNameError(f"The vocabulary has no article {title!r}. {remedy}")


def _starting_like(vocabulary: Vocabulary, name: str) -> set[int]:
    """Articles whose names share the longest start with this one, if that is at least half of it."""
    key = fold(name)[:255]
    for length in range(len(key), len(key) // 2, -1):
        if len(numbers := vocabulary.names.numbers[vocabulary.names.span(key[:length])]):
            return {vocabulary.spelling(number)[1] for number in numbers[:1000].tolist()}
    return set()
