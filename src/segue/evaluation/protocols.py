"""Ways to part a catalogue into what strategies learn from and what they are tested on.

Under every protocol a test user is a stranger: none of their ratings reach training, and what a strategy
may know of them arrives in the profile of a query, as it does in use.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np

from segue.domains import Catalogue, Domain, Profile, Ratings, Shard
from segue.errors import SegueError
from segue.evaluation import members
from segue.evaluation.members import Hidden, UntestableError
from segue.evaluation.settings import DEFAULTS, FOLDS, Settings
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
                "qualify is tested, so this needs more ratings, or a lower --liked-from."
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


class Protocol(ABC):
    name: ClassVar[str]

    @abstractmethod
    def split(self, catalogue: Catalogue, settings: Settings = DEFAULTS) -> Split: ...


@dataclass(frozen=True)
class LeaveOut(Protocol):
    """Withhold some of each test user's ratings at random: a number of them, or a share below 1."""

    name = "leave-out"
    domain: str
    hold: float = HOLD

    def split(self, catalogue: Catalogue, settings: Settings = DEFAULTS) -> Split:
        domain, cases = catalogue.domain(self.domain), []
        title = f"{domain.name}: {_describe(self.hold)} of each test user's ratings withheld"
        users, rest = take_members(catalogue, domain, partial(members.like_at_least, 2), settings)
        for member in users:
            size = len(member.values)
            withheld = dice(member, settings).permutation(size) < _count(self.hold, size)
            cases.append(_divided(domain, member, ~withheld, withheld, settings))
        return Split(title, rest, domain.name, cases)


@dataclass(frozen=True)
class ByTime(Protocol):
    """Learn from the earliest four fifths of all ratings, and withhold each test user's latest after that."""

    name = "time"
    domain: str
    hold: float = HOLD

    def split(self, catalogue: Catalogue, settings: Settings = DEFAULTS) -> Split:
        domain, cases = catalogue.domain(self.domain), []
        times = known_times(domain)
        cut = int(np.quantile(times, 1 - LATE_SHARE, method="higher"))
        if cut == times.min():
            raise UntestableError(f"Most ratings of {domain.name} have one and the same time. Use leave-out.")
        day = np.datetime64(cut, "s").astype("datetime64[D]")
        title = f"{domain.name}: trained before {day}, the latest {_describe(self.hold)} withheld after it"
        users = members.choose(members.qualifying(domain, partial(_likes_since, cut)), settings)
        for member in members.ratings_of(domain, users):
            assert member.times is not None
            size = len(member.times)
            latest = np.lexsort((dice(member, settings).random(size), -member.times))
            withheld = (latest.argsort() < _count(self.hold, size)) & (member.times >= cut)
            cases.append(_divided(domain, member, ~withheld, withheld, settings))
        rest = catalogue.with_domains([members.without(domain, Hidden(frozenset(users), since=cut))])
        return Split(title, rest, domain.name, cases)


@dataclass(frozen=True)
class ColdItems(Protocol):
    """Hide all the ratings of a tenth of the liked items, and rank those items among themselves."""

    name = "cold"
    domain: str

    def split(self, catalogue: Catalogue, settings: Settings = DEFAULTS) -> Split:
        domain, cases = catalogue.domain(self.domain), []
        liked = sorted(
            domain.likes.nonzero()[0].tolist(), key=lambda i: members.lot(domain.names[i], settings.seed)
        )
        cold = np.zeros(len(domain), bool)
        cold[liked[settings.fold :: round(1 / COLD_SHARE)]] = True
        users = members.choose(members.qualifying(domain, partial(_likes_both, cold)), settings)
        for member in members.ratings_of(domain, users):
            withheld = cold[member.items.values]
            cases.append(_divided(domain, member, ~withheld, withheld, settings))
        rest = catalogue.with_domains([members.without(domain, Hidden(frozenset(users), items=cold))])
        title = f"{domain.name}: ranking {cold.sum():,} items whose ratings were all hidden"
        return Split(title, rest, domain.name, cases, candidates=cold)


