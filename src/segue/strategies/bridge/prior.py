"""The prior: how likely an item is to be liked by anyone at all."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from segue.domains import Catalogue, Domain
from segue.storage import Floats
from segue.strategies.bridge.spaces import coverage

PRIOR_LIKES = 4  # added to every item's likes
MENTION_POWER = 0.35  # with no ratings to go by, an item's likes grow as its incoming links to this power
RIDGE = 50  # rated items that it takes to move that belief


def log_prior(catalogue: Catalogue, domain: Domain, links: csr_array[Any]) -> Floats:
    """The log of each item's likes or, where it has none, of those that its authority leads one to expect."""
    vocabulary = catalogue.vocabulary
    own = (domain.own >= 0).nonzero()[0]
    predictors = np.zeros((len(domain), 4))
    predictors[own, 0] = vocabulary.links_to.lengths(domain.own[own])
    predictors[own, 1] = vocabulary.links_from.lengths(domain.own[own])
    predictors[own, 2] = 1
    predictors[:, 3] = domain.tags.lengths()
    predictors = np.column_stack([np.log1p(predictors), *_neighbourhood(domain, links)])
    predictors -= predictors.mean(axis=0)

    rated = domain.likes > 0
    coefficients = MENTION_POWER * np.eye(predictors.shape[1])[0]
    if rated.any():
        known = predictors[rated] - predictors[rated].mean(axis=0)
        errors = np.log(domain.likes[rated]) - known @ coefficients
        coefficients += np.linalg.solve(known.T @ known + RIDGE * np.eye(len(coefficients)), known.T @ errors)
    # Among items with likes, the count is all the evidence needed.
    authority = np.exp(predictors @ coefficients * np.where(rated, 1 - coverage(domain), 1))
    prior: Floats = np.log(domain.likes + PRIOR_LIKES * authority).astype(np.float32)
    return prior


def _neighbourhood(domain: Domain, links: csr_array[Any]) -> tuple[Floats, Floats]:
    """How liked the other rated items around each item's concepts are, and how many there are."""
    rated = (domain.likes > 0).astype(np.float32)
    fame = np.log(np.maximum(domain.likes, 1))
    amounts = np.column_stack([rated * (fame - fame.sum() / max(rated.sum(), 1)), rated]).astype(np.float32)
    fames, counts = (links @ (links.T @ amounts) - amounts * links.power(2).sum(axis=1)[:, None]).T
    counts = np.maximum(counts, 0)
    return fames / (counts + 0.05), np.log(counts + 0.05)


def steepness(prior: Floats) -> Floats:
    """The spread of the prior among the items that people like."""
    spread: Floats = np.sqrt(np.cov(prior, aweights=np.exp(prior), ddof=0).reshape(1)).clip(min=0.6)
    return spread
