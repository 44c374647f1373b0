"""The prior: how likely an item is to be liked by anyone at all."""

import numpy as np

from segue.domains import Catalogue, Domain
from segue.storage import Floats, Ints, Mask
from segue.storage.sparse import Matrix
from segue.strategies.bridge import Bridge


def log_prior(
    catalogue: Catalogue, domain: Domain, concepts: Matrix, raters: Ints, settings: Bridge
) -> Floats:
    """The log of each item's likes, and of those that it would have if the community knew it."""
    viewed = domain.views > 0
    guessed = np.where(raters > 0, 1, _by_standing(catalogue, domain, concepts, settings))
    if viewed.any():
        # A release that came after most of the ratings has few, so views count until it has some.
        by_views = _by_views(domain, viewed)
        guessed = np.minimum(guessed, by_views.min(initial=1))
        guessed[viewed] += by_views / (1 + raters[viewed])
    prior: Floats = np.log(domain.likes + guessed).astype(np.float32)
    return prior


def _by_views(domain: Domain, viewed: Mask) -> Floats:
    """The likes of the liked item that ranks the same by views or, if too few are, views over the usual.

    The less views and likes go together, the more that is shrunk towards a usual item's.
    """
    views, liked = domain.views[viewed], viewed & (domain.likes > 0)
    likes: Floats = views / np.median(views)
    if liked.sum() ** 2 > len(domain):
        likes = np.interp(views, [0, *np.sort(domain.views[liked])], [0, *np.sort(domain.likes[liked])])
        logs = np.log([domain.views[liked], domain.likes[liked]])
        if logs.std(axis=1).all():
            usual, trust = np.exp(logs[1].mean()), np.corrcoef(logs)[0, 1].clip(min=0)
            likes = np.minimum(likes, usual * (likes / usual) ** trust)
    return likes


def _by_standing(catalogue: Catalogue, domain: Domain, concepts: Matrix, settings: Bridge) -> Floats:
    """The likes that an item's links and tags suggest, beside a usual item's one."""
    vocabulary, own = catalogue.vocabulary, domain.own >= 0
    counts = [
        own * vocabulary.links_to.lengths(domain.own),
        own * vocabulary.links_from.lengths(domain.own),
        own,
        domain.tags.lengths(),
        np.diff(concepts.indptr),
    ]
    signs = np.column_stack([*np.log1p(counts, dtype=np.float64), *_neighbourhood(domain, concepts)])
    signs -= signs.mean(axis=0)

    # With no ratings to go by, likes grow as the root of incoming links. Ratings correct that by regression.
    powers, rated = np.eye(signs.shape[1])[0] / 2, domain.likes > 0
    if rated.any():
        seen = signs[rated] - signs[rated].mean(axis=0)
        errors = np.log(domain.likes[rated]) - seen @ powers
        powers += np.linalg.solve(seen.T @ seen + settings.penalty * np.eye(len(powers)), seen.T @ errors)
    likes: Floats = np.exp(signs @ powers)
    return likes


def _neighbourhood(domain: Domain, concepts: Matrix) -> tuple[Floats, Floats]:
    """How liked the other rated items around each item's concepts are, and how many there are."""
    rated = (domain.likes > 0).astype(np.float32)
    fame = np.log(np.maximum(domain.likes, 1))
    amounts = np.column_stack([rated * (fame - fame.sum() / max(rated.sum(), 1)), rated]).astype(np.float32)
    fames, counts = (concepts @ (concepts.T @ amounts) - amounts * concepts.power(2).sum(axis=1)[:, None]).T
    return fames / (counts.clip(min=0) + 1), np.log1p(counts.clip(min=0))
