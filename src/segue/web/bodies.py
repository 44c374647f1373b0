"""The bodies that the API accepts. A field that it does not know is refused, not ignored."""

import math
from collections.abc import Callable, Iterable
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, create_model

from segue.log import Context
from segue.recommender.request import FIELDS, OPTIONS, Names, Pairs, Titles, options_in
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
        return Context.parse(**self.model_dump())


class WithOptions(Body):
    """A body, some of whose fields are options of a `Request`."""

    def options(self) -> dict[str, Any]:
        """Those that were sent."""
        options = {name: getattr(self, name) for name in self.model_fields_set if name in OPTIONS}
        if context := options.get("context"):
            options["context"] = context.parse()
        return options


B = TypeVar("B", bound=WithOptions)

_SENT_AS: dict[object, object] = {
    Titles: Annotated[list[Text], Field(max_length=limits.PROFILE)],
    Names: Few,
    Pairs | None: Annotated[dict[Label, Text], Field(max_length=limits.CONCEPTS)] | None,
    str: Label,
    int: Annotated[int, Field(le=limits.TOP)],
    bool | str | None: bool | None,  # a caller may not name a log
    "Context | None": ContextBody | None,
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
    return _SENT_AS.get(field.type, field.type), described


def _with(options: Iterable[str]) -> Callable[[type[B]], type[B]]:
    """Give a body a field for each of these options that it does not declare itself."""

    def extended(body: type[B]) -> type[B]:
        fields: dict[str, Any] = {name: _field(name) for name in options if name not in body.model_fields}
        return create_model(body.__name__, __base__=body, __doc__=body.__doc__, **fields)

    return extended


@_with(OPTIONS)
class Ask(WithOptions):
    domain: Label = Field(examples=["music"])


class AskWhy(Ask):
    article: Text = Field(examples=["Dick Dale"])
    """The item to explain."""


@_with(options_in("list"))
class AskSimilar(WithOptions):
    title: Text = Field(examples=["Pulp Fiction"])
    domain: Label | None = None
    """By default, the item's own."""


@_with([*options_in("taste"), "exclude"])
class BatchProfile(WithOptions):
    user: Text | int | None = None
    """Repeated in the answer."""


@_with(name for name in options_in("list") if name != "exclude")
class AskMany(WithOptions):
    domain: Label = Field(examples=["music"])
    explain: bool = False
    profiles: list[BatchProfile] = Field(max_length=limits.BATCH)
