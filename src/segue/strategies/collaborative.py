"""What the collaborative strategies share: one members × items matrix for each community.

Domains that declare one community lie side by side in its columns, and their common members join them.
So a strategy written for one matrix answers across those domains with no code of its own.
"""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from segue.domains import Catalogue, Domain, Profile
from segue.errors import CannotServeError
from segue.storage import Arrays, Floats, Ints
from segue.strategies.base import Evidence, Model, Query
from segue.strategies.grouped import Group, Grouped
from segue.strategies.reasons import strongest

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Taste(NamedTuple):
    """The part of a profile that a community has an opinion on."""

    nodes: Ints
    columns: Ints
    weights: Floats


class Columns:
    """Where each domain's items lie among a community's columns."""

    def __init__(self, group: Group) -> None:
        self.domains = group
        edges = list(accumulate(map(len, group), initial=0))
        self.spans = {d.name: slice(*span) for d, span in zip(group, pairwise(edges), strict=True)}
        self.size = edges[-1]
        self.names = " or ".join(domain.name for domain in group)

    def taste(self, profile: Profile) -> Taste:
        places, columns = [], []
        for domain in self.domains:
            items = domain.items_at(profile.nodes)
            known = ((items >= 0) & (domain.likes[items] > 0) & (profile.weights != 0)).nonzero()[0]
            places.append(known)
            columns.append(items[known] + self.spans[domain.name].start)
        kept = np.concatenate(places)
        return Taste(profile.nodes[kept], np.concatenate(columns), profile.weights[kept])


@dataclass(frozen=True)
class Community:
    columns: Columns
    users: list[str]
    signed: csr_array[Any]  # members × columns, of weights from -1 to 1

    @classmethod
    def of(cls, group: Group) -> Community:
        from scipy.sparse import csr_array, hstack

        rated = {domain.name: domain.ratings.whole() for domain in group if domain.ratings is not None}
        rows: dict[str, int] = {}
        places = {name: [rows.setdefault(user, len(rows)) for user in r.users] for name, r in rated.items()}

        def block(domain: Domain) -> csr_array[Any]:
            if domain.name not in rated:
                return csr_array((len(rows), len(domain)), dtype=np.float32)
            own = rated[domain.name].signed().tocoo()
            members = np.array(places[domain.name], np.int32)[own.row]
            return csr_array((own.data, (members, own.col)), shape=(len(rows), len(domain)))

        signed = (
            hstack([block(d) for d in group], format="csr") if group[1:] else rated[group[0].name].signed()
        )
        return cls(Columns(group), list(rows), signed)

    def likes(self) -> csr_array[Any]:
        """`signed`, without the dislikes."""
        likes = self.signed.copy()
        likes.data[likes.data < 0] = 0
        likes.eliminate_zeros()
        return likes


def communities(catalogue: Catalogue) -> list[Group]:
    """The domains, grouped by the community that they declare. One that declares none stands alone."""
    groups: dict[tuple[str, str], list[Domain]] = {}
    for name, domain in sorted(catalogue.domains.items()):
        community = domain.about.community
        groups.setdefault((community, "" if community else name), []).append(domain)
    return list(groups.values())


class Collaborative(Grouped):
    def groups(self, catalogue: Catalogue) -> list[Group]:
        return communities(catalogue)

    @abstractmethod
    def fit_community(self, community: Community) -> Arrays: ...

    def fit_group(self, catalogue: Catalogue, group: Group) -> Arrays:
        if not any(domain.likes.any() for domain in group):
            raise _no_ratings(self.name, Columns(group).names)
        return self.fit_community(Community.of(group))


class CollaborativeModel(Model):
    """One community's model, in terms of its columns."""

    def __init__(self, strategy: Collaborative, group: Group) -> None:
        self.name = strategy.name
        self.columns = Columns(group)

    @abstractmethod
    def score_span(self, taste: Taste, span: slice) -> Floats:
        """The scores of one domain's columns."""

    def terms(self, taste: Taste, columns: Ints) -> Floats:
        """Likes × columns: what each like adds to each score. Nothing, unless the score is such a sum."""
        return np.zeros((len(taste.nodes), len(columns)))

    def span(self, domain: Domain) -> slice:
        if not domain.likes.any():
            raise _no_ratings(self.name, domain.name)
        return self.columns.spans[domain.name]

    def taste(self, profile: Profile) -> Taste:
        taste = self.columns.taste(profile)
        if not (taste.weights > 0).any():
            raise CannotServeError(
                f"{self.name} needs likes in {self.columns.names} that its community shares, and this "
                "profile has none. Add some, or use bridge, which crosses domains."
            )
        return taste

    def score(self, query: Query) -> Floats:
        span = self.span(query.domain)
        scores = self.score_span(self.taste(query.profile), span)
        if not scores.any():
            raise CannotServeError(
                f"{self.name} found nobody who rates both these likes and {query.domain.name}. Use bridge."
            )
        return scores

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        taste = self.columns.taste(query.profile)
        terms = self.terms(taste, items + self.span(query.domain).start)
        liked = (taste.weights > 0).nonzero()[0]
        nodes, places = np.unique(taste.nodes[liked], return_inverse=True)  # two domains may list one node
        return [strongest(nodes, np.bincount(places, column[liked])) for column in terms.T]


def _no_ratings(strategy: str, domains: str) -> CannotServeError:
    return CannotServeError(
        f"{strategy} needs ratings, and there are none in {domains}. Use bridge or content."
    )
