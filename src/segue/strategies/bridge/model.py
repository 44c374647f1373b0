"""Scoring with the bridge.

    score = prior + taste · place + nearness + asinh(community / what anyone would give)

The prior is the log of an item's likes. *Taste* sums a vector for each like, and moves whole regions of the
target's space. *Nearness* sums a short list for each like, and lifts single items that links tie to it.
The last term is there only for likes in the target domain itself.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from segue.domains import Catalogue, Domain, Profile
from segue.errors import CannotServeError
from segue.storage import Arrays, Floats, Ints, scoped
from segue.strategies.base import Evidence, Model, Query
from segue.strategies.bridge.links import link_vectors, own_articles, saturate, specificity
from segue.strategies.bridge.lists import Lists
from segue.strategies.bridge.paths import PathFinder
from segue.strategies.reasons import strongest
from segue.strategies.sparse import Sparse, locate, sum_by

NEAR = 32  # items that one like lifts directly
SIZE_POWER = 0.65  # weights are divided by their total to this power: more likes say more, but ever less so
STRONGEST_TASTE = 1.6  # the spread that a taste tends to as its profile grows
QUERY_LINKS = 60_000  # read for the articles of one profile that are no items
ARTICLE_TASTE = 0.45  # the spread that one such article gives
ANYONE = 0.05  # the share of an item's popularity that stands beside the community's answer


def dial(adventure: float) -> tuple[float, float]:
    """The weights of taste and of nearness. At 0 they are those that predict best."""
    return 1 + 2.6 * adventure, 0.8 + 9 * adventure


class _Likes(NamedTuple):
    """What each node of some profiles adds, before its weight."""

    tastes: Floats
    near: Lists


class BridgeModel(Model):
    def __init__(self, catalogue: Catalogue, arrays: Arrays, *, taste: float, nearness: float) -> None:
        self._catalogue = catalogue
        self._nodes: Ints = arrays["nodes"]
        self._concepts: Ints = arrays["concepts"]
        self._links = Sparse.load("links", arrays)
        self._targets = {
            name: _Target(d, scoped(f"to/{name}", arrays)) for name, d in catalogue.domains.items()
        }
        self._strengths = taste, nearness

    @cached_property
    def _row_by_node(self) -> Ints:
        rows = np.full(self._catalogue.size, -1, np.int32)
        rows[self._nodes] = np.arange(len(self._nodes))
        return rows

    def score(self, query: Query) -> Floats:
        scores: Floats = self.score_many([query])[0]
        return scores

    def score_many(self, queries: Sequence[Query]) -> Floats:
        target = self._targets[queries[0].domain.name]
        terms = self._terms(target, queries)
        scores = target.spread(terms.tastes)
        scores += target.prior
        places = terms.near.items + (terms.owners * scores.shape[1])[:, None]
        np.add.at(scores.reshape(-1), places.reshape(-1), terms.near.values.reshape(-1))
        for owner in terms.insiders:
            scores[owner] += np.arcsinh(target.community(queries[owner].profile))
        return scores

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        nodes = query.profile.nodes
        reasons = [strongest(nodes, column) for column in self.shares(query, items).T]
        finder = PathFinder(self._catalogue, self._concepts, self._vector, query.domain.nodes[items])
        return [[finder.trace(reason, place) for reason in row] for place, row in enumerate(reasons)]

    def shares(self, query: Query, items: Ints) -> Floats:
        """Profile nodes × items: what each adds to each. A column sums to the item's score less its prior."""
        target = self._targets[query.domain.name]
        terms = self._terms(target, [query])
        shares = terms.near.block(items)
        found, places = locate(target.reach, items)
        shares[:, found] += terms.each_taste * terms.softening @ target.places[:, places]
        if terms.insiders:
            parts = target.community_shares(query.profile, items)
            totals = parts.sum(axis=0)
            shares += parts * np.divide(
                np.arcsinh(totals), totals, out=np.ones_like(totals), where=totals != 0
            )
        return shares

    def _terms(self, target: _Target, queries: Sequence[Query]) -> _Terms:
        lengths = [len(query.profile.nodes) for query in queries]
        if not all(lengths):
            raise CannotServeError("There is nothing to recommend from. Name something that you like.")
        if len(queries) == 1:
            nodes, weights = queries[0].profile[:2]
            starts, owners = _FIRST, np.zeros(len(nodes), np.intp)
        else:
            nodes, weights = (np.concatenate([query.profile[field] for query in queries]) for field in (0, 1))
            starts, owners = np.cumsum(lengths) - lengths, np.arange(len(queries)).repeat(lengths)
        rows = self._row_by_node.take(nodes)
        tastes, near = target.tastes.take(rows, axis=0), target.near.take(rows)
        if rows.min() < 0:
            weights = weights.copy()
            for owner in np.unique(owners[rows < 0]):
                places = ((rows < 0) & (owners == owner)).nonzero()[0]
                weights[places] *= specificity(self._catalogue.vocabulary, nodes[places])
                tastes[places], (near.items[places], near.values[places]) = self._enter(target, nodes[places])

        sizes = np.add.reduceat(np.abs(weights), starts)
        scaled = (weights * (np.maximum(sizes, 0.5) ** -SIZE_POWER).take(owners))[:, None]
        tastes *= scaled
        total = np.add.reduceat(tastes, starts)
        strengths = np.vecdot(total, total)[:, None]
        taste, nearness = dial(queries[0].adventure)
        softening = taste * self._strengths[0] / np.sqrt(1 + strengths * STRONGEST_TASTE**-2)
        near.values[:] *= scaled * (nearness * self._strengths[1])

        inside = target.domain.items_at(nodes)
        insiders = (
            [] if inside.max() < 0 else np.unique(owners[target.rated[inside] & (weights != 0)]).tolist()
        )
        if not strengths.all():
            served = np.add.reduceat(near.values.any(axis=1), starts) | (strengths[:, 0] > 0)
            served[insiders] = True
            if not served.all():
                raise CannotServeError(
                    f"Nothing links these likes to {target.domain.name}. Name more of them, "
                    "or use `--strategy popular` for what most people like."
                )
        return _Terms(owners, tastes, softening, total * softening, near, insiders)

    def _enter(self, target: _Target, articles: Ints) -> _Likes:
        """What `fitting` stores for items, for articles that are none: tags, places, obscure works."""
        size, width = len(articles), len(target.prior)
        vectors = (
            link_vectors(self._catalogue, articles, budget=QUERY_LINKS),
            own_articles(self._catalogue, articles),
        )
        owners, concepts, weights = map(np.concatenate, zip(*vectors, strict=True))
        found, columns = locate(self._concepts, concepts)
        order = owners[found].argsort(stable=True)
        owners, columns, weights = owners[found[order]], columns[order], weights[found[order]]

        tastes = np.zeros((size, target.tastes.shape[1]), np.float32)
        present, starts = np.unique(owners, return_index=True)
        tastes[present] = np.add.reduceat(target.concept_tastes[columns] * weights[:, None], starts)
        # A direction, but a faint one where an article has much less to go on than an item usually has.
        tastes *= ARTICLE_TASTE / np.sqrt(np.vecdot(tastes, tastes) + 0.1)[:, None]

        entries, items, values = target.postings.entries(columns)
        pairs, pair = np.unique(owners[entries] * width + items, return_inverse=True)
        nearness = saturate(sum_by(pair, values * weights[entries], len(pairs)))
        return _Likes(tastes, Lists.strongest(*np.divmod(pairs, width), nearness, size=size, length=NEAR))

    def _vector(self, node: int) -> tuple[Ints, Floats]:
        """A node's link vector, as places in the model's concepts and their weights."""
        if (row := self._row_by_node[node]) >= 0:
            span = slice(*self._links.rows.offsets[row : row + 2])
            return self._links.rows.values[span], self._links.values[span]
        _, concepts, weights = link_vectors(self._catalogue, np.array([node]), budget=QUERY_LINKS)
        found, columns = locate(self._concepts, concepts)
        return columns, weights[found]


