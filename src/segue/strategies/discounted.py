"""Time discounting (the Tagora review, section 2.2.4): old likes count for less."""

from dataclasses import dataclass

import numpy as np

from segue.domains import Catalogue, Profile
from segue.errors import SegueError
from segue.storage import Arrays, Floats, Ints
from segue.strategies.base import Evidence, Model, Query
from segue.strategies.helpers.settings import Positive
from segue.strategies.helpers.wrapper import Wrapper

HALF_LIFE = 365.0
DAY = 86_400
MOST_HALVINGS = 30  # so that an old like never rounds to no opinion


def discount(profile: Profile, *, half_life: float = HALF_LIFE) -> Profile:
    """The profile with each weight halved for every `half_life` days of its age. Undated ones are kept.

    Age is counted back from the newest event, so an old export keeps its strength and its answers.
    """
    if not half_life > 0:
        raise SegueError(f"The half-life is {half_life}, but it takes a number of days above 0.")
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
        return _Model(self.of.open(catalogue, arrays), self.half_life)


@dataclass(frozen=True)
class _Model(Model):
    inner: Model
    half_life: float

    def _discounted(self, query: Query) -> Query:
        return query._replace(profile=discount(query.profile, half_life=self.half_life))

    def score(self, query: Query) -> Floats:
        return self.inner.score(self._discounted(query))

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        return self.inner.explain(self._discounted(query), items)
