"""The errors that a user can put right. Each message names the cause and the remedy."""

import importlib.util
from collections.abc import Iterable
from difflib import get_close_matches


class SegueError(Exception):
    """A mistake in the input or the home folder, as opposed to a fault in Segue."""


class UnknownNameError(SegueError):
    """A domain, strategy or other name that is not among the choices."""

    @classmethod
    def among(cls, what: str, name: str, choices: Iterable[str]) -> "UnknownNameError":
        known = sorted(choices)
        near = get_close_matches(name.lower(), known, n=1)
        guess = f" Did you mean {near[0]!r}?" if near else ""
        listing = f" Choose from: {', '.join(known)}." if known else " There are none yet."
        return cls(f"There is no {what} named {name!r}.{guess}{listing}")


class DamagedError(SegueError):
    """A file in the home folder that is no longer as it was written."""


class CannotServeError(SegueError):
    """A strategy lacks something that this request needs, such as tags or ratings."""


def require(module: str, *, extra: str) -> None:
    """Stop with the install command unless an optional dependency is present."""
    if importlib.util.find_spec(module) is None:
        raise SegueError(f'This needs {module}. In Segue\'s checkout, run: pip install ".[{extra}]"')
