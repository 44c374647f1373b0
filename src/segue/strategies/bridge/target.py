"""The tables of one target domain, and what its own community answers for likes inside it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from segue.domains import Domain, Profile
from segue.storage import Arrays, Floats, Ints
from segue.strategies.bridge.lists import Lists
from segue.strategies.helpers.sparse import Sparse

ANYONE = 0.05  # the community's answer counts once it passes this share of an item's popularity
OUTSIDE = 10  # how much each like from elsewhere raises that bar, so that it is heard too
NEIGHBOUR = 0.05  # turns a cosine with a like outside the head into the regression's units
LINKS_SHARE = 0.07  # of their weight for a well-rated item, when a short profile is all inside the domain
SHORT = 20  # likes


def as_evidence(weights: Floats) -> Floats:
    """Ratings as the community's regression takes them: having chosen an item at all says much."""
    evidence: Floats = np.sqrt(np.abs(weights)) * np.where(weights > 0, np.float32(1), np.float32(-0.3))
    return evidence


class Inside(NamedTuple):
    """The likes of a profile that the target's community has rated."""

    in_head: Ints  # places in the profile
    rows: Ints  # theirs in the regression
    weights: Floats  # theirs
    in_tail: Ints  # places in the profile
    neighbours: Lists  # theirs, weighted
    discount: float  # the share of taste and nearness that a well-rated item loses


class Target:
    def __init__(self, domain: Domain, nodes: Ints, arrays: Arrays) -> None:
        self.domain = domain
        self._nodes = nodes  # by row
        self.prior: Floats = arrays["prior"]
        self.steepness = float(arrays["steepness"][0])
        self.reach: Ints = arrays["reach"]  # the items that have a column in `places`
        self.places: Floats = arrays["places"]
        self.tastes: Floats = arrays["tastes"]  # by row
        self.near = Lists.load("near", arrays)  # by row
        self.concept_tastes: Floats = arrays["concept_tastes"]
        self.postings = Sparse.load("postings", arrays)
        self._head: Ints = arrays["head"]
        self._regression: Floats = arrays["regression"]
        self._neighbours = Lists.load("neighbours", arrays)

    def with_prior(self, reached: Floats) -> Floats:
        """Scores, given what one taste or each of several adds to the items within reach."""
        if len(self.reach) == len(self.prior):
            reached += self.prior
            return reached
        scores = np.tile(self.prior, (*reached.shape[:-1], 1))
        scores[..., self.reach] += reached
        return scores

    def shrinkage(self, inside: Inside, items: Ints | None = None) -> Floats:
        """The share of taste and nearness that is kept for some items: by default, those within reach."""
        return 1 - inside.discount * (self._known_in_reach if items is None else self._known.take(items))

    @cached_property
    def outside(self) -> np.typing.NDArray[np.bool_]:
        """By row: whether the community has not rated it. Row -1, of what is no item, is not outside."""
        return np.append(~self._rated[self.domain.items_at(self._nodes)], False)

    @cached_property
    def _rated(self) -> np.typing.NDArray[np.bool_]:
        """By item, with one more entry so that item -1 is not rated."""
        return np.append(self.domain.likes > 0, False)

    def inside(self, profile: Profile, adventure: float) -> Inside | None:
        """The links' terms shrink as far as the community knows the profile and the item."""
        items = self.domain.items_at(profile.nodes)
        rated, rows = self._rated.take(items), self._row_by_item.take(items)
        sizes = np.abs(profile.weights)
        inside = float(sizes @ rated)
        if not inside:
            return None
        in_head, in_tail = (rows >= 0).nonzero()[0], (rated & (rows < 0)).nonzero()[0]
        outside = max(float(sizes.sum()) - inside, 0)
        weights = as_evidence(profile.weights) / max(inside + OUTSIDE * outside, 1)
        neighbours = self._neighbours.take(items[in_tail])
        neighbours.values[:] *= NEIGHBOUR * weights[in_tail, None]
        kept = LINKS_SHARE * SHORT / (SHORT + inside)
        discount = inside / (inside + outside) * (1 - kept) * (1 - adventure**6 / 2)
        return Inside(in_head, rows[in_head], weights[in_head], in_tail, neighbours, discount)

    def community(self, inside: Inside) -> tuple[Ints, Floats]:
        """The items that the community speaks of, and its answer for each over what anyone would give."""
        items, answer = self._head, inside.weights.dot(self._regression.take(inside.rows, axis=0))
        if len(inside.in_tail):
            neighbours, values = inside.neighbours.items.ravel(), inside.neighbours.values.ravel()
            rows = self._row_by_item.take(neighbours)
            others = np.unique(neighbours[rows < 0])
            rows = np.where(rows < 0, len(items) + others.searchsorted(neighbours), rows)
            items, answer = np.append(items, others), np.append(answer, np.zeros(len(others), np.float32))
            np.add.at(answer, rows, values)
        return items, answer * self._per_anyone.take(items)

    def community_shares(self, inside: Inside, items: Ints, size: int) -> Floats:
        """`community` for some items, with a row for each of the profile's `size` nodes."""
        columns = self._row_by_item[items]
        shares = np.zeros((size, len(items)), np.float32)
        block = self._regression[inside.rows[:, None], columns] * (columns >= 0)
        shares[inside.in_head] = inside.weights[:, None] * block
        shares[inside.in_tail] = inside.neighbours.block(items)
        return shares * self._per_anyone[items]

    @cached_property
    def _row_by_item(self) -> Ints:
        rows = np.full(len(self.prior) + 1, -1, np.int32)
        rows[self._head] = np.arange(len(self._head))
        return rows

    @cached_property
    def _known(self) -> Floats:
        return (self.domain.likes / (self.domain.likes + 0.3)).astype(np.float32)

    @cached_property
    def _known_in_reach(self) -> Floats:
        return self._known[self.reach]

    @cached_property
    def _per_anyone(self) -> Floats:
        likes: Floats = np.exp(self.prior)
        scales: Floats = likes.sum() / ANYONE / likes
        return scales
