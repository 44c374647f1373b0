"""Ways to part a catalogue into what strategies learn from and what they are tested on.

Under every protocol a test user is a stranger: none of their ratings reach training, and what a strategy
may know of them arrives in the profile of a query, as it does in use.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np

from segue.domains import Catalogue, Domain, Profile, Ratings, Shard
from segue.errors import SegueError
from segue.evaluation import members
from segue.evaluation.members import UntestableError
from segue.evaluation.settings import DEFAULTS, FOLDS, Settings
from segue.evaluation.training import Hidden, training
from segue.storage import Floats, Ints, Mask

HOLD = 0.2
LATE_SHARE = 0.2  # of all ratings, those after the cut in time
COLD_SHARE = 0.1


class Case(NamedTuple):
    """One question: a profile, and the ratings of the target domain that were withheld from it."""

    user: str
    profile: Profile
    items: Ints
    values: Floats  # as given
    weights: Floats  # signed, as in a profile
    liked: Mask  # which of them are hits
    attributes: Mapping[str, str]

    @property
    def wanted(self) -> Ints:
        return self.items[self.liked]

    @property
    def by_preference(self) -> Ints:
        return self.items[np.argsort(-self.values, kind="stable")]


@dataclass(frozen=True)
class Split:
    title: str
    rest: Catalogue  # the domains involved, without the test users
    domain: str  # the one recommended from
    cases: Sequence[Case]
    candidates: Mask | None = None  # the items that may be recommended, if not all
    routes: Sequence[Sequence[str]] = ((),)  # each is the intermediate domains that a profile goes through
    shared_users: bool = False

    def __post_init__(self) -> None:
        if not any(case.liked.any() for case in self.cases):
            raise UntestableError(
                f"{self.title}: no test user has a withheld like. Only one in {FOLDS} of the members who "
                "qualify is tested, so this needs more ratings, or a lower bar for a hit.",
                "no-hits",
            )

    @property
    def train(self) -> Catalogue:
        """What strategies are fitted on. Without `shared_users`, no user id joins two domains."""
        if self.shared_users:
            return self.rest
        domains = self.rest.domains.values()
        return self.rest.with_domains(replace(d, about=replace(d.about, community="")) for d in domains)

    @property
    def target(self) -> Domain:
        return self.rest.domain(self.domain)

    @property
    def size(self) -> int:
        """The number of items that are ranked."""
        return len(self.target) if self.candidates is None else int(self.candidates.sum())


@dataclass(frozen=True)
class Protocol(ABC):
    name: ClassVar[str]
    domain: str  # the one recommended from

    @abstractmethod
    def split(self, catalogue: Catalogue, settings: Settings = DEFAULTS) -> Split: ...


@dataclass(frozen=True)
class LeaveOut(Protocol):
    """Withhold some of each test user's ratings at random: a number of them, or a share below 1."""

    name = "leave-out"
    hold: float = HOLD

    def split(self, catalogue: Catalogue, settings: Settings = DEFAULTS) -> Split:
        domain, cases = catalogue.domain(self.domain), []
        title = f"{domain.name}: {_describe(self.hold)} of each test user's ratings withheld"
        users = members.tested(domain, partial(members.like_at_least, 2), settings)
        for user, member in users.items():
            size = len(member.values)
            withheld = members.generator_of(user, settings).permutation(size) < _count(self.hold, size)
            cases.append(_divided(domain, member, withheld, settings))
        return Split(title, training(catalogue, domain, Hidden(set(users))), domain.name, cases)


@dataclass(frozen=True)
class ByTime(Protocol):
    """Learn from the earliest four fifths of all ratings, and withhold each test user's latest after that."""

    name = "time"
    hold: float = HOLD

    def split(self, catalogue: Catalogue, settings: Settings = DEFAULTS) -> Split:
        domain, cases = catalogue.domain(self.domain), []
        times = known_times(domain)
        cut = int(np.quantile(times, 1 - LATE_SHARE, method="higher"))
        if cut == times.min():
            raise UntestableError(f"Most ratings of {domain.name} have one and the same time.", "no-times")
        day = np.datetime64(cut, "s").astype("datetime64[D]")
        title = f"{domain.name}: trained before {day}, the latest {_describe(self.hold)} withheld after it"
        users = members.tested(domain, partial(_likes_since, cut), settings)
        for user, member in users.items():
            assert member.times is not None
            size = len(member.times)
            latest = np.lexsort((members.generator_of(user, settings).random(size), -member.times))
            withheld = (latest.argsort() < _count(self.hold, size)) & (member.times >= cut)
            cases.append(_divided(domain, member, withheld, settings))
        rest = training(catalogue, domain, Hidden(set(users), since=cut))
        return Split(title, rest, domain.name, cases)


class ColdItems(Protocol):
    """Hide all the ratings of a tenth of the liked items, and rank those items among themselves."""

    name = "cold"

    def split(self, catalogue: Catalogue, settings: Settings = DEFAULTS) -> Split:
        domain, cases = catalogue.domain(self.domain), []
        liked = domain.likes.nonzero()[0].tolist()
        liked.sort(key=lambda item: members.seed_of(domain.names[item], settings.seed))
        cold = np.zeros(len(domain), bool)
        cold[liked[settings.fold :: round(1 / COLD_SHARE)]] = True
        users = members.tested(domain, partial(_likes_both, cold), settings)
        for member in users.values():
            withheld = cold[member.items.values]
            cases.append(_divided(domain, member, withheld, settings))
        rest = training(catalogue, domain, Hidden(set(users), items=cold))
        title = f"{domain.name}: ranking {cold.sum():,} items whose ratings were all hidden"
        return Split(title, rest, domain.name, cases, candidates=cold)


