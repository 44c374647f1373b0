"""The public object: a profile goes in; filtered, ranked and explained results come out."""

from segue.recommender.builds import StaleBuildWarning, build, load
from segue.recommender.core import Options, Recommender
from segue.recommender.filters import Filters
from segue.recommender.results import Meaning, Reason, Recommendations, Result
from segue.recommender.taste import History, NothingKnownError

__all__ = [
    "Filters",
    "History",
    "Meaning",
    "NothingKnownError",
    "Options",
    "Reason",
    "Recommendations",
    "Recommender",
    "Result",
    "StaleBuildWarning",
    "build",
    "load",
]
