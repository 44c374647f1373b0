"""The API's answers, for the OpenAPI document: the recommender's own records, and what routes add to them."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, with_config

from segue.recommender import Recommendations
from segue.recommender.narrowing import Narrowing
from segue.recommender.search import Suggestion


class Meaning(BaseModel):
    """What a title was taken to mean. `article` is null where nothing fits, or several fit equally."""

    text: str
    article: str | None
    choices: list[str]
    tied: bool


class Problem(BaseModel):
    """`detail` is for people, and `cause` for programs. `meanings` comes when no title could be read."""

    detail: str
    cause: str = ""
    meanings: list[Meaning] = []


@with_config(ConfigDict(use_attribute_docstrings=True))
@dataclass(eq=False)
class Answer(Recommendations):
    """A domain's results, best first, with how the request was read."""

    meanings: Sequence[Meaning]  # type: ignore[assignment]  # as `Match.to_json` gives them


@dataclass(eq=False)
class MemberAnswer(Answer):
    user: str | int | None


class MemberAnswers(BaseModel):
    answers: list[MemberAnswer]


@dataclass(eq=False)
class Discovery(Answer):
    narrowings: list[Narrowing]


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


class Domains(BaseModel):
    domains: list[DomainSummary]
    vocabulary: dict[str, int | str]
    strategies: list[str]
    starter: bool
    stale: bool
    notes: list[str]