@dataclass(frozen=True)
class Across(Protocol):
    """Recommend in `domain` from ratings in `source`: directly, and through each further domain of `via`."""

    name = "cross"
    source: str
    via: Sequence[str] = ()
    shared_users: bool = False  # whether strategies may learn from the other members of both

    def split(self, catalogue: Catalogue, settings: Settings = DEFAULTS) -> Split:
        source, target = catalogue.domain(self.source), catalogue.domain(self.domain)
        if source is target:
            raise SegueError(f"{source.name} cannot be both source and target.", "bad-setting")
        if not source.about.community or source.about.community != target.about.community:
            raise SegueError(f"{source.name} and {target.name} share no users to test on.", "no-shared-users")
        liking = [set(members.qualifying(d, partial(members.like_at_least, 1))) for d in (source, target)]
        users, cases = members.choose(set.intersection(*liking), settings), []
        known = members.ratings_of(source, users)
        for user, member in members.ratings_of(target, users).items():
            profile = members.as_profile(source, known[user])
            fresh = ~np.isin(target.nodes[member.items.values], profile.nodes)
            case = case_of(target, member, profile, fresh, settings)
            cases.append(case._replace(attributes={**source.attributes.get(user, {}), **case.attributes}))
        via = [catalogue.domain(name).name for name in self.via]
        title = f"{source.name} to {target.name}, shared users {'used' if self.shared_users else 'hidden'}"
        rest = training(catalogue, target, Hidden(set(users)), [source.name, *via])
        routes = [via[:stops] for stops in range(len(via) + 1)]
        return Split(title, rest, target.name, cases, routes=routes, shared_users=self.shared_users)


@dataclass(frozen=True)
class RoundTrip(Protocol):
    """Go through other domains and back, and look for the profile's own likes. It needs no shared users."""

    name = "round-trip"
    via: Sequence[str] = ()  # by default, every other domain

    def split(self, catalogue: Catalogue, settings: Settings = DEFAULTS) -> Split:
        domain = catalogue.domain(self.domain)
        others = [name for name in catalogue.domains if name != domain.name]
        via = [catalogue.domain(name).name for name in self.via or others]
        if not via or domain.name in via:
            raise UntestableError(f"A round trip from {domain.name} needs another domain.", "no-route")
        users = members.tested(domain, partial(members.like_at_least, 1), settings)
        cases = [
            case_of(domain, member, members.as_profile(domain, member), slice(None), settings)
            for member in users.values()
        ]
        title = f"{domain.name} to {' to '.join(via)} and back"
        routes = [via[: stops + 1] for stops in range(len(via))]
        rest = training(catalogue, domain, Hidden(set(users)), via)
        return Split(title, rest, domain.name, cases, routes=routes)


PROTOCOLS: Mapping[str, Callable[..., Protocol]] = {kind.name: kind for kind in Protocol.__subclasses__()}


def case_of(
    domain: Domain, member: Ratings, profile: Profile, withheld: Mask | slice, settings: Settings
) -> Case:
    user, values, weights = member.users[0], member.values[withheld], member.weights()[withheld]
    liked = weights > 0 if settings.liked_from is None else values >= settings.liked_from
    items = member.items.values[withheld]
    return Case(user, profile, items, values, weights, liked, domain.attributes.get(user, {}))


def known_times(domain: Domain) -> Ints:
    times = np.concatenate(list(members.community_of(domain).map(_known_times)))
    if not len(times):
        raise UntestableError(f"The ratings of {domain.name} have no times.", "no-times")
    return times


def _known_times(shard: Shard) -> Ints:
    times = shard.load().times
    return np.empty(0, np.int64) if times is None else times[times != 0]


def _divided(domain: Domain, member: Ratings, withheld: Mask, settings: Settings) -> Case:
    profile = members.as_profile(domain, members.select(member, ~withheld))
    return case_of(domain, member, profile, withheld, settings)


def _likes_since(cut: int, ratings: Ratings) -> Mask:
    assert ratings.times is not None
    late = members.count_by_member(ratings, (ratings.weights() > 0) & (ratings.times >= cut))
    return (late > 0) & members.like_at_least(2, ratings)


def _likes_both(cold: Mask, ratings: Ratings) -> Mask:
    liked, hidden = ratings.weights() > 0, cold[ratings.items.values]
    warm_likes, cold_likes = (members.count_by_member(ratings, liked & side) for side in (~hidden, hidden))
    return (warm_likes > 0) & (cold_likes > 0)


def _count(hold: float, size: int) -> int:
    """How many of `size` ratings to withhold: at least one, and never all."""
    return min(max(round(hold * size if hold < 1 else hold), 1), size - 1)


def _describe(hold: float) -> str:
    if not (0 < hold < 1 or (hold >= 1 and float(hold).is_integer())):
        raise SegueError(f"hold is {hold}, but it takes a whole number, or a share below 1.", "bad-setting")
    return f"{hold * 100:g}%" if hold < 1 else f"{hold:g}"
