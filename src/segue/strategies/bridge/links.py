"""How the bridge weighs link vectors, and how it turns their likeness into nearness."""

import numpy as np

from segue.domains import Catalogue
from segue.storage import Floats, Ints
from segue.strategies.bridge.lists import Lists
from segue.vocabulary import Vocabulary
from segue.vocabulary.features import Vectors, information, link_vectors

OUTWARD, CATEGORY = 0.8, 0.7  # being mentioned says a little more than mentioning
OWN = 0.7  # what a node's own articles weigh, beside a vector of length one, when nearness is measured
MOST_LINKS, FEWEST_LINKS = 1500, 8  # taken in each direction from one article. A tag's gives the fewest
NEAR = 32  # items that one like lifts directly
CROWD = 3  # once a like has given this much nearness, further items get about two thirds of theirs
SATURATION = 0.12  # the likeness at which two nodes are about two thirds as near as they can be


def unit_vectors(catalogue: Catalogue, nodes: Ints, *, budget: int) -> Vectors:
    """A vector of length one for each node that has an article. About `budget` links are read at most."""
    vocabulary = catalogue.vocabulary
    places, articles = catalogue.articles_of(nodes)
    own = articles == nodes[places]
    for domain in () if own.all() else catalogue.domains.values():  # an item may share its article
        items = domain.items_at(nodes[places])
        own |= (items >= 0) & (domain.own[items] >= 0)
    limits = np.where(own, _limit(vocabulary.degree(articles), budget), FEWEST_LINKS)
    vectors = link_vectors(vocabulary, places, articles, outward=OUTWARD, category=CATEGORY, limits=limits)
    return vectors.times(information(vocabulary, vectors.concepts)).unit()


def own_articles(catalogue: Catalogue, nodes: Ints) -> Vectors:
    """What is added to link vectors so that a direct link counts for more than a shared neighbour."""
    places, articles = catalogue.articles_of(nodes)
    weights = OWN * np.bincount(places)[places] ** -0.5 * specificity(catalogue.vocabulary, articles)
    return Vectors(places, articles, weights.astype(np.float32))


def specificity(vocabulary: Vocabulary, articles: Ints) -> Floats:
    """1 for an ordinary article, falling towards 0 for hubs: those linked with over √articles others."""
    share: Floats = np.minimum(vocabulary.information(articles) / (0.5 * np.log(len(vocabulary) + 2)), 1)
    return share**3


def saturate(likeness: Floats) -> Floats:
    """Nearness from 0 to 1. Two pages that say almost the same are not much nearer than two that link."""
    nearness: Floats = -np.expm1(likeness / -SATURATION)
    return nearness


def share_out(near: Lists) -> Lists:
    """A like that is near to many items says ever less about each further one. This changes `near`."""
    np.minimum(near.values, 1.25, out=near.values)
    near.values[:] /= np.sqrt(1 + (near.values.cumsum(axis=1) - near.values) / CROWD)
    return near


def _limit(degrees: Ints, budget: int) -> int:
    limit = MOST_LINKS
    while limit > FEWEST_LINKS and np.minimum(degrees, 2 * limit).sum() > budget:
        limit = limit * 2 // 3
    return limit