_FIRST = np.zeros(1, np.intp)


class _Terms(NamedTuple):
    owners: Ints  # the query of each node
    each_taste: Floats  # by node, before softening
    softening: Floats  # by query
    tastes: Floats  # by query
    near: Lists  # by node, weighted
    insiders: list[int]  # the queries that hold rated items of the target


class _Target:
    """The tables of one target domain."""

    def __init__(self, domain: Domain, arrays: Arrays) -> None:
        self.domain = domain
        self.prior: Floats = arrays["prior"]
        self.reach: Ints = arrays["reach"]  # the items that have a column in `places`
        self.places: Floats = arrays["places"]
        self.tastes: Floats = arrays["tastes"]
        self.near = Lists.load("near", arrays)
        self.concept_tastes: Floats = arrays["concept_tastes"]
        self.postings = Sparse.load("postings", arrays)
        self._head: Ints = arrays["head"]
        self._regression: Floats = arrays["regression"]
        self._neighbours = Lists.load("neighbours", arrays)

    def spread(self, tastes: Floats) -> Floats:
        """What each taste adds to each item."""
        reached: Floats = tastes @ self.places
        if len(self.reach) == len(self.prior):
            return reached
        scores = np.zeros((len(tastes), len(self.prior)), np.float32)
        scores[:, self.reach] = reached
        return scores

    @cached_property
    def rated(self) -> np.typing.NDArray[np.bool_]:
        """By item, with one more entry so that item -1 is not rated."""
        return np.append(self.domain.likes > 0, False)

    @cached_property
    def _head_place(self) -> Ints:
        places = np.full(len(self.prior) + 1, -1, np.int32)
        places[self._head] = np.arange(len(self._head))
        return places

    @cached_property
    def _per_anyone(self) -> Floats:
        likes = np.exp(self.prior)
        return (likes.sum() / likes / ANYONE).astype(np.float32)

    def _split(self, profile: Profile) -> tuple[Ints, Ints, Ints, Lists, Floats]:
        items = self.domain.items_at(profile.nodes)
        places = self._head_place[items]
        in_head, in_tail = (places >= 0).nonzero()[0], ((places < 0) & (items >= 0)).nonzero()[0]
        sizes = np.abs(profile.weights)
        outside = sizes[items < 0].sum()
        weights = profile.weights / np.float32(max(sizes.sum() + OUTSIDE * outside, 1))
        neighbours = self._neighbours.take(items[in_tail])
        neighbours.values[:] *= TAIL * weights[in_tail, None]
        return in_head, places[in_head], in_tail, neighbours, weights

    def community(self, profile: Profile) -> Floats:
        in_head, rows, _, neighbours, weights = self._split(profile)
        answer = np.zeros(len(self.prior), np.float32)
        answer[self._head] = weights[in_head] @ self._regression[rows]
        np.add.at(answer, neighbours.items.reshape(-1), neighbours.values.reshape(-1))
        answer *= self._per_anyone
        return answer

    def community_shares(self, profile: Profile, items: Ints) -> Floats:
        in_head, rows, in_tail, neighbours, weights = self._split(profile)
        columns = self._head_place[items]
        shares = np.zeros((len(weights), len(items)), np.float32)
        shares[in_head] = weights[in_head, None] * self._regression[rows[:, None], columns] * (columns >= 0)
        shares[in_tail] = neighbours.block(items)
        return shares * self._per_anyone[items]


OUTSIDE = 30
TAIL = 0.05
