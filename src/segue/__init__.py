"""Segue recommends in any domain from taste in any other.

    import segue

    for result in segue.load().recommend("music", like=["Pulp Fiction"]):
        print(result.title)

Names are imported on first use, so that a query never pays for Polars or SciPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from segue.domains.store import Input as Input
    from segue.domains.store import add_domain as add_domain
    from segue.domains.store import correct_domain as correct_domain
    from segue.domains.store import list_domains as list_domains
    from segue.domains.store import remove_domain as remove_domain
    from segue.domains.store import review_domain as review_domain
    from segue.errors import SegueError as SegueError
    from segue.log import Context as Context
    from segue.log import Log as Log
    from segue.matching import Matcher as Matcher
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
    from segue.recommender.batch import recommend_batch as recommend_batch
    from segue.storage import Home as Home
    from segue.vocabulary import Vocabulary as Vocabulary
    from segue.vocabulary.dump import import_dump as import_dump
    from segue.vocabulary.tables import import_links as import_links

_MODULES = {
    "Context": "log",
    "History": "recommender",
    "Home": "storage",
    "Input": "domains.store",
    "Log": "log",
    "Matcher": "matching",
    "Meaning": "recommender",
    "NothingKnownError": "recommender",
    "Reason": "recommender",
    "Recommendations": "recommender",
    "Recommender": "recommender",
    "Result": "recommender",
    "SegueError": "errors",
    "StaleBuildWarning": "recommender",
    "Vocabulary": "vocabulary",
    "add_domain": "domains.store",
    "build": "recommender",
    "correct_domain": "domains.store",
    "import_dump": "vocabulary.dump",
    "import_links": "vocabulary.tables",
    "list_domains": "domains.store",
    "load": "recommender",
    "recommend_batch": "recommender.batch",
    "remove_domain": "domains.store",
    "review_domain": "domains.store",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'segue' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"segue.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
