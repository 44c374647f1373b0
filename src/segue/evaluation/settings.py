"""What every protocol and study is run with."""

from dataclasses import dataclass
from typing import Annotated

from segue.storage.threads import Mapper
from segue.strategies import DEFAULT_ADVENTURE
from segue.strategies.helpers.settings import Bounds, Checked, Count, Share, Whole

FOLDS = 5
LONGEST_LIST = 1000


@dataclass(frozen=True, kw_only=True)
class Settings(Checked):
    users: Count = 1000  # the most test users; never more than one fold of those who qualify
    fold: Annotated[int, Bounds(0, FOLDS - 1)] = 0  # with one seed, no two folds share a test user
    seed: Whole = 0
    top: Annotated[int, Bounds(1, LONGEST_LIST)] = 10
    adventure: Share = DEFAULT_ADVENTURE
    liked_from: float | None = None  # the lowest withheld rating that is a hit; by default, any like
    mapper: Mapper = map  # runs the chunks of test users


DEFAULTS = Settings()
