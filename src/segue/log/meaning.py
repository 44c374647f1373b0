"""Titles that name no article, but say in words what they are about, as those of pages and mail do.

Encoding them takes longer than the rest of a query, so they count only where little else does.
"""

import numpy as np

from segue.domains.ratings import star_weights
from segue.log.events import Stance
from segue.log.store import View
from segue.storage import Mask

FEW_LIKES = 3  # a profile with fewer has room for them
MOST_TITLES = 20

_KINDS = ("page", "mail", "event", "photo", "book", "item")  # the name of a film or a band only misleads
_FEWEST_WORDS = 4
_LOOKED_AT = 50 * MOST_TITLES


def descriptive_titles(view: View, chosen: Mask) -> list[tuple[str, float]]:
    """Those of the commonest events, then the latest, that are not disliked. Together they weigh one like."""
    found, _ = view.store.names.outcomes()
    is_liked = (view.events["stance"] <= Stance.LIKE) & ~(star_weights(view.events["rating"]) <= 0)
    usable = chosen & is_liked & view.of_kind(*_KINDS) & ~view.naming(found.nonzero()[0])
    counts, latest = view.tally(usable), np.zeros(len(view.source_of), np.int64)
    np.maximum.at(latest, view.subjects[usable], view.events["time"][usable])
    subjects = np.lexsort((-latest, -counts))[: min(np.count_nonzero(counts), _LOOKED_AT)].tolist()
    described = view.store.subjects.described(subjects)
    weights: dict[str, float] = {}
    for subject in subjects:
        title = described[subject].title
        if len(title.split()) >= _FEWEST_WORDS and len(weights) < MOST_TITLES:
            weights.setdefault(title, float(np.log1p(counts[subject])))
    return [(title, weight / sum(weights.values())) for title, weight in weights.items()]
