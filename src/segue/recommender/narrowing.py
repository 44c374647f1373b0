"""The concepts to offer as filters: those that best split a list, and those that start as someone types.

Like the questions of a decision tree, each split is chosen for the entropy that it adds to those before it,
so a second name for the same group of items is never offered. Every count is the filter's own.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from segue.describing.genres import genre_named, spellings_of
from segue.describing.titles import is_incidental, is_incidental_category
from segue.domains import Catalogue, Domain
from segue.errors import SegueError
from segue.recommender.rules import having
from segue.recommender.shelves import Shelf
from segue.recommender.themes import Themes
from segue.storage import Floats, Ints, Mask, Ragged, top_indices
from segue.vocabulary import fold
from segue.vocabulary.features import link_vectors

CANDIDATES = 60  # results: enough to find what splits a list

_TRIED = 3  # concepts whose filters are run, for each one wanted
_OTHER_WORTH = 0.5  # of any other concept at best, where a genre or theme has 1
_CONSIDERED = 300  # the concepts whose own splits are best
_SAMPLE = 64  # of a concept's articles, since a country has a million
_BRIEF = 20  # links: an infobox's worth
_LEAST_GAIN = 0.02  # in nats: an even split gains 0.69


@dataclass(frozen=True)
class Narrowing:
    concept: str
    """As `require` and `forbid` take it."""
    label: str
    items: int
    """How many of the candidates, or of the domain's items, have it."""


def narrow(catalogue: Catalogue, shelf: Shelf, listings: Ints, *, top: int = 5) -> list[Narrowing]:
    """Concepts that part some listings, with genres and themes first."""
    items = shelf.listings.items[listings]
    built = items[items < len(shelf.domain)]
    common = Themes(catalogue.vocabulary, shelf.domain, built).common()
    evenest = sorted(common, key=lambda theme: abs(common[theme] - len(built) / 2))[: _TRIED * top]
    worth = dict.fromkeys(evenest, 1.0)
    for concept, value in _linked(catalogue, shelf.domain, shelf.domain.nodes[built], _TRIED * top):
        worth.setdefault(concept, value * _OTHER_WORTH)
    masks = {concept: _covered(shelf, concept)[listings] for concept in worth}
    concepts = [concept for concept, mask in masks.items() if 1 < mask.sum() < len(listings)]
    members = np.array([masks[concept] for concept in concepts], bool).reshape(len(concepts), len(listings))
    chosen = [concepts[row] for row in _choose(members, np.array([worth[c] for c in concepts]), top)]
    chosen.sort(key=lambda concept: concept not in common)
    return [_narrowing(concept, masks[concept]) for concept in chosen]


def offer(shelf: Shelf, text: str, others: Iterable[str], *, top: int = 8) -> list[Narrowing]:
    """A domain's themes with a word that starts like a text, commonest first, and then any `others`."""
    start = fold(text)

    def is_meant(theme: str) -> bool:
        spellings = (
            spelling.split()
            for spelling in spellings_of(theme)
            if genre_named(spelling) == genre_named(theme)
        )
        return any(
            fold("".join(words[at:])).startswith(start) for words in spellings for at in range(len(words))
        )

    found: dict[bytes, Narrowing] = {}  # by the items that pass, so that nothing is offered under two names
    for concept in chain(islice(filter(is_meant, shelf.concepts.themes), _TRIED * top), others):
        if len(found) < top and (mask := _covered(shelf, concept)).any():
            found.setdefault(np.packbits(mask).tobytes(), _narrowing(concept, mask))
    return list(found.values())


def _covered(shelf: Shelf, concept: str) -> Mask:
    """A concept that is no filter, or only through a guess, covers nothing."""
    notes: list[str] = []
    with suppress(SegueError):
        if (mask := having(shelf, concept, notes)).any() and not notes:
            return mask
    return np.zeros(len(shelf.listings), bool)


def _narrowing(concept: str, mask: Mask) -> Narrowing:
    return Narrowing(concept, concept.removeprefix("Category:"), int(mask.sum()))


