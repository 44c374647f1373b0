"""The few concepts that best split a list of candidates: the next questions of a conversation.

Like the questions of a decision tree, each is chosen for the entropy that it adds to those before it,
so a second name for the same group of items is never offered.
"""

from dataclasses import dataclass

import numpy as np

from segue.domains import Catalogue, Domain
from segue.storage import Floats, Ints, Mask, Ragged, top_indices
from segue.vocabulary.features import link_vectors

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
    """How many of the candidates have it."""


def narrow(catalogue: Catalogue, domain: Domain, nodes: Ints, *, top: int = 5) -> list[Narrowing]:
    """Articles and categories that part some of a domain's nodes, best first. Give it 50 or so."""
    vocabulary = catalogue.vocabulary
    owners, concepts, _ = link_vectors(vocabulary, *catalogue.articles_of(nodes)).counted()
    distinct, counts = np.unique(concepts, return_counts=True)
    useful = (counts >= max(2, len(nodes) / 20)) & (counts < len(nodes))
    distinct, counts = distinct[useful], counts[useful]
    worth = _worth(catalogue, domain, distinct, counts / max(len(nodes), 1))
    best = top_indices(worth * _entropy(counts, len(nodes)), _CONSIDERED)
    members = np.zeros((len(best), len(nodes)), bool)
    for row, concept in zip(members, distinct[best], strict=True):
        row[owners[concepts == concept]] = True

    found = []
    for place in best[_choose(members, worth[best], top)]:
        concept, count = int(distinct[place]), int(counts[place])
        if concept < len(vocabulary):
            found.append(Narrowing(title := vocabulary.title(concept), title, count))
        else:
            name = vocabulary.category_names[concept - len(vocabulary)]
            found.append(Narrowing(f"Category:{name}", name, count))
    return found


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
        groups = np.unique(2 * groups + members[chosen[-1]], return_inverse=True)[1]
    return np.array(chosen, np.intp)


def _entropy(part: Ints | Floats, whole: Floats | int) -> Floats:
    share = np.clip(part / whole, 1e-9, 1 - 1e-9)
    entropy: Floats = -share * np.log(share) - (1 - share) * np.log1p(-share)
    return entropy
