"""Segue recommends in any domain from taste in any other.

    import segue

    for result in segue.load().recommend("music", like=["Pulp Fiction"]):
        print(result.title)

The names in `__init__.pyi` are imported on first use, so that a query never pays for Polars or SciPy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
