"""Time discounting (the Tagora review, section 2.2.4): old likes count for less."""

from dataclasses import dataclass

import numpy as np

from segue.domains import Catalogue, Profile
from segue.storage import Arrays, Floats, Ints
from segue.strategies.base import Evidence, Model, Query
from segue.strategies.helpers.hybrid import HybridModel, Wrapper
from segue.strategies.helpers.settings import Positive, checked

HALF_LIFE = 365.0
DAY = 86_400
MOST_HALVINGS = 30  # so that an old like never rounds to no opinion


def discount(profile: Profile, *, half_life: float = HALF_LIFE) -> Profile:
    """The profile with each weight halved for every `half_life` days of its age. Undated ones are kept.

    Age is counted back from the newest event, so an old export keeps its strength and its answers.
    """
    half_life = checked("half_life", Positive, half_life)
    if profile.times is None or not profile.times.any():
        return profile
    dated = profile.times != 0
    ages = np.where(dated, profile.times[dated].max() - profile.times, 0) / DAY
    factors = 0.5 ** np.minimum(ages / half_life, MOST_HALVINGS)
    return profile._replace(weights=(profile.weights * factors).astype(np.float32))


@dataclass(frozen=True, kw_only=True)
class Discounted(Wrapper):
    name = "discounted"

    half_life: Positive = HALF_LIFE

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return _Model(self, catalogue, arrays)


class _Model(HybridModel[Discounted]):
    def _discounted(self, query: Query) -> Query:
        return query._replace(profile=discount(query.profile, half_life=self.settings.half_life))

    def score(self, query: Query) -> Floats:
        return self.parts[0].score(self._discounted(query))

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        return self.parts[0].explain(self._discounted(query), items)
