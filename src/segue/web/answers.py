"""The API's answers, for the OpenAPI document: the recommender's own records, and what routes add to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, get_type_hints

from pydantic import BaseModel, ConfigDict, create_model, with_config

from segue.matching.records import MatchJson
from segue.recommender import Recommendations, Result
from segue.recommender.narrowing import Narrowing
from segue.recommender.search import Suggestion

if TYPE_CHECKING:
    Meaning = MatchJson
else:  # before Python 3.12, pydantic cannot read the standard library's TypedDict
    _MATCH_FIELDS = {name: (hint, ...) for name, hint in get_type_hints(MatchJson).items()}
    Meaning = create_model("Match", __doc__=MatchJson.__doc__, **_MATCH_FIELDS)


class Problem(BaseModel):
    """`detail` is for people, and `cause` for programs. `meanings` comes when no title could be read."""

    detail: str
    cause: str = ""
    meanings: list[Meaning] = []


class Cause(BaseModel):
    """Why the note at place `note` was given, and the facts that it names."""

    note: int
    cause: str
    facts: dict[str, Any]


@with_config(ConfigDict(use_attribute_docstrings=True))
@dataclass(eq=False)
class Answer(Recommendations):
    """A domain's results, best first, with how the request was read."""

    meanings: Sequence[Meaning]  # type: ignore[assignment]  # as `Match.to_json` gives them
    causes: list[Cause]


@dataclass(eq=False)
class MemberAnswer(Answer):
    user: str | int | None


class MemberAnswers(BaseModel):
    """`next` is the `start` of the next page of members, if there is one."""

    answers: list[MemberAnswer]
    build: str
    next: int | None


@dataclass(eq=False)
class Discovery(Answer):
    narrowings: list[Narrowing]


@dataclass(kw_only=True)
class Explanation(Result):
    build: str


class Filters(BaseModel):
    results: list[Narrowing]


class Suggestions(BaseModel):
    results: list[Suggestion]


class DomainSummary(BaseModel):
    """`matched` items have an article in the vocabulary, or tags that do."""

    name: str
    kind: str
    items: int
    matched: int
    members: int
    ratings: int
    credit: str
    terms: str
    columns: list[str]


class Domains(BaseModel):
    domains: list[DomainSummary]
    vocabulary: dict[str, int | str]
    strategies: list[str]
    starter: bool
    stale: bool
    build: str
    notes: list[str]
    causes: list[Cause]
