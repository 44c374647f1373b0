"""The tables that a `Target` reads.

Everything that depends on one liked item is worked out here, so that a query only adds up rows.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import diags_array

from segue.describing.latent import principal_axes
from segue.describing.meaning import usual_length
from segue.domains import Domain
from segue.storage import Arrays, Floats, Ints, prefixed, top_indices
from segue.storage.lists import Lists
from segue.storage.sparse import Matrix, Sparse, rows_of
from segue.storage.threads import on_threads
from segue.strategies.base import PAGE
from segue.strategies.bridge import Bridge, shared
from segue.strategies.bridge.loans import Lenders
from segue.strategies.bridge.near import Nearness, facing
from segue.strategies.bridge.spaces import Described, Space, tastes_for
from segue.vocabulary.features import Vectors

REACH = 30_000  # the best-known items of a domain, which are compared with every like. It bounds the time


@dataclass(frozen=True, eq=False)
class Side:
    """All that is known about one domain alone."""

    domain: Domain
    span: slice  # its rows
    items: Described
    space: Space
    prior: Floats
    community: Lists
    unrated: Ints
    latent: bool  # whether its meanings are


class _Rows(NamedTuple):
    """What a like of each item of one source holds for the target."""

    source: Side
    tastes: Floats
    meanings: Floats
    near: Lists

    def covariance(self) -> Floats:
        """Of the tastes of its people's likes."""
        covariance: Floats = (self.tastes.T * self.source.space.shares) @ self.tastes
        return covariance


def tables_for(target: Side, sides: Sequence[Side], settings: Bridge) -> Arrays:
    index = _index(target.items.concepts, target.prior, settings)
    axes = principal_axes(target.items.meanings, settings.axes)
    spread = target.items.meanings @ axes
    native = settings.native * usual_length(np.linalg.norm(spread, axis=1))
    nearness = Nearness(index, target.items.meanings, settings, latent=target.latent)
    rows_from = partial(_rows, target, nearness, axes / native, settings)
    rows = list(map(rows_from, sides))
    own = rows[sides.index(target)]
    others = [each for each in rows if each is not own]

    turn, hubness = _taste_axes(target.space.places, own, others, settings)
    priors = np.pad(target.prior, (0, 1))  # the last is that of an item added since the build
    discount = _discount(priors, settings, is_rated=bool(target.domain.likes.any()))
    columns = np.column_stack([target.space.places @ turn, spread, -discount[:-1]])
    # It takes a page of likes, however well liked, for a community to know a profile.
    fans = [side.domain.likes.clip(max=settings.many / PAGE) * (side is target) for side in sides]
    near, community, lenders = _with_loans(target, own.near, settings)
    all_near = [near if each is own else each.near for each in rows]
    blank = Lists.empty(1, community.items.shape[1])
    return {
        **index,
        "span": np.array([target.span.start, target.span.stop]),
        "axes": axes,
        "native": np.array([native]),
        "prior": (target.prior - hubness).astype(np.float32),
        "places": np.ascontiguousarray(columns[index["reach"]].T, np.float32),
        "tastes": _by_slot([each.tastes @ turn for each in rows]),
        "meanings": _by_slot([each.meanings for each in rows]),
        "has_tastes": np.array([target.space.trust > 0]),
        "fans": _by_slot(fans),
        "new_discount": discount[-1:],
        **prefixed("lenders", lenders._asdict()),
        **Lists.join([Lists.empty(1, near.items.shape[1]), *all_near]).save("near"),
        **Lists.join([blank, community, blank]).save("community"),
    }


def _rows(target: Side, nearness: Nearness, axes: Floats, settings: Bridge, source: Side) -> _Rows:
    """Between unrelated domains, a taste would be only noise."""
    near = _near(nearness, source)
    is_related = near.values.any(axis=1, keepdims=True)
    if source is target:  # a like is not its own neighbour
        near = near._replace(values=near.values * (near.items != np.arange(len(near.items))[:, None]))
    tastes = tastes_for(source.space, target.space, settings.guess) * (source is target or is_related.any())
    ours, theirs = source.domain, target.domain
    shares_users = source is not target and "" != ours.about.community == theirs.about.community
    if shares_users and ours.ratings and theirs.ratings:
        places = source.space.places, target.space.places
        tastes = shared.correct(ours.ratings, theirs.ratings, tastes, *places, settings)
    meanings = facing(source.items.meanings, axes)
    # With the usual like left in, some items would be near to everyone's. One item alone is not usual.
    meanings -= source.space.shares @ meanings * len(meanings) / (len(meanings) + settings.few)
    return _Rows(source, tastes * np.float32(settings.taste), meanings * is_related * nearness.weight, near)


