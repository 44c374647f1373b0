"""Turning the terms of a score into `Evidence`."""

from collections.abc import Iterable
from itertools import groupby, product

import numpy as np

from segue.domains import Catalogue
from segue.storage import Floats, Ints, top_indices
from segue.strategies.base import Evidence

REASONS = 3


def strongest(nodes: Ints, terms: Floats) -> list[Evidence]:
    """The profile nodes that added most to a score, given the term of each."""
    best = top_indices(terms, REASONS)
    return [Evidence(int(nodes[place]), float(terms[place])) for place in best if terms[place] > 0]


def merged(reasons: Iterable[Evidence]) -> list[Evidence]:
    """The strongest reasons, one for each like. It keeps the path of its strongest term that has one."""
    by_like: dict[int, Evidence] = {}
    for reason in sorted(reasons, key=lambda reason: (not reason.path, -reason.share)):
        kept = by_like.get(reason.liked)
        by_like[reason.liked] = kept._replace(share=kept.share + reason.share) if kept else reason
    return sorted(by_like.values(), key=lambda reason: -reason.share)[:REASONS]


def with_path(catalogue: Catalogue, reason: Evidence, item: int, shared: Ints) -> Evidence:
    """The reason, with links from its like to an item's node through an article that they share, if any run.

    `shared` is in order of preference, but a direct link comes first. A node with no article of its own
    starts or ends at the article of one of its tags.
    """
    linked = catalogue.vocabulary.linked
    starts, ends = (catalogue.articles_of(np.array([node]))[1].tolist() for node in (reason.liked, item))
    middles = sorted(shared.tolist(), key=lambda article: article not in (*starts, *ends))
    for middle, start, end in product(middles, starts, ends):
        if all(middle == side or linked(middle, side) for side in (start, end)):
            return reason._replace(path=[article for article, _ in groupby((start, middle, end))])
    return reason
