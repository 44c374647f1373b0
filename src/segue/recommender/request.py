"""The request: what Python, the command line and HTTP all ask.

Each option is declared here, once. The command line makes its flags from these fields, and the HTTP API
its bodies, so a new option needs a field and the step that reads it.
"""
# ruff: noqa: RUF009 (`_option` makes a field)

import inspect
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Concatenate, Literal, NamedTuple, ParamSpec, TypeVar

from segue.domains import Profile
from segue.errors import SegueError
from segue.strategies import DEFAULT_ADVENTURE

if TYPE_CHECKING:
    from segue.log import Context

P = ParamSpec("P")
R = TypeVar("R")

Titles = Iterable[str] | Mapping[str, float]
"""One title, several, or titles with how much each counts (a plain like is 1)."""
Names = Sequence[str]
"""One name, or several."""
Ids = Iterable[str | int]
"""One id of the owner's, or several."""
Pairs = Mapping[str, str]
Group = Literal["taste", "list", "log"]
"""What an option speaks of: the person, the list that they get, or the part of a log to use."""


class Option(NamedTuple):
    """How a field of `Request` is offered to users."""

    group: Group
    help: str
    metavar: str | None = None  # what the command line's help calls its value
    span: tuple[float, float] | None = None  # the least and the most


def _option(
    default: Any, group: Group, help: str, metavar: str | None = None, span: tuple[float, float] | None = None
) -> Any:
    return field(default=default, metadata={Option: Option(group, help, metavar, span)})


@dataclass
class Request:
    """A domain to recommend in, the taste to go by, and what the list should be like."""

    domain: str
    like: Titles = _option((), "taste", "An item, or anything with a Wikipedia article.", "TITLE")
    dislike: Titles = _option((), "taste", "Steer away from this.", "TITLE")
    _: KW_ONLY
    about: str = _option("", "taste", "What you are after, in your own words.", "TEXT")
    like_items: Titles = _option((), "taste", "A like by id, with an optional :WEIGHT.", "DOMAIN:ID")
    user: str = _option("", "taste", "Go by this member's ratings and events.", "DOMAIN:ID")
    fallback: bool = _option(
        False, "taste", "With nothing to go on, as for a new user, give the popular list."
    )
    tags: Names = _option((), "taste", "For the folksonomy strategy: what to look for.", "TAG")
    attributes: Pairs | None = _option(None, "taste", "For the demographic one: who is asking.", "NAME=VALUE")

    top: int = _option(10, "list", "How many results.", "N", span=(1, math.inf))
    offset: int = _option(0, "list", "How many to skip, for a later page.", "N", span=(0, math.inf))
    explain: bool = _option(True, "list", "Whether to give reasons.")
    fields: Names = _option((), "list", "A column of the items table to return, or * for all.", "COLUMN")
    strategy: str = _option("", "list", "A strategy that has been built, if not the default.", "NAME")
    adventure: float = _option(DEFAULT_ADVENTURE, "list", "From safest to most personal.", span=(0, 1))
    diversity: float = _option(0, "list", "How far results should differ from each other.", span=(0, 1))
    per_creator: int | None = _option(
        None,
        "list",
        "The most results of one creator or series, if not 2. 0 is any.",
        "N",
        span=(0, math.inf),
    )
    exclude: Titles = _option((), "list", "Leave out this item, with no opinion of it.", "TITLE")
    exclude_items: Ids = _option((), "list", "The same, by id.", "ID")
    among: Ids | None = _option(None, "list", "Rank only these candidates.", "ID")
    require: Names = _option((), "list", "Only of this genre or category, or linked with this.", "CONCEPT")
    forbid: Names = _option((), "list", "Nothing of this genre or category, or linked with this.", "CONCEPT")
    where: Names = _option((), "list", "A condition on a column of the items, such as price<20.", "CONDITION")
    boost: Titles = _option((), "list", "Lift what meets a condition, by -1 to 1.", "CONDITION:AMOUNT")

    log: bool | str | None = _option(None, "log", "The log to use. With no like, it is your own.", "NAME")
    context: "Context | None" = _option(None, "log", "The part of the log to use.")
    half_life: float | None = _option(
        None, "log", "Halve an event's weight every so many days.", "DAYS", span=(0.01, math.inf)
    )
    company: Names = _option((), "log", "Also serve this person, by what they share.", "NAME")
    taste: str = _option("", "log", "Go by one of your tastes alone: its number, name or a work.", "TASTE")
    wishes: bool = _option(False, "log", "Rank only what is on your wish lists.")

    # No option sets these, so nobody can send them to a server.
    profile: Profile | None = None  # taste that is already numbered, which likes and dislikes add to
    caller: str | None = None  # whose log is "your own", if not the default person's
    mark_wishes: bool = False  # read the log's wishes even where its taste does not count

    def __post_init__(self) -> None:
        values = self.__dict__
        if not _PLAIN.issuperset(map(type, _lists_in(values))):  # which is quicker to ask than to loop
            values.update({name: _listed(values[name]) for name in _LISTS})
        if self.about:
            self.about = self.about.encode(errors="replace").decode().strip()
        if self.among is not None:
            values["among"] = _listed(self.among)
        for name, least, most in _SPANS:
            if (given := values[name]) is not None and not least <= given <= most:
                wanted = f"{least} or more" if most == math.inf else f"from {least} to {most}"
                raise SegueError(f"{name.replace('_', '-')} must be {wanted}, not {given}.")
        if self.log is False and (self.context or self.half_life or self.company or self.wishes):
            raise SegueError(
                "A context, a half-life, company and wishes all need the log, which is ruled out."
            )

    @property
    def needs_log(self) -> bool:
        """Whether the log is asked for outright."""
        return bool(self.log or self.context or self.half_life or self.company)

    @property
    def may_use_log(self) -> bool:
        """Whether it is asked for, or would stand in for any other taste to go by."""
        if self.log is False:
            return False
        is_typed = self.like or self.like_items or self.about or self.tags or self.attributes
        has_basis = is_typed or self.user or self.profile or self.strategy == "popular"
        return not has_basis or self.needs_log

    def personal(self) -> list[str]:
        """The fields that say whose taste to go by, for a caller that has its own and must refuse them."""
        return [name for name in (*options_in("taste", "log"), "profile") if getattr(self, name)]


