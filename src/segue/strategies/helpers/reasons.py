"""Turning the terms of a score into `Evidence`."""

from collections.abc import Iterable

from segue.describing.titles import is_incidental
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

    `shared` is in order of preference, but a direct link comes first. An item that stands on its tags has
    no links of its own, so it has no path.
    """
    vocabulary = catalogue.vocabulary
    start, end = _own_article(catalogue, reason.liked), _own_article(catalogue, item)
    if min(start, end) < 0:
        return reason
    if vocabulary.linked(start, end):
        return reason._replace(path=(start, end), kind="link")
    for stop in shared.tolist():
        title = vocabulary.title(stop)
        tells = not (vocabulary.generic[stop] or is_incidental(title))
        if tells and vocabulary.linked(start, stop) and vocabulary.linked(stop, end):
            return reason._replace(path=(start, stop, end), kind="stop", topic=title)
    return reason


def _own_article(catalogue: Catalogue, node: int) -> int:
    if node < len(catalogue.vocabulary):
        return node
    return max((domain.own.item(item) for domain, item in catalogue.listings(node)), default=-1)
