"""Fitting one strategy on a small catalogue, and asking it by name."""

import numpy as np
from support import make_vocabulary

from segue.domains import Catalogue, Profile
from segue.storage import top_indices
from segue.strategies import Query


def catalogue_of(home, *drafts, links=(), categories=()):
    return Catalogue.of(make_vocabulary(home, links, categories=categories), drafts)


def fitted(strategy, catalogue):
    return strategy.open(catalogue, strategy.fit(catalogue))


def ask(catalogue, domain, likes=(), **more):
    """A query from names, or from `{name: weight}`."""
    weights = likes if isinstance(likes, dict) else dict.fromkeys(likes, 1)
    profile = Profile.of({catalogue.exact(name): weight for name, weight in weights.items()})
    return Query(catalogue.domain(domain), profile, **more)


def scores_by_name(model, query):
    return dict(zip(query.domain.names, model.score(query).tolist(), strict=True))


def ranked(model, query):
    """The names of the items that are not in the profile, best first."""
    order = top_indices(model.score(query), len(query.domain))
    return [query.domain.names[i] for i in order if query.domain.nodes[i] not in query.profile.nodes]


def reasons_for(model, catalogue, query, name):
    """Triples of a like, its share and its path."""
    (reasons,) = model.explain(query, query.domain.items_at(np.array([catalogue.exact(name)])))
    return [(catalogue.name(r.liked), r.share, [catalogue.name(n) for n in r.path]) for r in reasons]


def random_stars(seed, members, items, density=0.4):
    """Members × items, with 0 for no rating, and the same as `make_draft` takes them."""
    random = np.random.default_rng(seed)
    stars = random.integers(1, 6, (members, items)) * (random.random((members, items)) < density)
    stars[np.arange(max(stars.shape)) % members, np.arange(max(stars.shape)) % items] = 5  # none is empty
    return stars, {f"u{u}": {f"i{i:03}": r[i] for i in r.nonzero()[0]} for u, r in enumerate(stars)}
