"""One module for each service. Any module here is found by itself, and lists its formats in `FORMATS`."""

import pkgutil
from functools import cache
from importlib import import_module

from segue.log.reading import File, Format, JointFormat


@cache
def formats() -> list[Format | JointFormat]:
    modules = (import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return sorted((one for module in modules for one in module.FORMATS), key=lambda one: one.last_resort)


def recognise(file: File) -> Format | JointFormat | None:
    """The format of a file, going by its content."""
    return next((one for one in formats() if one.recognises(file)), None)


def known_formats() -> str:
    return ", ".join(dict.fromkeys(one.name for one in formats()))
