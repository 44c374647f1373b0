"""The public object: a request goes in; filtered, ranked and explained results come out."""

from segue.recommender.builds import StaleBuildWarning, build, load
from segue.recommender.core import Recommender
from segue.recommender.reasons import Reason
from segue.recommender.request import Request
from segue.recommender.results import Recommendations, Result
from segue.recommender.taste import NothingKnownError

__all__ = [
    "NothingKnownError",
    "Reason",
    "Recommendations",
    "Recommender",
    "Request",
    "Result",
    "StaleBuildWarning",
    "build",
    "load",
]
