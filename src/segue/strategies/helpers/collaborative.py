"""What the collaborative strategies share: one members × items matrix for each community.

Domains that declare one community lie side by side in its columns, and their common members join them.
So a strategy written for one matrix answers across those domains with no code of its own.
"""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue.domains import Catalogue, Domain, Profile
from segue.errors import CannotServeError
from segue.storage import Arrays, Floats, Ints, Strings
from segue.storage.sparse import Matrix, sum_by
from segue.strategies.base import Evidence, Model, Query
from segue.strategies.helpers.grouped import Group, Grouped
from segue.strategies.helpers.reasons import strongest


class Rated(NamedTuple):
    """The part of a profile that a community has an opinion on."""

    nodes: Ints
    columns: Ints
    weights: Floats


def rated_in(group: Group, profile: Profile) -> Rated:
    places, columns = [], []
    for domain in group.domains:
        items = domain.items_at(profile.nodes)
        known = ((items >= 0) & (domain.likes[items] > 0) & (profile.weights != 0)).nonzero()[0]
        places.append(known)
        columns.append(items[known] + group.spans[domain.name].start)
    kept = np.concatenate(places)
    return Rated(profile.nodes[kept], np.concatenate(columns), profile.weights[kept])


@dataclass(frozen=True)
class Community:
    group: Group
    users: Strings
    signed: Matrix  # members × columns, of weights from -1 to 1

    @classmethod
    def of(cls, group: Group) -> Community:
        from scipy.sparse import csr_array

        ratings = {d.name: d.ratings.whole() for d in group.domains if d.ratings is not None}
        if len(group.sizes) == 1:
            (only,) = ratings.values()
            return cls(group, only.users, only.signed())
        rows: dict[str, int] = {}
        blocks = []
        for name, own in ratings.items():
            members = np.array([rows.setdefault(user, len(rows)) for user in own.users], np.int32)
            signed = own.signed().tocoo()
            blocks.append((signed.data, members[signed.row], signed.col + group.spans[name].start))
        weights, members, columns = map(np.concatenate, zip(*blocks, strict=True))
        return cls(
            group, Strings.of(rows), csr_array((weights, (members, columns)), (len(rows), group.width))
        )

    def active(self) -> NDArray[np.bool_]:
        """Domains × members: whether each member rates anything there."""
        spans = self.group.spans.values()
        return np.stack([np.diff(self.signed[:, span].indptr) > 0 for span in spans])

    def likes(self) -> Matrix:
        """`signed`, without the dislikes."""
        return self.signed.maximum(0)


def communities(catalogue: Catalogue) -> list[Group]:
    """The domains, grouped by the community that they declare. One that declares none stands alone."""
    groups: dict[tuple[str, str], dict[str, int]] = {}
    for name, domain in sorted(catalogue.domains.items()):
        community = domain.about.community
        groups.setdefault((community, "" if community else name), {})[name] = len(domain)
    return [Group(catalogue, sizes) for sizes in groups.values()]


class Collaborative(Grouped):
    def groups(self, catalogue: Catalogue) -> list[Group]:
        return communities(catalogue)

    @abstractmethod
    def fit_community(self, community: Community) -> Arrays: ...

    def fit_group(self, group: Group) -> Arrays:
        if not any(domain.likes.any() for domain in group.domains):
            raise _no_ratings(self.name, str(group))
        community = Community.of(group)
        active = community.active()
        return self.fit_community(community) | {"overlaps": active @ active.T}


class CollaborativeModel(Model):
    """One community's model, in terms of its columns."""

    def __init__(self, strategy: Collaborative, group: Group, arrays: Arrays) -> None:
        self.name, self.group, self.arrays = strategy.name, group, arrays
        # For each domain, the columns of the domains that have a member in common with it.
        reach = arrays["overlaps"].repeat(list(group.sizes.values()), axis=1)
        self._reach = dict(zip(group.sizes, reach, strict=True))

    @abstractmethod
    def score_span(self, rated: Rated, span: slice) -> Floats:
        """The scores of one domain's columns."""

    def terms(self, rated: Rated, columns: Ints) -> Floats:
        """Likes × columns: what each like adds to each score. Nothing, unless the score is such a sum."""
        return np.zeros((len(rated.nodes), len(columns)))

    def span(self, domain: Domain) -> slice:
        if not domain.likes.any():
            raise _no_ratings(self.name, domain.name)
        return self.group.spans[domain.name]

    def rated(self, profile: Profile) -> Rated:
        rated = rated_in(self.group, profile)
        if not (rated.weights > 0).any():
            raise CannotServeError(
                f"{self.name} needs likes in {self.group} that its community shares, and this "
                "profile has none. Add some, or use bridge, which crosses domains.",
                "no-evidence",
            )
        return rated

    def score(self, query: Query) -> Floats:
        span, rated = self.span(query.domain), self.rated(query.profile)
        scores = self.score_span(rated, span)
        if not (scores.any() and self._reach[query.domain.name][rated.columns].any()):
            raise CannotServeError(
                f"{self.name} found nobody who rates both these likes and {query.domain.name}. Use bridge.",
                "no-evidence",
            )
        return scores

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        rated = rated_in(self.group, query.profile)
        terms = self.terms(rated, items + self.span(query.domain).start)
        liked = (rated.weights > 0).nonzero()[0]
        nodes, places = np.unique(rated.nodes[liked], return_inverse=True)  # two domains may list one node
        return [strongest(nodes, sum_by(places, column[liked], len(nodes))) for column in terms.T]


def _no_ratings(strategy: str, domains: str) -> CannotServeError:
    return CannotServeError(
        f"{strategy} needs ratings, and there are none in {domains}. Use bridge or content.", "no-ratings"
    )
