"""Items as vectors of length one, so that a product of two is their cosine."""

import numpy as np

from segue.domains import Domain
from segue.evaluation.members import community_of
from segue.storage import Ragged
from segue.storage.sparse import Matrix, unit_rows
from segue.vocabulary import Vocabulary
from segue.vocabulary.features import link_vectors


def rating_vectors(domain: Domain) -> Matrix:
    """Items × members, of the ratings as given (equation 4.7). This holds the whole community in memory."""
    return unit_rows(community_of(domain).whole().matrix().T.tocsr())


def article_vectors(vocabulary: Vocabulary, articles: Ragged) -> Matrix:
    """For each row of articles: those and the ones linked to or from them, unweighted (4.10 and 4.16)."""
    distinct, places = np.unique(articles.values, return_inverse=True)  # tags share their articles
    owners, linked, _ = link_vectors(vocabulary, np.arange(len(distinct)), distinct, category=0)
    # Numbering only the articles that occur keeps products as small as the lists, whatever the vocabulary.
    occurring, columns = np.unique(linked, return_inverse=True)
    around = Ragged.from_pairs(owners, columns, len(distinct)).matrix(len(occurring))
    rows = Ragged(articles.offsets, places.astype(np.int32)).matrix(len(distinct))
    return unit_rows((rows @ around).astype(bool).astype(np.float32))
