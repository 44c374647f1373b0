"""Scoring with the bridge.

    score = prior + (taste · place + nearness) × links' say + asinh(community's answer)

The prior is the log of an item's likes. *Taste* sums a vector for each like, and moves whole regions of the
target's space. *Nearness* sums a short list for each like, and lifts single items that links tie to it.
Only likes in the target domain itself bring a community's answer, and lessen the links' say.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from segue.domains import Catalogue
from segue.errors import CannotServeError
from segue.storage import Arrays, Floats, Ints, scoped
from segue.strategies.base import Evidence, Model, Query
from segue.strategies.bridge.links import NEAR, link_vectors, own_articles, saturate, share_out, specificity
from segue.strategies.bridge.lists import Lists
from segue.strategies.bridge.paths import PathFinder
from segue.strategies.bridge.target import Target
from segue.strategies.reasons import strongest
from segue.strategies.sparse import Sparse, locate, sum_by

SIZE_POWER = 0.65  # weights are divided by their total to this power: more likes say more, but ever less so
STRONGEST = 1.6  # the spread that a taste tends to as its profile grows
FAINT = 0.2  # a taste with less spread is mostly noise, so adventure does not raise it in full
ARTICLE_TASTE = 0.6  # the spread from one article that is no item
QUERY_LINKS = 60_000  # read for all such articles of one profile

_FIRST = np.zeros(1, np.intp)


def dial(adventure: float, steepness: float) -> tuple[float, float]:
    """The spread that is added to a taste, and the weight of nearness. At 0 they predict best.

    The steeper a domain's popularity, the more it takes to lift something personal over it.
    """
    return 0.55 * adventure * (0.5 + adventure) * steepness, 0.8 + 7 * adventure * steepness


class _Terms(NamedTuple):
    """The weighted terms of some queries, whose nodes are laid end to end."""

    owners: Ints  # the query of each node
    tastes: Floats  # by node
    near: Lists  # by node
    totals: Floats  # of `tastes`, by query
    gains: Floats  # by query: what tastes are multiplied by
    insiders: list[int]  # the queries that hold rated items of the target


class BridgeModel(Model):
    def __init__(self, catalogue: Catalogue, arrays: Arrays, *, taste: float, nearness: float) -> None:
        self._catalogue = catalogue
        self._nodes: Ints = arrays["nodes"]
        self._concepts: Ints = arrays["concepts"]
        self._links = Sparse.load("links", arrays)
        self._targets = {
            name: Target(d, scoped(f"to/{name}", arrays)) for name, d in catalogue.domains.items()
        }
        self._taste, self._nearness = taste, nearness

    def score(self, query: Query) -> Floats:
        scores: Floats = self.score_many([query])[0]
        return scores

    def score_many(self, queries: Sequence[Query]) -> Floats:
        target = self._targets[queries[0].domain.name]
        terms = self._terms(target, queries)
        scores = target.spread(terms.totals * terms.gains)
        places = terms.near.items + (terms.owners * scores.shape[1])[:, None]
        np.add.at(scores.reshape(-1), places.reshape(-1), terms.near.values.reshape(-1))
        for owner in terms.insiders:
            inside = target.inside(queries[owner].profile, queries[owner].adventure)
            scores[owner] = scores[owner] * inside.links_say + np.arcsinh(target.community(inside))
        scores += target.prior
        return scores

    def shares(self, query: Query, items: Ints) -> Floats:
        """Profile nodes × items: what each adds to each. A column sums to the item's score less its prior."""
        target = self._targets[query.domain.name]
        terms = self._terms(target, [query])
        shares = terms.near.block(items)
        found, places = locate(target.reach, items)
        shares[:, found] += terms.tastes * terms.gains @ target.places[:, places]
        if terms.insiders:
            inside = target.inside(query.profile, query.adventure)
            parts = target.community_shares(inside, items, len(shares))
            totals = parts.sum(axis=0)
            shares *= inside.links_say[items]
            shares += parts * np.divide(
                np.arcsinh(totals), totals, out=np.ones_like(totals), where=totals != 0
            )
        return shares

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        nodes, weights = query.profile[:2]
        liked = weights > 0  # being unlike a dislike adds to a score too, but it is no reason
        reasons = [strongest(nodes[liked], column) for column in self.shares(query, items)[liked].T]
        finder = PathFinder(self._catalogue, self._concepts, self._vector, query.domain.nodes[items])
        return [[finder.trace(reason, place) for reason in row] for place, row in enumerate(reasons)]

    def _terms(self, target: Target, queries: Sequence[Query]) -> _Terms:
        nodes, weights, starts, owners = _end_to_end(queries)
        rows = self._row_by_node.take(nodes)
        tastes, near = target.tastes.take(rows, axis=0), target.near.take(rows)
        if rows.min() < 0:
            weights, strangers = weights.copy(), (rows < 0).nonzero()[0]
            weights[strangers] *= specificity(self._catalogue.vocabulary, nodes[strangers])
            for places in np.split(strangers, np.diff(owners[strangers]).nonzero()[0] + 1):
                tastes[places], (near.items[places], near.values[places]) = self._enter(target, nodes[places])
            weights[strangers] *= tastes[strangers].any(axis=1) | near.values[strangers].any(axis=1)

        sizes = np.add.reduceat(np.abs(weights), starts)
        scaled = (weights * (np.maximum(sizes, 0.5) ** -SIZE_POWER).take(owners))[:, None]
        added, nearness = dial(queries[0].adventure, target.steepness)
        tastes *= scaled
        near.values[:] *= scaled * (nearness * self._nearness)
        totals = np.add.reduceat(tastes, starts)
        variances = np.vecdot(totals, totals)
        gains = (STRONGEST * self._taste) / np.sqrt(variances + STRONGEST**2)
        gains += (added * self._taste) / np.sqrt(variances + FAINT**2)

        items = target.domain.items_at(nodes)
        insiders = (
            [] if items.max() < 0 else sorted(set(owners[target.rated[items] & (weights != 0)].tolist()))
        )
        if not variances.all():
            served = np.logical_or.reduceat(near.values.any(axis=1), starts) | (variances > 0)
            served[insiders] = True
            if not served.all():
                raise CannotServeError(
                    f"Nothing links these likes to {target.domain.name}. Name more of them, "
                    "or use `--strategy popular` for what most people like."
                )
        return _Terms(owners, tastes, near, totals, gains[:, None], insiders)

    def _enter(self, target: Target, articles: Ints) -> tuple[Floats, Lists]:
        """The tastes and lists that are stored for items, for articles that are none, such as places."""
        catalogue, size, width = self._catalogue, len(articles), len(target.prior)
        vectors = link_vectors(catalogue, articles, budget=QUERY_LINKS), own_articles(catalogue, articles)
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
        return tastes, share_out(Lists.strongest(*np.divmod(pairs, width), nearness, size=size, length=NEAR))

    def _vector(self, node: int) -> tuple[Ints, Floats]:
        """A node's link vector, as places in the model's concepts and their weights."""
        if (row := self._row_by_node[node]) >= 0:
            span = slice(*self._links.rows.offsets[row : row + 2])
            return self._links.rows.values[span], self._links.values[span]
        _, concepts, weights = link_vectors(self._catalogue, np.array([node]), budget=QUERY_LINKS)
        found, columns = locate(self._concepts, concepts)
        return columns, weights[found]

    @cached_property
    def _row_by_node(self) -> Ints:
        rows = np.full(self._catalogue.size, -1, np.int32)
        rows[self._nodes] = np.arange(len(self._nodes))
        return rows


def _end_to_end(queries: Sequence[Query]) -> tuple[Ints, Floats, Ints, Ints]:
    """All the queries' nodes and weights, where each query starts, and the query of each node."""
    lengths = [len(query.profile.nodes) for query in queries]
    if not all(lengths):
        raise CannotServeError("There is nothing to recommend from. Name something that you like.")
    if len(queries) == 1:
        return queries[0].profile.nodes, queries[0].profile.weights, _FIRST, np.zeros(lengths, np.intp)
    nodes = np.concatenate([query.profile.nodes for query in queries])
    weights = np.concatenate([query.profile.weights for query in queries])
    return nodes, weights, np.cumsum(lengths) - lengths, np.arange(len(queries)).repeat(lengths)