def _linked(catalogue: Catalogue, domain: Domain, nodes: Ints, count: int) -> list[tuple[str, float]]:
    """The articles and categories whose own splits of some nodes are best, each with its worth."""
    vocabulary = catalogue.vocabulary
    _, concepts, _ = link_vectors(vocabulary, *catalogue.articles_of(nodes)).counted()
    distinct, counts = np.unique(concepts, return_counts=True)
    useful = (counts >= max(2, len(nodes) / 20)) & (counts < len(nodes))
    distinct, counts = distinct[useful], counts[useful]
    worth = _worth(catalogue, domain, distinct, counts / max(len(nodes), 1))
    found = []
    for place in top_indices(worth * _entropy(counts, len(nodes)), _CONSIDERED).tolist():
        if (concept := distinct.item(place)) < len(vocabulary):
            if not is_incidental(title := vocabulary.title(concept)):
                found.append((title, worth.item(place)))
        elif not is_incidental_category(name := vocabulary.category_names[concept - len(vocabulary)]):
            found.append((f"Category:{name}", worth.item(place)))
    return found[:count]


def _worth(catalogue: Catalogue, domain: Domain, concepts: Ints, shares: Floats) -> Floats:
    """How much each concept would mean to a person, from 0 to 1.

    Dates, lists and sources such as AllMusic split well and mean nothing. A telling concept concerns the
    domain's items, is among the few links of brief pages, and is commoner among the candidates.
    """
    vocabulary = catalogue.vocabulary
    is_article = concepts < len(vocabulary)
    articles, categories = concepts[is_article], concepts[~is_article] - len(vocabulary)
    sizes, samples = np.zeros(len(concepts), np.intp), np.zeros((len(concepts), _SAMPLE), np.intp)
    sizes[is_article], samples[is_article] = _sample(vocabulary.links_to, articles)
    sizes[~is_article], samples[~is_article] = _sample(vocabulary.members, categories)
    listed = np.isin(samples, domain.articles.values, kind="table") & (sizes > 0)[:, None]
    attention = (listed / np.maximum(vocabulary.links_from.lengths(samples), _BRIEF)).mean(axis=1)
    lift = shares * len(domain) / np.maximum(sizes * listed.mean(axis=1), 1)
    worth: Floats = np.sqrt(attention) * lift / (lift + 1)
    # An article that many link to is a subject. One that links to many is a work or a survey.
    inward = sizes[is_article] / np.maximum(vocabulary.degree(articles), 1)
    worth[is_article] *= np.sqrt(inward) * ~vocabulary.generic[articles]
    return worth / max(worth.max(initial=0), 1e-9)


def _sample(table: Ragged, rows: Ints) -> tuple[Ints, Ints]:
    """Each row's length, and evenly spaced values of it. An empty row gives zeros."""
    sizes = table.lengths(rows)
    samples = np.zeros((len(rows), _SAMPLE), np.intp)
    places = table.offsets[rows, None] + sizes[:, None] * np.arange(_SAMPLE) // _SAMPLE
    samples[sizes > 0] = table.values[places[sizes > 0]]
    return sizes, samples


def _choose(members: Mask, worth: Floats, top: int) -> Ints:
    """Rows of `members`, each the best at splitting the groups that the earlier ones left."""
    size = members.shape[1]
    groups = np.zeros(size, np.intp)
    chosen: list[int] = []
    while len(chosen) < min(top, len(members)):
        grouping = np.eye(groups.max() + 1)[groups]
        sizes = grouping.sum(axis=0)
        gains = worth * (_entropy(members @ grouping, sizes) @ sizes) / size
        if gains.max() < _LEAST_GAIN:
            break
        chosen.append(int(gains.argmax()))
        _, groups = np.unique(2 * groups + members[chosen[-1]], return_inverse=True)
    return np.array(chosen, np.intp)


def _entropy(part: Ints | Floats, whole: Floats | int) -> Floats:
    share = np.clip(part / whole, 1e-9, 1 - 1e-9)
    entropy: Floats = -share * np.log(share) - (1 - share) * np.log1p(-share)
    return entropy
