"""Scoring with the bridge.

    score = prior + (taste · place + nearness) × shrinkage + log(1 + community's answer)

The prior is the log of an item's likes. *Taste* sums a vector for each like, and moves whole regions of the
target's space. *Nearness* sums a short list for each like, and lifts single items that links tie to it.
Only likes in the target domain itself bring a community's answer, and shrink the links' terms.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from segue.domains import Catalogue
from segue.errors import CannotServeError
from segue.storage import Arrays, Floats, Ints, scoped
from segue.strategies.base import Evidence, Model, Query
from segue.strategies.bridge.links import NEAR, own_articles, saturate, share_out, specificity, unit_vectors
from segue.strategies.bridge.lists import Lists
from segue.strategies.bridge.paths import PathFinder
from segue.strategies.bridge.target import Inside, Target
from segue.strategies.helpers.reasons import strongest
from segue.strategies.helpers.sparse import Sparse, locate, reciprocal, sum_by
from segue.vocabulary.features import Vectors

SIZE_POWER = 0.65
STRONGEST = 1.6  # the spread that a taste tends to as its profile grows
FAINT = 0.2  # a taste with less spread is mostly noise, so adventure does not raise it in full
ARTICLE_TASTE = 0.6  # the spread from one article that is no item
QUERY_LINKS = 60_000  # read for all such articles of one profile

Amount = TypeVar("Amount", float, Floats)  # of one profile, or of each of many


class _Terms(NamedTuple):
    """A profile's terms, by node."""

    weights: Floats
    factor: float  # what `tastes` are multiplied by, besides `weights`
    tastes: Floats
    total: Floats  # that sum
    near: Lists  # weighted
    inside: Inside | None


