"""What strategies may learn from: a catalogue with no trace of the test users."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from segue.domains import Catalogue, Domain, Ratings, Shard
from segue.evaluation.members import UntestableError, given_by, select
from segue.storage import Mask, Ragged, Strings
from segue.vocabulary import Vocabulary


@dataclass(frozen=True)
class Hidden:
    """What training may not see."""

    users: Collection[str]
    items: Mask | None = None
    since: int | None = None  # ratings from this time on, and those with no time


@dataclass(frozen=True)
class _TrainingShard:
    """Filtered once, since fitting reads a shard many times, and sent to a worker without the result."""

    shard: Shard
    hidden: Hidden

    def load(self) -> Ratings:
        return self._ratings

    def __reduce__(self) -> tuple[type["_TrainingShard"], tuple[Shard, Hidden]]:
        return type(self), (self.shard, self.hidden)

    @cached_property
    def _ratings(self) -> Ratings:
        ratings, hidden = self.shard.load(), self.hidden
        kept = ~given_by(ratings, hidden.users)
        if hidden.items is not None:
            kept &= ~hidden.items[ratings.items.values]
        if hidden.since is not None and ratings.times is not None:
            kept &= (ratings.times != 0) & (ratings.times < hidden.since)
        return select(ratings, kept)


def training(catalogue: Catalogue, domain: Domain, hidden: Hidden, others: Collection[str] = ()) -> Catalogue:
    """A domain and some others, with its test users gone from every one that is of its community."""

    def part(each: Domain) -> Domain:
        if each is domain or "" != each.about.community == domain.about.community:
            return _without_tags(_without_ratings(each, hidden), hidden.users, catalogue.vocabulary)
        return each

    kept = (each for each in catalogue.domains.values() if each is domain or each.name in others)
    return catalogue.with_domains(map(part, kept))


def _without_ratings(domain: Domain, hidden: Hidden) -> Domain:
    if domain.ratings is None:
        return domain
    shards = replace(domain.ratings, shards=[_TrainingShard(each, hidden) for each in domain.ratings.shards])
    likes, members, ratings = shards.totals()
    if not ratings:
        raise UntestableError(f"{domain.name} would have no ratings left to learn from.", "few-ratings")
    return replace(
        domain,
        ratings=shards,
        likes=likes,
        about=replace(domain.about, members=members, ratings=ratings),
        attributes={user: facts for user, facts in domain.attributes.items() if user not in hidden.users},
    )


def _without_tags(domain: Domain, users: Collection[str], vocabulary: Vocabulary) -> Domain:
    """A tag says who knew the item. So do the articles that stand in for an item with none of its own."""
    kept: Mask = np.array([tagger not in users for tagger in domain.taggers], bool)
    if kept.all():
        return domain
    from segue.matching import Tagger

    items, tags = domain.tags.pairs(np.arange(len(domain)))
    used, numbers = np.unique(tags[kept], return_inverse=True)
    names = [domain.tag_names[tag] for tag in used.tolist()]
    left = Ragged(items[kept].searchsorted(np.arange(len(domain) + 1)), numbers.astype(np.int32))
    articles, tagger = [domain.articles[item].tolist() for item in range(len(domain))], Tagger(vocabulary)
    for item in np.unique(items[~kept & (domain.own[items] < 0)]).tolist():
        articles[item] = tagger.articles(names[tag] for tag in left[item].tolist())
    taggers = list(compress(domain.taggers, kept))
    return replace(
        domain, tags=left, tag_names=Strings.of(names), taggers=taggers, articles=Ragged.of(articles)
    )
