"""The bodies that the API accepts. A field that it does not know is refused, not ignored."""

import math
from collections.abc import Callable, Iterable
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model

from segue.log import Context
from segue.recommender.request import FIELDS, OPTIONS, Ids, Names, Pairs, Titles, options_in
from segue.web import limits

Text = Annotated[str, Field(max_length=limits.TEXT)]
Label = Annotated[str, Field(max_length=limits.LABEL)]
Few = Annotated[list[Text], Field(max_length=limits.CONCEPTS)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)


class ContextBody(Body):
    """Picks part of a log. Each field is as in `segue recommend`."""

    source: Few = []
    kind: Few = []
    without: Few = []
    since: Text | None = Field(None, examples=["2024-06"])
    until: Text | None = Field(None, examples=["2024"])
    weekday: Few = []
    near: Text | None = Field(None, examples=["Lisbon"])
    radius: Text | float | None = None
    person: Text | None = None
    event: Text | None = None
    category: Text | None = None

    def parse(self) -> Context:
        return Context(**self.model_dump())


class WithOptions(Body):
    """A body, some of whose fields are options of a `Request`."""

    def options(self) -> dict[str, Any]:
        """Those that were sent."""
        options = {name: getattr(self, name) for name in self.model_fields_set if name in OPTIONS}
        if context := options.get("context"):
            options["context"] = context.parse()
        return options


B = TypeVar("B", bound=WithOptions)

_Titles = Annotated[list[Text], Field(max_length=limits.PROFILE)]
_Ids = Annotated[list[Text | int], Field(max_length=limits.PROFILE)]
_SENT_AS: dict[object, object] = {  # by an option's name or, failing that, its type
    "about": Text,
    "user": Text,
    "like_items": _Titles | Annotated[dict[Text, float], Field(max_length=limits.PROFILE)],
    "offset": Annotated[int, Field(le=limits.OFFSET)],
    "fields": Annotated[list[Label], Field(max_length=limits.COLUMNS)],
    "where": Annotated[Few, BeforeValidator(lambda sent: [sent] if isinstance(sent, str) else sent)],
    "boost": Few | Annotated[dict[Text, float], Field(max_length=limits.CONCEPTS)],
    "log": bool | None,  # a caller may not name a log
    "context": ContextBody | None,
    Titles: _Titles,
    Ids: _Ids,
    Ids | None: _Ids | None,
    Names: Few,
    Pairs | None: Annotated[dict[Label, Text], Field(max_length=limits.CONCEPTS)] | None,
    str: Label,
    int: Annotated[int, Field(le=limits.TOP)],
}
_ALIASES = {"company": "with"}
_EXAMPLES = {"like": [["Pulp Fiction"]]}


def _field(name: str) -> tuple[object, object]:
    option, field = OPTIONS[name], FIELDS[name]
    least, most = option.span or (None, math.inf)
    described = Field(
        field.default,
        description=option.help,
        alias=_ALIASES.get(name),
        examples=_EXAMPLES.get(name),
        ge=least,
        le=None if most == math.inf else most,
    )
    return _SENT_AS.get(name) or _SENT_AS.get(field.type, field.type), described


def with_options(options: Iterable[str]) -> Callable[[type[B]], type[B]]:
    """Give a body a field for each of these options that it does not declare itself."""

    def extended(body: type[B]) -> type[B]:
        fields: dict[str, Any] = {name: _field(name) for name in options if name not in body.model_fields}
        return create_model(body.__name__, __base__=body, __doc__=body.__doc__, **fields)

    return extended


@with_options(OPTIONS)
class Ask(WithOptions):
    domain: Label = Field(examples=["music"])


class AskWhy(Ask):
    article: Text = Field(examples=["Dick Dale"])
    """The item to explain: a title, or DOMAIN:ID."""


@with_options(options_in("list"))
class AskSimilar(WithOptions):
    title: Text = Field(examples=["Pulp Fiction"])
    """Or DOMAIN:ID."""
    domain: Label | None = None
    """By default, the item's own."""
    boost: Few = []
    """Each as CONDITION:AMOUNT."""


_PROFILES_OWN = [*(name for name in options_in("taste") if name != "fallback"), "exclude", "exclude_items"]


@with_options(_PROFILES_OWN)
class BatchProfile(WithOptions):
    user: Text | int | None = None
    """Repeated in the answer. In a profile with no other taste, DOMAIN:ID asks for that member."""


@with_options(name for name in options_in("taste", "list") if name not in _PROFILES_OWN)
class AskMany(WithOptions):
    domain: Label = Field(examples=["music"])
    explain: bool = False
    profiles: list[BatchProfile] | None = Field(None, max_length=limits.BATCH)
    members: Label | None = None
    """In place of profiles: a domain, whose members are answered a page at a time."""
    start: int = Field(0, ge=0)
    """For a later page of members: the `next` of the one before."""


@with_options(["like", "dislike", "like_items", "user", "log", "context", "half_life", "company"])
class AskTastes(WithOptions):
    top: int = Field(12, ge=1, le=limits.TOP)
    """How many works of each taste, beside the heaviest of any domain that those leave out."""


class AskAudience(Body):
    item: Text = Field(examples=["films:318"])
    """As DOMAIN:ID."""
    domain: Label = Field(examples=["music"])
    """Whose members to rank."""
    top: int = Field(100, ge=1, le=limits.AUDIENCE)
    strategy: Label = ""
