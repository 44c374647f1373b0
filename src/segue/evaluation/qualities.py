"""What recommendation lists are like, apart from whether they are right (the thesis's section 5.3.1)."""

from collections.abc import Sequence
from math import nan
from typing import NamedTuple

import numpy as np

from segue.domains import Catalogue, Domain
from segue.errors import CannotServeError
from segue.evaluation import metrics
from segue.evaluation.report import Cell
from segue.evaluation.scoring import Performance
from segue.evaluation.vectors import article_vectors, rating_vectors
from segue.storage import Floats, Ints, Ragged
from segue.strategies.markov import Markov


class Standing(NamedTuple):
    """A figure for each item, or the mean over each list."""

    popularity: Floats  # ratings, as a share of the most rated item's (5.31)
    authority: Floats  # the logarithm of markov's prior, less that of the highest (5.36)


class Qualities:
    """Measures lists of one domain against its training data, the same way for every strategy."""

    def __init__(self, train: Catalogue, domain: Domain) -> None:
        self._train, self._domain = train, domain
        self._ratings = rating_vectors(domain)
        raters = np.diff(self._ratings.indptr)
        self._items = Standing(raters / raters.max(), _authority(train.with_domains([domain]), domain))

    def standing(self, lists: Sequence[Ints]) -> Standing:
        means = ([metrics.mean(figure[items]) for items in lists] for figure in self._items)
        return Standing(*map(np.array, means))

    def of(self, outcome: Performance) -> dict[str, Cell]:
        lists, standing = outcome.lists, self.standing(outcome.lists)
        listed = np.unique(np.concatenate(lists))
        articles = Ragged.from_pairs(*self._domain.articles.pairs(listed), len(listed))
        links = article_vectors(self._train.vocabulary, articles)
        by_links = metrics.intra_list_similarity([listed.searchsorted(items) for items in lists], links)
        return {
            "popularity": metrics.mean(standing.popularity),
            "authority": metrics.mean(standing.authority),
            "authority_with_popularity": metrics.spearman(*standing),
            "ratability": metrics.mean([metrics.mean(person.item_scores) for person in outcome.people]),
            "ils_ratings": metrics.mean(metrics.intra_list_similarity(lists, self._ratings)),
            "ils_links": metrics.mean(by_links),
            "personalisation": metrics.personalisation(lists),
            "boldness": outcome.mean("boldness"),
            "distinct": len(listed),
        }


def _authority(catalogue: Catalogue, domain: Domain) -> Floats:
    markov = Markov()
    try:
        prior = markov.open(catalogue, markov.fit(catalogue)).prior(domain)
    except CannotServeError:  # no item has a link
        return np.full(len(domain), nan)
    authority: Floats = np.log(prior / prior.max())
    return authority
