"""Joining links, spaces and communities into the tables that `BridgeModel` reads.

Everything that depends on one liked item is worked out here, for each target domain, so that a query
only adds up rows. Tables *by row* have one for each distinct node that is an item of any domain.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from segue.domains import Catalogue, Domain, Shard
from segue.storage import Arrays, Floats, Ints, prefixed, top_indices
from segue.storage.threads import on_threads
from segue.strategies.bridge import shared
from segue.strategies.bridge.community import ItemModel, learn_community
from segue.strategies.bridge.concepts import concept_matrices
from segue.strategies.bridge.links import NEAR, saturate, share_out
from segue.strategies.bridge.lists import Lists
from segue.strategies.bridge.paths import reason_weights
from segue.strategies.bridge.prior import log_prior, steepness
from segue.strategies.bridge.spaces import Space, bridge, coverage, directions, learn_space
from segue.strategies.helpers.sparse import Sparse, reciprocal

POSTINGS = 40  # items that are reached through one concept
REACH = 50_000  # items of a domain that the taste term covers. Links and neighbours reach the rest
TYPICAL_TASTE = 0.62  # the spread, in log odds, that an ordinary member's likes give to another domain
TYPICAL_PROFILE = 20  # likes
DIRECT_ENTRY = 0.2  # a rated item enters another space mostly by the bridge, and this much by its own links
SPREAD_FROM, SPREAD_TO = 0.6, 0.6  # nearness that passes through a neighbour of the like, or of the result
SMALL_COMMUNITY = 10_000  # likes
SAMPLE = 2000  # profiles
BLOCK = 20_000


@dataclass(frozen=True)
class _Side:
    """All that is learnt about one domain alone."""

    domain: Domain
    rows: Ints  # of its items
    links: csr_array[Any]  # items × concepts
    space: Space
    community: ItemModel
    sample: csr_array[Any]  # profiles × items, to measure how large tastes come out


def fit(catalogue: Catalogue, *, factors: int, smoothing: float, penalty: float) -> Arrays:
    domains = sorted(catalogue.domains.values(), key=lambda domain: -domain.about.ratings)  # slowest first
    nodes = np.unique(np.concatenate([np.empty(0, np.int32), *(domain.nodes for domain in domains)]))
    concepts, links, own = concept_matrices(catalogue, nodes)

    def learn(domain: Domain) -> _Side:
        rows = nodes.searchsorted(domain.nodes)
        listed = links[rows]
        # A concept that many of a domain's items share tells them apart less.
        spread = np.bincount(listed.indices, minlength=len(concepts))
        idf_weighted = listed @ diags_array((spread + 2).astype(np.float32) ** -0.6)
        space = learn_space(domain, idf_weighted, factors=factors, smoothing=smoothing)
        return _Side(
            domain, rows, idf_weighted, space, learn_community(domain, penalty=penalty), _sample(domain)
        )

    sides = list(on_threads(learn, domains))
    arrays = {
        "nodes": nodes,
        "concepts": concepts,
        "fitness": reason_weights(catalogue.vocabulary, concepts),
    }
    arrays |= Sparse.of(links).save("links")
    targets = on_threads(partial(_fit_target, catalogue, sides, links, links + own), sides)
    for domain, tables in zip(domains, targets, strict=True):
        arrays |= prefixed(f"to/{domain.name}", tables)
    return arrays


def _sample(domain: Domain) -> csr_array[Any]:
    """Some members' profiles or, with no community, single items."""
    if domain.ratings is None or coverage(domain) < 1:
        return diags_array(np.ones(len(domain), np.float32)).tocsr()[:: 1 + len(domain) // SAMPLE] * 1.5
    (sample,) = replace(domain.ratings, shards=domain.ratings.shards[:1]).map(_sample_members)
    return sample


def _sample_members(shard: Shard) -> csr_array[Any]:
    """Scaled as queries are. Long histories are thinned, since a query seldom brings hundreds of likes."""
    ratings = shard.load().signed()
    sample = ratings[:: 1 + ratings.shape[0] // SAMPLE]
    lengths = np.diff(sample.indptr)
    sample.data *= np.random.default_rng(0).random(sample.nnz) * lengths.repeat(lengths) < TYPICAL_PROFILE
    return shared.as_profiles(sample)


def _fit_target(
    catalogue: Catalogue, sides: list[_Side], links: csr_array[Any], with_own: csr_array[Any], target: _Side
) -> Arrays:
    domain, space = target.domain, target.space
    prior = log_prior(catalogue, domain, target.links)
    postings = _postings(with_own[target.rows], prior)
    concept_tastes = space.concepts @ space.loadings
    lengths = np.linalg.norm(links[:: 1 + links.shape[0] // 5000] @ concept_tastes, axis=1)
    concept_tastes /= np.median(lengths[lengths > 0]) if lengths.any() else 1  # a usual item's is then 1 long
    direct = _direct(with_own, postings)

    tastes = np.zeros((links.shape[0], concept_tastes.shape[1]), np.float32)
    near = Lists(np.zeros((len(tastes), NEAR), np.int32), np.zeros((len(tastes), NEAR), np.float32))
    # A node listed in several domains speaks for the target's own community, or else the largest.
    for source in sorted(sides, key=lambda side: (side is target, side.domain.about.ratings)):
        taste, lists = _tastes(source, target), _near(source, target, direct)
        tastes[source.rows], near.items[source.rows], near.values[source.rows] = taste, *lists

    reach = np.sort(top_indices(prior, REACH))
    head, regression, neighbours = target.community
    arrays = {
        "prior": prior,
        "steepness": steepness(prior),
        "reach": reach,
        "places": np.ascontiguousarray(space.places[reach].T),
        "tastes": tastes,
        "concept_tastes": concept_tastes,
        "head": head,
        "regression": regression,
    }
    return arrays | near.save("near") | neighbours.save("neighbours") | Sparse.of(postings).save("postings")


def _postings(vectors: csr_array[Any], prior: Floats) -> csr_array[Any]:
    """Concepts × items. Where a concept has many items, the well known and closely tied are kept."""
    favour = np.exp(prior / 2)
    postings = Lists.of((diags_array(favour) @ vectors).T.tocsr(), length=POSTINGS).matrix(len(prior))
    postings.data /= favour[postings.indices]
    return postings


def _direct(vectors: csr_array[Any], postings: csr_array[Any]) -> csr_array[Any]:
    """Rows × the target's items: nearness by links alone."""
    blocks = (vectors[start : start + BLOCK] @ postings for start in range(0, vectors.shape[0], BLOCK))
    direct = vstack(
        [Lists.of(b, length=NEAR, above=0.01).matrix(postings.shape[1]) for b in blocks], format="csr"
    )
    direct.data = saturate(direct.data)
    return direct


def _near(source: _Side, target: _Side, direct: csr_array[Any]) -> Lists:
    """Small tastes live here: a like, its neighbours, what they link to, and the neighbours of that."""
    near = direct[source.rows]
    if source is not target:
        strong = Lists.of(near, length=4, above=0.3).matrix(near.shape[1])
        before, after = (side.community.neighbours.matrix(len(side.domain)) for side in (source, target))
        near = near + SPREAD_FROM * (before @ strong) + SPREAD_TO * (strong @ after)
    return share_out(Lists.of(near, length=NEAR, above=0.02))


def _reliability(domain: Domain) -> float:
    """How far to trust a space, since a small community places its items roughly."""
    likes = float(domain.likes.sum())
    return 1 - coverage(domain) * 0.5 * SMALL_COMMUNITY / (likes + SMALL_COMMUNITY)


def _tastes(source: _Side, target: _Side) -> Floats:
    """What a like of each source item adds to a taste in the target's space."""

    def typical(tastes: Floats) -> Floats:
        spread = np.sqrt(np.square(source.sample @ tastes).sum(axis=1).mean(keepdims=True))
        scaled: Floats = tastes * reciprocal(spread).astype(np.float32)
        return scaled

    loadings = target.space.loadings
    by_links = typical(directions(source.links @ target.space.concepts) @ loadings)
    if source is target:
        return TYPICAL_TASTE * typical(typical(source.space.plain @ loadings) + DIRECT_ENTRY * by_links)
    crossing, evidence = bridge(source.space, target.space)
    rated = coverage(source.domain)
    bridged = typical(source.space.plain @ crossing @ loadings)
    tastes = (
        TYPICAL_TASTE
        * max(evidence, 0.25)
        * _reliability(target.domain)
        * typical(rated * bridged + (1 + DIRECT_ENTRY - rated) * by_links)
    )
    first, second = source.domain, target.domain
    if (
        first.ratings
        and second.ratings
        and first.about.community
        and first.about.community == second.about.community
    ):
        return shared.correct(first.ratings, second.ratings, tastes, source.space.places, target.space.places)
    return tastes