def _taste_axes(places: Floats, own: _Rows, others: list[_Rows], settings: Bridge) -> tuple[Floats, Floats]:
    """The directions in which other domains' tastes vary most, and how far they raise each item on average.

    An item that many tastes raise would turn up in lists that it does not suit. The log of the mean of exp(x)
    is about half the variance of x, and a usual profile has a few likes.
    """
    covariance = sum((each.covariance() / len(others) for each in others), np.zeros((settings.factors,) * 2))
    _, axes = np.linalg.eigh(covariance + own.covariance() / settings.factors)
    hubness = np.vecdot(places @ covariance, places) / (2 * settings.few)
    return axes[:, -settings.axes :], hubness


def _index(concepts: Matrix, prior: Floats, settings: Bridge) -> Arrays:
    """The arrays of a `Nearness`. Where a concept has many items, the well known and close are kept."""
    favour = np.exp(prior)
    kept = Sparse.pruned((diags_array(favour) @ concepts).T.tocsr(), length=settings.length)
    postings = Sparse(kept.rows, kept.values * np.float32(settings.links) / favour[kept.rows.values])
    return postings.save("postings") | {"reach": np.sort(top_indices(prior, REACH)).astype(np.int32)}


def _near(nearness: Nearness, source: Side) -> Lists:
    matrix = source.items.concepts
    concepts = Vectors(rows_of(matrix), matrix.indices, matrix.data)
    return nearness.lists(concepts, source.items.meanings, mapper=on_threads)


def _discount(prior: Floats, settings: Bridge, *, is_rated: bool) -> Floats:
    """For fame beyond that of a usual liked item, and for obscurity. A personal list has little of either.

    With no ratings, obscurity is only a guess.
    """
    likes = np.exp(prior)
    fame = np.logaddexp(prior - np.average(prior, weights=likes), 0)
    obscurity = np.log1p(settings.few / likes) * (1 if is_rated else settings.guess)
    discount: Floats = settings.flatten * fame + settings.obscurity * obscurity
    return discount


def _with_loans(side: Side, near: Lists, settings: Bridge) -> tuple[Lists, Lists, Lenders]:
    """Each item's nearest in its own domain, and what a like of it adds to others' odds over popularity's."""
    expected, unrated = np.exp(side.prior), side.unrated
    community = side.community._replace(values=side.community.values * (settings.community * expected.sum()))
    lenders = Lenders.of(community, near, math.ceil(settings.few))
    if len(unrated) and lenders.credit.any():
        index = _index(side.items.concepts[unrated], side.prior[unrated], settings)
        among_unrated = Nearness(index, side.items.meanings[unrated], settings, latent=side.latent)
        places, nearness = _near(among_unrated, side)
        borrowers = unrated.astype(np.int32)[places]
        rated = near._replace(values=near.values * ~np.isin(near.items, unrated))
        anchors, nearest = (each[borrowers, 0] for each in rated.largest(1))
        to_anchors = rated.matrix(len(expected))[np.arange(len(expected))[:, None], anchors].toarray()
        nearness, answers = lenders.lend(nearness, nearest, to_anchors, expected[borrowers], settings)
        near = rated.beside(Lists(borrowers, nearness)).largest(near.items.shape[1])
        community = community.beside(Lists(borrowers, answers))
    odds = (community.values / expected[community.items]).astype(np.float32)
    return near, Lists(community.items, odds), lenders


def _by_slot(parts: Sequence[Floats]) -> Floats:
    """Each domain's rows in turn, after a blank one."""
    return np.concatenate([np.zeros_like(parts[0][:1]), *parts], dtype=np.float32)
