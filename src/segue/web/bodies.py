"""The bodies that the API accepts. A field that it does not know is refused, not ignored."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from segue.log import Context
from segue.recommender.core import Options
from segue.strategies import DEFAULT, DEFAULT_ADVENTURE
from segue.web import limits

Text = Annotated[str, Field(max_length=limits.TEXT)]
Name = Annotated[str, Field(max_length=100)]
Top = Annotated[int, Field(ge=1, le=limits.TOP)]
Titles = Annotated[list[Text], Field(default_factory=list, max_length=limits.PROFILE)]
Few = Annotated[list[Text], Field(default_factory=list, max_length=limits.CONCEPTS)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)


class ContextBody(Body):
    """Picks part of a log. Each field is as in `segue recommend`."""

    source: Few
    kind: Few
    without: Few
    since: Text | None = Field(None, examples=["2024-06"])
    until: Text | None = Field(None, examples=["2024"])
    weekday: Few
    near: Text | None = Field(None, examples=["Lisbon"])
    radius: Text | float | None = None
    person: Text | None = None
    event: Text | None = None
    category: Text | None = None

    def parse(self) -> Context:
        return Context.parse(**self.model_dump())


class Ranking(Body):
    domain: Name = Field(examples=["music"])
    top: Top = 10
    explain: bool = True
    """Whether to give reasons."""
    strategy: Name = DEFAULT
    adventure: float = Field(DEFAULT_ADVENTURE, ge=0, le=1)
    """From safest, 0, to most personal, 1."""
    diversity: float = Field(0, ge=0, le=1)
    """How far each result should differ from those above it."""
    require: Few
    """Categories or articles that every result must have."""
    forbid: Few
    """Categories or articles that no result may have."""


class Person(Body):
    like: Titles = Field(examples=[["Pulp Fiction"]])
    """Titles as people type them, or Wikipedia URLs."""
    dislike: Titles
    exclude: Titles
    """Items to leave out, with no opinion of them."""
    tags: Few
    """For the folksonomy strategy."""
    attributes: dict[Name, Text] = Field(default_factory=dict, max_length=limits.CONCEPTS)
    """For the demographic strategy."""


class Ask(Person, Ranking):
    log: bool | None = None
    """Whether to use the caller's log. By default it is used with no `like`, or with the next three."""
    context: ContextBody | None = None
    half_life: float | None = Field(None, ge=0.01)
    """Days after which an event counts half."""
    company: Annotated[list[Name], Field(default_factory=list, max_length=limits.CONCEPTS)] = Field(
        alias="with"
    )
    """Other people, whose shared sources count too."""

    @property
    def insists_on_log(self) -> bool:
        return bool(self.log or self.context or self.half_life or self.company)

    @property
    def uses_log(self) -> bool:
        if self.log is not None:
            return self.log
        has_other_basis = self.like or self.tags or self.attributes or self.strategy == "popular"
        return not has_other_basis or self.insists_on_log


class AskWhy(Ask):
    article: Text = Field(examples=["Dick Dale"])
    """The item to explain."""


class Member(Person):
    user: Text | int | None = None
    """Repeated in the answer."""


class AskMany(Ranking):
    explain: bool = False
    profiles: list[Member] = Field(max_length=limits.BATCH)


def options(ranking: Ranking, person: Person) -> Options:
    return Options(
        top=ranking.top,
        explain=ranking.explain,
        strategy=ranking.strategy,
        adventure=ranking.adventure,
        diversity=ranking.diversity,
        require=ranking.require,
        forbid=ranking.forbid,
        exclude=person.exclude,
        tags=person.tags,
        attributes=person.attributes,
    )


class Feedback(Body):
    article: Text = Field(examples=["Radiohead"])
    opinion: Literal["like", "dislike", "seen"]


class Shown(Body):
    articles: list[Text] = Field(max_length=limits.TOP, examples=[["Radiohead"]])


class Correction(Body):
    article: Text | None
    """The right article, or null if the name has none."""


class Sharing(Body):
    visibility: Literal["private", "friends", "public"]