@dataclass(frozen=True)
class Across(Protocol):
    """Recommend in `domain` from ratings in `source`: directly, and through each further domain of `via`."""

    name = "cross"
    domain: str
    source: str
    via: Sequence[str] = ()
    shared_users: bool = False  # whether strategies may learn from the other members of both

    def split(self, catalogue: Catalogue, settings: Settings = DEFAULTS) -> Split:
        source, target = catalogue.domain(self.source), catalogue.domain(self.domain)
        if source is target:
            raise SegueError(f"{source.name} cannot be both source and target. Name another source.")
        liking = [set(members.qualifying(d, partial(members.like_at_least, 1))) for d in (source, target)]
        if not source.about.community or source.about.community != target.about.community:
            raise SegueError(
                f"{source.name} and {target.name} share no users to test on. If their ids are the same "
                "people's, add both with one `--community NAME`. If not, try `--protocol round-trip`."
            )
        users, cases = members.choose(liking[0] & liking[1], settings), []
        for known, member in zip(*(members.ratings_of(d, users) for d in (source, target)), strict=True):
            profile = members.as_profile(source, known)
            fresh = ~np.isin(target.nodes[member.items.values], profile.nodes)
            case = case_of(target, member, profile, fresh, settings)
            cases.append(
                case._replace(attributes={**source.attributes.get(case.user, {}), **case.attributes})
            )
        via = [catalogue.domain(name).name for name in self.via]
        title = f"{source.name} to {target.name}, shared users {'used' if self.shared_users else 'hidden'}"
        rest = training(catalogue, target, users, [source.name, *via])
        routes = [via[:stops] for stops in range(len(via) + 1)]
        return Split(title, rest, target.name, cases, routes=routes, shared_users=self.shared_users)


@dataclass(frozen=True)
class RoundTrip(Protocol):
    """Go through other domains and back, and look for the profile's own likes. It needs no shared users."""

    name = "round-trip"
    domain: str
    via: Sequence[str]

    def split(self, catalogue: Catalogue, settings: Settings = DEFAULTS) -> Split:
        domain, via = catalogue.domain(self.domain), [catalogue.domain(name).name for name in self.via]
        if not via or domain.name in via:
            raise UntestableError(
                f"A round trip from {domain.name} needs another domain. Name one with --via."
            )
        users = members.choose(members.qualifying(domain, partial(members.like_at_least, 1)), settings)
        cases = [
            case_of(domain, member, members.as_profile(domain, member), slice(None), settings)
            for member in members.ratings_of(domain, users)
        ]
        title = f"{domain.name} to {' to '.join(via)} and back"
        routes = [via[: stops + 1] for stops in range(len(via))]
        return Split(title, training(catalogue, domain, users, via), domain.name, cases, routes=routes)


def training(
    catalogue: Catalogue, domain: Domain, users: Sequence[str], others: Sequence[str] = ()
) -> Catalogue:
    """A domain and some others, with its test users gone from every one that is of its community."""
    hidden, community = Hidden(frozenset(users)), domain.about.community
    return catalogue.with_domains(
        members.without(each, hidden) if each is domain or "" != community == each.about.community else each
        for each in catalogue.domains.values()
        if each is domain or each.name in others
    )


def take_members(
    catalogue: Catalogue, domain: Domain, test: members.Test, settings: Settings
) -> tuple[list[Ratings], Catalogue]:
    """Test users' ratings, one member each, and their domain without them."""
    users = members.choose(members.qualifying(domain, test), settings)
    return members.ratings_of(domain, users), training(catalogue, domain, users)


def case_of(
    domain: Domain, member: Ratings, profile: Profile, withheld: Mask | slice, settings: Settings
) -> Case:
    user, values, weights = member.users[0], member.values[withheld], member.weights()[withheld]
    liked = weights > 0 if settings.liked_from is None else values >= settings.liked_from
    items = member.items.values[withheld]
    return Case(user, profile, items, values, weights, liked, domain.attributes.get(user, {}))


def dice(member: Ratings, settings: Settings) -> np.random.Generator:
    """A member's own random numbers, so that their case is the same whoever else is tested."""
    return np.random.default_rng(members.lot(member.users[0], settings.seed))


def known_times(domain: Domain) -> Ints:
    times = np.concatenate(list(members.community_of(domain).map(_known_times)))
    if not len(times):
        raise UntestableError(
            f"The ratings of {domain.name} have no times. Add it with a `timestamp` column."
        )
    return times


def _known_times(shard: Shard) -> Ints:
    times = shard.load().times
    return np.empty(0, np.int64) if times is None else times[times != 0]


def _divided(domain: Domain, member: Ratings, known: Mask, withheld: Mask, settings: Settings) -> Case:
    return case_of(
        domain, member, members.as_profile(domain, members.select(member, known)), withheld, settings
    )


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
        raise SegueError(f"hold must be a whole number of ratings or a share between 0 and 1, not {hold}.")
    return f"{hold * 100:g}%" if hold < 1 else f"{hold:g}"
