"""Personalised PageRank, or HITS, on one graph of links, items and members (thesis, section 2.5.3)."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from segue.domains import Catalogue
from segue.errors import CannotServeError
from segue.storage import Arrays, Floats, Ints, Ragged, top_indices
from segue.storage.sparse import reciprocal, sum_by
from segue.strategies.base import Evidence, Model, Query, Strategy
from segue.strategies.helpers.collaborative import Community, communities
from segue.strategies.helpers.ranking import liked_part
from segue.strategies.helpers.reasons import strongest, with_path
from segue.strategies.helpers.settings import Bounds, Positive
from segue.vocabulary.features import link_vectors

HUBS = 2000  # the size of HITS's base set
HITS_STEPS = 20


@dataclass(frozen=True, kw_only=True)
class Walk(Strategy):
    name = "walk"

    authority: Literal["pagerank", "hits"] = "pagerank"
    damping: Annotated[float, Bounds(0.01, 0.99)] = 0.85  # the chance of following an edge, not restarting
    tolerance: Positive = 1e-6  # a node's PageRank is short by at most this much for each of its edges

    def fit(self, catalogue: Catalogue) -> Arrays:
        """The edges that the vocabulary lacks. Members are numbered on from the catalogue's last node."""
        others = np.arange(len(catalogue.vocabulary), catalogue.size)
        places, described = catalogue.articles_of(others)
        edges: list[tuple[Ints, Ints]] = [(others[places], described)]
        size = catalogue.size
        for group in communities(catalogue):
            if any(domain.likes.any() for domain in group.domains):
                likes = Community.of(group).likes().tocoo()
                nodes = np.concatenate([domain.nodes for domain in group.domains])
                edges.append((likes.row + size, nodes[likes.col]))
                size += likes.shape[0]
        sources, targets = map(np.concatenate, zip(*edges, strict=True))
        outward, inward = Ragged.from_pairs(sources, targets, size), Ragged.from_pairs(targets, sources, size)
        degrees = (outward.lengths() + inward.lengths()).astype(np.int32)
        articles = np.arange(len(catalogue.vocabulary))
        degrees[articles] += catalogue.vocabulary.degree(articles)
        return outward.save("outward") | inward.save("inward") | {"degrees": degrees}

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return _Model(self, catalogue, arrays)


class _Model(Model):
    def __init__(self, settings: Walk, catalogue: Catalogue, arrays: Arrays) -> None:
        self._settings, self._catalogue = settings, catalogue
        self._outward = [catalogue.vocabulary.links_from, Ragged.load("outward", arrays)]
        self._inward = [catalogue.vocabulary.links_to, Ragged.load("inward", arrays)]
        self._degrees: Ints = arrays["degrees"]

    def score(self, query: Query) -> Floats:
        profile = liked_part(query.profile)
        ranks, walked = self._pagerank(profile.nodes, profile.weights / profile.weights.sum())
        if self._settings.authority == "hits":
            ranks = self._authorities(ranks, walked)
        scores = ranks[query.domain.nodes]
        if not scores.any():
            raise CannotServeError(
                f"walk did not reach {query.domain.name} from these likes. Add likes, or use bridge.",
                "no-evidence",
            )
        return scores

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        if self._settings.authority == "hits":
            return super().explain(query, items)
        profile, catalogue = liked_part(query.profile), self._catalogue
        weights = profile.weights / profile.weights.sum() * reciprocal(self._degrees[profile.nodes] * 1.0)

        def reasons(node: int) -> list[Evidence]:
            # Edges run both ways, so one walk back from the item gives its rank from every like.
            ranks, _ = self._pagerank(np.array([node]), np.ones(1))
            best = strongest(profile.nodes, weights * ranks[profile.nodes] * self._degrees[node])
            return [with_path(catalogue, each, node, self._between(each.liked, node)) for each in best]

        return [reasons(node) for node in query.domain.nodes[items].tolist()]

    def _between(self, liked: int, node: int) -> Ints:
        """The articles next to both. The fewer edges one has, the more of the walk it passes on."""
        described = self._catalogue.articles_of(np.array([liked, node]))
        sides, articles, _ = link_vectors(self._catalogue.vocabulary, *described, category=0)
        shared = np.intersect1d(articles[sides == 0], articles[sides == 1])
        return shared[np.argsort(self._degrees[shared], kind="stable")]

    def _pagerank(self, starts: Ints, weights: Floats) -> tuple[Floats, Ints]:
        """Every node's rank, and the nodes that were walked from.

        Mass is pushed outwards until what is left at each node is small for its degree (Andersen, Chung
        and Lang, 2006). The work is bounded by the tolerance, not by the size of the graph.
        """
        damping, tolerance = self._settings.damping, self._settings.tolerance
        waiting = np.zeros(len(self._degrees))
        waiting[starts] = weights
        frontier, pushes = starts, [(starts[:0], np.zeros(0))]
        while len(frontier):
            mass = waiting[frontier]
            pushes.append((frontier, mass))
            waiting[frontier] = 0
            sources, targets = _edges(self._outward + self._inward, frontier)
            np.add.at(waiting, targets, (damping * mass / np.maximum(self._degrees[frontier], 1))[sources])
            frontier = _distinct(targets[waiting[targets] > tolerance * self._degrees[targets]])
        walked, masses = map(np.concatenate, zip(*pushes, strict=True))
        np.add.at(waiting, walked, masses)
        waiting *= 1 - damping
        return waiting, _distinct(walked)

    def _authorities(self, ranks: Floats, walked: Ints) -> Floats:
        """HITS, with the nodes that the walk visits most as hubs: articles link out, and members like.

        Each hub is weighted by its rank (after Bharat and Henzinger, 1998), as plain HITS drifts to the
        densest part of the graph whatever the profile.
        """
        hubs = walked[top_indices(ranks[walked], HUBS)]
        sources, targets = _edges(self._outward, hubs)
        nodes, targets = np.unique(targets, return_inverse=True)
        authorities: Floats = np.ones(len(nodes))
        for _ in range(HITS_STEPS):
            votes = ranks[hubs] * sum_by(sources, authorities[targets], len(hubs))
            authorities = sum_by(targets, votes[sources], len(nodes))
            authorities /= np.linalg.norm(authorities) or 1
        return sum_by(nodes, authorities, len(ranks))


def _edges(tables: list[Ragged], nodes: Ints) -> tuple[Ints, Ints]:
    """The nodes' edges, as pairs of a place in `nodes` and the node at the far end."""
    sources, targets = [], []
    for table in tables:
        places = (nodes < len(table)).nonzero()[0]
        owners, ends = table.pairs(nodes[places])
        sources.append(places[owners])
        targets.append(ends)
    return np.concatenate(sources), np.concatenate(targets, dtype=np.intp)


def _distinct(nodes: Ints) -> Ints:
    """As `np.unique`, whose hash table is several times slower than a sort."""
    nodes = np.sort(nodes)
    return nodes[np.diff(nodes, prepend=-1).nonzero()[0]]
