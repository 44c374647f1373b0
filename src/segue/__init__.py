"""Segue recommends in any domain from taste in any other.

    import segue

    for result in segue.load().recommend("music", like=["Pulp Fiction"]):
        print(result.title)

Names are imported on first use, so that a query never pays for Polars or SciPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from segue.errors import SegueError as SegueError
    from segue.recommender import History as History
    from segue.recommender import Meaning as Meaning
    from segue.recommender import NothingKnownError as NothingKnownError
    from segue.recommender import Reason as Reason
    from segue.recommender import Recommendations as Recommendations
    from segue.recommender import Recommender as Recommender
    from segue.recommender import Result as Result
    from segue.recommender import StaleBuildWarning as StaleBuildWarning
    from segue.recommender import build as build
    from segue.recommender import load as load
    from segue.storage import Home as Home
    from segue.vocabulary import Vocabulary as Vocabulary

_MODULES = {
    "History": "recommender",
    "Home": "storage",
    "Meaning": "recommender",
    "NothingKnownError": "recommender",
    "Reason": "recommender",
    "Recommendations": "recommender",
    "Recommender": "recommender",
    "Result": "recommender",
    "SegueError": "errors",
    "StaleBuildWarning": "recommender",
    "Vocabulary": "vocabulary",
    "build": "recommender",
    "load": "recommender",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'segue' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"segue.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
