"""The errors that a user can put right, and the notes that come with an answer.

Their text says what is wrong, and any remedy that is the same everywhere. A remedy that differs between
Python, the command line and the page is left to each of them, to word from `cause` and `facts`.
"""

import importlib.util
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from types import MappingProxyType
from typing import Any, Self

Remedies = Mapping[str, str]
"""One shell's advice, by cause. Each may name facts, as in `Add {strategy} to the build.`"""


class Caused:
    """A message whose cause a program can read."""

    cause: str = ""  # such as "not-built"
    facts: Mapping[str, Any] = MappingProxyType({})

    def worded(self, remedies: Remedies) -> str:
        """The message, the advice for its cause if there is any, and then an error's added notes."""
        text = f"{self} {remedies.get(self.cause, '').format_map(self.facts)}".rstrip()
        return "\n".join([text, *(worded(note, remedies) for note in getattr(self, "__notes__", ()))])


def worded(message: object, remedies: Remedies) -> str:
    """An error or a note with its remedy, and anything else as it is."""
    return message.worded(remedies) if isinstance(message, Caused) else str(message)


class Note(Caused, str):
    """Something that the reader of an answer or a report should know."""

    def __new__(cls, text: str, cause: str = "", /, **facts: Any) -> Self:
        note = super().__new__(cls, text)
        note.cause, note.facts = cause, facts
        return note


class SegueError(Caused, Exception):
    """A mistake in the input or the home folder, as opposed to a fault in Segue."""

    def __init__(self, message: str = "", cause: str = "", /, **facts: Any) -> None:
        super().__init__(message)
        self.cause, self.facts = cause, facts


class UnknownNameError(SegueError):
    """A domain, strategy or other name that is not among the choices."""

    @classmethod
    def among(cls, what: str, name: str, choices: Iterable[str]) -> Self:
        known = sorted(choices)
        near = get_close_matches(name.lower(), known, n=1)
        guess = f" Did you mean {near[0]!r}?" if near else ""
        listing = f" Choose from: {', '.join(known)}." if known else " There are none yet."
        message = f"There is no {what} named {name!r}.{guess}{listing}"
        return cls(message, f"unknown-{what.split()[-1]}", name=name, choices=known)


class DamagedError(SegueError):
    """A file in the home folder that is no longer as it was written."""


class CannotServeError(SegueError):
    """A strategy lacks something that this request needs, such as tags or ratings."""


def require(module: str, *, extra: str) -> None:
    """Stop with the install command unless an optional dependency is present."""
    if importlib.util.find_spec(module) is None:
        raise SegueError(f'This needs {module}. In Segue\'s checkout, run: pip install ".[{extra}]"')
