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
    from segue.storage import Home as Home
    from segue.vocabulary import Vocabulary as Vocabulary

_MODULES = {
    "Home": "storage",
    "SegueError": "errors",
    "Vocabulary": "vocabulary",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'segue' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"segue.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
