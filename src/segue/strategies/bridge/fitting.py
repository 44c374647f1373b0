"""Fitting the bridge: describing all items, learning each domain alone, then making each target's tables."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from operator import attrgetter

import numpy as np
from threadpoolctl import threadpool_limits

from segue.describing.descriptions import describe
from segue.describing.parameters import Parameters
from segue.describing.subjects import spans_of
from segue.domains import Catalogue, Domain, Shard
from segue.storage import Arrays, Floats, Ints, prefixed
from segue.storage.lists import Lists
from segue.storage.threads import on_threads
from segue.strategies.bridge import Bridge
from segue.strategies.bridge.community import learn_community
from segue.strategies.bridge.prior import log_prior
from segue.strategies.bridge.spaces import Described, borrow_space, learn_space, singular_vectors
from segue.strategies.bridge.tables import Side, tables_for


def fit(catalogue: Catalogue, settings: Bridge) -> Arrays:
    domains, spans = list(catalogue.domains.values()), spans_of(catalogue)
    # Describing is mostly Python, and learning from ratings is mostly not, so they take a core each.
    with threadpool_limits(1), ThreadPoolExecutor(1) as background:
        learning = {domain.name: background.submit(_from_ratings, domain, settings) for domain in domains}
        described = describe(catalogue, Parameters.of(settings))
    held = [np.unique(described.concepts[span].indices) for span in spans.values()]
    shared = (np.bincount(np.concatenate(held)) > 1).nonzero()[0]

    def side_of(domain: Domain) -> Side:
        span, (vectors, community, raters) = spans[domain.name], learning[domain.name].result()
        items = Described(described.concepts[span], described.meanings[span], shared)
        space = learn_space(domain.likes.astype(np.float32), vectors, items, settings)
        prior = log_prior(catalogue, domain, items.concepts, raters, settings)
        unrated = (raters == 0).nonzero()[0]
        return Side(domain, span, items, space, prior, community, unrated, described.latent)

    sides = list(on_threads(side_of, domains))
    lender = max((side.space for side in sides), key=attrgetter("trust"))
    for place, side in enumerate(sides):
        if side.space.trust < lender.trust * settings.guess**2:
            sides[place] = replace(side, space=borrow_space(lender, np.exp(side.prior), side.items, settings))
    arrays = described.arrays | {"meanings": described.meanings, "latent": np.array([described.latent])}
    for side in sides:
        arrays |= prefixed(f"to/{side.domain.name}", tables_for(side, sides, settings))
    return arrays


def _from_ratings(domain: Domain, settings: Bridge) -> tuple[Floats, Lists, Ints]:
    """Each item's coordinates, its community's answers, and how many rated it."""
    counts = domain.ratings.map(_count_raters) if domain.ratings else ()
    raters = sum(counts, np.zeros(len(domain), np.int64))
    return singular_vectors(domain, settings), learn_community(domain, settings), raters


def _count_raters(shard: Shard) -> Ints:
    ratings = shard.load()
    return np.bincount(ratings.items.values, minlength=ratings.size)
