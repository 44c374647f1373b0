"""What every protocol and study is run with."""

from dataclasses import dataclass

from segue.domains.ratings import Mapper
from segue.errors import SegueError
from segue.strategies import DEFAULT_ADVENTURE

FOLDS = 5
LONGEST_LIST = 1000


@dataclass(frozen=True, kw_only=True)
class Settings:
    users: int = 1000  # the most test users; never more than one fold of those who qualify
    fold: int = 0  # which fifth of the members is tested. With one seed, no two folds share a test user.
    seed: int = 0
    top: int = 10
    adventure: float = DEFAULT_ADVENTURE
    liked_from: float | None = None  # the lowest withheld rating that is a hit; by default, any like
    mapper: Mapper = map  # runs the chunks of test users

    def __post_init__(self) -> None:
        limits = {
            "users": (self.users >= 1, "1 or more"),
            "fold": (0 <= self.fold < FOLDS, f"from 0 to {FOLDS - 1}"),
            "seed": (self.seed >= 0, "0 or more"),
            "top": (1 <= self.top <= LONGEST_LIST, f"from 1 to {LONGEST_LIST}"),
            "adventure": (0 <= self.adventure <= 1, "from 0 to 1"),
        }
        for name, (within, allowed) in limits.items():
            if not within:
                raise SegueError(f"{name} must be {allowed}, not {getattr(self, name)}.")


DEFAULTS = Settings()