class BridgeModel(Model):
    reads = frozenset({"adventure"})

    def __init__(self, catalogue: Catalogue, arrays: Arrays, *, taste: float, nearness: float) -> None:
        self._catalogue = catalogue
        self._nodes: Ints = arrays["nodes"]
        self._concepts: Ints = arrays["concepts"]
        self._fitness: Floats = arrays["fitness"]
        self._links = Sparse.load("links", arrays)
        self._targets = {
            name: Target(domain, self._nodes, scoped(f"to/{name}", arrays))
            for name, domain in catalogue.domains.items()
        }
        self._taste, self._nearness = taste, nearness

    def score(self, query: Query) -> Floats:
        target = self._targets[query.domain.name]
        *_, total, near, inside = self._terms(target, query)
        reached = total.dot(target.places)
        if inside is not None:
            reached *= target.shrinkage(inside)
        scores = target.with_prior(reached)
        np.add.at(scores, near.items.ravel(), near.values.ravel())
        if inside is not None:
            items, answers = target.community(inside)
            np.add.at(scores, items, _signed_log(answers))
        return scores

    def score_many(self, queries: Sequence[Query]) -> Floats:
        """Profiles of other domains' items are summed together. The few others are left to `score`."""
        target, adventure = self._targets[queries[0].domain.name], queries[0].adventure
        lengths = np.array([len(query.profile.nodes) for query in queries])
        if not lengths.all():
            return super().score_many(queries)
        starts, owners = lengths.cumsum() - lengths, np.arange(len(queries)).repeat(lengths)
        rows = self._row_by_node.take(np.concatenate([query.profile.nodes for query in queries]))
        weights = np.concatenate([query.profile.weights for query in queries])
        weights *= size_scale(np.add.reduceat(np.abs(weights), starts))[owners]
        totals = np.add.reduceat(target.tastes.take(rows, axis=0) * weights[:, None], starts)
        variances = np.vecdot(totals, totals)
        gains, nearness = self._strengths(target, adventure, variances)
        scores = target.with_prior((totals * gains[:, None]).dot(target.places))
        near = target.near.take(rows)
        places = near.items + (owners * scores.shape[1])[:, None]
        np.add.at(scores.ravel(), places.ravel(), (near.values * (weights * nearness)[:, None]).ravel())
        for owner in (~np.logical_and.reduceat(target.outside[rows], starts) | (variances == 0)).nonzero()[0]:
            scores[owner] = self.score(queries[owner])
        return scores

    def shares(self, query: Query, items: Ints) -> Floats:
        """Profile nodes × items: what each adds to each. A column sums to the item's score less its prior."""
        target = self._targets[query.domain.name]
        weights, factor, tastes, _, near, inside = self._terms(target, query)
        shares: Floats = np.zeros((len(weights), len(items)), np.float32)
        found, places = locate(target.reach, items)
        shares[:, found] = factor * weights[:, None] * tastes @ target.places[:, places]
        if inside is not None:
            parts = target.community_shares(inside, items, len(shares))
            totals = parts.sum(axis=0)
            shares = shares * target.shrinkage(inside, items) + parts * (
                _signed_log(totals) * reciprocal(totals)
            )
        shares += near.block(items)
        return shares

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        liked = query.profile.weights > 0  # being unlike a dislike adds to a score too, but it is no reason
        nodes = query.profile.nodes[liked]
        reasons = [strongest(nodes, column) for column in self.shares(query, items)[liked].T]
        finder = PathFinder(
            self._catalogue, self._concepts, self._fitness, self._vector, query.domain.nodes[items]
        )
        return [[finder.trace(reason, place) for reason in row] for place, row in enumerate(reasons)]

    def _strengths(self, target: Target, adventure: float, variance: Amount) -> tuple[Amount, float]:
        """What a taste of this variance is multiplied by, and nearness. With no adventure they predict best.

        The steeper a domain's popularity, the more it takes to lift something personal over it.
        """
        lift = adventure * target.steepness
        levelled = STRONGEST * (variance + STRONGEST**2) ** -0.5
        added = 0.55 * lift * (0.5 + adventure) * (variance + FAINT**2) ** -0.5
        return self._taste * (levelled + added), self._nearness * (0.8 + 7 * lift)

    def _terms(self, target: Target, query: Query) -> _Terms:
        nodes, weights = query.profile.nodes, query.profile.weights
        if not len(nodes):
            raise CannotServeError(
                "There is nothing to recommend from. Name something that you like.", "no-evidence"
            )
        rows = self._row_by_node.take(nodes)
        tastes, near, inside = target.tastes.take(rows, axis=0), target.near.take(rows), None
        if np.count_nonzero(target.outside.take(rows)) < len(rows):
            inside = target.inside(query.profile, query.adventure)
            if len(others := ((rows < 0) & (weights != 0)).nonzero()[0]):
                tastes[others], (near.items[others], near.values[others]) = self._enter(target, nodes[others])
                leads = tastes[others].any(axis=1) | near.values[others].any(axis=1)
                weights = weights.copy()
                weights[others] *= leads * specificity(self._catalogue.vocabulary, nodes[others])

        scale = size_scale(sum(map(abs, weights.tolist())))
        total = weights.dot(tastes)
        variance = float(total.dot(total)) * scale**2
        gain, nearness = self._strengths(target, query.adventure, variance)
        values = near.values * (weights * (scale * nearness))[:, None]
        if inside is not None:
            values *= target.shrinkage(inside, near.items)
        elif not variance and not values.any():
            raise CannotServeError(
                f"Nothing links these likes to {target.domain.name}. Name more of them, "
                "or choose the popular strategy for what most people like.",
                "no-evidence",
            )
        return _Terms(
            weights, scale * gain, tastes, total * (scale * gain), Lists(near.items, values), inside
        )

    def _enter(self, target: Target, articles: Ints) -> tuple[Floats, Lists]:
        """The tastes and lists that are stored for items, for articles that are none, such as places."""
        catalogue, size, width = self._catalogue, len(articles), len(target.prior)
        vectors = unit_vectors(catalogue, articles, budget=QUERY_LINKS), own_articles(catalogue, articles)
        owners, concepts, weights = Vectors.join(vectors)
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
        return tastes, share_out(Lists.strongest(*np.divmod(pairs, width), nearness, size=size, length=NEAR))

    def _vector(self, node: int) -> tuple[Ints, Floats]:
        """A node's link vector, as places in the model's concepts and their weights."""
        if (row := self._row_by_node[node]) >= 0:
            span = slice(*self._links.rows.offsets[row : row + 2])
            return self._links.rows.values[span], self._links.values[span]
        _, concepts, weights = unit_vectors(self._catalogue, np.array([node]), budget=QUERY_LINKS)
        found, columns = locate(self._concepts, concepts)
        return columns, weights[found]

    @cached_property
    def _row_by_node(self) -> Ints:
        rows = np.full(self._catalogue.size, -1, np.int32)
        rows[self._nodes] = np.arange(len(self._nodes))
        return rows


def size_scale(total: Amount) -> Amount:
    """What a profile's weights are multiplied by, given their total. More likes say more, ever less so."""
    scale: Amount = (total**4 + 0.5**4) ** (-SIZE_POWER / 4)  # levelled off below half a like
    return scale


def _signed_log(values: Floats) -> Floats:
    signed: Floats = np.copysign(np.log(np.abs(values) + 1), values)
    return signed
