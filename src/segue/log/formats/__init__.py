"""One module for each service, which lists its formats in `FORMATS`; and the formats of plug-ins."""

import logging
import pkgutil
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points

from segue.errors import Note
from segue.log.reading import File, Format

ENTRY_POINTS = "segue.formats"


@cache
def built_in() -> list[Format]:
    modules = (import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return [one for module in modules for one in module.FORMATS]


class Formats:
    """Those that are installed, in the order of trying. A plug-in that fails is named and left out."""

    def __init__(self) -> None:
        self._formats = sorted([*built_in(), *_plug_ins()], key=lambda one: one.last_resort)

    def __str__(self) -> str:
        return ", ".join(dict.fromkeys(one.name for one in self._formats))

    def recognise(self, file: File) -> Format | None:
        """The format of a file, going by its content."""
        claims = (one for one in list(self._formats) if self._claims(one, file))
        found = None if file.is_empty else next(claims, None)
        file.release()
        return found

    def _claims(self, one: Format, file: File) -> bool:
        try:
            return one.recognises(file)
        except Exception as error:
            if one in built_in():
                raise
            _warn(one.name, f"failed on {file.path.name}", error)
            self._formats.remove(one)
            return False


def _plug_ins() -> Iterator[Format]:
    for point in entry_points(group=ENTRY_POINTS):
        try:
            found = point.load()
            if not isinstance(found, Format):
                raise TypeError(f"{point.value} is not a Format")
        except (Exception, SystemExit) as error:  # importing another package's code can raise anything
            _warn(point.name, "cannot be loaded", error)
        else:
            yield found


def _warn(name: str, problem: str, error: BaseException) -> None:
    message = f"The plug-in {name} {problem}: {error}. Repair or uninstall it."
    logging.getLogger(__name__).warning(Note(message, "broken-plug-in", name=name))
