"""What the vocabulary says about nodes: the articles around them, and their categories."""

import numpy as np

from segue.domains import Catalogue, Profile
from segue.storage import Ints


def liked_part(profile: Profile) -> Profile:
    """The profile without its dislikes, strongest like first, for strategies that have no use for them."""
    order = np.argsort(-profile.weights, kind="stable")[: np.count_nonzero(profile.weights > 0)]
    return Profile(profile.nodes[order], profile.weights[order])


def articles_around(catalogue: Catalogue, nodes: Ints, *, own: bool = True) -> tuple[Ints, Ints]:
    """The articles linked to or from each node's, and with `own` those too.

    They come as pairs of a place in `nodes` and an article. A pair may repeat.
    """
    places, articles = catalogue.articles_of(nodes)
    owners, around = ([places], [articles]) if own else ([], [])
    for links in (catalogue.vocabulary.links_from, catalogue.vocabulary.links_to):
        sources, targets = links.pairs(articles)
        owners.append(places[sources])
        around.append(targets)
    return np.concatenate(owners), np.concatenate(around)


def link_features(catalogue: Catalogue, nodes: Ints) -> tuple[Ints, Ints]:
    """`articles_around`, and the nodes' categories, which are numbered on from the last article."""
    owners, around = articles_around(catalogue, nodes)
    places, articles = catalogue.articles_of(nodes)
    members, categories = catalogue.vocabulary.categories.pairs(articles)
    return np.append(owners, places[members]), np.append(around, categories + len(catalogue.vocabulary))


def count_link_features(catalogue: Catalogue) -> int:
    return len(catalogue.vocabulary) + len(catalogue.vocabulary.category_names)