FIELDS = {field.name: field for field in fields(Request)}
OPTIONS: dict[str, Option] = {
    name: field.metadata[Option] for name, field in FIELDS.items() if field.metadata
}

_PLAIN = {tuple, list, dict}
_LISTS = [name for name in OPTIONS if FIELDS[name].type in (Titles, Names, Ids)]
_lists_in = itemgetter(*_LISTS)
_SPANS = [(name, *option.span) for name, option in OPTIONS.items() if option.span]


def options_in(*groups: Group) -> list[str]:
    return [name for name, option in OPTIONS.items() if option.group in groups]


def _listed(given: Any) -> list[Any] | dict[Any, Any]:
    if isinstance(given, Mapping):
        return dict(given)
    return [given] if isinstance(given, str | int) else [] if given is None else list(given)


_HELP = "\n\n" + "\n".join(f"{name:<15}{option.help}" for name, option in OPTIONS.items())
Request.__doc__ = f"{Request.__doc__}{_HELP}"


def takes_fields_of(
    request: Callable[P, Request],
) -> Callable[[Callable[..., R]], Callable[Concatenate[Any, P], R]]:
    """Show `help` and type checkers the options of a method that passes its arguments on to `Request`."""

    def described(method: Any) -> Any:
        signature = inspect.signature(method)
        parameters = [signature.parameters["self"], *inspect.signature(request).parameters.values()]
        method.__signature__ = signature.replace(
            parameters=[parameter.replace(annotation=parameter.empty) for parameter in parameters]
        )
        method.__doc__ = inspect.cleandoc(method.__doc__ or "") + _HELP
        return method

    return described
